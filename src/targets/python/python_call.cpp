#include "targets/python/python_call.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/spelling.h"
#include "base/text.h"
#include "inputs/generate.h"
#include "operators/tuning.h"
#include "targets/determinism.h"
#include "targets/python/call_replies.h"
#include "targets/python/case_contract.h"
#include "targets/python/declared_outputs.h"
#include "targets/python/hook_context.h"
#include "targets/python/implicit_inputs.h"
#include "targets/python/messages.h"
#include "targets/python/promotion.h"
#include "targets/python/reference/hosted_reference.h"
#include "targets/python/written_inputs.h"
#include "tensor/convert.h"

namespace opvet::python {
namespace {

using nlohmann::json;

bool is_true(const Binding& binding, std::string_view name) {
  return std::ranges::any_of(binding.arguments, [&](const Argument& argument) {
    if (argument.parameter.name != name) return false;
    return is_set(argument.given ? argument.value : argument.parameter.default_value.value_or(Value()));
  });
}

// As `in_place=True` and `inplace_backward=True` do.
bool says_it_works_in_place(const Binding& binding) {
  return std::ranges::any_of(binding.arguments, [&](const Argument& argument) {
    const std::string& parameter = argument.parameter.name;
    return (parameter.starts_with("inplace") || parameter.starts_with("in_place")) &&
           is_true(binding, parameter);
  });
}

Binding bind_target(const Workspace& workspace, const Case& c, const Subject& subject) {
  std::vector<Offer> offers = offers_of(c, workspace.settings.seed);
  for (Offer& offer : offers) offer.spare = is_vendor_switch(offer.name);
  // Only an e2e row says that its outputs are arguments. Other cases just describe them.
  const bool e2e_row = c.traits().names_python && c.traits().spells_call && workspace.settings.target.empty();
  const BindingRules rules{
      .outputs = e2e_row ? BindingRules::Outputs::always : BindingRules::Outputs::if_accepted,
      .strict_order = subject.convention == Convention::atk};
  return bind_offers(c, offers, subject.target.overloads, rules, subject.target.name);
}

void complete_slots(const Binding& binding, const Subject& subject, Case& c) {
  // PyTorch's signatures do not say that these write.
  const bool updates_statistics =
      subject.target.stock && (is_true(binding, "training") || is_true(binding, "use_input_stats"));
  bool in_place = is_true(binding, "inplace");
  for (const Argument& argument : binding.arguments) {
    const Parameter& parameter = argument.parameter;
    for (const std::size_t index : argument.slots) {
      Slot& slot = c.slots[index];
      if (slot.name.empty() && subject.convention == Convention::e2e) {
        slot.name =
            parameter.name == "input" && c.attributes.find("self") != nullptr ? "self" : parameter.name;
      }
      const bool written = parameter.written || std::exchange(in_place, false) ||
                           (updates_statistics && parameter.name.starts_with("running_"));
      if (written && slot.role == Role::input) slot.role = Role::in_out;
      // A row may list the tensor of an in-place call as its output.
      const bool first = &argument == binding.arguments.data();
      if (written && first && !parameter.out && slot.role == Role::output &&
          subject.target.name.ends_with('_')) {
        slot.role = Role::in_out;
      }
    }
  }
}

class PythonCall : public Call {
 public:
  PythonCall(Workspace& workspace, Case& c, std::shared_ptr<Subject> subject)
      : workspace_(workspace), case_(c), subject_(std::move(subject)) {
    if (std::ranges::any_of(c.tensors, &TensorSpec::is_implicit)) c = c.without_implicit_inputs();
    binding_ = bind_target(workspace, c, *subject_);
    // An example's in-place arguments may hang on a switch that `explore` has turned since.
    WrittenInputs stated;
    for (std::size_t slot = 0; subject_->example && slot < c.slots.size(); ++slot) {
      if (c.slots[slot].role != Role::in_out) continue;
      c.slots[slot].role = Role::input;
      stated.slots.insert(slot);
    }
    complete_slots(binding_, *subject_, c);
    add_module_state(*subject_, c);
    c.contract = case_contract(c, *subject_, offers_of(binding_, /*with_defaults=*/true));
    c.contract.in_place |= !subject_->target.stock && says_it_works_in_place(binding_);
    reference_.emplace(workspace, c, subject_, &binding_);
    check_unused_attributes();
    check_variant();
    infer_output_shapes();
    const auto kind = subject_->reference_kind;
    if (kind == Subject::ReferenceKind::none || kind == Subject::ReferenceKind::disabled) return;
    if (subject_->example || !subject_->module_state.empty()) mark_written_inputs(stated);
    if (subject_->backward) add_incoming_gradients();
  }

