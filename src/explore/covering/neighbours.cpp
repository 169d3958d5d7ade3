#include "explore/covering/neighbours.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "cases/core_count.h"
#include "explore/free_sizes.h"
#include "explore/knobs.h"

namespace opvet {
namespace {

std::string kernel_of(const BoundCase& bound) {
  std::string kernel = bound.path.substr(0, bound.path.find(' '));
  for (const TensorSpec& spec : bound.c.tensors) kernel += name(spec.dtype);
  return kernel;
}

// The survey leaves dims of 1 tied. Here a case that parts them wrongly is only dropped.
void part_dims_of_one(Family& family) {
  const auto ones = std::ranges::find(family.sizes, 1, &FreeSize::stated);
  if (ones == family.sizes.end() || ones->degree == 1) return;
  std::map<std::int64_t, FreeSize> by_axis;
  for (const SizePlace& place : ones->places) {
    const std::int64_t axis = std::ssize(family.row.tensors[place.tensor].shape) - place.position;
    by_axis.try_emplace(axis, FreeSize{.stated = 1, .usual = 1}).first->second.places.push_back(place);
  }
  family.sizes.erase(ones);
  for (auto& [axis, size] : by_axis) family.sizes.push_back(std::move(size));
}

}  // namespace

Neighbours::Neighbours(Worker& worker, const Case& c) : family{c}, worker_(worker) {
  if (std::optional<BoundCase> bound = bind_case(worker, c, true)) {
    kernel_ = kernel_of(*bound);
    family.row = std::move(bound->c);
    family.row.contract = c.contract;
  }
  family.sizes = equal_dims(family.row);
}

void Neighbours::survey(double seconds) {
  const Laboratory laboratory(worker_, family, seconds);
  const Space space = worker_.target(family.row.kind).space(family.row);
  std::vector<std::string> declined;
  find_free_sizes(laboratory, space, family, declined);
  part_dims_of_one(family);
  family.knobs = knobs_of(laboratory, space, {});
  std::erase_if(family.knobs, [](const Knob& knob) { return knob.aspect == Aspect::dtypes; });
}

std::optional<Case> Neighbours::case_at(const Point& point, int cores, Kernels kernels) const {
  Case c = with_cores(family.make_case(point), cores);
  const std::optional<BoundCase> bound = bind_case(worker_, c, true);
  if (!bound || bound->c.options.host_only != HostOnly::no ||
      (kernels == Kernels::own && !kernel_.empty() && kernel_of(*bound) != kernel_))
    return std::nullopt;
  c.tensors = bound->c.tensors;
  return c;
}

Point Neighbours::reduced(Point point, double work, int cores) const {
  std::vector<std::size_t> order(point.sizes.size());
  std::iota(order.begin(), order.end(), 0);
  const auto halve = [&](std::size_t size) {
    Point half = point;
    half.sizes[size] /= 2;
    if (half.sizes[size] < 2 || (!kernel_.empty() && !case_at(half, cores))) return false;
    point = std::move(half);
    return true;
  };
  while (family.work(point) > work) {
    std::ranges::sort(order, std::greater(), [&](std::size_t size) { return point.sizes[size]; });
    if (std::ranges::none_of(order, halve)) break;
  }
  return point;
}

}  // namespace opvet
