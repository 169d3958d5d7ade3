#include "explore/family.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "explore/extremes.h"
#include "inputs/generate.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

// Integers whose stated range ends at a dim are indices into it.
void follow_with_indices(const Case& row, const FreeSize& size, std::int64_t value, Case& c) {
  for (std::size_t i = 0; i < c.tensors.size(); ++i) {
    const TensorSpec& stated = row.tensors[i];
    const auto is_of_another = [&](const SizePlace& place) {
      return !place.attribute.empty() || place.tensor != i;
    };
    if (!is_integral(stated.dtype) || size_of(stated.dtype) < 4 || !stated.data.stated || size.stated < 3 ||
        (stated.data.high != size.stated && stated.data.high != size.stated - 1) ||
        std::ranges::none_of(size.places, is_of_another)) {
      continue;
    }
    DataSpec& data = c.tensors[i].data;
    data.high = std::min(data.high, stated.data.high + (value - size.stated));
    data.low = std::min(std::max<long double>(data.low, -value), data.high);
  }
}

}  // namespace

Point Family::stated_point() const {
  Point point{.options = std::vector<std::size_t>(knobs.size()), .data_seed = data_seed_of(row)};
  for (const FreeSize& size : sizes) point.sizes.push_back(size.stated);
  return point;
}

Point Family::usual_point() const {
  Point point = stated_point();
  std::ranges::transform(sizes, point.sizes.begin(), &FreeSize::usual);
  return point;
}

Case Family::make_case(const Point& point) const {
  Case c = row;
  bool changed = false;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (point.sizes[i] == sizes[i].stated) continue;
    changed = true;
    follow_with_indices(row, sizes[i], point.sizes[i], c);
    for (const SizePlace& place : sizes[i].places) {
      const std::int64_t value = point.sizes[i] * place.factor;
      if (!place.attribute.empty()) {
        set_attribute(c, place.attribute, place.position, Value::integer(value));
        continue;
      }
      Shape shape = c.tensors[place.tensor].shape;
      shape[place.position] = value;
      reshape_input(c.tensors[place.tensor], std::move(shape));
    }
  }
  for (std::size_t i = 0; i < knobs.size(); ++i) {
    if (point.options[i] == 0) continue;
    changed = true;
    knobs[i].options[point.options[i]].apply(c);
  }
  if (changed) {
    open_output_shapes(c);
    for (const std::string& attribute : derived) c.attributes.erase(attribute);
    drop_size_bound_options(c);
  }
  if (changed && c.kind == CaseKind::kernel &&
      work(point) > std::max(kMostSimulatedWork, 4 * work(usual_point())))
    c.options.host_only = HostOnly::all;
  c.data_seed = point.data_seed;
  c.options.probe = fmt::format("{}", fmt::join(point.steps, " "));
  return c;
}

double Family::work(const Point& point) const {
  double product = 1;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    product *= std::pow(std::max<std::int64_t>(point.sizes[i], 1), sizes[i].degree);
  return product;
}

void set_attribute(Case& c, const std::string& attribute, int member, const Value& value) {
  if (member < 0) return c.attributes.set(attribute, value);
  const Value& sequence = *c.attributes.find(attribute);
  std::vector<Value> items = sequence.items();
  items[member] = value;
  c.attributes.set(attribute, Value::sequence(sequence.kind(), std::move(items)));
}

bool is_free_input(const Case& c, std::size_t tensor) {
  const auto is_unknown = [](std::int64_t dim) { return dim < 0; };
  return c.role(tensor) != Role::output && !has_given_values(c, tensor) &&
         std::ranges::none_of(c.tensors[tensor].shape, is_unknown);
}

bool is_axis_attribute(std::string_view attribute) {
  std::string word = to_lower(attribute);
  word.erase(word.find_last_not_of("0123456789") + 1);
  for (const char* axis : {"dim", "dims", "axis", "axes", "start_dim", "end_dim", "perm", "dimension"}) {
    if (word == axis) return true;
  }
  return word.ends_with("_axis");
}

}  // namespace opvet
