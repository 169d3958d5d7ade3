#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "judge/diagnose/diagnose.h"
#include "judge/judge.h"

namespace opvet {

class Noise;

// What a standard is asked about.
struct Subject {
  const Evidence& evidence;
  std::size_t index;
  const OutputEvidence& output;
  const Tensor& actual;  // The output's own values, or what a lazy kernel would leave there.
  const JudgeSettings& settings;
  Noise& noise;
  mutable std::int64_t suspect = 0;  // See PairReader.

  PairReader pairs() const {
    return {actual, output.expected, /*imitate_overflow=*/true, settings.threads, &suspect};
  }
  Measures measure(MeasureOptions options) const;
  // A stated parameter. With `cell`, the table's cell of that name comes first.
  std::optional<double> stated(const std::string& parameter, bool cell = false) const;
};

// What would explain a failure.
struct Advice {
  std::string text;
  std::string declaration;  // The contract's words that it suggests, if any.
};

// A standard's answer.
struct Ruling {
  bool pass = true;
  std::string decided_by;  // Set when the standard left the decision to another.
  Measures measures;
  std::string precision;  // TTK's cell. A failure may leave it empty, for the diagnosis to count.
  std::vector<std::pair<std::string, double>> numbers;
  std::vector<std::string> warnings;
  std::int64_t undeclared_zero_signs = 0;  // Zeros of the wrong sign, which are worth a warning.
  // Which elements count as wrong. Empty when the standard looks only at the whole.
  Allowance allowed;

  // On failure:
  std::optional<FindingKind> kind;                 // None: it follows from the wrong elements.
  std::string reason;                              // The figure that failed.
  std::function<Advice(const Diagnosis&)> advice;  // It may run the reference.
};

struct Standard {
  std::string_view name;
  std::string_view other_names;  // Separated by commas.
  Ruling (*apply)(const Subject&);
  bool takes_tolerances = false;  // A user may state ones that are finer than the output's dtype.
};

// Throws Error with the nearest valid name.
const Standard& find_standard(std::string_view name);
const Standard& choose_standard(DType output, const Tolerance& tolerance, const JudgeSettings& settings);

Ruling apply_auto(const Subject& subject);
Ruling apply_distribution(const Subject& subject);
// TTK's.
Ruling apply_mix_tolerance(const Subject& subject);
Ruling apply_stat_rel_err(const Subject& subject);
Ruling apply_isclose(const Subject& subject);
Ruling apply_binary_equal(const Subject& subject);
Ruling apply_cosine(const Subject& subject);
Ruling apply_requant(const Subject& subject);
Ruling apply_quant(const Subject& subject);
Ruling apply_cross_check(const Subject& subject);
// The white-box suites' and ATK's.
Ruling apply_whitebox(const Subject& subject);
Ruling apply_equal(const Subject& subject);
Ruling apply_single_bm(const Subject& subject);
Ruling apply_double_benchmark(const Subject& subject);
Ruling apply_mixed_tolerance_bm(const Subject& subject);

// Parts that standards share.

// atol + rtol * |expected|, and nothing where a side is not finite.
Allowance linear_allowance(double atol, double rtol);
// Passes when no element is beyond ruling.allowed, and sets the precision cell.
void require_every_element(const Subject& subject, Ruling& ruling);
// Whether the actual value is the expected one rounded to `dtype`. The sign of zero is not looked at.
bool rounds_to_actual(const Pair& pair, DType dtype);
// As Python prints it: "100.0%".
std::string percent_text(double share);

// The tolerances of mix_tolerance for a dtype.
struct MixedTolerance {
  double rtol;
  double atol;
  double floor;
};
MixedTolerance mixed_tolerance(DType dtype);

// The largest allowed ratios of an output's errors to a rival's.
struct RatioLimits {
  double max_relative;
  double mean_relative;
  double root_mean_square;
};
Ruling compare_with_rival(const Subject& subject, const RatioLimits& limits);

}  // namespace opvet
