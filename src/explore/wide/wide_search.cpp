#include "explore/wide/wide_search.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_set>

#include "base/progress.h"
#include "explore/extremes.h"
#include "explore/wide/changes.h"
#include "explore/wide/progress.h"
#include "host/process.h"
#include "run/trial.h"

namespace opvet {
namespace {

constexpr int kLooksPerRun = 6;
constexpr std::size_t kLooksOfTheOpening = 200;
constexpr std::size_t kMostSeedsOfTheOpening = 3;
constexpr int kRepairsOfARefusal = 24;
constexpr std::size_t kMostSeeds = 48;
constexpr std::size_t kMostWaiting = 96;
constexpr std::size_t kRunsWithoutGain = 2000;
constexpr std::size_t kRunsWithoutGainOnceCovered = 60;
constexpr std::size_t kMostIdleRounds = 200;
constexpr std::size_t kMostCrashesConfirmed = 2;
constexpr std::size_t kMostPlainRetries = 24;
constexpr std::size_t kFailuresOfALostBuild = 6;
constexpr double kMostScoutedElements = 1 << 28;
constexpr double kMostValueShare = 0.5;
constexpr double kHandyElements = 1 << 14;
// Costs are counted in small runs, and not timed, so that a seed gives the same search.
constexpr double kCostOfABuild = 60;
constexpr double kFirstSecondsPerElement = 2e-6;
constexpr double kMostSecondsOfAWideCase = 8;
constexpr std::int64_t kLargestAimedValue = std::int64_t{1} << 31;

struct Candidate {
  Variant variant;
  Sighting sighting;
  const Variant* seed = nullptr;  // That it descends from.
  std::vector<Sign> signs;        // Those that no run had when it was last looked at.
  bool has_run = false;
  bool has_odd_values = false;
  double children = 0;

  const Variant* origin() const { return seed != nullptr ? seed : &variant; }
  std::uint64_t build() const { return build_of(variant.c, sighting.tiling); }
  std::uint64_t key() const { return sighting.tiling ? sighting.tiling->key : 0; }
  double novelty() const {
    double weight = 0;
    for (const Sign& sign : signs) weight += sign.weight;
    return weight;
  }
  bool is_telling() const { return novelty() >= kWeightOfABranch; }
  double cost() const { return 1 + most_elements(variant.c) / kHandyElements; }
};

// How long one kernel took on the largest case that it has had, with its reference.
struct Speed {
  double elements = 0;
  double seconds = 0;
};

// An empty tensor's other dims still cost a reference its time and memory.
bool is_too_large(const Case& c) {
  return std::ranges::any_of(c.tensors, [](const TensorSpec& spec) {
    double elements = 1;
    for (const std::int64_t dim : spec.shape) elements *= static_cast<double>(std::max<std::int64_t>(dim, 1));
    return elements > (std::ranges::count(spec.shape, 0) > 0 ? kMostSimulatedWork : kMostScoutedElements);
  });
}

// What host code often forgets to refuse.
std::set<std::string> risks_of(const Variant& variant) {
  std::set<std::string> risks;
  for (const AttributeInteger& place : attribute_integers(variant)) {
    if (place.value <= 0) risks.insert(place.attribute + (place.value == 0 ? " is 0" : " is negative"));
  }
  for (const auto& [attribute, value] : variant.c.attributes.as_fields()) {
    if (value->is_sequence()) risks.insert(fmt::format("{} lists {}", attribute, value->items().size()));
  }
  for (const Slot& slot : variant.c.slots) {
    if (slot.count == 0) risks.insert(slot.name + " is absent");
    if (slot.count == 0 || slot.role != Role::input) continue;
    const Shape& shape = variant.c.tensors[slot.first].shape;
    if (std::ranges::count(shape, 0) > 0) risks.insert("an input is empty");
    risks.insert(fmt::format("{} has rank {}", slot.name, shape.size()));
  }
  return risks;
}

std::string listed(const std::set<std::string>& guesses) {
  return fmt::format("{}", fmt::join(guesses, ", "));
}

class WideSearch {
 public:
  WideSearch(Worker& worker, const WideBudget& budget, const std::function<void(Attempt)>& report,
             const std::function<void(const Case&)>& fail)
      : worker_(worker),
        budget_(budget),
        report_(report),
        fail_(fail),
        random_(worker.settings.targets.seed) {}