  CallTraits traits() const override {
    const Callee& target = subject_->target;
    const bool is_own_eager_code = !target.stock && case_.variant.empty();
    return {.may_misalign = target.can.views,
            .reference_optional = reference_->optional(),
            .takes_objects = is_own_eager_code && target.can.views,
            .can_guard_own_memory = is_own_eager_code && target.can.guards_own_memory};
  }

  Reference& reference() override { return *reference_; }

  bool takes_layout(std::size_t /*tensor*/, const Layout& layout) const override {
    const bool backwards = std::ranges::any_of(layout.strides, [](auto step) { return step < 0; });
    return subject_->target.can.views && (!backwards || subject_->target.can.negative_strides);
  }

  Outcome run(const Tensors& staged, FillKind fill) override { return scrutinise(staged, fill, {}); }

  Outcome scrutinise(const Tensors& staged, FillKind fill, const Scrutiny& scrutiny) override {
    json request = request_with(staged, "calls:run");
    request["fill"] = allocator_byte(fill);
    request["result_elements"] = reference_->result_elements();
    const std::vector<std::size_t> differentiated = reference_->ask_for_gradients(request);
    if (traits().can_guard_own_memory && (scrutiny.guards_own_memory || subject_->always_guarded))
      request["guard_own_memory"] = true;
    if (case_.contract.in_place) request["in_place"] = true;
    for (const Tensor& earlier : scrutiny.earlier) request["earlier"].push_back(host().send(earlier));
    if (workspace_.interpreted.limit > 0) request["most_steps"] = workspace_.interpreted.limit;
    const json reply = call(request);
    read_steps(reply, workspace_.interpreted);

    Outcome outcome;
    outcome.warnings = warnings_;
    if (!read_ending(reply, fill, outcome)) {
      if (!outcome.refusal.empty()) reference_->confirm_case_is_valid(staged);
      return outcome;
    }
    const std::vector<Result> results = results_of(reply, staged, differentiated.size());
    outcome.outputs = outputs_of(results, staged);
    outcome.handed_back = reply.value("handed_back", outcome.handed_back);
    check_outputs(outcome);
    check_held_results(reply, host(), outcome);
    name_outputs(case_, *subject_, staged, differentiated, results.size(), outcome);
    return outcome;
  }

  std::vector<double> time(const Tensors& staged, const TimingRequest& timing) override {
    json request = request_with(staged, "calls:time");
    reference_->ask_for_gradients(request);
    request["warmup"] = timing.warmup;
    request["repeats"] = timing.repeats;
    request["cold_cache"] = timing.cold_cache;
    return call(request).at("microseconds").get<std::vector<double>>();
  }

 private:
  Host& host() const { return target_host(workspace_, *subject_); }

  json call(const json& request) const {
    json reply = host().call(request);
    require_device(reply, workspace_, host());
    return reply;
  }

  // A misspelt attribute would otherwise pass a call that nobody meant to test.
  void check_unused_attributes() {
    if (binding_.unmatched.empty() || !case_.traits().spells_call) return;
    refuse_misspelt_attributes();
    if (binding_.more_keywords) return;
    const bool plugin_may_read =
        subject_->reference_kind == Subject::ReferenceKind::hook || !subject_->hooks.empty();
    std::vector<std::string> names;
    names.reserve(binding_.arguments.size());
    for (const Argument& argument : binding_.arguments) names.push_back(argument.parameter.name);
    for (const Offer& offer : binding_.unmatched) {
      std::string text = fmt::format("{} has no parameter '{}'{}", subject_->target.name, offer.name,
                                     suggestion(offer.name, names));
      const bool same = subject_->reference_kind == Subject::ReferenceKind::same;
      if (same && !plugin_may_read && !workspace_.settings.rules.drops_unknown_attributes)
        throw Error("{}", text);
      warnings_.push_back(std::move(text));
    }
  }

