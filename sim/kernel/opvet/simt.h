#pragma once

// SIMT, on Ascend950: starting threads, their barriers and atomics, and their arrays in UB.

#include "atomics.h"
#include "chip_threads.h"

namespace opvet::sim {

// What a `__ubuf__` array declared in a function is rewritten to. Each lambda's type is a key of its own.
template <typename Array, Space Where, typename Declaration>
Array& array_in(const char* name, Declaration /*unique*/) {
  static char key = 0;
  return *static_cast<Array*>(static_array(&key, Where, name, sizeof(Array)));
}
template <typename T>
T* dynamic_ub_array() {
  return static_cast<T*>(local_pointer({"a __ubuf__ array"}, {{}, kAnyBuffer}));
}

}  // namespace opvet::sim

#define __simt_vf__
#define __simt_callee__
#define __launch_bounds__(...)
#define LAUNCH_BOUND(...)

#if __NPU_ARCH__ == 3510

#include "simt_conversions.h"
#include "simt_math.h"
#include "simt_vectors.h"
#include "simt_warp.h"

namespace cce {
struct dim3 {
  constexpr dim3(unsigned along_x = 1, unsigned along_y = 1, unsigned along_z = 1)
      : x(along_x), y(along_y), z(along_z) {}
  unsigned x, y, z;
};
}  // namespace cce
using cce::dim3;

// Kernels give their own variables these names too, so they cannot be macros.
inline dim3 threadIdx, blockDim, blockIdx, gridDim;

namespace opvet::sim {

OPVET_BEGIN_UNCHECKED
template <typename Thread>
void start_threads(const char* name, dim3 threads, Thread thread,
                   dim3 block = {static_cast<unsigned>(block_index()), 0, 0},
                   dim3 blocks = static_cast<unsigned>(block_count())) {
  blockDim = threads;
  blockIdx = block;
  gridDim = blocks;
  run_threads({name},
              {[](void* bound) { (*static_cast<Thread*>(bound))(); }, &thread, &blockDim.x, &threadIdx.x});
}
OPVET_END_UNCHECKED

// The scalar unit reads the arguments once, before any thread starts.
template <typename... Parameters>
struct ThreadsOf {
  void (*function)(Parameters...);

  void start(const char* name, dim3 threads, Parameters... arguments) const {
    start_threads(name, threads, [&, call = function]() __attribute__((no_sanitize("kernel-address"))) {
      call(arguments...);
    });
  }
};

template <auto Function, typename... Parameters, typename... Arguments>
void call_on_threads(void (* /*function*/)(Parameters...), const char* name, dim3 threads,
                     Arguments&&... arguments) {
  ThreadsOf<Parameters...>{Function}.start(name, threads, arguments...);
}

}  // namespace opvet::sim

template <auto Function, typename... Arguments>
void asc_vf_call(dim3 threads, Arguments&&... arguments) {
  opvet::sim::call_on_threads<Function>(Function, "asc_vf_call", threads, arguments...);
}

inline void asc_syncthreads() { opvet::sim::sync_threads({"asc_syncthreads"}); }
inline void __syncthreads() { asc_syncthreads(); }
inline void asc_threadfence() { opvet::sim::fence_threads(); }
inline void asc_threadfence_block() { asc_threadfence(); }
inline void __threadfence() { asc_threadfence(); }
inline void __threadfence_block() { asc_threadfence(); }

// The threads' cache is not simulated, so every load is fresh.
template <typename T>
std::remove_cv_t<T> asc_ldcg(T* address) {
  return *const_cast<std::remove_cv_t<T>*>(address);
}
template <typename T>
std::remove_cv_t<T> asc_ldca(T* address) {
  return asc_ldcg(address);
}
template <typename T>
void asc_stcg(volatile T* address, opvet::sim::ScalarOf<T> value) {
  *const_cast<T*>(address) = value;
}
template <typename T>
void asc_stwt(volatile T* address, opvet::sim::ScalarOf<T> value) {
  asc_stcg(address, value);
}
inline void asc_dcci_single(const volatile void* /*address*/) {}
inline void asc_dcci_entire(const volatile void* /*address*/) {}
inline void asc_nop() {}

