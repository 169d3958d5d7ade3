#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "inputs/formats.h"
#include "targets/python/declared_outputs.h"
#include "targets/python/hook_context.h"
#include "targets/python/input_maker.h"
#include "targets/python/messages.h"
#include "targets/python/reference/hosted_reference.h"
#include "targets/python/value_json.h"
#include "tensor/convert.h"
#include "tensor/guarded.h"

namespace opvet::python {
namespace {

using nlohmann::json;

// An ATK plugin may correct values too, such as a step of 0.
void rewrite_values(const json& changed, const Binding& binding, Case& c) {
  for (const json& entry : changed) {
    const std::size_t position = entry.at(0);
    const Value value = value_from_json(entry.at(1));
    std::size_t seen = 0;
    for (Value& argument : c.arguments) {
      const Value* slot = argument.find("slot");
      if (slot != nullptr && !binding.passes(slot->as_int64())) continue;
      if (seen++ != position) continue;
      if (const Value* scalar = argument.find("scalar"); scalar != nullptr && value.is_number()) {
        DataSpec& data = c.scalars.at(c.scalar_slots.at(scalar->as_int64()).first).data;
        data = {.stated = true, .low = value.as_number(), .high = value.as_number()};
      } else if (argument.find("value") != nullptr) {
        argument.set("value", value);
      }
    }
  }
}

Tensor zeros_like(const Tensor& tensor) {
  if (!tensor.present()) return {};
  Tensor zeros = Tensor::allocate(tensor.dtype, tensor.shape);
  fill_elements(zeros, 0);
  return zeros;
}

bool same_bits(const Tensor& one, const Tensor& other) {
  if (!one.present() || !other.present()) return one.present() == other.present();
  return same_form(one, other) && first_difference(one, other) < 0;
}

// How outputs group into the hook's arguments: a count for a list, null for a single tensor.
json output_groups(const Case& c, std::size_t outputs) {
  json groups = json::array();
  std::size_t total = 0;
  for (const Slot& slot : c.slots) {
    if (slot.role == Role::input || slot.form == Slot::Form::absent) continue;
    groups.push_back(slot.form == Slot::Form::list ? json(slot.count) : json());
    total += slot.count;
  }
  return total == outputs ? groups : json(json::array_t(outputs));
}

}  // namespace

void HostedReference::customize(Tensors& inputs) {
  if (fill_made_inputs(workspace_, *subject_, case_, inputs)) return;
  inputs_are_drawn_ = !subject_->has("customize_inputs");
  if (inputs_are_drawn_) return;

  const Binding binding = hook_binding();
  const Tensors passed = lend(inputs, binding, Precision::declared, false);
  json request = request_for("references:customize", *subject_, host(), passed);
  add_hook_call(
      request, case_, binding, input_context(case_.without_implicit_inputs(), *subject_, workspace_),
      subject_->signature_of("customize_inputs"), {.name = "customize_inputs", .needs_values = false});
  request["seed"] = host_seed(case_, workspace_);
  const json reply = host().call(request);

  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!inputs[i].present() || case_.tensors[i].is_implicit()) continue;
    const json& replacement = reply.at("replacements").at(i);
    const Tensor made = replacement.is_null() ? passed[i] : host().receive(replacement);
    if (made.elements() != inputs[i].elements()) {
      throw Error("the plugin's input hook made {} {}, but the case says {}", case_.label(i),
                  shape_text(made.shape), shape_text(inputs[i].shape));
    }
    convert(made, inputs[i]);
  }
  marked_for_gradients_ = reply.at("marked").get<std::vector<std::size_t>>();
  if (!reply.at("changed").empty()) {
    rewrite_values(reply["changed"], binding, case_);
    bind_arguments();
  }
}

json HostedReference::comparison_request(const char* function, const Tensors& inputs, const Tensors& actual,
                                         const Expected& expected) {
  Tensors own = inputs;
  own.resize(own.size() - std::ranges::count_if(case_.tensors, &TensorSpec::is_implicit));
  json request = request_for(function, *subject_, host(), own);
  request["actual"] = request["expected"] = json::array();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const Tensor values = i < expected.outputs.size() ? expected.outputs[i].values : Tensor();
    if (actual[i].present() && !values.present()) throw Error("the reference gave nothing for output {}", i);
    request["actual"].push_back(host().send(actual[i]));
    request["expected"].push_back(host().send(values));
  }
  request["groups"] = output_groups(case_, actual.size());
  return request;
}

bool HostedReference::transform(const Tensors& inputs, Tensors& actual, Expected& expected) {
  if (subject_->facts.undefined_values) {
    for (Tensor& output : actual) output = zeros_like(output);
    for (Expected::Output& output : expected.outputs) output.values = zeros_like(output.values);
    return true;
  }
  if (!subject_->has("pre_compare")) return false;
  const json reply = host().call(comparison_request("comparisons:pre_compare", inputs, actual, expected));
  expected.outputs.resize(std::max(expected.outputs.size(), actual.size()));
  bool rewritten = false;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const DType before = actual[i].dtype;
    actual[i] = host().receive(reply.at("actual").at(i));
    Expected::Output& output = expected.outputs[i];
    const Tensor values = host().receive(reply.at("expected").at(i));
    rewritten = rewritten || !same_bits(values, output.values);
    output.values = values;
    if (output.dtype == before) output.dtype = actual[i].dtype;
  }
  // While the goldens stand as they were, running the reference again still measures their noise.
  return rewritten;
}

