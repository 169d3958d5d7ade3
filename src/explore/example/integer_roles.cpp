#include "explore/example/integer_roles.h"

#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "explore/example/patterns.h"
#include "explore/family.h"
#include "inputs/structured.h"

namespace opvet {
namespace {

using Extent = std::vector<Structure::Factor>;

constexpr std::size_t kMostExtentsAsked = 12;
// Values that are this unlikely to differ by chance were made to differ.
constexpr double kUnlikely = 0.01;
constexpr double kSummingError = 1e-4;

// The extent that an integer input counts within.
struct Limit {
  double value = 0;
  bool inclusive = false;  // Lengths reach it, and indices stop short of it.
};

// Whether no value stands twice in any stretch of `length`.
bool differ_within(const std::vector<double>& values, std::int64_t length,
                   std::optional<std::int64_t> sentinel) {
  std::set<double> seen;
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    if (i % length == 0) seen.clear();
    if (values[i] != sentinel && !seen.insert(values[i]).second) return false;
  }
  return true;
}

class IntegerReader {
 public:
  IntegerReader(const Case& c, std::size_t tensor, const Oracle& example)
      : case_(c),
        tensor_(tensor),
        example_(example),
        sample_(example.inputs[tensor]),
        shape_(sample_.tensor.shape),
        name_(c.slots[c.tensors[tensor].slot].name) {}

  std::optional<Structure> read() {
    if (!read_values()) return std::nullopt;
    find_extents();
    const bool is_vector = shape_.size() == 1 && sample_.count > 1 && !sentinel_;
    if (is_vector && values_[0] == 0 && most_ > 1 && sample_.all_steps(std::less_equal()) &&
        extents_.contains(most_) && !is_own_count())
      return of_kind(Kind::offsets, {most_});

    answers_ = !extents_.empty() && example_.answer();
    choose_probed();
    const double sum = std::accumulate(values_.begin(), values_.end(), 0.0);
    const bool adds_up = is_vector && extents_.contains(sum) && !is_consecutive();
    if (adds_up && answers_ && !answer_with(values_[probed_] + 1) && !answer_with(values_[probed_] - 1))
      return of_kind(Kind::counts, {sum});
    std::optional<Limit> limit = limit_by_reference();
    if (adds_up && (!limit || limit->value >= sum) && (!limit || limit->inclusive || saturates_) &&
        !is_named_index())
      return of_kind(Kind::counts, {sum});
    if (!limit) limit = limit_by_name();
    if (limit && limit->inclusive) return of_kind(Kind::lengths, *limit);
    if (is_positions(limit.has_value())) {
      Structure positions = limit ? of_kind(Kind::positions, *limit) : Structure{.kind = Kind::positions};
      if (!sample_.all([&](std::int64_t flat) {
            return values_[flat] == static_cast<double>(flat % sample_.columns);
          }))
        positions.edge = Structure::Edge::late;
      return positions;
    }
    return limit ? std::optional(indices(*limit)) : std::nullopt;
  }

 private:
  using Kind = Structure::Kind;

  // False for data: several negative values are no sentinel.
  bool read_values() {
    for (const auto& [attribute, value] : case_.attributes.as_fields()) {
      const auto differs = [&, own = value](std::int64_t flat) { return sample_[flat] != own->as_number(); };
      if (names_sentinel(attribute, *value) && !sample_.all(differs)) sentinel_ = value->as_int64();
    }
    const bool usable = sample_.all([&](std::int64_t flat) {
      const double value = values_.emplace_back(sample_[flat]);
      if (value < 0 && !sentinel_) sentinel_ = static_cast<std::int64_t>(value);
      if (value != sentinel_) most_ = std::max(most_, value);
      return value >= 0 || value == sentinel_;
    });
    return usable && most_ >= 0;
  }

  const Shape& shape_at(const Structure::Factor& factor) const {
    return case_.tensors[case_.slots[factor.slot].first].shape;
  }

  // Each dim and integer attribute, and the products that a paged cache has.
  void find_extents() {
    const auto add = [&](const Extent& extent) {
      if (const double value = extent_in(case_, extent).value_or(0); value >= std::max(most_, 2.0))
        extents_[value].push_back(extent);
    };
    std::vector<std::size_t> others;
    for (const Slot& slot : case_.slots) {
      if (slot.count > 0 && slot.first != tensor_ && slot.role != Role::output)
        others.push_back(case_.tensors[slot.first].slot);
    }
    for (const std::size_t slot : others) {
      const Shape& shape = shape_at({slot});
      for (std::size_t axis = 0; axis < shape.size(); ++axis) add({{slot, axis}});
      if (shape.size() < 3) continue;
      if (shape[0] > 1 && shape[1] > 1) add({{slot, 0}, {slot, 1}});
      for (const std::size_t table : others) {
        const TensorSpec& spec = case_.tensors[case_.slots[table].first];
        if (!is_integral(spec.dtype) || spec.shape.size() != 2 || spec.shape[0] == shape[0]) continue;
        for (std::size_t axis = 1; axis < shape.size(); ++axis) add({{table, 1}, {slot, axis}});
      }
    }
    for (const auto& [attribute, value] : case_.attributes.as_fields()) {
      if (!is_axis_attribute(attribute) && !names_sentinel(attribute, *value))
        add({{.attribute = attribute}});
    }
  }