  void start_from(const std::vector<CoveredCase>& known, const std::vector<Case>& unrun) {
    std::vector<CoveredCase> passed;
    for (const CoveredCase& one : known) {
      if (one.passed && one.c.options.host_only == HostOnly::no) passed.push_back(one);
      needs_checked_values_ |= one.is_checked;
      if (one.key) builds_.insert(build_of(one.c, ChosenTiling{*one.key}));
    }
    for (const CoveredCase* one : covering_subset(known)) {
      progress_.add(read_coverage(one->coverage), build_of(one->c, ChosenTiling{one->key.value_or(0)}));
    }
    std::vector<const CoveredCase*> seeds = covering_subset(passed);
    for (std::size_t more = 0; more < kMostSeeds && !passed.empty(); ++more)
      seeds.push_back(&random_.pick(passed));
    for (const CoveredCase* seed : seeds) add_seed(seed->c, true);
    for (std::size_t i = 0; i < std::min(unrun.size(), kMostSeeds); ++i)
      add_seed(unrun[i * unrun.size() / std::min(unrun.size(), kMostSeeds)], false);
  }

  GuessesByCase search() {
    // Few draws among all changes would hit the one word that names a mode, or an optional input's shape.
    const std::size_t seeds = std::min(parents_.size(), kMostSeedsOfTheOpening);
    for (const Change change : {change_optionals, change_attribute}) {
      for (std::size_t look = 0; look < kLooksOfTheOpening && seeds > 0 && !is_over(); ++look)
        look_at_a_child(parents_[look % seeds], change);
    }
    for (std::size_t idle = 0; !parents_.empty() && idle < kMostIdleRounds && !is_over();) {
      for (int look = 0; look < kLooksPerRun && !is_over(); ++look) {
        const Candidate& parent = draw_parent(false);
        // Odd values would be handed down to cases that have no need of them, and make those weak.
        if (!parent.has_odd_values || random_.chance(0.2)) look_at_a_child(parent, change_at_random);
      }
      std::optional<Candidate> next = random_.chance(value_share_) ? with_other_values() : std::nullopt;
      if (!next) next = take_most_promising();
      idle = next ? 0 : idle + 1;
      if (next && !is_over()) run(std::move(*next));
    }
    return guesses_;
  }

 private:
  double seconds_left() const {
    return budget_.seconds > 0 ? budget_.seconds - seconds_since(began_) : INFINITY;
  }
  bool is_over() const {
    return runs_ >= budget_.runs || seconds_left() <= 0 ||
           runs_without_gain_ >=
               (progress_.has_lines_left() ? kRunsWithoutGain : kRunsWithoutGainOnceCovered);
  }

  void add_seed(const Case& c, bool has_run) {
    if (seconds_left() <= 0 || !seed_names_.insert(c.name).second) return;
    std::optional<Variant> variant = variant_of(worker_, c);
    if (!variant) return;
    if (parents_.empty()) vocabulary_ = worker_.target(c.kind).vocabulary(c);
    keep_idle_attributes(*variant, vocabulary_);
    Candidate seed{.variant = std::move(*variant), .has_run = has_run};
    seed.sighting = scout(worker_, seed.variant);
    if (has_run) {
      for (const Sign& sign : signs_of(seed.variant.c, seed.sighting)) signs_run_.insert(sign.hash);
    }
    consider(std::move(seed));
  }

  // Mostly a cheap case of a kernel that has much left, and one that has had few children.
  Candidate& draw_parent(bool must_have_run) {
    const auto promise = [&](const Candidate* parent) {
      if (must_have_run && !parent->has_run) return 0.0;
      const auto left = static_cast<double>(progress_.left_in(parent->build()).value_or(16));
      return (parent->sighting.is_accepted ? 1 : 0.5) * std::log2(2 + left) / (8 + parent->children) /
             std::pow(parent->cost(), must_have_run ? 1 : 0.2);
    };
    std::vector<Candidate*> drawn(must_have_run ? 6 : 3);
    for (Candidate*& one : drawn) one = &parents_[random_.below(std::ssize(parents_))];
    Candidate& parent = *std::ranges::max(drawn, {}, promise);
    ++parent.children;
    return parent;
  }

  ChangeSources sources_for(const Candidate& parent) {
    ChangeSources sources{random_, vocabulary_, random_.pick(parents_).variant.c};
    const auto is_near = [](std::int64_t value) {
      return -kLargestAimedValue < value && value < kLargestAimedValue;
    };
    for (const auto& [place, met] : parent.sighting.comparisons) {
      if (outcomes_[place] != ComparedValues::kEveryOutcome && is_near(met.left) && is_near(met.right))
        sources.open_comparisons.push_back(met);
    }
    return sources;
  }

