#pragma once

// The types and settings of a Matmul. Most settings only tune the device's speed, and are kept but not read.

#include "cube_products.h"
#include "library_tiling_structs.h"
#include "standard.h"

enum class CubeFormat : uint8_t {
  ND,
  NZ,
  ZN,
  ZZ,
  NN,
  ND_ALIGN,
  SCALAR,
  VECTOR,
  COLUMN_MAJOR,
  ROW_MAJOR = ND
};
enum class LayoutMode : uint8_t { NONE, BSNGD, SBNGD, BNGS1S2, NORMAL };
enum class BatchMode : uint8_t { NONE, BATCH_LESS_THAN_L1, BATCH_LARGE_THAN_L1, SINGLE_LARGE_THAN_L1 };
enum BatchOutMode : uint8_t { SINGLE_BATCH, MULTI_BATCH, DYNAMIC };
enum class IterateOrder : uint8_t { ORDER_M, ORDER_N, UNDEF };
enum class ScheduleType : uint8_t { INNER_PRODUCT, OUTER_PRODUCT };
enum class MatmulConfigMode : uint8_t { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };
enum IterateMode : uint8_t {
  ITERATE_MODE_NORMAL = 1,
  ITERATE_MODE_ALL = 2,
  ITERATE_MODE_BATCH = 4,
  ITERATE_MODE_N_BATCH = 8,
  ITERATE_MODE_DEFAULT = 255,
};

// Kernels fill it by position too, so the order is the vendor's.
struct MatmulConfig {
  bool doNorm{}, doBasicBlock{}, doMultiDataLoad{};
  uint32_t basicM{}, basicN{}, basicK{};
  bool intrinsicsCheck{}, isNBatch{}, enVecND2NZ{}, doSpecialBasicBlock{};
  uint32_t doMTE2Preload{}, singleCoreM{}, singleCoreN{}, singleCoreK{}, stepM{}, stepN{}, baseMN{},
      singleCoreMN{};
  bool enUnitFlag = true, isPerTensor{}, hasAntiQuantOffset{}, doIBShareNorm{}, doSpecialMDL{},
       enableInit = true;
  BatchMode batchMode{};
  bool enableEnd = true, enableGetTensorC = true, enableSetOrgShape = true, enableSetBias = true;
  bool enableSetTail = true, enableQuantVector = true, enableSetDefineData = true;
  uint8_t iterateMode = ITERATE_MODE_DEFAULT;
  bool enableReuse = true, enableUBReuse{}, enableL1CacheUB{}, intraBlockPartSum{};
  IterateOrder iterateOrder = IterateOrder::UNDEF;
  ScheduleType scheduleType{};
  bool enableDoubleCache{}, isBiasBatch = true, enableStaticPadZeros{}, isPartialOutput{},
                            enableMixDualMaster{};
  bool isA2B2Shared{}, isEnableChannelSplit{}, enableKdimReorderLoad{}, isCO1Shared{};
  uint32_t sharedCO1BufferSize = 64 << 10;
  BatchOutMode bmmOutMode{};
  bool enableL1BankConflictOptimise{}, enableRelu{};
};

struct MatmulShapeParams {
  uint32_t singleCoreM, singleCoreN, singleCoreK, basicM, basicN, basicK;
};
struct MatmulQuantParams {
  bool isPerTensor, hasAntiQuantOffset;
};
struct MatmulBatchParams {
  bool isNBatch{};
  BatchMode batchMode{};
  bool isBiasBatch = true;
  BatchOutMode bmmOutMode{};
};
struct MatmulFuncParams {
  bool intrinsicsCheck{}, enVecND2NZ{}, enableDoubleCache{}, enableL1CacheUB{};
  uint32_t doMTE2Preload{};
  IterateOrder iterateOrder{};
  ScheduleType scheduleType{};
  bool enableReuse = true, enableUBReuse{}, isPartialOutput{}, isA2B2Shared{}, isEnableChannelSplit{};
  bool enableKdimReorderLoad{}, enableL1BankConflictOptimise{}, enableRelu{};
};
struct MatmulBiasParams {
  bool enableSetBias = true;
};

