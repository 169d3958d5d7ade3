#include <algorithm>
#include <iterator>

#include "record/prints.h"
#include "run/files/prepared_data.h"
#include "run/kernel_goldens.h"
#include "run/probes/probes.h"
#include "run/stage.h"
#include "run/trial.h"

namespace opvet {
namespace {

template <class Item>
void append(std::vector<Item>& to, std::vector<Item> more) {
  std::move(more.begin(), more.end(), std::back_inserter(to));
}

// The white-box rule: wrong floating-point values are expected; anything else is not.
bool only_imprecise(const Record& record) {
  const auto about_values = [](const Finding& finding) {
    return finding.kind == FindingKind::value || finding.kind == FindingKind::nonfinite ||
           finding.kind == FindingKind::bias;
  };
  const auto excused = [](const OutputMetrics& output) {
    const auto dtype = find_dtype(output.dtype);
    return output.pass || (dtype && !is_integral(*dtype));
  };
  return std::ranges::all_of(record.findings, about_values) && std::ranges::all_of(record.metrics, excused);
}

void judge_plain_run(Trial& trial, const Tensors& inputs, const Execution& execution,
                     const std::optional<Expected>& expected, Record& record) {
  const CallTraits traits = trial.call->traits();
  record.findings = execution.findings;
  append(record.warnings, execution.warnings);
  record.details.insert(execution.details.begin(), execution.details.end());
  if (traits.host_only || traits.expects_refusal) {
    // There are no values; what the case states has been checked in their place.
    record.values_checked = true;
    if (traits.expects_refusal) return;
  }
  if (!execution.refusal.empty()) record.findings.push_back({FindingKind::status, execution.refusal});
  if (!execution.completed || traits.host_only) return;

  if (!expected) {
    if (record.findings.empty()) record.findings = find_unwritten(execution);
    record.warnings.push_back("values are unchecked: there is no reference" + how_to_give_a_golden(trial.c));
    return;
  }
  Verdict verdict = trial.assess(inputs, execution, *expected);
  append(record.findings, std::move(verdict.findings));
  append(record.warnings, std::move(verdict.warnings));
  record.metrics = std::move(verdict.metrics);
  trial.doubts = std::move(verdict.doubts);
  record.details.merge(trial.column_details);
  const std::string& unchecked =
      expected->unchecked_reason.empty() ? verdict.unchecked_reason : expected->unchecked_reason;
  record.values_checked = unchecked.empty() && !trial.c.contract.random;
  if (!unchecked.empty()) record.warnings.push_back("values are unchecked: " + unchecked);
}

// A benchmark task's own rule decides nothing. It is recorded, and pointed out where it disagrees.
void note_task_verdict(Trial& trial, const Tensors& inputs, const Execution& execution, Record& record) {
  std::string verdict;
  try {
    verdict =
        trial.call->reference().task_verdict(inputs, execution.completed ? execution.outputs : Tensors());
  } catch (const Error& error) {
    record.warnings.push_back(fmt::format("the task's own rule could not be applied: {}", error.what()));
  }
  if (verdict.empty()) return;
  if ((verdict == "pass") != record.findings.empty())
    record.warnings.push_back("by the task's own rule for values it would " + verdict);
  record.details["task_verdict"] = std::move(verdict);
}

// Whether a row's output shapes may still give way to the golden's.
enum class Shapes : std::uint8_t { open, settled };

Record run_once(Worker& worker, const Case& c, bool keep_failure, Shapes shapes = Shapes::open);

// Where the golden and the operator's inference agree on a shape, it is the row that is wrong.
bool ran_with_agreed_shapes(Trial& trial, const Tensors& inputs, const Expected& expected, bool keep_failure,
                            Record& record) {
  if (record.findings.empty() || !record.details.contains(kInferenceDetail)) return false;
  std::optional<Case> mended = with_golden_shapes(trial.c, expected);
  if (!mended) {
    // A golden's result takes the row's shape if it has as many elements, unless the shape is only a room.
    Case open = trial.c;
    for (const std::size_t tensor : open.output_tensors()) open.tensors[tensor].shape_from_data = true;
    Record unused;
    record_trouble(unused, [&] {
      Trial asking(trial.worker, open);
      if (const auto own = asking.expect(inputs)) mended = with_golden_shapes(trial.c, *own);
    });
  }
  if (!mended) return false;
  Record second = run_once(trial.worker, *mended, keep_failure, Shapes::settled);
  if (second.details.contains(kInferenceDetail) || !second.reason.empty()) return false;
  second.warnings.emplace_back(
      "the row's output_shapes are wrong, so it ran with those that the golden and shape inference agree on");
  record = std::move(second);
  return true;
}

void run_trial(Trial& trial, bool keep_failure, Shapes shapes, Record& record) {
  const RunSettings& settings = trial.worker.settings;
  if (record.op.empty()) record.op = trial.c.op;
  if (!trial.c.tensors.empty()) record.dtype = name(trial.c.tensors[0].dtype);
  if (!settings.saved.prepare_only) use_prepared_data(trial, record);

  const Tensors inputs = trial.make_inputs();
  if (settings.saved.prepare_only) {
    prepare_data(trial, inputs, record);
    return;
  }
  // The reference goes first: a call that it rejects is a mistake in the case, not a fault.
  const std::optional<Expected> expected = trial.expect(inputs);
  const Execution execution = trial.execute(inputs);
  judge_plain_run(trial, inputs, execution, expected, record);
  if (trial.c.traits().loose_golden) {
    if (shapes == Shapes::open && expected &&
        ran_with_agreed_shapes(trial, inputs, *expected, keep_failure, record))
      return;
    demote_effects_of_overruns(record);
    // A guessed case has more doubts than this one, and tells them together.
    if (!expected && !trial.c.source.file.empty()) doubt_untouched_outputs(trial.c, record);
  }
  note_task_verdict(trial, inputs, execution, record);
  const bool plain_run_failed = !record.findings.empty();

  if (!plain_run_failed && execution.completed && !trial.call->traits().expects_refusal &&
      !trial.call->traits().host_only) {
    if (wants_probes(trial)) run_probes(trial, inputs, execution, expected, keep_failure, record);
    if (settings.bench.enabled && record.findings.empty()) time_case(trial, inputs, execution, record);
  }
  save_data(trial, inputs, execution, expected, record);
  if (keep_failure && plain_run_failed)
    trial.worker.run.failures.save(inputs, execution.outputs, expected, record);
  if (settings.targets.golden_mode == GoldenMode::disable && record.findings.empty())
    throw Skip("--golden-mode Disable compares nothing");
}

Record run_once(Worker& worker, const Case& c, bool keep_failure, Shapes shapes) {
  Record record = blank_record(c);
  if (record.status == Status::error) return record;
  if (!worker.workspace.device.empty()) record.details["device"] = worker.workspace.device;
  WhiteBox::Seen& seen = worker.workspace.white_box.seen = {};
  record_trouble(record, [&] {
    Trial trial(worker, c);
    run_trial(trial, keep_failure, shapes, record);
  });
  if (!worker.settings.keeps_prints) record.details.erase(kPrintedDetail);
  if (!seen.coverage.empty()) record.details[kCoverageDetail] = coverage_text(seen.coverage);
  // A fault that was seen stands, whatever went wrong after it.
  if (!record.findings.empty()) {
    if (!record.reason.empty()) record.warnings.push_back(std::exchange(record.reason, {}));
    record.status = worker.settings.xfail_precision && only_imprecise(record) ? Status::xfail : Status::fail;
  }
  return record;
}

}  // namespace

Record blank_record(const Case& c) {
  Record record{.id = c.id(), .case_name = c.name, .op = c.op};
  if (!c.tensors.empty()) record.dtype = name(c.tensors[0].dtype);
  if (!c.variant.empty()) record.details["variant"] = c.variant;
  if (c.traits().from_source && !c.options.op_dir.empty())
    record.details[kOperatorFolderDetail] = c.options.op_dir;
  if (!c.problem.empty()) {
    record.status = Status::error;
    record.reason = c.problem;
    if (!c.problem_word.empty()) record.details["problem"] = c.problem_word;
  }
  return record;
}

void record_trouble(Record& record, const std::function<void()>& step) {
  try {
    step();
  } catch (const Interrupted&) {
    throw;
  } catch (const DeviceUnavailable&) {
    throw;
  } catch (const Skip& skip) {
    record.status = Status::skip;
    record.reason = skip.what();
    if (!skip.missing.empty()) record.details[kMissingDetail] = skip.missing;
  } catch (const std::exception& error) {
    record.status = Status::error;
    record.reason = error.what();
  }
}

Record run_case(Worker& worker, const Case& c, bool keep_failure) {
  Workspace& workspace = worker.workspace;
  workspace.memory.begin_case(false);
  Record record = run_once(worker, c, keep_failure);
  if (workspace.memory.crowded_out() && record.findings.empty()) {
    workspace.restart_hosts();
    const MemoryBudget::Share everything = worker.run.memory.take(worker.run.memory.limit());
    workspace.memory.begin_case(true);
    record = run_once(worker, c, keep_failure);
  }
  worker.trail.reset();
  workspace.settle_hosts();
  workspace.memory.begin_case(false);
  return record;
}

}  // namespace opvet
