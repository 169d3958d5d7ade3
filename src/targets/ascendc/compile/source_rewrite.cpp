#include "targets/ascendc/compile/source_rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <ranges>
#include <regex>
#include <utility>
#include <vector>

#include "base/text.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

// The qualifiers of arrays that lie in a core's memories, each with its name in sim::Space.
const std::map<std::string_view, std::string_view> kArraySpaces = {
    {"__ubuf__", "ub"}, {"__cbuf__", "l1"},      {"__ca__", "l0a"},      {"__cb__", "l0b"},
    {"__cc__", "l0c"},  {"__biasbuf__", "bias"}, {"__fbuf__", "fixpipe"}};

bool is_any_of(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), token) != words.end();
}

// Without comments or line ends. Signs that touched still do, so `::` and `<<` survive.
std::string on_one_line(Tokens tokens) {
  std::string text;
  const char* end = nullptr;
  for (const std::string_view token : tokens) {
    if (token == "\\") continue;
    if (end != nullptr && token.data() != end) text += ' ';
    text += token;
    end = token.data() + token.size();
  }
  return text;
}

class Rewriter {
 public:
  explicit Rewriter(std::string_view source) : source_(source), tokens_(tokenize(source)) {}

  std::optional<std::string> run() {
    std::vector<bool> in_function = {false};
    for (std::size_t at = 1; at < tokens_.size(); ++at) {
      if (tokens_[at] == "{") {
        in_function.push_back(opens_code(at, in_function.back()));
      } else if (tokens_[at] == "}" && in_function.size() > 1) {
        in_function.pop_back();
      } else if (kArraySpaces.contains(tokens_[at]) && in_function.back()) {
        share_arrays(at);
      } else if (is_any_of(tokens_[at], {"LAUNCH_BOUND", "__launch_bounds__"})) {
        check_launch_bound(at);
      } else if (tokens_[at] == "ext_vector_type") {
        reuse_short_vector(at);
      } else if (tokens_[at] == "[" && tokens_[at - 1].ends_with("aicore__") &&
                 token(after_brackets(at) - 2) == "aicore") {
        // As in `#define __aicore__ [aicore]`, the vendor's own spelling of the qualifier.
        replace(at, after_brackets(at) - 1, "");
      }
    }
    if (copied_ == 0) return std::nullopt;
    return result_.append(source_.substr(copied_));
  }

 private:
  std::string_view token(std::size_t at) const { return at < tokens_.size() ? tokens_[at] : ""; }
  std::size_t start_of(std::size_t at) const { return tokens_[at].data() - source_.data(); }
  std::size_t after_brackets(std::size_t open) const { return open + bracketed(tokens_, open).size() + 2; }
  std::string text(std::size_t begin, std::size_t end) const {
    return on_one_line(Tokens(tokens_).subspan(begin, end - begin));
  }

  // Puts `code` in the place of some tokens, followed by their line ends.
  void replace(std::size_t first, std::size_t last, const std::string& code) {
    if (start_of(first) < copied_) return;
    const std::size_t end = start_of(last) + tokens_[last].size();
    result_.append(source_.substr(copied_, start_of(first) - copied_)).append(code);
    for (std::size_t at = source_.find('\n', start_of(first)); at < end; at = source_.find('\n', at + 1)) {
      result_ += trim(source_.substr(0, at)).ends_with('\\') ? "\\\n" : "\n";
    }
    copied_ = end;
  }

  bool opens_code(std::size_t brace, bool in_function) const {
    std::size_t before = brace - 1;
    while (before > 0 && tokens_[before] == "\\") --before;
    if (is_any_of(tokens_[before], {")", "const", "noexcept"})) return true;
    return in_function && !(before > 0 && is_any_of(tokens_[before - 1], {"struct", "class", "union"}));
  }

