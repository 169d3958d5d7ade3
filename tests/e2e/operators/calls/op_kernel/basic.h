#pragma once

#include "matrices.h"

// The basic calls that rearrange, sort, pick and reduce.
struct Basic : Matrices {
  using Matrices::Matrices;

  void run_basic() {
    run_layouts();
    run_record_sorts();
    run_picks();
    run_reductions();
  }

  template <typename T>
  void transpose_blocks(const TransDataTo5HDParams& how, int from_step, int count) {
    constexpr int kBlock = 32 / sizeof(T);
    const auto from = mapped<T>([](int at) { return at % 251; }, 512);
    const auto result = mapped<T>([](int) { return 0; }, 512);
    LocalTensor<T> sources[16];
    LocalTensor<T> destinations[16];
    uint64_t addresses[2][16];
    for (int at = 0; at < 16; ++at) {
      sources[at] = from[at * kBlock * from_step];
      destinations[at] = result[at * kBlock];
      addresses[0][at] = destinations[at].GetPhyAddr();
      addresses[1][at] = sources[at].GetPhyAddr();
    }
    if (sizeof(T) == 1) TransDataTo5HD(destinations, sources, how);
    if (sizeof(T) == 2) TransDataTo5HD<T>(addresses[0], addresses[1], how);
    if (sizeof(T) == 4) {
      const auto listed = mapped<uint64_t>([&](int at) { return addresses[at / 16][at % 16]; }, 32);
      TransDataTo5HD<T>(listed, listed[16], how);
    }
    give(result, count);
  }

  void run_layouts() {
    CASE(TransDataTo5HD) {
      transpose_blocks<uint8_t>({false, true, 1, 0, 0}, 1, 512);
      transpose_blocks<half>({false, false, 2, 16, 1}, 2, 512);
      transpose_blocks<float>({}, 1, 128);
    }
    CASE(Transpose) {
      const auto square = counting<int16_t>(1, 256);
      Transpose(square, square), give(square, 256);
      Transpose(to, a, scratch, {2, 3, 2, 8, TransposeType::TRANSPOSE_NCHW2NHWC}), give(to, 96);
      Transpose(to, a, scratch, {2, 3, 2, 8, TransposeType::TRANSPOSE_NHWC2NCHW}), give(to, 96);
    }
#if __NPU_ARCH__ == 3510
    CASE(Interleave) {
      Interleave(first, second, a, b, 10), give(first, 10), give(second, 10);
      DeInterleave(first, second, a, b, 10), give(first, 10), give(second, 10);
      DeInterleave(first, second, a, 10), give(first, 5), give(second, 5);
    }
#endif
  }

  void give_records(const LocalTensor<float>& records, int count) {
    const auto scores = made();
    const auto indices = made<uint32_t>();
    Extract(scores, indices, records, 4), give(scores, count), give(indices, count);
  }

  void run_record_sorts() {
    CASE(Sort) {
      const auto ties = as<half>(a);
      for (int at = 0; at < kCount; ++at) ties(at) = static_cast<int>(a(at));
      LocalTensor<half> scores;
      Concat(scores, ties, {}, 8);
      const auto records = made<half>();
      const auto indices = made<uint32_t>();
      Sort<half, true>(records, scores, counting(), scratch.ReinterpretCast<half>(), 4);
      Extract(ties, indices, records, 4), give(ties), give(indices), give(GetSortLen<half>(3));
    }
    CASE(MrgSort) {
      Sort32(first, a, counting(), 4), give_records(first, kCount);
      const auto list = [&](int at) { return first[GetSortOffset<float>(32 * at)]; };
      const uint16_t lengths[] = {32, 32, 32, 32};
      MrgSort(to, {list(0), list(1), list(2), list(3)}, {lengths, false, 15, 1}), give_records(to, kCount);
      uint32_t taken[4] = {};
      MrgSort<float, true>(to, {list(0), list(1), {}, {}}, lengths, taken, 3, 1);
      give(taken[0]), give(taken[1]);
    }
  }

