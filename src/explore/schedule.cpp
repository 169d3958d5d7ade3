#include "explore/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "run/probes/probes.h"
#include "run/probes/values.h"

namespace opvet {
namespace {

// Long ones ascend, so that a slow one can rule out the rest. 0 and 1 recur, to meet other options.
constexpr std::array<std::int64_t, 37> kTellingSizes = {
    1, 0,  33, 129, 3, 1025, 17,  0,  2,   4099, 65,  7,   257,  65537, 1,    31, 0,    127, 15,
    9, 63, 16, 513, 5, 64,   255, 97, 256, 48,   100, 511, 1023, 8,     1024, 4,  2049, 1000};
// Too costly for the usual budget.
constexpr std::int64_t kVeryLongSize = (1 << 20) + 1;
constexpr std::size_t kAimsBetweenVeryLong = 250;
constexpr std::array<std::int64_t, 8> kSmallSizes = {1, 1, 2, 3, 4, 5, 7, 8};
constexpr std::array<std::int64_t, 12> kRaggedSizes = {9, 13, 16, 17, 19, 31, 33, 37, 47, 65, 67, 131};
constexpr std::int64_t kRaggedSize = 19;
constexpr std::int64_t kLongSize = 1000;

constexpr double kOrdinaryWork = 1 << 11;
constexpr double kLargeWork = 1 << 15;
constexpr double kMostWork = 1 << 21;
constexpr double kQuickSeconds = 0.1;
constexpr double kSlowSeconds = 1;
constexpr int kMostRejections = 8;
constexpr std::size_t kStepsPerCase = 2;
// Past this, an axis is split into blocks. Ordinary values look alike in all of them; these do not.
constexpr std::int64_t kSplitSize = 4096;
constexpr std::array<std::string_view, 2> kStepsAcrossBlocks = {"special:last", "special:sweep"};
// Past the limit of a launch grid's second and third axes.
constexpr std::int64_t kPastGridSize = 65537;
constexpr std::array<std::string_view, 8> kStepsForLongCrossing = {
    "layout:transposed", "layout:stepped", "layout:padded",    "layout:broadcast",
    "layout:in_place",   "special:large",  "special:nan_last", "special:zeros"};
constexpr std::size_t kCasesPerCrossing = 4;
constexpr std::int64_t kCrossingSize = 3;

}  // namespace

Schedule::Schedule(const Laboratory& laboratory, std::vector<std::string> steps, std::uint64_t seed)
    : laboratory_(laboratory), family_(laboratory.family), steps_(std::move(steps)), random_(seed) {
  double degrees = 0;
  for (const FreeSize& size : family_.sizes) {
    longest_.push_back(size.degree == 1 ? kVeryLongSize
                                        : std::llround(std::pow(kMostWork / 4, 1.0 / size.degree)));
    degrees += size.degree;
  }
  aims_.push_back({std::nullopt, kRaggedSize, true});
  for (std::size_t round = 0; round < kTellingSizes.size(); ++round) {
    for (std::size_t i = family_.sizes.size(); i-- > 0;) {
      aims_.push_back({i, kTellingSizes[round]});
      if (round < family_.sizes[i].edges.size()) aims_.push_back({i, family_.sizes[i].edges[round]});
    }
    for (std::size_t i = 0;
         i < family_.sizes.size() && kTellingSizes[round] == kPastGridSize && !steps_.empty(); ++i)
      aims_.push_back({.size = i, .value = kPastGridSize, .crosses = true});
    if (round == 1) aims_.push_back({std::nullopt, 1});
    // Blocked and threaded code needs several sizes to be large at once.
    if (round % 20 == 5 && degrees > 1) {
      const double side = std::pow(degrees > 2 ? kMostWork : kLargeWork, 1 / degrees);
      aims_.push_back({std::nullopt, static_cast<std::int64_t>(std::llround(side) + round / 2) | 1});
    }
  }
  for (std::size_t knob = 0; knob < family_.knobs.size() && !steps_.empty(); ++knob) {
    const Knob& own = family_.knobs[knob];
    for (std::size_t option = 1; option < own.options.size(); ++option) {
      if (own.options[option].usable && own.aspect != Aspect::attributes && own.aspect != Aspect::dtypes)
        crossings_.push_back({.value = kCrossingSize, .crosses = true, .option = std::pair(knob, option)});
    }
  }
  random_.shuffle(crossings_);
}

Schedule::Aim Schedule::next_aim() {
  if (++turn_ % kCasesPerCrossing == 0 && !crossings_.empty()) {
    const Aim aim = crossings_.back();
    crossings_.pop_back();
    return aim;
  }
  while (!aims_.empty()) {
    const Aim aim = aims_.front();
    aims_.pop_front();
    if (aim.value == 0 && !family_.may_be_empty) continue;
    // A size that was just slow enough to be the longest is not run many times over.
    if (!aim.size || aim.value + (aim.crosses ? 1 : 0) <= longest_[*aim.size]) return aim;
  }
  if (family_.sizes.empty()) return {};
  const std::size_t size = random_.below(std::ssize(family_.sizes));
  if (++drawn_aims_ % kAimsBetweenVeryLong == 0) return {size, longest_[size]};
  const std::int64_t power = std::int64_t{1} << random_.below(random_.chance(0.1) ? 13 : 8);
  const std::int64_t value = power + (random_.chance(0.5) ? random_.below(3) - 1 : random_.below(power));
  return {size, std::clamp<std::int64_t>(value, family_.may_be_empty ? 0 : 1, longest_[size])};
}

std::int64_t Schedule::drawn_size(std::size_t index) {
  // After rejections, what the row has is the likeliest to be valid.
  if (random_.chance(0.2 + 0.8 * rejections_ / (kMostRejections - 1))) return family_.sizes[index].usual;
  return random_.chance(0.55) ? random_.pick(kSmallSizes) : random_.pick(kRaggedSizes);
}

void Schedule::draw_sizes(Point& point) {
  std::vector<std::int64_t>& sizes = point.sizes;
  if (!aim_.size) {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      const bool stays = rejections_ > 0 && random_.chance(0.5);
      // Sizes that differ show axes that are mixed up.
      const std::int64_t apart = aim_.value > 1 ? 2 * static_cast<std::int64_t>(i) : 0;
      if (!stays) sizes[i] = aim_.value + apart;
    }
  } else {
    for (std::size_t i = 0; i < sizes.size(); ++i) sizes[i] = drawn_size(i);
    sizes[*aim_.size] = aim_.value;
    const std::size_t one = random_.below(std::ssize(sizes));
    if (one != aim_.size && random_.chance(0.2)) sizes[one] = random_.pick(sizes);
  }
  const bool is_large = !aim_.size && !aim_.all_steps && !aim_.crosses;
  // A layout means nothing unless a second axis has two elements.
  const bool is_long_crossing = aim_.size && aim_.crosses && rejections_ < 3;
  for (std::size_t i = 0; i < sizes.size() && is_long_crossing; ++i)
    sizes[i] = i == aim_.size ? aim_.value : 2;
  const double most = is_large           ? 2 * kMostWork
                      : is_long_crossing ? 2 * kPastGridSize
                      : aim_.all_steps   ? kLargeWork
                      : rejections_ > 2  ? kMostWork
                                         : kOrdinaryWork;
  for (const std::int64_t small : {5, 2, 1}) {
    std::vector<std::size_t> order(sizes.size());
    for (std::size_t i = 0; i < order.size(); ++i) order[i] = i;
    random_.shuffle(order);
    for (const std::size_t i : order) {
      // Two rows are kept where they can be afforded, since one hides what goes wrong between rows.
      const double bound = small == 1 ? std::max(most, kLargeWork) : most;
      if (i != aim_.size && family_.work(point) > bound) sizes[i] = std::min(sizes[i], small);
    }
  }
}

