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

}  // namespace

std::string with_stack_variables_marked(const std::string& text, const Qualifiers& qualifiers) {
  const std::vector<std::string_view> tokens = tokenize(text);
  // Where #if opens a brace twice, a statement might land outside its function.
  if (std::ranges::count(tokens, "{") != std::ranges::count(tokens, "}")) return text;
  std::string result;
  const char* copied = text.data();
  std::vector<bool> in_body = {false};
  for (std::size_t start = 0, at = 0; at < tokens.size(); ++at) {
    if (!is_among(tokens[at], {"{", "}", ";"})) continue;
    const Tokens head = Tokens(tokens).subspan(start, at - start);
    start = at + 1;
    if (tokens[at] == "{" && qualifiers.marks_the_devices(head)) {
      at += bracketed(tokens, at).size() + 1;
      start = at + 1;
      continue;
    }
    if (tokens[at] == "{") in_body.push_back(starts_a_body(head, in_body.back()));
    if (tokens[at] == "}" && in_body.size() > 1) in_body.pop_back();
    if (tokens[at] != ";" || !in_body.back()) continue;
    for (const std::string_view name : unset_variables(after_directives(head))) {
      const char* const from = std::exchange(copied, tokens[at].data() + 1);
      result.append(from, copied).append(fmt::format(kVariableMark, name));
    }
  }
  return result.append(copied, text.data() + text.size());
}

}  // namespace opvet::ascendc
