#include "targets/capi/aclnn/roles.h"

#include <algorithm>

#include "base/text.h"

namespace opvet::aclnn {
namespace {

bool is_named_as_output(const Parameter& parameter) {
  std::string name = to_lower(parameter.name);
  if (parameter.is_optional()) name.resize(name.rfind("optional"));
  // A backward operator reads the gradient of the forward one's output.
  if (name == "gradout" || name == "gradoutput" || name == "grad_output" || name == "dout") return false;
  return name.ends_with("out") || name.ends_with("output");
}

}  // namespace

std::vector<Role> guess_roles(const Prototype& prototype) {
  const std::vector<Parameter>& parameters = prototype.parameters;
  std::vector<Role> roles(parameters.size(), Role::input);
  std::vector<std::size_t> tensors;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (!parameters[i].is_tensor()) continue;
    tensors.push_back(i);
    if (parameters[i].name.ends_with("Ref")) roles[i] = Role::in_out;
  }
  if (tensors.empty()) return roles;
  const auto writes_nothing = [&] { return std::ranges::count(roles, Role::input) == std::ssize(roles); };
  const bool in_place = prototype.op.starts_with("aclnnInplace");
  if (in_place && writes_nothing()) roles[tensors[0]] = Role::in_out;

  // Some headers mark no input `const`, and some mark outputs too.
  const bool inputs_are_const = !in_place && parameters[tensors[0]].is_const;
  // Options such as `implMode` may follow the outputs.
  const Parameter& last = parameters[tensors.back()];
  const std::size_t end = is_named_as_output(last) ? tensors.back() + 1 : parameters.size();
  for (std::size_t i = end; i-- > 0;) {
    const Parameter& parameter = parameters[i];
    if (!parameter.is_tensor()) break;
    if (roles[i] == Role::in_out) continue;
    const bool by_name = is_named_as_output(parameter) && parameter.is_const == last.is_const;
    if (!by_name && (parameter.is_const || !inputs_are_const)) break;
    roles[i] = Role::output;
  }
  if (!writes_nothing()) return roles;

  // Nothing tells them apart, but generated headers go inputs, attributes, outputs. One attribute between
  // tensors is more likely a `dim` before an `index`.
  std::size_t first = tensors.back();
  while (first > 0 && parameters[first - 1].is_tensor()) --first;
  const bool after_attributes = first > tensors[0] + 2 && !parameters[first - 2].is_tensor();
  for (std::size_t i = after_attributes ? first : tensors.back(); i <= tensors.back(); ++i)
    roles[i] = Role::output;
  return roles;
}

}  // namespace opvet::aclnn
