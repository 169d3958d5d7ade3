#pragma once

// The host functions of the vendor's library: how much scratch each call wants, and the structs that some
// take.

#include "../../../kernel/opvet/library_configs.h"
#include "../../../kernel/opvet/library_tiling_structs.h"
#include "opvet/context.h"
#include "opvet/tiling_data.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define OPVET_COPY_FIELD(type, name) to.set_##name(from.name);
#define OPVET_TILING_CLASS(Name)                                                                          \
  namespace optiling {                                                                                    \
  BEGIN_TILING_DATA_DEF(Name)                                                                             \
  OPVET_FIELDS_OF_##Name(TILING_DATA_FIELD_DEF) END_TILING_DATA_DEF                                       \
  }                                                                                                       \
  namespace opvet::op {                                                                                   \
  inline void assign(::Name& to, const ::Name& from) { to = from; }                                       \
  inline void assign(optiling::Name& to, const ::Name& from) { OPVET_FIELDS_OF_##Name(OPVET_COPY_FIELD) } \
  }
OPVET_EACH_LIBRARY_TILING(OPVET_TILING_CLASS)
#undef OPVET_TILING_CLASS
#undef OPVET_COPY_FIELD

namespace opvet::op {

void elementwise_scratch(const char* call, const ge::Shape& shape, uint32_t width, bool reuses,
                         uint32_t& most, uint32_t& least);
void elementwise_temporaries(const char* call, uint32_t width, uint32_t& count, uint32_t& extra);

// `all_rows` is the scratch that would hold every row at once, or 0 for that of SoftMax.
SoftMaxTiling softmax_tiling(const ge::Shape& shape, uint32_t width, uint32_t scratch_bytes,
                             uint32_t all_rows);
LogSoftMaxTiling log_softmax_tiling(const ge::Shape& shape, uint32_t width, uint32_t scratch_bytes);
LayerNormTiling layer_norm_tiling(const ge::Shape& shape);
LayerNormSeparateTiling separate_layer_norm_tiling(const ge::Shape& shape);
RmsNormTiling rms_norm_tiling(const ge::Shape& shape, const ge::Shape& original);
bool is_basic_block(uint32_t columns, uint32_t tail_rows, uint32_t width);

}  // namespace opvet::op

namespace AscendC {

#define OPVET_SIZES uint32_t &most, uint32_t &least
#define OPVET_PLATFORM const platform_ascendc::PlatformAscendC&

// ---- Element by element

// `...` is the parameter that some take first, with its comma.
#define OPVET_ELEMENTWISE_SIZES(Name, ...)                                                                   \
  inline void Get##Name##MaxMinTmpSize(__VA_ARGS__ const ge::Shape& shape, uint32_t width, bool reuses,      \
                                       OPVET_SIZES) {                                                        \
    opvet::op::elementwise_scratch(#Name, shape, width, reuses, most, least);                                \
  }                                                                                                          \
  inline void Get##Name##TmpBufferFactorSize(__VA_ARGS__ uint32_t width, uint32_t& count, uint32_t& extra) { \
    opvet::op::elementwise_temporaries(#Name, width, count, extra);                                          \
  }
OPVET_ELEMENTWISE_SIZES(Acos, )
OPVET_ELEMENTWISE_SIZES(Acosh, )
OPVET_ELEMENTWISE_SIZES(Asin, )
OPVET_ELEMENTWISE_SIZES(Asinh, )
OPVET_ELEMENTWISE_SIZES(Atan, )
OPVET_ELEMENTWISE_SIZES(Atanh, )
OPVET_ELEMENTWISE_SIZES(Axpy, )
OPVET_ELEMENTWISE_SIZES(Ceil, )
OPVET_ELEMENTWISE_SIZES(Clamp, )
OPVET_ELEMENTWISE_SIZES(Cos, )
OPVET_ELEMENTWISE_SIZES(Cosh, )
OPVET_ELEMENTWISE_SIZES(Digamma, )
OPVET_ELEMENTWISE_SIZES(Erf, )
OPVET_ELEMENTWISE_SIZES(Erfc, )
OPVET_ELEMENTWISE_SIZES(Floor, )
OPVET_ELEMENTWISE_SIZES(Fmod, )
OPVET_ELEMENTWISE_SIZES(Frac, )
OPVET_ELEMENTWISE_SIZES(GeGLU, )
OPVET_ELEMENTWISE_SIZES(Hypot, )
OPVET_ELEMENTWISE_SIZES(Lgamma, )
OPVET_ELEMENTWISE_SIZES(Log, )
OPVET_ELEMENTWISE_SIZES(Log10, )
OPVET_ELEMENTWISE_SIZES(Log2, )
OPVET_ELEMENTWISE_SIZES(ReGlu, )
OPVET_ELEMENTWISE_SIZES(Sigmoid, )
OPVET_ELEMENTWISE_SIZES(Sign, )
OPVET_ELEMENTWISE_SIZES(Sin, )
OPVET_ELEMENTWISE_SIZES(Sinh, )
OPVET_ELEMENTWISE_SIZES(Tan, )
OPVET_ELEMENTWISE_SIZES(Tanh, )
OPVET_ELEMENTWISE_SIZES(Trunc, )
OPVET_ELEMENTWISE_SIZES(Xor, )
OPVET_ELEMENTWISE_SIZES(BitwiseAnd, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(BitwiseNot, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(BitwiseOr, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(BitwiseXor, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(Fma, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(IsInf, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(IsNan, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(LogicalAnd, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(LogicalAnds, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(LogicalNot, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(LogicalOr, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(LogicalOrs, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(LogicalXor, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(Rint, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(Round, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(SinCos, OPVET_PLATFORM, )
OPVET_ELEMENTWISE_SIZES(Where, OPVET_PLATFORM, )
#undef OPVET_ELEMENTWISE_SIZES

void GetSinMaxMinTmpSize(const SinConfig& config, const ge::Shape& shape, uint32_t width, bool reuses,
                         OPVET_SIZES);
void GetCosMaxMinTmpSize(const CosConfig& config, const ge::Shape& shape, uint32_t width, bool reuses,
                         OPVET_SIZES);
void GetSinTmpBufferFactorSize(const SinConfig& config, uint32_t width, uint32_t& count, uint32_t& extra);
void GetCosTmpBufferFactorSize(const CosConfig& config, uint32_t width, uint32_t& count, uint32_t& extra);
bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, OPVET_SIZES);
void GetExpTmpBufferFactorSize(uint32_t width, uint32_t& count, uint32_t& extra);
void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool is_whole, uint32_t width,
                           bool reuses, OPVET_SIZES);
void GetPowerTmpBufferFactorSize(bool base_is_tensor, bool exponent_is_tensor, bool is_whole, uint32_t width,
                                 uint32_t& count, uint32_t& extra);
void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t width, OPVET_SIZES, bool reuses);
void GetSwiGLUTmpBufferFactorSize(uint32_t width, uint32_t& count, uint32_t& extra);
void GetSiluTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, OPVET_SIZES);
void GetSwishTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, OPVET_SIZES);
void GetArangeMaxMinTmpSize(OPVET_SIZES);
void GetArithProgressionMaxMinTmpSize(OPVET_SIZES);

// For calls that have a function for each size, as well as one for both.
#define OPVET_EACH_SIZE(Name)                                     \
  template <typename... Arguments>                                \
  uint32_t Get##Name##MaxTmpSize(const Arguments&... arguments) { \
    uint32_t sizes[2] = {};                                       \
    Get##Name##MaxMinTmpSize(arguments..., sizes[0], sizes[1]);   \
    return sizes[0];                                              \
  }                                                               \
  template <typename... Arguments>                                \
  uint32_t Get##Name##MinTmpSize(const Arguments&... arguments) { \
    uint32_t sizes[2] = {};                                       \
    Get##Name##MaxMinTmpSize(arguments..., sizes[0], sizes[1]);   \
    return sizes[1];                                              \
  }

void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t width, OPVET_SIZES);
void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, OPVET_SIZES);
void GetSelectMaxMinTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t width,
                            const ge::Shape& mask, uint32_t mask_width, bool reuses_mask, OPVET_SIZES);
inline constexpr auto GetSelectWithBytesMaskMaxMinTmpSize = GetSelectMaxMinTmpSize;
OPVET_EACH_SIZE(Gelu)
OPVET_EACH_SIZE(DropOut)
OPVET_EACH_SIZE(Select)
OPVET_EACH_SIZE(SelectWithBytesMask)
#undef OPVET_EACH_SIZE

void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t width, OPVET_SIZES);
void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t width, OPVET_SIZES);
void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scales, bool is_transposed,
                                     ge::DataType from, ge::DataType to, OPVET_SIZES);

// ---- Along an axis

#define OPVET_REDUCTION_SIZES(Name)                                                                     \
  void GetReduce##Name##MaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern, \
                                      bool is_padded, bool reuses, OPVET_SIZES);
OPVET_REDUCTION_SIZES(Sum)
OPVET_REDUCTION_SIZES(Max)
OPVET_REDUCTION_SIZES(Prod)
OPVET_REDUCTION_SIZES(Any)
#undef OPVET_REDUCTION_SIZES
inline constexpr auto GetReduceMeanMaxMinTmpSize = GetReduceSumMaxMinTmpSize;
inline constexpr auto GetReduceMinMaxMinTmpSize = GetReduceMaxMaxMinTmpSize;
inline constexpr auto GetReduceAllMaxMinTmpSize = GetReduceAnyMaxMinTmpSize;

void GetSumMaxMinTmpSize(uint32_t length, uint32_t width, bool reuses, OPVET_SIZES);
void GetMeanMaxMinTmpSize(uint32_t length, uint32_t width, uint32_t total_width, bool reuses, OPVET_SIZES);
void GetReduceXorSumMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, OPVET_SIZES);
void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool along_rows, bool reuses,
                            OPVET_SIZES);
void GetBroadCastMaxMinTmpSize(OPVET_PLATFORM, const ge::Shape& from, const ge::Shape& to, uint32_t width,
                               bool reuses, OPVET_SIZES);

// ---- Softmax

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t width, bool reuses);
uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses);
inline constexpr auto GetLogSoftMaxMaxTmpSize = GetSoftMaxMaxTmpSize;
inline constexpr auto GetLogSoftMaxMinTmpSize = GetSoftMaxMinTmpSize;
uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t width, bool only_sums, bool reuses);
uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t width, bool only_sums, bool reuses);
uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t width, uint32_t statistic_width,
                                     bool updates, bool is_basic_block = false, bool repeats_output = false);
uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t width, uint32_t statistic_width,
                                     bool updates, bool is_basic_block = false, bool repeats_output = false);

// Each fills either form of its struct.
template <typename Tiling>
void SoftMaxTilingFunc(const ge::Shape& shape, uint32_t width, uint32_t scratch_bytes, Tiling& tiling) {
  opvet::op::assign(tiling, opvet::op::softmax_tiling(shape, width, scratch_bytes, 0));
}
template <typename Tiling>
void LogSoftMaxTilingFunc(const ge::Shape& shape, uint32_t width, uint32_t scratch_bytes, Tiling& tiling) {
  opvet::op::assign(tiling, opvet::op::log_softmax_tiling(shape, width, scratch_bytes));
}
template <typename Tiling>
void SoftMaxGradTilingFunc(const ge::Shape& shape, uint32_t width, uint32_t scratch_bytes, Tiling& tiling,
                           bool only_sums = false) {
  const uint32_t all_rows = GetSoftMaxGradMaxTmpSize(shape, width, only_sums, false);
  opvet::op::assign(tiling, opvet::op::softmax_tiling(shape, width, scratch_bytes, all_rows));
}
template <typename Tiling>
void SoftMaxFlashV2TilingFunc(const ge::Shape& shape, uint32_t width, uint32_t statistic_width,
                              uint32_t scratch_bytes, Tiling& tiling, bool updates,
                              bool is_basic_block = false, bool repeats_output = false) {
  const uint32_t all_rows =
      GetSoftMaxFlashV2MaxTmpSize(shape, width, statistic_width, updates, is_basic_block, repeats_output);
  opvet::op::assign(tiling, opvet::op::softmax_tiling(shape, statistic_width, scratch_bytes, all_rows));
}
inline bool IsBasicBlockInSoftMax(const optiling::SoftMaxTiling& tiling, uint32_t width = 2) {
  return opvet::op::is_basic_block(tiling.get_srcK(), tiling.get_tailM(), width);
}
inline bool IsBasicBlockInSoftMax(const tiling::SoftMaxTiling& tiling, uint32_t width = 2) {
  return opvet::op::is_basic_block(tiling.srcK, tiling.tailM, width);
}

