#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>

// Which symbols an object needs, and which source is likely to define one.
namespace opvet::ascendc {

struct Symbols {
  std::set<std::string> defined;
  std::set<std::string> needed;
};

Symbols symbols_of(const std::filesystem::path& object);

struct SoughtSymbol {
  explicit SoughtSymbol(const std::string& mangled);

  std::string symbol;
  std::string scope;  // The class or namespace that it is in.
  std::string name;   // Empty for a class's tables, which come with any of its functions.
};

// Goes by the text alone, so it may be wrong in either direction.
bool may_define_any(const std::string& source, std::span<const SoughtSymbol> sought);
// Does a macro that starts a line get a word that may be pasted into this name, or the name itself?
bool may_make_by_macro(const std::string& source, const std::string& name);

}  // namespace opvet::ascendc
