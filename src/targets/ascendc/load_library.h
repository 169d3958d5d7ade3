#pragma once

#include <cxxabi.h>
#include <dlfcn.h>

#include <cstdlib>
#include <memory>
#include <string>

#include "base/error.h"

namespace opvet::ascendc {

inline std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, decltype(&std::free)> plain(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), &std::free);
  return plain ? plain.get() : symbol;
}

// From a linker's or a loader's message; empty if it names none.
inline std::string undefined_symbol(const std::string& text) {
  constexpr std::string_view kUndefined = "undefined symbol: ";
  const std::size_t place = text.find(kUndefined);
  if (place == std::string::npos) return {};
  const std::size_t start = place + kUndefined.size();
  return text.substr(start, text.find_first_of(" \n", start) - start);
}

// Throws Skip if the loader says in `text` that a symbol is undefined.
inline void skip_if_undefined(const std::string& text) {
  const std::string name = demangled(undefined_symbol(text));
  if (name.empty()) return;
  throw Skip(
      "it needs {}, which neither its repository nor the simulator defines; give its source with "
      "--dependency",
      name)
      .for_want_of(name.substr(0, name.find_first_of("(<")).substr(name.starts_with("vtable for ") ? 11 : 0));
}

// For the two host programs. `binding` is RTLD_NOW or RTLD_LAZY.
inline void* load_library(const std::string& file, int binding = RTLD_NOW) {
  if (void* library = dlopen(file.c_str(), binding | RTLD_LOCAL)) return library;
  const std::string cause = dlerror();
  skip_if_undefined(cause);
  throw Error("cannot load the operator: {}", cause);
}

}  // namespace opvet::ascendc
