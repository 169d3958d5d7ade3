#include "opvet/matmul_tiling.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "opvet/warning_mark.h"

namespace matmul_tiling {
namespace {

using opvet::sim::TilingStamp;
using platform_ascendc::CoreMemType;

constexpr int64_t kFractalSide = 16;
constexpr int64_t kNumbersOfAScalePair = 64;
// The tile that the vendor's documents recommend.
constexpr int64_t kUsualBaseM = 128;
constexpr int64_t kUsualBaseN = 256;
constexpr int64_t kUsualBaseK = 64;

int64_t parts_in(int64_t size, int64_t part) { return (size + part - 1) / part; }
int64_t rounded_up(int64_t size, int64_t unit) { return parts_in(size, unit) * unit; }
int64_t stated_or(int64_t stated, int64_t otherwise) { return stated > 0 ? stated : otherwise; }

int64_t bits_of(DataType type) {
  switch (type) {
#define OPVET_BITS_OF_TYPE(name, code, bits) \
  case DataType::DT_##name: return bits;
    OPVET_DATA_TYPES(OPVET_BITS_OF_TYPE)  // NOLINT(bugprone-branch-clone)
#undef OPVET_BITS_OF_TYPE
  }
  return 0;
}

bool is_in_ub(TPosition position) { return position >= TPosition::VECIN && position <= TPosition::VECCALC; }

}  // namespace

MatmulApiTilingBase::MatmulApiTilingBase()
    : MatmulApiTilingBase(*platform_ascendc::PlatformAscendCManager::GetInstance()) {}

MatmulApiTilingBase::MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform)
    : MatmulApiTilingBase(
          PlatformInfo{platform.GetSocVersion(), platform.memory_bytes(CoreMemType::L1),
                       platform.memory_bytes(CoreMemType::L0_C), platform.memory_bytes(CoreMemType::UB),
                       platform.memory_bytes(CoreMemType::L0_A), platform.memory_bytes(CoreMemType::L0_B)}) {}

MatmulApiTilingBase::MatmulApiTilingBase(const PlatformInfo& platform)
    : l1_bytes_(static_cast<int64_t>(platform.l1Size)),
      l0a_bytes_(static_cast<int64_t>(platform.l0ASize)),
      l0b_bytes_(static_cast<int64_t>(platform.l0BSize)),
      l0c_bytes_(static_cast<int64_t>(platform.l0CSize)),
      ub_bytes_(static_cast<int64_t>(platform.ubSize)) {}

int32_t MatmulApiTilingBase::SetAType(TPosition position, CubeFormat format, DataType type,
                                      bool /*is_transposed*/) {
  a_ = {position, format, bits_of(type)};
  stamp_.set_bits(TilingStamp::a, a_.bits);
  return 0;
}
int32_t MatmulApiTilingBase::SetBType(TPosition position, CubeFormat format, DataType type,
                                      bool /*is_transposed*/) {
  b_ = {position, format, bits_of(type)};
  stamp_.set_bits(TilingStamp::b, b_.bits);
  return 0;
}
int32_t MatmulApiTilingBase::SetCType(TPosition position, CubeFormat format, DataType type) {
  c_ = {position, format, bits_of(type)};
  stamp_.set_bits(TilingStamp::c, c_.bits);
  return 0;
}
int32_t MatmulApiTilingBase::SetBiasType(TPosition position, CubeFormat format, DataType type) {
  bias_ = {position, format, bits_of(type)};
  stamp_.set_bits(TilingStamp::bias, bias_.bits);
  return 0;
}

