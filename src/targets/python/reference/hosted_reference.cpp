#include "targets/python/reference/hosted_reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/error.h"
#include "base/text.h"
#include "inputs/overrides.h"
#include "operators/terms.h"
#include "targets/python/declared_outputs.h"
#include "targets/python/hook_context.h"
#include "targets/python/implicit_inputs.h"
#include "targets/python/messages.h"
#include "targets/python/promotion.h"
#include "tensor/convert.h"
#include "tensor/guarded.h"
#include "tensor/threaded_copy.h"

namespace opvet::python {
namespace {

using nlohmann::json;
using Kind = Subject::ReferenceKind;

// Below this a copy costs nothing, and it covers stock operators that write without saying so.
constexpr std::size_t kAlwaysCopiedBytes = 1 << 20;
constexpr double kFloat16Limit = 65504;
constexpr std::array kAttributeReaders = {"customize_inputs", "compare", "npu_preprocess", "torch_graph",
                                          "make_inputs"};

bool may_write(const Binding& binding, std::size_t slot) {
  return std::ranges::any_of(binding.arguments, [&](const Argument& argument) {
    return argument.parameter.written && argument.slots == std::vector{slot};
  });
}

// What decides the dtypes of a call's results, and whether its dtypes are refused.
std::string dtype_key(const Case& c, const Binding& binding) {
  std::string key = c.variant;
  for (const TensorSpec& tensor : c.tensors) {
    key +=
        {static_cast<char>(tensor.slot), static_cast<char>(tensor.dtype), tensor.shape.empty() ? '0' : 'n'};
  }
  const auto add = [&](const std::string& name, const Value& value) {
    const bool plain_real =
        value.kind() == Value::Kind::real && std::fabs(value.as_number()) <= kFloat16Limit;
    key += name + (plain_real ? "." : value.repr());
  };
  for (const Argument& argument : binding.arguments) {
    if (argument.given) add(argument.parameter.name, argument.value);
  }
  for (const Offer& offer : binding.unmatched) add(offer.name, offer.value);
  return key;
}

// In narrower or integer types, the pattern may be a result.
bool is_all_fill(const Tensor& tensor) {
  if (!tensor.present() || !is_floating(tensor.dtype) || size_of(tensor.dtype) < 2) return false;
  const auto is_fill = [&](std::int64_t flat) {
    return holds_fill(tensor.dtype, tensor.at(flat), fill_pattern(tensor.dtype));
  };
  return tensor.elements() > 0 &&
         std::ranges::all_of(std::views::iota(std::int64_t{0}, tensor.elements()), is_fill);
}

bool lacks_cpu_kernel(const Error& error) {
  const std::string text = to_lower(error.what());
  return text.find("not implemented") != std::string::npos || text.find("unsupported") != std::string::npos;
}

}  // namespace

bool runs_on_cpu(const Workspace& workspace) {
  return workspace.device.empty() || workspace.device.starts_with("cpu") || workspace.device == "sim";
}

HostedReference::HostedReference(Workspace& workspace, Case& c, std::shared_ptr<Subject> subject,
                                 const Binding* target, std::vector<std::string> needed_attributes)
    : workspace_(workspace),
      case_(c),
      subject_(std::move(subject)),
      target_(target),
      needed_attributes_(std::move(needed_attributes)) {
  if (target_ != nullptr && c.traits().spells_call && subject_->reference_kind == Kind::hook &&
      !workspace.settings.rules.drops_unknown_attributes) {
    const bool has_other_readers =
        std::ranges::any_of(kAttributeReaders, [&](auto hook) { return subject_->has(hook); });
    needed_attributes_ = attributes_set(offers_of(c, workspace.settings.seed), *target_, !has_other_readers);
  }
  bind_arguments();
  if (subject_->facts.own_dtype || (subject_->reference.stock && narrows(c, reference_binding()))) {
    ceiling_ = Precision::declared;
  }
}

bool HostedReference::optional() const {
  // The simulator's own checks need no reference.
  const bool simulated = case_.traits().node && workspace_.settings.target.empty();
  return subject_->reference_kind == Kind::disabled || case_.traits().only_parameters ||
         (simulated && !workspace_.settings.rules.needs_reference);
}

// Whether it runs on the same kind of device as what is under test.
bool HostedReference::shares_device() const {
  const auto kind_of = [](const std::string& device) { return device.substr(0, device.find(':')); };
  const std::string& named = workspace_.settings.reference_device;
  const bool moves = !named.empty() && subject_->reference.can.devices;
  return (moves ? kind_of(named) : "cpu") == (runs_on_cpu(workspace_) ? "cpu" : kind_of(workspace_.device));
}

bool HostedReference::is_the_call_itself() const {
  return subject_->reference_is_target && subject_->target.stock && shares_device();
}

Tolerance HostedReference::tolerance(DType output) const {
  const auto found = subject_->tolerances.find(output);
  return found == subject_->tolerances.end() ? Tolerance() : found->second;
}

std::optional<DType> HostedReference::scalar_dtype() const {
  const std::optional<DType> working = working_dtype(case_);
  if (!working || real_part(*working) == DType::float64) return std::nullopt;
  // A call that is asked for float64 keeps its scalars whole.
  if (asks_for_float64(reference_binding())) return std::nullopt;
  const OperatorFacts& facts = subject_->facts;
  const bool stock_on_cpu = subject_->target.stock && runs_on_cpu(workspace_) && case_.variant.empty();
  const bool all_narrow = subject_->target.stock && !subject_->target.can.wide_scalars;
  const bool narrow = facts.narrow_scalars || (facts.narrow_scalars_on_cpu && stock_on_cpu) || all_narrow;
  return narrow ? real_part(*working) : DType::float32;
}

// The reference's own tensors. Only a `trusted` callable gets a large input itself.
Tensors HostedReference::lend(const Tensors& inputs, const Binding& binding, Precision precision,
                              bool trusted) const {
  const bool for_kernel_golden = subject_->convention == Convention::kernel && !trusted;
  Tensors passed(case_.tensors.size());
  for (std::size_t i = 0; i < passed.size(); ++i) {
    const TensorSpec& spec = case_.tensors[i];
    const DType dtype = (for_kernel_golden ? widened_for_kernel : widened)(spec.dtype, precision);
    if (case_.role(i) == Role::output) {
      if (!binding.passes(spec.slot) || !is_known(spec.shape)) continue;
      const bool kept = subject_->convention == Convention::aclnn && precision == Precision::promoted;
      passed[i] = workspace_.arena.tensor(kept ? spec.dtype : dtype, spec.shape);
      if (!trusted) fill_elements(passed[i], fill_pattern(passed[i].dtype));
      continue;
    }
    if (i >= inputs.size() || !inputs[i].present()) continue;
    const Tensor& input = inputs[i];
    const bool read_only = trusted && case_.role(i) == Role::input && !may_write(binding, spec.slot);
    if (read_only && input.dtype == dtype && input.contiguous() && input.dense_bytes() > kAlwaysCopiedBytes) {
      passed[i] = input;
    } else {
      passed[i] = workspace_.arena.tensor(dtype, input.shape);
      convert_on_threads(input, passed[i], workspace_.threads);
    }
  }
  return passed;
}

json HostedReference::reference_request(const Tensors& passed, const Binding& declared, Precision precision,
                                        bool of_target) const {
  std::optional<Binding> wide;
  const auto holds_value = [](const Argument& argument) { return argument.given && argument.slots.empty(); };
  if (precision != Precision::declared &&
      (!declared.unmatched.empty() || std::ranges::any_of(declared.arguments, holds_value))) {
    wide = declared;
    widen_arguments(case_, *wide, precision, precision == Precision::widest ? scalar_dtype() : std::nullopt,
                    subject_->target.stock && !subject_->facts.narrow_scalars && !subject_->facts.exact);
  }
  const Binding& binding = wide ? *wide : declared;

  json request = request_for("references:compute", *subject_, host(), passed);
  if (subject_->reference_kind == Kind::hook && !of_target) {
    add_hook_call(request, case_, binding,
                  golden_context(case_.without_implicit_inputs(), *subject_, workspace_, precision),
                  subject_->signature_of("golden"),
                  {.name = "golden", .needed_attributes = needed_attributes_});
  } else {
    add_call(request, case_, binding);
  }
  request["written"] = written_tensors(case_, binding);
  if (of_target) request["of_target"] = true;
  if (const std::string& device = workspace_.settings.reference_device; !of_target && !device.empty())
    request["reference_device"] = device;
  if (precision != Precision::declared) request["wide"] = true;
  if (!of_target) name_module_state(*subject_, case_, false, request);
  ask_for_gradients(request);
  if (!subject_->reference.stock || case_.contract.random) request["seed"] = host_seed(case_, workspace_);
  return request;
}

std::vector<std::size_t> HostedReference::ask_for_gradients(json& request) const {
  if (!subject_->backward) return {};
  std::vector<std::size_t> inputs = gradient_inputs(*subject_, case_, marked_for_gradients_);
  request["gradients"] = inputs;
  request["incoming"] = json::array();
  std::size_t tensor = case_.tensors.size() - tracked_outputs_.size();
  for (const std::size_t output : tracked_outputs_) request["incoming"].push_back({output, tensor++});
  return inputs;
}

// A call that tells how the reference behaves: in the case's own dtypes, if it takes those.
json HostedReference::survey(const Tensors& inputs, Tensors& passed, const std::function<void(json&)>& ask) {
  const Binding& binding = reference_binding();
  const auto call_in = [&](Precision precision) {
    passed = lend(inputs, binding, precision, false);
    json request = reference_request(passed, binding, precision, false);
    ask(request);
    return host().call(request);
  };
  for (const Precision precision : {Precision::declared, Precision::promoted}) {
    try {
      return call_in(precision);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a wider call follows.
    }
  }
  return call_in(Precision::widest);
}

std::vector<HostedReference::Change> HostedReference::changed_inputs(const Tensors& inputs) {
  Tensors passed;
  const json reply = survey(inputs, passed, [&](json& request) {
    request.erase("gradients");
    request["written"] = json::array();
    for (std::size_t i = 0; i < passed.size(); ++i) {
      if (passed[i].present()) request["written"].push_back(i);
    }
  });
  const std::vector<Result> results = read_results(reply, host(), passed);
  std::vector<Change> changes;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].present() || first_difference(passed[i], cast(inputs[i], passed[i].dtype)) < 0) continue;
    changes.push_back({i, results.empty() || std::ranges::count(results, i, &Result::argument) > 0});
  }
  return changes;
}

