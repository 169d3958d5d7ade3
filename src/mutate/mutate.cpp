#include "mutate/mutate.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/hash.h"
#include "base/progress.h"
#include "explore/covering/search.h"
#include "mutate/harsher_values.h"
#include "mutate/mutate_results.h"
#include "mutate/pursuit.h"
#include "run/trial.h"

namespace opvet {
namespace {

Mutant untried_mutant(const std::string& name, const MutantSite& site) {
  const auto is_one_of = [&](std::initializer_list<std::string_view> endings) {
    return std::ranges::any_of(endings, [&](std::string_view ending) { return name.ends_with(ending); });
  };
  const bool adds_lanes = is_one_of({":longer", ":rounded_up"});
  const bool drops_a_wait = is_one_of({":no_event", "Barrier:dropped", "MemBar:dropped", "SyncAll:dropped"});
  return {.site = site,
          .only_adds_lanes = adds_lanes,
          .depends_on_values = !adds_lanes && !drops_a_wait,
          .needs_largest_case = !is_one_of({":rounded_up"})};
}

// The mutants of one operator.
class OperatorMutation {
 public:
  OperatorMutation(Worker& worker, const MutateRequest& request)
      : worker_(worker), request_(request), steering_(worker), witnesses_(worker) {
    worker.workspace.white_box.lists_mutants = true;
    steering_.wants_faults = false;
    steering_.observer = [this](const Attempt& attempt, bool is_new) {
      fails_unmutated |= attempt.failed();
      if (attempt.record.status == Status::pass) add_witness(attempt, true).is_telling = is_new;
    };
  }

  // Returns the record of a row that cannot judge a mutant.
  std::optional<Record> add_row(const Case& row) {
    Attempt attempt{row, blank_record(row)};
    if (is_blank(row)) {
      attempt.record.status = Status::error;
      attempt.record.reason = "it has no table to score; `explore --coverage` writes one";
      return attempt.record;
    }
    attempt = witnesses_.run(row);
    steering_.learn();
    if (attempt.record.status == Status::pass) {
      rows_.emplace_back(attempt);
      add_witness(attempt, false);
      return std::nullopt;
    }
    attempt.record.details.erase(kCoverageDetail);
    attempt.record.warnings.emplace_back("this is a row with no fault planted, so it judges no mutant");
    return attempt.record;
  }

  void make_cases() {
    for (const Fault& fault :
         search_from(worker_, rows_, request_.search, {}, steering_, [](const Attempt&) {})) {
      fails_unmutated = true;
      const auto saved = fault.found.record.details.find("tensors");
      if (saved != fault.found.record.details.end()) remove_saved_tensors(saved->second);
    }
  }

  const Mutants& try_all() {
    narrow(witnesses_.mutants);
    const auto order = [](const Witness& one) {
      return std::tuple(one.is_made, !one.is_telling, one.is_telling ? one.c.tensor_bytes() : 0);
    };
    std::ranges::stable_sort(witnesses_.all, {}, order);
    try_witnesses(false, 0);
    try_witnesses(true, request_.search.seconds);
    if (request_.searches) {
      try_stricter_standard(witnesses_);
      pursue_survivors(witnesses_, request_.search.seconds);
      try_harsher_values(witnesses_);
    }
    return witnesses_.mutants;
  }

  bool fails_unmutated = false;  // On some made case.

 private:
  void try_witnesses(bool made, double seconds) {
    const auto began = std::chrono::steady_clock::now();
    for (const Witness& witness : witnesses_.all) {
      if (witness.is_made == made && (seconds == 0 || seconds_since(began) < seconds))
        try_mutants(worker_, witness, witnesses_.mutants);
    }
  }

  Witness& add_witness(const Attempt& attempt, bool is_made) {
    for (const auto& [name, site] : worker_.workspace.white_box.seen.mutants)
      witnesses_.mutants.try_emplace(name, untried_mutant(name, site));
    return witnesses_.add(attempt, is_made);
  }

  void narrow(Mutants& mutants) const {
    const auto is_unwanted = [&](const Mutants::value_type& entry) {
      return std::ranges::none_of(request_.patterns, [&](const std::string& pattern) {
        return pattern == entry.first || fnmatch(pattern.c_str(), entry.first.c_str(), 0) == 0;
      });
    };
    if (!request_.patterns.empty()) std::erase_if(mutants, is_unwanted);
    std::map<std::uint64_t, std::string> shuffled;
    for (const auto& [name, mutant] : mutants) shuffled[hash64(name, worker_.settings.targets.seed)] = name;
    for (const auto& [draw, name] : shuffled) {
      if (request_.sample > 0 && mutants.size() > request_.sample) mutants.erase(name);
    }
  }

  Worker& worker_;
  const MutateRequest& request_;
  Steering steering_;
  std::vector<CoveredCase> rows_;
  Witnesses witnesses_;
};

}  // namespace

void mutate(const std::vector<Case>& rows, RunSettings settings, const MutateRequest& request) {
  const std::vector<std::vector<std::size_t>> operators = rows_by_operator(rows, settings);
  // The search steers by it.
  settings.targets.coverage = true;
  settings.judge.weak_case_warnings = false;
  MutateResults results(settings, request);
  run_on_workers(settings, operators.size(), [&](Worker& worker, std::size_t i) {
    OperatorMutation mutation(worker, request);
    for (const std::size_t row : operators[i]) {
      if (std::optional<Record> unusable = mutation.add_row(rows[row])) results.add_row(rows[row], *unusable);
    }
    if (request.searches) mutation.make_cases();
    const Mutants& mutants = mutation.try_all();
    if (mutation.fails_unmutated) {
      fmt::print(stderr, "opvet: {} fails on made cases with no fault planted; `opvet explore` shows how\n",
                 rows[operators[i][0]].op);
    }
    results.add_operator(rows[operators[i][0]], mutants);
  });
  results.finish();
}

}  // namespace opvet
