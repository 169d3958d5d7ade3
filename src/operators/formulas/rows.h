#pragma once

#include <cstdint>

#include "tensor/real_view.h"

namespace opvet::dumps {

// A tensor seen as [outer, length, inner]; a row is the `length` elements that share the other two.
struct Rows {
  std::int64_t length = 0;
  std::int64_t inner = 1;

  std::int64_t first_of(std::int64_t flat) const { return flat - flat / inner % length * inner; }
  std::int64_t first_of_row(std::int64_t row) const { return row / inner * length * inner + row % inner; }
  std::int64_t cost() const { return 16 + (inner == 1 ? 2 * length / kSampleRun : 2 * length); }
};

// Axes [first, last], which count from the end when negative. A length of 0 when they do not exist.
inline Rows rows_along(const Values& values, std::int64_t first, std::int64_t last) {
  first += first < 0 ? values.rank() : 0;
  last += last < 0 ? values.rank() : 0;
  if (!values || first < 0 || first > last || last >= values.rank()) return {};
  Rows rows{1, 1};
  for (std::int64_t axis = first; axis < values.rank(); ++axis)
    (axis <= last ? rows.length : rows.inner) *= values.dim(axis);
  return rows;
}

}  // namespace opvet::dumps
