#pragma once

// The ways into a cube core's L1, L0A and L0B.

#include "chip_cube.h"
#include "layout_copies.h"

namespace AscendC {

// Libraries give these types to factors in L0A and L0B whose Mmad is to use scales.
struct mx_fp8_e4m3_t : fp8_e4m3fn_t {};
struct mx_fp8_e5m2_t : fp8_e5m2_t {};

}  // namespace AscendC

OPVET_BEGIN_CALLS_WITH_FIELDS
namespace opvet::sim {

template <>
inline constexpr Type kNarrowType<AscendC::mx_fp8_e4m3_t> = Type::float8_e4m3;
template <>
inline constexpr Type kNarrowType<AscendC::mx_fp8_e5m2_t> = Type::float8_e5m2;
template <typename T>
inline constexpr bool kImpliesScales =
    std::is_same_v<T, AscendC::mx_fp8_e4m3_t> || std::is_same_v<T, AscendC::mx_fp8_e5m2_t> ||
    std::is_same_v<T, fp4x2_e2m1_t> || std::is_same_v<T, fp4x2_e1m2_t>;

// The host's build of a source has no __NPU_ARCH__ by the time that it includes Matmul.
inline constexpr bool kIsAscend950 = __NPU_ARCH__ == 3510;

template <typename T>
Place place_of(const AscendC::LocalTensor<T>& tensor) {
  return {false, {}, tensor.view};
}
template <typename T>
Place place_of(const AscendC::GlobalTensor<T>& tensor) {
  return {true, tensor.view, {}};
}
template <typename T>
Place place_at(T* pointer) {
  return place_at(pointer, kElement<T>, nullptr);
}
template <typename T>
Place place_at(T* pointer, Space in) {
  return place_at(pointer, kElement<T>, &in);
}

inline Place advanced(Place place, std::int64_t bytes) {
  place.global.address += bytes;
  place.local = advanced(place.local, bytes);
  return place;
}

}  // namespace opvet::sim

namespace AscendC {

struct Dn2NzParams {
  constexpr Dn2NzParams() = default;
  constexpr Dn2NzParams(uint16_t matrices, uint16_t rows, uint32_t columns, uint64_t source_matrix,
                        uint64_t source_column, uint16_t piece, uint16_t row, uint32_t matrix)
      : dnNum(matrices),
        nValue(rows),
        dValue(columns),
        srcDnMatrixStride(source_matrix),
        srcDValue(source_column),
        dstNzC0Stride(piece),
        dstNzNStride(row),
        dstNzMatrixStride(matrix) {}

  uint16_t dnNum = 0;
  uint16_t nValue = 0;
  uint32_t dValue = 0;
  uint64_t srcDnMatrixStride = 0;
  uint64_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint32_t dstNzMatrixStride = 0;
};

template <typename T, bool SmallC0 = false>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, const Dn2NzParams& params) {
  if (SmallC0) opvet::sim::unsupported("DataCopy with enableSmallC0");
  opvet::sim::load_matrices(
      {"DataCopy"}, to.view, opvet::sim::place_of(from),
      {params.dnNum, params.nValue, params.dValue, static_cast<int64_t>(params.srcDnMatrixStride),
       static_cast<int64_t>(params.srcDValue), params.dstNzMatrixStride, params.dstNzNStride,
       params.dstNzC0Stride},
      true);
}
template <typename T>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<T>& from, const Nd2NzParams& params) {
  opvet::sim::load_matrices({"DataCopy"}, to.view, opvet::sim::place_of(from),
                            opvet::sim::fractals_of(params), false);
}
// To the bias table, which widens 16-bit floats.
template <typename T, typename U, std::enable_if_t<sizeof(T) == 4 && sizeof(U) == 2, int> = 0>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<U>& from, const DataCopyParams& params) {
  opvet::sim::copy({"DataCopy"}, to.view, from.view, opvet::sim::bursts_of(params, false));
}
template <typename T, typename U,
          std::enable_if_t<sizeof(T) == 4 && sizeof(U) != 2 && !std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& /*to*/, const LocalTensor<U>& /*from*/,
              const DataCopyParams& /*params*/) {
  opvet::sim::unsupported("DataCopy that converts from a type that is not of 16 bits");
}
template <typename T>
void DataCopyPad(const LocalTensor<T>& /*to*/, const LocalTensor<T>& /*from*/,
                 const DataCopyExtParams& /*params*/, const Nd2NzParams& /*layout*/) {
  opvet::sim::unsupported("DataCopyPad from UB to L1");
}

