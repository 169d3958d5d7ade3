#include "run/kernel_goldens.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "judge/measure/measure.h"
#include "run/case_parts.h"
#include "tensor/convert.h"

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

// Whether the finding is that the kernel wrote nothing defined to this tensor of the case.
bool finds_untouched(const Finding& finding, const Case& c, std::size_t tensor) {
  const std::string& name = c.slots[c.tensors[tensor].slot].name;
  return finding.untouched == "output " + name || finding.untouched == "optional output " + name;
}

bool holds_false(const Value& value) {
  return value == Value::boolean(false) || std::ranges::any_of(value.items(), holds_false);
}

// Tables give an unused output one element.
bool row_hints_at_a_switch(const Finding& finding, const Case& c) {
  bool has_one_element = false;
  bool has_a_larger_output = false;
  for (const std::size_t tensor : c.output_tensors()) {
    const Shape& shape = c.tensors[tensor].shape;
    if (!is_known(shape)) continue;
    has_one_element |= element_count(shape) == 1 && finds_untouched(finding, c, tensor);
    has_a_larger_output |= element_count(shape) > 1;
  }
  return holds_false(c.attributes) || (has_one_element && has_a_larger_output);
}

}  // namespace

std::string how_to_give_a_golden(const Case& c) {
  if (!c.traits().node || !c.reference.empty()) return {};
  return fmt::format(
      R"(. Give the operator a tests/golden.py with a function `golden`, and the line __golden__ = {{"kernel": {{"{}": "golden"}}}})",
      c.op);
}

std::vector<Answer> answers_of(const Expected& expected) {
  std::vector<Answer> answers;
  for (const Expected::Output& output : expected.outputs) {
    const Tensor& values = output.values;
    answers.push_back(!values.present() ? Answer::nothing
                      : values.elements() == 1 && load_element(values.dtype, values.data) == 1
                          ? Answer::placeholder
                          : Answer::values);
  }
  return answers;
}

void add_updated_inputs(const Case& c, const Contract& declared, const Tensors& staged,
                        const std::vector<Shape>& golden_shapes, Execution& execution) {
  const std::vector<bool> updated = c.updated_inputs();
  Tensors all = execution.outputs;
  std::vector<std::string> unjudged;
  for (std::size_t i = 0; i < staged.size(); ++i) {
    if (!updated[i] || staged[i].elements() == 0 ||
        std::ranges::count(execution.outputs, staged[i].data, &Tensor::data) > 0)
      continue;
    all.push_back(staged[i]);
    if (!declared.updates.contains(to_lower(c.slots[c.tensors[i].slot].name))) unjudged.push_back(c.label(i));
  }
  const auto further = std::views::drop(execution.outputs.size());
  if (std::ranges::equal(all | further, golden_shapes | further, {}, &Tensor::shape)) {
    execution.outputs = std::move(all);
  } else {
    execution.unjudged_inputs = std::move(unjudged);
  }
}

bool may_be_switched_off(const Finding& finding, const Record& record, const Case& c) {
  const auto is_absent = [](const Slot& slot) { return slot.count == 0; };
  if (record.values_checked || (c.attributes.keys().empty() && std::ranges::none_of(c.slots, is_absent)))
    return false;
  bool is_untouched = false;
  bool wrote_another = false;
  for (const std::size_t tensor : c.output_tensors()) {
    const auto of_this = [&](const Finding& any) { return finds_untouched(any, c, tensor); };
    is_untouched |= of_this(finding);
    wrote_another |= std::ranges::none_of(record.findings, of_this);
  }
  return is_untouched && wrote_another;
}

void doubt_untouched_outputs(const Case& c, Record& record) {
  std::vector<Finding> standing;
  std::vector<std::string> doubted;
  for (const Finding& finding : record.findings) {
    if (may_be_switched_off(finding, record, c) && row_hints_at_a_switch(finding, c)) {
      doubted.push_back(
          fmt::format("{}. If the row switches that output off, give a golden that returns None for it",
                      finding.message));
    } else {
      standing.push_back(finding);
    }
  }
  record.findings = std::move(standing);
  const bool decides = record.findings.empty() && !doubted.empty();
  record.warnings.insert(record.warnings.end(), doubted.begin() + (decides ? 1 : 0), doubted.end());
  if (decides) throw Skip("{}", doubted.front());
}

void drop_unused_outputs(const Case& c, const std::vector<Answer>& answers, Execution& execution) {
  const std::vector<std::size_t> tensors = c.output_tensors();
  for (std::size_t output = 0; output < std::min(tensors.size(), execution.outputs.size()); ++output) {
    const Answer answer = output < answers.size() ? answers[output] : Answer::nothing;
    // Some other output must be left to judge.
    if (answer == Answer::values || std::ssize(answers) - std::ranges::count(answers, Answer::nothing) <=
                                        (answer == Answer::nothing ? 0 : 1))
      continue;
    const auto excused = [&](const Finding& finding) {
      return finds_untouched(finding, c, tensors[output]) &&
             (answer == Answer::nothing || finding.untouched.starts_with("optional"));
    };
    if (std::erase_if(execution.findings, excused) == 0) continue;
    execution.outputs[output] = {};
    execution.switched_off.push_back(output);
    execution.warnings.push_back(
        fmt::format("output {} is unused: the kernel leaves it alone, and the golden gives {} for it",
                    c.slots[c.tensors[tensors[output]].slot].name,
                    answer == Answer::nothing ? "nothing" : "a placeholder"));
  }
}

std::optional<Case> with_golden_shapes(Case c, const Expected& expected) {
  bool differs = false;
  const std::vector<std::size_t> tensors = c.output_tensors();
  for (std::size_t output = 0; output < std::min(tensors.size(), expected.outputs.size()); ++output) {
    TensorSpec& spec = c.tensors[tensors[output]];
    const Tensor& golden = expected.outputs[output].values;
    if (!golden.present() || golden.shape == spec.shape || spec.shape_from_data || spec.reuses) continue;
    reshape_input(spec, golden.shape);
    differs = true;
  }
  return differs ? std::optional(std::move(c)) : std::nullopt;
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