  // [extern | static] __ubuf__ TYPE name[N]... [, name[N]...]... ;
  void share_arrays(std::size_t qualifier) {
    std::size_t first = qualifier;
    while (first > 0 && is_any_of(tokens_[first - 1], {"extern", "static", "volatile"})) --first;
    if (first == 0 || is_any_of(tokens_[first - 1], {"(", ",", "<", "typedef", "const", "="})) return;
    std::size_t name = qualifier + 1;
    for (int depth = 0; depth > 0 || token(name + 1) != "["; ++name) {
      depth += token(name) == "<" ? 1 : token(name) == ">" ? -1 : 0;
      if (is_any_of(token(name), {"", ";", "{"})) return;
      if (depth <= 0 && is_any_of(token(name), {"*", "&", "(", ")", "=", ","})) return;
      if (depth == 0 && token(name) == ">" && token(name + 2) == "[") {
        ++name;
        break;
      }
    }
    const std::string type = text(qualifier + 1, name);
    std::string code;
    for (std::size_t end = name;; name = ++end) {
      for (++end; token(end) == "[";) end = after_brackets(end);
      if (type.empty() || end == name + 1 || !is_any_of(token(end), {",", ";"})) return;
      code +=
          token(name + 2) == "]"
              ? fmt::format("auto* const {} = ::opvet::sim::dynamic_ub_array<{}{}>();", tokens_[name], type,
                            text(name + 3, end))
              : fmt::format(
                    R"(auto& {0} = ::opvet::sim::array_in<{1}{2}, ::opvet::sim::Space::{3}>("{0}", [] {{}});)",
                    tokens_[name], type, text(name + 1, end), kArraySpaces.at(tokens_[qualifier]));
      if (token(end) == ";") return replace(first, end, code);
    }
  }

  // BOUND(n) ... name(parameters) {
  void check_launch_bound(std::size_t macro) {
    if (token(macro + 1) != "(" || tokens_[macro - 1] == "define") return;
    const std::vector<Tokens> bounds = split_arguments(bracketed(tokens_, macro + 1));
    std::size_t body = after_brackets(macro + 1);
    while (!is_any_of(token(body), {"", "{", ";", "#"}))
      body = token(body) == "(" ? after_brackets(body) : body + 1;
    if (bounds.empty() || token(body) != "{" || ends_macro_between(macro, body)) return;
    replace(body, body,
            fmt::format("{{ ::opvet::sim::require_launch_bound({});",
                        text(macro + 2, after_brackets(macro + 1) - 1)));
  }

  // typedef TYPE int4 __attribute__((ext_vector_type(4))); repeats the vendor's own, where ours is a struct.
  void reuse_short_vector(std::size_t attribute) {
    static const std::regex kShortVector("(u?(char|short|int|long|longlong)|float)[24]");
    if (attribute < 6 || token(attribute - 6) != "typedef" || token(attribute + 6) != ";") return;
    const std::string name(tokens_[attribute - 4]);
    if (std::regex_match(name, kShortVector) && name.ends_with(token(attribute + 2)))
      replace(attribute - 6, attribute + 6,
              fmt::format("OPVET_SHORT_VECTOR({}, {})", name, text(attribute - 6, attribute + 7)));
  }

  // In a #define, the next brace may belong to something else.
  bool ends_macro_between(std::size_t first, std::size_t last) const {
    const std::size_t line = source_.rfind('\n', start_of(first)) + 1;
    return trim(source_.substr(line)).starts_with('#') && source_.find('\n', line) < start_of(last);
  }

  std::string_view source_;
  std::vector<std::string_view> tokens_;
  std::string result_;
  std::size_t copied_ = 0;
};

}  // namespace

std::optional<std::string> rewritten_for_simulator(std::string_view source) {
  const auto mentions = [&](std::string_view word) { return source.find(word) != std::string_view::npos; };
  if (std::ranges::none_of(std::array{"LAUNCH_BOUND", "__launch_bounds__", "ext_vector_type", "aicore]"},
                           mentions) &&
      std::ranges::none_of(std::views::keys(kArraySpaces), mentions))
    return std::nullopt;
  return Rewriter(source).run();
}

}  // namespace opvet::ascendc
