#pragma once

// Atomic updates: by copies, by the scalar unit and by threads.

#include "tensors.h"

OPVET_BEGIN_UNCHECKED
namespace opvet::sim {

// Stores change(old), and returns old.
template <typename T, typename Change>
T update_atomically(const char* name, volatile T* address, Change change, bool replaces = false) {
  begin_atomic({name}, address, sizeof(T), replaces);
  const T old = *const_cast<T*>(address);
  *const_cast<T*>(address) = change(old);
  return old;
}

template <typename T>
T exchange(const char* name, volatile T* address, ScalarOf<T> value) {
  return update_atomically(name, address, [&](T) { return value; }, true);
}

template <typename T>
T compare_and_swap(const char* name, volatile T* address, ScalarOf<T> expected, ScalarOf<T> value) {
  return update_atomically(name, address,
                           [&](T old) { return bits_of(old) == bits_of(expected) ? value : old; });
}

// Integers wrap on the device.
template <typename T>
T wrapping_sum(T left, T right, bool subtracts = false) {
  if constexpr (std::is_integral_v<T>) {
    const auto word = static_cast<std::uint64_t>(right);
    return static_cast<T>(static_cast<std::uint64_t>(left) + (subtracts ? -word : word));
  } else {
    return subtracts ? left - right : left + right;
  }
}

template <typename T>
bool is_nan(T value) {
  return __builtin_isnan(static_cast<float>(value));
}

// A NaN loses. The pairs of SIMT overload these.
template <typename T>
T larger(T left, T right) {
  return left < right || is_nan(left) ? right : left;
}
template <typename T>
T smaller(T left, T right) {
  return right < left || is_nan(left) ? right : left;
}

}  // namespace opvet::sim

// `result` is made of `old` and `value`.
#define OPVET_ATOMIC(Name, result)                                                            \
  template <typename T>                                                                       \
  T Name(volatile T* address, opvet::sim::ScalarOf<T> value) {                                \
    using opvet::sim::larger, opvet::sim::smaller, opvet::sim::wrapping_sum;                  \
    return opvet::sim::update_atomically(#Name, address, [&](T old) -> T { return result; }); \
  }
#define OPVET_ATOMIC_SWAPS(Exchange, CompareAndSwap)                                                       \
  template <typename T>                                                                                    \
  T Exchange(volatile T* address, opvet::sim::ScalarOf<T> value) {                                         \
    return opvet::sim::exchange(#Exchange, address, value);                                                \
  }                                                                                                        \
  template <typename T>                                                                                    \
  T CompareAndSwap(volatile T* address, opvet::sim::ScalarOf<T> expected, opvet::sim::ScalarOf<T> value) { \
    return opvet::sim::compare_and_swap(#CompareAndSwap, address, expected, value);                        \
  }

namespace AscendC {

template <typename T>
void SetAtomicType() {
  opvet::sim::set_atomic_type(opvet::sim::kElement<T>);
}
template <typename T>
void SetAtomicAdd() {
  SetAtomicType<T>();
  opvet::sim::set_atomic(opvet::sim::Combine::sum);
}
template <typename T>
void SetAtomicMax() {
  SetAtomicType<T>();
  opvet::sim::set_atomic(opvet::sim::Combine::maximum);
}
template <typename T>
void SetAtomicMin() {
  SetAtomicType<T>();
  opvet::sim::set_atomic(opvet::sim::Combine::minimum);
}
inline void DisableDmaAtomic() { opvet::sim::set_atomic(opvet::sim::Combine::none); }
inline void SetAtomicNone() { DisableDmaAtomic(); }

OPVET_ATOMIC(AtomicAdd, wrapping_sum(old, value))
OPVET_ATOMIC(AtomicMax, larger(old, value))
OPVET_ATOMIC(AtomicMin, smaller(old, value))
OPVET_ATOMIC_SWAPS(AtomicExch, AtomicCas)

}  // namespace AscendC
OPVET_END_UNCHECKED