  void look_at_a_child(const Candidate& parent, Change change) {
    Candidate child{
        .variant = parent.variant, .seed = parent.origin(), .has_odd_values = parent.has_odd_values};
    if (!change(child.variant, sources_for(parent)) || is_too_large(child.variant.c)) return;
    std::set<std::string> risks = risks_of(child.variant);
    for (const std::string& survived : risks_of(parent.variant)) risks.erase(survived);
    // Each crash costs as much as a thousand looks.
    if (std::ranges::find_first_of(risks, fatal_risks_) != risks.end()) return;
    child.sighting = scout(worker_, child.variant);
    if (child.sighting.crashed) {
      fatal_risks_.merge(risks);
      return confirm_crash(std::move(child));
    }
    if (is_too_large(child.variant.c)) return;
    const bool is_refused = !child.sighting.is_accepted;
    if (consider(std::move(child)) < kWeightOfABranch || !is_refused) return;
    // It got further through tiling's checks than any before it, or failed another.
    const Candidate& refused = parents_.back();
    for (int repair = 0; repair < kRepairsOfARefusal && !is_over(); ++repair)
      look_at_a_child(refused, repair_at_random);
  }

  std::optional<Candidate> with_other_values() {
    const Candidate& parent = draw_parent(true);
    if (!parent.has_run || progress_.left_in(parent.build()) == 0 || parent.cost() > 4) return std::nullopt;
    Candidate child{.variant = parent.variant,
                    .sighting = parent.sighting,
                    .seed = parent.origin(),
                    .has_odd_values = true};
    if (!change_values(child.variant, sources_for(parent))) return std::nullopt;
    value_share_ = std::max(0.15, 0.99 * value_share_);
    return child;
  }

  std::vector<Sign> unseen_signs(const Candidate& candidate) const {
    std::vector<Sign> signs = signs_of(candidate.variant.c, candidate.sighting);
    std::erase_if(signs, [&](const Sign& sign) { return signs_seen_.contains(sign.hash); });
    return signs;
  }

  // Keeps it as a parent if it shows something new, and queues it if no run has had all that it shows.
  // Returns the weight of what is new.
  double consider(Candidate candidate) {
    std::vector<Sign> unseen = unseen_signs(candidate);
    if (!unseen.empty() && candidate.sighting.is_accepted) {
      shrink_keeping(candidate, unseen);
      // What only the larger case showed is still to be found.
      unseen = unseen_signs(candidate);
    }
    candidate.signs = signs_of(candidate.variant.c, candidate.sighting);
    for (const auto& [place, met] : candidate.sighting.comparisons) outcomes_[place] |= met.outcomes;
    // What only refused cases show is new again in the first that is accepted.
    auto& seen = candidate.sighting.is_accepted ? signs_seen_ : signs_refused_;
    double novelty = 0;
    for (const Sign& sign : unseen) novelty += seen.insert(sign.hash).second ? sign.weight : 0;
    std::erase_if(candidate.signs, [&](const Sign& sign) { return signs_run_.contains(sign.hash); });
    if (novelty >= 1 || (novelty > 0 && candidate.cost() < 8)) parents_.push_back(candidate);
    if (candidate.sighting.is_accepted && !candidate.has_run &&
        most_elements(candidate.variant.c) <= kMostSimulatedWork)
      waiting_.push_back(std::move(candidate));
    return novelty;
  }

  // A large case that shows something weighty is worth some looks for a small one that does.
  void shrink_keeping(Candidate& candidate, const std::vector<Sign>& unseen) {
    const Sign best = std::ranges::max(unseen, {}, &Sign::weight);
    if (best.weight < kWeightOfABranch || candidate.cost() < 8) return;
    const double before = candidate.cost();
    const Case large = candidate.variant.c;
    const std::uint64_t key = candidate.key();
    make_smaller(worker_, candidate.variant, candidate.sighting, kHandyElements,
                 [&](const Sighting& smaller) {
                   return seconds_left() > 0 && smaller.tiling && smaller.tiling->key == key &&
                          std::ranges::count(signs_of(large, smaller), best.hash, &Sign::hash) > 0;
                 });
    candidate.has_run &= candidate.cost() == before;
  }

