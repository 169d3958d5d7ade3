// registers_test.cpp has what each of these must give.

#if __NPU_ARCH__ == 3510
#include <initializer_list>

#include "register_fixture.h"

namespace {

template <RegLayout Layout = RegLayout::ZERO, SatMode Saturates = SatMode::UNKNOWN,
          RoundMode Round = RoundMode::CAST_RINT>
constexpr CastTrait kTrait = {Layout, Saturates, MaskMergeMode::ZEROING, Round};

// Converts with layout 0, and stores the register as floats.
template <typename T>
void show(float* to, RegTensor<T>& from) {
  MaskReg all = CreateMask<uint8_t>();
  RegTensor<float> shown;
  Cast<float, T, kTrait<>>(shown, from, all);
  StoreAlign(to, shown, all);
}

// 1 where a lane of 32 bits is on, else 0.
void show(float* to, MaskReg mask) {
  RegTensor<float> shown;
  Duplicate(shown, 1, mask);
  MaskReg all = CreateMask<float>();
  StoreAlign(to, shown, all);
}

__simd_vf__ void double_all(float* to, float* from, uint32_t count) {
  RegTensor<float> lanes;
  for (uint16_t turn = 0; turn < 4; ++turn) {
    MaskReg mask = UpdateMask<float>(count);
    LoadAlign<float, PostLiteral::POST_MODE_UPDATE>(lanes, from, kLanes);
    Add(lanes, lanes, lanes, mask);
    StoreAlign(to, lanes, CreateAddrReg<float>(turn, kLanes), mask);
  }
}

}  // namespace

REGISTER_KERNEL(reg_loop_with_tail) { asc_vf_call<double_all>(out, in, 200); }

REGISTER_KERNEL(reg_zeroing_and_merging) {
  RegTensor<float> source, zeroed, merged, moved, fused;
  MaskReg some = first<float>(10);
  MicroAPI::DataCopy(source, in);
  merged = moved = fused = source;
  Muls(zeroed, source, 3, some);
  Add<float, MaskMergeMode::MERGING>(merged, source, source, some);
  Move(moved, zeroed, some);
  MulDstAdd(fused, source, zeroed, all);
  StoreAlign(out, zeroed, all);
  StoreAlign(out + 64, merged, all);
  StoreAlign(out + 128, moved, all);
  StoreAlign(out + 192, fused, all);
}

REGISTER_KERNEL(reg_mask_patterns) {
  show(out, CreateMask<float, MaskPattern::M3>());
  show(out + 64, CreateMask<half, MaskPattern::VL16>());
  MaskReg wide = first<half>(70), unpacked, packed;
  UnPack<HighLowPart::HIGHEST>(unpacked, wide);
  show(out + 128, unpacked);
  wide = first<int64_t>(5);
  MaskPack<HighLowPart::HIGHEST>(packed, wide);
  show(out + 192, packed);
}

REGISTER_KERNEL(reg_mask_logic) {
  RegTensor<float> source;
  LoadAlign(source, in);
  MaskReg low, third = CreateMask<float, MaskPattern::M3>(), result, other;
  Compares<float, CMPMODE::LT>(low, source, 20, all);
  Xor(result, low, third, all);
  show(out, result);
  Select(result, third, all, low);
  show(out + 64, result);
  Interleave<float>(result, other, low, third);
  show(out + 128, result);
  auto* bits = pointer<uint32_t>(buffer(32));
  StoreAlign<uint32_t, MaskDist::DIST_PACK>(bits, low);
  LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
  LoadAlign<uint32_t, MaskDist::DIST_US>(result, bits);
  show(out + 192, result);
}

REGISTER_KERNEL(reg_load_distributions) {
  RegTensor<float> one, two;
  LoadAlign<float, LoadDist::DIST_BRC_B32>(one, in + 5);
  StoreAlign(out, one, all);
  LoadAlign<float, LoadDist::DIST_BLK>(one, in + 8);
  StoreAlign(out + 64, one, all);
  LoadAlign<float, LoadDist::DIST_E2B_B32>(one, in + 16);
  StoreAlign(out + 128, one, all);
  LoadAlign<float, LoadDist::DIST_DINTLV_B32>(one, two, in);
  StoreAlign(out + 192, two, all);
}

