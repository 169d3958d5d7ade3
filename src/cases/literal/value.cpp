#include "cases/literal/value.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/error.h"

namespace opvet {
namespace {

std::string real_text(double number) {
  if (std::isnan(number)) return "float('nan')";
  if (std::isinf(number)) return number > 0 ? "float('inf')" : "float('-inf')";
  std::string text = fmt::format("{}", number);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

std::string quoted_text(const std::string& text) {
  std::string quoted = "'";
  for (const char letter : text) {
    if (letter == '\'' || letter == '\\') quoted += '\\';
    if (static_cast<unsigned char>(letter) < ' ') {
      quoted += fmt::format("\\x{:02x}", static_cast<int>(letter));
    } else {
      quoted += letter;
    }
  }
  return quoted + "'";
}

std::string joined(const Value& value) {
  std::string text;
  for (std::size_t index = 0; index < value.items().size(); ++index) {
    if (index > 0) text += ", ";
    if (value.kind() == Value::Kind::dict) text += value.keys()[index].repr() + ": ";
    text += value.items()[index].repr();
  }
  return text;
}

bool same_real(double left, double right) { return left == right || (std::isnan(left) && std::isnan(right)); }

}  // namespace

Value Value::boolean(bool value) {
  Value made = integer(value ? 1 : 0);
  made.kind_ = Kind::boolean;
  return made;
}

Value Value::integer(Integer value) {
  Value made;
  made.kind_ = Kind::integer;
  made.integer_ = value;
  return made;
}

Value Value::real(double value) {
  Value made;
  made.kind_ = Kind::real;
  made.real_ = value;
  return made;
}

Value Value::complex(double real, double imaginary) {
  Value made;
  made.kind_ = Kind::complex;
  made.real_ = real;
  made.imaginary_ = imaginary;
  return made;
}

Value Value::text(std::string value) {
  Value made;
  made.kind_ = Kind::text;
  made.text_ = std::move(value);
  return made;
}

Value Value::sequence(Kind kind, std::vector<Value> items) {
  Value made;
  made.kind_ = kind;
  made.items_ = std::move(items);
  return made;
}

Value Value::dict() { return sequence(Kind::dict, {}); }

Value::Integer Value::as_integer() const {
  if (kind_ != Kind::integer && kind_ != Kind::boolean) throw Error("expected an integer, found {}", brief());
  return integer_;
}

std::int64_t Value::as_int64() const {
  using Limits = std::numeric_limits<std::int64_t>;
  const Integer value = as_integer();
  if (value < Limits::min() || value > Limits::max()) throw Error("{} does not fit in 64 bits", brief());
  return static_cast<std::int64_t>(value);
}

long double Value::as_number() const {
  if (kind_ == Kind::real || kind_ == Kind::complex) return real_;
  if (!is_number()) throw Error("expected a number, found {}", brief());
  return static_cast<long double>(integer_);
}

double Value::imaginary() const {
  if (!is_number() && kind_ != Kind::complex) throw Error("expected a number, found {}", brief());
  return imaginary_;
}

const std::string& Value::as_text() const {
  if (kind_ != Kind::text) throw Error("expected a quoted string, found {}", brief());
  return text_;
}

const std::vector<Value>& Value::as_sequence() const {
  if (!is_sequence()) throw Error("expected a list, found {}", brief());
  return items_;
}

std::vector<std::pair<std::string, const Value*>> Value::as_fields() const {
  if (kind_ != Kind::dict) throw Error("expected a dict, found {}", brief());
  std::vector<std::pair<std::string, const Value*>> fields;
  fields.reserve(keys_.size());
  for (std::size_t index = 0; index < keys_.size(); ++index)
    fields.emplace_back(keys_[index].as_text(), &items_[index]);
  return fields;
}

const Value& Value::get(std::string_view key) const {
  static const Value none;
  const Value* found = find(key);
  return found != nullptr ? *found : none;
}

const Value& Value::at(std::string_view key) const {
  if (const Value* found = find(key)) return *found;
  throw Error("'{}' is missing from {}", key, brief());
}

const Value* Value::find(std::string_view key) const {
  for (std::size_t index = 0; index < keys_.size(); ++index) {
    if (keys_[index].kind_ == Kind::text && keys_[index].text_ == key) return &items_[index];
  }
  return nullptr;
}

void Value::set(Value key, Value value) {
  const auto known = std::find(keys_.begin(), keys_.end(), key);
  if (known != keys_.end()) {
    items_[known - keys_.begin()] = std::move(value);
    return;
  }
  keys_.push_back(std::move(key));
  items_.push_back(std::move(value));
}

void Value::erase(std::string_view key) {
  if (const Value* item = find(key)) {
    const auto index = item - items_.data();
    keys_.erase(keys_.begin() + index);
    items_.erase(items_.begin() + index);
  }
}

std::string Value::repr() const {
  switch (kind_) {
    case Kind::none: return "None";
    case Kind::boolean: return integer_ != 0 ? "True" : "False";
    case Kind::integer: return fmt::format("{}", integer_);
    case Kind::real: return real_text(real_);
    case Kind::complex: return fmt::format("complex({}, {})", real_text(real_), real_text(imaginary_));
    case Kind::text: return quoted_text(text_);
    case Kind::tuple: return "(" + joined(*this) + (items_.size() == 1 ? ",)" : ")");
    case Kind::list: return "[" + joined(*this) + "]";
    case Kind::set: return items_.empty() ? "set()" : "{" + joined(*this) + "}";
    case Kind::dict: return "{" + joined(*this) + "}";
  }
  return {};
}

std::string Value::brief() const { return excerpt(repr()); }

bool Value::operator==(const Value& other) const {
  return kind_ == other.kind_ && integer_ == other.integer_ && same_real(real_, other.real_) &&
         same_real(imaginary_, other.imaginary_) && text_ == other.text_ && items_ == other.items_ &&
         keys_ == other.keys_;
}

std::string excerpt(std::string_view text) {
  std::size_t end = 100;
  if (text.size() <= end) return std::string(text);
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;  // Not inside a UTF-8 character.
  return std::string(text.substr(0, end)) + "...";
}

}  // namespace opvet