struct LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(uint16_t start, uint8_t repeats, uint16_t source_stride, uint8_t stream,
                             uint16_t gap, bool transposes, uint8_t descends)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(source_stride),
        sid(stream),
        dstGap(gap),
        ifTranspose(transposes),
        addrMode(descends) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2DParamsV2 {
  constexpr LoadData2DParamsV2() = default;
  constexpr LoadData2DParamsV2(uint32_t first_row, uint32_t first_column, uint16_t rows, uint16_t columns,
                               int32_t source_stride, uint16_t destination_stride, bool transposes,
                               uint8_t stream)
      : mStartPosition(first_row),
        kStartPosition(first_column),
        mStep(rows),
        kStep(columns),
        srcStride(source_stride),
        dstStride(destination_stride),
        ifTranspose(transposes),
        sid(stream) {}

  uint32_t mStartPosition = 0;
  uint32_t kStartPosition = 0;
  uint16_t mStep = 0;
  uint16_t kStep = 0;
  int32_t srcStride = 0;
  uint16_t dstStride = 0;
  bool ifTranspose = false;
  uint8_t sid = 0;
};

template <typename T, template <typename> class Tensor>
void LoadData(const LocalTensor<T>& to, const Tensor<T>& from, const LoadData2DParams& params) {
  const int64_t stride = params.addrMode != 0 ? -params.srcStride : params.srcStride;
  opvet::sim::load_fractals(
      {"LoadData"}, to.view, opvet::sim::place_of(from),
      {1, params.repeatTimes, params.startIndex, stride, 1 + params.dstGap, params.ifTranspose});
}
template <typename T, template <typename> class Tensor>
void LoadData(const LocalTensor<T>& to, const Tensor<T>& from, const LoadData2DParamsV2& params) {
  const int64_t start = params.kStartPosition * ::abs(int64_t{params.srcStride}) + params.mStartPosition;
  opvet::sim::load_fractals(
      {"LoadData"}, to.view, opvet::sim::place_of(from),
      {params.mStep, params.kStep, start, params.srcStride, params.dstStride, false, params.ifTranspose});
}

// It takes only `startIndex` and `repeatTimes`.
template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<U>& indices,
                        const LoadData2DParams& params) {
  static_assert(std::is_same_v<T, int8_t> && std::is_same_v<U, uint8_t>, "a sparse factor is of int8");
  opvet::sim::load_fractals({"LoadDataWithSparse"}, to.view, opvet::sim::place_of(from),
                            {1, params.repeatTimes, params.startIndex, 1, 1});
  opvet::sim::load_indices({"LoadDataWithSparse"}, to.view, indices.view, params.startIndex,
                           params.repeatTimes);
}

struct LoadData2DMxParams {
  constexpr LoadData2DMxParams() = default;
  constexpr LoadData2DMxParams(uint16_t first_band, uint16_t first_pair, uint16_t bands, uint16_t pairs,
                               uint16_t source_stride, uint16_t destination_stride)
      : xStartPosition(first_band),
        yStartPosition(first_pair),
        xStep(bands),
        yStep(pairs),
        srcStride(source_stride),
        dstStride(destination_stride) {}

  uint16_t xStartPosition = 0, yStartPosition = 0, xStep = 0, yStep = 0, srcStride = 0, dstStride = 0;
};

template <typename T, typename U>
void LoadData(const LocalTensor<U>& to, const LocalTensor<T>& from, const LocalTensor<fp8_e8m0_t>& scales,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& of_scales) {
  static_assert(opvet::sim::kElement<T>.type == opvet::sim::kElement<U>.type, "LoadData does not convert");
  LoadData(to.template ReinterpretCast<T>(), from, params);
  opvet::sim::load_scales({"LoadData"}, to.view, scales.view,
                          {of_scales.xStep, of_scales.yStep,
                           int64_t{of_scales.xStartPosition} * of_scales.srcStride + of_scales.yStartPosition,
                           of_scales.srcStride, of_scales.dstStride});
}

struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(uint16_t start, uint8_t repeats, uint16_t source_stride, uint16_t gap,
                                      uint16_t part_gap, uint8_t descends = 0)
      : startIndex(start),
        repeatTimes(repeats),
        srcStride(source_stride),
        dstGap(gap),
        dstFracGap(part_gap),
        addrMode(descends) {}

  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};
