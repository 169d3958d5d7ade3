#include "targets/capi/description/expression.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "cases/literal/literal.h"

namespace opvet::capi {
namespace {

using Kind = Expression::Kind;

constexpr std::size_t kMaxLength = 2000;

// Binary operators, loosest first.
struct Operator {
  std::string_view text;
  int level;
};
constexpr int kNotLevel = 2;
constexpr int kComparisonLevel = 3;
constexpr int kUnaryLevel = 7;
constexpr std::array<Operator, 16> kOperators = {{{"or", 0},
                                                  {"and", 1},
                                                  {"==", 3},
                                                  {"!=", 3},
                                                  {"<=", 3},
                                                  {">=", 3},
                                                  {"<", 3},
                                                  {">", 3},
                                                  {"in", 3},
                                                  {"|", 4},
                                                  {"+", 5},
                                                  {"-", 5},
                                                  {"*", 6},
                                                  {"//", 6},
                                                  {"/", 6},
                                                  {"%", 6}}};

bool in_word(char c) { return in_identifier(c) || c == '.'; }
bool starts_number(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0 || c == '.'; }

class Parser {
 public:
  explicit Parser(std::string_view text) : text_(text) {
    if (text.size() > kMaxLength) throw Error("an expression may have at most {} characters", kMaxLength);
    advance();
  }

  Expression whole() {
    Expression result = expression();
    finish();
    return result;
  }

  Statement statement() {
    Statement result{.deferred = take("defer")};
    result.target = assigned_name();
    result.call = operand();
    if (result.call.kind != Kind::call) fail("a call");
    if (take("if")) result.conditions.push_back(expression());
    finish();
    return result;
  }

 private:
  void advance() {
    start_ = std::min(text_.find_first_not_of(" \t\r\n", start_ + token_.size()), text_.size());
    const std::string_view rest = text_.substr(start_);
    std::size_t length = std::min<std::size_t>(rest.size(), 1);
    if (rest.starts_with('\'') || rest.starts_with('"')) {
      length = std::min(rest.find(rest[0], 1), rest.size() - 1) + 1;
    } else if (!rest.empty() && in_word(rest[0])) {
      const auto in_exponent = [&] {
        return starts_number(rest[0]) && rest[length - 1] == 'e' && rest[length] == '-';
      };
      while (length < rest.size() && (in_word(rest[length]) || in_exponent())) ++length;
    } else if (!rest.empty() && static_cast<unsigned char>(rest[0]) > 127) {
      throw Error("`{}` has a character that is not ASCII, such as a curly quote or a no-break space", text_);
    } else if (std::ranges::any_of(kOperators, [&](Operator o) { return o.text == rest.substr(0, 2); })) {
      length = 2;
    }
    token_ = rest.substr(0, length);
  }

  bool take(std::string_view wanted) {
    if (token_ != wanted) return false;
    advance();
    return true;
  }
  [[noreturn]] void fail(std::string_view wanted) const {
    throw Error("expected {} {} in `{}`", wanted,
                token_.empty() ? "at the end" : fmt::format("before `{}`", token_), text_);
  }
  void expect(std::string_view wanted) {
    if (!take(wanted)) fail(fmt::format("`{}`", wanted));
  }
  void finish() const {
    if (!token_.empty()) fail("an operator");
  }
  bool at_name() const { return !token_.empty() && in_word(token_[0]) && !starts_number(token_[0]); }
  std::string name() {
    if (!at_name()) fail("a name or a value");
    std::string word(token_);
    advance();
    return word;
  }

  // Takes `name =` when it comes next.
  std::string assigned_name() {
    if (!at_name()) return {};
    const Parser before = *this;
    std::string word = name();
    if (take("=")) return word;
    *this = before;
    return {};
  }

  Expression expression() {
    if (++depth_ > kMaxNesting) throw Error("`{}` is nested too deeply", text_);
    Expression result = binary(0);
    if (take("if")) {
      Expression condition = binary(0);
      expect("else");
      result = {.kind = Kind::conditional, .parts = {std::move(result), std::move(condition), expression()}};
    }
    --depth_;
    return result;
  }

  Expression binary(int level) {
    if (level == kNotLevel && take("not"))
      return {.kind = Kind::operation, .text = "not", .parts = {binary(level)}};
    if (level == kUnaryLevel) {
      return take("-") ? Expression{.kind = Kind::operation, .text = "-", .parts = {binary(level)}}
                       : operand();
    }
    Expression left = binary(level + 1);
    for (bool first = true;; first = false) {
      const auto* found =
          std::ranges::find_if(kOperators, [&](Operator o) { return o.level == level && o.text == token_; });
      if (found == kOperators.end()) return left;
      if (level == kComparisonLevel && !first) fail("`and` between comparisons");
      advance();
      left = {.kind = Kind::operation,
              .text = std::string(found->text),
              .parts = {std::move(left), binary(level + 1)}};
    }
  }

  Expression operand() {
    if (take("&")) return {.kind = Kind::address, .text = name()};
    if (take("(")) {
      Expression first = expression();
      if (take(")")) return first;
      expect(",");
      return arguments({.kind = Kind::tuple, .parts = {std::move(first)}});
    }
    if (!token_.empty() && (starts_number(token_[0]) || token_[0] == '\'' || token_[0] == '"' ||
                            token_ == "True" || token_ == "False" || token_ == "None")) {
      Expression literal{.value = parse_literal(token_)};
      advance();
      return literal;
    }
    std::string word = name();
    if (take("(")) return arguments({.kind = Kind::call, .text = std::move(word)});
    return {.kind = Kind::name, .text = std::move(word)};
  }

  Expression arguments(Expression list) {
    while (!take(")")) {
      std::string keyword = list.kind == Kind::call ? assigned_name() : "";
      if (keyword.empty() && list.positional_count() < list.parts.size()) fail("`keyword=`");
      if (!keyword.empty() && list.keyword_argument(keyword) != nullptr)
        throw Error("`{}` is given twice in `{}`", keyword, text_);
      list.parts.push_back(expression());
      list.parts.back().keyword = std::move(keyword);
      if (token_ != ")" && !take(",")) fail("`,` or `)`");
    }
    return list;
  }

  std::string_view text_;
  std::string_view token_;
  std::size_t start_ = 0;
  int depth_ = 0;
};

}  // namespace

const Expression* Expression::keyword_argument(std::string_view wanted) const {
  const auto found = std::ranges::find(parts, wanted, &Expression::keyword);
  return found == parts.end() ? nullptr : &*found;
}

std::size_t Expression::positional_count() const {
  return std::ranges::count_if(parts, [](const Expression& part) { return part.keyword.empty(); });
}

bool Expression::mentions(const std::function<bool(const std::string& name)>& test) const {
  if (kind == Kind::name || kind == Kind::address) return test(text);
  return std::ranges::any_of(parts, [&](const Expression& part) { return part.mentions(test); });
}

Expression parse_expression(std::string_view text) { return Parser(text).whole(); }
Statement parse_statement(std::string_view text) { return Parser(text).statement(); }

}  // namespace opvet::capi
