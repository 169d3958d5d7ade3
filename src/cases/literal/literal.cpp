#include "cases/literal/literal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "cases/literal/arithmetic.h"

namespace opvet {
namespace {

using Kind = Value::Kind;
using Spelling = std::pair<std::string_view, char>;

// What Chinese keyboards and spreadsheets' autocorrection put in place of punctuation.
constexpr std::array<Spelling, 13> kLookalikes = {{{"（", '('},
                                                   {"）", ')'},
                                                   {"【", '['},
                                                   {"】", ']'},
                                                   {"，", ','},
                                                   {"：", ':'},
                                                   {"‘", '\''},
                                                   {"’", '\''},
                                                   {"“", '"'},
                                                   {"”", '"'},
                                                   {"\u2212", '-'},
                                                   {"\u00a0", ' '},
                                                   {"\u3000", ' '}}};

struct Operator {
  std::string_view symbol;
  int precedence;
};
constexpr int kUnaryPrecedence = 7;
constexpr std::array<Operator, 12> kOperators = {{{"**", 8},
                                                  {"//", 6},
                                                  {"<<", 4},
                                                  {">>", 4},
                                                  {"*", 6},
                                                  {"/", 6},
                                                  {"%", 6},
                                                  {"+", 5},
                                                  {"-", 5},
                                                  {"&", 3},
                                                  {"^", 2},
                                                  {"|", 1}}};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
// As arithmetic, 2026-10-10 would be 2006.
bool looks_like_date(std::string_view cell) {
  if (cell.size() > 10 || cell.empty() || !is_digit(cell[0])) return false;
  const auto fits = [](const std::string& part) {
    return (part.size() <= 2 || part.size() == 4) && std::ranges::all_of(part, is_digit);
  };
  const std::vector<std::string> parts = split(cell, cell.find('/') != std::string_view::npos ? '/' : '-');
  return parts.size() == 3 && std::ranges::all_of(parts, fits);
}

std::size_t weight(const Value& value) {
  std::size_t total = 1 + (value.kind() == Kind::text ? value.as_text().size() : 0);
  for (const Value& item : value.items()) total += weight(item);
  for (const Value& key : value.keys()) total += weight(key);
  return total;
}

void append_utf8(std::string& text, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 4> kLead = {0, 0xC0, 0xE0, 0xF0};
  const int trailing = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
  text += static_cast<char>(kLead[trailing] | (code >> (6 * trailing)));
  for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) {
    text += static_cast<char>(0x80 | ((code >> shift) & 0x3F));
  }
}

class Parser {
 public:
  Parser(std::string_view text, MinusZero minus_zero, std::size_t json_line = 0)
      : text_(text), minus_zero_(minus_zero), json_line_(json_line) {
    if (text.size() > kMaxCellBytes)
      throw Error("it is longer than the limit of {}", byte_size_text(kMaxCellBytes));
  }

  Value whole() {
    Value value = tuple_or_value(kEnd);
    if (at_ < text_.size()) unexpected();
    return value;
  }

 private:
  static constexpr char kEnd = '\0';

  // The character here, in its ASCII spelling, and its width in bytes.
  std::pair<char, std::size_t> current() const {
    if (at_ >= text_.size()) return {kEnd, 0};
    if (static_cast<unsigned char>(text_[at_]) < 0x80) return {text_[at_], 1};
    for (const auto& [written, plain] : kLookalikes) {
      if (text_.substr(at_).starts_with(written)) return {plain, written.size()};
    }
    return {text_[at_], 1};
  }

  char peek() {
    for (;;) {
      const auto [letter, width] = current();
      if (letter != ' ' && letter != '\t' && letter != '\n' && letter != '\r') return letter;
      at_ += width;
    }
  }

  bool take(char letter) {
    if (peek() != letter) return false;
    at_ += current().second;
    return true;
  }

  std::string where(std::size_t position) const {
    const std::string_view before = text_.substr(0, position);
    if (json_line_ > 0) return fmt::format("line {}", json_line_ + std::ranges::count(before, '\n'));
    const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
    return fmt::format("character {}", 1 + std::ranges::count_if(before, starts_character));
  }

  [[noreturn]] void unexpected() const {
    if (at_ >= text_.size()) throw Error("it ends too early; is a bracket or a value missing?");
    const std::string_view rest = text_.substr(at_);
    throw Error("unexpected text at {}: {}", where(at_), excerpt(rest.substr(0, rest.find_first_of("\r\n"))));
  }

  void spend(Value::Integer values) {
    if (values > static_cast<Value::Integer>(kMaxCellValues - spent_)) {
      throw Error("it makes more than the limit of {} values", kMaxCellValues);
    }
    spent_ += static_cast<std::size_t>(values);
  }

  // Reads `a, b, c` and the closing bracket. Says whether there was a comma.
  bool items_until(char closing, std::vector<Value>& items) {
    bool comma = false;
    while (!take(closing)) {
      items.push_back(expression(0));
      if (take(',')) {
        comma = true;
      } else if (peek() != closing) {
        unexpected();
      }
    }
    return comma;
  }

