#pragma once

// What follows each variable that host code declares without a value, and starts the body of each
// constructor. See stack_variables.h. Every file gets this header, so it includes nothing.

// It is false for a variable that is not on the host's stack, which it leaves alone.
extern "C" bool opvet_new_variable(const volatile void* start, __SIZE_TYPE__ bytes, bool is_constructed);

namespace opvet::sim {
struct InPlace {
  void* start;
};
}  // namespace opvet::sim

// NOLINTNEXTLINE(misc-new-delete-overloads): nothing is allocated.
inline void* operator new(__SIZE_TYPE__ /*bytes*/, opvet::sim::InPlace place) { return place.start; }

namespace opvet::sim {

// Then making it a second time has no other effect.
template <typename T, bool = (T{}, true)>
constexpr bool has_constant_defaults(int /*preferred*/) {
  return __is_aggregate(T);
}
template <typename T>
constexpr bool has_constant_defaults(long /*otherwise*/) {
  return false;
}

// `T` is the type of the variable, or of its elements.
template <typename T>
constexpr void new_variable(const volatile void* start, __SIZE_TYPE__ bytes) {
  if constexpr (!__is_const(T)) {
    if (__builtin_is_constant_evaluated()) return;
    if constexpr (!__is_trivially_copyable(T)) {
      opvet_new_variable(start, bytes, true);
    } else if constexpr (__is_trivially_constructible(T)) {
      opvet_new_variable(start, bytes, false);
    } else if constexpr (has_constant_defaults<T>(0)) {
      if (!opvet_new_variable(start, bytes, false)) return;
      for (__SIZE_TYPE__ at = 0; at < bytes; at += sizeof(T))
        ::new (InPlace{static_cast<char*>(const_cast<void*>(start)) + at}) T;
    } else {
      opvet_new_variable(start, bytes, true);
    }
  }
}

constexpr void begin_constructor(const volatile void* object, __SIZE_TYPE__ bytes) {
  if (!__builtin_is_constant_evaluated()) opvet_new_variable(object, bytes, true);
}

}  // namespace opvet::sim