struct LoadData2dTransposeParamsV2 : LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParamsV2() = default;
  constexpr LoadData2dTransposeParamsV2(uint16_t start, uint8_t repeats, uint16_t source_stride, uint16_t gap,
                                        uint16_t part_gap, uint16_t source_part_gap, uint8_t descends = 0)
      : LoadData2dTransposeParams(start, repeats, source_stride, gap, part_gap, descends),
        srcFracGap(source_part_gap) {}

  uint16_t srcFracGap = 0;
};

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& to, const LocalTensor<T>& from,
                           const LoadData2dTransposeParams& params) {
  const int64_t parts = opvet::sim::kNumbersInElement<T> == 2 ? 4 : sizeof(T) == 2 ? 1 : 2;
  const int64_t stride = params.addrMode != 0 ? -params.srcStride : params.srcStride;
  opvet::sim::load_squares({"LoadDataWithTranspose"}, to.view, from.view,
                           {params.repeatTimes, params.startIndex * parts, stride * parts, 1,
                            1 + params.dstGap, 1 + params.dstFracGap});
}
// A template, so that a list in braces means the first form.
template <typename T, typename Params,
          std::enable_if_t<std::is_same_v<Params, LoadData2dTransposeParamsV2>, int> = 0>
void LoadDataWithTranspose(const LocalTensor<T>& to, const LocalTensor<T>& from, const Params& params) {
  if (sizeof(T) == 4) opvet::sim::unsupported("LoadData2dTransposeParamsV2 for 32-bit types");
  const int64_t stride = params.addrMode != 0 ? -params.srcStride : params.srcStride;
  opvet::sim::load_squares({"LoadDataWithTranspose"}, to.view, from.view,
                           {params.repeatTimes, params.startIndex, stride, 1 + params.srcFracGap,
                            1 + params.dstGap, 1 + params.dstFracGap});
}

// ---- Feature maps

inline constexpr int32_t PAD_SIZE = 4;
enum class FmatrixMode : uint8_t { FMATRIX_LEFT, FMATRIX_RIGHT };

struct IsResetLoad3dConfig {
  constexpr IsResetLoad3dConfig(bool sets_map = true, bool sets_padding = true)
      : isSetFMatrix(sets_map), isSetPadding(sets_padding) {}
  bool isSetFMatrix;
  bool isSetPadding;
};
inline constexpr IsResetLoad3dConfig IS_RESER_LOAD3D_DEFAULT_CONFIG = {};

template <typename T>
struct LoadData3DParamsV2 {
  LoadData3DParamsV2() = default;
  LoadData3DParamsV2(const uint8_t pads[PAD_SIZE], uint16_t height, uint16_t width, uint16_t channels,
                     uint16_t columns, uint16_t rows, uint16_t first_column, uint16_t first_row,
                     uint8_t stride_w, uint8_t stride_h, uint8_t filter_w, uint8_t filter_h,
                     uint8_t dilation_w, uint8_t dilation_h, bool transposes, bool small_k, T padding,
                     bool wider = false, bool higher = false, bool right_map = false)
      : padList{pads[0], pads[1], pads[2], pads[3]},
        l1H(height),
        l1W(width),
        channelSize(channels),
        kExtension(columns),
        mExtension(rows),
        kStartPt(first_column),
        mStartPt(first_row),
        strideW(stride_w),
        strideH(stride_h),
        filterW(filter_w),
        filterH(filter_h),
        dilationFilterW(dilation_w),
        dilationFilterH(dilation_h),
        enTranspose(transposes),
        enSmallK(small_k),
        padValue(padding),
        filterSizeW(wider),
        filterSizeH(higher),
        fMatrixCtrl(right_map) {}

  uint8_t padList[PAD_SIZE] = {};
  uint16_t l1H = 0, l1W = 0, channelSize = 0, kExtension = 0, mExtension = 0, kStartPt = 0, mStartPt = 0;
  uint8_t strideW = 1, strideH = 1, filterW = 1, filterH = 1, dilationFilterW = 1, dilationFilterH = 1;
  bool enTranspose = false, enSmallK = false;
  T padValue = 0;
  bool filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
};

struct LoadData3DParamsV2Pro {
  constexpr LoadData3DParamsV2Pro() = default;
  constexpr LoadData3DParamsV2Pro(uint16_t channels, bool transposes, bool small_k, bool wider, bool higher,
                                  bool right_map, uint64_t extent, uint64_t filter)
      : channelSize(channels),
        enTranspose(transposes),
        enSmallK(small_k),
        filterSizeW(wider),
        filterSizeH(higher),
        fMatrixCtrl(right_map),
        extConfig(extent),
        filterConfig(filter) {}

  uint16_t channelSize = 0;
  bool enTranspose = false, enSmallK = false, filterSizeW = false, filterSizeH = false, fMatrixCtrl = false;
  uint64_t extConfig = 0;
  uint64_t filterConfig = 0x010101010101;
};

