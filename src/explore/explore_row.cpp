#include "explore/explore_row.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/hash.h"
#include "explore/advice.h"
#include "explore/covering/steering.h"
#include "explore/example/example.h"
#include "explore/extremes.h"
#include "explore/free_sizes.h"
#include "explore/knobs.h"
#include "explore/limits.h"
#include "explore/pace.h"
#include "explore/schedule.h"
#include "explore/survey.h"
#include "host/process.h"
#include "inputs/generate.h"
#include "run/case_parts.h"
#include "run/guessed_case.h"
#include "run/probes/probes.h"
#include "run/trial.h"

namespace opvet {
namespace {

constexpr double kMostBytesForAllSteps = 1 << 20;
constexpr double kLeastCaseLimitBytes = 1 << 30;
constexpr double kMostGrowth = 4;
constexpr std::size_t kMostRejectedInARow = 400;
constexpr std::size_t kMostDeclinedShown = 6;

// Its values or its verdict come with the row, and would not fit another case.
bool is_fixed(const Case& c) {
  return !c.expect.empty() || c.options.host_only != HostOnly::no || !c.golden_files.empty() ||
         !c.third_party_files.empty() || has_input_files(c);
}

// The row with the names, roles and defaults that its target gives it.
Case completed_row(const Case& row, Case bound, const Space& space) {
  bound.contract = row.contract;
  if (!space.tensors_follow_parameters || bound.has_maker()) return bound;
  bound.slots.clear();
  bound.tensors.clear();
  return bound;
}

std::vector<std::string> derived_parameters(const Space& space, const Case& row) {
  std::vector<std::string> derived;
  for (std::size_t i = 0;
       i < row.attributes.keys().size() && space.tensors_follow_parameters && !row.has_maker(); ++i) {
    const std::string& parameter = row.attributes.keys()[i].as_text();
    if (row.attributes.items()[i].kind() == Value::Kind::integer && !parameter.ends_with("_fill") &&
        std::ranges::count(space.parameters, parameter, &Space::Parameter::name) == 0) {
      derived.push_back(parameter);
    }
  }
  return derived;
}

// Those of the run, and those of the row's own `probe` cell.
std::vector<std::string> steps_of(const Case& row, std::vector<std::string> steps) {
  if (row.options.probe.empty()) return steps;
  at_place(fmt::format("{}: column probe", row.source.place()), [&] {
    for (std::string& probe : parse_probes(row.options.probe)) steps.push_back(std::move(probe));
  });
  return probe_steps(steps);
}

class RowExplorer {
 public:
  RowExplorer(Worker& worker, const Case& row, const RowBudget& budget,
              const std::function<void(Attempt)>& report)
      : family_{row},
        laboratory_(worker, family_, budget.seconds),
        steps_(steps_of(row, budget.steps)),
        faults_(laboratory_, steps_),
        limits_(laboratory_, family_),
        budget_(budget),
        report_(report) {}

  void explore() {
    Worker& worker = laboratory_.worker;
    std::optional<BoundCase> bound = bind_case(worker, family_.row);
    if (bound && budget_.example != nullptr && !bound->c.has_maker()) {
      const Adoption adoption = adopt_structures(worker, *budget_.example, bound->c);
      if (adoption.changed_row) family_.row = completed_row(family_.row, bound->c, {});
      family_.plain_integers = adoption.plain_integers;
    }
    Point own = family_.stated_point();
    const bool alone = !bound || is_fixed(bound->c) || budget_.cases < 2;
    const bool is_small = alone || bound->c.tensor_bytes() <= kMostBytesForAllSteps;
    own.steps = is_small ? steps_ : steps_of(family_.row, {});
    Attempt first = laboratory_.run(own);
    limits_.keep_within(own, first);
    if (!bound) first.record = run_case(worker, family_.row);
    ++cases_;
    if (first.record.status == Status::error && budget_.example != nullptr && bound && !bound->c.has_maker())
      first.record.reason +=
          "; if these made-up values are not valid, build them with inputs= or a plugin's make_inputs";
    if (first.rejected() ||
        (alone && budget_.steering != nullptr && budget_.steering->repeats_failure(first)))
      return report_(std::move(first));
    // Small inputs can have a vast result, as a column times a row has.
    const double need = bound ? memory_need(bound->c).likely : 0;
    worker.workspace.memory.case_limit = std::max(kLeastCaseLimitBytes, kMostGrowth * need);
    row_is_checked_ = first.failed() || first.record.values_checked;
    const bool hangs = first.failed() && first.kind() == FindingKind::timeout;
    if (!alone && !first.failed()) free_spelt_out_inputs(worker, bound->c);
    if (bound && !is_fixed(bound->c) && !hangs && (!alone || first.failed())) learn_family(bound->c);

    if (first.failed()) {
      Point stated = family_.stated_point();
      stated.steps = own.steps;
      faults_.add(stated, first);
    }
    // Whatever fails as it stands fails with every option too.
    if (!alone && !(first.failed() && first.step().empty())) survey_options(first);
    if (!first.failed()) report_(with_notes(std::move(first)));
    if (alone) return;
    // What the extremes find may end the search, and they run no kernel to its end.
    if (budget_.steering == nullptr) try_extremes();
    run_schedule();
    if (budget_.steering != nullptr && budget_.steering->wants_faults) try_extremes();
    for (Fault& fault : faults_.distinct) find_refused_sizes(fault);
  }