void Schedule::draw_options(Point& point) {
  if (aim_.option) point.options[aim_.option->first] = aim_.option->second;
  if (aim_.crosses) return;
  // The chance fades with rejections, and is nil for the one case that has every step.
  const double boldness = aim_.all_steps ? 0 : 1 - static_cast<double>(rejections_) / (kMostRejections - 1);
  for (std::size_t i = 0; i < family_.knobs.size(); ++i) {
    const Knob& knob = family_.knobs[i];
    std::vector<std::size_t> usable;
    for (std::size_t option = 1; option < knob.options.size(); ++option) {
      // Long sizes come once, and a factor of zero would waste them.
      const bool wastes_size = aim_.value > kLongSize && knob.options[option].is_zero;
      const bool is_too_large = knob.options[option].adds_axes && family_.work(point) > kMostWork / 4;
      if (knob.options[option].usable && !wastes_size && !is_too_large) usable.push_back(option);
    }
    if (!usable.empty() && random_.chance(knob.chance * boldness)) point.options[i] = random_.pick(usable);
    // Operators differ on whether an operand of rank 0 is narrowed to the other's dtype.
    if (knob.options[point.options[i]].foreign) return;
  }
}

// Every layout, and one step for each kind of values.
std::vector<std::string> Schedule::crossing_steps() {
  std::vector<std::string> steps = steps_;
  std::erase_if(steps, [&](const std::string& step) {
    return aim_.size ? std::ranges::count(kStepsForLongCrossing, step) == 0 : probe_of(step) != "layout";
  });
  std::map<decltype(Recipe::reach), std::vector<std::string>> kinds;
  for (const Recipe& recipe : recipes()) {
    const std::string step = fmt::format("special:{}", recipe.name);
    if (!aim_.size && std::ranges::count(steps_, step) > 0) kinds[recipe.reach].push_back(step);
  }
  for (const auto& kind : kinds) steps.push_back(random_.pick(kind.second));
  return steps;
}