REGISTER_KERNEL(reg_store_distributions) {
  RegTensor<float> one, two;
  LoadAlign(one, in);
  LoadAlign(two, in + 64);
  StoreAlign<float, StoreDist::DIST_INTLV_B32>(out, one, two, all);
  StoreAlign<float, StoreDist::DIST_FIRST_ELEMENT_B32>(out + 129, two, all);
  MaskReg some = first<float>(20);
  LoadAlign<float, DataCopyMode::DATA_BLOCK_COPY>(one, in, 3, some);
  StoreAlign<float, DataCopyMode::DATA_BLOCK_COPY>(out + 192, one, 2, some);
}

REGISTER_KERNEL(reg_through_half) {
  auto* halves = pointer<half>(buffer(256));
  RegTensor<float> wide;
  RegTensor<half> narrow;
  for (int start = 0; start < 128; start += kLanes) {
    LoadAlign(wide, in + start);
    Cast<half, float, kTrait<>>(narrow, wide, all);
    StoreAlign<half, StoreDist::DIST_PACK_B32>(halves + start, narrow, all);
  }
  LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
  LoadAlign<half, LoadDist::DIST_UNPACK_B16>(narrow, halves + 64);
  show(out, narrow);
  LoadAlign(narrow, halves);
  Cast<float, half, kTrait<RegLayout::ONE>>(wide, narrow, all);
  StoreAlign(out + 64, wide, all);
  MaskReg words = CreateMask<float>();  // Has no odd lane of 16 bits.
  Cast<float, half, kTrait<RegLayout::ONE>>(wide, narrow, words);
  StoreAlign(out + 128, wide, all);
  LoadAlign<half, LoadDist::DIST_US_B16>(narrow, halves + 16);
  show(out + 192, narrow);
}

REGISTER_KERNEL(reg_saturation) {
  RegTensor<int32_t> wide;
  RegTensor<uint8_t> narrow;
  Arange(wide, 230);
  const auto narrowed = [&](float* to) {
    Cast<uint8_t, int32_t, kTrait<RegLayout::ZERO, SatMode::NO_SAT>>(narrow, wide, all);
    show(to, reinterpret_cast<RegTensor<int32_t>&>(narrow));
  };
  narrowed(out);
  SetCtrlSpr<60, 60>(0);
  narrowed(out + 64);
  ResetCtrlSpr<60, 60>();
  narrowed(out + 128);
  SetSaturationFlag<SaturationMode::CAST>(false);
  narrowed(out + 192);
}

REGISTER_KERNEL(reg_wide_integers) {
  RegTensor<int64_t, RegTraitNumTwo> wide, loaded;
  Arange(wide, (int64_t{5} << 32) - 10);
  auto* longs = pointer<int64_t>(buffer(512));
  StoreAlign(longs, wide, all);
  LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
  LoadAlign(loaded, longs);
  show(out, reinterpret_cast<RegTensor<int32_t>&>(loaded.reg[0]));
  show(out + 64, reinterpret_cast<RegTensor<int32_t>&>(loaded.reg[1]));

  RegTensor<int32_t> left, right, low, high;
  Arange(left, -32);
  Duplicate(right, 1 << 30);
  Mull(low, high, left, right, all);
  show(out + 128, high);
  MaskReg carry;
  Duplicate(right, 7);
  Add(carry, low, left, right, all);
  show(out + 192, carry);
}

REGISTER_KERNEL(reg_reductions) {
  RegTensor<float> source, result;
  LoadAlign(source, in + 64);
  MaskReg some = first<float>(10);
  Reduce<ReduceType::SUM>(result, source, some);
  StoreAlign(out, result, all);
  ReduceMax(result, source, some);
  show(out + 64, reinterpret_cast<RegTensor<int32_t>&>(result));
  ReduceDataBlock<ReduceType::MIN>(result, source, all);
  StoreAlign(out + 128, result, all);
  PairReduceElem(result, source, all);
  StoreAlign(out + 192, result, all);
}