// ---- Normalisation

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, OPVET_SIZES);
void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, bool gives_deviation,
                               bool only_output, OPVET_SIZES);
void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gamma_width, uint32_t width, bool reuses,
                               bool gives_deviation, bool only_output, OPVET_SIZES);
bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t width, OPVET_SIZES,
                             bool is_basic_block = false);
void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t width, uint32_t statistic_width,
                                   bool reuses, bool in_place, OPVET_SIZES);
void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, OPVET_SIZES);

template <typename Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratch_bytes*/, uint32_t /*width*/,
                              bool /*reuses*/, Tiling& tiling) {
  opvet::op::assign(tiling, opvet::op::layer_norm_tiling(shape));
}
template <typename Tiling>
void GetLayerNormNDTillingInfo(const ge::Shape& shape, uint32_t scratch_bytes, uint32_t width, bool reuses,
                               Tiling& tiling) {
  GetLayerNormNDTilingInfo(shape, scratch_bytes, width, reuses, tiling);
}
template <typename Tiling>
void GetLayerNormNDTilingInfo(const ge::Shape& shape, uint32_t /*scratch_bytes*/, uint32_t /*width*/,
                              bool /*reuses*/, bool /*gives_deviation*/, Tiling& tiling) {
  opvet::op::assign(tiling, opvet::op::separate_layer_norm_tiling(shape));
}
template <typename Tiling>
bool GetRmsNormTilingInfo(const ge::Shape& shape, const ge::Shape& original, uint32_t scratch_bytes,
                          uint32_t width, Tiling& tiling, bool is_basic_block = false) {
  uint32_t most = 0;
  uint32_t least = 0;
  if (!GetRmsNormMaxMinTmpSize(shape, width, most, least, is_basic_block) || scratch_bytes < least)
    return false;
  opvet::op::assign(tiling, opvet::op::rms_norm_tiling(shape, original));
  return true;
}