  Value tuple_or_value(char closing) {
    std::vector<Value> items;
    const bool comma = items_until(closing, items);
    if (items.empty() && closing == kEnd) throw Error("it is empty");
    if (items.size() == 1 && !comma) return std::move(items[0]);
    return Value::sequence(Kind::tuple, std::move(items));
  }

  Value dict_or_set() {
    Value entries = Value::dict();
    std::size_t pairs = 0;
    std::size_t count = 0;
    while (!take('}')) {
      if (++count > kMaxDictEntries) throw Error("it is past the limit of {} entries", kMaxDictEntries);
      Value key = expression(0);
      const bool paired = take(':');
      pairs += paired ? 1 : 0;
      if (pairs != 0 && pairs != count) throw Error("every entry of a dict needs a key, a colon and a value");
      entries.set(std::move(key), paired ? expression(0) : Value());
      if (!take(',') && peek() != '}') unexpected();
    }
    if (pairs != count) return Value::sequence(Kind::set, entries.keys());
    return entries;
  }

  // Starts at the x, u or U.
  std::uint32_t escaped_code() {
    const std::size_t length = text_[at_] == 'x' ? 2 : text_[at_] == 'u' ? 4 : 8;
    const std::string_view digits = text_.substr(at_ + 1, length);
    std::uint32_t code = 0;
    const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
    if (parsed.ptr - digits.data() != static_cast<std::ptrdiff_t>(length))
      throw Error("bad \\{} escape at {}", text_[at_], where(at_));
    at_ += 1 + length;
    return code;
  }

