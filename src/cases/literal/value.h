#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace opvet {

// A Python literal: what a cell evaluates to, and what attributes hold.
class Value {
 public:
  enum class Kind : std::uint8_t { none, boolean, integer, real, complex, text, tuple, list, set, dict };
  __extension__ using Integer = __int128;

  Value() = default;
  static Value boolean(bool value);
  static Value integer(Integer value);
  static Value real(double value);
  static Value complex(double real, double imaginary);
  static Value text(std::string value);
  static Value sequence(Kind kind, std::vector<Value> items);
  static Value dict();

  Kind kind() const { return kind_; }
  bool is_none() const { return kind_ == Kind::none; }
  // bool, int or float.
  bool is_number() const { return kind_ >= Kind::boolean && kind_ <= Kind::real; }
  bool is_sequence() const { return kind_ == Kind::tuple || kind_ == Kind::list; }

  // Each throws Error, showing the value, when it is of another kind. A bool is an integer, as in Python.
  Integer as_integer() const;
  std::int64_t as_int64() const;
  long double as_number() const;  // The real part of a complex number.
  double imaginary() const;       // 0 for a real number.
  const std::string& as_text() const;
  const std::vector<Value>& as_sequence() const;
  // A dict whose keys are text.
  std::vector<std::pair<std::string, const Value*>> as_fields() const;

  // The members of a tuple, list or set; the values of a dict.
  const std::vector<Value>& items() const { return items_; }
  std::vector<Value> take_items() && { return std::move(items_); }
  // A dict's keys, in the order written.
  const std::vector<Value>& keys() const { return keys_; }
  const Value* find(std::string_view key) const;
  // None for a key that is missing.
  const Value& get(std::string_view key) const;
  // Throws Error for a key that is missing.
  const Value& at(std::string_view key) const;
  void set(Value key, Value value);
  void set(std::string_view key, Value value) { set(text(std::string(key)), std::move(value)); }
  void erase(std::string_view key);

  // Python notation, which the cell grammar reads back.
  std::string repr() const;
  // The same, cut short for a message.
  std::string brief() const;
  // Kinds must agree, and NaN equals NaN.
  bool operator==(const Value& other) const;

 private:
  Kind kind_ = Kind::none;
  Integer integer_ = 0;
  double real_ = 0;
  double imaginary_ = 0;
  std::string text_;
  std::vector<Value> items_;
  std::vector<Value> keys_;
};

// The start of a user's text, short enough for a message.
std::string excerpt(std::string_view text);

}  // namespace opvet
