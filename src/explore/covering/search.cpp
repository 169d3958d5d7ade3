#include "explore/covering/search.h"

#include <algorithm>
#include <chrono>
#include <limits>

#include "base/progress.h"
#include "base/text.h"
#include "cases/case_file.h"
#include "cases/core_count.h"
#include "explore/covering/loose_integers.h"
#include "explore/covering/neighbours.h"
#include "explore/covering/whitebox_writer.h"
#include "explore/extremes.h"
#include "explore/results.h"
#include "explore/wide/scout.h"
#include "explore/wide/wide_search.h"
#include "host/process.h"
#include "run/case_parts.h"
#include "run/guessed_case.h"
#include "run/probes/probes.h"
#include "run/trial.h"

namespace opvet {
namespace {

constexpr std::size_t kMostStartingRows = 4;
constexpr std::size_t kLeastCasesFromARow = 40;
constexpr double kWorkOfACopy = 1 << 16;
constexpr double kWorkOfAOneCoreCopy = 1 << 18;
// Shares of `--time`.
constexpr double kShareOfNearSearch = 0.3;
constexpr double kShareOfAShrinking = 0.1;
constexpr double kShareOfLargeRows = 0.25;

// Rows differ in ways that no search from another row finds, such as a word that names a mode.
std::string form_of(const Case& c) {
  std::string form;
  for (const Slot& slot : c.slots) form += std::to_string(slot.count);
  for (const TensorSpec& spec : c.tensors) form += spec.format;
  for (const Value& value : c.attributes.items())
    form += value.kind() == Value::Kind::text ? value.as_text() : "";
  return form + std::to_string(greatest_rank(c));
}

std::vector<Case> starting_points(const std::vector<CoveredCase>& rows, std::size_t most) {
  std::vector<CoveredCase> usable;
  std::ranges::copy_if(rows, std::back_inserter(usable), [](const CoveredCase& row) {
    return row.c.expect.empty() && row.c.options.host_only == HostOnly::no && !has_input_files(row.c);
  });
  // From a row that fails, the search would mostly find that failure again.
  if (std::ranges::any_of(usable, &CoveredCase::passed))
    std::erase_if(usable, std::not_fn(&CoveredCase::passed));
  std::vector<Case> starts;
  std::set<std::string> forms;
  for (const CoveredCase* row : covering_subset(usable)) {
    if (starts.size() < most && forms.insert(form_of(row->c)).second) starts.push_back(row->c);
  }
  return starts;
}

// One operator's part of `explore --coverage`.
class CoveringSearch {
 public:
  CoveringSearch(Worker& worker, ExploreResults& results, const ExploreBudget& budget,
                 const std::vector<std::string>& steps)
      : worker_(worker), results_(results), budget_(budget), steps_(steps), steering_(worker) {}

  void run_row(Case row, std::size_t index) {
    index_ = index;
    row.name = results_.row_name(index);
    if (auto rejected = settle_blank_row(worker_, row, doubts_)) return report(std::move(*rejected));
    rows_.push_back(row);
    if (is_late_repeat(row))
      return skip_row(
          row, "the rows before it took long for --time, and one of them had its dtypes and tiling key");
    if (budget_.seconds > 0 && row.options.host_only == HostOnly::no &&
        most_elements(row) > kMostSimulatedWork) {
      // One such row could take many times the whole search.
      const bool has_copy = run_smaller_copy(row, kWorkOfACopy, stated_cores(row));
      return skip_row(row, fmt::format("with --time, no row of more than 2^23 elements is run{}",
                                       has_copy ? "; a smaller copy stands in for it" : ""));
    }
    run_alone(row, [&](Attempt attempt) { report(std::move(attempt)); });
  }

  void search() {
    const std::vector<CoveredCase> rows = reached_;
    const auto report_made = [&](Attempt attempt) {
      // A starting row has run already.
      if (std::ranges::none_of(rows, [&](const CoveredCase& row) { return row.c.name == attempt.c.name; }))
        report(std::move(attempt));
    };
    const auto began = std::chrono::steady_clock::now();
    // A narrower scope is the user's word on what is valid.
    const Scope& scope = budget_.scope;
    const bool goes_wide = scope.left_out.empty() && scope.held.empty() && scope.dtypes.empty() &&
                           (budget_.cases == 0 || budget_.cases >= kLeastCasesFromARow);
    ExploreBudget near = budget_;
    if (goes_wide) near.seconds *= kShareOfNearSearch;
    report_faults(search_from(worker_, rows, near, steps_, steering_, report_made));
    // Shrinking has no share of the time.
    const double left = budget_.seconds - std::min(seconds_since(began), 1.5 * near.seconds);
    if (goes_wide && !interrupted()) go_wide({budget_.cases == 0 ? SIZE_MAX : budget_.cases, left});
  }

