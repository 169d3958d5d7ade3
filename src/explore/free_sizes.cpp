#include "explore/free_sizes.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "explore/example/axis_ties.h"
#include "explore/example/oracle.h"

namespace opvet {
namespace {

constexpr double kMostUsualWork = 1 << 15;
constexpr std::int64_t kUsualSize = 32;
constexpr std::size_t kMostPlacesToPair = 8;
constexpr std::int64_t kFarthestEdge = 1 << 20;
constexpr std::size_t kMostEdges = 16;

using Places = std::vector<SizePlace>;

bool is_axis(const SizePlace& place) { return place.attribute.empty(); }

int most_in_one_tensor(const Places& places) {
  std::map<std::size_t, int> counts;
  int most = 1;
  for (const SizePlace& place : places) most = is_axis(place) ? std::max(most, ++counts[place.tensor]) : most;
  return most;
}

Places without(Places places, const Places& part) {
  std::erase_if(places, [&](const SizePlace& place) { return std::ranges::count(part, place) > 0; });
  return places;
}

class SizeSurvey {
 public:
  SizeSurvey(const Laboratory& laboratory, Family& family) : laboratory_(laboratory), family_(family) {}

  void from_dims(std::vector<std::string>& declined) {
    family_.sizes = equal_dims(family_.row);
    for (std::size_t i = 0; i < family_.sizes.size(); ++i) {
      Places axes = family_.sizes[i].places;
      std::erase_if(axes, std::not_fn(is_axis));
      if (axes != family_.sizes[i].places && moves_alone(i, axes)) family_.sizes[i].places = axes;
    }
    tie_quotients();
    make_usual_small();
    keep_movable(declined);
    for (std::size_t i = 0, tied = family_.sizes.size(); i < tied; ++i) untie(i);
    for (FreeSize& size : family_.sizes) size.degree = most_in_one_tensor(size.places);
    for (std::size_t i = 0; i < family_.sizes.size(); ++i) allow_partial_groups(i, declined);
  }

  void from_parameters(const Space& space) {
    for (const Space::Parameter& parameter : space.parameters) {
      const Value* value = family_.row.attributes.find(parameter.name);
      const SizePlace place{.attribute = parameter.name};
      const auto has_place = [&](const FreeSize& size) { return std::ranges::count(size.places, place) > 0; };
      if (parameter.kind == Space::Parameter::Kind::size && value != nullptr && value->is_number() &&
          std::ranges::none_of(family_.sizes, has_place)) {
        family_.sizes.push_back({{place}, value->as_int64(), value->as_int64()});
      }
    }
    if (!space.tensors_follow_parameters) return;
    make_usual_small();
    for (std::size_t i = 0; i < family_.sizes.size(); ++i) {
      const auto bytes_at = [&](std::int64_t value) {
        const auto bound = bind_case(laboratory_.worker, family_.make_case(with_size(i, value)));
        return bound ? bound->c.tensor_bytes() : 1;
      };
      if (bytes_at(1024) > 8 * bytes_at(256)) family_.sizes[i].degree = 2;
    }
  }

  void find_edges() {
    if (path_at(family_.usual_point()).empty()) return;
    for (std::size_t i = 0; i < family_.sizes.size(); ++i) {
      const auto path = [&](std::int64_t value) { return path_at(with_size(i, value)); };
      std::vector<std::int64_t>& edges = family_.sizes[i].edges;
      for (std::int64_t start = 1; std::pow(start, family_.sizes[i].degree) < kFarthestEdge; start *= 4) {
        std::int64_t below = start;
        std::int64_t above = 4 * start;
        const std::string first = path(below);
        if (first.empty() || first == path(above) || edges.size() >= kMostEdges) continue;
        while (above - below > 1) {
          const std::int64_t middle = std::midpoint(below, above);
          (path(middle) == first ? below : above) = middle;
        }
        edges.insert(edges.end(), {above, below});
      }
    }
  }

 private:
  Point with_size(std::size_t index, std::int64_t value) const {
    Point point = family_.usual_point();
    point.sizes[index] = value;
    return point;
  }