Tensors HostedReference::incoming_gradients(const Tensors& inputs) {
  Tensors passed;
  const json reply = survey(inputs, passed, [](json& request) { request["incoming_only"] = true; });
  const std::vector<Result> results = read_results(reply, host(), passed);
  Tensors gradients;
  for (std::size_t output = 0; output < results.size(); ++output) {
    if (!results[output].tensor.present()) continue;
    tracked_outputs_.push_back(output);
    gradients.push_back(results[output].tensor);
  }
  return gradients;
}

Tensors HostedReference::evaluate(const Tensors& inputs, Precision precision, Purpose purpose) {
  const Binding& binding = reference_binding();
  const bool trusted = subject_->reference.stock;
  const Tensors passed = lend(inputs, binding, precision, trusted);
  json request = reference_request(passed, binding, precision, false);
  if (purpose == Purpose::shapes) request["without_out"] = true;
  const std::vector<Result> results = read_results(host().call(request), host(), passed);

  for (const Result& result : results) {
    const Tensor& tensor = result.tensor;
    if (!trusted && result.argument && case_.role(*result.argument) == Role::output && is_all_fill(tensor))
      throw Error("the reference returned {} without writing it", case_.label(*result.argument));
  }
  // What a golden merely left alone must not count as its answer.
  std::vector<std::size_t> written = written_tensors(case_, binding);
  std::erase_if(written, [&](std::size_t i) {
    const Tensor& tensor = passed[i];
    if (!tensor.present()) return true;
    if (case_.role(i) == Role::output) {
      if (tensor.elements() == 0) return !results.empty();
      return !trusted && holds_fill(tensor.dtype, tensor.data, fill_pattern(tensor.dtype));
    }
    if (subject_->reference_kind == Kind::same || case_.tensors[i].is_implicit() ||
        (subject_->example && results.empty()) || (trusted && may_write(binding, case_.tensors[i].slot)))
      return false;
    return first_difference(tensor, cast(inputs[i], tensor.dtype)) < 0;
  });
  // A row says what is written, and a golden may use that as scratch. Elsewhere its changes are its answers.
  const auto is_copied = [&](const Result& result, std::size_t i) {
    const bool is_stated = !subject_->example && !case_.tensors[i].is_implicit();
    return is_stated || first_difference(result.tensor, cast(passed[i], result.tensor.dtype)) < 0;
  };
  if (!trusted && returned_substitutes(results, passed, written) &&
      std::ranges::equal(results, written, is_copied))
    written.clear();
  Tensors outputs = in_output_order(case_, results, passed, written);
  if (purpose == Purpose::values) fit_to_declared_outputs(case_, subject_->convention, target_, outputs);
  if (subject_->convention == Convention::kernel && precision != Precision::declared)
    narrow_limits(case_, outputs);
  return outputs;
}

