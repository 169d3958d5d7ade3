#pragma once

// Streams float32 tensors through UB, in the usual double-buffered style.

#include "kernel_operator.h"

using namespace AscendC;

inline constexpr int kTile = 4096;

// A tile of z from one of x and, after it, one of y.
using TileFunction = void (*)(const LocalTensor<float>& out, const LocalTensor<float>& in);

// The tiling data is the number of elements for each core.
template <TileFunction Compute, bool ReadsSecond = true>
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
    if (ReadsSecond) DataCopy(in[kTile], y[start], kTile);
    inputs.EnQue(in);
    in = inputs.DeQue<float>();
    const auto out = outputs.AllocTensor<float>();
    Compute(out, in);
    inputs.FreeTensor(in);
    outputs.EnQue(out);
    DataCopy(z[start], outputs.DeQue<float>(), kTile);
    outputs.FreeTensor(out);
  }
}
