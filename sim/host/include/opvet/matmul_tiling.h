#pragma once

// The host's tiling for Matmul. It gives a valid tiling within the limits that it is told, but not the
// vendor's figures.

#include "../../../kernel/opvet/positions.h"
#include "../../../kernel/opvet/tiling_stamp.h"
#include "opvet/library_tiling.h"
#include "opvet/platform.h"

// A source that launches directly has these from the kernel's side.
#ifndef OPVET_DIRECT
namespace AscendC {
inline constexpr uint32_t BLOCK_CUBE = 16, ONE_BLK_SIZE = 32;
}
#endif

namespace matmul_tiling {

// Operators cast ge::DataType to this, so the codes are the same.
enum class DataType : int32_t {
#define OPVET_MATMUL_TYPE(name, code, bits) DT_##name = (code),
  OPVET_DATA_TYPES(OPVET_MATMUL_TYPE)
#undef OPVET_MATMUL_TYPE
      DT_BFLOAT16 = DT_BF16,
};
// NOLINTBEGIN(performance-enum-size): operators cast numbers to these.
enum class TPosition { OPVET_POSITIONS };
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class MatrixTraverse { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType { NORMAL, HF32, MXMODE };
enum class DequantType { SCALAR, TENSOR };
enum class ScheduleType { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };
// NOLINTEND(performance-enum-size)

struct PlatformInfo {
  platform_ascendc::SocVersion socVersion;
  uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

struct MatmulConfigParams {
  MatmulConfigParams(int32_t type = 1, bool caches_ub = false, ScheduleType schedule = {},
                     MatrixTraverse order = {}, bool converts_in_ub = false)
      : mmConfigType(type),
        enableL1CacheUB(caches_ub),
        scheduleType(schedule),
        traverse(order),
        enVecND2NZ(converts_in_ub) {}

  int32_t mmConfigType;
  bool enableL1CacheUB;
  ScheduleType scheduleType;
  MatrixTraverse traverse;
  bool enVecND2NZ;
};

struct SysTilingTempBufSize {
  int32_t ubSize = 0, l1Size = 0, l0cSize = 0;
};

// Each setter returns 0, and GetTiling -1 if no tiling meets them all.
class MatmulApiTilingBase {
 public:
  MatmulApiTilingBase();
  explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform);
  explicit MatmulApiTilingBase(const PlatformInfo& platform);

  int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool is_transposed = false);
  int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool is_transposed = false);
  int32_t SetCType(TPosition position, CubeFormat format, DataType type);
  int32_t SetBiasType(TPosition position, CubeFormat format, DataType type);
  int32_t SetShape(int32_t m, int32_t n, int32_t k);
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb);
  int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d);
  int32_t SetBatchInfoForNormal(int32_t of_a, int32_t of_b, int32_t m, int32_t n, int32_t k);
  int32_t SetBatchNum(int32_t batches);
  int32_t EnableBias(bool has_bias = false);
  int32_t SetBias(bool has_bias = false) { return EnableBias(has_bias); }
  int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1);
  int32_t SetSplitRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1, int32_t least_m = -1,
                        int32_t least_n = -1, int32_t least_k = -1);
  int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bias = -1);
  int32_t SetMadType(MatrixMadType type);
  int32_t SetTraverse(MatrixTraverse order);
  void SetMatmulConfigParams(const MatmulConfigParams& params);
  void SetMatmulConfigParams(int32_t type = 1, bool caches_ub = false, ScheduleType schedule = {},
                             MatrixTraverse order = {}, bool converts_in_ub = false) {
    SetMatmulConfigParams({type, caches_ub, schedule, order, converts_in_ub});
  }

  // These bear only on the device's speed, or on what the kernel is told again.
  // A sparse factor takes less room than a dense one, so that one's tiling serves.
  static int32_t SetSparse(bool /*is_sparse*/ = false) { return 0; }
  static int32_t SetDequantType(DequantType /*type*/) { return 0; }
  static int32_t SetScaleAType(TPosition /*position*/, CubeFormat /*format*/,
                               bool /*is_transposed*/ = false) {
    return 0;
  }
  static int32_t SetScaleBType(TPosition /*position*/, CubeFormat /*format*/, bool /*is_transposed*/ = true) {
    return 0;
  }
  static int32_t SetDoubleBuffer(bool /*a*/, bool /*b*/, bool /*c*/, bool /*bias*/, bool /*in*/ = true,
                                 bool /*out*/ = true) {
    return 0;
  }

  int64_t GetTiling(::TCubeTiling& tiling);
  int64_t GetTiling(optiling::TCubeTiling& tiling);
  int32_t GetBaseM() const { return tiling_.baseM; }
  int32_t GetBaseN() const { return tiling_.baseN; }
  int32_t GetBaseK() const { return tiling_.baseK; }

 protected:
  // What is asked of one of m, n and k. A figure that is not positive is not stated.
  struct Axis {
    int64_t size = -1;
    int64_t single = -1, least_single = -1, most_single = -1, single_unit = -1;
    int64_t base = -1, least_base = -1, most_base = -1;
  };
  struct Operand {
    TPosition position = TPosition::GM;
    CubeFormat format = CubeFormat::ND;
    int64_t bits = 32;
  };

  Axis m_, n_, k_;
  int64_t cores_ = 1;
  bool splits_k_ = false;
  ::TCubeTiling tiling_;

 private:
  void choose_singles();
  bool choose_bases();
  int64_t most_l1_bytes() const;

  Operand a_, b_, c_, bias_;
  opvet::sim::TilingStamp stamp_;
  bool has_scales_ = false;
  int64_t l1_bytes_ = 0, l0a_bytes_ = 0, l0b_bytes_ = 0, l0c_bytes_ = 0, ub_bytes_ = 0;
};

class MatmulApiTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

class MultiCoreMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;

  int32_t SetDim(int32_t cores);
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1);
  int32_t SetSingleRange(int32_t most_m = -1, int32_t most_n = -1, int32_t most_k = -1, int32_t least_m = -1,
                         int32_t least_n = -1, int32_t least_k = -1);
  int32_t SetAlignSplit(int32_t m, int32_t n, int32_t k);
  void EnableMultiCoreSplitK(bool splits) { splits_k_ = splits; }
  void SetSplitK(bool splits) { splits_k_ = splits; }
  int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const;
  int32_t GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n) const;
};

class BatchMatmulTiling : public MatmulApiTilingBase {
 public:
  using MatmulApiTilingBase::MatmulApiTilingBase;
};

}  // namespace matmul_tiling

int32_t MatmulGetTmpBufSize(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes);
int32_t MatmulGetTmpBufSizeV2(::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes);
inline constexpr auto MultiCoreMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto BatchMatmulGetTmpBufSize = MatmulGetTmpBufSize;
inline constexpr auto MultiCoreMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
inline constexpr auto BatchMatmulGetTmpBufSizeV2 = MatmulGetTmpBufSizeV2;