// Steps down from `precision` until the reference accepts its inputs, and leaves it at the one that served.
Tensors HostedReference::evaluate_widest(const Tensors& inputs, Precision& precision) {
  const bool settled = output_count_.has_value();
  for (precision = std::max(precision, ceiling_);;) {
    try {
      return evaluate(inputs, precision);
    } catch (const Error&) {
      if (settled || precision == Precision::declared) throw;
      ceiling_ = precision = precision == Precision::widest ? Precision::promoted : Precision::declared;
    }
  }
}

// Null when the case itself fixes the dtypes, or only the thing under test could tell them.
const std::vector<DType>* HostedReference::unpromoted_dtypes(const Tensors& inputs) {
  const bool same = subject_->reference_kind == Kind::same;
  const bool eager_on_cpu = runs_on_cpu(workspace_) && case_.variant.empty();
  const bool of_target = subject_->target.stock && (same || !eager_on_cpu);
  const auto is_output = [](const Slot& slot) { return slot.role == Role::output && slot.count > 0; };
  const bool declared = std::ranges::any_of(case_.slots, is_output);
  const bool of_reference =
      target_ != nullptr ? !subject_->target.stock && !declared : subject_->convention == Convention::atk;
  if (!of_target && !of_reference) return nullptr;

  const Binding& binding = of_target ? *target_ : reference_binding();
  const std::string key = dtype_key(case_, binding);
  if (const auto known = subject_->result_dtypes.find(key); known != subject_->result_dtypes.end()) {
    return &known->second;
  }
  std::vector<DType> dtypes;
  try {
    if (of_target) {
      const Tensors passed = lend(inputs, binding, Precision::declared, true);
      json request = reference_request(passed, binding, Precision::declared, true);
      const std::vector<Result> results = read_results(host().call(request), host(), passed);
      for (const Tensor& output : in_output_order(case_, results, passed, written_tensors(case_, binding))) {
        dtypes.push_back(output.dtype);
      }
    } else {
      for (const Tensor& output : evaluate(inputs, Precision::declared)) dtypes.push_back(output.dtype);
    }
  } catch (const Error& error) {
    // A wider call may accept what the operator itself rightly refuses, such as mixed dtypes.
    if (of_target && same && (runs_on_cpu(workspace_) || !lacks_cpu_kernel(error))) throw;
  }
  return &(subject_->result_dtypes[key] = std::move(dtypes));
}

