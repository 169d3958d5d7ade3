// Kernels are compiled with the sanitizers' instrumentation but not their runtimes: kernel/link.flags sends
// the calls here. That is how accesses through pointers and references, and integer overflow, are seen.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "chip/core.h"
#include "chip/host_code.h"
#include "chip/scalar_unit.h"
#include "chip/simt/thread_memory.h"
#include "chip/zero_divisors.h"

namespace opvet::sim {

HostWatch host_watch;

namespace {

Range addresses_at(const void* pointer, std::size_t size) {
  const auto address = reinterpret_cast<std::int64_t>(pointer);
  return {address, address + static_cast<std::int64_t>(std::min(size, std::size_t{1} << 47))};
}

void check_on_host(const void* pointer, std::size_t size, Access access) {
  if (host_watch.access != nullptr) host_watch.access(addresses_at(pointer, size), access == Access::write);
}

// Inlined, so that the frame is the hook's own.
[[gnu::always_inline]] inline const Frame* hook_frame() {
  return static_cast<const Frame*>(__builtin_frame_address(0));
}

[[gnu::always_inline]] inline bool presets_variable(void* to, std::size_t size, const void* values,
                                                    std::size_t count) {
  return size != 0 && host_watch.preset({addresses_at(to, size),
                                         {static_cast<const std::uint8_t*>(values), count},
                                         hook_frame()->is_in_caller(to)});
}

// Inlined, so that the return address is the hook's own: the place in the kernel.
[[gnu::always_inline]] inline void check(const void* pointer, std::size_t size, Access access) {
  Core* const core = running_core;
  const auto address = reinterpret_cast<std::int64_t>(pointer);
  if (core == nullptr) {
    check_on_host(pointer, size, access);
    const auto note = access == Access::write ? host_watch.store : host_watch.load;
    if (note != nullptr) note(addresses_at(pointer, size));
    return;
  }
  // A read past an array spoils nothing, but a write could take the simulator down with the kernel.
  if (core->has_overrun_array) [[unlikely]] {
    if (access == Access::write) throw Stopped();
    core->has_overrun_array = false;
  }
  const bool is_own = core->stack.holds(pointer) || core->image.holds(pointer);
  if (core->unset_values.are_about()) [[unlikely]] {
    const auto* const bytes = static_cast<const std::uint8_t*>(pointer);
    // What threads copy out stays undefined there.
    if (access == Access::write && (is_own || core->threads != nullptr))
      core->unset_values.note_store(bytes, size, hook_frame(), core->stack);
    if (access == Access::read && is_own && size <= sizeof address)
      core->unset_values.follows_load(bytes, size);
  }
  if (is_own || size == 0) return;
  if (core->threads != nullptr) {
    core->threads->access(address, static_cast<std::int64_t>(size), access, __builtin_return_address(0));
  } else {
    access_by_pointer(*core, address, static_cast<std::int64_t>(size), access);
  }
}

template <typename T>
[[gnu::always_inline]] inline void store_checked(T* to, T value) {
  check(to, sizeof value, Access::write);
  *to = value;
}

bool blames_host(const char* kind, const std::string& text) {
  if (running_core == nullptr && host_watch.fault != nullptr) host_watch.fault(kind, text);
  return running_core == nullptr;
}

void overflow(const char* what) {
  // Programs make their test data with such arithmetic.
  if (blames_host("warning", fmt::format("signed integer overflow in {} of the host code", what))) return;
  enter({what}).reporter.report(Kind::crash, "signed integer overflow in {}");
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

#define OPVET_ACCESS_HOOKS(size)                                                                       \
  void __wrap___asan_load##size##_noabort(const void* address) { check(address, size, Access::read); } \
  void __wrap___asan_store##size##_noabort(const void* address) { check(address, size, Access::write); }
OPVET_ACCESS_HOOKS(1)
OPVET_ACCESS_HOOKS(2)
OPVET_ACCESS_HOOKS(4)
OPVET_ACCESS_HOOKS(8)
OPVET_ACCESS_HOOKS(16)

// That is how a struct is passed by value.
void __wrap___asan_loadN_noabort(const void* address, std::size_t size) {
  if (running_core != nullptr) running_core->unset_values.is_copying_to_stack = true;
  check(address, size, Access::read);
  if (running_core != nullptr) running_core->unset_values.is_copying_to_stack = false;
}
void __wrap___asan_storeN_noabort(const void* address, std::size_t size) {
  check(address, size, Access::write);
}
void __wrap___asan_handle_no_return() {}
void __wrap___asan_before_dynamic_init(const char* /*unit*/) {}
void __wrap___asan_after_dynamic_init() {}

void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  if (Core* const core = running_core) {
    core->unset_values.is_copying_to_stack = core->stack.holds(to);
    check(from, size, Access::read);
    core->unset_values.is_copying_to_stack = false;
    check(to, size, Access::write);
    if (core->unset_values.are_about() && core->stack.holds(to)) core->unset_values.note_copy(to, from, size);
  } else if (host_watch.copy != nullptr) {
    check_on_host(from, size, Access::read);
    check_on_host(to, size, Access::write);
    if (!presets_variable(to, size, from, size))
      host_watch.copy(addresses_at(to, size), reinterpret_cast<std::int64_t>(from));
  }
  return std::memmove(to, from, size);
}
[[gnu::alias("__wrap_memmove")]] void* __wrap_memcpy(void* to, const void* from, std::size_t size);
void* __wrap_memset(void* to, int value, std::size_t size) {
  if (running_core != nullptr) {
    check(to, size, Access::write);
  } else if (host_watch.fill != nullptr) {
    check_on_host(to, size, Access::write);
    const auto byte = static_cast<std::uint8_t>(value);
    if (!presets_variable(to, size, &byte, 1)) host_watch.fill(addresses_at(to, size));
  }
  return std::memset(to, value, size);
}

// Where a file includes <cmath>, these of the C library win over ours, and its stores are not instrumented.
void __wrap_sincosf(float value, float* sine, float* cosine) {
  store_checked(sine, std::sin(value));
  store_checked(cosine, std::cos(value));
}
float __wrap_modff(float value, float* whole) {
  store_checked(whole, std::trunc(value));
  return std::modf(value, &value);
}
float __wrap_frexpf(float value, int* power) {
  int found = 0;
  const float fraction = std::frexp(value, &found);
  store_checked(power, found);
  return fraction;
}
float __wrap_remquof(float dividend, float divisor, int* quotient) {
  int found = 0;
  const float rest = std::remquo(dividend, divisor, &found);
  store_checked(quotient, found);
  return rest;
}

void __wrap___ubsan_handle_add_overflow(const void* /*site*/) { overflow("an addition"); }
void __wrap___ubsan_handle_sub_overflow(const void* /*site*/) { overflow("a subtraction"); }
void __wrap___ubsan_handle_mul_overflow(const void* /*site*/) { overflow("a multiplication"); }
void __wrap___ubsan_handle_negate_overflow(const void* /*site*/) { overflow("a negation"); }

void __wrap___ubsan_handle_divrem_overflow(const void* /*site*/, std::uintptr_t /*dividend*/,
                                           std::uintptr_t divisor) {
  if (blames_host("crash", divisor == 0 ? "the host code divides by zero" : "a division overflows")) return;
  Core& core = enter({"an integer division"});
  if (divisor != 0) core.reporter.stop(Kind::crash, "{} overflows");
  core.reporter.report(Kind::crash, "{} by zero");
  if (!survive_division_by_zero()) throw Stopped();
}

void __wrap___ubsan_handle_out_of_bounds(const void* /*site*/, std::intptr_t index) {
  if (blames_host("out_of_bounds",
                  fmt::format("the host code indexes an array at {}, outside its bounds", index)))
    return;
  enter({"an array"}).reporter.report(Kind::out_of_bounds, "{} is indexed at {}, outside its bounds", index);
  running_core->has_overrun_array = true;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace opvet::sim
