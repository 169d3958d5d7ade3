#include "explore/wide/progress.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/hash.h"
#include "explore/family.h"

namespace opvet {
namespace {

constexpr double kWeightOfAKey = 3000;
constexpr double kWeightOfAWidth = 30;
constexpr double kWeightOfABuild = 4;
constexpr double kWeightOfAField = 0.5;
constexpr double kWeightOfAnOutcome = 0.25;
constexpr std::size_t kMostFields = 96;
constexpr std::uint32_t kExactBelow = 9;

// Modes and counts of passes are small. Of a length, the rough size and whether it is whole blocks matter.
std::uint64_t magnitude_of(std::uint32_t field) {
  if (field < kExactBelow) return field;
  return kExactBelow + 2 * (std::bit_width(field) / 2) + (field % 8 == 0 ? 1 : 0);
}

// A tiling's branches alone are not worth a row each.
Features telling_features(const Coverage& coverage) {
  return features_of(coverage, {.host_branches = false});
}

}  // namespace

std::uint64_t hash_of_outcome(std::uint64_t place, unsigned outcome) { return substream(place, outcome); }

std::vector<Sign> signs_of(const Case& c, const Sighting& sighting) {
  std::vector<Sign> signs;
  for (const std::uint64_t feature : sighting.code) signs.push_back({feature, kWeightOfABranch});
  if (!sighting.is_accepted) return signs;
  const std::uint64_t key = sighting.tiling ? sighting.tiling->key : 0;
  const auto add = [&](std::string_view kind, std::uint64_t value, double weight) {
    signs.push_back({substream(hash64(kind, key), value), weight});
  };
  add("key", 0, kWeightOfAKey);
  add("build", build_of(c, sighting.tiling), kWeightOfABuild);
  for (const Slot& slot : c.slots) {
    const std::size_t number = &slot - c.slots.data();
    add("presence", substream(number, std::min<std::size_t>(slot.count, 3)), kWeightOfAWidth);
    if (slot.count == 0) continue;
    const DType dtype = c.tensors[slot.first].dtype;
    add("width", substream(number, 2 * size_of(dtype) + (is_floating(dtype) ? 1 : 0)), kWeightOfAWidth / 2);
  }
  for (const auto& [place, met] : sighting.comparisons)
    signs.push_back({hash_of_outcome(place, met.outcomes), kWeightOfAnOutcome});
  if (!sighting.tiling) return signs;
  add("cores", std::min<std::uint32_t>(sighting.tiling->cores, 3), kWeightOfABranch);
  const std::vector<unsigned char>& data = sighting.tiling->data;
  for (std::size_t index = 0; index < std::min(data.size() / sizeof(std::uint32_t), kMostFields); ++index) {
    std::uint32_t field = 0;
    std::memcpy(&field, &data[index * sizeof(field)], sizeof(field));
    add("field", substream(index, magnitude_of(field)), kWeightOfAField);
  }
  return signs;
}

bool Progress::add(const Coverage& coverage, std::uint64_t build) {
  const std::size_t known = reached_.size();
  reached_.merge(telling_features(coverage));
  const bool is_first = reached_.size() > known;
  const auto [left, is_new_build] = left_.try_emplace(build);
  if (is_new_build) left->second = features_of(coverage, {.host = false, .count = Count::missed});
  if (!is_first && !is_new_build) return false;
  add_coverage(total_, coverage);
  for (auto& [own, features] : left_)
    std::erase_if(features, [&](std::uint64_t feature) { return reached_.contains(feature); });
  return is_first;
}

std::optional<std::size_t> Progress::left_in(std::uint64_t build) const {
  const auto left = left_.find(build);
  return left == left_.end() ? std::nullopt : std::optional(left->second.size());
}

bool Progress::has_lines_left() const {
  return std::ranges::any_of(total_, [](const auto& entry) {
    const Share lines = entry.second.line_share(true);
    return lines.reached < lines.all;
  });
}

}  // namespace opvet