int32_t MatmulApiTilingBase::SetShape(int32_t m, int32_t n, int32_t k) {
  std::tie(m_.size, n_.size, k_.size) = std::tuple(m, n, k);
  return 0;
}
int32_t MatmulApiTilingBase::SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
  std::tie(tiling_.M, tiling_.N, tiling_.Ka, tiling_.Kb) = std::tuple(m, n, ka, kb);
  return 0;
}
int32_t MatmulApiTilingBase::SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  std::tie(tiling_.ALayoutInfoB, tiling_.ALayoutInfoS, tiling_.ALayoutInfoN, tiling_.ALayoutInfoG,
           tiling_.ALayoutInfoD) = std::tuple(b, s, n, g, d);
  return 0;
}
int32_t MatmulApiTilingBase::SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  std::tie(tiling_.BLayoutInfoB, tiling_.BLayoutInfoS, tiling_.BLayoutInfoN, tiling_.BLayoutInfoG,
           tiling_.BLayoutInfoD) = std::tuple(b, s, n, g, d);
  return 0;
}
int32_t MatmulApiTilingBase::SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
  std::tie(tiling_.CLayoutInfoB, tiling_.CLayoutInfoS1, tiling_.CLayoutInfoN, tiling_.CLayoutInfoG,
           tiling_.CLayoutInfoS2) = std::tuple(b, s, n, g, d);
  return 0;
}
int32_t MatmulApiTilingBase::SetBatchInfoForNormal(int32_t of_a, int32_t of_b, int32_t m, int32_t n,
                                                   int32_t k) {
  SetALayout(of_a, m, 1, 1, k);
  SetBLayout(of_b, n, 1, 1, k);
  SetCLayout(std::max(of_a, of_b), m, 1, 1, n);
  return SetBatchNum(std::max(of_a, of_b));
}
int32_t MatmulApiTilingBase::SetBatchNum(int32_t batches) {
  tiling_.BatchNum = batches;
  return 0;
}
int32_t MatmulApiTilingBase::EnableBias(bool has_bias) {
  tiling_.isBias = has_bias ? 1 : 0;
  return 0;
}
int32_t MatmulApiTilingBase::SetFixSplit(int32_t m, int32_t n, int32_t k) {
  // The device's tiling refuses such a split, and then chooses its own.
  if ((m > 0 && m % kFractalSide != 0) || (n > 0 && n % kFractalSide != 0)) return -1;
  std::tie(m_.base, n_.base, k_.base) = std::tuple(m, n, k);
  return 0;
}
int32_t MatmulApiTilingBase::SetSplitRange(int32_t most_m, int32_t most_n, int32_t most_k, int32_t least_m,
                                           int32_t least_n, int32_t least_k) {
  std::tie(m_.most_base, n_.most_base, k_.most_base) = std::tuple(most_m, most_n, most_k);
  std::tie(m_.least_base, n_.least_base, k_.least_base) = std::tuple(least_m, least_n, least_k);
  return 0;
}
int32_t MatmulApiTilingBase::SetBufferSpace(int32_t l1, int32_t l0c, int32_t ub, int32_t /*bias*/) {
  l1_bytes_ = std::min(l1_bytes_, stated_or(l1, l1_bytes_));
  l0c_bytes_ = std::min(l0c_bytes_, stated_or(l0c, l0c_bytes_));
  ub_bytes_ = std::min(ub_bytes_, stated_or(ub, ub_bytes_));
  return 0;
}
int32_t MatmulApiTilingBase::SetMadType(MatrixMadType type) {
  has_scales_ = type == MatrixMadType::MXMODE;
  return 0;
}
int32_t MatmulApiTilingBase::SetTraverse(MatrixTraverse order) {
  tiling_.iterateOrder = order == MatrixTraverse::FIRSTN ? 1 : 0;
  return 0;
}
void MatmulApiTilingBase::SetMatmulConfigParams(const MatmulConfigParams& params) {
  if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
}

// The cut that gives a core the least work, and then the least to load. One without tails comes first, since
// kernels that are written for one shape often count on that. They also count on a factor in L1 being whole,
// and on one column of fixed tiles for each core.
void MatmulApiTilingBase::choose_singles() {
  const auto single = [](const Axis& axis, int64_t parts, int64_t unit) {
    if (axis.single > 0) return std::min(axis.single, axis.size);
    const int64_t even = rounded_up(std::max(parts_in(axis.size, parts), axis.least_single),
                                    stated_or(axis.single_unit, stated_or(axis.base, unit)));
    return std::min({even, axis.size, stated_or(axis.most_single, axis.size)});
  };
  const auto unit_of = [](const Operand& operand) { return std::max(kFractalSide, 256 / operand.bits); };
  const int64_t k = single(k_, splits_k_ && cores_ % 2 == 0 ? 2 : 1, unit_of(a_));
  const int64_t cores = std::max<int64_t>(1, cores_ / parts_in(k_.size, k));
  const auto most_parts = [&](const Operand& factor, const Axis& side) {
    const bool is_kept_whole =
        factor.position == TPosition::TSCM && side.size * k * factor.bits / 8 <= l1_bytes_ / 2;
    return is_kept_whole ? 1 : cores;
  };
  std::tuple<bool, int64_t, bool, int64_t, int64_t, int64_t> best = {true, INT64_MAX, true, 0, 0, 0};
  for (int64_t down = 1; down <= most_parts(a_, m_); ++down) {
    for (int64_t across = 1; across * down <= cores && across <= most_parts(b_, n_); ++across) {
      const int64_t m = single(m_, down, unit_of(a_));
      const int64_t n = single(n_, across, unit_of(b_));
      best = std::min(best, {m_.size % m != 0 || n_.size % n != 0, m * n, n != n_.base, m + n, m, n});
    }
  }
  const auto [has_tails, work, is_wider_than_a_tile, loads, m, n] = best;
  std::tie(tiling_.singleCoreM, tiling_.singleCoreN, tiling_.singleCoreK) = std::tuple(m, n, k);
  tiling_.usedCoreNum = static_cast<int32_t>(
      std::min(cores_, parts_in(m_.size, m) * parts_in(n_.size, n) * parts_in(k_.size, k)));
}