  void run_picks() {
    const auto bits = made<uint8_t>();
    CASE(GatherMask) {
      uint64_t kept = 0;
      GatherMask(to, a, 4, false, 0, {1, 2, 16, 0}, kept), give(to, kept);
      Compares(bits, counting<float>(), 5.F, CMPMODE::GE, kCount);
      GatherMask(to, a, bits.ReinterpretCast<uint32_t>(), true, 70, {1, 2, 1, 0}, kept);
      give(to, AscendCUtils::GetRsvdCnt());
    }
    CASE(Gather) {
      Gather(to, a, mapped<uint32_t>([](int at) { return at * 7 % 50 * 4; }), 8, kCount), give(to);
      Gatherb(to.ReinterpretCast<uint32_t>(), a.ReinterpretCast<uint32_t>(),
              mapped<uint32_t>([](int at) { return at % 3 * 64; }), 1, {1, 8});
      give(to, 64);
    }
    CASE(SelectThroughRegister) {
      auto left = a;
      left.SetSize(kCount);
      bits = left < b;
      AscendCUtils::SetMask<float>(64);
      SetCmpMask(unit);
      Select(to, bits, a, 2, {}), give(to);
      SetCmpMask(mapped<uint32_t>([&](int) { return bits.GetPhyAddr(); }, 4));
      Select<float, SELMODE::VSEL_TENSOR_TENSOR_MODE>(to, a, b, 2, {}), give(to);
    }
#if __NPU_ARCH__ == 3510
    CASE(Scatter)
    Scatter(to, a, mapped<uint32_t>([](int at) { return at * 7 % 50 * 4; }), 32, 50), give(to[8], 50);
    CASE(ScalarsOnEitherSide) {
      static constexpr BinaryConfig kFirst = {0};
      Compares(bits, 1.F, a, CMPMODE::LT, kCount);
      Select(to, bits, 9.F, a, SELMODE::VSEL_TENSOR_SCALAR_MODE, kCount), give(to);
      Compares(bits, a, b, CMPMODE::LT, kCount);
      Select<float, uint8_t, kFirst>(to, bits, b, a, SELMODE::VSEL_TENSOR_SCALAR_MODE, kCount), give(to);
    }
#endif
  }

  void run_reductions() {
    CASE(ReduceByType) {
      ReduceRepeat<ReduceType::MIN>(to, a, 50, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE), give(to, 2);
      RepeatReduceSum(to, positive, 2, 64, 0, 1, 1, 8), give(to, 2);
      ReducePairElem<ReduceType::SUM>(to, positive, 64, 1, 1, 1, 8), give(to, 32);
      ReduceSum(to, positive, first, 100), give(GetAccVal<float>());
      Duplicate(to, 7.F, 8);
      ReduceDataBlock<ReduceType::SUM>(to, positive, 32, 1, 1, 1, 8), give(to, 8);
    }
#if __NPU_ARCH__ == 2201
    CASE(GetReduceRepeatMaxMinSpr) {
      float value = 0;
      float index = 0;
      WholeReduceMax(to, a, 64, 2, 1, 1, 8);
      GetReduceRepeatMaxMinSpr(value, index);
      give(value), give(__builtin_bit_cast(uint32_t, index));
    }
#else
    CASE(WideningSum) {
      const auto sums = made<int32_t>();
      ReduceRepeat<ReduceType::SUM>(sums, as<int16_t>(positive, 8000), kCount, 1, 1, 1, 8), give(sums, 1);
    }
#endif
    CASE(Scalars) {
      for (const int64_t count :
           {GetBitCount<1>(0xf0f), ScalarGetCountOfValue<0>(0xf0f), CountLeadingZero(0),
            ScalarCountLeadingZero(0x100), GetSFFValue<1>(0x100), ScalarGetSFFValue<0>(~0UL),
            CountBitsCntSameAsSignBit(-256), CountBitsCntSameAsSignBit(0)}) {
        give(count);
      }
      give(ScalarCast<float, int32_t, RoundMode::CAST_ROUND>(2.5F));
      give(Cast<float, int32_t, RoundMode::CAST_RINT>(2.5F));
      give(Cast<float, half, RoundMode::CAST_ODD>(2048.5F));
      give(Cast(Cast(257.F)));
      using Half = NumericLimits<half>;
      give(Half::Max()), give(float{Half::Min()} * 0x1p24F), give(Half::Lowest()),
          give(float{Half::DeNormMin()} * 0x1p24F);
      give(NumericLimits<int8_t>::Lowest()), give(NumericLimits<int8_t>::Max()),
          give(NumericLimits<uint16_t>::Max());
    }
  }
};
