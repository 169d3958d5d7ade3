#include "cases/literal/arithmetic.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <string>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace opvet {
namespace {

using Integer = Value::Integer;
using Kind = Value::Kind;

constexpr int kIntegerBits = 127;

[[noreturn]] void overflow() { throw Error("an integer is past the limit of 128 bits"); }

// -2^127 has no opposite, so its digits would not read back as an integer.
Value integer_result(Integer result) {
  if (Integer opposite = 0; __builtin_sub_overflow(0, result, &opposite)) overflow();
  return Value::integer(result);
}

bool is_integer(const Value& value) { return value.kind() == Kind::integer || value.kind() == Kind::boolean; }
double real_of(const Value& value) { return static_cast<double>(value.as_number()); }

Integer add(Integer left, Integer right) {
  Integer sum = 0;
  if (__builtin_add_overflow(left, right, &sum)) overflow();
  return sum;
}

Integer multiply(Integer left, Integer right) {
  Integer product = 0;
  if (__builtin_mul_overflow(left, right, &product)) overflow();
  return product;
}

Integer power(Integer base, Integer exponent) {
  Integer result = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = multiply(result, base);
    if (exponent > 1) base = multiply(base, base);
  }
  return result;
}

// The quotient rounded down, and a remainder with the divisor's sign.
std::pair<Integer, Integer> floor_divide(Integer left, Integer right) {
  if (right == 0) throw Error("division by zero");
  if (right == -1) return {multiply(left, -1), 0};
  const Integer rest = left % right;
  if (rest != 0 && (rest < 0) != (right < 0)) return {left / right - 1, rest + right};
  return {left / right, rest};
}

std::optional<Integer> on_integers(std::string_view symbol, Integer left, Integer right) {
  if (symbol == "+") return add(left, right);
  if (symbol == "-") return add(left, multiply(right, -1));
  if (symbol == "*") return multiply(left, right);
  if (symbol == "//") return floor_divide(left, right).first;
  if (symbol == "%") return floor_divide(left, right).second;
  if (symbol == "&") return left & right;
  if (symbol == "|") return left | right;
  if (symbol == "^") return left ^ right;
  if (right < 0) return std::nullopt;
  if (symbol == "**") return power(left, right);
  if (symbol == "<<") return left == 0 ? 0 : multiply(left, power(2, right));
  if (symbol == ">>") return left >> static_cast<int>(std::min<Integer>(right, kIntegerBits));
  return std::nullopt;
}

std::optional<double> on_reals(std::string_view symbol, double left, double right) {
  if (symbol == "+") return left + right;
  if (symbol == "-") return left - right;
  if (symbol == "*") return left * right;
  if (symbol == "**") {
    const double result = std::pow(left, right);
    if (std::isfinite(left) && std::isfinite(right) && !std::isfinite(result)) {
      throw Error("{} ** {} is not a finite real number", left, right);
    }
    return result;
  }
  if (symbol != "/" && symbol != "//" && symbol != "%") return std::nullopt;
  if (right == 0) throw Error("division by zero");
  if (symbol == "/") return left / right;
  double rest = std::fmod(left, right);
  if (rest != 0 && (rest < 0) != (right < 0)) rest += right;
  return symbol == "%" ? rest : std::round((left - rest) / right);
}

std::optional<std::complex<double>> on_complex(std::string_view symbol, std::complex<double> left,
                                               std::complex<double> right) {
  if (symbol == "+") return left + right;
  if (symbol == "-") return left - right;
  if (symbol == "*") return left * right;
  if (symbol == "**") return std::pow(left, right);
  if (symbol != "/") return std::nullopt;
  if (right == 0.0) throw Error("division by zero");
  return left / right;
}

std::optional<Value> integer_in_base(std::string_view digits, int base) {
  constexpr std::string_view kDigits = "0123456789abcdef";
  if (digits.empty() || digits.find_first_not_of(kDigits.substr(0, base)) != std::string_view::npos) {
    return std::nullopt;
  }
  Integer value = 0;
  for (const char digit : digits) value = add(multiply(value, base), kDigits.find(digit));
  return Value::integer(value);
}

std::optional<double> whole_text_as_real(const std::string& text) {
  if (text.empty() || text.find_first_of("xX(") != std::string::npos) return std::nullopt;
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  return end == text.c_str() + text.size() ? std::optional(value) : std::nullopt;
}

Value to_real(const Value& value) {
  if (value.is_number()) return Value::real(real_of(value));
  if (value.kind() == Kind::text) {
    if (const auto real = whole_text_as_real(std::string(trim(value.as_text())))) return Value::real(*real);
  }
  throw Error("float() cannot convert {}", value.brief());
}

Value to_integer(const Value& value) {
  if (is_integer(value)) return Value::integer(value.as_integer());
  if (value.kind() == Kind::real && std::isfinite(real_of(value))) {
    if (std::abs(real_of(value)) >= std::ldexp(1.0, kIntegerBits)) overflow();
    return Value::integer(static_cast<Integer>(real_of(value)));
  }
  if (value.kind() == Kind::text) {
    std::string_view digits = trim(value.as_text());
    const bool negative = digits.starts_with('-');
    if (negative || digits.starts_with('+')) digits.remove_prefix(1);
    if (const auto parsed = integer_in_base(digits, 10))
      return negative ? apply_unary("-", *parsed) : *parsed;
  }
  throw Error("int() cannot convert {}", value.brief());
}

