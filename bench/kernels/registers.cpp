// Register code in the usual double-buffered style: an addition, and a chain of six computing calls.

#include "kernel_operator.h"

using namespace AscendC;

namespace {

constexpr int kTile = 4096;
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

// The tiling data is the number of elements for each core.
template <bool Chains>
void stream(GM_ADDR first, GM_ADDR second, GM_ADDR result, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA_WITH_STRUCT(int64_t, share, tiling);
  GlobalTensor<float> x, y, z;
  x.SetGlobalBuffer(reinterpret_cast<float*>(first) + GetBlockIdx() * share);
  y.SetGlobalBuffer(reinterpret_cast<float*>(second) + GetBlockIdx() * share);
  z.SetGlobalBuffer(reinterpret_cast<float*>(result) + GetBlockIdx() * share);
  TPipe pipe;
  TQue<TPosition::VECIN, 2> inputs;
  TQue<TPosition::VECOUT, 2> outputs;
  pipe.InitBuffer(inputs, 2, 2 * kTile * sizeof(float));
  pipe.InitBuffer(outputs, 2, kTile * sizeof(float));
  for (int64_t start = 0; start < share; start += kTile) {
    auto in = inputs.AllocTensor<float>();
    DataCopy(in, x[start], kTile);
    DataCopy(in[kTile], y[start], kTile);
    inputs.EnQue(in);
    in = inputs.DeQue<float>();
    const auto out = outputs.AllocTensor<float>();
    auto* const sources = reinterpret_cast<float*>(in.GetPhyAddr());
    asc_vf_call<compute<Chains>>(reinterpret_cast<float*>(out.GetPhyAddr()), sources, sources + kTile, kTile);
    inputs.FreeTensor(in);
    outputs.EnQue(out);
    DataCopy(z[start], outputs.DeQue<float>(), kTile);
    outputs.FreeTensor(out);
  }
}

}  // namespace

OPVET_KERNEL_NAMED(add_kernel, stream<false>)
OPVET_KERNEL_NAMED(chain_kernel, stream<true>)
