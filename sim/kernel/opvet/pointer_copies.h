#pragma once

// What the C API and the tensor API share: copies whose strides go from one line's start to the next, in
// bytes.

#include "../kernel_operator.h"

namespace opvet::sim {

// Between global memory and UB or L1. There the lines start on whole blocks, or else have no gaps.
inline void copy_lines(const Call& call, const Place& to, const Place& from, int64_t lines, int64_t bytes,
                       int64_t to_stride, int64_t from_stride, const Padding& padding = {}) {
  if (to.is_global == from.is_global) unsupported("this copy, but for one to or from global memory");
  const int64_t local_stride = to.is_global ? from_stride : to_stride;
  const int64_t padded =
      (bytes + (padding.left + padding.right) * (to.is_global ? 0 : to.local.element.bytes) + 31) / 32 * 32;
  const bool is_compact = lines > 1 && local_stride == bytes && bytes != padded;
  if (lines > 1 && !is_compact && (local_stride % 32 != 0 || local_stride < padded))
    unsupported("a copy of lines that overlap, or do not start on whole blocks");
  const int64_t local_gap = lines > 1 && !is_compact ? (local_stride - padded) / 32 : 0;
  const int64_t global_gap = lines > 1 ? (to.is_global ? to_stride : from_stride) - bytes : 0;
  if (to.is_global)
    return copy(call, to.global, from.local, {lines, bytes, local_gap, global_gap, true, is_compact});
  copy(call, to.local, from.global, {lines, bytes, global_gap, local_gap, true, is_compact}, padding);
}

}  // namespace opvet::sim
