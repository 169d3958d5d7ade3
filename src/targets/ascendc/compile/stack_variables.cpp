#include "targets/ascendc/compile/stack_variables.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

constexpr const char* kVariableMark =
    " ::opvet::sim::new_variable<__remove_all_extents(decltype({0}))>(__builtin_addressof({0}), sizeof {0});";
constexpr const char* kConstructorMark = " ::opvet::sim::begin_constructor(this, sizeof *this);";

bool is_among(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token) > 0;
}

// Not one of the device's qualifiers, nor a keyword that starts another kind of statement.
bool is_plain_word(std::string_view token) {
  return std::isalpha(static_cast<unsigned char>(token[0])) != 0 &&
         !is_among(token, {"return", "delete", "else", "do", "throw", "typedef", "using", "extern", "static",
                           "thread_local", "new", "case", "default", "goto", "sizeof", "not", "co_return",
                           "co_await", "co_yield"});
}

// `head` is what stands between the last statement and a brace.
bool starts_a_body(Tokens head, bool is_in_body) {
  for (std::size_t at = 0; at < head.size(); ++at) {
    const bool is_parameter = at > 0 && is_among(head[at - 1], {"<", ",", "("});
    if (!is_parameter && is_among(head[at], {"struct", "class", "union", "enum", "namespace"})) return false;
  }
  return is_in_body || (!head.empty() && is_among(head.back(), {")", "const", "noexcept", "]"}));
}

// Of a statement such as `float x[8], y[8] = {}`, or `Tiling tiling`.
std::vector<std::string_view> unset_variables(Tokens statement) {
  std::size_t name = 0;
  const auto token = [&](std::size_t at) { return at < statement.size() ? statement[at] : ";"; };
  if (token(0) == "alignas" && token(1) == "(") name = bracketed(statement, 1).size() + 3;
  const std::size_t type = name;
  for (int depth = 0; depth > 0 || !is_among(token(name + 1), {"[", ",", ";", "="}); ++name) {
    if (name >= statement.size()) return {};
    if (depth == 0 && !is_plain_word(token(name)) && !is_among(token(name), {":", "<"})) return {};
    depth += token(name) == "<" ? 1 : token(name) == ">" ? -1 : 0;
  }
  if (name == type || is_among(token(name - 1), {":", "struct", "class", "union", "enum"})) return {};
  std::vector<std::string_view> names;
  for (const Tokens declarator : split_arguments(statement.subspan(name))) {
    std::size_t end = 1;
    while (end < declarator.size() && declarator[end] == "[") end += bracketed(declarator, end).size() + 2;
    if (end == declarator.size() && is_plain_word(declarator[0])) names.push_back(declarator[0]);
  }
  return names;
}

// Without the directives that stand before it, such as the last #endif.
Tokens after_directives(Tokens head) {
  while (!head.empty() && head[0] == "#") {
    const auto starts_a_line = [](std::string_view left, std::string_view right) {
      return left != "\\" && std::find(left.end(), right.begin(), '\n') != right.begin();
    };
    const auto last = std::ranges::adjacent_find(head, starts_a_line);
    head = last == head.end() ? Tokens() : head.subspan(last - head.begin() + 1);
  }
  return head;
}

struct Scope {
  bool is_body = false;
  Tokens head;
};

// `name` is what stands before the parameters: `explicit Tiling` in its class, or `Tiling<T>::Tiling`
// outside.
bool names_a_constructor(Tokens name, Tokens scope) {
  if (name.empty()) return false;
  const std::string_view word = name.back();
  const std::string_view before = name.size() > 1 ? name[name.size() - 2] : "";
  if (before == ":" && name.size() > 3 && name[name.size() - 3] == ":") {
    const auto type = std::ranges::find(name, word);
    // With a result, it is a function that is named like its namespace.
    return type != name.end() - 1 &&
           (type == name.begin() || is_among(type[-1], {">", "inline", "constexpr"}));
  }
  const auto declares_it = [&](std::string_view left, std::string_view right) {
    return is_among(left, {"struct", "class", ")"}) && right == word;
  };
  return !is_among(before, {"~", "operator"}) && std::ranges::count(name, "=") == 0 &&
         std::ranges::adjacent_find(scope, declares_it) != scope.end();
}

// The brace that opens the body, if `rest` starts with the definition of a constructor.
const std::string_view* constructor_body(Tokens rest, Tokens scope) {
  const auto token = [&](std::size_t at) { return at < rest.size() ? rest[at] : ";"; };
  const auto next_bracket = [&](std::size_t at) {
    while (!is_among(token(at), {"(", "{", ";"})) ++at;
    return at;
  };
  const auto after = [&](std::size_t open) {
    return token(open) == ";" ? open : open + bracketed(rest, open).size() + 2;
  };
  std::size_t at = next_bracket(0);
  if (token(at) != "(" || !names_a_constructor(rest.first(at), scope)) return nullptr;
  at = after(at);
  if (token(at) == "noexcept") ++at;
  while (is_among(token(at), {":", ","})) at = after(next_bracket(at));
  return token(at) == "{" ? &rest[at] : nullptr;
}

}  // namespace

std::string with_stack_variables_marked(const std::string& text, const Qualifiers& qualifiers) {
  const std::vector<std::string_view> tokens = tokenize(text);
  // Where #if opens a brace twice, a statement might land outside its function.
  if (std::ranges::count(tokens, "{") != std::ranges::count(tokens, "}")) return text;
  std::string result;
  const char* copied = text.data();
  std::vector<Scope> scopes = {{}};
  const std::string_view* constructor = nullptr;
  for (std::size_t start = 0, at = 0; at < tokens.size(); ++at) {
    if (!is_among(tokens[at], {"{", "}", ";"})) continue;
    const auto add = [&](const std::string& mark) {
      const char* const from = std::exchange(copied, tokens[at].data() + 1);
      result.append(from, copied).append(mark);
    };
    const Tokens head = Tokens(tokens).subspan(start, at - start);
    const Tokens statement = after_directives(head);
    start = at + 1;
    if (tokens[at] == "{" && qualifiers.marks_the_devices(head)) {
      at += bracketed(tokens, at).size() + 1;
      start = at + 1;
    } else if (tokens[at] == "{") {
      if (constructor == nullptr && !scopes.back().is_body)
        constructor = constructor_body(Tokens(tokens).subspan(at - statement.size()), scopes.back().head);
      const bool is_constructors = constructor == &tokens[at];
      if (is_constructors) add(kConstructorMark);
      if (constructor != nullptr && constructor <= &tokens[at]) constructor = nullptr;
      scopes.push_back({is_constructors || starts_a_body(head, scopes.back().is_body), head});
    } else if (tokens[at] == "}") {
      if (scopes.size() > 1) scopes.pop_back();
    } else if (scopes.back().is_body) {
      for (const std::string_view name : unset_variables(statement)) add(fmt::format(kVariableMark, name));
    }
  }
  return result.append(copied, text.data() + text.size());
}

}  // namespace opvet::ascendc