void Schedule::draw_steps(Point& point) {
  if (aim_.crosses) {
    point.steps = crossing_steps();
    return;
  }
  const double work = family_.work(point);
  if (aim_.all_steps) point.steps = steps_;
  const bool is_empty = std::ranges::count(point.sizes, 0) > 0;
  const std::size_t wanted = work > kLargeWork && aim_.size     ? 0
                             : work > kOrdinaryWork || is_empty ? 1
                                                                : kStepsPerCase;
  while (point.steps.size() < std::min(wanted, steps_.size())) {
    if (steps_due_.empty()) {
      steps_due_ = steps_;
      random_.shuffle(steps_due_);
    }
    if (std::ranges::count(point.steps, steps_due_.back()) == 0) point.steps.push_back(steps_due_.back());
    steps_due_.pop_back();
  }
  if (!aim_.size || aim_.value <= kSplitSize) return;
  for (const std::string_view step : kStepsAcrossBlocks) {
    if (std::ranges::count(steps_, step) > 0 && std::ranges::count(point.steps, step) == 0)
      point.steps.emplace_back(step);
  }
}

Point Schedule::next() {
  if (rejections_ == 0) aim_ = next_aim();
  Point point = family_.usual_point();
  // Few enough bits to survive a spreadsheet.
  point.data_seed = random_.below(1'000'000'000);
  draw_sizes(point);
  draw_options(point);
  draw_steps(point);
  return point;
}

// One slow run may be a probe's doing, or a busy moment's, so the case is timed again alone.
bool Schedule::is_too_slow_to_grow(Point point, double seconds) const {
  if (!aim_.size || aim_.crosses || aim_.value <= kLongSize || seconds < kQuickSeconds) return false;
  if (seconds > 10 * kSlowSeconds) return true;
  point.steps.clear();
  const double alone = laboratory_.run(point).seconds;
  if (alone < kQuickSeconds || alone > kSlowSeconds) return alone > kSlowSeconds;
  // Quadratic work, as in attention, would take minutes at the next size.
  point.sizes[*aim_.size] /= 4;
  const Attempt quarter = laboratory_.run(point);
  return !quarter.rejected() && alone > 8 * quarter.seconds;
}

void Schedule::note(const Point& point, Attempt& attempt) {
  rejections_ = attempt.rejected() ? (rejections_ + 1) % kMostRejections : 0;
  if (is_too_slow_to_grow(point, attempt.seconds)) {
    longest_[*aim_.size] = aim_.value;
    attempt.record.warnings.push_back(
        fmt::format("sizes past {} on this axis were not explored, since they would be slow", aim_.value));
  }
  if (attempt.rejected() && !aim_.all_steps && !aim_.crosses)
    steps_due_.insert(steps_due_.end(), point.steps.begin(), point.steps.end());
}

void Schedule::stop_short() {
  rejections_ = 0;
  if (aim_.size) longest_[*aim_.size] = aim_.value / 2;
}

void Schedule::drop_step(const std::string& step) {
  std::erase(steps_, step);
  std::erase(steps_due_, step);
}

}  // namespace opvet