  std::string path_at(const Point& point) const {
    if (laboratory_.out_of_time()) return {};
    const auto bound = bind_case(laboratory_.worker, family_.make_case(point), true);
    return bound ? bound->path : "";
  }

  bool is_taken(const Point& point) {
    if (laboratory_.out_of_time()) return false;
    const Attempt attempt = laboratory_.run(point);
    if (attempt.refused()) refusal_ = attempt.record.findings[0].message;
    return !attempt.rejected() && !attempt.refused();
  }

  // A dim of 1 that is broadcast can take the size that it is broadcast to, without being free.
  std::int64_t unlike_any_size() const {
    std::int64_t value = 2;
    while (std::ranges::count(family_.sizes, value, &FreeSize::usual) > 0) ++value;
    return value;
  }

  // Halving and doubling keep what divides a size.
  bool moves(std::size_t index) {
    const std::int64_t usual = family_.sizes[index].usual;
    if (usual == 1) return is_taken(with_size(index, unlike_any_size()));
    return (usual >= 4 && usual % 2 == 0 && is_taken(with_size(index, usual / 2))) ||
           is_taken(with_size(index, std::max<std::int64_t>(2 * usual, 2)));
  }

  // Makes `part` of a size's places a size of their own, the last.
  void split_off(std::size_t index, const Places& part) {
    FreeSize alone = family_.sizes[index];
    alone.places = part;
    family_.sizes[index].places = without(family_.sizes[index].places, part);
    family_.sizes.push_back(std::move(alone));
  }

  bool moves_alone(std::size_t index, const Places& part) {
    const std::vector<FreeSize> before = family_.sizes;
    split_off(index, part);
    const bool moved = moves(before.size());
    family_.sizes = before;
    return moved;
  }

  void make_usual_small() {
    const auto adopt_if_taken = [&](const Point& point) {
      if (point.sizes == family_.usual_point().sizes || !is_taken(point)) return false;
      for (std::size_t i = 0; i < point.sizes.size(); ++i) family_.sizes[i].usual = point.sizes[i];
      return true;
    };
    for (FreeSize& size : family_.sizes) size.degree = most_in_one_tensor(size.places);
    Point small = family_.usual_point();
    if (family_.work(small) <= kMostUsualWork) return;
    for (std::int64_t& size : small.sizes) size = std::min(size, kUsualSize);
    if (adopt_if_taken(small)) return;
    for (std::size_t i = 0; i < small.sizes.size(); ++i) adopt_if_taken(with_size(i, small.sizes[i]));
  }

  // The sizes as multiples of one.
  static FreeSize joined(const std::vector<FreeSize>& parts) {
    FreeSize joint;
    for (const FreeSize& size : parts) joint.usual = joint.stated = std::gcd(joint.stated, size.stated);
    for (const FreeSize& size : parts) {
      for (const SizePlace& place : size.places)
        joint.places.emplace_back(place).factor *= size.stated / joint.stated;
    }
    return joint;
  }

  bool reference_takes(const Point& point) const {
    return !laboratory_.out_of_time() && Oracle(laboratory_.worker, family_.make_case(point)).answer();
  }

  // A reference may take more scales than there are groups, where a kernel counts on the number.
  bool counts_groups_of(std::size_t count, std::size_t whole) const {
    const std::int64_t groups = family_.sizes[count].stated;
    const std::int64_t length = family_.sizes[whole].stated;
    if (groups < 2 || length <= groups || length % groups != 0) return false;
    Point fewer = with_size(count, groups / 2);
    fewer.sizes[whole] = length / groups * (groups / 2);
    return reference_takes(fewer) && !reference_takes(with_size(whole, length + length / groups));
  }

  void tie_quotients() {
    std::vector<FreeSize>& sizes = family_.sizes;
    for (std::size_t count = 0; count < sizes.size(); ++count) {
      const std::int64_t groups = sizes[count].stated;
      const auto is_multiple = [&](const FreeSize& size) {
        return size.stated > groups && size.stated % groups == 0;
      };
      if (groups < 2 || std::ranges::none_of(sizes, is_multiple) ||
          reference_takes(with_size(count, groups / 2)))
        continue;
      for (std::size_t whole = 0; whole < sizes.size(); ++whole) {
        if (!counts_groups_of(count, whole)) continue;
        sizes[count] = joined({sizes[count], sizes[whole]});
        sizes.erase(sizes.begin() + static_cast<std::ptrdiff_t>(whole));
        count -= whole < count ? 1 : 0;
        break;
      }
    }
  }