#define OPVET_THREAD_ATOMICS(prefix, subtract, both, either, one, increment, decrement) \
  OPVET_ATOMIC(prefix##subtract, wrapping_sum(old, value, true))                        \
  OPVET_ATOMIC(prefix##both, old& value)                                                \
  OPVET_ATOMIC(prefix##either, old | value)                                             \
  OPVET_ATOMIC(prefix##one, old ^ value)                                                \
  OPVET_ATOMIC(prefix##increment, old >= value ? 0 : old + 1)                           \
  OPVET_ATOMIC(prefix##decrement, old == 0 || old > value ? value : old - 1)

OPVET_BEGIN_UNCHECKED
OPVET_ATOMIC(asc_atomic_add, wrapping_sum(old, value))
OPVET_ATOMIC(asc_atomic_max, larger(old, value))
OPVET_ATOMIC(asc_atomic_min, smaller(old, value))
OPVET_ATOMIC_SWAPS(asc_atomic_exch, asc_atomic_cas)
OPVET_THREAD_ATOMICS(asc_atomic_, sub, and, or, xor, inc, dec)

namespace AscendC::Simt {
using AscendC::AtomicAdd, AscendC::AtomicCas, AscendC::AtomicExch, AscendC::AtomicMax, AscendC::AtomicMin;
OPVET_THREAD_ATOMICS(Atomic, Sub, And, Or, Xor, Inc, Dec)
}  // namespace AscendC::Simt
OPVET_END_UNCHECKED
#undef OPVET_THREAD_ATOMICS

namespace AscendC {

// For Simt::UintDiv, which divides by multiplying.
template <typename T>
void GetUintDivMagicAndShift(T& magic, T& shift, opvet::sim::ScalarOf<T> divisor) {
  const auto wide = static_cast<unsigned __int128>(divisor);
  const int bits = divisor <= 1 ? 0 : 64 - __builtin_clzll(static_cast<uint64_t>(divisor) - 1);
  shift = bits;
  // Kernels ask for an empty axis too, and then never divide by it.
  magic =
      divisor == 0 ? 0 : static_cast<T>((((decltype(wide){1} << bits) - wide) << 8 * sizeof(T)) / wide + 1);
}

namespace Simt {

using Dim3 = dim3;

template <auto Function, typename... Arguments>
void VF_CALL(Dim3 threads, Arguments&&... arguments) {
  opvet::sim::call_on_threads<Function>(Function, "VF_CALL", threads, arguments...);
}

template <int32_t Axis = 0>
uint32_t GetThreadIdx() {
  return Axis == 0 ? threadIdx.x : Axis == 1 ? threadIdx.y : threadIdx.z;
}
template <int32_t Axis = 0>
uint32_t GetThreadNum() {
  return Axis == 0 ? blockDim.x : Axis == 1 ? blockDim.y : blockDim.z;
}
inline uint32_t GetBlockIdx() { return blockIdx.x; }
inline uint32_t GetBlockNum() { return gridDim.x; }
inline void ThreadBarrier() { opvet::sim::sync_threads({"ThreadBarrier"}); }
inline void ThreadFence() { asc_threadfence(); }

// The sum can wrap, as it does on the device.
template <typename T>
T UintDiv(T dividend, T magic, T shift) {
  using Word = std::make_unsigned_t<T>;
  const auto high = static_cast<Word>(static_cast<unsigned __int128>(static_cast<Word>(dividend)) *
                                          static_cast<Word>(magic) >>
                                      8 * sizeof(T));
  return static_cast<T>(static_cast<Word>(high + static_cast<Word>(dividend)) >> shift);
}

}  // namespace Simt
}  // namespace AscendC

// A kernel's own typedef of a short vector is put into this.
#define OPVET_SHORT_VECTOR(name, ...) using ::name;
#else
#define OPVET_SHORT_VECTOR(name, ...) __VA_ARGS__
#endif