void HostedReference::expect_dtypes(const std::vector<DType>& unpromoted, Precision precision,
                                    Expected& expected) {
  const std::optional<DType> working = working_dtype(case_);
  const bool own_code =
      target_ != nullptr && !subject_->target.stock &&
      !(subject_->reference.stock && subject_->reference.framework == subject_->target.framework);
  dtype_choices_.assign(expected.outputs.size(), {});
  for (std::size_t i = 0; i < expected.outputs.size(); ++i) {
    Expected::Output& output = expected.outputs[i];
    if (!output.values.present()) continue;
    DType dtype = output.values.dtype;
    if (unpromoted.size() == expected.outputs.size()) {
      dtype = unpromoted[i];
    } else if (target_ != nullptr && !own_code) {
      continue;
    } else if (working && dtype == widened(*working, precision)) {
      dtype = *working;  // It refused the narrow call, and its result follows its inputs.
    }
    // Many goldens compute in a wider type and do not cast back.
    const bool wider = is_floating(dtype) && (!working || size_of(dtype) > size_of(real_part(*working)));
    if (own_code && wider) {
      dtype_choices_[i] = {dtype, working ? real_part(*working) : DType::float32};
      if (!working) dtype_choices_[i].insert(dtype_choices_[i].end(), {DType::float16, DType::bfloat16});
    } else {
      output.dtype = dtype;
    }
  }
}

