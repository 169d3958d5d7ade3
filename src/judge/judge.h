#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "record/record.h"
#include "tensor/contract.h"
#include "tensor/guarded.h"

namespace opvet {

// One output and what it is held against.
struct OutputEvidence {
  Tensor actual;
  Tensor expected;
  std::optional<DType> expected_dtype;  // That of the unpromoted call; none when it is not known.
  Tensor magnitudes;                    // Optional: per element, the sum of the magnitudes of its terms.
  std::int64_t terms = 0;               // How many terms that sum has; 0 when not known.
  Tensor third_party;                   // Optional: a rival's result, for cross_check.
  std::optional<Fill> fill;             // What the output's memory held before the call.
  Tolerance tolerance;                  // What the case and its plugin state.
  bool is_gradient = false;             // The sign of its zeros means nothing.
};

struct Evidence {
  std::vector<OutputEvidence> outputs;
  Tensors inputs;  // As the operator got them; pure outputs are absent.
  Contract contract;
  bool reference_promoted = true;  // False: the reference ran in the operator's own dtype.
  bool free_vector_signs = false;  // The outputs are a decomposition's values and vectors.
  bool passed_plain_run = false;   // These inputs are a probe's.
  std::int64_t drawn_terms = 0;    // Where known: each element sums this many terms, all drawn alike.
  // Runs the reference on other values for `inputs`, of the same or a wider dtype. Nothing when it fails.
  // Empty when the expected values came from a file.
  std::function<std::optional<Tensors>(const Tensors& inputs)> rerun;
  // The reference's results in the operator's own dtypes. Empty unless it is other code than the operator.
  std::function<std::optional<Tensors>()> unpromoted;
  // Where to put tensors meant for `rerun`, which saves a copy. Empty: the heap.
  std::function<Tensor(DType, const Shape&)> allocate;
};

struct JudgeSettings {
  std::string standard;            // `--standard` or TTK's `--compare`; empty when not given.
  bool ttk_rules = false;          // Choose each output's standard as TTK does.
  bool weak_case_warnings = true;  // Say when a pass proves little, or a probe could not run.
  int threads = 1;
};

struct LongSum {
  std::size_t output;
  std::int64_t terms;
};

// What a pass under `auto` leaves open, and other inputs can settle.
struct Doubts {
  std::vector<LongSum> sums;  // Their errors are as large as a lost term would leave.
  // A sum averages inputs that are all alike, so wrong weights move it no more than roundings may.
  bool weights = false;
};

struct Verdict {
  std::vector<Finding> findings;
  std::vector<std::string> warnings;
  std::vector<OutputMetrics> metrics;
  std::string zero_sign_warning;  // The first of the warnings about the sign of zeros.
  std::string unchecked_reason;   // Why agreeing with these expected values proves nothing.
  Doubts doubts;
  // By a finding's place. It may still be withdrawn, so `judge` moves it into the messages last.
  std::map<std::size_t, std::string> advice;
};

// Throws Error when a standard or tolerance cannot be applied.
Verdict judge(const Evidence& evidence, const JudgeSettings& settings);

// Throws Error, with the nearest valid name, unless this names a standard.
void check_standard_name(const std::string& standard);

// The one Tolerance of an output. A table's cells come before a plugin's values, but only under the standards
// that read cells.
Tolerance combine_tolerances(const Tolerance& of_case, const Tolerance& of_plugin);

// Under TTK's rules: does the standard for this output run the golden on promoted inputs?
bool ttk_promotes(DType output, const Tolerance& tolerance, const std::string& standard);

// The instruction set that the judge runs on here, such as "AVX2".
std::string instruction_set();

}  // namespace opvet
