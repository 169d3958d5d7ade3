#pragma once

// Arithmetic on dense arrays of any element type, carrying along which bits are undefined.

#include <array>
#include <cstdint>
#include <memory>

#include "chip/bytes.h"
#include "opvet/chip_calls.h"

namespace opvet::sim {

const char* name(Type type);
constexpr bool is_float(Type type) { return type >= Type::float16 && type <= Type::float64; }
constexpr bool is_signed_integer(Type type) {
  return type < Type::float16 && static_cast<int>(type) % 2 == 0;
}

// Starts with arbitrary contents.
class Values {
 public:
  Values(Element element, std::int64_t count)
      : element_(element), count_(count), storage_(new std::uint8_t[2 * count * element.bytes]) {}

  Element element() const { return element_; }
  std::int64_t count() const { return count_; }
  std::int64_t size() const { return count_ * element_.bytes; }
  Bytes bytes() const { return {storage_.get(), storage_.get() + size()}; }
  Bytes at(std::int64_t lane) const { return bytes() + lane * element_.bytes; }

  bool any_undefined() const { return any_set(bytes().undefined, size()); }
  bool is_undefined(std::int64_t lane) const;
  void mark_all_defined() const { std::memset(bytes().undefined, 0, size()); }
  void mark_undefined(std::int64_t lane) const { std::memset(at(lane).undefined, kAllBits, element_.bytes); }
  // Marks each lane that is undefined in `source`.
  void inherit_undefined(const Values& source) const;

  // Number is double, int64_t or uint64_t. Writing rounds floats to nearest, and wraps integers.
  template <typename Number>
  void get(std::int64_t first, std::int64_t count, Number* numbers) const;
  template <typename Number>
  void put(std::int64_t first, std::int64_t count, const Number* numbers) const;

  template <typename Number>
  Number get(std::int64_t lane) const {
    Number number;
    get(lane, 1, &number);
    return number;
  }
  template <typename Number>
  void put(std::int64_t lane, Number number) const {
    put(lane, 1, &number);
  }

 private:
  Element element_;
  std::int64_t count_;
  std::unique_ptr<std::uint8_t[]> storage_;
};

// Calls visit with a zero of the type that holds every value of `type`.
template <typename Visit>
void with_number_type(Type type, Visit visit) {
  if (is_float(type)) return visit(0.0);
  if (type == Type::uint64) return visit(std::uint64_t{0});
  visit(std::int64_t{0});
}

// As many lanes as are converted at a time.
inline constexpr std::int64_t kChunk = 256;

Operation operation_of(Combine how);
// Sources that the operation does not take are null.
Values compute(Operation operation, Element element, const std::array<const Values*, 3>& sources);

}  // namespace opvet::sim
