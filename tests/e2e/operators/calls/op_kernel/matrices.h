#pragma once

#include "elements.h"

// Padded rows on Ascend910B, and rows with no gap between them on Ascend950.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define REDUCES(Name, from)                                             \
  CASE(Name) {                                                          \
    const uint32_t shape[] = {4, 29};                                   \
    const auto source = from;                                           \
    Name<float, Pattern::Reduce::AR>(to, source, scratch, shape, true); \
    give(to, 4);                                                        \
    Name<float, Pattern::Reduce::RA, true>(to, source, shape, true);    \
    give(to, 29);                                                       \
  }
// NOLINTEND(bugprone-macro-parentheses)

inline constexpr CumSumConfig kDownColumns = {false, false, true};
inline constexpr SoftmaxConfig kPacked = {true, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC};

struct Matrices : Elements {
  using Elements::Elements;

  void run_matrices() {
    to = made();
    first = made();
    second = made();
    CASE(ScratchSizes) {
      for (const uint32_t size : tiling.sizes) give(size);
    }
    run_rows();
    run_softmaxes();
    run_norms();
    run_sorts();
  }

  void give_rows() { give(to, 29, 4, 32); }

  void run_rows() {
    REDUCES(ReduceSum, positive)
    REDUCES(ReduceMean, positive)
    REDUCES(ReduceProd, positive)
    REDUCES(ReduceMax, a)
    REDUCES(ReduceMin, a)
    REDUCES(ReduceAny, mapped<float>([&](int at) { return a(at) > 2.8F; }))
    REDUCES(ReduceAll, mapped<float>([&](int at) { return a(at) < 2.8F; }))
    CASE(Sum) Sum(to, positive, scratch, {4, 32, 29}), give(to, 4);
    CASE(Mean) Mean(to, positive, {4, 32, 29}), give(to, 4);
    CASE(CumSum) {
      CumSum(to, first, positive, scratch, {4, 32}), give(to);
      CumSum<float, kDownColumns>(to, first, positive, {4, 32}), give(to), give(first, 32);
    }
    CASE(Broadcast) {
      const uint32_t column[] = {5, 1}, row[] = {1, 8}, wide[] = {5, 7}, tall[] = {5, 8};
      Broadcast<float, 2, 1>(to, a, wide, column), give(to, 35);
      BroadCast<float, 2, 0>(to, a, tall, row, scratch), give(to, 40);
    }
#if __NPU_ARCH__ == 3510
    CASE(BroadcastOfAnyRank) {
      const uint32_t from_shape[] = {1, 3, 1, 2}, to_shape[] = {2, 3, 5, 2};
      BroadcastTiling plan;
      GetBroadcastTilingInfo<float>(4, to_shape, from_shape, false, plan);
      Broadcast(to, a, to_shape, from_shape, &plan), give(to, 60);
    }
#endif
    CASE(Pad) {
      Pad(to, a, {1, 2, 7}, scratch, tiling.ragged), give(to);
      Pad(to, a, {0, 2, 7}, tiling.pad), give(to);
      UnPad(to, a, {0, 3}, tiling.unpad), give(to, 4 * 29);
    }
    CASE(TransData) {
      static constexpr TransDataConfig kToBlocks = {DataFormat::NCDHW, DataFormat::NDC1HWC0};
      static constexpr TransDataConfig kFromBlocks = {DataFormat::NDC1HWC0, DataFormat::NCDHW};
      there_and_back<kToBlocks, kFromBlocks>(MakeShape(2, 2, 1, 1, 3, 16), 192);
      static constexpr TransDataConfig kToFractals = {DataFormat::NCDHW, DataFormat::FRACTAL_Z_3D};
      static constexpr TransDataConfig kFromFractals = {DataFormat::FRACTAL_Z_3D, DataFormat::NCDHW};
      there_and_back<kToFractals, kFromFractals>(MakeShape(2, 1, 1, 3, 1, 16, 16), 1536);
    }
    CASE(SelectWithBytesMask) {
      const auto mask = mapped<uint8_t>([&](int at) { return b(at) > 0; });
      SelectWithBytesMask(to, a, 9.F, mask, scratch, {4, 32, 32}), give(to);
      Select(to, 9.F, a, mask, scratch, {4, 16, 32}), give(to, 64);
    }
    CASE(DropOut) {
      const auto mask = as<uint8_t>(positive, 50);
      DropOut(to, a, mask, 0.5F, {1, kCount, kCount / 8}), give(to);
      DropOut(to, a, mapped<uint8_t>([&](int at) { return b(at) > 0; }), scratch, 0.5F, {4, 32, 32}),
          give(to);
    }
  }

  // Gives the first 3 of each 16 elements in blocks, and then the planes that come back.
  template <const TransDataConfig& There, const TransDataConfig& Back, typename Dims>
  void there_and_back(const Dims& dims, int count) {
    const auto plain = MakeLayout(MakeShape(2, 2, 2, 1, 3), MakeStride());
    const auto blocked = MakeLayout(dims, MakeStride());
    const auto planes = counting<int16_t>();
    const auto blocks = made<int16_t>(2 * count);
    TransData<There>(blocks, planes, TransDataParams<decltype(plain), decltype(blocked)>{plain, blocked});
    give(blocks, 3, count / 16, 16);
    const auto returned = made<int16_t>();
    TransData<Back>(returned, blocks, made<uint8_t>(32768),
                    TransDataParams<decltype(blocked), decltype(plain)>{blocked, plain});
    give(returned, 3, 8, 16);
  }