  // Of equal extents, the likeliest has the lowest of these.
  std::size_t oddness(const Extent& extent, bool for_lengths) const {
    const Structure::Factor& first = extent[0];
    if (!first.attribute.empty()) return 100;
    const bool is_paged = extent.size() == 2 && extent[0].slot != extent[1].slot;
    if (is_paged) return for_lengths ? 0 : 90;
    const bool shares_batch = !shape_.empty() && shape_at(first)[0] == shape_[0];
    if (shares_batch && first.axis == 0) return 50;
    return 1 + first.axis + (for_lengths && !shares_batch ? 10 : 0) + (extent.size() > 1 ? 20 : 0);
  }

  Structure of_kind(Kind kind, Limit limit) const {
    const auto by_oddness = [&](const Extent& extent) { return oddness(extent, limit.inclusive); };
    return {.kind = kind, .extent = std::ranges::min(extents_.at(limit.value), {}, by_oddness)};
  }

  bool is_named_index() const {
    return mentions(name_, {"idx", "index", "indices", "ids", "label", "target", "slot", "table", "class"});
  }
  bool is_named_length() const { return mentions(name_, {"len", "size", "count"}); }
  bool is_consecutive() const {
    return sample_.columns > 2 &&
           sample_.all_steps([](double before, double after) { return after == before + 1; });
  }
  // 0, 1, 2, ... ends at a dim only by chance, unless its name says that each segment has one element.
  bool is_own_count() const {
    return (is_consecutive() || is_named_index()) && !mentions(name_, {"cu_", "offset", "ptr", "start"});
  }

  bool is_positions(bool has_limit) const {
    const bool beside_reals = !std::ranges::all_of(case_.tensors, is_integral, &TensorSpec::dtype);
    const bool rows_alike = sample_.count > sample_.columns && values_[0] == values_[sample_.columns];
    return is_consecutive() && !sentinel_ &&
           (mentions(name_, {"pos"}) || (has_limit ? rows_alike : beside_reals));
  }

  // The first that is no sentinel, unless the reference only looks at later ones, as a shifted loss does.
  void choose_probed() {
    const auto is_index = [&](double one) { return one != sentinel_; };
    const std::int64_t first = probed_ = std::ranges::find_if(values_, is_index) - values_.begin();
    if (!answers_) return;
    const double beyond = extents_.rbegin()->first + 1;
    const std::optional<Tensors> with_first = answer_with(beyond);
    if (!with_first) return;
    probed_ = values_.rend() - std::find_if(values_.rbegin(), values_.rend(), is_index) - 1;
    if (probed_ != first && answer_with(beyond)) probed_ = first;
  }

  std::optional<Tensors> answer_with(double value) const {
    return example_.answer(example_.inputs_with(
        tensor_, [&](std::int64_t flat) { return flat == probed_ ? std::optional(value) : std::nullopt; }));
  }

  // Past its extent a value is rejected, or no longer changes the result.
  std::optional<Limit> limit_by_reference() {
    std::size_t asked = 0;
    for (const double extent : std::views::keys(extents_)) {
      if (!answers_ || ++asked > kMostExtentsAsked) break;
      const std::optional<Tensors> at = answer_with(extent);
      const std::optional<Tensors> below = answer_with(extent - 1);
      if (!at && extent > most_ && (below || extent - 1 == most_)) return Limit{extent};
      if (!at || !below) continue;
      const std::optional<Tensors> above = answer_with(extent + 1);
      // Where the next number is an extent too, it is that one which the rejection shows.
      if (!above && !sentinel_ && (!extents_.contains(extent + 1) || is_named_length()))
        return Limit{extent, true};
      saturates_ = above && agree(*at, *above) && !agree(*at, *below);
      if (saturates_)
        return Limit{extent, !sentinel_ && (extent == most_ ||
                                            (shape_.size() < 2 && !is_named_index() && has_no_zero()) ||
                                            is_named_length())};
    }
    return std::nullopt;
  }

