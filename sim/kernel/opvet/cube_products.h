#pragma once

// Mmad, and the ways out of L0C.

#include "cube_loads.h"

// The vendor's compiler has these names for the values of unitFlag.
inline constexpr uint8_t UFMode0 = 0, UFMode2 = 2, UFMode3 = 3;

OPVET_BEGIN_CALLS_WITH_FIELDS
namespace AscendC {

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, bool adds, int32_t offset,
                       bool sparse, bool winograd_a, bool winograd_b)
      : m(rows),
        n(columns),
        k(depth),
        isBias(adds),
        fmOffset(offset),
        enSsparse(sparse),
        enWinogradA(winograd_a),
        enWinogradB(winograd_b) {}
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag, bool from_bias,
                       bool from_zero)
      : m(rows),
        n(columns),
        k(depth),
        unitFlag(unit_flag),
        cmatrixSource(from_bias),
        cmatrixInitVal(from_zero) {}

  uint16_t m = 0, n = 0, k = 0;
  bool isBias = false;
  int32_t fmOffset = 0;
  bool enSsparse = false, enWinogradA = false, enWinogradB = false;
  uint8_t unitFlag = 0;
  bool kDirectionAlign = false, cmatrixSource = false, cmatrixInitVal = true, disableGemv = false;
};

enum class HF32Mode : uint8_t { DISABLE, ENABLE };
enum class HF32TransMode : uint8_t { NEAREST_EVEN, NEAREST_ZERO };

inline void SetHF32Mode(bool is_on) { opvet::sim::set_hf32(is_on); }
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool ties_go_away) { opvet::sim::set_hf32_ties(ties_go_away); }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }
// The order in which fractals are computed changes no result.
inline void SetMMLayoutTransform(bool /*by_rows*/) {}
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR, COLUMN_MAJOR };

struct FixpipeConfig {
  constexpr FixpipeConfig(CO2Layout layout, bool to_ub = false) : format(layout), isToUB(to_ub) {}
  CO2Layout format;
  bool isToUB;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};
inline constexpr FixpipeConfig CFG_COLUMN_MAJOR = {CO2Layout::COLUMN_MAJOR};

struct FixpipeParamsV220 {
  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(uint16_t columns, uint16_t rows, uint16_t source_stride,
                              uint32_t destination_stride, bool relu, QuantMode_t mode = NoQuant,
                              int64_t word = 0, uint16_t matrices = 1, uint16_t source_matrix = 0,
                              uint16_t destination_matrix = 0, uint8_t unit_flag = 0, bool splits = false)
      : nSize(columns),
        mSize(rows),
        srcStride(source_stride),
        dstStride(destination_stride),
        quantPre(mode),
        deqScalar(word),
        ndNum(matrices),
        srcNdStride(source_matrix),
        dstNdStride(destination_matrix),
        reluEn(relu),
        unitFlag(unit_flag),
        isChannelSplit(splits) {}

  uint16_t nSize = 0, mSize = 0, srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1, srcNdStride = 0, dstNdStride = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0;
  bool isChannelSplit = false;
};

struct Nz2NdParams {
  constexpr Nz2NdParams(uint16_t matrices = 1, uint16_t source_matrix = 0, uint32_t destination_matrix = 0)
      : ndNum(matrices), srcNdStride(source_matrix), dstNdStride(destination_matrix) {}
  uint16_t ndNum;
  uint16_t srcNdStride;
  uint32_t dstNdStride;
};

struct Nz2DnParams {
  constexpr Nz2DnParams(uint16_t matrices = 1, uint16_t source_matrix = 0, uint32_t destination_matrix = 0,
                        uint16_t source_row = 0)
      : dnNum(matrices),
        srcNzMatrixStride(source_matrix),
        dstDnMatrixStride(destination_matrix),
        srcNzC0Stride(source_row) {}
  uint16_t dnNum;
  uint16_t srcNzMatrixStride;
  uint32_t dstDnMatrixStride;
  uint16_t srcNzC0Stride;
};

