#include "explore/pace.h"

#include <fmt/format.h>

#include <utility>

#include "explore/advice.h"

namespace opvet {
namespace {

constexpr std::int64_t kStepsOfOneCase = 16'000;
constexpr std::int64_t kCallsPerProbeStep = 3;
// Past two tiles of 64. A case this short always runs to its end, so that a hang is not taken for slowness.
constexpr std::int64_t kAlwaysRunSize = 131;
constexpr std::int64_t kAlwaysProbedSize = 9;
// Each axis has only a few long cases.
constexpr std::int64_t kLongCaseFactor = 3;

}  // namespace

std::optional<Attempt> Pace::run_if_quick(const Point& point, const std::string& name,
                                          std::int64_t factor) const {
  InterpretedSteps& steps = laboratory_.worker.workspace.interpreted;
  steps = {.limit = factor * kStepsOfOneCase / (1 + kCallsPerProbeStep * std::ssize(point.steps))};
  Attempt attempt = laboratory_.run(point, name);
  if (std::exchange(steps, {}).exceeded && !attempt.failed()) return std::nullopt;
  return attempt;
}

std::int64_t Pace::steps_at(const Point& point) const {
  InterpretedSteps& steps = laboratory_.worker.workspace.interpreted;
  steps = {};
  laboratory_.run(point);
  return steps.last;
}

bool Pace::is_costly(std::size_t size) {
  const auto [known, is_new] = costly_.try_emplace(size);
  if (is_new) {
    Point point = laboratory_.family.usual_point();
    const std::int64_t usual = steps_at(point);
    point.sizes[size] *= 2;
    known->second = 4 * steps_at(point) > 5 * usual;
  }
  return known->second;
}

// Halves the largest size that costs, or else the largest that is long.
bool Pace::lighten(Point& point, std::optional<std::size_t> aimed, std::int64_t least) {
  for (const bool only_costly : {true, false}) {
    std::int64_t* largest = nullptr;
    for (std::size_t i = 0; i < point.sizes.size(); ++i) {
      std::int64_t& size = point.sizes[i];
      if (i == aimed || size <= least || !(only_costly ? is_costly(i) : size > kAlwaysRunSize)) continue;
      if (largest == nullptr || size > *largest) largest = &size;
    }
    if (largest == nullptr) continue;
    *largest = *largest > 3 ? (*largest / 2) | 1 : *largest - 1;
    return true;
  }
  return false;
}

std::optional<Attempt> Pace::run(Point& point, std::optional<std::size_t> aimed, const std::string& name) {
  const bool is_long = aimed && point.sizes[*aimed] > kAlwaysRunSize;
  do {
    if (std::optional<Attempt> attempt = run_if_quick(point, name)) return attempt;
  } while (lighten(point, aimed, is_long ? 1 : 2));
  // The probes have their turn on cases that are cheaper.
  if (is_long || (aimed && point.sizes[*aimed] > kAlwaysProbedSize && is_costly(*aimed))) point.steps.clear();
  if (!is_long) return laboratory_.run(point, name);
  if (std::optional<Attempt> attempt = run_if_quick(point, name, kLongCaseFactor)) return attempt;
  untold_[*aimed] = point.sizes[*aimed];
  return std::nullopt;
}

void Pace::add_warnings(Record& record) {
  const Family& family = laboratory_.family;
  for (const auto& [size, value] : std::exchange(untold_, {})) {
    record.warnings.push_back(
        fmt::format("sizes of {} from {} on were not explored, since Triton's interpreter would be slow",
                    place_name(family.row, family.sizes[size].places.at(0)), value));
  }
}

}  // namespace opvet