  void run_softmaxes() {
    const SoftMaxShapeInfo shape = {4, 32, 4, 29};
    CASE(SoftMax) {
      SoftMax(to, first, second, a, scratch, tiling.softmax, shape), give_rows(), give(first, 32),
          give(second, 32);
      SimpleSoftMax(to, first, second, b, tiling.softmax, shape), give_rows();
      SoftMax(to, a, tiling.softmax), give(to);
      const uint32_t padded[] = {2, 2, 32}, original[] = {2, 2, 29};
      auto shaped = a;
      shaped.SetShapeInfo({3, padded, 3, original, DataFormat::ND});
      SoftMax(to, shaped, tiling.softmax), give_rows();
    }
    CASE(LogSoftMax) LogSoftMax(to, first, second, a, scratch, tiling.log_softmax, shape), give_rows();
    CASE(SoftmaxFlashV2) {
      const auto rescaling = made();
      SoftmaxFlashV2<float, false, false, false, false, kPacked>(to, first, second, a, rescaling, first,
                                                                 second, tiling.softmax, shape);
      give_rows();
      SoftmaxFlashV2<float, true, false, false, false, kPacked>(to, first, second, b, rescaling, first,
                                                                second, scratch, tiling.softmax, shape);
      give_rows(), give(first, 4), give(second, 4), give(rescaling, 4);
    }
    CASE(SoftmaxGrad) {
      SoftmaxGrad(to, a, b, tiling.softmax, false, shape), give_rows();
      SoftmaxGradFront(to, a, b, scratch, tiling.softmax, shape), give(to, 32);
    }
    CASE(AdjustSoftMaxRes) {
      give(AdjustSoftMaxRes(a, counting<float>(), 0x41800000, 7.F, shape));
      give(AdjustSoftMaxRes(a, counting<float>(), 0x3f800000, 5.F, shape));
      give(a);
    }
  }

  void run_norms() {
    CASE(LayerNorm) {
      LayerNorm(to, first, second, a, b, unit, scratch, 0.125F, tiling.layer_norm);
      give_rows(), give(first, 4), give(second, 4);
      LayerNorm(to, first, second, a, b, unit, 0.125F, {4, 29, 32}, tiling.separate_layer_norm);
      give_rows(), give(first, 4), give(second, 4);
    }
    CASE(RmsNorm) RmsNorm(to, a, b, scratch, 0.125F, tiling.rms_norm), give_rows();
    CASE(Normalize) {
      Normalize<float, float, false, NLCFG_NOBETA>(to, first, unit, positive, a, b, {}, scratch, 0.125F,
                                                   {4, 29, 32});
      give_rows(), give(first, 4);
    }
    CASE(Welford) {
      Duplicate(first, 0.F, 32);
      Duplicate(second, 0.F, 32);
      for (uint32_t step = 0; step < 4; ++step) {
        // The last step has only 8 elements.
        WelfordUpdate(first, second, first, second, positive[32 * step], scratch,
                      {1, 32, step < 3 ? 32U : 8U, 1.F / (step + 1)});
        if (step != 1) continue;
        WelfordFinalize(to, to[8], first, second, scratch, {2, 32, 2, 32, 0, 0, 1.F / 32, 1.F / 64});
        give(to, 1, 2, 8);
      }
      const WelfordFinalizePara parts = {4, 32, 4, 8, 3, 24, 1.F / 32, 1.F / 104};
      WelfordFinalize(to, to[8], first, second, parts), give(to, 1, 2, 8);
      WelfordFinalize(to, to[8], first, second, mapped<int32_t>([](int at) { return at < 8 ? 4 : 3; }),
                      parts);
      give(to, 1, 2, 8);
    }
  }

  void run_sorts() {
    const auto indices = made<int32_t>();
    CASE(TopK) {
      TopK(to, indices, a, {}, {}, scratch, 5, tiling.top_k, {4, 32, 29}), give(to, 5, 4, 8),
          give(indices, 5, 4, 8);
      TopK<float, true, false, false, TopKMode::TOPK_NSMALL>(to, indices, a, counting<int32_t>(), {}, 5,
                                                             tiling.top_k, {4, 32, 32}, false);
      give(to, 20), give(indices, 20);
    }
#if __NPU_ARCH__ == 3510
    CASE(SortWithConfig) {
      static constexpr SortConfig kDescending = {SortType::RADIX_SORT, true};
      const auto places = indices.ReinterpretCast<uint32_t>();
      Sort(to, places, a, made<uint8_t>(tiling.sizes[11]), 100), give(to, 100), give(places, 100);
      const auto sorted = made<int8_t>();
      Sort<int8_t, int32_t, true, kDescending>(sorted, indices, as<int8_t>(a), counting<int32_t>(2), 100);
      give(sorted, 100), give(indices, 100);
    }
#endif
  }

  LocalTensor<float> to, first, second;
};

#undef REDUCES
