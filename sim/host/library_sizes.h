#pragma once

// What the library_*.cpp files share. The sizes that they give are the vendor's, since operators budget UB by
// them.

#include <bit>

#include "chip/library/scratch_sizes.h"
#include "opvet/library_tiling.h"

namespace opvet::op {

inline bool is_950() {
  return platform_ascendc::PlatformAscendCManager::GetInstance()->GetCurNpuArch() == NpuArch::DAV_3510;
}

inline int64_t columns_of(const ge::Shape& shape) {
  return shape.GetDimNum() == 0 ? 1 : shape.GetDim(shape.GetDimNum() - 1);
}

inline int64_t rows_of(const ge::Shape& shape) {
  int64_t rows = 1;
  for (size_t axis = 0; axis + 1 < shape.GetDimNum(); ++axis) rows *= shape.GetDim(axis);
  return rows;
}

inline int64_t elements_of(const ge::Shape& shape) { return rows_of(shape) * columns_of(shape); }
inline int64_t width_of(ge::DataType type) { return std::max<int64_t>(1, ge::GetSizeByDataType(type)); }
inline int64_t per_block(uint32_t width) { return sim::kBlock / std::max<uint32_t>(width, 1); }
inline int64_t whole_blocks(int64_t bytes) { return sim::round_up(bytes, sim::kBlock); }

}  // namespace opvet::op
