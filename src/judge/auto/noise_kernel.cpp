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

// Calls visit(tag, at) on whole vectors, and then on each value that is left.
template <class Visit>
HWY_INLINE void each_vector(std::size_t count, const Visit& visit) {
  const std::size_t lanes = hn::Lanes(Many());
  std::size_t at = 0;
  for (; at + lanes <= count; at += lanes) visit(Many(), at);
  for (; at < count; ++at) visit(One(), at);
}

void nudge_pass(double* values, std::size_t count, const double* shares, double step, double least) {
  each_vector(count, [&](auto tag, std::size_t at)
                         HWY_ATTR { nudge_lanes(tag, values + at, shares + at, step, least); });
}

double steps_pass(const double* values, std::size_t count) {
  const std::size_t lanes = hn::Lanes(Many());
  auto steps = hn::Zero(Many());
  std::size_t at = 1;
  for (; at + lanes <= count; at += lanes)
    steps =
        hn::Add(steps, hn::Abs(hn::Sub(hn::LoadU(Many(), values + at), hn::LoadU(Many(), values + at - 1))));
  double sum = hn::GetLane(hn::SumOfLanes(Many(), steps));
  for (; at < count; ++at) sum += std::abs(values[at] - values[at - 1]);
  return sum;
}

void sizes_pass(const double* values, std::size_t count, double* sums) {
  each_vector(count, [&](auto tag, std::size_t at) HWY_ATTR {
    hn::StoreU(hn::Add(hn::LoadU(tag, sums + at), hn::Abs(hn::LoadU(tag, values + at))), tag, sums + at);
  });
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
HWY_EXPORT(steps_pass);
HWY_EXPORT(sizes_pass);

void nudge_values(std::span<double> values, const double* shares, double step, double least) {
  HWY_DYNAMIC_DISPATCH(nudge_pass)(values.data(), values.size(), shares, step, least);
}

double largest_finite(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(largest_pass)(values.data(), values.size());
}

double sum_of_steps(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(steps_pass)(values.data(), values.size());
}

void add_sizes(std::span<const double> values, double* sums) {
  HWY_DYNAMIC_DISPATCH(sizes_pass)(values.data(), values.size(), sums);
}

}  // namespace opvet
#endif
