#include "explore/wide/scout.h"

#include <algorithm>

#include "base/hash.h"
#include "cases/core_count.h"
#include "explore/family.h"
#include "host/process.h"
#include "inputs/generate.h"
#include "inputs/random.h"
#include "run/case_parts.h"
#include "run/trial.h"

namespace opvet {
namespace {

constexpr double kElementsWorthFewerCores = 1 << 18;
constexpr int kMostLooksToShrink = 60;

// One dim after another, the longest first. Returns false when none will go.
bool shrink_a_dim(const Variant& variant, std::set<std::int64_t>& stuck,
                  const std::function<bool(Variant)>& adopt) {
  std::map<std::int64_t, std::pair<std::size_t, std::size_t>, std::greater<>> places;
  for (const std::size_t tensor : free_inputs(variant.c)) {
    const Shape& shape = variant.c.tensors[tensor].shape;
    for (std::size_t axis = 0; axis < shape.size(); ++axis) places.try_emplace(shape[axis], tensor, axis);
  }
  for (const auto& [size, place] : places) {
    if (size < 4 || stuck.contains(size)) continue;
    // Dims that became equal would move together from then on.
    for (std::int64_t less : {size / 16, size / 2}) {
      while (places.contains(less) && less < size) ++less;
      for (const Tie tie : {Tie::equal, Tie::equal_and_attributes, Tie::multiples}) {
        if (less < 2 || less == size) break;
        Variant smaller = variant;
        move_dim(smaller, place.first, place.second, less, tie);
        const bool differs =
            tie == Tie::equal || smaller.c.attributes != variant.c.attributes ||
            (tie == Tie::multiples && (places.contains(2 * size) || places.contains(3 * size)));
        if (differs && adopt(std::move(smaller))) return true;
      }
    }
    stuck.insert(size);
  }
  return false;
}

}  // namespace

Sighting scout(Worker& worker, Variant& variant) {
  WhiteBox::Seen& seen = worker.workspace.white_box.seen = {};
  Case c = variant.c;
  if (variant.infers_outputs) open_output_shapes(c);
  drop_size_bound_options(c);
  c.options.host_only = HostOnly::all;
  Sighting sighting;
  Record trouble;
  record_trouble(trouble, [&] {
    const std::unique_ptr<Call> call = worker.target(c.kind).bind(c);
    sighting.is_accepted = seen.tiling || (!variant.infers_outputs && call->path() != "refused");
  });
  if (interrupted()) throw Interrupted();
  sighting.crashed = seen.host_failed;
  sighting.is_accepted &= !sighting.crashed;
  sighting.tiling = std::move(seen.tiling);
  sighting.code = features_of(seen.coverage);
  sighting.comparisons = std::move(seen.comparisons);
  if (!sighting.is_accepted && !sighting.crashed) return sighting;
  if (!sighting.crashed) c.options.host_only = HostOnly::no;
  variant.c = std::move(c);
  return sighting;
}

std::optional<Variant> variant_of(Worker& worker, const Case& row) {
  if (!row.expect.empty() || row.options.host_only != HostOnly::no || !data_files(row).empty() ||
      !row.problem.empty() || is_blank(row) || !row.options.graph_ops.is_none())
    return std::nullopt;
  Variant stated{.c = row, .infers_outputs = false};
  stated.c.data_seed = data_seed_of(row);
  stated.c.options.probe.clear();
  if (!scout(worker, stated).is_accepted) return std::nullopt;
  Variant inferred{stated.c};
  // Rows give an output that is switched off one element, whatever inference says.
  const auto agree = [](const TensorSpec& own, const TensorSpec& other) {
    return !is_known(own.shape) || element_count(own.shape) == 1 ||
           element_count(own.shape) == element_count(other.shape);
  };
  const bool infers =
      scout(worker, inferred).is_accepted && std::ranges::equal(stated.c.tensors, inferred.c.tensors, agree);
  return infers ? inferred : stated;
}

std::uint64_t build_of(const Case& c, const std::optional<ChosenTiling>& tiling) {
  std::uint64_t hash = tiling ? tiling->key : 0;
  for (const Slot& slot : c.slots) {
    if (slot.count > 0) hash = hash64(name(c.tensors[slot.first].dtype), hash);
  }
  return hash;
}

void drop_idle_guesses(Worker& worker, Variant& variant, const Sighting& sighting) {
  for (const std::string_view guess : {kGuessOfCores, kGuessOfDeterminism}) {
    Variant plain = variant;
    if (plain.guesses.erase(std::string(guess)) == 0 || !sighting.tiling) continue;
    if (guess == kGuessOfCores) {
      plain.c = with_cores(std::move(plain.c), 0);
    } else {
      plain.c.attributes.erase(kDeterminismAttribute);
    }
    const std::optional<ChosenTiling> other = scout(worker, plain).tiling;
    const ChosenTiling& own = *sighting.tiling;
    if (other && other->key == own.key && other->cores == own.cores && other->data == own.data)
      variant = std::move(plain);
  }
}

void make_smaller(Worker& worker, Variant& variant, Sighting& sighting, double elements,
                  const std::function<bool(const Sighting&)>& keeps) {
  int looks = 0;
  const auto adopt = [&](Variant smaller) {
    if (++looks > kMostLooksToShrink) return false;
    Sighting seen = scout(worker, smaller);
    if (!seen.is_accepted || !keeps(seen)) return false;
    variant = std::move(smaller);
    sighting = std::move(seen);
    return true;
  };
  const auto shrink_dims = [&] {
    for (std::set<std::int64_t> stuck; most_elements(variant.c) > elements;) {
      if (!shrink_a_dim(Variant(variant), stuck, adopt)) break;
    }
  };
  shrink_dims();
  if (most_elements(variant.c) <= kElementsWorthFewerCores || stated_cores(variant.c) > 0) return;
  const std::pair on_all_cores(variant, sighting);
  for (const int cores : {1, 4}) {
    looks = 0;
    Variant narrow = variant;
    narrow.c = with_cores(std::move(narrow.c), cores);
    narrow.guesses.insert(kGuessOfCores);
    if (!adopt(std::move(narrow))) continue;
    shrink_dims();
    if (2 * most_elements(variant.c) < most_elements(on_all_cores.first.c)) return;
    std::tie(variant, sighting) = on_all_cores;
  }
}

}  // namespace opvet