REGISTER_KERNEL(reg_shuffles) {
  RegTensor<float> one, two, three, four;
  LoadAlign(one, in);
  LoadAlign(two, in + 64);
  Interleave(three, four, one, two);
  StoreAlign(out, four, all);
  DeInterleave(one, two, one, two);
  StoreAlign(out + 64, two, all);
  RegTensor<int32_t> wide;
  RegTensor<int16_t> narrow;
  Arange<int32_t, IndexOrder::DECREASE_ORDER>(wide, -3);
  Gather(three, two, reinterpret_cast<RegTensor<uint32_t>&>(wide));
  StoreAlign(out + 128, three, all);
  Pack<uint16_t, int32_t, HighLowPart::HIGHEST>(reinterpret_cast<RegTensor<uint16_t>&>(narrow), wide);
  UnPack<int32_t, int16_t, HighLowPart::HIGHEST>(wide, narrow);
  show(out + 192, wide);
}

REGISTER_KERNEL(reg_gather_and_scatter) {
  RegTensor<int32_t> places;
  RegTensor<float> lanes;
  auto& indices = reinterpret_cast<RegTensor<uint32_t>&>(places);
  Arange(places, 0);
  Muls(places, places, 3, all);
  Gather(lanes, in + 8, indices, all);
  MaskReg some = first<float>(60);
  Scatter(out, lanes, indices, some);
}

REGISTER_KERNEL(reg_unaligned) {
  RegTensor<float> lanes;
  UnalignReg loading, storing;
  float* from = in + 3;
  float* to = out + 5;
  LoadUnAlignPre(loading, from);
  for (const uint32_t count : {64, 2, 33}) {
    LoadUnAlign(lanes, loading, from, count);
    StoreUnAlign(to, lanes, storing, count);
  }
  StoreUnAlignPost(to, storing, 0);
  Load(lanes, in + 1);
  Store(out + 201, lanes, 7);
}

REGISTER_KERNEL(reg_squeeze) {
  __VEC_SCOPE__ {
    RegTensor<float> lanes;
    UnalignReg storing;
    MaskReg third = CreateMask<float, MaskPattern::M3>();
    ClearSpr<SpecialPurposeReg::AR>();
    for (int start = 0; start < 128; start += kLanes) {
      LoadAlign(lanes, in + start);
      Squeeze<float, Reg::GatherMaskMode::STORE_REG>(lanes, lanes, third);
      StoreUnAlign(out, lanes, storing);
    }
    StoreUnAlignPost(out, storing);
    RegTensor<int32_t> before;
    Unsqueeze(before, third);
    show(out + 64, before);
  }
  b.SetValue(255, static_cast<float>(GetSpr<SpecialPurposeReg::AR>()));
}

REGISTER_KERNEL(reg_histograms) {
  RegTensor<int8_t> numbers;
  RegTensor<uint16_t> counts;
  auto& bytes = reinterpret_cast<RegTensor<uint8_t>&>(numbers);
  Arange(numbers, 0);
  ShiftRights(bytes, bytes, 1, all);
  MaskReg some = first<uint8_t>(21);
  Duplicate(counts, 100);
  Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(counts, bytes, some);
  show(out, counts);
  Duplicate(counts, 0);
  Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::ACCUMULATE>(counts, bytes, some);
  show(out + 64, counts);
}

REGISTER_KERNEL(reg_four_bits) {
  RegTensor<half> numbers;
  RegTensor<int4x2_t> pairs;
  Arange(numbers, -10);
  Cast<int4x2_t, half, kTrait<RegLayout::TWO>>(pairs, numbers, all);
  Cast<half, int4x2_t, kTrait<RegLayout::TWO>>(numbers, pairs, all);
  show(out, numbers);
  RegTensor<float> odd;
  Cast<float, half, kTrait<RegLayout::ONE>>(odd, numbers, all);
  StoreAlign(out + 64, odd, all);
}

REGISTER_KERNEL(reg_complex) {
  RegTensor<complex64, RegTraitNumTwo> numbers;
  LoadAlign(numbers, reinterpret_cast<complex64*>(in));
  Muls(numbers, numbers, complex64(0, 2), all);
  StoreAlign(reinterpret_cast<complex64*>(out), numbers, all);
  RegTensor<float> magnitudes;
  Duplicate(numbers, complex64(3, 4));
  Abs(magnitudes, numbers, all);
  StoreAlign(out + 128, magnitudes, all);
}
#endif
