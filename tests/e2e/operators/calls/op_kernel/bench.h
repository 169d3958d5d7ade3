#pragma once

#include <initializer_list>

#include "kernel_operator.h"

using namespace AscendC;

// What every case starts with. tests/assets/golden.py makes the same operands, and the results, with NumPy.
struct Bench {
  static constexpr int kCount = 128;

  Bench(GM_ADDR input, GM_ADDR output, const CallsTilingData& data) : tiling(data) {
    GlobalTensor<float> x;
    x.SetGlobalBuffer(reinterpret_cast<float*>(input));
    y.SetGlobalBuffer(reinterpret_cast<float*>(output));
    a = made<float>();
    DataCopy(a, x, 2 * kCount);
    PipeBarrier<PIPE_ALL>();
    b = a[kCount];
    positive = mapped<float>([&](int at) { return abs(a(at)) + 1; });
    unit = mapped<float>([&](int at) { return a(at) / 4; });
    scratch = made<uint8_t>(tiling.scratch_bytes);
  }

  template <typename T = float>
  LocalTensor<T> made(uint32_t bytes = 2048) {
    TBuf<TPosition::VECCALC> buffer;
    pipe.InitBuffer(buffer, bytes);
    return buffer.Get<T>();
  }
  template <typename T, typename Formula>
  LocalTensor<T> mapped(Formula formula, int count = kCount) {
    const auto tensor = made<T>();
    for (int at = 0; at < count; ++at) tensor.SetValue(at, formula(at));
    return tensor;
  }
  template <typename T>
  LocalTensor<T> as(const LocalTensor<float>& from, float factor = 1, int count = kCount) {
    return mapped<T>([&](int at) { return from(at) * factor; }, count);
  }
  template <typename T = uint32_t>
  LocalTensor<T> counting(int step = 1, int count = kCount) {
    return mapped<T>([&](int at) { return at * step; }, count);
  }

  void give(float value) { y.SetValue(given++, value); }
  // The first `count` elements of each row.
  template <typename T>
  void give(const LocalTensor<T>& tensor, int count = kCount, int rows = 1, int stride = 0) {
    for (int at = 0; at < rows * count; ++at)
      give(static_cast<float>(tensor.GetValue(at / count * stride + at % count)));
  }

  bool is(const char* name) const {
    int at = 0;
    while (name[at] != 0 && name[at] == static_cast<char>(tiling.name[at])) ++at;
    return name[at] == static_cast<char>(tiling.name[at]);
  }

  const CallsTilingData& tiling;
  TPipe pipe;
  GlobalTensor<float> y;
  int given = 0;
  LocalTensor<float> a, b, positive, unit;
  LocalTensor<uint8_t> scratch;
};

#define CASE(name) if (is(#name))