// ---- Layouts

void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t width, OPVET_SIZES);
inline void GetUnPadMaxMinTmpSize(OPVET_PLATFORM, const ge::Shape& /*shape*/, uint32_t /*width*/,
                                  OPVET_SIZES) {
  most = least = 0;
}
bool GetTransDataMaxMinTmpSize(OPVET_PLATFORM, const ge::Shape& from, const ge::Shape& to, ge::DataType type,
                               const TransDataConfig& config, OPVET_SIZES);

template <typename Tiling>
void PadTilingFunc(const ge::Shape& shape, const ge::Shape& original, uint32_t /*scratch_bytes*/,
                   uint32_t /*width*/, Tiling& tiling) {
  opvet::op::assign(
      tiling, ::PadTiling{static_cast<uint32_t>(shape.GetDim(0)), static_cast<uint32_t>(shape.GetDim(1)),
                          static_cast<uint32_t>(original.GetDim(1))});
}
template <typename Tiling>
void UnPadTilingFunc(const ge::Shape& shape, uint32_t /*scratch_bytes*/, uint32_t /*width*/, Tiling& tiling) {
  opvet::op::assign(
      tiling, ::UnPadTiling{static_cast<uint32_t>(shape.GetDim(0)), static_cast<uint32_t>(shape.GetDim(1))});
}

// ---- Sorting

uint32_t GetConcatTmpSize(OPVET_PLATFORM, uint32_t count, uint32_t width);
uint32_t GetSortTmpSize(OPVET_PLATFORM, uint32_t count, uint32_t width);
void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ge::DataType index_type, bool reuses,
                          const SortConfig& config, OPVET_SIZES);
bool GetTopKMaxMinTmpSize(OPVET_PLATFORM, int32_t length, int32_t rows, bool reuses, bool has_indices,
                          TopKMode mode, bool largest, uint32_t width, OPVET_SIZES);
bool GetTopKMaxMinTmpSize(int32_t length, int32_t rows, int32_t k, bool reuses, bool has_indices,
                          TopKMode mode, bool largest, ge::DataType type, const TopKConfig& config,
                          OPVET_SIZES);

// The simulated call takes all that it needs from its other arguments.
template <typename Tiling>
bool TopKTilingFunc(OPVET_PLATFORM, int32_t length, int32_t /*rows*/, int32_t k, uint32_t /*width*/,
                    bool /*has_indices*/, TopKMode /*mode*/, bool /*largest*/, Tiling& tiling) {
  opvet::op::assign(tiling, ::TopkTiling());
  return length % 32 == 0 && k >= 1 && k <= length;
}
// NOLINTEND(bugprone-macro-parentheses)

#undef OPVET_PLATFORM
#undef OPVET_SIZES

}  // namespace AscendC