enum class ReluMode : uint8_t { NO_RELU, NORMAL_RELU, SCALAR_RELU, VECTOR_RELU };
enum class ClipReluMode : uint8_t { NOCLIP_RELU, CLIP_RELU };

template <CO2Layout Format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsArch3510 {
  constexpr FixpipeParamsArch3510() = default;
  constexpr FixpipeParamsArch3510(uint16_t columns, uint16_t rows, uint16_t source_stride,
                                  uint32_t destination_stride)
      : nSize(columns), mSize(rows), srcStride(source_stride), dstStride(destination_stride) {}

  ReluMode preReluMode = {};
  ClipReluMode preClipReluMode = {};
  uint64_t reluScalar = 0, vectorRelu = 0;
  uint16_t nSize = 0, mSize = 0, srcStride = 0;
  uint32_t dstStride = 0;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  bool reluEn = false;
  uint8_t unitFlag = 0, dualDstCtl = 0;
  bool subBlockId = false;
  std::conditional_t<Format == CO2Layout::NZ, uint8_t,
                     std::conditional_t<Format == CO2Layout::ROW_MAJOR, Nz2NdParams, Nz2DnParams>>
      params = {};
  bool isChannelSplit = false;
};
template <CO2Layout Format = CO2Layout::ROW_MAJOR>
struct FixpipeParamsC310 : FixpipeParamsArch3510<Format> {
  using FixpipeParamsArch3510<Format>::FixpipeParamsArch3510;
};

struct DataCopyCO12DstParams {
  constexpr DataCopyCO12DstParams() = default;
  constexpr DataCopyCO12DstParams(uint16_t columns, uint16_t rows, uint32_t destination_stride,
                                  uint16_t source_stride, QuantMode_t mode, uint8_t relu, bool splits,
                                  bool to_rows)
      : nSize(columns),
        mSize(rows),
        dstStride(destination_stride),
        srcStride(source_stride),
        quantPre(mode),
        reluPre(relu),
        channelSplit(splits),
        nz2ndEn(to_rows) {}

  uint8_t sid = 0;
  uint16_t nSize = 0, mSize = 0;
  uint32_t dstStride = 0;
  uint16_t srcStride = 0;
  uint8_t unitFlag = 0, clipReluPre = 0, eltWiseOp = 0;
  QuantMode_t quantPre = NoQuant;
  uint8_t reluPre = 0;
  bool channelSplit = false, nz2ndEn = false;
};

}  // namespace AscendC