  std::vector<Fault> take_faults() {
    std::vector<Fault> faults = faults_.take();
    for (Fault& fault : faults) {
      fault.found.record.findings.at(0).message += advice_on(family_, fault);
    }
    return faults;
  }

 private:
  bool is_over() const { return laboratory_.out_of_time() || faults_.enough(); }
  std::string next_name() const { return fmt::format("{}_{}", family_.row.name, cases_); }

  void learn_family(const Case& bound) {
    const Space space = laboratory_.worker.target(bound.kind).space(bound);
    family_.row = completed_row(family_.row, bound, space);
    family_.derived = derived_parameters(space, family_.row);
    const Scope& scope = budget_.scope;
    family_.may_be_empty = scope.varies(Aspect::empty);
    own_reference_ = space.own_reference;
    if (scope.varies(Aspect::sizes)) {
      find_free_sizes(laboratory_, space, family_, declined_);
      find_size_edges(laboratory_, family_);
    }
    family_.knobs = knobs_of(laboratory_, space, scope);
    for (const std::string& held : scope.held) hold(held);
  }

  void hold(const std::string& held) {
    const auto is_it = [&](const SizePlace& place) { return place_name(family_.row, place) == held; };
    const std::size_t erased =
        std::erase_if(family_.sizes,
                      [&](const FreeSize& size) { return std::ranges::any_of(size.places, is_it); }) +
        std::erase_if(family_.knobs, [&](const Knob& knob) {
          return knob.argument == held || knob.argument == kMakerPrefix + held;
        });
    if (erased == 0)
      notes_.push_back(fmt::format("vary leaves out '{}', but nothing of that name would have varied", held));
  }

  // A reference in PyTorch or NumPy broadcasts whether or not its author meant it to.
  Broadcasting broadcasting_of(const Attempt& first) const {
    if (!own_reference_) return Broadcasting::required;
    const std::vector<std::size_t> inputs = free_inputs(family_.row);
    const auto is_like_result = [&](std::size_t input) {
      return !first.record.metrics.empty() &&
             family_.row.tensors[input].shape == first.record.metrics[0].shape;
    };
    return inputs.size() == 2 && std::ranges::all_of(inputs, is_like_result) ? Broadcasting::customary
                                                                             : Broadcasting::unusual;
  }

  void survey_options(const Attempt& first) {
    const auto fail = [this](const Point& point, Attempt attempt) {
      ++cases_;
      faults_.add(point, std::move(attempt));
    };
    OptionSurvey{laboratory_,
                 family_,
                 steps_,
                 broadcasting_of(first),
                 [this] { return next_name(); },
                 [this] { return is_over(); },
                 fail,
                 declined_}
        .run();
  }

  // An exception that goes away at the row's own dtypes and ranks only says that these are not offered.
  bool is_not_offered(Point& point, Attempt& attempt) {
    Point own = point;
    for (std::size_t i = 0; i < own.options.size(); ++i) {
      const Aspect aspect = family_.knobs[i].aspect;
      if (aspect == Aspect::dtypes || aspect == Aspect::ranks || aspect == Aspect::broadcasts)
        own.options[i] = 0;
    }
    if (!attempt.raised() || own.options == point.options) return false;
    Attempt again = laboratory_.run(own, attempt.c.name);
    if (!again.failed()) return true;
    point = std::move(own);
    attempt = std::move(again);
    return false;
  }

  void find_refused_sizes(Fault& fault) const {
    for (std::size_t i = 0; i < fault.point.sizes.size() && fault.smallest.refused(); ++i) {
      Point point = family_.usual_point();
      point.sizes[i] = fault.point.sizes[i];
      if (point.sizes[i] != family_.sizes[i].usual && laboratory_.run(point).refused())
        fault.refused_sizes.push_back(i);
    }
  }

  Attempt with_notes(Attempt attempt) {
    limits_.add_warnings(attempt.record);
    std::ranges::copy(notes_, std::back_inserter(attempt.record.warnings));
    if (declined_.empty()) return attempt;
    const std::size_t more = declined_.size() - std::min(declined_.size(), kMostDeclinedShown);
    declined_.resize(declined_.size() - more);
    for (std::string& text : declined_) text = text.substr(0, text.find('\n'));
    attempt.record.warnings.push_back(fmt::format("not explored, since the operator does not take them: {}{}",
                                                  fmt::join(declined_, "; "),
                                                  more == 0 ? "" : fmt::format("; and {} more", more)));
    return attempt;
  }