  bool has_no_zero() const { return std::ranges::count(values_, 0) == 0; }

  std::optional<Limit> limit_by_name() const {
    const bool lengths = mentions(name_, {"len"}) && !sentinel_;
    for (const auto& [value, extents] : extents_) {
      const auto is_plain = [&](const Extent& extent) { return oddness(extent, lengths) < 20; };
      if (std::ranges::any_of(extents, is_plain) && (lengths || (is_named_index() && value > most_)))
        return Limit{value, lengths};
    }
    return std::nullopt;
  }

  // Reverses the axes that are as long as one of this input's own, but for those of `spared`.
  Tensor reversed(Tensor tensor, const std::function<bool(std::size_t)>& spared) const {
    for (std::size_t axis = 0; axis < tensor.shape.size() && tensor.elements() > 0; ++axis) {
      if (spared(axis) || std::ranges::count(shape_, tensor.shape[axis]) == 0) continue;
      tensor.data += (tensor.shape[axis] - 1) * tensor.strides[axis] * size_of(tensor.dtype);
      tensor.strides[axis] = -tensor.strides[axis];
    }
    return cast(tensor, tensor.dtype);
  }

  // Repeats have one right answer if it does not depend on their order: so in a gather or a sum, not in a
  // store.
  bool repeats_are_defined(const Extent& extent) const {
    if (!answers_ || sample_.count < 2) return false;
    Tensors inputs = example_.inputs_with(tensor_, [&](std::int64_t) { return most_; });
    const std::optional<Tensors> forwards = example_.answer(inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const auto is_indexed = [&](std::size_t axis) {
        return i < case_.tensors.size() &&
               std::ranges::count(extent, Structure::Factor{case_.tensors[i].slot, axis}) > 0;
      };
      if (inputs[i].present()) inputs[i] = reversed(inputs[i], is_indexed);
    }
    const std::optional<Tensors> backwards = example_.answer(inputs);
    return forwards && backwards &&
           std::ranges::equal(*forwards, *backwards, [&](const Tensor& one, const Tensor& other) {
             return agree(one, other, kSummingError) ||
                    agree(one, reversed(other, [](std::size_t) { return false; }), kSummingError);
           });
  }

  Structure indices(Limit limit) const {
    Structure structure = of_kind(Kind::indices, limit);
    // One that only ends rows is padding, which some length says where to expect. Valid indices serve there
    // too.
    const bool only_pads = shape_.size() > 1 && !mentions(name_, {"label", "target"}) &&
                           sample_.all_steps([&](double before, double after) {
                             return before != sentinel_ || after == sentinel_;
                           });
    if (!only_pads) structure.sentinel = sentinel_;
    const auto count = static_cast<double>(sample_.count);
    const auto meant_to_differ = [&](std::int64_t length) {
      if (!differ_within(values_, length, sentinel_)) return false;
      const double pairs = count * static_cast<double>(length - 1) / 2;
      return std::exp(-pairs / limit.value) < kUnlikely || !repeats_are_defined(structure.extent);
    };
    if (meant_to_differ(sample_.count)) {
      structure.kind = Kind::distinct;
    } else if (shape_.size() > 1 && sample_.columns > 1 && meant_to_differ(sample_.columns)) {
      structure.kind = Kind::distinct_in_rows;
    } else if (sample_.columns >= 8 && !sentinel_ && !is_consecutive() &&
               sample_.all_steps(std::less_equal()) && !sample_.all_steps(std::equal_to())) {
      structure.kind = Kind::sorted;
    }
    return structure;
  }

  const Case& case_;
  std::size_t tensor_;
  const Oracle& example_;
  Sample sample_;
  Shape shape_;
  std::string name_;
  std::vector<double> values_;
  std::int64_t probed_ = 0;  // The element that answer_with() replaces.
  double most_ = -1;
  std::optional<std::int64_t> sentinel_;
  std::map<double, std::vector<Extent>> extents_;  // Those that the values fit in, by their value.
  bool answers_ = false;                           // The reference takes the example.
  bool saturates_ = false;
};

}  // namespace

std::optional<Structure> integer_role(const Case& c, std::size_t tensor, const Oracle& example) {
  return IntegerReader(c, tensor, example).read();
}

bool names_ignored_index(const std::string& attribute, const Value& value) {
  return value.kind() == Value::Kind::integer && mentions(attribute, {"ignore"});
}

bool names_sentinel(const std::string& attribute, const Value& value) {
  return names_ignored_index(attribute, value) ||
         (value.kind() == Value::Kind::integer && mentions(attribute, {"pad"}) &&
          mentions(attribute, {"_id"}) && value.as_integer() < 0);
}

}  // namespace opvet
