#include "run/kernel_goldens.h"

#include <fmt/format.h>

#include <algorithm>

#include "judge/measure/measure.h"

namespace opvet {
namespace {

// The largest error as a share of the largest result; nothing when they differ in shape or in what is finite.
std::optional<double> distance(const Expected& narrow, const Expected& wide) {
  if (narrow.outputs.size() != wide.outputs.size()) return std::nullopt;
  double largest = 0;
  for (std::size_t i = 0; i < wide.outputs.size(); ++i) {
    const Tensor& ours = narrow.outputs[i].values;
    const Tensor& theirs = wide.outputs[i].values;
    if (ours.present() != theirs.present() || ours.shape != theirs.shape) return std::nullopt;
    if (!ours.present()) continue;
    const Measures apart = measure(ours, theirs);
    if (apart.nonfinite_mismatches > 0) return std::nullopt;
    if (apart.max_abs_error > 0) largest = std::max(largest, apart.max_abs_error / apart.max_abs_expected);
  }
  return largest;
}

}  // namespace

void drop_unused_outputs(const Case& c, const std::vector<bool>& answered, Execution& execution) {
  if (std::ranges::count(answered, true) == 0) return;
  for (std::size_t tensor = 0, index = 0; tensor < c.tensors.size() && index < execution.outputs.size();
       ++tensor) {
    if (c.role(tensor) == Role::input) continue;
    const std::size_t output = index++;
    if (output < answered.size() && answered[output]) continue;
    const std::string& name = c.slots[c.tensors[tensor].slot].name;
    const auto untouched = [&](const Finding& finding) { return finding.untouched == "output " + name; };
    if (std::erase_if(execution.findings, untouched) == 0) continue;
    execution.outputs[output] = {};
    execution.warnings.push_back(fmt::format(
        "output {} is unused: the kernel leaves it alone, and the golden gives nothing for it", name));
  }
}

bool depends_on_dtype(const Expected& single, const Expected& widest) {
  return distance(single, widest).value_or(0) > 0.25;
}

bool is_precise(const Expected& narrow, const Expected& wide) {
  return distance(narrow, wide).value_or(1) <= 0x1p-6;
}

void demote_effects_of_overruns(Record& record) {
  if (std::ranges::none_of(record.findings, &Finding::overruns_buffer)) return;
  const auto is_cause = [](const Finding& finding) {
    return finding.kind != FindingKind::value && finding.kind != FindingKind::nonfinite &&
           finding.kind != FindingKind::uninitialized;
  };
  const auto effects = std::ranges::stable_partition(record.findings, is_cause);
  for (const Finding& effect : effects)
    record.warnings.push_back("this may follow from the overrun: " + effect.message);
  record.findings.erase(effects.begin(), effects.end());
}

}  // namespace opvet
