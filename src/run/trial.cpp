#include "run/trial.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "judge/measure/measure.h"
#include "run/case_parts.h"
#include "run/kernel_goldens.h"
#include "run/poison_trace.h"
#include "run/stage.h"
#include "targets/python/python_target.h"
#include "tensor/convert.h"
#include "tensor/tensor_file.h"

namespace opvet {
namespace {

// A death outside the call under test is the fault of the case or its plugin.
template <class Step>
auto blaming(std::string_view culprit, const Step& step) {
  try {
    return step();
  } catch (const HostDied& death) {
    throw Error("{} did not finish: {}", culprit, death.what());
  }
}

bool has_only_empty_inputs(const Tensors& inputs) {
  const auto has_elements = [](const Tensor& input) { return input.present() && input.elements() > 0; };
  return std::ranges::any_of(inputs, &Tensor::present) && std::ranges::none_of(inputs, has_elements);
}

void refuse_if_too_large(const Case& c, const Worker& worker) {
  const double tensor_limit = worker.settings.tensor_limit_bytes;
  if (tensor_limit > 0 && c.tensor_bytes() > tensor_limit) {
    throw Error("its tensors take {}, over the memory limit of {} (--limit)",
                byte_size_text(c.tensor_bytes()), byte_size_text(tensor_limit));
  }
  const double limit = std::min(worker.run.memory.limit(), worker.workspace.memory.case_limit);
  if (const double need = memory_need(c).least; need > limit) {
    throw Error("it needs {} with its reference, over the memory limit of {} (--memory-limit)",
                byte_size_text(need), byte_size_text(limit));
  }
}

// A table's file for each output; absent where it names none.
Tensors read_output_files(const Case& c, const std::vector<std::string>& files) {
  const std::vector<std::size_t> outputs = c.output_tensors();
  Tensors tensors(files.size());
  for (std::size_t i = 0; i < files.size(); ++i) {
    if (files[i].empty()) continue;
    if (i < outputs.size() && !files[i].ends_with(".npy") && !files[i].ends_with(".pt")) {
      tensors[i] = read_tensor_as(files[i], c.tensors[outputs[i]].dtype, c.tensors[outputs[i]].shape);
    } else if (const auto held = read_tensor_file(files[i]); held.size() == 1) {
      tensors[i] = held[0].tensor;
    } else {
      throw Error("{} holds {} tensors, not one", files[i], held.size());
    }
  }
  return tensors;
}

Tensor without_unused(const Tensor& values, const std::shared_ptr<const std::vector<std::uint8_t>>& unused) {
  if (!unused || !values.present() || values.elements() != std::ssize(*unused)) return values;
  Tensor cleared = cast(values, values.dtype);
  fill_marked(cleared, *unused, 0);
  return cleared;
}

void name_output(const Outcome& outcome, Finding& finding) {
  if (!finding.output || !outcome.meanings.contains(*finding.output)) return;
  finding.message.insert(finding.message.find(':'),
                         fmt::format(" ({})", outcome.meanings.at(*finding.output)));
}

// The judge counts only the outputs that it was given.
void renumber(const std::vector<std::size_t>& judged, Finding& finding) {
  if (!finding.output) return;
  const std::string counted = fmt::format("output {}", *finding.output);
  finding.output = judged.at(*finding.output);
  if (finding.message.starts_with(counted))
    finding.message.replace(0, counted.size(), fmt::format("output {}", *finding.output));
}

}  // namespace

Trial::Trial(Worker& owner, Case unbound)
    : worker(owner), c(std::move(unbound)), stated_contract_(c.contract) {
  if (!c.problem.empty()) throw Error("{}", c.problem);
  // Before any process starts, where the row alone shows it.
  if (c.traits().prebuilt) refuse_if_too_large(c, worker);
  call = blaming("preparing the call", [&] {
    describe_with_plugin(worker.workspace, c);
    return worker.target(c.kind).bind(c);
  });
  if (call->traits().host_only) return;
  refuse_if_too_large(c, worker);
  memory_ = worker.run.memory.take(memory_need(c).likely);
  for (const Tensor& golden : read_output_files(c, c.golden_files)) stored_expected.push_back({golden});
  stored_third_party = read_output_files(c, c.third_party_files);
}

Tensors Trial::make_inputs() {
  if (call->traits().host_only) return {};
  const RunSettings& settings = worker.settings;
  Tensors inputs = opvet::make_inputs(
      c, {settings.targets.seed, settings.distribution, worker.workspace.threads}, worker.workspace.arena);
  if (!has_input_files(c)) blaming("the input hook", [&] { call->reference().customize(inputs); });
  if (inputs.size() != c.tensors.size())
    throw Error("the input hook gave {} tensors for {}", inputs.size(), c.tensors.size());
  if (!stored_expected.empty() || !stored_third_party.empty()) own_inputs_ = inputs;
  return inputs;
}

Precision Trial::precision() const {
  const RunSettings& settings = worker.settings;
  // In TTK's own dtypes, such a reference would only repeat the call.
  if (call->reference().is_the_call_itself()) return Precision::widest;
  if (settings.targets.golden_mode == GoldenMode::promote) return Precision::promoted;
  if (!settings.judge.ttk_rules) return Precision::widest;
  const bool lists_output = lists_outputs(c);
  // Where the row lists no outputs, its inputs are the best guess at their dtypes.
  for (std::size_t i = 0, output = 0; i < c.tensors.size(); ++i) {
    if (lists_output && c.role(i) == Role::input) continue;
    const DType dtype = c.tensors[i].dtype;
    if (ttk_promotes(dtype, tolerance(lists_output ? output++ : 0, dtype), settings.judge.standard))
      return Precision::promoted;
  }
  return Precision::declared;
}

Tolerance Trial::tolerance(std::size_t output, DType dtype) const {
  const std::size_t index = c.tolerances.size() == 1 ? 0 : output;
  return combine_tolerances(index < c.tolerances.size() ? c.tolerances[index] : Tolerance(),
                            call->reference().tolerance(dtype));
}

Tensors Trial::third_party(const Tensors& inputs) {
  if (!stored_third_party.empty() && same_memory(inputs, own_inputs_)) return stored_third_party;
  return blaming("the third party", [&] { return call->reference().third_party(inputs); });
}

std::optional<Expected> Trial::expect(const Tensors& inputs) {
  const CallTraits traits = call->traits();
  const TargetSettings& settings = worker.settings.targets;
  if (traits.host_only || traits.expects_refusal || settings.golden_mode == GoldenMode::disable)
    return std::nullopt;
  if (settings.golden_mode == GoldenMode::third_party) {
    Expected rival{.promoted = false};
    for (const Tensor& output : third_party(inputs)) rival.outputs.push_back({output, output.dtype});
    if (rival.outputs.empty())
      throw Error("--golden-mode XPU needs a `third_party` for {} in a plugin", c.op);
    return rival;
  }

  const auto stored = same_memory(inputs, own_inputs_) ? stored_expected : std::vector<Expected::Output>();
  const auto present = [](const Expected::Output& output) { return output.values.present(); };
  if (!stored.empty() && std::all_of(stored.begin(), stored.end(), present)) return Expected{stored};

  auto expected = blaming("the reference", [&] { return call->reference().compute(inputs, precision()); });
  if (!expected) {
    if (traits.reference_optional) return std::nullopt;
    throw Error("there is no reference for {}; give one with --plugin, --reference or a golden_api cell",
                c.op);
  }
  for (std::size_t i = 0; i < std::min(stored.size(), expected->outputs.size()); ++i) {
    if (present(stored[i])) expected->outputs[i] = stored[i];
  }
  answers_ = answers_of(*expected);
  answer_shapes_.clear();
  for (const Expected::Output& output : expected->outputs) answer_shapes_.push_back(output.values.shape);
  return expected;
}

Execution Trial::execute(const Tensors& inputs, const Staging& staging) {
  const CallTraits traits = call->traits();
  if (worker.trail) worker.trail->last = {};
  std::optional<Stage> stage;
  if (!traits.host_only) stage.emplace(worker.workspace, c, traits, inputs, staging);
  Execution execution;
  try {
    static_cast<Outcome&>(execution) =
        call->scrutinise(stage ? stage->tensors() : Tensors(), staging.fill, staging.scrutiny);
    // A target that reports a fault may have stopped short of its outputs.
    execution.completed =
        execution.refusal.empty() && (execution.findings.empty() || !execution.outputs.empty());
  } catch (const HostDied& death) {
    execution.findings.push_back({death.timed_out ? FindingKind::timeout : FindingKind::crash, death.what()});
  }
  if (stage && execution.completed && c.traits().loose_golden)
    add_updated_inputs(c, stated_contract_, stage->tensors(), answer_shapes_, execution);
  if (stage) stage->inspect(execution);
  if (c.traits().loose_golden) drop_unused_outputs(c, answers_, execution);
  if (worker.trail) {
    worker.trail->last = {inputs, execution.outputs};
    if (!execution.findings.empty()) worker.trail->last_faulty = worker.trail->last;
  }
  return execution;
}

std::optional<Tensors> Trial::rerun(const Tensors& inputs, const Execution& execution, Precision width) {
  try {
    const auto again = blaming("the reference", [&] { return call->reference().compute(inputs, width); });
    if (!again || again->outputs.size() < execution.outputs.size()) return std::nullopt;
    Tensors outputs;
    for (std::size_t i = 0; i < execution.outputs.size(); ++i) {
      outputs.push_back(without_unused(again->outputs[i].values, execution.unused[i]));
    }
    return outputs;
  } catch (const Error&) {
    return std::nullopt;
  }
}

void Trial::add_columns(const Evidence& evidence, Verdict& verdict) {
  const std::optional<Columns>& columns = worker.run.columns;
  if (!columns) return;
  const auto python = [&]() -> Host& { return worker.workspace.python("torch"); };
  columns->apply(evidence, worker.settings.judge, python, verdict, column_details);
}

void Trial::reconsider_in_own_dtypes(const Tensors& inputs, const Execution& execution,
                                     const Expected& widest, Verdict& failure) {
  if (precision() != Precision::widest || !widest.independent || !stored_expected.empty()) return;
  const auto golden = [&](Precision width) {
    return blaming("the reference", [&] { return call->reference().compute(inputs, width); })
        .value_or(Expected());
  };
  const auto is_single = [](const Tensor& input) {
    return input.present() && real_part(input.dtype) == DType::float32;
  };
  const auto fails_auto = [](const OutputMetrics& output) {
    return output.standard == "auto" && !output.pass;
  };
  std::map<std::string, std::string> columns = column_details;
  try {
    const Expected own = golden(Precision::declared);
    const Expected single = std::ranges::any_of(inputs, is_single) ? own : golden(Precision::promoted);
    const bool another_function = depends_on_dtype(single, widest);
    // Only the author's own tolerance can say that agreeing with a narrow golden is enough.
    if (std::ranges::any_of(failure.metrics, fails_auto)) {
      if (another_function)
        failure.warnings.emplace_back(
            "the golden gives quite other results in float32 than in float64; if what it computes depends on "
            "the "
            "dtype, give its plugin `promote = False`");
    } else if (is_precise(own, another_function ? single : widest)) {
      Verdict verdict = judge_outputs(inputs, execution, own);
      if (verdict.findings.empty() && verdict.unchecked_reason.empty()) {
        verdict.warnings = {
            "it passes its golden in the case's own dtypes, and not the golden run in float64"};
        failure = std::move(verdict);
        columns = column_details;
      }
    }
  } catch (const Error& error) {
    failure.warnings.push_back(fmt::format("in the case's own dtypes, {}", error.what()));
  }
  column_details = std::move(columns);
}

Verdict Trial::assess(const Tensors& inputs, const Execution& execution, const Expected& expected) {
  Verdict verdict = judge_outputs(inputs, execution, expected);
  if (!verdict.findings.empty() && c.traits().loose_golden)
    reconsider_in_own_dtypes(inputs, execution, expected, verdict);
  if (!execution.unjudged_inputs.empty() && verdict.unchecked_reason.empty()) {
    verdict.unchecked_reason = fmt::format(
        "the operator updates {}, which the golden does not return after its outputs; return that, or "
        "declare `updates=NAME` to leave it out",
        fmt::join(execution.unjudged_inputs, " and "));
  }
  // A residual need not look at every output, as at a solver's pivots.
  if (verdict.findings.empty() && expected.outputs.size() < execution.outputs.size())
    verdict.findings = find_unwritten(execution);
  for (Finding& finding : verdict.findings) name_output(execution, finding);
  if (worker.trail && !verdict.findings.empty())
    worker.trail->last_faulty = {inputs, execution.outputs, expected};
  return verdict;
}

Verdict Trial::judge_outputs(const Tensors& inputs, const Execution& execution, const Expected& given) {
  Tensors actual = execution.outputs;
  Expected expected = given;
  for (std::size_t i = 0; i < std::min(actual.size(), expected.outputs.size()); ++i) {
    expected.outputs[i].values = without_unused(expected.outputs[i].values, execution.unused[i]);
    if (std::ranges::count(execution.switched_off, i) > 0) expected.outputs[i] = {};
  }
  Reference& reference = call->reference();
  const bool transformed =
      blaming("pre_compare", [&] { return reference.transform(inputs, actual, expected); });
  if (auto own = blaming("compare", [&] { return reference.compare(inputs, actual, expected); })) {
    Verdict verdict{std::move(own->findings), {}, std::move(own->metrics)};
    Evidence pairs;
    for (std::size_t i = 0; i < std::min(actual.size(), expected.outputs.size()); ++i) {
      pairs.outputs.push_back({actual[i], expected.outputs[i].values});
    }
    add_columns(pairs, verdict);
    return verdict;
  }
  while (c.traits().loose_golden && expected.outputs.size() < actual.size() &&
         !actual[expected.outputs.size()].present())
    expected.outputs.emplace_back();
  if (expected.outputs.size() < actual.size() || expected.outputs.empty()) {
    throw Error("the reference gave {} outputs, and the call has {}", expected.outputs.size(), actual.size());
  }

  JudgeSettings settings = worker.settings.judge;
  settings.threads = worker.workspace.threads;
  // What is judged is then not the output, so a copy of an input is no measure of it.
  if (transformed) settings.weak_case_warnings = false;
  // No other values would make these cases stronger.
  if (call->traits().trivial_result || has_only_empty_inputs(inputs)) settings.weak_case_warnings = false;
  Evidence evidence{.inputs = inputs,
                    .contract = c.contract,
                    .reference_promoted = expected.promoted,
                    .free_vector_signs = expected.free_vector_signs && !transformed};
  std::optional<Tensors> rival;
  std::vector<std::size_t> judged;  // All but the outputs that are None on both sides.
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const Expected::Output& wanted = expected.outputs[i];
    if (!actual[i].present() && !wanted.values.present()) continue;
    if (!wanted.values.present())
      throw Error("the reference gave None for output {}, so it cannot be judged", i);
    if (!actual[i].present()) return {{of_output(i, {FindingKind::shape, "the call returned None for it"})}};
    judged.push_back(i);
    OutputEvidence& output =
        evidence.outputs.emplace_back(OutputEvidence{.actual = actual[i],
                                                     .expected = wanted.values,
                                                     .expected_dtype = wanted.dtype,
                                                     .magnitudes = wanted.magnitudes,
                                                     .terms = wanted.terms,
                                                     .tolerance = tolerance(i, actual[i].dtype),
                                                     .is_gradient = execution.gradients.contains(i)});
    if (i < execution.outputs.size() && actual[i].data == execution.outputs[i].data)
      output.fill = execution.fills[i];
    if ((settings.standard.empty() ? output.tolerance.standard : settings.standard) == "cross_check") {
      if (!rival) rival = third_party(inputs);
      if (i < rival->size()) output.third_party = (*rival)[i];
    }
  }
  if (evidence.outputs.empty() && !actual.empty())
    throw Error("the call and its reference both gave only None");

