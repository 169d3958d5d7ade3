#include "chip/cube/sparse.h"

namespace opvet::sim {

Matrix with_zeros(const Matrix& kept, const Matrix& indices) {
  Matrix whole(kept.element(), kept.rows, 2 * round_up(kept.columns, 2));
  whole.at(0).fill("", 1, whole.values.size());
  for (std::int64_t row = 0; row < kept.rows; ++row) {
    for (std::int64_t column = 0; column < kept.columns; ++column) {
      const Bytes index = indices.at(row, column / kKeptForAnIndexByte);
      const std::int64_t shift = 2 * (column % kKeptForAnIndexByte);
      // The first of a pair stood among the first three of its four, and the second among the last three.
      const std::int64_t place = *index.data >> shift & 3;
      const Bytes to = whole.at(row, column / 2 * 4 + column % 2 + place % 3);
      *to.data += *kept.at(row, column).data;
      *to.undefined |= *kept.at(row, column).undefined;
      if (place == 3 || (*index.undefined >> shift & 3) != 0) to.make_undefined(1);
    }
  }
  return whole;
}

}  // namespace opvet::sim