  // Even where **kwargs or a plugin could take it: the parameter that was meant would keep its default.
  void refuse_misspelt_attributes() const {
    std::vector<std::string> defaulted;
    for (const Argument& argument : binding_.arguments) {
      if (!argument.given && !argument.parameter.out) defaulted.push_back(argument.parameter.name);
    }
    for (const Offer& offer : binding_.unmatched) {
      if (const std::string* meant = misspelt_name(offer.name, defaulted))
        throw Error("{} has no parameter '{}'; did you mean '{}'?", subject_->target.name, offer.name,
                    *meant);
    }
  }

  void check_variant() const {
    const Callee& target = subject_->target;
    if (subject_->backward && !target.can.gradients)
      throw Skip("only PyTorch operators can be differentiated");
    if (!case_.variant.empty() && !target.can.graphs)
      throw Skip("a {} callable has no compiled graph", target.framework);
  }

  void infer_output_shapes() {
    std::vector<std::size_t> outputs;
    bool unknown = false;
    for (std::size_t i = 0; i < case_.tensors.size(); ++i) {
      const Shape& shape = case_.tensors[i].shape;
      if (case_.role(i) == Role::output) {
        outputs.push_back(i);
        unknown |= shape == Shape{-2};
      } else if (std::count(shape.begin(), shape.end(), -1) > 0 && !subject_->has("npu_preprocess")) {
        throw Error("{} has a dim of -1, which needs a plugin with npu_preprocess to supply it",
                    case_.label(i));
      }
    }
    if (!unknown) return;
    Tensors inputs = make_inputs(case_, {.seed = workspace_.settings.seed}, workspace_.arena);
    // A golden that writes to its `out` gets one shaped like the first input.
    std::vector<std::size_t> open;
    for (const std::size_t i : outputs) {
      if (case_.tensors[i].shape != Shape{-2}) continue;
      open.push_back(i);
      case_.tensors[i].shape = outputs[0] == 0 ? Shape() : case_.tensors[0].shape;
    }
    reference_->customize(inputs);
    const std::vector<Shape> shapes = reference_->result_shapes(inputs);
    if (shapes.size() < outputs.size()) throw Error("the reference returned too few outputs");
    for (std::size_t k = 0; k < outputs.size(); ++k) {
      if (std::find(open.begin(), open.end(), outputs[k]) != open.end())
        case_.tensors[outputs[k]].shape = shapes[k];
    }
  }

  Tensors sample_inputs() {
    Tensors inputs = make_inputs(case_, {.seed = workspace_.settings.seed}, workspace_.arena);
    if (std::ranges::all_of(case_.tensors, &std::string::empty, &TensorSpec::manual_file))
      reference_->customize(inputs);
    return inputs;
  }

  Tensors try_call(const Tensors& inputs) {
    Tensors copies;
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      copies.push_back(workspace_.arena.tensor(case_.tensors[i].dtype, case_.tensors[i].shape));
      if (inputs[i].present()) convert(inputs[i], copies.back());
    }
    json request = request_with(copies, "calls:run");
    request["fill"] = allocator_byte(FillKind::poison);
    request["result_elements"] = json::array();
    call(request);
    return copies;
  }

  // An empty tensor shows no change, and a reference that fails here will fail the case by itself.
  void mark_written_inputs(WrittenInputs written) {
    const std::string key = writing_key(case_);
    const auto is_empty = [](const TensorSpec& spec) { return std::ranges::count(spec.shape, 0) > 0; };
    if (subject_->written.contains(key)) {
      written = subject_->written[key];
    } else if (std::ranges::none_of(case_.tensors, is_empty)) {
      try {
        written = find_written_inputs(*subject_, case_, sample_inputs(), *reference_,
                                      [&](const Tensors& inputs) { return try_call(inputs); });
        subject_->written[key] = written;
      } catch (const DeviceUnavailable&) {
        throw;
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): as above.
      }
    }
    for (const std::size_t slot : written.slots) case_.slots[slot].role = Role::in_out;
    warnings_.insert(warnings_.end(), written.warnings.begin(), written.warnings.end());
  }

