// lanes_test.cpp has what each of these must give.

#include <initializer_list>

#include "../kernel_dependency.h"
#include "fixture.h"

namespace {

// Gives y, one after another, elements of tensors of any type.
struct Shown {
  template <typename T>
  void operator()(const LocalTensor<T>& tensor, std::initializer_list<int> places) {
    Fixture::sync();
    for (const int place : places) y.SetValue(next++, static_cast<float>(tensor.GetValue(place)));
  }

  GlobalTensor<float> y;
  int next = 0;
};

using Unary = void (*)(const LocalTensor<float>&, const LocalTensor<float>&, const int32_t&);
using WithScalar = void (*)(const LocalTensor<float>&, const LocalTensor<float>&, const float&,
                            const int32_t&);
using Repeated = void (*)(const LocalTensor<float>&, const LocalTensor<float>&, const LocalTensor<float>&,
                          uint64_t, uint8_t, const BinaryRepeatParams&);

template <Unary Call>
void call_with(const LocalTensor<float>& to, const LocalTensor<float>& from, int32_t count) {
  Call(to, from, count);
}

}  // namespace

KERNEL(calls_through_pointers) {
  Shown show = {y};
  load(a);
  call_with<Sqrt<float>>(b, a, kCount + faulty);
  show(b, {9});
  const WithScalar scale = Muls<float>;
  scale(b, a, 3, kCount);
  show(b, {9});
  const Repeated multiply = Mul<float>;
  multiply(b, a, a, 64, 1, {});
  show(b, {9});
}

KERNEL(overruns_in_dependency) { clear(a, kCount + 1); }

KERNEL(operators_on_tensors) {
  Shown show = {y};
  load(a);
  b = a * a;
  b = b - a;
  show(b, {3, 255});
}

KERNEL(fused_calls) {
  Shown show = {y};
  load(a);
  Duplicate(b, 5, kCount);
  SubRelu(b, a, b, kCount);
  show(b, {4, 7});
  MulAddRelu(b, a, a, kCount);
  show(b, {4, 7});
  const auto halves = buffer<half>(kBytes);
  const auto bytes = buffer<int8_t>(kBytes);
  AddReluCast(halves, a, a, kCount);
  MulCast(bytes, halves, halves, kCount);
  show(bytes, {5, 6});
}

KERNEL(four_bit_integers) {
  Shown show = {y};
  load(a);
  const auto halves = buffer<half>(kBytes);
  const auto pairs = buffer<uint8_t>(kCount / 2);
  Adds(a, a, -10, kCount);
  Cast(halves, a, RoundMode::CAST_NONE, kCount);
  Cast(pairs.ReinterpretCast<int4b_t>(), halves, RoundMode::CAST_RINT, kCount - faulty);  // here
  show(pairs, {0, 4, 6});
  Cast(halves, pairs.ReinterpretCast<int4b_t>(), RoundMode::CAST_NONE, kCount);
  show(halves, {0, 9, 13, 255});
}

KERNEL(saturates_on_request) {
  Shown show = {y};
  load(a);
  const auto halves = buffer<half>(kBytes);
  Muls(a, a, 1000, kCount);
  for (const bool saturates : {false, true}) {
    SetSaturationFlag<SaturationMode::FLOAT>(saturates);
    Cast(halves, a, RoundMode::CAST_NONE, kCount);
    show(halves, {100});
    Add(halves, halves, halves, kCount);
    show(halves, {60});
  }
}

KERNEL(quantizes_near_a_tie) {
  Shown show = {y};
  const auto bytes = buffer<int8_t>(kBytes);
  for (const float value : {8.501F, 8.51F}) {
    Duplicate(a, value, kCount);
    AscendQuant(bytes, a, 1.0F, 0.0F, kCount);
    show(bytes, {0});
  }
}

KERNEL(meets_subnormals) {
  Shown show = {y};
  Duplicate(a, 0x1p-130F, kCount);
  Div(b, a, a, kCount);
  show(b, {0});
  Sqrt(b, a, kCount);
  show(b, {0});
  Duplicate(b, 0x1p-100F, kCount);
  Duplicate(a, 0x1p30F, kCount);
  Div(a, b, a, kCount);
  show(a, {0});
  Muls(b, b, 0x1p-30F, kCount);
  show(b, {0});
}

