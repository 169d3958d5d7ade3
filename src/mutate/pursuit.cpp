#include "mutate/pursuit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/progress.h"
#include "cases/core_count.h"
#include "explore/covering/neighbours.h"
#include "explore/covering/steering.h"
#include "explore/wide/changes.h"
#include "explore/wide/scout.h"
#include "mutate/harsher_values.h"

namespace opvet {
namespace {

constexpr std::size_t kMostPursuits = 3;  // Of one mutant.
constexpr double kWorthOfAPursuitAgain = 0.05;
constexpr double kMostSecondsOfAPursuit = 30;
constexpr double kSlowCaseSeconds = 2;
constexpr double kHandyBytes = 1 << 17;
constexpr double kMostGrownBytes = 1 << 23;
constexpr std::size_t kMostSizesAlone = 4;
constexpr int kMostStepsOfALeap = 32;
constexpr int kMostRandomDraws = 200;
constexpr std::size_t kWideCases = 12;
// A block of 16-bit elements, and registers of 32-bit and of 8-bit ones.
constexpr std::array<std::int64_t, 3> kWholeLengths = {16, 64, 256};
// Some kernels are chosen only when there are several cores to share the work. 0 is all of the chip's.
constexpr std::array kCoresToGrowOn = {1, 4, 0};

using Names = std::set<std::string>;

// On an input of one value, a fault in an address or a length may change nothing, whatever the sizes. Returns
// whether there was one.
bool vary_constant_inputs(Case& c) {
  bool had_constant = false;
  for (TensorSpec& spec : c.tensors) {
    const bool is_constant = !(spec.data.low < spec.data.high) && element_count(spec.shape) > 1;
    if (!is_constant || !is_floating(spec.dtype)) continue;
    spec.data = {};
    had_constant = true;
  }
  return had_constant;
}

// The cases near one witness.
class Pursuit {
 public:
  Pursuit(Witnesses& witnesses, const Witness& start, Names targets, double seconds)
      : witnesses_(witnesses),
        start_(&start),
        targets_(std::move(targets)),
        seconds_(seconds),
        random_(hash64(start.c.name, witnesses.worker.settings.targets.seed)) {}

  void run() {
    change_start(vary_constant_inputs);
    change_start(loosen_factors);
    reduce_start();
    near_.emplace(witnesses_.worker, start_->c);
    near_->survey(seconds_);
    origin_ = near_->family.stated_point();
    try_whole_lengths();
    for (const int cores : kCoresToGrowOn) grow_on(cores);
    try_options();
    try_random_points();
    try_wide_changes();
    const bool is_whole = !is_over() && !origin_.sizes.empty();
    for (const std::string& name : targets_) {
      witnesses_.mutants[name].pursued_in.push_back(start_->kernel);
      witnesses_.mutants[name].has_had_whole_pursuit |= is_whole;
    }
  }

 private:
  bool has_open(const std::function<bool(const Mutant&)>& condition) const {
    return std::ranges::any_of(targets_, [&](const std::string& name) {
      const Mutant& mutant = witnesses_.mutants[name];
      return mutant.catcher == nullptr && condition(mutant);
    });
  }
  bool is_over() const {
    return seconds_since(began_) > seconds_ || !has_open([](const Mutant&) { return true; });
  }

  Names reached_by(const Witness& witness) const {
    Names reached = targets_;
    std::erase_if(reached, [&](const std::string& name) { return !witness.reached.contains(name); });
    return reached;
  }

  void change_start(bool (*change)(Case&)) {
    Case changed = start_->c;
    const Witness* start = change(changed) ? witnesses_.try_strictly(changed) : nullptr;
    if (start == nullptr || reached_by(*start).empty()) return;
    targets_ = reached_by(*start);
    start_ = start;
  }

  // The neighbours of a large case are large too.
  void reduce_start() {
    for (const int cores : {stated_cores(start_->c), 1}) {
      while (start_->c.tensor_bytes() > kHandyBytes && !is_over()) {
        const Neighbours near(witnesses_.worker, start_->c);
        const Point own = near.family.stated_point();
        const Point less = near.reduced(own, near.family.work(own) / 8, cores);
        const std::optional<Case> c = less.sizes == own.sizes ? std::nullopt : near.case_at(less, cores);
        const Witness* smaller = c ? witnesses_.try_strictly(*c) : nullptr;
        if (smaller == nullptr || 2 * reached_by(*smaller).size() <= targets_.size()) break;
        targets_ = reached_by(*smaller);
        start_ = smaller;
      }
    }
  }

