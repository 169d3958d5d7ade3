// What SIMT threads compute. threads_test.cpp has the expected values.

#include "fixture.h"

#if __NPU_ARCH__ == 3510

namespace {

template <typename... Numbers>
void put(float* y, Numbers... numbers) {
  ((*y++ = static_cast<float>(numbers)), ...);
}

void indices(float* y) {
  if (threadIdx.x != 3 || threadIdx.y != 1 || Simt::GetThreadIdx<2>() != 2) return;
  put(y, blockDim.x, Simt::GetThreadNum<1>(), blockDim.z, blockIdx.x, gridDim.x, laneid());
}

void block_sum(const float* x, float* y) {
  auto& sums = opvet::sim::array_in<float[kCount], opvet::sim::Space::ub>("sums", [] {});
  sums[threadIdx.x] = x[threadIdx.x];
  for (unsigned half = kCount / 2; half > 0; half /= 2) {
    asc_syncthreads();
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  }
  if (threadIdx.x == 0) y[0] = sums[0];
}

void warp_calls(const float* x, float* y) {
  const float own = x[threadIdx.x];
  const float among_odd = threadIdx.x % 2 == 1 ? asc_reduce_add(own) : 0;
  const float results[] = {among_odd,
                           asc_reduce_add(own),
                           asc_reduce_max(own),
                           Simt::WarpReduceMinSync(own),
                           asc_shfl(own, 21, 16),
                           asc_shfl_up(own, 2),
                           asc_shfl_up(own, 4, 4),
                           asc_shfl_down(own, 3),
                           asc_shfl_xor(own, 1),
                           static_cast<float>(asc_ballot(own < 35)),
                           static_cast<float>(asc_activemask()),
                           static_cast<float>(asc_all(own > 32) + 2 * asc_any(own > 38))};
  if (threadIdx.x != 35) return;
  for (const float result : results) *y++ = result;
}

void atomics(uint32_t* cells, float* y) {
  if (threadIdx.x < 9) cells[threadIdx.x] = threadIdx.x == 1 || threadIdx.x == 3 ? 1000 : 0;
  asc_syncthreads();
  asc_atomic_add(cells, 2);
  asc_atomic_sub(cells + 1, 1);
  asc_atomic_max(cells + 2, threadIdx.x);
  Simt::AtomicMin(cells + 3, threadIdx.x + 5);
  asc_atomic_or(cells + 4, 1U << threadIdx.x % 3);
  asc_atomic_inc(cells + 5, 9);
  asc_atomic_dec(cells + 6, 9);
  asc_atomic_exch(cells + 7, 4);
  for (uint32_t seen = cells[8]; asc_atomic_cas(cells + 8, seen, seen + 3) != seen;) seen = cells[8];
  asc_syncthreads();
  if (threadIdx.x < 9) y[threadIdx.x] = static_cast<float>(cells[threadIdx.x]);
}

void divisions(uint32_t magic, uint32_t shift, uint64_t long_magic, uint64_t long_shift, float* y) {
  put(y, magic == 0x24924925, shift, Simt::UintDiv(699U, magic, shift), Simt::UintDiv(700U, magic, shift),
      Simt::UintDiv(uint64_t{3000} << 32, long_magic, long_shift) >> 32, __umulhi(1U << 31, 6),
      __mul24(-3, 0x1000002), __popc(-1), __clz(1U), __ffs(8), __brev(1U << 30),
      __byte_perm(0x0302, 0x05, 0x7704));
}

void conversions(float* y) {
  const half2 pair = __haddx2(make_half2(1, 2), __floats2half2_rn(0.5F, 4));
  put(y, __float2int_rn(2.5F), __float2int_rna(2.5F), __float2int_rd(-0.5F), __float2uint_rz(-3),
      __half2float(__float2half_ru(2049)), __float2half_rz(2051), __float2float_ru(1.25F),
      __ull2bfloat16_rd(511), __hisinf(__float2half_rn_sat(1e6F)), pair.x, __high2float(pair),
      __hneu(ASCRT_NAN_FP16, half(1)), __hne(ASCRT_NAN_FP16, half(1)),
      Simt::Cast<int32_t, float, RoundMode::CAST_ZERO>(-7.9F));
}

void volatile_halves(volatile half* cells, float* y) {
  cells[0] = 1.5F;
  cells[1] = cells[0];
  cells[1] += half(2);
  const half copy = cells[1];
  put(y, cells[0], copy, cells[0] * cells[1], cells[0] < cells[1]);
}

void functions(const float* x, float* y) {
  const float at = x[3] / 4;
  put(y, erfinvf(at), erfcinvf(1e-30F), erfcxf(30), normcdff(at), normcdfinvf(at), cyl_bessel_i0f(at),
      cyl_bessel_i1f(-at), j1f(at), y0f(at), sinpif(at), cospif(at), rsqrtf(at), norm3df(2, 3, 6),
      Simt::Log1p(at), powf(at, 3), hexp(half(at)));
}

}  // namespace

KERNEL(thread_indices) { asc_vf_call<indices>(dim3(4, 2, 3), y.GetPhyAddr()); }
KERNEL(thread_block_sum) { asc_vf_call<block_sum>(dim3(kCount), x.GetPhyAddr(), y.GetPhyAddr()); }
KERNEL(thread_warp_calls) { asc_vf_call<warp_calls>(dim3(40), x.GetPhyAddr(), y.GetPhyAddr()); }
KERNEL(thread_atomics) {
  asc_vf_call<atomics>(dim3(64), reinterpret_cast<uint32_t*>(a.GetPhyAddr()), y.GetPhyAddr());
}
KERNEL(thread_integers) {
  uint32_t magic = 0;
  uint32_t shift = 0;
  uint64_t long_magic = 0;
  uint64_t long_shift = 0;
  GetUintDivMagicAndShift(magic, shift, 7U);
  GetUintDivMagicAndShift(long_magic, long_shift, uint64_t{1000});
  asc_vf_call<divisions>(dim3(1), magic, shift, long_magic, long_shift, y.GetPhyAddr());
}
KERNEL(thread_conversions) { asc_vf_call<conversions>(dim3(1), y.GetPhyAddr()); }
KERNEL(thread_volatile_halves) {
  asc_vf_call<volatile_halves>(dim3(1), reinterpret_cast<half*>(a.GetPhyAddr()), y.GetPhyAddr());
}
KERNEL(thread_functions) { asc_vf_call<functions>(dim3(1), x.GetPhyAddr(), y.GetPhyAddr()); }

#endif
