#pragma once

#include "bench.h"

#define UNARY(Name, from)            \
  CASE(Name) {                       \
    Name(to, from, scratch, kCount); \
    give(to);                        \
  }
#define GIVES(name, call) \
  CASE(name) {            \
    call;                 \
    give(to);             \
  }

inline constexpr SinConfig kAnyAngle = {SinAlgo::RADIAN_REDUCTION};

struct Elements : Bench {
  using Bench::Bench;

  void run_elements() {
    const auto to = made();
    // clang-format off
    UNARY(Floor, a) UNARY(Ceil, a) UNARY(Trunc, a) UNARY(Frac, a) UNARY(Sign, a) UNARY(Sin, a) UNARY(Cos, a)
    UNARY(Tan, unit) UNARY(Asin, unit) UNARY(Acos, unit) UNARY(Atan, a) UNARY(Sinh, a) UNARY(Cosh, a)
    UNARY(Tanh, a) UNARY(Asinh, a) UNARY(Acosh, positive) UNARY(Atanh, unit) UNARY(Erf, a) UNARY(Erfc, a)
    UNARY(Log, positive) UNARY(Log2, positive) UNARY(Log10, positive) UNARY(Lgamma, a) UNARY(Digamma, a)
    UNARY(Sigmoid, a) UNARY(Gelu, a) UNARY(FasterGelu, a) UNARY(FasterGeluV2, a)
    GIVES(Round, Round(to, mapped<float>([](int at) { return at / 4.F - 16; }), kCount))
    GIVES(Exp, (Exp<float, 10>(to, a, scratch, kCount)))
    GIVES(Silu, Silu(to, a, kCount))
    GIVES(Swish, Swish(to, a, kCount, 1.5F))
    GIVES(Power, Power(to, positive, b, scratch, kCount))
    GIVES(PowerOfScalar, Power(to, 3.F, b, kCount))
    GIVES(PowerToScalar, (Power<float, false>(to, a, 3, kCount)))
    GIVES(Fmod, Fmod(to, a, b, kCount))
    GIVES(GeGLU, GeGLU(to, a, b, kCount))
    GIVES(ReGlu, ReGlu(to, a, b, kCount))
    GIVES(SwiGLU, SwiGLU(to, a, b, 1.5F, kCount))
    GIVES(ClampMax, ClampMax(to, a, scratch, 1.F, kCount))
    GIVES(ClampMin, ClampMin(to, a, 1.F, kCount))
    GIVES(Axpy, (Adds(to, b, 0.F, kCount), Axpy(to, a, 2.F, scratch, kCount)))
    GIVES(Arange, Arange(to, -3.F, 0.5F, kCount))
        // clang-format on
        CASE(WholeHalfThroughPointer) {
      void (*const function)(const LocalTensor<half>&, const LocalTensor<half>&) = Tanh<half>;
      auto from = as<half>(a);
      from.SetSize(kCount);
      const auto halves = made<half>();
      function(halves, from);
      give(halves);
    }
    CASE(PowerOfIntegers) {
      const auto result = made<int32_t>();
      Power(result, as<int32_t>(a, 2), as<int32_t>(b, 2), kCount);
      give(result);
    }
    CASE(Xor) {
      const auto result = made<int16_t>();
      Xor(result, as<int16_t>(a, 999), as<int16_t>(b, 999), kCount);
      give(result);
    }
    CASE(ReduceXorSum) {
      const auto result = made<int16_t>();
      ReduceXorSum(result, as<int16_t>(a, 9), as<int16_t>(b, 9), scratch, kCount);
      give(result, 1);
    }
    CASE(AscendQuant) {
      const auto result = made<int8_t>();
      AscendQuant(result, a, 64.F, 0.5F, kCount);
      give(result);
      AscendQuant(result, a, scratch, as<float>(b, 16), unit, 32, 32, kCount);
      give(result);
    }
    CASE(AscendDequant) {
      AscendDequant(to, as<int32_t>(a, 999), b, scratch, DequantParams{4, 32, 29});
      give(to, 29, 4, 32);
      AscendDequant(to, as<int32_t>(a, 999), 0.25F, DequantParams{1, kCount, 32});
      give(to);
    }
    CASE(AscendAntiQuant) {
      auto from = as<int8_t>(a, 4);
      from.SetSize(kCount);
      const auto result = made<half>();
      AscendAntiQuant<int8_t, half, false>(result, from, counting<half>(), counting<half>(2), scratch, 4,
                                           {2, 32, 2, 32});
      give(result);
      AscendAntiQuant<int8_t, half, true>(result, from, half(1), half(2), 32);
      give(result);
    }
#if __NPU_ARCH__ == 3510
    run_elements_of_950(to);
#endif
  }

#if __NPU_ARCH__ == 3510
  void run_elements_of_950(const LocalTensor<float>& to) {
    // clang-format off
    GIVES(SinOfLargeAngles, (Sin<float, false, kAnyAngle>(to, as<float>(a, 1 << 20), kCount)))
    GIVES(Rint, Rint(to, a, kCount))
    GIVES(Hypot, Hypot(to, a, b, kCount))
    GIVES(Fma, Fma(to, a, b, unit, kCount))
    GIVES(Clamp, Clamp(to, a, -1, b, kCount))
    GIVES(Where, Where(to, a, 7, mapped<bool>([&](int at) { return b(at) > 0; }), kCount))
    // clang-format on
    CASE(SinCos) {
      SinCos(to, to[kCount], a, kCount);
      give(to, 2 * kCount);
    }
    const auto truths = made<bool>();
    CASE(Classes) {
      using Limits = NumericLimits<float>;
      const float specials[] = {1, Limits::Infinity(), Limits::NegativeInfinity(), Limits::QuietNaN()};
      const auto from = mapped<float>([&](int at) { return specials[at % 4]; });
      IsNan(truths, from, 4), give(truths, 4);
      IsInf(to, from, 4), give(to, 4);
      IsFinite(truths, from, 4), give(truths, 4);
    }
    CASE(Logical) {
      const auto left = as<int32_t>(a);
      const auto right = as<int32_t>(b);
      LogicalNot(truths, left, kCount), give(truths);
      LogicalAnd(truths, left, right, kCount), give(truths);
      LogicalOr(truths, left, right, kCount), give(truths);
      LogicalXor(truths, left, right, kCount), give(truths);
      LogicalAnds(truths, left, 1, kCount), give(truths);
      LogicalOrs(truths, left, right, kCount), give(truths);
    }
    CASE(Bitwise) {
      const auto left = as<int32_t>(a, 999);
      const auto right = as<int32_t>(b, 999);
      const auto result = made<int32_t>();
      BitwiseNot(result, left, kCount), give(result);
      BitwiseAnd(result, left, right, kCount), give(result);
      BitwiseOr(result, left, right, kCount), give(result);
      BitwiseXor(result, left, right, kCount), give(result);
    }
    CASE(PhiloxRandom) {
      const auto words = made<uint32_t>();
      PhiloxRandom<10>(words, {0xa4093822, 0x299f31d0}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 4);
      give(words.ReinterpretCast<uint8_t>(), 16);
      PhiloxRandom(to, {1, 2}, {0xfffffffe, 0xffffffff, 3, 4}, {12, 3, 8});
      give(to, 24);
    }
  }
#endif
};

#undef GIVES
#undef UNARY