bool MatmulApiTilingBase::choose_bases() {
  const int64_t k_unit =
      has_scales_ ? kNumbersOfAScalePair : std::max(kFractalSide, 256 / std::min(a_.bits, b_.bits));
  const auto first_try = [](const Axis& axis, int64_t single, int64_t usual, int64_t unit) {
    const int64_t most = std::max(unit, std::min(usual, stated_or(axis.most_base, usual)) / unit * unit);
    return stated_or(axis.base, std::max(std::min(rounded_up(single, unit), most),
                                         rounded_up(stated_or(axis.least_base, 1), unit)));
  };
  int64_t m = first_try(m_, tiling_.singleCoreM, kUsualBaseM, kFractalSide);
  int64_t n = first_try(n_, tiling_.singleCoreN, kUsualBaseN, kFractalSide);
  int64_t k = first_try(k_, tiling_.singleCoreK, kUsualBaseK, k_unit);
  const auto halve = [](int64_t& base, const Axis& axis, int64_t unit) {
    const int64_t half = rounded_up(base / 2, unit);
    if (axis.base > 0 || half >= base || half < axis.least_base) return false;
    base = half;
    return true;
  };
  const auto halve_a_side = [&] {
    return (n >= m && halve(n, n_, kFractalSide)) || halve(m, m_, kFractalSide) || halve(n, n_, kFractalSide);
  };
  const auto a_bytes = [&] { return m * k * a_.bits / 8; };
  const auto b_bytes = [&] { return n * k * b_.bits / 8; };
  const auto l1_bytes = [&] { return a_bytes() + b_bytes() + tiling_.isBias * n * bias_.bits / 8; };
  while (4 * m * n > l0c_bytes_ || (is_in_ub(c_.position) && m * n * c_.bits / 8 > ub_bytes_)) {
    if (!halve_a_side()) return false;
  }
  while (a_bytes() > l0a_bytes_ || b_bytes() > l0b_bytes_ || l1_bytes() > l1_bytes_) {
    if (!halve(k, k_, k_unit) && !halve_a_side()) return false;
  }
  std::tie(tiling_.baseM, tiling_.baseN, tiling_.baseK) = std::tuple(m, n, k);
  tiling_.stepM = tiling_.stepN = tiling_.stepKa = tiling_.stepKb = tiling_.dbL0C = 1;
  tiling_.batchM = tiling_.batchN = tiling_.singleBatchM = tiling_.singleBatchN = 1;
  tiling_.dbL0A = 2 * a_bytes() <= l0a_bytes_ ? 2 : 1;
  tiling_.dbL0B = 2 * b_bytes() <= l0b_bytes_ ? 2 : 1;
  tiling_.depthA1 = tiling_.depthB1 = 2 * l1_bytes() <= l1_bytes_ ? 2 : 1;
  tiling_.shareL1Size = static_cast<int32_t>(most_l1_bytes());
  tiling_.shareL0CSize = static_cast<int32_t>(4 * m * n);
  return true;
}

