#include <algorithm>

#include "run/probes/probe_run.h"
#include "targets/determinism.h"

namespace opvet {
namespace {

constexpr int kLeastRepeats = 3;

bool follows_fill(const Execution& first, const Execution& second, std::size_t output) {
  if (!first.outputs[output].present() || !first.fills[output] || !second.fills[output]) return false;
  const Tensor& one = first.outputs[output];
  const Tensor& other = second.outputs[output];
  if (one.dtype != other.dtype || one.shape != other.shape) return false;
  const std::int64_t flat = first_difference(one, other);
  return flat >= 0 && holds_fill(one.dtype, one.at(flat), *first.fills[output]) &&
         holds_fill(one.dtype, other.at(flat), *second.fills[output]);
}

std::vector<Finding> faults_of_repeat(ProbeRun& run, const Execution& again) {
  if (std::vector<Finding> faults = call_faults(again); !faults.empty()) return faults;
  const auto difference = bit_difference(again.outputs, run.plain.outputs);
  if (!difference) return {};
  for (std::size_t i = 0; i < std::min(again.outputs.size(), run.plain.outputs.size()); ++i) {
    if (follows_fill(run.plain, again, i)) {
      return {{FindingKind::unwritten, *difference + ": it keeps whatever its memory held"}};
    }
  }
  const Contract& contract = run.trial.c.contract;
  if (contract.random) return {};
  std::vector<Finding> faults = run.faults_of(again);
  const std::string changed = *difference + " as in the first run";
  if (!faults.empty()) {
    faults.insert(faults.begin(), {FindingKind::nondeterministic, changed});
    return run.checks_values() ? faults : with_declaration(faults, "it draws random numbers", "random");
  }
  if (deterministic_level(run.trial.worker.settings.targets, run.trial.c) > 0)
    return {{FindingKind::nondeterministic, changed}};
  if (contract.nondeterministic) return {};
  return with_declaration({{FindingKind::nondeterministic, changed}}, "the order of its sums may vary",
                          "nondeterministic");
}

}  // namespace

void probe_repeat(ProbeRun& run) {
  const int repeats = std::max(kLeastRepeats, run.trial.worker.settings.bench.repeats - 1);
  for (int repeat = 0; repeat < repeats; ++repeat) {
    const bool refilled = repeat % 2 == 0;
    const Execution again =
        run.trial.execute(run.inputs, {.fill = refilled ? FillKind::other : FillKind::poison});
    const std::string what =
        fmt::format("run {}{}", repeat + 2, refilled ? " with another fill in unused memory" : "");
    if (run.report(what, faults_of_repeat(run, again))) return;
  }
}

}  // namespace opvet
