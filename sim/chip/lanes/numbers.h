#pragma once

// Arithmetic on dense arrays of any element type, carrying along which bits are undefined.

#include <array>
#include <cstdint>
#include <memory>

#include "chip/bytes.h"
#include "opvet/chip_calls.h"

namespace opvet::sim {

const char* name(Type type);
constexpr bool is_float(Type type) { return type >= Type::float16 && type <= Type::hifloat8; }
constexpr bool is_packed(Type type) { return type >= Type::float4_e2m1 && type <= Type::int4; }
constexpr bool is_complex(Type type) { return type == Type::complex32 || type == Type::complex64; }
constexpr Element unsigned_element(int bytes) {
  return {static_cast<Type>(2 * __builtin_ctz(bytes) + 1), static_cast<std::uint8_t>(bytes)};
}
constexpr bool is_signed_integer(Type type) {
  return type < Type::float16 && static_cast<int>(type) % 2 == 0;
}

class Values {
 public:
  // Starts with arbitrary contents.
  Values(Element element, std::int64_t count)
      : element_(element),
        count_(count),
        storage_(new std::uint8_t[2 * count * element.bytes]),
        bytes_{storage_.get(), storage_.get() + size()} {}
  Values(Element element, std::int64_t count, Bytes borrowed)
      : element_(element), count_(count), bytes_(borrowed) {}

  // The same bytes, read as other elements.
  Values as(Element element) const { return {element, size() / element.bytes, bytes_}; }
  // The real and imaginary parts of complex numbers, in turn.
  Values parts() const {
    return as(element_.type == Type::complex32 ? Element{Type::float16, 2} : Element{Type::float32, 4});
  }

  Element element() const { return element_; }
  std::int64_t count() const { return count_; }
  std::int64_t size() const { return count_ * element_.bytes; }
  Bytes bytes() const { return bytes_; }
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
  Bytes bytes_;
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

// Which results are held to the range of their type, with 0 for a NaN.
struct Saturation {
  bool integers = false;
  bool floats = false;     // Those of 16 bits and fewer.
  bool keeps_nan = false;  // In 8-bit floats.
  // In the sources and results of divisions, roots, exponentials and logarithms.
  bool flushes_subnormals = false;
};

// Those that the operation does not take are null.
using Sources = std::array<const Values*, 3>;

Operation operation_of(Combine how);
int source_count(Operation operation);
bool is_defined_for(Operation operation, Type type);
bool is_documented_on_910b(Operation operation, Type type);
// `result` must not overlap a source.
void compute(Operation operation, const Values& result, const Sources& sources, Saturation saturation = {});
Values compute(Operation operation, Element element, const Sources& sources);

}  // namespace opvet::sim