std::int64_t HostedReference::drawn_terms(const Tensors& inputs, const Expected& expected) const {
  const Callee& reference = subject_->reference;
  if (!inputs_are_drawn_ || !reference.stock || subject_->backward || expected.outputs.size() != 1) return 0;
  std::vector<Shape> shapes;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].present()) continue;
    const TensorSpec& spec = case_.tensors[i];
    if (spec.structure || spec.layout || !spec.data.extras.empty() || spec.data.first_element ||
        !std::isfinite(spec.data.high - spec.data.low) ||
        find_override(case_, case_.slots[spec.slot]) != nullptr)
      return 0;
    shapes.push_back(inputs[i].shape);
  }
  return summed_terms(operator_facts(reference.name), shapes, expected.outputs[0].values.shape);
}

std::string HostedReference::unchecked_reason(const Expected& expected, Precision precision) const {
  const std::string& name = subject_->target.name;
  if (subject_->facts.undefined_values) return "the operator leaves its values undefined";
  if (!subject_->reference_is_target) return {};
  if (!subject_->target.stock)
    return fmt::format("{} is its own reference; give it an independent one", name);
  if (!shares_device() || !case_.variant.empty()) return {};
  const std::optional<DType> working = working_dtype(case_);
  const bool wider_result = std::ranges::any_of(
      expected.outputs, [](auto& output) { return output.dtype && *output.dtype != output.values.dtype; });
  if (working ? widened(*working, precision) != *working : wider_result) return {};
  return fmt::format(
      "the reference would be {} itself, in the same dtype on the same device; name another in golden_api "
      "(such as a NumPy function), with --reference or in a plugin",
      name);
}

std::optional<Expected> HostedReference::compute(const Tensors& inputs, Precision precision) {
  Expected expected;
  if (subject_->reference_kind == Kind::none && !optional()) {
    throw Error("{} has no reference: give it a golden with --plugin, or name one with --reference{}",
                subject_->target.name.empty() ? case_.op : subject_->target.name,
                case_.traits().names_python ? " or in the golden_api column" : "");
  }
  if (subject_->reference_kind == Kind::none || subject_->reference_kind == Kind::disabled)
    return std::nullopt;

  result_elements_.clear();
  for (Tensor& output : evaluate_widest(inputs, precision)) {
    result_elements_.push_back(output.present() ? output.elements() : 0);
    expected.outputs.push_back({.values = std::move(output)});
  }
  const std::optional<DType> working = working_dtype(case_);
  expected.promoted = precision != Precision::declared || !working || real_part(*working) == DType::float64;
  // A large call need not run twice to show that it has its own dtypes.
  const auto is_large = [](const Tensor& input) {
    return input.present() && input.dense_bytes() > kAlwaysCopiedBytes;
  };
  owes_narrow_call_ = subject_->reference_kind == Kind::same && subject_->target.stock &&
                      runs_on_cpu(workspace_) && case_.variant.empty() && working &&
                      std::ranges::any_of(inputs, is_large);
  if (const std::vector<DType>* dtypes = owes_narrow_call_ ? nullptr : unpromoted_dtypes(inputs))
    expect_dtypes(*dtypes, precision, expected);
  expected.unchecked_reason = unchecked_reason(expected, precision);
  expected.independent = !subject_->reference_is_target && subject_->reference_kind != Kind::same;
  expected.free_vector_signs = subject_->facts.free_vector_signs;
  expected.drawn_terms = drawn_terms(inputs, expected);
  output_count_ = expected.outputs.size();
  return expected;
}

void HostedReference::confirm_case_is_valid(const Tensors& inputs) {
  if (owes_narrow_call_) unpromoted_dtypes(inputs);
}

std::vector<Shape> HostedReference::result_shapes(const Tensors& inputs) {
  std::vector<Shape> shapes;
  const Precision precision = subject_->reference.stock ? Precision::declared : ceiling_;
  if (subject_->reference_kind == Kind::none || subject_->reference_kind == Kind::disabled) {
    throw Error("only a reference can tell the shape of the output");
  }
  for (const Tensor& output : evaluate(inputs, precision, Purpose::shapes)) shapes.push_back(output.shape);
  return shapes;
}

}  // namespace opvet::python
