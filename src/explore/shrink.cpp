#include "explore/shrink.h"

#include <algorithm>
#include <numeric>

namespace opvet {
namespace {

// Faults come and go with the size, so small sizes are all tried.
constexpr std::int64_t kAllSizesBelow = 144;
constexpr std::int64_t kSizesNearEdge = 16;
// Only host-only cases are larger, and a power of two says enough about an overflow.
constexpr std::int64_t kMostExactSize = 1 << 30;
constexpr int kMostRuns = 3000;
constexpr int kMostHangs = 4;
constexpr int kMostRounds = 3;
constexpr double kMostSeconds = 120;
// Past this many operations of an interpreter in one call, sizes are tried sparsely.
constexpr std::int64_t kMostStepsToScan = 3000;

class Shrinker {
 public:
  Shrinker(const Laboratory& laboratory, Point failing, const Attempt& failure)
      : best(std::move(failing)), laboratory_(laboratory), failure_(failure) {}

  // Takes the point if it shows the fault.
  bool adopt(const Point& point) {
    if (++runs_ > kMostRuns || hangs_ >= kMostHangs ||
        seconds_ > std::min(kMostSeconds, laboratory_.allowed_seconds()))
      return false;
    const Attempt attempt = laboratory_.run(point);
    seconds_ += attempt.seconds;
    is_slow_ = laboratory_.worker.workspace.interpreted.last > kMostStepsToScan;
    if (!attempt.failed()) return false;
    if (attempt.kind() == FindingKind::timeout) ++hangs_;
    if (attempt.kind() != failure_.kind() || attempt.crash_site() != failure_.crash_site()) return false;
    const std::optional<std::size_t> output = failure_.record.findings.front().output;
    if (output && std::ranges::count(attempt.record.findings, output, &Finding::output) == 0) return false;
    best = point;
    return true;
  }

  void drop_steps() {
    Point plain = best;
    plain.steps.clear();
    if (!best.steps.empty()) adopt(plain);
  }

  void restore_options() {
    for (std::size_t i = 0; i < best.options.size(); ++i) {
      Point point = best;
      if (std::exchange(point.options[i], 0) != 0) adopt(point);
    }
  }

  void shrink_sizes() {
    std::vector<std::size_t> order(best.sizes.size());
    std::iota(order.begin(), order.end(), 0);
    // What does not matter goes first, which makes every later run cheap.
    for (const std::size_t i : order) {
      if (best.sizes[i] != 1) adopt_size(i, 1);
    }
    std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return best.sizes[i]; });
    for (const std::size_t i : order) shrink_size(i);
  }

  Point best;

 private:
  bool adopt_size(std::size_t index, std::int64_t value) {
    Point point = best;
    point.sizes[index] = value;
    return value < best.sizes[index] || best.sizes[index] == 0 ? adopt(point) : false;
  }

  bool adopt_first(std::size_t index, std::int64_t from, std::int64_t to) {
    for (std::int64_t value = from; value < std::min(to, best.sizes[index]); ++value) {
      if (adopt_size(index, value)) return true;
      if (is_slow_) value = std::max(value, std::min(2 * value - 2, to - 2));
    }
    return false;
  }

  void shrink_size(std::size_t index) {
    const std::int64_t& size = best.sizes[index];
    if (size > kMostExactSize) {
      for (std::int64_t half = 1; half <= size / 2 && !adopt_size(index, 2 * half);) half *= 2;
      if (size > kMostExactSize) return;
    }
    if (adopt_first(index, 2, kAllSizesBelow) || size <= kAllSizesBelow) return;
    std::int64_t passing = kAllSizesBelow - 1;
    for (std::int64_t half = 128; half <= size / 2; half *= 2) {
      const std::int64_t power = 2 * half;
      // The last keeps the remainder that the failing size has.
      if (adopt_first(index, power - 1, power + 2) || adopt_size(index, half + size % half)) break;
      passing = std::min(power + 1, size - 1);
    }
    // Of two neighbours, one has a tail.
    while (size - passing > (is_slow_ ? size / 4 : kSizesNearEdge)) {
      const std::int64_t middle = std::midpoint(passing, size);
      if (!adopt_first(index, middle, middle + 2)) passing = middle + 1;
    }
    if (!is_slow_) adopt_first(index, size - 2 * kSizesNearEdge, size);
  }

  const Laboratory& laboratory_;
  const Attempt& failure_;
  int runs_ = 0;
  int hangs_ = 0;
  double seconds_ = 0;
  bool is_slow_ = false;
};

}  // namespace

Point shrink(const Laboratory& laboratory, Point failing, const Attempt& failure,
             const std::string& spare_step) {
  Shrinker shrinker(laboratory, std::move(failing), failure);
  shrinker.drop_steps();
  if (shrinker.best.steps.empty() && failure.kind() == FindingKind::value && !spare_step.empty())
    shrinker.best.steps = {spare_step};
  for (int round = 0; round < kMostRounds; ++round) {
    shrinker.restore_options();
    const std::vector<std::int64_t> before = shrinker.best.sizes;
    shrinker.shrink_sizes();
    const auto is_left = [](std::int64_t size) { return size > 1; };
    if (shrinker.best.sizes == before) break;
    if (std::ranges::count_if(shrinker.best.sizes, is_left) > 1) continue;
    shrinker.restore_options();
    break;
  }
  shrinker.drop_steps();
  return shrinker.best;
}

}  // namespace opvet
