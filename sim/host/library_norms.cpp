// Scratch sizes and tiling of the library's softmax and normalisation calls.

#include "library_sizes.h"

namespace opvet::op {
namespace {

constexpr int64_t kRepeatFloats = 64;

int64_t softmax_row_bytes(const ge::Shape& shape, uint32_t width) {
  return 4 * (per_block(width) + columns_of(shape) + kRepeatFloats);
}

// Ascend950 takes every row at once.
int64_t softmax_bytes_on_950(const ge::Shape& shape, int64_t row_bytes) {
  const int64_t rows = rows_of(shape);
  return std::max(rows * row_bytes,
                  4 * (rows * (8 + columns_of(shape)) + 4 * kRepeatFloats + sim::round_up(rows, 8)));
}

}  // namespace

SoftMaxTiling softmax_tiling(const ge::Shape& shape, uint32_t width, uint32_t scratch_bytes,
                             uint32_t all_rows) {
  const auto rows = static_cast<uint32_t>(rows_of(shape));
  const auto columns = static_cast<uint32_t>(columns_of(shape));
  const auto copies = static_cast<uint32_t>(per_block(width));
  if (rows == 0) return {};
  const auto row_bytes =
      static_cast<uint32_t>(all_rows >= rows ? all_rows / rows : softmax_row_bytes(shape, width));
  uint32_t split = std::min(scratch_bytes / row_bytes, rows);
  if (split < rows && split > 8) split -= split % 8;
  const uint32_t rounds = split > 0 ? rows / split : 0;
  const uint32_t tail = split > 0 ? rows % split : 0;
  return {rows,   columns, rows * columns,  rows,         copies, rows * copies,
          split,  columns, split * columns, split,        copies, split * copies,
          rounds, tail,    tail * columns,  tail * copies};
}

LogSoftMaxTiling log_softmax_tiling(const ge::Shape& shape, uint32_t width, uint32_t scratch_bytes) {
  return std::bit_cast<LogSoftMaxTiling>(softmax_tiling(shape, width, scratch_bytes, 0));
}

bool is_basic_block(uint32_t columns, uint32_t tail_rows, uint32_t width) {
  return tail_rows == 0 && columns % kRepeatFloats == 0 && columns < 2048 &&
         int64_t{columns} * width >= sim::kRepeatBytes;
}

// The simulated calls do not split their rows, so only the fields that describe them are filled.

LayerNormTiling layer_norm_tiling(const ge::Shape& shape) {
  LayerNormTiling tiling;
  tiling.bLength = shape.GetDim(0);
  tiling.sLength = shape.GetDim(1);
  tiling.hLength = shape.GetDim(2);
  tiling.originalHLength = columns_of(shape);
  tiling.meanVarSize = tiling.bLength * tiling.sLength;
  tiling.inputXSize = tiling.meanVarSize * tiling.hLength;
  tiling.lastDimValueBack = 1 / static_cast<float>(tiling.originalHLength);
  return tiling;
}

LayerNormSeparateTiling separate_layer_norm_tiling(const ge::Shape& shape) {
  LayerNormSeparateTiling tiling;
  tiling.aLength = tiling.meanVarSize = rows_of(shape);
  tiling.rLength = columns_of(shape);
  tiling.rValueBack = 1 / static_cast<float>(tiling.rLength);
  tiling.k2Rec = 1 / static_cast<float>(std::bit_ceil(tiling.rLength));
  tiling.k2RRec = tiling.rValueBack / tiling.k2Rec;
  return tiling;
}

RmsNormTiling rms_norm_tiling(const ge::Shape& shape, const ge::Shape& original) {
  RmsNormTiling tiling;
  tiling.bLength = shape.GetDim(0);
  tiling.sLength = shape.GetDim(1);
  tiling.hLength = columns_of(shape);
  tiling.originalHLength = columns_of(original);
  tiling.reciprocalOfHLength = 1 / static_cast<float>(tiling.originalHLength);
  return tiling;
}

}  // namespace opvet::op

namespace AscendC {

using opvet::op::columns_of, opvet::op::is_950, opvet::op::kRepeatFloats, opvet::op::per_block,
    opvet::op::rows_of;
using opvet::op::softmax_bytes_on_950, opvet::op::softmax_row_bytes, opvet::op::whole_blocks;
using opvet::sim::kBlock, opvet::sim::kRepeatBytes, opvet::sim::round_up;

namespace {

int64_t gradient_row_bytes(const ge::Shape& shape, uint32_t width, bool only_sums) {
  const int64_t blocks = width == 4 && only_sums ? 1 : 2;
  return 4 * (blocks * per_block(width) + (width == 4 ? 1 : 3) * columns_of(shape) + kRepeatFloats);
}

int64_t flash_row_bytes(const ge::Shape& shape, uint32_t width, uint32_t statistic_width) {
  return 4 * (per_block(statistic_width) + kRepeatFloats +
              (width == 4 ? 0 : per_block(statistic_width) + columns_of(shape)));
}

int64_t padded_row_as_floats(const ge::Shape& shape, uint32_t width) {
  return 4 * round_up(columns_of(shape), per_block(width));
}

}  // namespace

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& shape, uint32_t width, bool /*reuses*/) {
  const int64_t row = softmax_row_bytes(shape, width);
  return is_950() ? softmax_bytes_on_950(shape, row) : rows_of(shape) * row;
}

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool /*reuses*/) {
  const int64_t row = softmax_row_bytes(shape, width);
  return is_950() ? softmax_bytes_on_950(shape, row - kRepeatBytes) : row;
}

