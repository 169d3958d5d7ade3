#include "judge/auto/noise_kernel.h"

#include <algorithm>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "judge/auto/noise_kernel.cpp"
#include <hwy/foreach_target.h>
// After foreach_target.h, which includes this file once for each instruction set.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace opvet::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Many = hn::ScalableTag<double>;
using One = hn::CappedTag<double, 1>;

// 0 for NaN and infinity.
template <class Tag>
HWY_INLINE auto finite_size(Tag tag, hn::Vec<Tag> value) {
  const auto size = hn::Abs(value);
  return hn::IfThenElseZero(hn::Lt(size, hn::Set(tag, INFINITY)), size);
}

template <class Tag>
HWY_INLINE void nudge_lanes(Tag tag, double* values, const double* shares, double step, double least) {
  const auto value = hn::LoadU(tag, values);
  const auto size = finite_size(tag, value);
  const auto whole = hn::CopySignToAbs(hn::Max(size, hn::Set(tag, least)), value);
  const auto moved = hn::Add(value, hn::Mul(hn::Mul(hn::Set(tag, step), hn::LoadU(tag, shares)), whole));
  hn::StoreU(hn::IfThenElse(hn::Gt(size, hn::Zero(tag)), moved, value), tag, values);
}

void nudge_pass(double* values, std::size_t count, const double* shares, double step, double least) {
  const std::size_t lanes = hn::Lanes(Many());
  std::size_t at = 0;
  for (; at + lanes <= count; at += lanes) nudge_lanes(Many(), values + at, shares + at, step, least);
  for (; at < count; ++at) nudge_lanes(One(), values + at, shares + at, step, least);
}

double largest_pass(const double* values, std::size_t count) {
  const std::size_t lanes = hn::Lanes(Many());
  auto sizes = hn::Zero(Many());
  std::size_t at = 0;
  for (; at + lanes <= count; at += lanes)
    sizes = hn::Max(sizes, finite_size(Many(), hn::LoadU(Many(), values + at)));
  double most = hn::GetLane(hn::MaxOfLanes(Many(), sizes));
  for (; at < count; ++at)
    most = std::max(most, hn::GetLane(finite_size(One(), hn::LoadU(One(), values + at))));
  return most;
}

}  // namespace
}  // namespace opvet::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace opvet {

HWY_EXPORT(nudge_pass);
HWY_EXPORT(largest_pass);

void nudge_values(std::span<double> values, const double* shares, double step, double least) {
  HWY_DYNAMIC_DISPATCH(nudge_pass)(values.data(), values.size(), shares, step, least);
}

double largest_finite(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(largest_pass)(values.data(), values.size());
}

}  // namespace opvet
#endif