constexpr MatmulConfig GetNormalConfig(bool checks = false, bool loops = false, bool converts_in_ub = false,
                                       BatchMode batches = BatchMode::BATCH_LESS_THAN_L1, bool reuses = true,
                                       IterateOrder order = IterateOrder::UNDEF, ScheduleType schedule = {},
                                       bool unit_flag = true, bool both_lead = false,
                                       BatchOutMode output = {}) {
  return {.doNorm = true,
          .intrinsicsCheck = checks,
          .isNBatch = loops,
          .enVecND2NZ = converts_in_ub,
          .enUnitFlag = unit_flag,
          .batchMode = batches,
          .enableReuse = reuses,
          .iterateOrder = order,
          .scheduleType = schedule,
          .enableMixDualMaster = both_lead,
          .bmmOutMode = output};
}
constexpr MatmulConfig GetMDLConfig(bool checks = false, bool loops = false, uint32_t preloads = 0,
                                    bool converts_in_ub = false, bool per_tensor = false,
                                    bool has_offset = false, bool unit_flag = false, bool reuses = true,
                                    bool reuses_ub = true, bool caches_ub = false, bool both_lead = false,
                                    bool reorders = false, bool spreads_banks = false) {
  return {.doMultiDataLoad = true,
          .intrinsicsCheck = checks,
          .isNBatch = loops,
          .enVecND2NZ = converts_in_ub,
          .doMTE2Preload = preloads,
          .enUnitFlag = unit_flag,
          .isPerTensor = per_tensor,
          .hasAntiQuantOffset = has_offset,
          .enableReuse = reuses,
          .enableUBReuse = reuses_ub,
          .enableL1CacheUB = caches_ub,
          .enableMixDualMaster = both_lead,
          .enableKdimReorderLoad = reorders,
          .enableL1BankConflictOptimise = spreads_banks};
}
template <typename... Settings>
constexpr MatmulConfig GetSpecialMDLConfig(Settings... settings) {
  MatmulConfig config = GetMDLConfig(settings...);
  config.doMultiDataLoad = false;
  config.doSpecialMDL = true;
  return config;
}
constexpr MatmulConfig GetBasicConfig(uint32_t m, uint32_t n, uint32_t k, bool checks = false,
                                      bool loops = false, BatchMode batches = BatchMode::BATCH_LESS_THAN_L1) {
  return {.doBasicBlock = true,
          .basicM = m,
          .basicN = n,
          .basicK = k,
          .intrinsicsCheck = checks,
          .isNBatch = loops,
          .enUnitFlag = false,
          .batchMode = batches};
}
constexpr MatmulConfig GetIBShareNormConfig(bool checks = false, bool loops = false,
                                            bool converts_in_ub = false,
                                            BatchMode batches = BatchMode::BATCH_LESS_THAN_L1,
                                            bool caches_twice = false, bool unit_flag = true) {
  return {.intrinsicsCheck = checks,
          .isNBatch = loops,
          .enVecND2NZ = converts_in_ub,
          .enUnitFlag = unit_flag,
          .doIBShareNorm = true,
          .batchMode = batches,
          .enableDoubleCache = caches_twice};
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig MM_CFG_BB = GetBasicConfig(128, 128, 128);
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();

namespace opvet::sim {

constexpr void apply(MatmulConfig& config, const MatmulShapeParams& shape) {
  config.singleCoreM = shape.singleCoreM;
  config.singleCoreN = shape.singleCoreN;
  config.singleCoreK = shape.singleCoreK;
  config.basicM = shape.basicM;
  config.basicN = shape.basicN;
  config.basicK = shape.basicK;
}
constexpr void apply(MatmulConfig& config, const MatmulQuantParams& quant) {
  config.isPerTensor = quant.isPerTensor;
  config.hasAntiQuantOffset = quant.hasAntiQuantOffset;
}
constexpr void apply(MatmulConfig& config, const MatmulBatchParams& batch) {
  config.isNBatch = batch.isNBatch;
  config.batchMode = batch.batchMode;
  config.isBiasBatch = batch.isBiasBatch;
  config.bmmOutMode = batch.bmmOutMode;
}
constexpr void apply(MatmulConfig& config, const MatmulFuncParams& functions) {
  config.intrinsicsCheck = functions.intrinsicsCheck;
  config.iterateOrder = functions.iterateOrder;
  config.scheduleType = functions.scheduleType;
  config.isPartialOutput = functions.isPartialOutput;
  config.isEnableChannelSplit = functions.isEnableChannelSplit;
  config.enableRelu = functions.enableRelu;
}
constexpr void apply(MatmulConfig& config, const MatmulBiasParams& bias) {
  config.enableSetBias = bias.enableSetBias;
}

}  // namespace opvet::sim

template <MatmulConfigMode Mode, typename... Parts>
constexpr MatmulConfig GetMMConfig(const Parts&... parts) {
  MatmulConfig config = Mode == MatmulConfigMode::CONFIG_MDL          ? CFG_MDL
                        : Mode == MatmulConfigMode::CONFIG_SPECIALMDL ? GetSpecialMDLConfig()
                        : Mode == MatmulConfigMode::CONFIG_IBSHARE    ? CFG_IBSHARE_NORM
                                                                      : CFG_NORM;
  (opvet::sim::apply(config, parts), ...);
  return config;
}

// A field of -1 is left to the tiling that the kernel is given.
struct MatmulApiStaticTiling {
#define OPVET_UNSET_FIELD(type, name) type name = -1;  // NOLINT(bugprone-macro-parentheses)
  OPVET_FIELDS_OF_TCubeTiling(OPVET_UNSET_FIELD)
#undef OPVET_UNSET_FIELD
      MatmulConfig cfg = CFG_NORM;
};

namespace AscendC {

template <TPosition Position, CubeFormat Format, typename Type, bool IsTransposed = false,
          LayoutMode Layout = LayoutMode::NONE, bool IsShared = false, TPosition Source = TPosition::GM>
struct MatmulType {
  using T = Type;
  static constexpr TPosition pos = Position;
  static constexpr CubeFormat format = Format;
  static constexpr bool isTrans = IsTransposed;
  static constexpr LayoutMode layout = Layout;
  static constexpr bool ibShare = IsShared;
  static constexpr TPosition srcPos = Source;
};

template <TPosition Position, TPosition IndexPosition, CubeFormat Format, typename Type,
          bool IsTransposed = false, LayoutMode Layout = LayoutMode::NONE, bool IsShared = false>
struct SparseMatmulType : MatmulType<Position, Format, Type, IsTransposed, Layout, IsShared> {
  static constexpr TPosition indexPosition = IndexPosition;
};

template <TPosition Position, TPosition ScalePosition, CubeFormat Format, typename Type,
          bool IsTransposed = false, TPosition Source = TPosition::GM, CubeFormat ScaleFormat = Format,
          bool AreScalesTransposed = IsTransposed, TPosition ScaleSource = Source>
struct MatmulTypeWithScale
    : MatmulType<Position, Format, Type, IsTransposed, LayoutMode::NONE, false, Source> {
  static constexpr TPosition scalePosition = ScalePosition;
  static constexpr CubeFormat scaleFormat = ScaleFormat;
  static constexpr bool isScaleTrans = AreScalesTransposed;
  static constexpr TPosition srcScalePos = ScaleSource;
};

template <typename T>
struct GetMmDstType {
  using Type = std::conditional_t<std::is_same_v<T, int8_t> || std::is_same_v<T, int4b_t>, int32_t, float>;
};
template <typename T>
using GetDstType = GetMmDstType<T>;

template <typename T, typename U>
inline constexpr bool IsSameTypeV = std::is_same_v<T, U>;
template <typename T, typename... Others>
inline constexpr bool IsTypeOneOfV = (std::is_same_v<T, Others> || ...);

template <typename T>
constexpr int32_t AuxGetC0Size() {
  return static_cast<int32_t>(opvet::sim::elements_in<T>(ONE_BLK_SIZE));
}

// Matmul's headers bring these in, and operators use them. The vendor's first two also have only 16 bits.
constexpr uint16_t CeilDiv(uint16_t value, uint16_t divisor) { return DivCeil(value, divisor); }
constexpr uint16_t CeilAlign(uint16_t value, uint16_t unit) { return AlignUp(value, unit); }
// Each `unit` is one value, but as a pack it gives way to a kernel's own template of two.
template <typename T, typename... U,
          std::enable_if_t<std::is_integral_v<T> && std::is_same_v<Tuple<T>, Tuple<U...>>, int> = 0>
constexpr T Ceil(T value, U... unit) {
  return (((value + unit - 1) / unit), ...);
}
template <typename T, typename... U, std::enable_if_t<std::is_same_v<Tuple<T>, Tuple<U...>>, int> = 0>
constexpr T CeilAlign(T value, U... unit) {
  return ((AscendC::Ceil(value, unit) * unit), ...);
}
constexpr uint32_t Align(uint32_t value, uint32_t unit) { return AlignUp(value, unit); }

constexpr bool PhyPosIsGM(TPosition position) { return position == TPosition::GM; }
constexpr bool PhyPosIsUB(TPosition position) {
  return !PhyPosIsGM(position) && opvet::sim::space_of(position) == opvet::sim::Space::ub;
}
constexpr bool PhyPosIsL1(TPosition position) {
  return opvet::sim::space_of(position) == opvet::sim::Space::l1;
}
constexpr bool PhyPosIsL0C(TPosition position) { return position == TPosition::CO1; }

// The values of dualDstCtl.
enum class McgShfMode : uint8_t { SINGLE_DST_MODE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N, RESERVED };

namespace Impl {
inline constexpr int32_t QUEUE_DEPTH = 1;
inline constexpr FixpipeConfig CFG_ROW_MAJOR_UB = {CO2Layout::ROW_MAJOR, true},
                               CFG_NZ_UB = {CO2Layout::NZ, true};
}  // namespace Impl
inline constexpr int32_t L0AUF_SIZE = 64 << 10, L0BUF_SIZE = 64 << 10;

template <typename T, bool HasScales>
struct GetL0DataType {
  using Type =
      std::conditional_t<HasScales && std::is_same_v<T, fp8_e4m3fn_t>, mx_fp8_e4m3_t,
                         std::conditional_t<HasScales && std::is_same_v<T, fp8_e5m2_t>, mx_fp8_e5m2_t, T>>;
};

constexpr MatmulConfig ToMatmulConfig(const MatmulConfig& config) { return config; }
constexpr MatmulConfig ToMatmulConfig(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

// The depths of L1 change no result, so this is the least tiling with the config's shapes.
template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config,
                                                   int32_t /*l1_bytes*/ = TOTAL_L1_SIZE) {
  const auto stated = [](uint32_t size) { return size != 0 ? static_cast<int32_t>(size) : -1; };
  MatmulApiStaticTiling tiling;
  tiling.cfg = config;
  tiling.baseM = stated(config.basicM);
  tiling.baseN = stated(config.basicN);
  tiling.baseK = stated(config.basicK);
  if (config.basicM != 0) {
    tiling.dbL0A = tiling.dbL0B = 1;
    tiling.isBias = config.enableSetBias;
  }
  if (config.singleCoreM == 0 || config.singleCoreN == 0 || config.singleCoreK == 0) return tiling;
  tiling.M = tiling.singleCoreM = stated(config.singleCoreM);
  tiling.N = tiling.singleCoreN = stated(config.singleCoreN);
  tiling.Ka = tiling.Kb = tiling.singleCoreK = stated(config.singleCoreK);
  tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.depthA1 = tiling.depthB1 =
      tiling.dbL0C = 1;
  tiling.iterateOrder = 0;
  return tiling;
}

template <auto CopyOut = nullptr, auto CopyA = nullptr, auto CopyB = nullptr>
struct MatmulCallBackFunc {
  static constexpr bool kIsEmpty = CopyOut == nullptr && CopyA == nullptr && CopyB == nullptr;
};

}  // namespace AscendC

namespace opvet::sim {

template <template <const auto&, typename...> class Policy>
inline constexpr MatmulPolicy kMatmulPolicy = MatmulPolicy::unknown;

}  // namespace opvet::sim

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define OPVET_MATMUL_POLICY(Name, policy)                                                          \
  namespace AscendC::Impl::Detail {                                                                \
  template <const auto& Config, typename Owner, typename A, typename B, typename C, typename Bias> \
  struct Name {};                                                                                  \
  }                                                                                                \
  template <>                                                                                      \
  inline constexpr auto opvet::sim::kMatmulPolicy<AscendC::Impl::Detail::Name> =                   \
      opvet::sim::MatmulPolicy::policy;
// NOLINTEND(bugprone-macro-parentheses)
OPVET_MATMUL_POLICY(MatmulPolicy, plain)
OPVET_MATMUL_POLICY(NBuffer33MatmulPolicy, three_by_three)
OPVET_MATMUL_POLICY(SplitMMatmulPolicy, split_rows)
OPVET_MATMUL_POLICY(MatmulWithScalePolicy, with_scales)
OPVET_MATMUL_POLICY(TrianUpperMatmulPolicy, upper_triangle)
OPVET_MATMUL_POLICY(TrianLowerMatmulPolicy, lower_triangle)
#undef OPVET_MATMUL_POLICY