  bool adopt_if_it_moves(FreeSize size) {
    family_.sizes.push_back(std::move(size));
    const bool moved = moves(family_.sizes.size() - 1);
    if (!moved) family_.sizes.pop_back();
    return moved;
  }

  // Sizes that cannot move alone may move in proportion, as a gate's input and output do.
  void join_stuck(std::vector<FreeSize>& stuck) {
    if (stuck.size() > 2 && adopt_if_it_moves(joined(stuck))) return stuck.clear();
    for (std::size_t first = 0; first < stuck.size(); ++first) {
      for (std::size_t second = first + 1; second < stuck.size(); ++second) {
        if (!adopt_if_it_moves(joined({stuck[first], stuck[second]}))) continue;
        stuck.erase(stuck.begin() + static_cast<std::ptrdiff_t>(second));
        stuck.erase(stuck.begin() + static_cast<std::ptrdiff_t>(first));
        return join_stuck(stuck);
      }
    }
  }

  // Where every input has one element, the last few may be scalars, as an optimiser's rates are.
  std::optional<FreeSize> leading_part(std::size_t index) {
    const FreeSize whole = family_.sizes[index];
    if (!family_.row.traits().from_source || family_.sizes.size() != 1 || whole.stated != 1)
      return std::nullopt;
    std::optional<FreeSize> found;
    Places& places = family_.sizes[index].places;
    while (!found && places.front().tensor != places.back().tensor && !laboratory_.out_of_time()) {
      std::erase_if(places,
                    [last = places.back().tensor](const SizePlace& one) { return one.tensor == last; });
      const Record record = laboratory_.run(with_size(index, unlike_any_size())).record;
      if (record.status == Status::pass && record.values_checked) found = family_.sizes[index];
    }
    family_.sizes[index] = whole;
    return found;
  }

  void keep_movable(std::vector<std::string>& declined) {
    const std::vector<FreeSize> all = family_.sizes;
    std::vector<FreeSize> movable;
    std::vector<FreeSize> stuck;
    std::map<std::int64_t, std::string> refusals;
    for (std::size_t i = 0; i < all.size(); ++i) {
      refusal_.clear();
      if (moves(i)) {
        movable.push_back(all[i]);
      } else if (all[i].stated > 1) {
        stuck.push_back(all[i]);
        refusals[all[i].stated] = refusal_;
      } else if (std::optional<FreeSize> leading = leading_part(i)) {
        movable.push_back(std::move(*leading));
      } else if (!refusal_.empty()) {
        declined.push_back(fmt::format("another size than {} ({})", all[i].stated, refusal_));
      }
    }
    family_.sizes = movable;
    join_stuck(stuck);
    for (const FreeSize& size : stuck) {
      const std::string& refusal = refusals[size.stated];
      declined.push_back(fmt::format("another size than {} ({})", size.stated,
                                     refusal.empty() ? "the reference rejects it" : refusal));
    }
  }

  // Sizes in proportion become a length and its count of groups, if the last group may be a partial one.
  void allow_partial_groups(std::size_t index, std::vector<std::string>& declined) {
    const FreeSize whole_groups = family_.sizes[index];
    const std::int64_t group = std::ranges::max(whole_groups.places, {}, &SizePlace::factor).factor;
    if (group == 1 || std::ranges::any_of(whole_groups.places,
                                          [&](const SizePlace& place) { return group % place.factor != 0; }))
      return;
    FreeSize& size = family_.sizes[index];
    size.stated *= group;
    size.usual *= group;
    for (SizePlace& place : size.places) place.divisor = group / std::exchange(place.factor, 1);
    refusal_.clear();
    for (const bool rounds_up : {true, false}) {
      for (SizePlace& place : size.places) place.rounds_up = rounds_up;
      if (is_taken(with_size(index, size.usual + 1))) return;
    }
    size = whole_groups;
    if (!refusal_.empty()) declined.push_back(fmt::format("a partial group of {} ({})", group, refusal_));
  }