  // Most of what a large case reaches takes no such size, and small rows are quick to run and to debug.
  void copy_large_cases() {
    for (const bool on_one_core : {false, true}) {
      std::vector<Case> large;
      for (const CoveredCase* reach : covering_subset(reached_)) {
        if (reach->passed && reach->is_large()) large.push_back(reach->c);
      }
      for (const Case& c : large) {
        if (interrupted() || (on_one_core && stated_cores(c) == 1)) continue;
        const double work = on_one_core ? std::min(kWorkOfAOneCoreCopy, most_elements(c) / 16) : kWorkOfACopy;
        run_smaller_copy(c, work, on_one_core ? 1 : stated_cores(c));
      }
    }
  }

  // As they are bound, with their parameters' names.
  std::vector<Case> covering_cases() {
    std::vector<Case> cases;
    for (const CoveredCase* reach : covering_subset(reached_)) {
      Case& c = cases.emplace_back(reach->c);
      const std::optional<BoundCase> bound = bind_case(worker_, c);
      for (std::size_t i = 0; bound && i < std::min(c.slots.size(), bound->c.slots.size()); ++i)
        c.slots[i].name = bound->c.slots[i].name;
      name_operator_folder(c, worker_.workspace.white_box.seen.coverage);
    }
    return cases;
  }

 private:
  void skip_row(const Case& row, std::string reason) {
    Attempt skipped{row, blank_record(row)};
    skipped.record.status = Status::skip;
    skipped.record.reason = std::move(reason);
    unrun_.push_back(row);
    report(std::move(skipped));
  }

  // A table of hundreds of large rows would take many times the search's time, and most show the same.
  bool is_late_repeat(const Case& row) {
    const double share = most_elements(row) > kWorkOfAOneCoreCopy ? kShareOfLargeRows : 1;
    if (budget_.seconds == 0 || seconds_since(began_) < share * budget_.seconds) return false;
    try {
      std::optional<Variant> variant = variant_of(worker_, row);
      if (!variant) return false;
      const std::optional<ChosenTiling> tiling = scout(worker_, *variant).tiling;
      return tiling && std::ranges::any_of(reached_, [&](const CoveredCase& one) {
               return one.key && build_of(one.c, ChosenTiling{*one.key}) == build_of(variant->c, tiling);
             });
    } catch (const Interrupted&) {
      return false;
    }
  }

  // `keep` gets it unless it is a new failure.
  void run_alone(const Case& c, const std::function<void(Attempt)>& keep) {
    const RowBudget alone{
        .cases = 1,
        .seconds = budget_.seconds > 0 ? std::max(kShareOfAShrinking * budget_.seconds, 6.0) : 0,
        .scope = budget_.scope,
        .steering = &steering_};
    report_faults(explore_row(worker_, c, alone, keep));
    steering_.learn();
  }

  void go_wide(const WideBudget& budget) {
    worker_.workspace.memory.case_limit = INFINITY;
    const auto keep = [&](Attempt attempt) { report(std::move(attempt)); };
    const auto keep_if_passed = [&](Attempt attempt) {
      if (attempt.record.status == Status::pass) report(std::move(attempt));
    };
    try {
      guesses_ = search_widely(worker_, std::vector(reached_), unrun_, budget, keep,
                               [&](const Case& failing) { run_alone(failing, keep_if_passed); });
    } catch (const Interrupted&) {  // NOLINT(bugprone-empty-catch): the caller sees it in interrupted().
    }
  }

  // Returns whether the copy has a record.
  bool run_smaller_copy(const Case& large, double work, int cores) {
    if (has_input_files(large) || !large.golden_files.empty() || !large.expect.empty()) return false;
    worker_.workspace.memory.case_limit = INFINITY;
    const Neighbours near(worker_, large);
    const Point own = near.family.stated_point();
    const Point less = near.reduced(own, work, cores);
    std::optional<Case> copy = near.case_at(less, cores);
    if (!copy || less.sizes == own.sizes || most_elements(*copy) > kMostSimulatedWork) return false;
    copy->name += cores == stated_cores(large) ? "_reduced" : "_one_core";
    const std::size_t known = reached_.size();
    const auto keep_if_passed = [&](Attempt attempt) {
      if (attempt.record.status == Status::pass) report(std::move(attempt));
    };
    if (cores != stated_cores(large)) {
      // No chip has one core, so a failure there is no verdict.
      keep_if_passed({*copy, run_case(worker_, *copy, false)});
    } else if (guesses_.contains(large.name)) {
      // What was guessed may hold only at the large case's sizes.
      Attempt attempt{*copy, run_case(worker_, *copy, false)};
      if (attempt.failed()) attempt.doubt(guesses_.at(large.name));
      if (attempt.is_doubtful || attempt.record.status == Status::pass) report(std::move(attempt));
    } else {
      run_alone(*copy, keep_if_passed);
    }
    return reached_.size() > known;
  }

  void report(Attempt attempt) {
    if (attempt.rejected()) attempt.record.details.erase(kCoverageDetail);
    reached_.emplace_back(attempt);
    results_.add(index_, std::move(attempt));
  }

