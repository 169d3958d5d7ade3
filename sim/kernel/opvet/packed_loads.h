#pragma once

// The forms of LoadData whose parameters are packed into two words.

#include "cube_loads.h"

OPVET_BEGIN_CALLS_WITH_FIELDS
namespace opvet::sim {

class PackedParams {
 public:
  void SetConfig0(uint64_t word) { words_[0] = word; }
  void SetConfig1(uint64_t word) { words_[1] = word; }
  uint64_t GetConfig0() const { return words_[0]; }
  uint64_t GetConfig1() const { return words_[1]; }

 protected:
  uint64_t field(int word, int first, int bits) const { return (words_[word] >> first) & ones(bits); }
  void set_field(int word, int first, int bits, uint64_t value) {
    words_[word] = (words_[word] & ~(ones(bits) << first)) | (value & ones(bits)) << first;
  }

 private:
  static uint64_t ones(int bits) { return (uint64_t{1} << bits) - 1; }

  uint64_t words_[2] = {};
};

}  // namespace opvet::sim

// clang-format off
#define OPVET_FIELDS_OF_2D_LOAD(F) \
  F(MStartPosition, mStartPosition, 0, 0, 16) F(KStartPosition, kStartPosition, 0, 16, 16) \
  F(MStep, mStep, 0, 32, 8) F(KStep, kStep, 0, 40, 8) \
  F(SrcStride, srcStride, 1, 0, 16) F(DstStride, dstStride, 1, 16, 16)
#define OPVET_FIELDS_OF_3D_LOAD(F) \
  F(KExtension, kExtension, 0, 0, 16) F(MExtension, mExtension, 0, 16, 16) \
  F(KStartPt, kStartPt, 0, 32, 16) F(MStartPt, mStartPt, 0, 48, 16) \
  F(StrideW, strideW, 1, 0, 6) F(StrideH, strideH, 1, 6, 6) \
  F(FilterW, filterW, 1, 12, 8) F(FilterH, filterH, 1, 20, 8) \
  F(DilationFilterW, dilationFilterW, 1, 28, 8) F(DilationFilterH, dilationFilterH, 1, 36, 8) \
  F(FilterSizeW, filterSizeW, 1, 44, 1) F(FilterSizeH, filterSizeH, 1, 45, 1) \
  F(Transpose, enTranspose, 1, 46, 1) F(FmatrixCtrl, fMatrixCtrl, 1, 47, 1) F(ChannelSize, channelSize, 1, 48, 16)
// clang-format on
#define OPVET_PACKED_FIELD(Name, member, word, first, bits)               \
  void Set##Name(uint32_t value) { set_field(word, first, bits, value); } \
  uint16_t Get##Name() const { return field(word, first, bits); }
#define OPVET_PACK(Name, member, word, first, bits) Set##Name(params.member);
#define OPVET_UNPACK(Name, member, word, first, bits) params.member = packed.Get##Name();

namespace AscendC {

class Load2DBitModeParam : public opvet::sim::PackedParams {
 public:
  Load2DBitModeParam() = default;
  Load2DBitModeParam(const LoadData2DParamsV2& params)
      : transposes_(params.ifTranspose){OPVET_FIELDS_OF_2D_LOAD(OPVET_PACK)} OPVET_FIELDS_OF_2D_LOAD(
            OPVET_PACKED_FIELD) void SetIfTranspose(bool transposes) {
    transposes_ = transposes;
  }
  bool GetIfTranspose() const { return transposes_; }

 private:
  bool transposes_ = false;
};

class Load3DBitModeParam : public opvet::sim::PackedParams {
 public:
  Load3DBitModeParam() = default;
  template <typename T>
  Load3DBitModeParam(const LoadData3DParamsV2<T>& params){
      OPVET_FIELDS_OF_3D_LOAD(OPVET_PACK)} OPVET_FIELDS_OF_3D_LOAD(OPVET_PACKED_FIELD)
};

template <TPosition To, TPosition From, typename T>
void LoadData(const LocalTensor<T>& to, const LocalTensor<T>& from, const Load2DBitModeParam& packed) {
  LoadData2DParamsV2 params;
  OPVET_FIELDS_OF_2D_LOAD(OPVET_UNPACK)
  params.srcStride = static_cast<int16_t>(params.srcStride);
  params.ifTranspose = packed.GetIfTranspose();
  LoadData(to, from, params);
}

// The feature map, its padding and the stride of the result are those that were last set.
template <TPosition To, TPosition From, typename T>
void LoadData(const LocalTensor<T>& to, const LocalTensor<T>& from, const Load3DBitModeParam& packed) {
  LoadData3DParamsV2<uint32_t> params;
  OPVET_FIELDS_OF_3D_LOAD(OPVET_UNPACK)
  opvet::sim::load_windows(to.view, from.view, params, {false, false}, true);
}

}  // namespace AscendC
#undef OPVET_FIELDS_OF_2D_LOAD
#undef OPVET_FIELDS_OF_3D_LOAD
#undef OPVET_PACKED_FIELD
#undef OPVET_PACK
#undef OPVET_UNPACK
OPVET_END_CALLS_WITH_FIELDS
