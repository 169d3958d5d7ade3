#pragma once

#include "opvet/tensor.h"

namespace Ops::Base {

bool IsUnknownRank(const gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);
void SetUnknownRank(gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);

// A scalar has the one axis 0.
template <class Rank, class Axis>
bool CheckAxisBounds(Rank rank, Axis axis) {
  const auto place = static_cast<int64_t>(axis);
  return place == 0 || (place >= -static_cast<int64_t>(rank) && place < static_cast<int64_t>(rank));
}

}  // namespace Ops::Base