  void report_faults(std::vector<Fault> faults) {
    for (Fault& fault : faults) {
      doubts_.c = fault.found.c;
      if (!doubts_.is_certain() && skip_if_doubtful(fault.found.record, doubts_)) {
        report(std::move(fault.found));
      } else if (const auto input = loose_integers_behind(worker_, fault.found, rows_)) {
        fault.found.doubt(fmt::format("that the values of '{}' fit other sizes", *input));
        report(std::move(fault.found));
      } else {
        // A starting row may fail when it runs again with probes, and then has this record instead.
        std::erase_if(reached_, [&](const CoveredCase& one) { return one.c.name == fault.found.c.name; });
        reached_.emplace_back(fault.found);
        results_.add(worker_, index_, std::move(fault));
      }
    }
  }

  Worker& worker_;
  ExploreResults& results_;
  const ExploreBudget& budget_;
  const std::vector<std::string>& steps_;
  Steering steering_;
  Guess doubts_;
  std::size_t index_ = 0;
  std::vector<Case> rows_;
  std::vector<CoveredCase> reached_;
  std::vector<Case> unrun_;
  GuessesByCase guesses_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace

std::vector<std::vector<std::size_t>> rows_by_operator(const std::vector<Case>& rows,
                                                       const RunSettings& settings) {
  const bool elsewhere =
      !settings.targets.target.empty() ||
      std::ranges::any_of(settings.devices, [](const auto& one) { return one.starts_with("npu"); });
  // A row that names no folder goes with the first of its operator that does.
  std::map<std::string, std::string> first_folders;
  for (const Case& row : rows) {
    if (!row.options.op_dir.empty()) first_folders.try_emplace(loose_name(row.op), row.options.op_dir);
  }
  const auto operator_of = [&](const Case& row) {
    const std::string name = loose_name(row.op);
    const std::string& folder = row.options.op_dir.empty() ? first_folders[name] : row.options.op_dir;
    return std::pair(std::filesystem::weakly_canonical(std::filesystem::current_path() / folder / ""), name);
  };
  std::map<std::pair<std::filesystem::path, std::string>, std::size_t> numbers;
  std::vector<std::vector<std::size_t>> groups;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (elsewhere || !rows[i].traits().node)
      throw Error("{} is no case of an Ascend C operator on the simulator, which this needs", rows[i].name);
    const auto [number, is_new] = numbers.try_emplace(operator_of(rows[i]), groups.size());
    if (is_new) groups.emplace_back();
    groups[number->second].push_back(i);
  }
  return groups;
}

std::vector<Fault> search_from(Worker& worker, const std::vector<CoveredCase>& rows,
                               const ExploreBudget& budget, const std::vector<std::string>& steps,
                               Steering& steering, const std::function<void(Attempt)>& report) {
  const std::vector<Case> starts = starting_points(
      rows, budget.cases == 0
                ? kMostStartingRows
                : std::clamp<std::size_t>(budget.cases / kLeastCasesFromARow, 1, kMostStartingRows));
  const auto began = std::chrono::steady_clock::now();
  std::vector<Fault> faults;
  for (std::size_t i = 0; i < starts.size() && !interrupted(); ++i) {
    const double left = budget.seconds - seconds_since(began);
    if (budget.seconds > 0 && left <= 0) break;
    steering.leave_family();
    const RowBudget share{
        .cases = budget.cases == 0 ? std::numeric_limits<std::size_t>::max() : budget.cases / starts.size(),
        .seconds = budget.seconds > 0 ? left / static_cast<double>(starts.size() - i) : 0,
        .steps = steps,
        .scope = budget.scope,
        .steering = &steering};
    std::ranges::move(explore_row(worker, starts[i], share, report), std::back_inserter(faults));
  }
  return faults;
}

void name_operator_folder(Case& c, const Coverage& coverage) {
  if (c.options.op_dir.empty() && coverage.size() == 1)
    c.options.op_dir = std::filesystem::proximate(coverage.begin()->first);
}

void explore_for_coverage(const std::vector<Case>& rows, RunSettings settings, const ExploreBudget& budget,
                          const std::vector<std::string>& arguments) {
  const std::vector<std::vector<std::size_t>> operators = rows_by_operator(rows, settings);
  const std::vector<std::string> steps = take_probe_steps(settings);
  ExploreResults results(settings, rows, arguments);
  std::vector<std::vector<Case>> covering(operators.size());
  run_on_workers(settings, operators.size(), [&](Worker& worker, std::size_t i) {
    CoveringSearch search(worker, results, budget, steps);
    for (const std::size_t row : operators[i]) {
      if (!interrupted()) search.run_row(rows[row], row);
    }
    search.search();
    search.copy_large_cases();
    if (!interrupted()) covering[i] = search.covering_cases();
  });
  std::map<CaseKind, std::vector<Case>> tables;
  for (const std::vector<Case>& cases : covering) {
    for (const Case& c : cases) tables[c.kind].push_back(c);
  }
  for (const auto& [kind, cases] : tables) {
    const std::string table = results.files().reserve("covering");
    const std::string json = results.files().reserve("covering", ".json");
    results.files().write(table, case_table_text(cases));
    results.files().write(json, whitebox_text(cases));
    fmt::print("The same coverage in {} row{}: {} and {}\n", cases.size(), cases.size() == 1 ? "" : "s",
               table, json);
  }
  results.finish(!interrupted());
}

}  // namespace opvet