  double most_bytes() const { return 2 * std::max(kHandyBytes, start_->c.tensor_bytes()); }

  void try_near(Point point) {
    if (is_over() || !tried_.emplace(point.sizes, point.options).second) return;
    point.data_seed = random_.below(1'000'000'000);
    const std::optional<Case> c = near_->case_at(point, stated_cores(start_->c));
    if (c && c->tensor_bytes() <= most_bytes()) witnesses_.try_strictly(*c);
  }

  // Each size alone, and then all together.
  std::vector<std::vector<std::size_t>> directions() const {
    std::vector<std::size_t> all(origin_.sizes.size());
    std::iota(all.rbegin(), all.rend(), 0);
    std::vector<std::vector<std::size_t>> result;
    for (std::size_t i = 0; i < std::min(all.size(), kMostSizesAlone); ++i) result.push_back({all[i]});
    if (all.size() > 1) result.push_back(all);
    return result;
  }

  Point rounded_up(const std::vector<std::size_t>& sizes, std::int64_t whole) const {
    Point point = origin_;
    for (const std::size_t i : sizes)
      point.sizes[i] = (std::max<std::int64_t>(point.sizes[i], 1) + whole - 1) / whole * whole;
    return point;
  }

  // A length that the kernel pads hides a fault in its last element, unless there is nothing to pad.
  void try_whole_lengths() {
    std::vector<std::vector<std::size_t>> groups = directions();
    const std::size_t count = origin_.sizes.size();
    // The last element of a tile is in use only if its rows and its columns are both whole.
    for (std::size_t first = count - std::min(count, kMostSizesAlone); first < count && count > 2; ++first) {
      for (std::size_t second = first + 1; second < count; ++second) groups.push_back({first, second});
    }
    for (const std::int64_t whole : kWholeLengths) {
      for (const std::vector<std::size_t>& sizes : groups) {
        if (sizes.size() == 1 || whole != kWholeLengths.back())
          try_near(with_room_for(sizes, rounded_up(sizes, whole)));
      }
    }
  }

  // Halves the other sizes until the case is small enough to be tried.
  Point with_room_for(const std::vector<std::size_t>& kept, Point point) const {
    const double most_work = near_->family.work(origin_) * most_bytes() / (start_->c.tensor_bytes() + 1);
    for (std::size_t i = 0; i < point.sizes.size(); ++i) {
      while (std::ranges::count(kept, i) == 0 && point.sizes[i] > 1 && near_->family.work(point) > most_work)
        point.sizes[i] /= 2;
    }
    return point;
  }

  // The last point on the way from `inside` to `outside` that has the kernel, where its buffers are fullest.
  Point edge_between(Point inside, Point outside, int cores) const {
    for (;;) {
      Point middle = inside;
      std::ranges::transform(inside.sizes, outside.sizes, middle.sizes.begin(),
                             [](std::int64_t low, std::int64_t high) { return std::midpoint(low, high); });
      if (middle.sizes == inside.sizes) return inside;
      (near_->case_at(middle, cores) ? inside : outside) = middle;
    }
  }

  // A kernel for larger cases often shares its lines, and only that one fills their buffers.
  void leap_past_edge(const std::vector<std::size_t>& sizes, Point point, int cores) {
    for (int step = 0; step < kMostStepsOfALeap && !is_over(); ++step) {
      for (const std::size_t i : sizes) point.sizes[i] += point.sizes[i] / 2 + 1;
      const std::optional<Case> c = near_->case_at(point, cores, Kernels::any);
      if (!c || c->tensor_bytes() > kMostGrownBytes) return;
      if (c->tensor_bytes() < kLargeCaseBytes) continue;
      witnesses_.try_strictly(*c);
      return;
    }
  }

  // Makes the case larger step by step. Adds to `large` the targets that were met with several passes on
  // each core. Returns false if it had to give up while a larger case might still have reached a target.
  bool grow(const std::vector<std::size_t>& sizes, int cores, Names& large) {
    int degree = 0;
    for (const std::size_t i : sizes) degree += near_->family.sizes[i].degree;
    const std::int64_t factor = degree == 1 ? 8 : degree == 2 ? 3 : 2;
    for (Point point = origin_; !is_over();) {
      Point next = point;
      for (const std::size_t i : sizes) next.sizes[i] = std::max<std::int64_t>(next.sizes[i], 1) * factor;
      std::optional<Case> c = near_->case_at(next, cores);
      const bool is_last = !c;
      if (is_last) c = near_->case_at(edge_between(point, next, cores), cores);
      const double goal = cores == 0 ? INFINITY : cores * kLargeCaseBytes;
      if (c && !is_last && c->tensor_bytes() > 1.5 * goal) {
        // It need not be that large, and an odd length gives the last pass a tail.
        const double share = std::pow(1.25 * goal / c->tensor_bytes(), 1.0 / degree);
        for (const std::size_t i : sizes)
          next.sizes[i] = std::llround(std::ceil(static_cast<double>(next.sizes[i]) * share)) | 1;
        if (next.sizes == point.sizes) return false;
        if (std::optional<Case> less = near_->case_at(next, cores)) c = std::move(less);
      }
      if (!c || c->tensor_bytes() > kMostGrownBytes) return false;
      const Witness* grown = witnesses_.try_strictly(*c);
      if (grown == nullptr) return false;
      const Names reached = reached_by(*grown);
      if (c->tensor_bytes() >= goal) large.insert(reached.begin(), reached.end());
      if (is_last && cores == 1 && has_open(std::not_fn(&Mutant::has_met_large_case)))
        leap_past_edge(sizes, next, cores);
      if (is_last || reached.empty() || c->tensor_bytes() >= goal) return true;
      if (grown->seconds > kSlowCaseSeconds) return false;
      point = next;
    }
    return false;
  }

  // On a whole chip, it would take a vast case for each core to use each of its buffers twice.
  void grow_on(int cores) {
    Names large;
    const auto is_wanting = [&](const std::string& name) {
      const Mutant& mutant = witnesses_.mutants[name];
      return mutant.catcher == nullptr && mutant.needs_largest_case && !mutant.has_met_largest_case &&
             !large.contains(name);
    };
    // Each size may have a loop of its own. On one core it is cheap to try them all.
    const auto is_needed = [&] { return cores == 1 || std::ranges::any_of(targets_, is_wanting); };
    if (!is_needed() || origin_.sizes.empty() || is_over()) return;
    const std::optional<Case> c = near_->case_at(origin_, cores);
    const Witness* first = c ? witnesses_.try_strictly(*c) : nullptr;
    if (first == nullptr || reached_by(*first).empty()) return;
    bool is_exhausted = true;
    for (const std::vector<std::size_t>& sizes : directions())
      is_exhausted &= is_needed() && grow(sizes, cores, large);
    for (const std::string& name : is_exhausted ? reached_by(*first) : large)
      witnesses_.mutants[name].has_met_largest_case = true;
  }

  void try_options() {
    std::vector<std::pair<std::size_t, std::size_t>> options;
    for (std::size_t knob = 0; knob < near_->family.knobs.size(); ++knob) {
      for (std::size_t option = 1; option < near_->family.knobs[knob].options.size(); ++option)
        options.emplace_back(knob, option);
    }
    random_.shuffle(options);
    const std::size_t known = witnesses_.all.size();
    for (const auto& [knob, option] : options) {
      for (Point point :
           {origin_, origin_.sizes.empty() ? origin_ : rounded_up(directions()[0], kWholeLengths[0])}) {
        point.options[knob] = option;
        if (witnesses_.all.size() < known + kCasesToShow && has_open(std::not_fn(&Mutant::only_adds_lanes)))
          try_near(point);
      }
    }
  }

  void try_random_points() {
    const std::size_t known = witnesses_.all.size();
    const auto wants_more = [&](const Mutant& mutant) {
      return mutant.made_cases < mutant.cases_needed() ||
             (!mutant.only_adds_lanes && witnesses_.all.size() < known + kCasesToShow / 4);
    };
    for (int draw = 0;
         draw < kMostRandomDraws && witnesses_.all.size() < known + 2 * kCasesToShow && has_open(wants_more);
         ++draw) {
      Point point = origin_;
      do {
        change_a_size(random_, point);
      } while (random_.chance(0.4));
      for (std::int64_t& size : point.sizes) size = std::max<std::int64_t>(size, 1);
      // Where few sizes are left to the kernel, the rest are those sizes with other values.
      if (draw > kMostRandomDraws / 2) tried_.clear();
      try_near(std::move(point));
    }
  }

  // Several sizes and attributes at once, which no option does.
  void try_wide_changes() {
    Worker& worker = witnesses_.worker;
    std::optional<Variant> start = is_over() ? std::nullopt : variant_of(worker, start_->c);
    if (!start) return;
    const Vocabulary vocabulary = worker.target(start->c.kind).vocabulary(start->c);
    keep_idle_attributes(*start, vocabulary);
    const Sighting own = scout(worker, *start);
    const auto wants_more = [](const Mutant& mutant) {
      return !mutant.only_adds_lanes || !mutant.is_equivalent();
    };
    std::size_t runs = 0;
    for (int draw = 0; draw < kMostRandomDraws && runs < kWideCases && has_open(wants_more) && !is_over();
         ++draw) {
      Variant variant = *start;
      change_at_random(variant, {random_, vocabulary, start->c});
      if (most_elements(variant.c) > most_bytes() || stated_cores(variant.c) != stated_cores(start->c))
        continue;
      const Sighting seen = scout(worker, variant);
      if (!seen.is_accepted || variant.c.tensor_bytes() > most_bytes() ||
          build_of(variant.c, seen.tiling) != build_of(start->c, own.tiling) || !seen.tiling || !own.tiling ||
          seen.tiling->data == own.tiling->data)
        continue;
      drop_idle_guesses(worker, variant, seen);
      variant.c.data_seed = random_.below(1'000'000'000);
      ++runs;
      witnesses_.try_strictly(variant.c);
    }
  }

  Witnesses& witnesses_;
  const Witness* start_;
  Names targets_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  double seconds_;
  Random random_;
  std::optional<Neighbours> near_;
  Point origin_;
  std::set<std::pair<std::vector<std::int64_t>, std::vector<std::size_t>>> tried_;
};

// One that looks equivalent still gets a second pursuit, if another kernel shares its line.
bool is_due(const Mutant& mutant, const Witness& start, std::size_t round) {
  if (mutant.catcher != nullptr || mutant.pursued_in.size() > round) return false;
  return !mutant.is_equivalent() || (round == 1 && mutant.needs_largest_case &&
                                     std::ranges::count(mutant.pursued_in, start.kernel) == 0);
}

// A small case with several unlike dims has the most neighbours for their cost. What stopped a pursuit
// mostly stops the next one in the same kernel too.
double promise_of(const Witness& start, const Names& targets, const Mutants& mutants) {
  double worth = 0;
  for (const std::string& name : targets)
    worth += std::ranges::count(mutants.at(name).pursued_in, start.kernel) == 0 ? 1 : kWorthOfAPursuitAgain;
  std::set<std::int64_t> dims;
  for (const TensorSpec& spec : start.c.tensors) dims.insert(spec.shape.begin(), spec.shape.end());
  const bool is_poor = dims.empty() || dims.contains(0);
  std::erase_if(dims, [](std::int64_t dim) { return dim < 2; });
  const double variety =
      is_poor ? 0.5 : 1 + 0.25 * static_cast<double>(std::min<std::size_t>(dims.size(), 2));
  return worth * variety / std::log(start.c.tensor_bytes() + 1024);
}

}  // namespace

void pursue_survivors(Witnesses& witnesses, double seconds) {
  const auto began = std::chrono::steady_clock::now();
  const auto seconds_left = [&] { return seconds > 0 ? seconds - seconds_since(began) : INFINITY; };
  std::set<std::pair<const Witness*, std::string>> tried;
  for (std::size_t round = 0; round < kMostPursuits && seconds_left() > 0;) {
    const Witness* best = nullptr;
    Names best_targets;
    double best_promise = 0;
    for (const Witness& start : witnesses.all) {
      if (!start.can_vary()) continue;
      Names targets;
      for (const auto& [name, mutant] : witnesses.mutants) {
        if (is_due(mutant, start, round) && start.reached.contains(name) && !tried.contains({&start, name}))
          targets.insert(name);
      }
      if (const double promise = promise_of(start, targets, witnesses.mutants); promise > best_promise)
        std::tie(best, best_targets, best_promise) = std::tuple(&start, std::move(targets), promise);
    }
    if (best == nullptr) {
      ++round;
      continue;
    }
    for (const std::string& name : best_targets) tried.emplace(best, name);
    Pursuit(witnesses, *best, std::move(best_targets), std::min(seconds_left(), kMostSecondsOfAPursuit))
        .run();
  }
}

}  // namespace opvet