  void try_extremes() {
    for (const std::vector<Point>& series : extreme_points(family_)) {
      std::set<std::string> sites;
      for (const Point& point : series) {
        if (is_over()) return;
        Attempt attempt = laboratory_.run(point, next_name());
        if (!attempt.failed() || !sites.insert(attempt.crash_site()).second) continue;
        ++cases_;
        faults_.add(point, std::move(attempt));
      }
    }
  }

  // Each tiling key is other code, so the first case to pass with one gets every probe step.
  bool opens_a_path(const Point& point, const Attempt& attempt) {
    const auto key = attempt.record.details.find("tiling_key");
    return attempt.record.status == Status::pass && key != attempt.record.details.end() &&
           std::ranges::count(point.sizes, 0) == 0 && probed_keys_.insert(key->second).second;
  }

  // If it is not the made cases that are invalid, the row's pass must not stand for them.
  void report_if_row_is_lost() {
    Attempt again = laboratory_.run(family_.stated_point(), next_name());
    if (again.record.status != Status::error) return;
    again.record.reason = "no case could be made, and the row itself no longer runs: " + again.record.reason;
    report_(std::move(again));
  }

  void run_schedule() {
    const std::uint64_t seed = hash64(family_.row.name, laboratory_.worker.settings.targets.seed);
    Schedule schedule(laboratory_, steps_, seed);
    Pace pace(laboratory_);
    for (std::size_t rejected = 0; cases_ < budget_.cases && rejected < kMostRejectedInARow && !is_over();) {
      for (const Fault& fault : faults_.distinct) schedule.drop_step(fault.found.step());
      const std::optional<Point> steered =
          budget_.steering != nullptr ? budget_.steering->next(family_, schedule.steps()) : std::nullopt;
      Point point = steered ? *steered : schedule.next();
      // Once the verdict is in, less is spent on looking for a second fault.
      if (!faults_.distinct.empty() && point.steps.size() == 2) point.steps.pop_back();
      const bool is_timed = budget_.steering != nullptr && budget_.seconds > 0;
      double& limit = laboratory_.worker.workspace.white_box.limit_seconds =
          is_timed ? kMostSecondsOfALaunch : 0;
      std::optional<Attempt> afforded =
          pace.run(point, steered ? std::nullopt : schedule.aimed_size(), next_name());
      limit = 0;
      if (!afforded) {
        schedule.stop_short();
        continue;
      }
      Attempt& attempt = *afforded;
      if (budget_.steering != nullptr) budget_.steering->note(point, attempt);
      if (!steered) schedule.note(point, attempt);
      if (is_timed && attempt.ran_too_long()) {
        ++cases_;
        attempt.doubt(kGuessOfSpeed);
        report_(std::move(attempt));
        continue;
      }
      limits_.keep_within(point, attempt);
      if (opens_a_path(point, attempt)) {
        point.steps = schedule.steps();
        attempt = laboratory_.run(point, next_name());
      }
      // A made case that cannot be checked where its row can, as in a dtype that has no wider one, is left
      // out.
      const bool dropped = attempt.rejected() || is_not_offered(point, attempt) ||
                           limits_.declines_as_empty(point, attempt) ||
                           (row_is_checked_ && !attempt.failed() && !attempt.record.values_checked);
      rejected = dropped ? rejected + 1 : 0;
      if (rejected == kMostRejectedInARow && attempt.rejected()) report_if_row_is_lost();
      if (dropped) continue;
      ++cases_;
      if (attempt.failed() && budget_.steering != nullptr && !budget_.steering->is_worth_shrinking(attempt))
        continue;
      if (attempt.failed()) {
        schedule.drop_step(attempt.step());
        faults_.add(point, std::move(attempt));
        continue;
      }
      limits_.add_warnings(attempt.record);
      pace.add_warnings(attempt.record);
      report_(std::move(attempt));
    }
  }

  Family family_;
  Laboratory laboratory_;
  std::vector<std::string> steps_;
  Faults faults_;
  Limits limits_;
  const RowBudget& budget_;
  const std::function<void(Attempt)>& report_;
  std::size_t cases_ = 0;
  bool row_is_checked_ = false;
  bool own_reference_ = false;
  std::vector<std::string> declined_;
  std::vector<std::string> notes_;
  std::set<std::string> probed_keys_;
};

}  // namespace

std::optional<Attempt> settle_blank_row(Worker& worker, Case& row, Guess& doubts) {
  if (!is_blank(row)) return std::nullopt;
  const GuessedRun first = run_guessed_case(worker, row);
  if (Attempt attempt{row, first.record}; attempt.rejected()) return attempt;
  row = first.guess.c;
  // The first case has settled the rest.
  if (first.record.status == Status::pass)
    doubts = {.relates_shapes = first.guess.relates_shapes, .has_indices = first.guess.has_indices};
  return std::nullopt;
}

std::vector<Fault> explore_row(Worker& worker, const Case& row, const RowBudget& budget,
                               const std::function<void(Attempt)>& report) {
  worker.workspace.memory.case_limit = INFINITY;
  RowExplorer explorer(worker, row, budget, report);
  try {
    explorer.explore();
  } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the caller sees it in interrupted().
  }
  return explorer.take_faults();
}

}  // namespace opvet
