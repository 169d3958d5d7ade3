#include "targets/python/implicit_inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "targets/python/promotion.h"
#include "tensor/convert.h"

namespace opvet::python {
namespace {

std::size_t first_implicit(const Case& c) {
  return std::ranges::find_if(c.tensors, &TensorSpec::is_implicit) - c.tensors.begin();
}

std::string parameter_text(const Case& c, std::size_t tensor) {
  const Slot& slot = c.slots[c.tensors[tensor].slot];
  if (slot.name.empty()) return c.label(tensor);
  return slot.form == Slot::Form::list ? fmt::format("{}[{}]", slot.name, tensor - slot.first) : slot.name;
}

}  // namespace

void add_module_state(const Subject& subject, Case& c) {
  const std::optional<DType> working = working_dtype(c);
  for (const ModuleTensor& held : subject.module_state) {
    const bool follows = held.follows_dtype && working && is_floating(*working);
    c.add_slot(held.in_reference, Slot::Form::single, Role::input,
               {{.dtype = follows ? *working : held.values.dtype,
                 .shape = held.values.shape,
                 .structural = true,
                 .origin = held.is_updatable ? TensorSpec::Origin::weight : TensorSpec::Origin::module,
                 .values = held.values}});
  }
}

void name_module_state(const Subject& subject, const Case& c, bool of_target, nlohmann::json& request) {
  std::size_t tensor = first_implicit(c);
  for (const ModuleTensor& held : subject.module_state) {
    const std::string& place = of_target ? held.in_target : held.in_reference;
    if (!place.empty()) request["state"][place] = {tensor, of_target && held.is_wider_in_target};
    ++tensor;
  }
}

void add_incoming_gradient(const Tensor& values, Case& c) {
  // The operator's output may be narrower than its reference's, and both must get the same values.
  const std::optional<DType> working = working_dtype(c);
  const bool narrower = working && is_floating(*working) && is_floating(values.dtype) &&
                        size_of(*working) > 1 && size_of(*working) < size_of(values.dtype);
  const DType dtype = narrower ? *working : values.dtype;
  c.add_slot("grad_output", Slot::Form::single, Role::input,
             {{.dtype = dtype,
               .shape = values.shape,
               .origin = TensorSpec::Origin::gradient,
               .values = cast(values, dtype)}});
}

std::vector<std::size_t> gradient_inputs(const Subject& subject, const Case& c,
                                         const std::vector<std::size_t>& marked) {
  const auto is_chosen = [&](std::size_t i) {
    const std::string& parameter = c.slots[c.tensors[i].slot].name;
    if (subject.example) return subject.example->differentiated.contains(parameter);
    if (!marked.empty()) return std::ranges::count(marked, i) > 0;
    // PyTorch refuses to differentiate a normalisation's running statistics.
    return c.role(i) == Role::input && !parameter.starts_with("running_");
  };
  std::vector<std::size_t> inputs;
  std::size_t tensor = 0;
  for (const std::size_t own = first_implicit(c); tensor < own; ++tensor) {
    if (!is_integral(c.tensors[tensor].dtype) && is_chosen(tensor)) inputs.push_back(tensor);
  }
  for (const ModuleTensor& held : subject.module_state) {
    if (held.is_trainable) inputs.push_back(tensor);
    ++tensor;
  }
  return inputs;
}

void name_outputs(const Case& c, const Subject& subject, const Tensors& staged,
                  const std::vector<std::size_t>& differentiated, std::size_t results, Outcome& outcome) {
  std::size_t position = results - differentiated.size();
  for (const std::size_t tensor : differentiated) {
    outcome.gradients.insert(position);
    outcome.meanings[position++] = "gradient of " + parameter_text(c, tensor);
  }
  for (std::size_t tensor = 0; tensor < staged.size(); ++tensor) {
    // The author of a row has listed its own in-place tensors.
    if (c.role(tensor) != Role::in_out || !(subject.example || c.tensors[tensor].is_implicit())) continue;
    const auto output = std::ranges::find(outcome.outputs, staged[tensor].data, &Tensor::data);
    if (output != outcome.outputs.end())
      outcome.meanings.try_emplace(output - outcome.outputs.begin(),
                                   parameter_text(c, tensor) + " after the call");
  }
}

}  // namespace opvet::python