  bool is_affordable(const Candidate& candidate) const {
    const auto known = speeds_.find(candidate.key());
    const Speed speed = known != speeds_.end() ? known->second : latest_large_;
    const double pace = speed.elements > 0 ? speed.seconds / speed.elements : kFirstSecondsPerElement;
    return pace * most_elements(candidate.variant.c) <= std::min(kMostSecondsOfAWideCase, seconds_left());
  }

  double promise_of(const Candidate& candidate) const {
    const std::uint64_t build = candidate.build();
    const auto failures = failures_.find(build);
    const bool is_lost =
        !progress_.left_in(build) && failures != failures_.end() && failures->second >= kFailuresOfALostBuild;
    if (is_lost || !is_affordable(candidate)) return 0;
    const double novelty = 0.1 + candidate.novelty();
    if (!builds_.contains(build)) return novelty / (candidate.cost() + kCostOfABuild);
    // The longer the kernels at hand give nothing, the more another one is worth its build.
    const double fatigue = 1 + static_cast<double>(runs_since_build_) / 16;
    // Small cases that show nothing new would otherwise go before a large one that does, for ever.
    const double cost = std::max(candidate.cost() - (candidate.is_telling() ? savings_ : 0), 1.0);
    return std::sqrt(novelty) * (progress_.left_in(build) == 0 ? 0.1 : 1) / cost / fatigue;
  }

  std::optional<Candidate> take_most_promising() {
    std::vector<std::pair<double, std::size_t>> ranks;
    for (Candidate& candidate : waiting_) {
      std::erase_if(candidate.signs, [&](const Sign& sign) { return signs_run_.contains(sign.hash); });
      ranks.emplace_back(promise_of(candidate), ranks.size());
    }
    std::ranges::sort(ranks, std::greater());
    std::vector<Candidate> kept;
    for (const auto& [promise, index] : ranks) {
      const std::size_t room = waiting_[index].is_telling() ? 2 * kMostWaiting : kMostWaiting;
      if (promise > 0 && kept.size() < room) kept.push_back(std::move(waiting_[index]));
    }
    std::ranges::reverse(kept);
    waiting_ = std::move(kept);
    if (waiting_.empty()) return std::nullopt;
    Candidate best = std::move(waiting_.back());
    waiting_.pop_back();
    return best;
  }

