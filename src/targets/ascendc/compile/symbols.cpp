#include "targets/ascendc/compile/symbols.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "host/process.h"
#include "targets/ascendc/load_library.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

// "ns::Class<int>::f[abi:cxx11](int)" gives "ns::Class::f".
std::string qualified_name(const std::string& declaration) {
  std::string name;
  int depth = 0;
  for (const char letter : declaration) {
    if (letter == '(' && depth == 0) break;
    if (letter == '<' || letter == '[') ++depth;
    if (depth == 0) name += letter;
    if (letter == '>' || letter == ']') --depth;
  }
  return name.substr(name.rfind(' ') + 1);
}

// Does a body, or a variable's value, follow the name at `index`?
bool is_defined_at(Tokens tokens, std::size_t index) {
  std::size_t next = index + 1;
  if (tokens[next] != "(") return tokens[next] == "=" || tokens[next] == "{" || tokens[next] == "[";
  next += bracketed(tokens, next).size() + 2;
  while (next < tokens.size() && (tokens[next] == "const" || tokens[next] == "noexcept")) ++next;
  return next < tokens.size() && (tokens[next] == "{" || tokens[next] == ":" || tokens[next] == "=");
}

bool may_define(Tokens tokens, const SoughtSymbol& sought) {
  for (std::size_t index = 1; index + 1 < tokens.size(); ++index) {
    const std::size_t start = tokens[index - 1] == "~" ? index - 1 : index;
    const bool qualified = start >= 3 && tokens[start - 1] == ":" && tokens[start - 2] == ":";
    const bool in_scope = qualified && (tokens[start - 3] == sought.scope || tokens[start - 3] == ">");
    const bool named =
        sought.name.empty() ? in_scope : tokens[index] == sought.name && (in_scope || !qualified);
    if (named && is_defined_at(tokens, index)) return true;
  }
  return false;
}

}  // namespace

Symbols symbols_of(const std::filesystem::path& object) {
  // An installed library may be stripped of all others.
  const char* which = object.extension() == ".so" ? "--dynamic" : "--extern-only";
  const CommandResult listed = run_command({{"nm", "--portability", which, "--no-sort", object}});
  if (listed.exit_code != 0) throw Error("nm cannot read {}: {}", object.string(), listed.output);
  Symbols symbols;
  for (const std::string& line : split(listed.output, '\n')) {
    const std::size_t end = line.find(' ');
    if (end == std::string::npos || line[end + 1] == 'w') continue;
    (line[end + 1] == 'U' ? symbols.needed : symbols.defined).insert(line.substr(0, end));
  }
  return symbols;
}

SoughtSymbol::SoughtSymbol(const std::string& mangled) : symbol(mangled) {
  std::vector<std::string> parts = split(qualified_name(demangled(mangled)), ':');
  if (!mangled.starts_with("_ZT") && !parts.empty()) {
    name = parts.back().substr(parts.back().starts_with('~') ? 1 : 0);
    parts.pop_back();
  }
  if (!parts.empty()) scope = parts.back();
}

bool may_define_any(const std::string& source, std::span<const SoughtSymbol> sought) {
  std::vector<std::string_view> tokens;
  return std::ranges::any_of(sought, [&](const SoughtSymbol& one) {
    if (source.find(one.name) == std::string::npos || source.find(one.scope) == std::string::npos)
      return false;
    if (tokens.empty()) tokens = tokenize(source);
    return may_define(tokens, one);
  });
}

bool may_make_by_macro(const std::string& source, const std::string& name) {
  const std::vector<std::string_view> tokens = tokenize(source);
  const auto is_lower = [](char letter) { return letter >= 'a' && letter <= 'z'; };
  const auto is_part = [&](std::string_view word) { return name.find(word) != std::string::npos; };
  for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
    const std::string_view word = tokens[index];
    const std::size_t start = word.data() - source.data();
    const bool is_macro = tokens[index + 1] == "(" && word.size() > 1 && std::ranges::none_of(word, is_lower);
    if (is_macro && (start == 0 || source[start - 1] == '\n') &&
        std::ranges::any_of(bracketed(tokens, index + 1), is_part))
      return true;
  }
  return false;
}

}  // namespace opvet::ascendc