  // Noise is how far the reference moves from the expected values, so those must be the reference's own.
  const auto reproduces_stored = [&] {
    const auto again = rerun(inputs, execution, precision());
    for (std::size_t i = 0; again && i < actual.size(); ++i) {
      if (!(*again)[i].present() || (*again)[i].shape != expected.outputs[i].values.shape) return false;
      const Measures apart = measure((*again)[i], expected.outputs[i].values);
      if (apart.max_abs_error > 1e-12 * apart.max_abs_expected) return false;
    }
    return again.has_value();
  };
  const auto rerun_judged = [&](const Tensors& values, Precision width) -> std::optional<Tensors> {
    const std::optional<Tensors> all = rerun(values, execution, width);
    if (!all) return std::nullopt;
    Tensors outputs;
    for (const std::size_t i : judged) outputs.push_back((*all)[i]);
    return outputs;
  };
  bool ran_unpromoted = false;
  std::optional<Tensors> unpromoted;
  if (!transformed && worker.settings.targets.golden_mode != GoldenMode::third_party &&
      (stored_expected.empty() || reproduces_stored())) {
    evidence.rerun = [&](const Tensors& moved) { return rerun_judged(moved, precision()); };
    if (expected.independent) {
      evidence.unpromoted = [&] {
        if (!std::exchange(ran_unpromoted, true)) unpromoted = rerun_judged(inputs, Precision::declared);
        return unpromoted;
      };
    }
    evidence.allocate = [&](DType dtype, const Shape& shape) {
      return worker.workspace.arena.tensor(dtype, shape);
    };
  }
  evidence.passed_plain_run = passed_plain_run;
  if (!passed_plain_run) evidence.drawn_terms = expected.drawn_terms;
  Verdict verdict = judge(evidence, settings);
  for (Finding& finding : verdict.findings) renumber(judged, finding);
  for (LongSum& sum : verdict.doubts.sums) sum.output = judged.at(sum.output);
  add_columns(evidence, verdict);
  if (std::ranges::count(verdict.findings, FindingKind::nonfinite, &Finding::kind) > 0) {
    if (auto source = trace_poison(c, execution.outputs)) verdict.findings.push_back(std::move(*source));
  }

  if (expected.outputs.size() > actual.size()) {
    const std::string counts = fmt::format("the reference gave {} outputs, and the call has {}",
                                           expected.outputs.size(), actual.size());
    // Where the row lists the outputs, a golden's further values are not among them.
    if (!actual.empty() && (c.outputs_stated || settings.ttk_rules)) {
      verdict.warnings.push_back(counts);
    } else {
      verdict.findings.push_back({FindingKind::shape, counts});
    }
  }
  return verdict;
}

}  // namespace opvet
