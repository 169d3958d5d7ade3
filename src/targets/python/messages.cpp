#include "targets/python/messages.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "operators/tuning.h"
#include "targets/python/value_json.h"

namespace opvet::python {
namespace {

using nlohmann::json;

json argument_json(const Case& c, const Argument& argument) {
  if (argument.slots.size() == 1) return slot_json(c.slots[argument.slots[0]]);
  if (!argument.slots.empty()) {
    json gathered = json::array();
    for (const std::size_t slot : argument.slots) gathered.push_back(slot_json(c.slots[slot]));
    return tagged("tuple", std::move(gathered));
  }
  const Parameter& parameter = argument.parameter;
  if (!argument.given) return value_to_json(parameter.default_value.value_or(Value()));
  const Value& value = argument.value;
  if (value.kind() == Value::Kind::text && parameter.type != Parameter::Type::text) {
    const std::string& text = value.as_text();
    const std::optional<DType> dtype = find_dtype(text);
    if (dtype && (takes_dtype(parameter) || text.starts_with("torch."))) return tagged("dtype", name(*dtype));
    if (text.starts_with("torch.")) return tagged("name", text);
  }
  if (value.kind() == Value::Kind::dict && parameter.type == Parameter::Type::generator) {
    return tagged("generator", value_to_json(value));
  }
  return value_to_json(value);
}

// Sets "args" and "kwargs".
template <class Encode>
void lay_out(const Binding& binding, json& call, Encode encode) {
  json args = json::array();
  json kwargs = json::object();
  // Up to here all must go by position, those that keep their defaults too.
  const Argument* last_forced = nullptr;
  for (const Argument& argument : binding.arguments) {
    if (argument.variadic || (argument.parameter.positional_only && argument.given)) last_forced = &argument;
  }
  bool gap = false;
  for (const Argument& argument : binding.arguments) {
    const Parameter& parameter = argument.parameter;
    // PyTorch reads some optional values by position as a deprecated overload, so those go by keyword.
    const bool plain = argument.given && !gap && (parameter.required || !argument.slots.empty());
    const bool forced = last_forced != nullptr && &argument <= last_forced;
    if (!parameter.keyword_only && (plain || forced)) {
      if (!argument.given && !parameter.default_value)
        throw Error("give '{}' a value: a later argument has to go by position", parameter.name);
      args.push_back(encode(argument));
      continue;
    }
    gap = true;
    if (argument.given) kwargs[parameter.name] = encode(argument);
  }
  call["args"] = std::move(args);
  call["kwargs"] = std::move(kwargs);
}

}  // namespace

json slot_json(const Slot& slot) {
  if (slot.form == Slot::Form::absent) return nullptr;
  if (slot.form == Slot::Form::single) return tagged("tensor", slot.first);
  json members = json::array();
  for (std::size_t i = 0; i < slot.count; ++i) members.push_back(tagged("tensor", slot.first + i));
  return members;
}

json request_for(const char* function, const Subject& subject, Host& host, const Tensors& tensors) {
  json request = json::object();
  request["call"] = function;
  request["subject"] = subject.key;
  json& sent = request["tensors"] = json::array();
  for (const Tensor& tensor : tensors) sent.push_back(host.send(tensor));
  return request;
}

void add_call(json& request, const Case& c, const Binding& binding) {
  lay_out(binding, request, [&](const Argument& argument) { return argument_json(c, argument); });
  request["outputs"] = std::ranges::count(c.slots, Role::output, &Slot::role);
  if (!binding.more_keywords) return;
  for (const Offer& offer : binding.unmatched) {
    if (offer.name.starts_with('_')) continue;
    const Parameter parameter{.name = offer.name};
    request["kwargs"][offer.name] =
        argument_json(c, {parameter, true, false, {}, coerce(offer.value, parameter)});
  }
}

void add_hook_call(json& request, const Case& c, const Binding& binding, const Value& context,
                   const Hook* hook, const HookUse& use) {
  const bool scalars_as_tensors = c.traits().convention == Convention::aclnn && c.traits().spells_call;
  const bool goes_by_name = use.by_name || (hook != nullptr && hook->is_class);
  json arguments = json::array();
  std::vector<Offer> offers;
  std::vector<json> sources;  // Per offer, its index among the arguments or its key among the extras.
  for (const Argument& argument : binding.arguments) {
    const Parameter& parameter = argument.parameter;
    if (!argument.given && (parameter.out || !parameter.default_value)) continue;
    json value = argument_json(c, argument);
    if (scalars_as_tensors && argument.scalar_dtype) {
      value = tagged("scalar", json::array({name(*argument.scalar_dtype), std::move(value)}));
    }
    const bool tensor = !argument.slots.empty();
    const bool out = tensor && c.slots[argument.slots[0]].role == Role::output;
    const bool is_needed =
        argument.given && !out && !value.is_null() &&
        (tensor ? use.needs_tensors : use.needs_values && !is_tuning_argument(parameter.name));
    if (!goes_by_name ||
        (out ? use.names_outputs : !use.context_wins || context.find(parameter.name) == nullptr)) {
      offers.push_back({.name = parameter.name,
                        .slot = tensor ? std::optional(argument.slots[0]) : std::nullopt,
                        .ordered = goes_by_name || !parameter.keyword_only,
                        .spare = !is_needed,
                        .for_tensor = parameter.is_tensor()});
      sources.emplace_back(arguments.size());
    }
    arguments.push_back(
        json::array({parameter.name, std::move(value), tensor || parameter.is_tensor(), out}));
  }
  json& extras = request["extras"] = request.value("extras", json::object());
  const auto add_extra = [&](const std::string& key, const Value& value) {
    extras[key] = value_to_json(value);
    const bool is_needed = std::ranges::count(use.needed_attributes, key) > 0 &&
                           std::ranges::count(binding.unmatched, key, &Offer::name) > 0;
    offers.push_back({.name = key, .spare = !is_needed});
    sources.emplace_back(key);
  };
  for (const Offer& offer : binding.unmatched) {
    if (context.find(offer.name) == nullptr) add_extra(offer.name, offer.value);
  }
  for (const auto& [key, value] : context.as_fields()) add_extra(key, *value);
  request["arguments"] = std::move(arguments);
  if (hook == nullptr) return;
  using enum BindingRules::Hook;
  // Only a header says where the scalars and outputs of an aclnn row stand.
  const bool lacks_order = c.traits().convention == Convention::aclnn && c.arguments.empty();
  const BindingRules rules{.hook = goes_by_name ? by_name : lacks_order ? by_kind : by_position};
  const auto source_of = [&](const Argument& argument) {
    return argument.given ? sources[argument.offer] : json::array({argument_json(c, argument)});
  };
  lay_out(bind_offers(c, offers, hook->signature, rules, "the plugin's " + use.name),
          request["places"][use.name], source_of);
}

std::vector<std::size_t> written_tensors(const Case& c, const Binding& binding) {
  std::vector<std::size_t> written = c.output_tensors();
  std::erase_if(written,
                [&](auto i) { return !binding.passes(c.tensors[i].slot) && !c.tensors[i].is_implicit(); });
  return written;
}

std::vector<Result> read_results(const json& reply, const Host& host, const Tensors& passed) {
  std::vector<Result> results;
  for (const json& entry : reply.at("results")) {
    Result& result = results.emplace_back();
    if (entry.is_null()) continue;
    if (entry.contains("argument")) result.argument = entry["argument"].get<std::size_t>();
    result.tensor = entry.contains("tensor") ? host.receive(entry["tensor"]) : passed.at(*result.argument);
  }
  return results;
}

Tensors in_output_order(const Case& c, const std::vector<Result>& results, const Tensors& passed,
                        const std::vector<std::size_t>& written) {
  Tensors outputs;
  const auto add_unreturned = [&](Role role) {
    for (const std::size_t tensor : written) {
      const auto is_it = [&](const Result& result) { return result.argument == tensor; };
      if (c.role(tensor) == role && std::none_of(results.begin(), results.end(), is_it)) {
        outputs.push_back(passed[tensor]);
      }
    }
  };
  add_unreturned(Role::output);
  for (const Result& result : results) outputs.push_back(result.tensor);
  add_unreturned(Role::in_out);
  return outputs;
}

bool returned_substitutes(const std::vector<Result>& results, const Tensors& passed,
                          const std::vector<std::size_t>& written) {
  const auto substitutes = [&](const Result& result, std::size_t tensor) {
    return !result.argument && result.tensor.present() && result.tensor.shape == passed[tensor].shape;
  };
  return !written.empty() &&
         std::equal(results.begin(), results.end(), written.begin(), written.end(), substitutes);
}

}  // namespace opvet::python
