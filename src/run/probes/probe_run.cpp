#include "run/probes/probe_run.h"

#include <algorithm>
#include <cmath>

#include "judge/auto/noise_kernel.h"
#include "judge/measure/pairs.h"
#include "run/probes/probes.h"
#include "tensor/convert.h"

namespace opvet {
namespace {

// Of an output's largest magnitude: wider than a reordered bfloat16 sum moves it.
constexpr double kGrossShare = 1.0 / 16;

// `gross` allows a share of the largest magnitude; otherwise only the bits of a NaN may differ.
std::int64_t first_apart(const Tensor& output, const Tensor& earlier, bool gross) {
  const std::int64_t first = first_difference(output, earlier);
  if (first < 0 || is_integral(output.dtype)) return first;
  const std::vector<double> now = values_of(output);
  const std::vector<double> before = values_of(earlier);
  const double largest = std::max(1.0, largest_finite(before));
  for (std::size_t i = 0; i < now.size(); ++i) {
    const bool same = now[i] == before[i] && std::signbit(now[i]) == std::signbit(before[i]);
    const bool near = gross && std::abs(now[i] - before[i]) <= kGrossShare * largest;
    if (same || near || (std::isnan(now[i]) && std::isnan(before[i]))) continue;
    return static_cast<std::int64_t>(is_complex(output.dtype) ? i / 2 : i);
  }
  return -1;
}

std::optional<std::string> difference(const Tensors& outputs, const Tensors& earlier, bool gross) {
  if (outputs.size() != earlier.size())
    return fmt::format("{} outputs, not {}", outputs.size(), earlier.size());
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Tensor& now = outputs[i];
    const Tensor& before = earlier[i];
    if (!same_form(now, before)) {
      return fmt::format("output {} is {} {}, not {} {}", i, name(now.dtype), shape_text(now.shape),
                         name(before.dtype), shape_text(before.shape));
    }
    const std::int64_t flat = now.present() ? first_apart(now, before, gross) : -1;
    if (flat < 0) continue;
    return fmt::format("output {} at {} is {}, not {}", i, shape_text(unravel(flat, now.shape)),
                       static_cast<double>(load_element(now.dtype, now.at(flat))),
                       static_cast<double>(load_element(before.dtype, before.at(flat))));
  }
  return std::nullopt;
}

}  // namespace

ProbeRun::ProbeRun(Trial& owner, const Tensors& plain_inputs, const Execution& plain_run,
                   const std::optional<Expected>& plain_expected, Record& case_record)
    : trial(owner), inputs(plain_inputs), plain(plain_run), expected(plain_expected), record(case_record) {}

bool ProbeRun::checks_values() const {
  return expected && expected->unchecked_reason.empty() && !trial.c.contract.random;
}

std::vector<Finding> ProbeRun::faults_of(const Execution& execution) {
  std::vector<Finding> faults = call_faults(execution);
  if (!faults.empty() || !bit_difference(execution.outputs, plain.outputs)) return faults;
  if (checks_values() || (expected && trial.c.contract.random)) {
    return assess(inputs, execution, *expected).findings;
  }
  if (trial.c.contract.random || trial.c.contract.any_tie_order) return {};
  if (const auto apart = gross_difference(execution.outputs, plain.outputs)) {
    return {{FindingKind::value, *apart + " as in the plain run"}};
  }
  return {};
}

Verdict ProbeRun::assess(const Tensors& values, const Execution& execution, const Expected& wanted) {
  Verdict verdict = trial.assess(values, execution, wanted);
  failed_metrics = verdict.findings.empty() ? std::vector<OutputMetrics>() : verdict.metrics;
  return verdict;
}

bool ProbeRun::report(const std::string& what, const std::vector<Finding>& findings) {
  std::vector<OutputMetrics> metrics = std::exchange(failed_metrics, {});
  if (!findings.empty() && record.findings.empty() && !metrics.empty()) record.metrics = std::move(metrics);
  for (const Finding& finding : findings) {
    record.findings.emplace_back(finding).message =
        fmt::format("probe {}, {}: {}", step, what, finding.message);
    record.details.try_emplace(kFailedProbeDetail, step);
  }
  return !findings.empty();
}

void ProbeRun::warn(const std::string& text) {
  if (std::exchange(warned_step, step) != step)
    record.warnings.push_back(fmt::format("probe {}: {}", step, text));
}

std::vector<Finding> call_faults(const Execution& execution) {
  std::vector<Finding> faults = execution.findings;
  if (!execution.refusal.empty()) faults.push_back({FindingKind::status, execution.refusal});
  return faults;
}

std::optional<std::string> bit_difference(const Tensors& outputs, const Tensors& earlier) {
  return difference(outputs, earlier, false);
}

std::optional<std::string> gross_difference(const Tensors& outputs, const Tensors& earlier) {
  return difference(outputs, earlier, true);
}

std::vector<Finding> with_declaration(std::vector<Finding> findings, std::string_view behaviour,
                                      std::string_view word) {
  for (Finding& finding : findings) {
    if (finding.declaration == word) continue;
    finding.message += fmt::format("\nIf {}, declare `{}` in its contract", behaviour, word);
  }
  return findings;
}

}  // namespace opvet
