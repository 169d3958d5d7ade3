#include "mutate/mutant_trials.h"

#include <span>

#include "base/progress.h"
#include "host/process.h"
#include "run/case_parts.h"
#include "run/trial.h"
#include "targets/determinism.h"

namespace opvet {
namespace {

constexpr std::size_t kTrialsAlone = 1;
constexpr std::size_t kMostOrdinaryMadeCases = 24;

using Entry = Mutants::value_type;

// Two faults in one call could cancel.
std::string call_of(const Entry& entry) { return entry.first.substr(0, entry.first.rfind(':')); }

void count_trial(const Witness& witness, Mutant& mutant) {
  ++(witness.is_made ? mutant.made_cases : mutant.rows);
  mutant.has_met_large_case |= witness.c.tensor_bytes() >= kLargeCaseBytes;
}

// One witness, run again and again. Unless it has probes, its inputs and its reference are computed once.
class WitnessRuns {
 public:
  WitnessRuns(Worker& worker, const Witness& witness)
      : worker_(worker), white_box_(worker.workspace.white_box), witness_(witness) {}

  // Only a mutant that was planted alone is ever found to have an effect.
  void try_together(std::span<Entry* const> group) {
    // A mutant may never end.
    white_box_.limit_seconds = 5 + 30 * plain_seconds();
    for (const Entry* entry : group) white_box_.planted.insert(entry->first);
    const Record record = run(group.size() == 1);
    white_box_.planted.clear();
    white_box_.limit_seconds = 0;
    if (interrupted()) throw Interrupted();
    if (record.status == Status::pass && white_box_.seen.digest == witness_.digest) {
      for (Entry* entry : group) count_trial(witness_, entry->second);
    } else if (group.size() > 1) {
      try_together(group.first(group.size() / 2));
      try_together(group.subspan(group.size() / 2));
    } else {
      Mutant& mutant = group[0]->second;
      count_trial(witness_, mutant);
      (witness_.is_made ? mutant.changes_made_cases : mutant.changes_rows) = true;
      if (record.status != Status::fail) return;
      mutant.catcher = &witness_;
      mutant.finding = record.findings.front();
    }
  }

 private:
  // The witness's first run may have waited for a build.
  double plain_seconds() {
    if (!seconds_ && witness_.seconds > 1 && witness_.c.tensor_bytes() < kLargeCaseBytes &&
        witness_.c.options.probe.empty()) {
      const auto start = std::chrono::steady_clock::now();
      run(false);
      seconds_ = seconds_since(start);
    }
    return seconds_.value_or(witness_.seconds);
  }

  Record run(bool judges_values) {
    if (!witness_.c.options.probe.empty() || !worker_.settings.probes.empty() ||
        deterministic_level(worker_.settings.targets, witness_.c) > 0 || worker_.settings.xfail_precision)
      return run_case(worker_, witness_.c, false);
    Record record;
    record_trouble(record, [&] {
      if (!trial_) inputs_ = trial_.emplace(worker_, witness_.c).make_inputs();
      // It also tells the trial which outputs are unused by design.
      if (!expected_) expected_ = trial_->expect(inputs_);
      white_box_.seen = {};
      const Execution execution = trial_->execute(inputs_);
      record.findings = execution.findings;
      if (record.findings.empty() && execution.completed && expected_ && judges_values &&
          white_box_.seen.digest != witness_.digest)
        record.findings = trial_->assess(inputs_, execution, *expected_).findings;
    });
    if (!record.findings.empty()) record.status = Status::fail;
    return record;
  }

  Worker& worker_;
  WhiteBox& white_box_;
  const Witness& witness_;
  std::optional<double> seconds_;
  std::optional<Trial> trial_;
  Tensors inputs_;
  std::optional<Expected> expected_;
};

}  // namespace

Witness::Witness(Case passing, const WhiteBox::Seen& seen, double run_seconds)
    : c(std::move(passing)), digest(seen.digest), seconds(run_seconds) {
  for (const auto& [name, site] : seen.mutants) reached.insert(name);
}

bool Witness::can_vary() const {
  return c.options.probe.empty() && c.expect.empty() && c.golden_files.empty() && !has_input_files(c);
}

// Most mutants that one case cannot see, no case can. So those are planted together, which nearly always
// clears them all in one run.
void try_mutants(Worker& worker, const Witness& witness, Mutants& mutants) {
  WitnessRuns runs(worker, witness);
  std::vector<std::vector<Entry*>> groups;
  std::map<std::string, std::size_t> grouped_in_call;
  for (Entry& entry : mutants) {
    const Mutant& mutant = entry.second;
    if (mutant.catcher != nullptr || !witness.reached.contains(entry.first)) continue;
    if (witness.is_made && !mutant.depends_on_values && !witness.c.options.probe.empty()) continue;
    const bool is_first_large = !mutant.has_met_large_case && witness.c.tensor_bytes() >= kLargeCaseBytes;
    if (!witness.is_telling && !is_first_large && mutant.made_cases >= kMostOrdinaryMadeCases) continue;
    // One whose wrong results keep passing needs another tolerance, not more cases.
    if (mutant.changes_made_cases && !witness.is_telling && mutant.made_cases >= kMostOrdinaryMadeCases / 3)
      continue;
    if (mutant.rows + mutant.made_cases < kTrialsAlone || mutant.changes_results()) {
      runs.try_together(std::array{&entry});
      continue;
    }
    const std::size_t group = grouped_in_call[call_of(entry)]++;
    groups.resize(std::max(groups.size(), group + 1));
    groups[group].push_back(&entry);
  }
  for (const std::vector<Entry*>& group : groups) runs.try_together(group);
}

}  // namespace opvet
