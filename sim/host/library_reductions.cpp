// Scratch sizes of the library's calls that reduce, broadcast or sort.

#include "library_sizes.h"

namespace AscendC {

using opvet::op::columns_of, opvet::op::elements_of, opvet::op::rows_of, opvet::op::whole_blocks,
    opvet::op::width_of;
using opvet::sim::kBlock, opvet::sim::kRepeatBytes, opvet::sim::round_up;

namespace {

// How many of `count` things are left once those above a power of two are folded onto the rest.
int64_t folded_count(int64_t count, bool may_halve) {
  const auto below = static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(std::max<int64_t>(count, 1))));
  return below == count && may_halve ? below / 2 : below;
}

int64_t for_folding_rows(const ge::Shape& shape, int64_t width) {
  return folded_count(rows_of(shape), rows_of(shape) > 1) * whole_blocks(columns_of(shape) * width);
}

int64_t repeats_in(int64_t bytes) { return round_up(bytes, kRepeatBytes) / kRepeatBytes; }

}  // namespace

void GetReduceSumMaxMinTmpSize(const ge::Shape& shape, ge::DataType /*type*/, ReducePattern pattern,
                               bool /*is_padded*/, bool reuses, uint32_t& most, uint32_t& least) {
  const int64_t rows = rows_of(shape);
  const int64_t along_rows =
      columns_of(shape) <= 64 ? 0 : 4 * rows * folded_count(columns_of(shape), rows > 1);
  most = least = reuses ? 0 : pattern == ReducePattern::AR ? along_rows : for_folding_rows(shape, 4);
}

void GetReduceMaxMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                               bool /*is_padded*/, bool reuses, uint32_t& most, uint32_t& least) {
  const int64_t row = columns_of(shape) * width_of(type);
  const int64_t along_rows = rows_of(shape) * (row <= kBlock        ? 0
                                               : row < kRepeatBytes ? kBlock
                                                                    : kRepeatBytes);
  most = least = reuses                         ? 0
                 : pattern == ReducePattern::AR ? along_rows
                                                : for_folding_rows(shape, width_of(type));
}

void GetReduceProdMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                                bool /*is_padded*/, bool reuses, uint32_t& most, uint32_t& least) {
  const int64_t rows = rows_of(shape);
  if (pattern == ReducePattern::AR) {
    const int64_t fold = std::max(kBlock, 4 * folded_count(columns_of(shape), rows > 1));
    most = least = kRepeatBytes + (reuses ? 0 : fold + rows * kBlock);
  } else {
    most = least = reuses ? 0 : for_folding_rows(shape, width_of(type));
  }
}

void GetReduceAnyMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ReducePattern pattern,
                               bool is_padded, bool reuses, uint32_t& most, uint32_t& least) {
  GetReduceMaxMaxMinTmpSize(shape, type, pattern, is_padded, reuses, most, least);
  if (type == ge::DT_UINT8 && pattern == ReducePattern::AR) {
    most = least = 2 * whole_blocks(columns_of(shape)) + rows_of(shape) * kBlock;
  }
}

void GetSumMaxMinTmpSize(uint32_t length, uint32_t width, bool /*reuses*/, uint32_t& most, uint32_t& least) {
  most = least = whole_blocks(repeats_in(int64_t{length} * width) * width);
}

void GetMeanMaxMinTmpSize(uint32_t length, uint32_t width, uint32_t total_width, bool /*reuses*/,
                          uint32_t& most, uint32_t& least) {
  const int64_t widened = total_width > width ? 2 * whole_blocks(int64_t{length} * width) : 0;
  most = least = whole_blocks(repeats_in(int64_t{length} * total_width) * total_width) + widened;
}

void GetReduceXorSumMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, uint32_t& most,
                                  uint32_t& least) {
  most = least = (reuses ? 2 : 3) * std::max(elements_of(shape) * width, kRepeatBytes);
}

void GetCumSumMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool along_rows, bool /*reuses*/,
                            uint32_t& most, uint32_t& least) {
  if (!along_rows) {
    most = least = width == 2 ? 4 * elements_of(shape) : 0;
    return;
  }
  least = 16 * columns_of(shape) * (width == 2 ? 6 : 8);
  most = least * (round_up(rows_of(shape), 16) / 16);
}

void GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const ge::Shape& from,
                               const ge::Shape& to, uint32_t width, bool /*reuses*/, uint32_t& most,
                               uint32_t& least) {
  // Bytes are broadcast as halves.
  const int64_t widened =
      width == 1 ? whole_blocks(2 * elements_of(from)) + whole_blocks(2 * elements_of(to)) : 0;
  const bool is_trivial = elements_of(from) == 1 || elements_of(from) == elements_of(to);
  if (opvet::op::is_950() || (is_trivial && width != 1)) {
    most = least = 0;
  } else if (is_trivial || columns_of(from) != 1) {
    most = least = widened + kBlock;
  } else {
    const int64_t wide = std::max<int64_t>(width, 2);
    const int64_t padded_row = columns_of(to) * wide % kBlock == 0 ? 0 : whole_blocks(columns_of(to) * wide);
    least = widened + kBlock / wide * (kBlock + padded_row);
    most = widened + round_up(rows_of(to), 8) * kBlock + rows_of(to) * padded_row;
  }
}

uint32_t GetConcatTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t /*count*/,
                          uint32_t /*width*/) {
  return 0;
}

uint32_t GetSortTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, uint32_t count,
                        uint32_t /*width*/) {
  return 8 * count;
}

void GetSortMaxMinTmpSize(const ge::Shape& shape, ge::DataType type, ge::DataType index_type, bool reuses,
                          const SortConfig& config, uint32_t& most, uint32_t& least) {
  const int64_t index_width = config.hasSrcIndex || config.hasDstIndex ? width_of(index_type) : 0;
  most = least = config.type == SortType::MERGE_SORT
                     ? 8 * elements_of(shape)
                     : opvet::sim::radix_sort_scratch(elements_of(shape), width_of(type), index_width,
                                                      config.hasSrcIndex, reuses);
}

bool GetTopKMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, int32_t length, int32_t rows,
                          bool /*reuses*/, bool has_indices, TopKMode mode, bool largest, uint32_t /*width*/,
                          uint32_t& most, uint32_t& least) {
  const int32_t for_indices = has_indices ? 0 : 4;
  if (mode == TopKMode::TOPK_NORMAL) {
    most = length * (16 + for_indices);
  } else if (opvet::op::is_950()) {
    most = rows * length * (8 + for_indices);
  } else {
    most = rows * length * (8 + for_indices + (largest ? 0 : 4)) + 64;
  }
  least = most;
  return true;
}

bool GetTopKMaxMinTmpSize(int32_t length, int32_t rows, int32_t k, bool reuses, bool has_indices,
                          TopKMode mode, bool largest, ge::DataType type, const TopKConfig& config,
                          uint32_t& most, uint32_t& least) {
  const int64_t width = width_of(type);
  const bool is_unsigned =
      type == ge::DT_UINT8 || type == ge::DT_UINT16 || type == ge::DT_UINT32 || type == ge::DT_UINT64;
  const int64_t for_selecting = width * std::max(length, width == 8 ? 256 : 0) + std::max(4 * length, 512);
  const int64_t for_sorting = config.sorted ? opvet::sim::radix_sort_scratch(k, width, 4, true, false) : 0;
  const int64_t for_keys = !reuses && !(is_unsigned && largest) ? width * length : 0;
  const int64_t for_indices =
      has_indices ? 0 : int64_t{4} * length * (mode == TopKMode::TOPK_NORMAL ? 1 : rows);
  most = least = for_selecting + for_sorting + for_keys + for_indices;
  return true;
}

}  // namespace AscendC