#if __NPU_ARCH__ == 3510
namespace {

constexpr BinaryConfig kScalarFirst = {0};
constexpr DivConfig kExact = {DivAlgo::PRECISION_0ULP_FTZ_FALSE};
constexpr SqrtConfig kExactRoot = {SqrtAlgo::FAST_INVERSE};
constexpr Reg::SqrtSpecificMode kPreciseRoot = {Reg::MaskMergeMode::ZEROING, true};

template <auto Mode>
__simd_vf__ void take_roots(__ubuf__ float* to, __ubuf__ float* from) {
  Reg::MaskReg all = Reg::CreateMask<float>();
  Reg::RegTensor<float> numbers;
  Reg::LoadAlign(numbers, from);
  Reg::Sqrt<float, Mode>(numbers, numbers, all);
  Reg::StoreAlign(to, numbers, all);
}

// Takes x through a narrow type and back, saturating under tiling key 1.
template <typename Narrow, typename Wide>
void round_trip(Fixture& kernel, RoundMode mode) {
  const auto narrow = kernel.buffer<Narrow>(kBytes);
  const auto wide = kernel.buffer<Wide>(kBytes);
  kernel.load(kernel.a);
  SetCtrlSpr<48, 48>(kernel.faulty ? 0 : 1);
  if constexpr (std::is_same_v<Wide, float>) {
    Cast(narrow, kernel.a, mode, kCount);
    Cast(kernel.b, narrow, RoundMode::CAST_NONE, kCount);
  } else {
    Cast(wide, kernel.a, RoundMode::CAST_RINT, kCount);
    Cast(narrow, wide, mode, kCount);
    Cast(wide, narrow, RoundMode::CAST_NONE, kCount);
    Cast(kernel.b, wide, RoundMode::CAST_NONE, kCount);
  }
  kernel.store(kernel.b);
}

}  // namespace

KERNEL(through_e4m3) { round_trip<fp8_e4m3fn_t, float>(*this, RoundMode::CAST_RINT); }
KERNEL(through_e5m2) { round_trip<fp8_e5m2_t, float>(*this, RoundMode::CAST_RINT); }
KERNEL(through_hifloat8) { round_trip<hifloat8_t, float>(*this, RoundMode::CAST_ROUND); }
KERNEL(through_e2m1) { round_trip<fp4x2_e2m1_t, bfloat16_t>(*this, RoundMode::CAST_RINT); }
KERNEL(through_e1m2) { round_trip<fp4x2_e1m2_t, bfloat16_t>(*this, RoundMode::CAST_RINT); }
KERNEL(through_e2m1_downwards) { round_trip<fp4x2_e2m1_t, bfloat16_t>(*this, RoundMode::CAST_FLOOR); }
KERNEL(through_e8m0) { round_trip<fp8_e8m0_t, bfloat16_t>(*this, RoundMode::CAST_NONE); }

KERNEL(scalars_in_either_place) {
  Shown show = {y};
  load(a);
  Subs(b, 100, a, kCount);
  show(b, {7});
  Subs(b, a, a[8], kCount);
  show(b, {7});
  Subs<BinaryDefaultType, true, kScalarFirst>(b, a[8], a, kCount);
  show(b, {7});
  Duplicate(b, a[16], kCount);
  Div<float, kExact>(b, a, b, kCount);
  show(b, {4});
}

KERNEL(keeps_subnormals_on_request) {
  Shown show = {y};
  Duplicate(a, 0x1p-130F, kCount);
  Div<float, kExact>(b, a, a, kCount);
  show(b, {0});
  Sqrt<float, kExactRoot>(b, a, kCount);
  show(b, {0});
  Sqrt(b, a, kCount);
  show(b, {0});
  auto* const to = reinterpret_cast<__ubuf__ float*>(b.GetPhyAddr());
  auto* const from = reinterpret_cast<__ubuf__ float*>(a.GetPhyAddr());
  asc_vf_call<take_roots<&kPreciseRoot>>(to, from);
  show(b, {0});
  asc_vf_call<take_roots<Reg::MaskMergeMode::ZEROING>>(to, from);
  show(b, {0});
}

KERNEL(wide_and_complex_lanes) {
  Shown show = {y};
  load(a);
  const auto numbers = a.ReinterpretCast<Complex<float>>();
  Mul(b.ReinterpretCast<Complex<float>>(), numbers, numbers, 4);
  show(b, {2, 3});
  Adds(numbers, numbers, Complex<float>(1, 1), 4);
  Abs(b, numbers, 4);
  show(b, {1});

  const auto longs = buffer<int64_t>(64);
  Duplicate(longs, (int64_t{1} << 60) + 3, 8);
  Adds(longs, longs, -(int64_t{1} << 60), 8);
  show(longs, {7});
  const auto words = buffer<uint32_t>(96);
  Duplicate(words, 0x80000001U, 8);
  Mull(words[8], words[16], words, words, 8);
  show(words, {8, 16});

  const auto shorts = buffer<int16_t>(32);
  for (const int saturates : {0, 1}) {
    SetCtrlSpr<53, 53>(saturates);
    Duplicate(shorts, 30000, 16);
    Add(shorts, shorts, shorts, 16);
    show(shorts, {0});
  }
}

KERNEL(scale_starts_as_one) {
  const auto words = buffer<int32_t>(32);
  const auto halves = buffer<half>(32);
  Duplicate(words, 7, 8);
  Cast(halves, words, RoundMode::CAST_NONE, 8);
  Shown{y}(halves, {0});
}

KERNEL(adds_in_a_full_ub) {
  load(a);
  buffer(253952 - 2 * kBytes);
  Add(b, a, a, 64, 4, {});
  store(b);
}
#endif