std::optional<CustomVerdict> HostedReference::compare(const Tensors& inputs, const Tensors& actual,
                                                      const Expected& expected) {
  if (!subject_->has("compare")) return std::nullopt;
  json request = comparison_request("comparisons:compare", inputs, actual, expected);
  Value keywords = Value::dict();
  add_batch_cells(case_, keywords);
  Value row = Value::dict();
  for (std::size_t i = 0; case_.source.columns && i < case_.source.columns->size(); ++i) {
    const std::string& column = (*case_.source.columns)[i];
    row.set(column, Value::text(std::string(case_.source.cell(column))));
  }
  std::vector<Value> scalars;
  for (const Offer& offer : offers_of(case_, workspace_.settings.seed)) {
    if (offer.scalar_dtype) scalars.push_back(offer.value);
  }
  request["keywords"] = value_to_json(keywords);
  request["context"] = {{"api_name", case_.op},
                        {"testcase_name", case_.name},
                        {"input_scalars", value_to_json(Value::sequence(Value::Kind::tuple, scalars))},
                        {"attributes", value_to_json(case_.attributes)},
                        {"csv_fields", value_to_json(row)}};

  CustomVerdict verdict;
  // The hook sees only as many goldens as there are outputs.
  if (expected.outputs.size() > actual.size() && !case_.outputs_stated &&
      !workspace_.settings.rules.trusts_row_outputs) {
    verdict.findings.push_back(
        {FindingKind::shape, fmt::format("the reference gave {} outputs, and the call has {}",
                                         expected.outputs.size(), actual.size())});
  }
  const json reply = host().call(request);
  for (const json& entry : reply.at("verdicts")) {
    const std::size_t i = verdict.metrics.size();
    OutputMetrics& metrics = verdict.metrics.emplace_back();
    metrics.standard = "compare";
    metrics.pass = entry.at("pass");
    metrics.precision = entry.at("precision");
    metrics.numbers = entry.at("numbers").get<decltype(metrics.numbers)>();
    if (i < actual.size()) {
      metrics.dtype = name(actual[i].dtype);
      metrics.shape = actual[i].shape;
    }
    if (metrics.pass) continue;
    verdict.findings.push_back(
        {FindingKind::value, fmt::format("output {}: the plugin's compare refused it: {}", i,
                                         entry.at("message").get<std::string>())});
  }
  return verdict;
}

std::optional<json> HostedReference::call_third_party(const Tensors& inputs, int repeats, Host*& rival) {
  const std::string& device = workspace_.settings.third_party_device;
  const std::string own_device = runs_on_cpu(workspace_) ? "cpu" : workspace_.device;
  // With no plugin, a stock operator's rival is itself on another device.
  const bool elsewhere = subject_->target.stock && !device.empty() && device != own_device;
  if (!subject_->has("third_party") && !elsewhere) return std::nullopt;

  const json found = host().call({{"call", "rivals:locate"}, {"subject", subject_->key}});
  rival = &workspace_.python(found.at("host"));
  const json described = rival->call({{"call", "rivals:describe"}, {"subject", subject_->key}});
  const Callee callee = callee_from_json(described.at("function"));
  const Binding binding = callee.name.empty() ? hook_binding() : bind_function(callee);

  Tensors logical = inputs;
  for (std::size_t i = 0; i < logical.size(); ++i) {
    if (logical[i].present() && case_.traits().node && changes_format(case_.tensors[i])) {
      const TensorSpec& spec = case_.tensors[i];
      logical[i] = Tensor::allocate(inputs[i].dtype, spec.original_shape.value_or(spec.shape));
      to_original_format(spec, convolution_groups(case_), inputs[i], logical[i]);
    }
  }
  const Tensors passed = lend(logical, binding, Precision::declared, false);
  json request = request_for("rivals:run", *subject_, *rival, passed);
  request["device"] = device.empty() ? "cpu" : device;
  if (callee.name.empty()) {
    const Hook hook = hook_from_json(described.at("hook"));
    Value context = Value::dict();
    context.set("device", Value::text(request["device"].get<std::string>()));
    add_hook_call(request, case_, binding, context, &hook,
                  {.name = "third_party",
                   .by_name = true,
                   .context_wins = true,
                   .needed_attributes = needed_attributes_});
  } else {
    add_call(request, case_, binding);
  }
  request["repeats"] = repeats;
  return rival->call(request);
}

Tensors HostedReference::third_party(const Tensors& inputs) {
  Host* rival = nullptr;
  const std::optional<json> reply = call_third_party(inputs, 0, rival);
  if (!reply) return {};
  Tensors outputs;
  for (const Result& result : read_results(*reply, *rival, {})) outputs.push_back(result.tensor);
  if (outputs.empty()) throw Error("the plugin's third_party returned nothing");
  fit_to_declared_outputs(case_, subject_->convention, target_, outputs);
  return outputs;
}

std::vector<double> HostedReference::time_third_party(const Tensors& inputs, int repeats) {
  Host* rival = nullptr;
  const std::optional<json> reply = call_third_party(inputs, repeats, rival);
  return reply ? reply->at("microseconds").get<std::vector<double>>() : std::vector<double>();
}

}  // namespace opvet::python