Value to_text(const Value& value) {
  if (value.kind() == Kind::text) return value;
  if (!value.is_number() && !value.is_none()) throw Error("str() cannot convert {}", value.brief());
  const bool nonfinite = value.kind() == Kind::real && !std::isfinite(real_of(value));
  return Value::text(nonfinite ? fmt::format("{}", real_of(value)) : value.repr());
}

Value to_sequence(Kind kind, Value value) {
  if (value.kind() == Kind::dict) return Value::sequence(kind, value.keys());
  if (!value.is_sequence() && value.kind() != Kind::set) throw Error("{} is not a sequence", value.brief());
  return Value::sequence(kind, std::move(value).take_items());
}

}  // namespace

bool is_true(const Value& value) {
  if (value.is_number() || value.kind() == Kind::complex)
    return value.as_number() != 0 || value.imaginary() != 0;
  return value.kind() == Kind::text ? !value.as_text().empty() : !value.items().empty();
}

Value apply_unary(std::string_view symbol, const Value& operand) {
  if (symbol == "not") return Value::boolean(!is_true(operand));
  if (symbol == "~") return integer_result(~operand.as_integer());
  const bool negate = symbol == "-";
  if (is_integer(operand)) return Value::integer(multiply(operand.as_integer(), negate ? -1 : 1));
  const double real = negate ? -real_of(operand) : real_of(operand);
  if (operand.kind() == Kind::real) return Value::real(real);
  return Value::complex(real, negate ? -operand.imaginary() : operand.imaginary());
}

Value apply_binary(std::string_view symbol, const Value& left, const Value& right) {
  if (is_integer(left) && is_integer(right)) {
    if (const auto result = on_integers(symbol, left.as_integer(), right.as_integer())) {
      return integer_result(*result);
    }
  }
  const auto numeric = [](const Value& value) { return value.is_number() || value.kind() == Kind::complex; };
  if (left.is_number() && right.is_number()) {
    if (const auto result = on_reals(symbol, real_of(left), real_of(right))) return Value::real(*result);
  } else if (numeric(left) && numeric(right)) {
    if (const auto result =
            on_complex(symbol, {real_of(left), left.imaginary()}, {real_of(right), right.imaginary()})) {
      return Value::complex(result->real(), result->imag());
    }
  }
  throw Error("cannot compute {} {} {}", left.brief(), symbol, right.brief());
}

bool is_conversion(std::string_view function) {
  constexpr std::array<std::string_view, 8> kNames = {"float", "int",  "bool", "str",
                                                      "tuple", "list", "set",  "complex"};
  return std::find(kNames.begin(), kNames.end(), function) != kNames.end();
}

Value apply_conversion(std::string_view function, std::vector<Value> arguments) {
  if (function == "complex") {
    if (arguments.size() != 2) throw Error("complex() takes two arguments");
    return Value::complex(real_of(arguments[0]), real_of(arguments[1]));
  }
  if (function == "set") {
    if (!arguments.empty()) throw Error("set() takes no argument; write {{1, 2}}");
    return Value::sequence(Kind::set, {});
  }
  if (arguments.size() > 1) throw Error("{}() takes one argument", function);
  if (function == "tuple" || function == "list") {
    const Kind kind = function == "tuple" ? Kind::tuple : Kind::list;
    return arguments.empty() ? Value::sequence(kind, {}) : to_sequence(kind, std::move(arguments[0]));
  }
  if (function == "str") return arguments.empty() ? Value::text("") : to_text(arguments[0]);
  if (arguments.empty()) arguments.push_back(Value::integer(0));
  if (function == "bool") return Value::boolean(is_true(arguments[0]));
  return function == "int" ? to_integer(arguments[0]) : to_real(arguments[0]);
}

std::optional<Value> parse_number(std::string_view text) {
  std::string plain = to_lower(text);
  std::erase(plain, '_');
  if (plain.starts_with("0x")) return integer_in_base(plain.substr(2), 16);
  if (plain.starts_with("0o")) return integer_in_base(plain.substr(2), 8);
  if (plain.starts_with("0b")) return integer_in_base(plain.substr(2), 2);
  // Tables write the limits of float types out in full. Past 128 bits, they are read as the float.
  constexpr std::string_view kLargest = "170141183460469231731687303715884105727";
  const bool fits = plain.size() < kLargest.size() || (plain.size() == kLargest.size() && plain <= kLargest);
  if (auto integer = fits ? integer_in_base(plain, 10) : std::nullopt) {
    // Python refuses 007, and so `1,000` and `0,05` are not taken for pairs.
    if (plain.size() > 1 && plain[0] == '0') return std::nullopt;
    return integer;
  }
  const bool imaginary = plain.ends_with('j');
  if (imaginary) plain.pop_back();
  const auto real = whole_text_as_real(plain);
  if (!real) return std::nullopt;
  return imaginary ? Value::complex(0, *real) : Value::real(*real);
}

}  // namespace opvet
