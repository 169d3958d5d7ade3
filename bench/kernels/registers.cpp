// Register code: an addition, and a chain of six computing calls.

#include "tiles.h"

namespace {

constexpr int kLanes = GetVecLen() / sizeof(float);

template <bool Chains>
__simd_vf__ void compute(float* to, float* first, float* second, uint32_t count) {
  Reg::RegTensor<float> a, b, result;
  for (uint16_t turn = 0; turn < kTile / kLanes; ++turn) {
    Reg::MaskReg mask = Reg::UpdateMask<float>(count);
    Reg::LoadAlign(a, first + turn * kLanes);
    Reg::LoadAlign(b, second + turn * kLanes);
    Reg::Add(result, a, b, mask);
    if constexpr (Chains) {
      Reg::MaskReg is_less;
      Reg::Muls(result, result, 0.5F, mask);
      Reg::Sqrt(result, result, mask);
      Reg::Div(b, result, b, mask);
      Reg::Compare<float, CMPMODE::LT>(is_less, a, b, mask);
      Reg::Select(result, a, b, is_less);
    }
    Reg::StoreAlign(to + turn * kLanes, result, mask);
  }
}

template <bool Chains>
void compute_tile(const LocalTensor<float>& out, const LocalTensor<float>& in) {
  auto* const sources = reinterpret_cast<float*>(in.GetPhyAddr());
  asc_vf_call<compute<Chains>>(reinterpret_cast<float*>(out.GetPhyAddr()), sources, sources + kTile, kTile);
}

}  // namespace

OPVET_KERNEL_NAMED(add_kernel, stream<compute_tile<false>>)
OPVET_KERNEL_NAMED(chain_kernel, stream<compute_tile<true>>)