uint32_t GetSoftMaxGradMaxTmpSize(const ge::Shape& shape, uint32_t width, bool only_sums, bool /*reuses*/) {
  return rows_of(shape) * gradient_row_bytes(shape, width, only_sums);
}

uint32_t GetSoftMaxGradMinTmpSize(const ge::Shape& shape, uint32_t width, bool only_sums, bool /*reuses*/) {
  return gradient_row_bytes(shape, width, only_sums);
}

uint32_t GetSoftMaxFlashV2MaxTmpSize(const ge::Shape& shape, uint32_t width, uint32_t statistic_width,
                                     bool /*updates*/, bool /*is_basic_block*/, bool /*repeats_output*/) {
  if (is_950()) return GetSoftMaxMaxTmpSize(shape, statistic_width, false);
  return rows_of(shape) * flash_row_bytes(shape, width, statistic_width);
}

uint32_t GetSoftMaxFlashV2MinTmpSize(const ge::Shape& shape, uint32_t width, uint32_t statistic_width,
                                     bool /*updates*/, bool is_basic_block, bool repeats_output) {
  if (is_950()) return GetSoftMaxMinTmpSize(shape, statistic_width, false);
  const int64_t rows = repeats_output ? std::min(per_block(width), rows_of(shape)) : is_basic_block ? 8 : 1;
  return rows * flash_row_bytes(shape, width, statistic_width);
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, uint32_t& most,
                               uint32_t& least) {
  const int64_t rows = shape.GetDim(0) * shape.GetDim(1);
  const int64_t copies = reuses && width == 4 ? 2 : 3;
  least = copies * whole_blocks(4 * shape.GetDim(2)) + 2 * whole_blocks(4 * rows);
  most = copies * whole_blocks(4 * rows * shape.GetDim(2)) + 2 * whole_blocks(4 * rows);
}

void GetLayerNormMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool /*reuses*/, bool gives_deviation,
                               bool /*only_output*/, uint32_t& most, uint32_t& least) {
  const int64_t rows = rows_of(shape);
  if (is_950()) {
    const int64_t registers = round_up(columns_of(shape), kRepeatFloats) / kRepeatFloats;
    most = least = 4 * (round_up(registers, 128) + (gives_deviation ? 1 : 2) * rows);
    return;
  }
  GetNormalizeMaxMinTmpSize(shape, width, width, false, true, false, most, least);
  most += whole_blocks(4 * rows);
  least += whole_blocks(4 * rows);
}

void GetNormalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t gamma_width, uint32_t width, bool /*reuses*/,
                               bool /*gives_deviation*/, bool /*only_output*/, uint32_t& most,
                               uint32_t& least) {
  const int64_t row = padded_row_as_floats(shape, width);
  most = is_950() ? 0 : 2 * row * (1 + round_up(rows_of(shape), 8));
  least = is_950() ? 0 : std::max(whole_blocks(4 * rows_of(shape)), (gamma_width == 4 ? 2 : 4) * row);
}

bool GetRmsNormMaxMinTmpSize(const ge::Shape& shape, uint32_t width, uint32_t& most, uint32_t& least,
                             bool is_basic_block) {
  const int64_t rows = rows_of(shape);
  const int64_t row = (width == 4 ? 4 : 8) * columns_of(shape);
  if (is_basic_block && !opvet::op::is_basic_block(columns_of(shape), rows % 8, 4)) return false;
  least = (is_basic_block ? 8 : 1) * row + kBlock;
  most = rows * row + 4 * round_up(rows, per_block(width));
  return true;
}

void GetWelfordUpdateMaxMinTmpSize(const ge::Shape& shape, uint32_t width, uint32_t /*statistic_width*/,
                                   bool reuses, bool /*in_place*/, uint32_t& most, uint32_t& least) {
  least = is_950() ? 0 : kRepeatBytes * (width == 2 ? 3 : reuses ? 1 : 2);
  most = least * (round_up(opvet::op::elements_of(shape), kRepeatFloats) / kRepeatFloats);
}

void GetWelfordFinalizeMaxMinTmpSize(const ge::Shape& shape, uint32_t /*width*/, bool /*reuses*/,
                                     uint32_t& most, uint32_t& least) {
  const int64_t length = columns_of(shape);
  if (is_950()) {
    const auto registers =
        static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(length))) / kRepeatFloats;
    most = least = 4 * (length + round_up(registers, 128));
  } else {
    least = 4 * kRepeatBytes;
    most = std::max<int64_t>(least, 2 * kRepeatBytes + 8 * length);
  }
}

}  // namespace AscendC
