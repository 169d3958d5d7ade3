// Kernels are compiled with the sanitizers' instrumentation but not their runtimes: kernel/link.flags sends
// the calls here. That is how accesses through pointers and references, and integer overflow, are seen.

#include <cmath>
#include <cstring>

#include "chip/core.h"
#include "chip/host_code.h"
#include "chip/scalar_unit.h"
#include "chip/simt/thread_memory.h"

namespace opvet::sim {

HostWatch host_watch;

namespace {

// Inlined, so that the return address is the hook's own: the place in the kernel.
[[gnu::always_inline]] inline void check(const void* pointer, std::size_t size, Access access) {
  Core* const core = running_core;
  const auto address = reinterpret_cast<std::int64_t>(pointer);
  const auto holds = [&](Range range) { return range.begin <= address && address < range.end; };
  if (core == nullptr) {
    const Range bytes = {address, address + static_cast<std::int64_t>(size)};
    if (holds(host_watch.addresses)) host_watch.access(bytes, access == Access::write);
    if (access == Access::write && host_watch.store != nullptr) host_watch.store(bytes);
    return;
  }
  // A read past an array spoils nothing, but a write could take the simulator down with the kernel.
  if (core->has_overrun_array) [[unlikely]] {
    if (access == Access::write) throw Stopped();
    core->has_overrun_array = false;
  }
  if (holds(core->stack) || holds(core->image) || size == 0) return;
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

void __wrap___asan_loadN_noabort(const void* address, std::size_t size) {
  check(address, size, Access::read);
}
void __wrap___asan_storeN_noabort(const void* address, std::size_t size) {
  check(address, size, Access::write);
}
void __wrap___asan_handle_no_return() {}
void __wrap___asan_before_dynamic_init(const char* /*unit*/) {}
void __wrap___asan_after_dynamic_init() {}

void* __wrap_memmove(void* to, const void* from, std::size_t size) {
  check(from, size, Access::read);
  check(to, size, Access::write);
  return std::memmove(to, from, size);
}
[[gnu::alias("__wrap_memmove")]] void* __wrap_memcpy(void* to, const void* from, std::size_t size);
void* __wrap_memset(void* to, int value, std::size_t size) {
  check(to, size, Access::write);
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
  enter({"an integer division"}).reporter.stop(Kind::crash, divisor == 0 ? "{} by zero" : "{} overflows");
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