// The documents tell a tiling to hold all of k in L1 where it can, so the vendor's may take this much. A
// factor that the kernel keeps there takes nothing more, but leaves less.
int64_t MatmulApiTilingBase::most_l1_bytes() const {
  const auto is_kept = [](const Operand& factor) { return factor.position == TPosition::TSCM; };
  const auto bytes = [&](const Operand& factor, int64_t side, int64_t k) {
    return side * k * factor.bits / 8;
  };
  const int64_t kept = (is_kept(a_) ? bytes(a_, tiling_.singleCoreM, tiling_.singleCoreK) : 0) +
                       (is_kept(b_) ? bytes(b_, tiling_.singleCoreN, tiling_.singleCoreK) : 0);
  const int64_t step = (is_kept(a_) ? 0 : bytes(a_, tiling_.baseM, tiling_.baseK)) +
                       (is_kept(b_) ? 0 : bytes(b_, tiling_.baseN, tiling_.baseK));
  const int64_t bias = int64_t{tiling_.isBias} * tiling_.baseN * bias_.bits / 8;
  if (step == 0) return bias;
  const int64_t steps =
      std::min(parts_in(tiling_.singleCoreK, tiling_.baseK), (l1_bytes_ - kept - bias) / step);
  return step * std::max<int64_t>(steps, tiling_.depthA1) + bias;
}

int64_t MatmulApiTilingBase::GetTiling(::TCubeTiling& tiling) {
  m_.size = m_.size == -1 ? stated_or(tiling_.M, m_.single) : m_.size;
  n_.size = n_.size == -1 ? stated_or(tiling_.N, n_.single) : n_.size;
  k_.size = k_.size == -1 ? stated_or(tiling_.Ka, k_.single) : k_.size;
  if (std::min({m_.size, n_.size, k_.size, cores_, a_.bits, b_.bits}) <= 0) return -1;
  if (tiling_.M <= 0)
    SetOrgShape(static_cast<int32_t>(m_.size), static_cast<int32_t>(n_.size), static_cast<int32_t>(k_.size));
  choose_singles();
  if (!choose_bases()) return -1;
  tiling_.depthBL1CacheUB = stamp_.word();
  tiling = tiling_;
  fmt::print(
      "{}Matmul's GetTiling is opvet's own: the tiling is valid, but its figures are not the vendor's\n",
      opvet::op::kWarningMark);
  return 0;
}

int64_t MatmulApiTilingBase::GetTiling(optiling::TCubeTiling& tiling) {
  ::TCubeTiling plain;
  if (GetTiling(plain) != 0) return -1;
  opvet::op::assign(tiling, plain);
  return 0;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t cores) {
  constexpr int32_t kMostBlocks = 65535;
  cores_ = std::min(cores, kMostBlocks);
  return 0;
}
int32_t MultiCoreMatmulTiling::SetSingleShape(int32_t m, int32_t n, int32_t k) {
  std::tie(m_.single, n_.single, k_.single) = std::tuple(m, n, k);
  return 0;
}
int32_t MultiCoreMatmulTiling::SetSingleRange(int32_t most_m, int32_t most_n, int32_t most_k, int32_t least_m,
                                              int32_t least_n, int32_t least_k) {
  std::tie(m_.most_single, n_.most_single, k_.most_single) = std::tuple(most_m, most_n, most_k);
  std::tie(m_.least_single, n_.least_single, k_.least_single) = std::tuple(least_m, least_n, least_k);
  return 0;
}
int32_t MultiCoreMatmulTiling::SetAlignSplit(int32_t m, int32_t n, int32_t k) {
  std::tie(m_.single_unit, n_.single_unit, k_.single_unit) = std::tuple(m, n, k);
  return 0;
}
int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const {
  std::tie(m, n, k) = std::tuple(tiling_.singleCoreM, tiling_.singleCoreN, tiling_.singleCoreK);
  return 0;
}
int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t& cores, int32_t& along_m, int32_t& along_n) const {
  if (tiling_.usedCoreNum == 0) return -1;
  cores = tiling_.usedCoreNum;
  along_m = static_cast<int32_t>(parts_in(m_.size, tiling_.singleCoreM));
  along_n = static_cast<int32_t>(parts_in(n_.size, tiling_.singleCoreN));
  return 0;
}

}  // namespace matmul_tiling

int32_t MatmulGetTmpBufSize(optiling::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) {
  sizes = {tiling.get_shareUbSize(), tiling.get_shareL1Size(), tiling.get_shareL0CSize()};
  return 0;
}
int32_t MatmulGetTmpBufSizeV2(::TCubeTiling& tiling, matmul_tiling::SysTilingTempBufSize& sizes) {
  sizes = {tiling.shareUbSize, tiling.shareL1Size, tiling.shareL0CSize};
  return 0;
}