  // The same axis of every tensor, counted from the last; then each place, and each pair.
  std::vector<Places> parts_of(const Places& places) const {
    std::map<std::int64_t, Places> by_axis;
    for (const SizePlace& place : places) {
      if (is_axis(place))
        by_axis[std::ssize(family_.row.tensors[place.tensor].shape) - place.position].push_back(place);
    }
    std::vector<Places> parts;
    parts.reserve(by_axis.size());
    for (const auto& entry : by_axis) parts.push_back(entry.second);
    if (places.size() > kMostPlacesToPair) return parts;
    for (const SizePlace& place : places) parts.push_back({place});
    for (std::size_t first = 0; first < places.size(); ++first) {
      for (std::size_t second = first + 1; second < places.size(); ++second)
        parts.push_back({places[first], places[second]});
    }
    return parts;
  }

  // A square row would otherwise never give an oblong case.
  void untie(std::size_t index) {
    // A dim of 1 moves alone by broadcasting, which says nothing of what it is tied to.
    if (family_.sizes[index].stated < 2) return;
    for (const Places& part : parts_of(family_.sizes[index].places)) {
      const Places left = family_.sizes[index].places;
      if (most_in_one_tensor(left) == 1) return;
      const Places rest = without(left, part);
      if (most_in_one_tensor(part) == 1 && rest.size() + part.size() == left.size() &&
          moves_alone(index, part) && moves_alone(index, rest)) {
        split_off(index, part);
      }
    }
  }

  const Laboratory& laboratory_;
  Family& family_;
  std::string refusal_;
};

}  // namespace

std::vector<FreeSize> equal_dims(const Case& row) {
  std::vector<FreeSize> sizes;
  const auto of_value = [&](std::int64_t value) {
    return std::ranges::find(sizes, value, &FreeSize::stated);
  };
  const std::vector<AxisTie> ties = axis_ties(row);
  for (std::size_t i = 0; i < row.tensors.size(); ++i) {
    const Shape& shape = row.tensors[i].shape;
    for (int axis = 0; axis < std::ssize(shape) && is_free_input(row, i); ++axis) {
      if (shape[axis] == 1 && std::ranges::count(ties, i, &AxisTie::input) > 0) continue;
      const std::optional<Structure>& structure = row.tensors[i].structure;
      const bool ends_segments = structure && structure->kind == Structure::Kind::offsets &&
                                 axis + 1 == std::ssize(shape) && shape[axis] > 0;
      const std::int64_t value = shape[axis] - (ends_segments ? 1 : 0);
      if (of_value(value) == sizes.end()) sizes.push_back({{}, value, value});
      of_value(value)->places.push_back({.tensor = i, .position = axis, .plus = shape[axis] - value});
    }
  }
  for (std::size_t i = 0; i < row.attributes.keys().size(); ++i) {
    const std::string& attribute = row.attributes.keys()[i].as_text();
    const auto add = [&](const Value& value, int member) {
      if (value.kind() != Value::Kind::integer || value.as_integer() < 2 || value.as_number() > 0x1p40)
        return;
      if (const auto size = of_value(value.as_int64()); size != sizes.end())
        size->places.push_back({.attribute = attribute, .position = member});
    };
    const Value& value = row.attributes.items()[i];
    if (is_axis_attribute(attribute) || is_ceiling(row, attribute)) continue;
    add(value, -1);
    for (int member = 0; value.is_sequence() && member < std::ssize(value.items()); ++member)
      add(value.items()[member], member);
  }
  for (FreeSize& size : sizes) size.degree = most_in_one_tensor(size.places);
  return sizes;
}

void find_free_sizes(const Laboratory& laboratory, const Space& space, Family& family,
                     std::vector<std::string>& declined) {
  SizeSurvey survey(laboratory, family);
  if (!space.tensors_follow_parameters) survey.from_dims(declined);
  survey.from_parameters(space);
}

void find_size_edges(const Laboratory& laboratory, Family& family) {
  SizeSurvey(laboratory, family).find_edges();
}

}  // namespace opvet
