#include "explore/wide/changes.h"

#include <array>

namespace opvet {
namespace {

constexpr int kMostTriesOfAChange = 12;
constexpr auto kWeightedChanges = std::to_array<std::pair<Change, int>>({{change_dim, 24},
                                                                         {aim_at_comparison, 20},
                                                                         {change_integer, 14},
                                                                         {change_attribute, 10},
                                                                         {change_dtypes, 8},
                                                                         {change_optionals, 8},
                                                                         {change_cores, 4},
                                                                         {add_or_drop_axis, 4},
                                                                         {derive_shape, 3},
                                                                         {change_list_length, 2},
                                                                         {reorder_axes, 2},
                                                                         {switch_determinism, 1}});

constexpr auto kRepairs =
    std::to_array<Change>({derive_shape, derive_shape, derive_shape, aim_at_comparison, aim_at_comparison,
                           change_optionals, change_attribute, change_dtypes});

Change drawn_change(Random& random) {
  int total = 0;
  for (const auto& [change, weight] : kWeightedChanges) total += weight;
  std::int64_t lot = random.below(total);
  for (const auto& [change, weight] : kWeightedChanges) {
    lot -= weight;
    if (lot < 0) return change;
  }
  return change_dim;
}

}  // namespace

bool change_at_random(Variant& variant, const ChangeSources& sources) {
  bool changed = false;
  for (int tries = 0; tries < kMostTriesOfAChange; ++tries) {
    if (!drawn_change(sources.random)(variant, sources)) continue;
    changed = true;
    if (sources.random.chance(0.55)) break;
  }
  return changed;
}

bool repair_at_random(Variant& variant, const ChangeSources& sources) {
  return sources.random.pick(kRepairs)(variant, sources);
}

}  // namespace opvet