struct LoadDataRepeatParam {
  constexpr LoadDataRepeatParam() = default;
  constexpr LoadDataRepeatParam(uint16_t stride, uint8_t repeats, uint8_t mode,
                                uint16_t destination_stride = 0)
      : repeatStride(stride), repeatTime(repeats), repeatMode(mode), dstStride(destination_stride) {}

  uint16_t repeatStride = 0;
  uint8_t repeatTime = 1;
  uint8_t repeatMode = 0;
  uint16_t dstStride = 0;
};
using LoadDataRepeatParamWithStride = LoadDataRepeatParam;

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE],
                       const FmatrixMode& mode) {
  opvet::sim::set_feature_map(mode == FmatrixMode::FMATRIX_RIGHT,
                              {height, width, {pads[0], pads[1], pads[2], pads[3]}});
}
inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE]) {
  SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}
template <typename T>
void SetLoadDataPaddingValue(T value) {
  opvet::sim::set_window_padding(opvet::sim::bits_of(value));
}
template <typename T>
void Load3DSetPaddingCal(T value) {
  SetLoadDataPaddingValue(value);
}
inline void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
  opvet::sim::set_window_repeats(params.repeatTime, params.dstStride);
}
inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParam& params) { SetLoadDataRepeat(params); }

}  // namespace AscendC

namespace opvet::sim {

template <typename T>
void load_windows(const Local& to, const Local& from, const AscendC::LoadData3DParamsV2<T>& params,
                  AscendC::IsResetLoad3dConfig config, bool uses_stride) {
  if (config.isSetFMatrix)
    SetFmatrix(params.l1H, params.l1W, params.padList, static_cast<AscendC::FmatrixMode>(params.fMatrixCtrl));
  if (config.isSetPadding) set_window_padding(bits_of(params.padValue));
  load_windows({"LoadData"}, to, from,
               {params.channelSize,
                params.mStartPt,
                params.mExtension,
                params.kStartPt,
                params.kExtension,
                {params.strideW, params.filterW + 256 * params.filterSizeW, params.dilationFilterW},
                {params.strideH, params.filterH + 256 * params.filterSizeH, params.dilationFilterH},
                params.enTranspose,
                params.fMatrixCtrl,
                uses_stride});
}

}  // namespace opvet::sim

namespace AscendC {

template <typename T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadData(const LocalTensor<T>& to, const LocalTensor<T>& from, const LoadData3DParamsV2<U>& params) {
  opvet::sim::load_windows(to.view, from.view, params, Config, false);
}
template <typename T, const IsResetLoad3dConfig& Config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = T>
void LoadDataWithStride(const LocalTensor<T>& to, const LocalTensor<T>& from,
                        const LoadData3DParamsV2<U>& params) {
  opvet::sim::load_windows(to.view, from.view, params, Config, true);
}
template <typename T, typename Params,
          std::enable_if_t<std::is_same_v<Params, LoadData3DParamsV2Pro>, int> = 0>
void LoadData(const LocalTensor<T>& to, const LocalTensor<T>& from, const Params& params) {
  const auto extent = [&](int at) -> int64_t { return static_cast<uint16_t>(params.extConfig >> (16 * at)); };
  const auto filter = [&](int at) -> int64_t {
    return static_cast<uint8_t>(params.filterConfig >> (8 * at));
  };
  opvet::sim::load_windows({"LoadData"}, to.view, from.view,
                           {params.channelSize,
                            extent(3),
                            extent(1),
                            extent(2),
                            extent(0),
                            {filter(0), filter(2) + 256 * params.filterSizeW, filter(4)},
                            {filter(1), filter(3) + 256 * params.filterSizeH, filter(5)},
                            params.enTranspose,
                            params.fMatrixCtrl});
}

// ---- Constants

template <typename T>
struct InitConstValueParams {
  InitConstValueParams() = default;
  InitConstValueParams(uint16_t repeats, uint16_t blocks, uint16_t gap, T value)
      : repeatTimes(repeats), blockNum(blocks), dstGap(gap), initValue(value) {}
  InitConstValueParams(uint16_t repeats, T value) : repeatTimes(repeats), initValue(value) {}

  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue = 0;
};

template <typename T, typename U = T>
void Fill(const LocalTensor<T>& to, const InitConstValueParams<U>& params) {
  opvet::sim::fill_blocks({"Fill"}, to.view, params.repeatTimes, params.blockNum, params.dstGap,
                          opvet::sim::bits_of(params.initValue));
}
template <typename T, typename U = T>
void InitConstValue(const LocalTensor<T>& to, const InitConstValueParams<U>& params) {
  Fill(to, params);
}

}  // namespace AscendC
OPVET_END_CALLS_WITH_FIELDS
