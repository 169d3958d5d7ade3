#include "tensor/statistics_kernel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensor/statistics_kernel.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h has to come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opvet::HWY_NAMESPACE {

void fill_lane_figures(const float* values, std::size_t count, LaneFigures& figures) {
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::CappedTag<float, kFigureLanes> tag;
  for (std::size_t lane = 0; lane < kFigureLanes; lane += hn::Lanes(tag)) {
    auto max = hn::LoadU(tag, values + lane);
    auto min = max;
    auto sum = hn::Zero(tag);
    auto squares = sum;
    for (std::size_t at = lane; at < count; at += kFigureLanes) {
      const auto next = hn::LoadU(tag, values + at);
      max = hn::Max(max, next);
      min = hn::Min(min, next);
      sum = hn::Add(sum, next);
      squares = hn::Add(squares, hn::Mul(next, next));
    }
    hn::StoreU(max, tag, &figures.max[lane]);
    hn::StoreU(min, tag, &figures.min[lane]);
    hn::StoreU(sum, tag, &figures.sum[lane]);
    hn::StoreU(squares, tag, &figures.squares[lane]);
  }
}

}  // namespace opvet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opvet {

HWY_EXPORT(fill_lane_figures);

LaneFigures lane_figures(const float* values, std::size_t count) {
  LaneFigures figures;
  HWY_DYNAMIC_DISPATCH(fill_lane_figures)(values, count, figures);
  return figures;
}

}  // namespace opvet
#endif