  // Where the reference cannot tell their shapes, as beside stored results, the host makes them by itself.
  void add_incoming_gradients() {
    try {
      for (const Tensor& gradient : reference_->incoming_gradients(sample_inputs()))
        add_incoming_gradient(gradient, case_);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): as above.
    }
  }

  json request_with(const Tensors& staged, const char* function) {
    // An ATK plugin may have rewritten the values since.
    if (subject_->convention == Convention::atk) binding_ = bind_target(workspace_, case_, *subject_);
    json request = request_for(function, *subject_, host(), staged);
    request["subject"] = subject_->target_key;
    add_call(request, case_, binding_);
    request["written"] = written_tensors(case_, binding_);
    if (!workspace_.device.empty() && workspace_.device != "sim") request["device"] = workspace_.device;
    name_module_state(*subject_, case_, true, request);
    if (case_.contract.random) request["seed"] = host_seed(case_, workspace_);
    if (const int level = deterministic_level(workspace_.settings, case_)) request["deterministic"] = level;
    if (!case_.variant.empty()) {
      request["graph"] = {{"case", case_.id()},
                          {"dynamic", case_.variant == "graph_dyn"},
                          {"aclgraph", case_.variant == "graph_aclgraph"},
                          {"fullgraph", workspace_.settings.fullgraph}};
    }
    if (const Hook* module = subject_->signature_of("torch_graph");
        module != nullptr && !case_.variant.empty()) {
      add_hook_call(
          request, case_, binding_, Value::dict(), module,
          {.name = "torch_graph", .names_outputs = true, .needs_tensors = false, .needs_values = false});
    }
    const bool prepares =
        request.value("device", "cpu") != "cpu" || !std::ranges::all_of(staged, &Tensor::present);
    if (const Hook* hook = subject_->signature_of("npu_preprocess"); hook != nullptr && prepares) {
      add_hook_call(request, case_, binding_,
                    input_context(case_.without_implicit_inputs(), *subject_, workspace_), hook,
                    {.name = "npu_preprocess"});
    }
    return request;
  }

  // Less the Nones that the call returns after all that its reference has. The gradients come last.
  std::vector<Result> results_of(const json& reply, const Tensors& staged, std::size_t gradients) const {
    std::vector<Result> results = read_results(reply, host(), staged);
    while (results.size() > std::max(reference_->output_count().value_or(0), gradients)) {
      const auto last = results.end() - 1 - static_cast<std::ptrdiff_t>(gradients);
      if (last->tensor.present()) break;
      results.erase(last);
    }
    return results;
  }

  Tensors outputs_of(std::vector<Result> results, const Tensors& staged) const {
    const std::vector<std::size_t> written = written_tensors(case_, binding_);
    // Returning a right copy does not excuse leaving the argument unwritten.
    if (returned_substitutes(results, staged, written) && !subject_->target.stock &&
        reference_->output_count().value_or(0) <= written.size()) {
      results.clear();
    }
    return in_output_order(case_, results, staged, written);
  }

  void check_outputs(Outcome& outcome) const {
    const auto returned = [&](const TensorSpec& spec) {
      return case_.slots[spec.slot].role == Role::output && !binding_.passes(spec.slot);
    };
    if (std::ranges::any_of(case_.tensors, returned)) {
      outcome.findings = check_declared_outputs(case_, outcome.outputs);
    }
    const auto& choices = reference_->dtype_choices();
    for (std::size_t i = 0; i < std::min(choices.size(), outcome.outputs.size()); ++i) {
      const DType dtype = outcome.outputs[i].dtype;
      if (!outcome.outputs[i].present() || choices[i].empty() ||
          std::find(choices[i].begin(), choices[i].end(), dtype) != choices[i].end())
        continue;
      outcome.findings.push_back(
          {FindingKind::dtype, fmt::format("output {}: its dtype is {}, not {} or {}", i, name(dtype),
                                           name(choices[i][1]), name(choices[i][0]))});
    }
  }

  Workspace& workspace_;
  Case& case_;
  std::shared_ptr<Subject> subject_;
  Binding binding_;
  std::optional<HostedReference> reference_;
  std::vector<std::string> warnings_;
};

}  // namespace

std::unique_ptr<Call> bind_python_call(Workspace& workspace, Case& c, std::shared_ptr<Subject> subject) {
  return std::make_unique<PythonCall>(workspace, c, std::move(subject));
}

}  // namespace opvet::python