  Attempt attempt_of(Variant& variant) {
    Case& c = variant.c;
    c.name = fmt::format("{}_wide_{}", c.op, ++runs_);
    c.data_seed = random_.below(1'000'000'000);
    const auto start = std::chrono::steady_clock::now();
    double& limit = worker_.workspace.white_box.limit_seconds = kMostSecondsOfALaunch;
    Attempt attempt{c, run_case(worker_, c, false)};
    limit = 0;
    if (interrupted()) throw Interrupted();
    attempt.seconds = seconds_since(start);
    return attempt;
  }

  void note_speed(const Candidate& candidate, double seconds) {
    const Speed speed{std::max(most_elements(candidate.variant.c), kHandyElements), seconds};
    for (Speed* known : {&speeds_[candidate.key()], &latest_large_}) {
      if (speed.elements >= known->elements) *known = speed;
    }
  }

  void run(Candidate candidate) {
    drop_idle_guesses(worker_, candidate.variant, candidate.sighting);
    Attempt attempt = attempt_of(candidate.variant);
    ++runs_without_gain_;
    ++runs_since_build_;
    savings_ = std::max(savings_ + 2 - candidate.cost(), 0.0);
    const WhiteBox::Seen& seen = worker_.workspace.white_box.seen;
    if (attempt.rejected() || (!attempt.failed() && needs_checked_values_ && !attempt.record.values_checked))
      return lose_heart(candidate);
    candidate.sighting.tiling = seen.tiling;
    if (builds_.insert(candidate.build()).second) {
      runs_since_build_ /= 2;
    } else {
      note_speed(candidate, attempt.seconds);
    }
    if (attempt.failed()) {
      lose_heart(candidate);
      if (!attempt.ran_too_long() && fails_without_guesses(candidate, attempt)) return;
      return tell_failure(candidate.variant, std::move(attempt));
    }

    for (const Sign& sign : candidate.signs) signs_run_.insert(sign.hash);
    bool has_new_outcome = false;
    for (const auto& [place, met] : seen.comparisons)
      has_new_outcome |=
          (~std::exchange(outcomes_[place], outcomes_[place] | met.outcomes) & met.outcomes) != 0;
    const bool is_first = progress_.add(seen.coverage, candidate.build());
    if (!is_first && (!has_new_outcome || candidate.cost() > 8)) return;
    candidate.has_run = true;
    candidate.sighting.comparisons = seen.comparisons;
    parents_.push_back(candidate);
    if (!is_first) return;
    // What has just opened a path is the likeliest to lead further along it.
    parents_.push_back(candidate);
    if (candidate.has_odd_values) value_share_ = kMostValueShare;
    runs_without_gain_ = 0;
    runs_since_build_ /= 2;
    if (!candidate.variant.guesses.empty()) guesses_[attempt.c.name] = listed(candidate.variant.guesses);
    report_(std::move(attempt));
  }

  // The reference may reject just this case, so its signs get a few more chances with others.
  void lose_heart(const Candidate& candidate) {
    if (candidate.signs.empty()) return;
    ++failures_[candidate.build()];
    for (const Sign& sign : candidate.signs) {
      if (++misses_[sign.hash] >= (sign.weight < 1 ? 1 : 12)) signs_run_.insert(sign.hash);
    }
  }

  // Most guesses have nothing to do with a failure, which then shows on the seed at the same sizes too.
  bool fails_without_guesses(const Candidate& candidate, const Attempt& failure) {
    if (candidate.variant.guesses.empty()) return false;
    std::optional<Variant> plain = at_sizes_of(*candidate.origin(), failure.c);
    if (!plain || !scout(worker_, *plain).is_accepted || ++plain_retries_ > kMostPlainRetries) return false;
    Attempt again = attempt_of(*plain);
    if (!again.failed()) return false;
    const bool is_same =
        again.kind() == failure.kind() && again.record.findings[0].site == failure.record.findings[0].site;
    tell_failure(*plain, std::move(again));
    return is_same;
  }

  void confirm_crash(Candidate candidate) {
    if (++crashes_ > kMostCrashesConfirmed) return;
    if (Attempt attempt = attempt_of(candidate.variant); attempt.failed())
      tell_failure(candidate.variant, std::move(attempt));
  }

  void tell_failure(const Variant& variant, Attempt attempt) {
    // The shapes of outputs that are not inferred were the search's own.
    if (attempt.kind() == FindingKind::shape && !variant.infers_outputs) return;
    std::set<std::string> guesses = variant.guesses;
    if (attempt.ran_too_long()) guesses.insert(kGuessOfSpeed);
    if (!told_.emplace(guesses.empty(), attempt.kind(), attempt.record.findings.front().site).second) return;
    if (guesses.empty()) return fail_(attempt.c);
    attempt.doubt(listed(guesses));
    report_(std::move(attempt));
  }

  Worker& worker_;
  const WideBudget& budget_;
  const std::function<void(Attempt)>& report_;
  const std::function<void(const Case&)>& fail_;
  Random random_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  Vocabulary vocabulary_;
  Progress progress_;
  bool needs_checked_values_ = false;
  std::deque<Candidate> parents_;
  std::vector<Candidate> waiting_;
  std::set<std::string> seed_names_;
  std::unordered_set<std::uint64_t> signs_seen_;
  std::unordered_set<std::uint64_t> signs_refused_;
  std::unordered_set<std::uint64_t> signs_run_;
  std::unordered_set<std::uint64_t> builds_;
  std::unordered_map<std::uint64_t, unsigned> outcomes_;     // Of each comparison so far.
  std::unordered_map<std::uint64_t, int> misses_;            // Runs with each sign that did not pass.
  std::unordered_map<std::uint64_t, std::size_t> failures_;  // Of each build.
  std::unordered_map<std::uint64_t, Speed> speeds_;          // By tiling key.
  Speed latest_large_;
  std::set<std::string> fatal_risks_;
  std::size_t crashes_ = 0;
  std::size_t plain_retries_ = 0;
  std::set<std::tuple<bool, FindingKind, std::string>> told_;
  GuessesByCase guesses_;
  std::size_t runs_ = 0;
  std::size_t runs_without_gain_ = 0;
  std::size_t runs_since_build_ = 0;
  double savings_ = 0;                    // What small runs have put aside for a large one.
  double value_share_ = kMostValueShare;  // Of the runs.
};

}  // namespace

GuessesByCase search_widely(Worker& worker, const std::vector<CoveredCase>& known,
                            const std::vector<Case>& unrun, const WideBudget& budget,
                            const std::function<void(Attempt)>& report,
                            const std::function<void(const Case&)>& fail) {
  WideSearch search(worker, budget, report, fail);
  search.start_from(known, unrun);
  return search.search();
}

}  // namespace opvet