  // JSON writes a character past U+FFFF as two surrogates.
  std::uint32_t escaped_character() {
    const std::size_t start = at_;
    std::uint32_t code = escaped_code();
    if (code >> 10 == 0xD800 >> 10 && text_.substr(at_).starts_with("\\u")) {
      ++at_;
      if (const std::uint32_t low = escaped_code(); low >> 10 == 0xDC00 >> 10)
        code = 0x10000 + ((code & 0x3FF) << 10) + (low & 0x3FF);
    }
    if (code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
      throw Error("the escape at {} is not a character", where(start));
    return code;
  }

  void escape(std::string& text) {
    constexpr std::string_view kLetters = "\\'\"ntrabfv0";
    constexpr std::string_view kMeanings("\\'\"\n\t\r\a\b\f\v\0", kLetters.size());
    const char letter = at_ < text_.size() ? text_[at_] : kEnd;
    if (const std::size_t known = kLetters.find(letter); known != std::string_view::npos) {
      text += kMeanings[known];
      ++at_;
    } else if (letter == 'x' || letter == 'u' || letter == 'U') {
      append_utf8(text, escaped_character());
    } else if (letter != '/' || json_line_ == 0) {
      text += '\\';
    }
  }

  Value string(bool raw) {
    const std::size_t start = at_;
    const auto [quote, quote_width] = current();
    at_ += quote_width;
    std::string text;
    // A curly quote inside straight ones is text.
    while (current().first != quote || current().second > quote_width) {
      if (at_ >= text_.size()) throw Error("the quote at {} is not closed", where(start));
      const char letter = text_[at_++];
      if (letter == '\\' && !raw) {
        escape(text);
      } else {
        text += letter;
      }
    }
    at_ += current().second;
    return Value::text(std::move(text));
  }

  // Python joins them. In JSON, a comma is missing.
  Value adjacent_strings() {
    std::string text = string(false).as_text();
    while (json_line_ == 0 && (peek() == '\'' || peek() == '"')) text += string(false).as_text();
    return Value::text(std::move(text));
  }

  Value number() {
    const std::size_t start = at_;
    const bool hexadecimal = to_lower(text_.substr(at_, 2)) == "0x";
    for (; at_ < text_.size(); ++at_) {
      const char letter = text_[at_];
      const bool exponent_sign = (letter == '-' || letter == '+') && !hexadecimal &&
                                 (text_[at_ - 1] == 'e' || text_[at_ - 1] == 'E');
      if (!in_identifier(letter) && letter != '.' && !exponent_sign) break;
    }
    const std::string_view written = text_.substr(start, at_ - start);
    // Moving the point gives the very number that 0.10% was typed as; dividing may not.
    if (auto value = take_percent_sign() ? parse_number(std::string(written) + "e-2") : parse_number(written))
      return std::move(*value);
    throw Error("{} is not a number", excerpt(written));
  }

  // Not the operator %, which has something on its right.
  bool take_percent_sign() {
    const std::size_t start = at_;
    if (take('%') && (peek() == kEnd || std::string_view(",)]}").find(peek()) != std::string_view::npos))
      return true;
    at_ = start;
    return false;
  }

  Value word() {
    const std::size_t start = at_;
    while (at_ < text_.size() && in_identifier(text_[at_])) ++at_;
    const std::string_view written = text_.substr(start, at_ - start);
    const std::string name = to_lower(written);
    if (name == "true" || name == "false") return Value::boolean(name == "true");
    if (name == "none" || name == "null") return {};
    if (name == "inf" || name == "infinity") return Value::real(std::numeric_limits<double>::infinity());
    if (name == "nan") return Value::real(std::numeric_limits<double>::quiet_NaN());
    if (name == "not") return apply_unary("not", expression(0));
    if (name == "r" && (current().first == '\'' || current().first == '"')) return string(true);
    if (is_conversion(name) && take('(')) {
      std::vector<Value> arguments;
      items_until(')', arguments);
      return apply_conversion(name, std::move(arguments));
    }
    throw Error("unknown name {}; text needs quotes, as in '{}'", excerpt(written), excerpt(written));
  }

  Value operand() {
    spend(1);
    const char letter = peek();
    if (letter == '-' || letter == '+' || letter == '~') {
      take(letter);
      const bool before_zero = peek() == '0';
      const std::size_t start = at_;
      const Value value = expression(kUnaryPrecedence);
      const bool minus_zero = letter == '-' && before_zero && trim(text_.substr(start, at_ - start)) == "0";
      if (minus_zero && minus_zero_ == MinusZero::real) return Value::real(-0.0);
      return apply_unary({&letter, 1}, value);
    }
    if (take('(')) return tuple_or_value(')');
    if (take('{')) return dict_or_set();
    if (take('[')) {
      std::vector<Value> items;
      items_until(']', items);
      return Value::sequence(Kind::list, std::move(items));
    }
    if (letter == '\'' || letter == '"') return adjacent_strings();
    if (is_digit(letter) || letter == '.') return number();
    if (in_identifier(letter)) return word();
    unexpected();
  }

  Value repeat(const Value& value, const Value& count) {
    const Value::Integer times = std::clamp<Value::Integer>(count.as_integer(), 0, kMaxCellValues + 1);
    const std::size_t each = weight(value) - 1;
    spend(std::max<Value::Integer>(times, 1) * each);
    std::string text;
    std::vector<Value> items;
    for (Value::Integer made = 0; each > 0 && made < times; ++made) {
      if (value.kind() == Kind::text) text += value.as_text();
      items.insert(items.end(), value.items().begin(), value.items().end());
    }
    if (value.kind() == Kind::text) return Value::text(std::move(text));
    return Value::sequence(value.kind(), std::move(items));
  }

  Value combine(std::string_view symbol, Value left, Value right) {
    const auto repeatable = [](const Value& value) {
      return value.is_sequence() || value.kind() == Kind::text;
    };
    if (symbol == "*" && repeatable(left)) return repeat(left, right);
    if (symbol == "*" && repeatable(right)) return repeat(right, left);
    if (symbol == "+" && left.kind() == Kind::text && right.kind() == Kind::text) {
      spend(left.as_text().size() + right.as_text().size());
      return Value::text(left.as_text() + right.as_text());
    }
    if (symbol == "+" && left.is_sequence() && right.is_sequence()) {
      const Kind kind = left.kind();
      std::vector<Value> items = std::move(left).take_items();
      for (Value& item : std::move(right).take_items()) items.push_back(std::move(item));
      return Value::sequence(kind, std::move(items));
    }
    return apply_binary(symbol, left, right);
  }

  const Operator* next_operator() {
    const char letter = peek();
    if (letter == ',' || letter == ')' || letter == ']') return nullptr;
    for (const Operator& candidate : kOperators) {
      if (text_.substr(at_).starts_with(candidate.symbol)) return &candidate;
    }
    return nullptr;
  }

  // Takes operators that bind tighter than `floor`.
  Value expression(int floor) {
    if (++depth_ > kMaxNesting) throw Error("it is nested deeper than the limit of {}", kMaxNesting);
    Value left = operand();
    for (const Operator* next = next_operator(); next != nullptr && next->precedence > floor;
         next = next_operator()) {
      at_ += next->symbol.size();
      Value right = expression(std::min(next->precedence, kUnaryPrecedence));  // `**` groups to the right.
      left = combine(next->symbol, std::move(left), std::move(right));
    }
    --depth_;
    return left;
  }

  std::string_view text_;
  MinusZero minus_zero_;
  std::size_t json_line_;  // 0 for a cell.
  std::size_t at_ = 0;
  std::size_t spent_ = 0;
  int depth_ = 0;
};

}  // namespace

Value parse_literal(std::string_view text, MinusZero minus_zero) {
  if (looks_like_date(text))
    throw Error(
        "it is a date; a spreadsheet makes one of text such as 1/10, unless the cell's format is Text");
  return Parser(text, minus_zero).whole();
}

Value parse_json(std::string_view text, std::size_t first_line) {
  return Parser(text, MinusZero::integer, first_line).whole();
}

}  // namespace opvet
