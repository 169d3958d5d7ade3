#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "run/trial.h"

namespace opvet {

// What every probe of one case starts from, and the ways in which it judges a further execution.
class ProbeRun {
 public:
  ProbeRun(Trial& owner, const Tensors& plain_inputs, const Execution& plain_run,
           const std::optional<Expected>& plain_expected, Record& case_record);

  // Can the reference say whether values are right?
  bool checks_values() const;

  // The faults of an execution of the plain inputs. Where no reference can tell, outputs must stay near the
  // plain run's.
  std::vector<Finding> faults_of(const Execution& execution);

  // Trial::assess, keeping the metrics of a failure for report().
  Verdict assess(const Tensors& values, const Execution& execution, const Expected& wanted);

  // Records findings under the current step. `what` says how this execution differed from the plain one.
  // Returns whether there were any.
  bool report(const std::string& what, const std::vector<Finding>& findings);
  void warn(const std::string& text);

  Trial& trial;
  const Tensors& inputs;
  const Execution& plain;
  const std::optional<Expected>& expected;
  Record& record;
  std::string step;
  std::string warned_step;  // A step warns once.
  std::vector<OutputMetrics> failed_metrics;
};

// One kind of extra run, such as "layout:stepped". It may throw Error or Skip when it does not apply.
struct ProbeStep {
  std::string name;
  std::function<void(ProbeRun&)> run;
};

std::vector<ProbeStep> layout_steps();
std::vector<ProbeStep> special_steps();
void probe_repeat(ProbeRun& run);
void probe_order(ProbeRun& run);
void probe_reuse(ProbeRun& run);
void probe_batch(ProbeRun& run);
void probe_terms(ProbeRun& run);
// Records the hashes of the output's slices that the `batch_*` columns name.
void hash_batch_slices(ProbeRun& run);

// Crashes, broken guards and a refusal.
std::vector<Finding> call_faults(const Execution& execution);

// The first element that differs in its bits, in words. NaNs are all alike.
std::optional<std::string> bit_difference(const Tensors& outputs, const Tensors& earlier);
// The first element that is further off than any rounding explains, in words.
std::optional<std::string> gross_difference(const Tensors& outputs, const Tensors& earlier);

// Adds to each finding how to declare that `behaviour` is allowed.
std::vector<Finding> with_declaration(std::vector<Finding> findings, std::string_view behaviour,
                                      std::string_view word);

}  // namespace opvet
