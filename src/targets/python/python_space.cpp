#include "targets/python/python_space.h"

#include <algorithm>

#include "base/text.h"
#include "targets/python/input_maker.h"

namespace opvet::python {
namespace {

bool reference_takes(const Subject& subject, const std::string& name) {
  const auto has_it = [&](const Signature& overload) {
    return std::ranges::count(overload.parameters, name, &Parameter::name) > 0;
  };
  return std::ranges::count(subject.input_names, name) > 0 ||
         std::ranges::any_of(subject.reference.overloads, has_it);
}

void add_open_arguments(const Subject& subject, const Case& c, Space& space) {
  for (const Parameter& parameter : subject.target.overloads.at(0).parameters) {
    const auto slot = std::ranges::find(c.slots, parameter.name, &Slot::name);
    const auto gives_it = [&](const Value& key) {
      return loose_name(key.as_text()) == loose_name(parameter.name);
    };
    if (slot != c.slots.end()) {
      if (parameter.nullable && slot->role == Role::input && slot->count > 0)
        space.optional_slots.push_back(slot - c.slots.begin());
    } else if (parameter.default_value && parameter.default_value->is_number() &&
               std::ranges::none_of(c.attributes.keys(), gives_it) &&
               reference_takes(subject, parameter.name)) {
      space.defaults.set(parameter.name, *parameter.default_value);
    }
  }
}

}  // namespace

Space space_of(const Subject& subject, const Case& c) {
  Space space{.parameters = maker_parameters(subject, c)};
  space.tensors_follow_parameters = !space.parameters.empty();
  space.own_reference = !subject.target.stock && !subject.reference.stock;
  if (!subject.target.can.bfloat16) space.lacking_dtypes = {DType::bfloat16};
  if (!subject.target.stock && subject.convention == Convention::e2e && c.arguments.empty())
    add_open_arguments(subject, c, space);
  return space;
}

}  // namespace opvet::python
