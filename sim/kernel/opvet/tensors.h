#pragma once

#include "language.h"

namespace opvet::sim {

template <typename T>
constexpr Type type_code() {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Type>(2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>);
  }
  return std::is_same_v<T, Half>       ? Type::float16
         : std::is_same_v<T, Bfloat16> ? Type::bfloat16
         : std::is_same_v<T, float>    ? Type::float32
         : std::is_same_v<T, double>   ? Type::float64
                                       : kNarrowType<T>;
}

template <typename T>
inline constexpr Element kElement = {type_code<std::remove_cv_t<T>>(), sizeof(T)};

// A scalar parameter that takes its type from the tensors, so that any number converts to it.
template <typename T>
using ScalarOf = std::enable_if_t<true, T>;

template <typename T>
std::uint64_t bits_of(T value) {
  union {
    std::uint64_t bits;
    T value;
  } both = {0};
  both.value = value;
  return both.bits;
}

inline Local advanced(Local view, std::uint64_t bytes) {
  view.address = static_cast<std::int64_t>(view.address + bytes);
  view.bytes = static_cast<std::int64_t>(view.bytes - bytes);
  return view;
}

}  // namespace opvet::sim

// The parameter by which each call learns its line.
#define OPVET_SITE opvet::sim::Site site = opvet::sim::Site()

namespace AscendC {

// The parts of the chip that only matrix kernels use are left out, so that such a kernel does not compile.
enum class TPosition : int32_t { GM, VECIN, VECOUT, VECCALC, LCM = VECCALC };
using QuePosition = TPosition;

enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

template <typename T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(const opvet::sim::Local& of)
      : view{opvet::sim::kElement<T>, of.buffer, of.address, of.bytes, of.space} {}
  LocalTensor(TPosition /*position*/, uint32_t address, uint32_t elements)
      : view{opvet::sim::kElement<T>, opvet::sim::kAnyBuffer, address,
             static_cast<int64_t>(elements * sizeof(T))} {}

  // For `a = b + c`.
  template <typename Expression, typename = decltype(&Expression::assign_to)>
  void operator=(const Expression& expression) const {  // NOLINT(misc-unconventional-assign-operator)
    expression.assign_to(view);
  }

  LocalTensor operator[](uint32_t offset) const {
    return LocalTensor(opvet::sim::advanced(view, offset * sizeof(T)));
  }
  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view);
  }

  T GetValue(uint32_t index, OPVET_SITE) const {
    T value;
    opvet::sim::get_value({"GetValue", site}, view, index, &value);
    return value;
  }
  template <typename U>
  void SetValue(uint32_t index, U value, OPVET_SITE) const {
    const T converted = static_cast<T>(value);
    opvet::sim::set_value({"SetValue", site}, view, index, &converted);
  }
  T& operator()(uint32_t index, OPVET_SITE) const {
    return *static_cast<T*>(opvet::sim::element_reference({"operator()", site}, view, index));
  }

  uint32_t GetSize() const { return static_cast<uint32_t>(view.bytes / sizeof(T)); }
  uint32_t GetLength() const { return static_cast<uint32_t>(view.bytes); }
  void SetSize(uint32_t elements) { view.bytes = elements * sizeof(T); }
  uint64_t GetPhyAddr(uint32_t offset = 0, OPVET_SITE) const {
    return reinterpret_cast<uint64_t>(opvet::sim::local_pointer({"GetPhyAddr", site}, view)) +
           offset * sizeof(T);
  }

  opvet::sim::Local view = {opvet::sim::kElement<T>};
};

template <typename T>
class GlobalTensor {
 public:
  using PrimType = T;

  // Bounds are those of the real allocation, since the size is optional and the device ignores it.
  void SetGlobalBuffer(T* data, uint64_t elements = 0) {
    view.buffer = opvet::sim::global_buffer_at(data);
    view.address = reinterpret_cast<uint64_t>(data);
    elements_ = elements;
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.view.address += offset * sizeof(T);
    rest.elements_ = offset < elements_ ? elements_ - offset : 0;
    return rest;
  }
  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> other;
    other.SetGlobalBuffer(reinterpret_cast<U*>(view.address), elements_ * sizeof(T) / sizeof(U));
    other.view.buffer = view.buffer;
    return other;
  }

  T GetValue(uint64_t index, OPVET_SITE) const {
    std::remove_const_t<T> value;
    opvet::sim::get_value({"GetValue", site}, view, static_cast<int64_t>(index), &value);
    return value;
  }
  void SetValue(uint64_t index, T value, OPVET_SITE) const {
    opvet::sim::set_value({"SetValue", site}, view, static_cast<int64_t>(index), &value);
  }
  T& operator()(uint64_t index, OPVET_SITE) const {
    return *static_cast<T*>(
        opvet::sim::element_reference({"operator()", site}, view, static_cast<int64_t>(index)));
  }

  uint64_t GetSize() const { return elements_; }
  T* GetPhyAddr(uint64_t offset = 0, OPVET_SITE) const {
    opvet::sim::reach({"GetPhyAddr", site});
    return reinterpret_cast<T*>(view.address + offset * sizeof(T));
  }
  template <CacheRwMode Mode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode /*mode*/) {}

  opvet::sim::Global view = {opvet::sim::kElement<T>};

 private:
  uint64_t elements_ = 0;
};

}  // namespace AscendC
