#include "explore/covering/steering.h"

#include <algorithm>
#include <array>

#include "base/hash.h"
#include "explore/extremes.h"
#include "run/probes/probes.h"

namespace opvet {
namespace {

constexpr std::size_t kTurnsPerScheduledCase = 4;
constexpr double kFirstCredit = 5 << 20;
constexpr double kLeastCreditOfAFamily = 1 << 21;
constexpr double kElementsThatShowSpeed = 1 << 14;
constexpr double kMostSecondsOfACase = 10;
constexpr double kCreditPerCase = 1 << 15;
constexpr int kMostDraws = 32;
constexpr std::int64_t kLargestCompared = std::int64_t{1} << 31;
// A third pass reuses the first of two buffers.
constexpr std::int64_t kTellingPasses = 3;
// More than one register, one core's share, and a few tiles on each core.
constexpr std::array<std::int64_t, 3> kLongSizes = {331, 40'009, 4'200'007};
constexpr std::array<std::int64_t, 12> kShortSizes = {0, 1, 1, 2, 3, 5, 8, 16, 32, 64, 67, 128};

bool is_size_like(std::int64_t value) { return value >= 0 && value < kLargestCompared; }

// Sets the integer attribute that has the value `from`, if one does.
bool move_attribute(Family& family, Point& point, std::int64_t from, std::int64_t to) {
  const Value attributes = family.make_case(point).attributes;
  for (std::size_t i = 0; i < family.knobs.size(); ++i) {
    Knob& knob = family.knobs[i];
    if (knob.aspect != Aspect::attributes || attributes.get(knob.argument) != Value::integer(from)) continue;
    const std::string text = fmt::format("{}={}", knob.argument, to);
    const auto known = std::ranges::find(knob.options, text, &Option::text);
    if (known != knob.options.end() && !known->usable) continue;
    point.options[i] = known - knob.options.begin();
    const auto apply = [name = knob.argument, to](Case& c) {
      set_attribute(c, name, -1, Value::integer(to));
    };
    if (known == knob.options.end()) knob.options.push_back({text, apply});
    return true;
  }
  return false;
}

}  // namespace

void change_a_size(Random& random, Point& point) {
  if (point.sizes.empty()) return;
  std::int64_t& size = point.sizes[random.below(std::ssize(point.sizes))];
  switch (random.below(6)) {
    case 0: size = random.pick(kShortSizes); break;
    case 1: size += random.below(7) - 3; break;
    case 2: size = (size / 64 + 1) * 64; break;
    case 3: size = (size << (1 + random.below(6))) + random.below(8); break;
    case 4: size = std::int64_t{3} << random.below(20) | random.below(2); break;
    default: std::swap(size, point.sizes[random.below(std::ssize(point.sizes))]);
  }
}

Steering::Steering(Worker& worker)
    : seen_(worker.workspace.white_box.seen), random_(worker.settings.targets.seed), credit_(kFirstCredit) {}

Features Steering::seen_features() const {
  Features features = features_of(seen_.coverage);
  for (const auto& [name, mutant] : seen_.mutants)
    features.insert(hash64(name, std::min(mutant.most_on_a_core, kTellingPasses)));
  return features;
}

bool Steering::learn() {
  const std::size_t known = reachers_.size();
  for (const std::uint64_t feature : seen_features()) ++reachers_[feature];
  for (const auto& [place, comparison] : seen_.comparisons) outcomes_[place] |= comparison.outcomes;
  return reachers_.size() > known;
}

bool Steering::is_worth_shrinking(const Attempt& failure) {
  const std::string& site = failure.record.findings.front().site;
  return wants_faults && (site.empty() || failed_sites_.emplace(failure.kind(), site).second);
}

bool Steering::repeats_failure(const Attempt& row) {
  return row.failed() && !failed_rows_.emplace(row.kind(), row.record.findings.front().site).second;
}

// Mostly one that has reached something that few cases do.
const Steering::Kept& Steering::draw_parent() {
  const auto rarity = [&](const Kept* kept) {
    std::size_t least = SIZE_MAX;
    for (const std::uint64_t feature : kept->features) least = std::min(least, reachers_[feature]);
    return least;
  };
  const std::array drawn = {&random_.pick(kept_), &random_.pick(kept_), &random_.pick(kept_)};
  return *std::ranges::min(drawn, {}, rarity);
}

void Steering::leave_family() {
  has_planned_ = false;
  credit_ = std::max(credit_, kLeastCreditOfAFamily);
  due_.clear();
  kept_.clear();
}

void Steering::note(const Point& point, const Attempt& attempt) {
  if (attempt.rejected()) return;
  if (attempt.ran_too_long()) {
    too_many_elements_ = std::min(too_many_elements_, most_elements(attempt.c) / 8);
    return;
  }
  const bool is_new = learn();
  if (const double elements = most_elements(attempt.c); elements >= kElementsThatShowSpeed &&
                                                        attempt.c.options.host_only == HostOnly::no &&
                                                        !attempt.failed()) {
    const double pace = attempt.seconds / elements;
    if (seconds_per_element_ == 0 || pace < seconds_per_element_) seconds_per_element_ = pace;
  }
  if (!attempt.failed() && (is_new || kept_.empty()))
    kept_.push_back({point, seen_features(), seen_.comparisons});
  if (observer) observer(attempt, is_new);
}

// Each option alone, and each size long alone.
void Steering::plan_first_points(const Family& family) {
  const Point usual = family.usual_point();
  due_.push_back(family.stated_point());
  if (usual.sizes != due_.back().sizes) due_.push_back(usual);
  for (std::size_t knob = 0; knob < family.knobs.size(); ++knob) {
    for (std::size_t option = 1; option < family.knobs[knob].options.size(); ++option) {
      if (family.knobs[knob].options[option].usable) due_.emplace_back(usual).options[knob] = option;
    }
  }
  for (const std::int64_t length : kLongSizes) {
    for (std::size_t size = usual.sizes.size(); size-- > 0;) {
      Point& point = due_.emplace_back(usual);
      for (std::int64_t& other : point.sizes) other = std::min<std::int64_t>(other, length > 1 << 20 ? 1 : 2);
      point.sizes[size] = length;
    }
  }
}

// What the code compares mostly grows or shrinks in proportion to a size, or is a size or an attribute.
void Steering::aim_at_comparison(Family& family, const Kept& parent, Point& point) {
  std::vector<ComparedValues> open;
  for (const auto& [place, met] : parent.comparisons) {
    if (outcomes_[place] != ComparedValues::kEveryOutcome && met.left != met.right &&
        is_size_like(met.left) && is_size_like(met.right))
      open.push_back(met);
  }
  if (open.empty()) return;
  const ComparedValues& met = random_.pick(open);
  const auto [from, to] =
      random_.chance(0.5) ? std::pair(met.left, met.right) : std::pair(met.right, met.left);
  if ((random_.chance(0.3) && move_attribute(family, point, from, to)) || point.sizes.empty()) return;
  const auto equal = std::ranges::find(point.sizes, from);
  std::int64_t& size = equal != point.sizes.end() && random_.chance(0.5)
                           ? *equal
                           : point.sizes[random_.below(std::ssize(point.sizes))];
  // A remainder is compared with 0.
  size = from == 0 || to == 0 ? size + to - from : (size * to + from - 1) / from;
  size = random_.chance(0.2) ? 2 * size + 1 : size + random_.below(3) - 1;
}

Point Steering::varied(Family& family, const std::vector<std::string>& steps) {
  const Kept& parent = draw_parent();
  Point point = parent.point;
  point.steps.clear();
  const bool aims = random_.chance(0.5);
  if (aims) aim_at_comparison(family, parent, point);
  for (bool more = !aims || random_.chance(0.25); more; more = random_.chance(0.4)) {
    if (family.knobs.empty() || random_.chance(0.6)) {
      change_a_size(random_, point);
      continue;
    }
    const std::size_t knob = random_.below(std::ssize(family.knobs));
    const std::size_t option = random_.below(std::ssize(family.knobs[knob].options));
    if (family.knobs[knob].options[option].usable) point.options[knob] = option;
  }
  for (std::int64_t& size : point.sizes)
    size = std::clamp<std::int64_t>(size, family.may_be_empty ? 0 : 1, kLargestCompared);
  // Branches that depend on the data.
  if (!steps.empty() && random_.chance(0.2)) {
    if (const std::string& step = random_.pick(steps); probe_of(step) == "special") point.steps = {step};
  }
  return point;
}

bool Steering::can_afford(const Family& family, const Point& point) {
  double elements = family.work(point);
  if (elements > kMostSimulatedWork) return false;
  elements = std::max(elements, most_elements(family.make_case(point)));
  const double cost = elements * static_cast<double>(1 + 2 * point.steps.size());
  if (cost > credit_ || elements > too_many_elements_ || elements > kMostSimulatedWork ||
      cost * seconds_per_element_ > kMostSecondsOfACase)
    return false;
  credit_ -= cost;
  return true;
}

std::optional<Point> Steering::next(Family& family, const std::vector<std::string>& steps) {
  if (!std::exchange(has_planned_, true)) plan_first_points(family);
  credit_ += kCreditPerCase;
  if (++turn_ % kTurnsPerScheduledCase == 0) return std::nullopt;
  for (int draw = 0; draw < kMostDraws && !(due_.empty() && kept_.empty()); ++draw) {
    Point point = due_.empty() ? varied(family, steps) : due_.front();
    if (!due_.empty()) due_.pop_front();
    point.data_seed = random_.below(1'000'000'000);
    if (can_afford(family, point)) return point;
  }
  return std::nullopt;
}

}  // namespace opvet
