// Faults of SIMT threads, marked as in faults.cpp.

#include "fixture.h"

#if __NPU_ARCH__ == 3510

namespace {

struct Given {
  float* x;
  float* y;
  float* workspace;
  float* a;
  bool faulty;
};

}  // namespace

// The body runs on 64 threads.
#define THREADS(name)                                                                                   \
  static void name##_threads(Given given);                                                              \
  KERNEL(name) {                                                                                        \
    asc_vf_call<name##_threads>(dim3(64), Given{x.GetPhyAddr(), y.GetPhyAddr(), workspace.GetPhyAddr(), \
                                                reinterpret_cast<float*>(a.GetPhyAddr()), faulty});     \
  }                                                                                                     \
  static void name##_threads(Given given)

THREADS(thread_passes_output) {
  given.y[threadIdx.x * 4 + (given.faulty ? 4 : 3)] = 1;  // here
}

THREADS(thread_passes_buffer) {
  given.a[threadIdx.x * 4 + (given.faulty ? 4 : 3)] = 1;  // here
}

THREADS(thread_writes_input) {
  (given.faulty ? given.x : given.y)[threadIdx.x] = 1;  // here
}

THREADS(threads_skip_barrier) {
  given.a[threadIdx.x] = 1;
  if (!given.faulty) asc_syncthreads();
  if (threadIdx.x > 0) given.y[threadIdx.x] = given.a[threadIdx.x - 1];  // here
}

THREADS(threads_overwrite_too_soon) {
  given.a[threadIdx.x] = 1;
  asc_syncthreads();
  const float first = given.a[63];
  if (!given.faulty) asc_syncthreads();
  given.a[threadIdx.x] = first + 1;  // here
}

THREADS(threads_overlap_in_part) {
  if (threadIdx.x == 0) given.y[0] = 1;
  if (threadIdx.x == 1) reinterpret_cast<char*>(given.y)[given.faulty ? 3 : 4] = 5;  // here
}

THREADS(threads_scatter_to_one_place) {
  given.y[0] = given.faulty ? given.x[threadIdx.x] : 7;  // here
}

THREADS(threads_add_before_clearing) {
  if (threadIdx.x == 0) given.y[0] = 0;
  if (!given.faulty) asc_syncthreads();
  asc_atomic_add(given.y, 1);  // here
}

THREADS(threads_trust_a_fence) {
  if (threadIdx.x == 0) given.a[0] = 1;
  given.faulty ? asc_threadfence() : asc_syncthreads();
  if (threadIdx.x == 63) given.y[0] = given.a[0];  // here
}

THREADS(warp_call_orders_one_warp) {
  if (threadIdx.x == 0) given.a[0] = 1;
  asc_ballot(1);
  if (threadIdx.x == (given.faulty ? 32 : 31)) given.y[0] = given.a[0];  // here
}

THREADS(thread_leaves_before_barrier) {
  if (given.faulty && threadIdx.x == 9) return;
  asc_syncthreads();  // here
}

THREADS(thread_computes_on_undefined) {
  const float value = given.workspace[threadIdx.x];  // here
  given.a[threadIdx.x] = given.faulty ? value + 1 : value;
}

THREADS(thread_drops_undefined) {
  if (!given.faulty) given.a[threadIdx.x] = 0;
  if (given.a[threadIdx.x] > 0) given.y[0] = 1;  // here
}

THREADS(thread_atomic_is_misaligned) {
  if (threadIdx.x != 0) return;
  given.y[0] = given.y[1] = 0;
  char* const start = reinterpret_cast<char*>(given.y) + (given.faulty ? 2 : 4);
  asc_atomic_add(reinterpret_cast<int32_t*>(start), 1);  // here
}

THREADS(threads_pass_their_bound) {
  opvet::sim::require_launch_bound(given.faulty ? 63 : 64);  // here
}

THREADS(thread_passes_shared_array) {
  auto& first = opvet::sim::array_in<float[64], opvet::sim::Space::ub>("first", [] {});
  float* const start = first;
  start[threadIdx.x + (given.faulty ? 1 : 0)] = 1;  // here
}

namespace {

void copy_threads(float* to, const float* from) { to[threadIdx.x] = from[threadIdx.x]; }
void mark_threads(float* to) { to[threadIdx.x] = static_cast<float>(blockIdx.x + 1); }
void count_threads(float* to) { asc_atomic_add(to, 1); }

}  // namespace

KERNEL(threads_copy_undefined_out) {
  DataCopy(a, x, faulty ? 56 : 64);
  sync();
  asc_vf_call<copy_threads>(dim3(64), y.GetPhyAddr(), reinterpret_cast<float*>(a.GetPhyAddr()));  // here
}

KERNEL(threads_start_before_load) {
  DataCopy(a, x, 64);
  if (!faulty) sync();
  asc_vf_call<copy_threads>(dim3(64), y.GetPhyAddr(), reinterpret_cast<float*>(a.GetPhyAddr()));  // here
}

KERNEL(store_starts_before_threads) {
  asc_vf_call<copy_threads>(dim3(64), reinterpret_cast<float*>(a.GetPhyAddr()), x.GetPhyAddr());
  if (!faulty) sync();
  DataCopy(y, a, 64);  // here
}

KERNEL(threads_add_to_uncleared_output) {
  if (!faulty) Fill(y, 1, 0);
  sync();
  asc_vf_call<count_threads>(dim3(64), y.GetPhyAddr());  // here
}

KERNEL(starts_too_many_threads) {
  Simt::VF_CALL<mark_threads>(Simt::Dim3(32, 32, faulty ? 3 : 2), y.GetPhyAddr());  // here
}

__simt_vf__ void take_remainders(float* to, uint32_t divisor) {
  [[maybe_unused]] const uint32_t rest = threadIdx.x % divisor;
  to[threadIdx.x] = 2;
}

KERNEL(threads_take_a_remainder_by_zero) {
  asc_vf_call<take_remainders>(dim3(8), y.GetPhyAddr(), static_cast<uint32_t>(core));
}

KERNEL(threads_have_no_cache) {
  buffer((216 << 10) - 2 * kBytes + (faulty ? 32 : 0));
  asc_vf_call<mark_threads>(dim3(1), y.GetPhyAddr());  // here
}

KERNEL(threads_of_two_cores_scatter) {
  asc_vf_call<mark_threads>(dim3(8), y.GetPhyAddr(core * (faulty ? 7 : 8)));  // here
}

KERNEL(threads_of_two_cores_skip_barrier) {
  if (core == 0) asc_vf_call<mark_threads>(dim3(8), y.GetPhyAddr());
  if (!faulty) SyncAll();
  asc_vf_call<count_threads>(dim3(core == 0 && faulty ? 1 : 8), y.GetPhyAddr());  // here
}

#endif