namespace opvet::sim {

inline Multiplication multiplication_of(const AscendC::MmadParams& params, bool has_scales) {
  return {params.m,
          params.n,
          params.k,
          params.cmatrixInitVal && !params.isBias,
          params.cmatrixSource,
          params.kDirectionAlign,
          __NPU_ARCH__ != 3510 || !params.disableGemv,
          params.unitFlag,
          has_scales};
}

// `width` is that of the destination's elements.
inline ResultCopy result_copy_of(const AscendC::FixpipeParamsV220& params, AscendC::CO2Layout format,
                                 std::int64_t width) {
  const bool is_nz = format == AscendC::CO2Layout::NZ;
  return {static_cast<ResultCopy::Layout>(format),
          params.mSize,
          params.nSize,
          params.srcStride,
          params.dstStride * (is_nz ? 32 : width),
          {params.quantPre, params.reluEn, params.deqScalar},
          params.unitFlag,
          params.isChannelSplit,
          is_nz ? 1 : params.ndNum,
          std::int64_t{16} * params.srcNdStride,
          params.dstNdStride};
}

template <AscendC::CO2Layout Format>
ResultCopy result_copy_of(const AscendC::FixpipeParamsArch3510<Format>& params, std::int64_t width) {
  if (params.preReluMode != AscendC::ReluMode::NO_RELU ||
      params.preClipReluMode != AscendC::ClipReluMode::NOCLIP_RELU)
    unsupported("Fixpipe with preReluMode or preClipReluMode");
  ResultCopy copy = {static_cast<ResultCopy::Layout>(Format),
                     params.mSize,
                     params.nSize,
                     params.srcStride,
                     params.dstStride * width,
                     {params.quantPre, params.reluEn, params.deqScalar},
                     params.unitFlag,
                     params.isChannelSplit};
  if constexpr (Format == AscendC::CO2Layout::ROW_MAJOR) {
    copy.matrices = params.params.ndNum;
    copy.source_matrix_stride = params.params.srcNdStride;
    copy.destination_matrix_stride = params.params.dstNdStride;
  } else if constexpr (Format == AscendC::CO2Layout::COLUMN_MAJOR) {
    copy.matrices = params.params.dnNum;
    copy.source_matrix_stride = params.params.srcNzMatrixStride;
    copy.destination_matrix_stride = params.params.dstDnMatrixStride;
    copy.source_row_stride = params.params.srcNzC0Stride;
  }
  copy.halving = params.dualDstCtl;
  copy.vector_core = params.subBlockId;
  return copy;
}

}  // namespace opvet::sim

namespace AscendC {

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& to, const LocalTensor<U>& a, const LocalTensor<S>& b,
          const MmadParams& params) {
  opvet::sim::cube_work::multiply({"Mmad"}, to.view, a.view, b.view, nullptr,
                                  opvet::sim::multiplication_of(params, opvet::sim::kImpliesScales<U>));
}
template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& to, const LocalTensor<U>& a, const LocalTensor<S>& b,
          const LocalTensor<V>& bias, const MmadParams& params) {
  opvet::sim::cube_work::multiply({"Mmad"}, to.view, a.view, b.view, &bias.view,
                                  opvet::sim::multiplication_of(params, opvet::sim::kImpliesScales<U>));
}
template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(const LocalTensor<T>& to, const LocalTensor<U>& a, const LocalTensor<U>& b,
                    const MmadParams& params) {
  static_assert(std::is_same_v<U, int8_t>, "a sparse factor is of int8");
  opvet::sim::Multiplication how = opvet::sim::multiplication_of(params, false);
  how.is_sparse = true;
  opvet::sim::cube_work::multiply({"MmadWithSparse"}, to.view, a.view, b.view, nullptr, how);
}
template <typename T, typename U, typename S>
void MmadMx(const LocalTensor<T>& to, const LocalTensor<U>& a, const LocalTensor<S>& b,
            const MmadParams& params) {
  opvet::sim::cube_work::multiply({"MmadMx"}, to.view, a.view, b.view, nullptr,
                                  opvet::sim::multiplication_of(params, true));
}
template <typename T, typename U, typename S, typename V>
void MmadMx(const LocalTensor<T>& to, const LocalTensor<U>& a, const LocalTensor<S>& b,
            const LocalTensor<V>& bias, const MmadParams& params) {
  opvet::sim::cube_work::multiply({"MmadMx"}, to.view, a.view, b.view, &bias.view,
                                  opvet::sim::multiplication_of(params, true));
}

template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>& to, const LocalTensor<U>& from, const FixpipeParamsV220& params) {
  opvet::sim::cube_work::copy_result({"Fixpipe"}, opvet::sim::place_of(to), from.view, nullptr,
                                     opvet::sim::result_copy_of(params, Config.format, sizeof(T)));
}
template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR, typename S = uint64_t,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>& to, const LocalTensor<U>& from, const LocalTensor<S>& scales,
             const FixpipeParamsV220& params) {
  opvet::sim::cube_work::copy_result({"Fixpipe"}, opvet::sim::place_of(to), from.view, &scales.view,
                                     opvet::sim::result_copy_of(params, Config.format, sizeof(T)));
}
template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR,
          template <typename> class Tensor, CO2Layout Format>
void Fixpipe(const Tensor<T>& to, const LocalTensor<U>& from, const FixpipeParamsArch3510<Format>& params) {
  static_assert(Format == Config.format, "the parameters of Fixpipe are for another layout than its config");
  opvet::sim::cube_work::copy_result({"Fixpipe"}, opvet::sim::place_of(to), from.view, nullptr,
                                     opvet::sim::result_copy_of(params, sizeof(T)));
}
template <typename T, typename U, const FixpipeConfig& Config = CFG_ROW_MAJOR,
          template <typename> class Tensor, CO2Layout Format>
void Fixpipe(const Tensor<T>& to, const LocalTensor<U>& from, const LocalTensor<uint64_t>& scales,
             const FixpipeParamsArch3510<Format>& params) {
  static_assert(Format == Config.format, "the parameters of Fixpipe are for another layout than its config");
  opvet::sim::cube_work::copy_result({"Fixpipe"}, opvet::sim::place_of(to), from.view, &scales.view,
                                     opvet::sim::result_copy_of(params, sizeof(T)));
}

inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t source_matrix, uint32_t destination_matrix) {
  opvet::sim::ResultRegisters registers = opvet::sim::result_registers();
  registers.matrices = matrices;
  registers.source_matrix_stride = int64_t{__NPU_ARCH__ == 3510 ? 1 : 16} * source_matrix;
  registers.destination_matrix_stride = destination_matrix;
  opvet::sim::set_result_registers(registers);
}
inline void SetNdParaImpl(uint64_t packed) {
  SetFixpipeNz2ndFlag(static_cast<uint16_t>(packed), static_cast<uint16_t>(packed >> 16), packed >> 32);
}
inline void SetFixpipePreQuantFlag(uint64_t word) {
  opvet::sim::ResultRegisters registers = opvet::sim::result_registers();
  registers.word = word;
  opvet::sim::set_result_registers(registers);
}
template <typename T, bool IsForRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& scales, bool clears_unit_flags = false) {
  opvet::sim::ResultRegisters registers = opvet::sim::result_registers();
  if (!IsForRelu) registers.words = scales.template ReinterpretCast<uint64_t>().view;
  opvet::sim::set_result_registers(registers);
  if (clears_unit_flags) opvet::sim::clear_unit_flags();
}
template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /*slopes*/, const LocalTensor<T>& scales,
                      bool clears_unit_flags = false) {
  SetFixPipeConfig(scales, clears_unit_flags);
}

// The last parameter is deduced, so that a list in braces never means this form.
template <typename T, typename U, template <typename> class Tensor, typename Params,
          std::enable_if_t<std::is_same_v<Params, DataCopyCO12DstParams>, int> = 0>
void DataCopy(const Tensor<T>& to, const LocalTensor<U>& from, const Params& params) {
  if (params.reluPre > 1) opvet::sim::unsupported("DataCopy with a leaky ReLU");
  const opvet::sim::ResultRegisters registers = opvet::sim::result_registers();
  opvet::sim::ResultCopy copy = opvet::sim::result_copy_of(
      {params.nSize, params.mSize, params.srcStride, params.dstStride, params.reluPre != 0, params.quantPre,
       static_cast<int64_t>(registers.word), 1, 0, 0, params.unitFlag, params.channelSplit},
      params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, sizeof(T));
  if (params.nz2ndEn) {
    copy.matrices = registers.matrices;
    copy.source_matrix_stride = registers.source_matrix_stride;
    copy.destination_matrix_stride = registers.destination_matrix_stride;
  }
  opvet::sim::cube_work::copy_result({"DataCopy"}, opvet::sim::place_of(to), from.view, &registers.words,
                                     copy);
}

}  // namespace AscendC
OPVET_END_CALLS_WITH_FIELDS
