#include <algorithm>

#include "inputs/generate.h"
#include "operators/tuning.h"
#include "targets/python/binding.h"
#include "tensor/convert.h"

namespace opvet::python {
namespace {

Value scalar_value(const Tensor& scalar) {
  const long double real = load_element(scalar.dtype, scalar.data);
  if (scalar.dtype == DType::boolean) return Value::boolean(real != 0);
  if (is_integral(scalar.dtype)) return Value::integer(static_cast<Value::Integer>(real));
  if (!is_complex(scalar.dtype)) return Value::real(static_cast<double>(real));
  const DType part = real_part(scalar.dtype);
  return Value::complex(static_cast<double>(real),
                        static_cast<double>(load_element(part, scalar.data + size_of(part))));
}

Offer scalar_offer(const Slot& slot, const Tensors& scalars, std::string name) {
  Offer offer{.name = std::move(name), .ordered = true};
  std::vector<Value> items;
  for (std::size_t i = slot.first; i < slot.first + slot.count; ++i) {
    items.push_back(scalar_value(scalars[i]));
    offer.scalar_dtype = scalars[i].dtype;
  }
  if (slot.form == Slot::Form::single) offer.value = items.at(0);
  if (slot.form == Slot::Form::list) offer.value = Value::sequence(Value::Kind::list, std::move(items));
  return offer;
}

bool is_internal(const std::string& key) { return key.find_first_of("!#@") == 0; }

}  // namespace

std::vector<Offer> offers_of(const Case& c, std::uint64_t seed) {
  const Tensors scalars = c.scalars.empty() ? Tensors() : make_scalars(c, {.seed = seed});
  std::vector<Offer> offers;
  for (const Value& argument : c.arguments) {
    const Value* written_name = argument.find("name");
    std::string name = written_name != nullptr && !written_name->is_none() ? written_name->as_text() : "";
    if (const Value* slot = argument.find("slot")) {
      offers.push_back({.name = std::move(name), .slot = slot->as_int64()});
    } else if (const Value* scalar = argument.find("scalar")) {
      offers.push_back(scalar_offer(c.scalar_slots.at(scalar->as_int64()), scalars, std::move(name)));
    } else if (const Value* value = argument.find("value")) {
      offers.push_back({.name = std::move(name), .value = *value, .ordered = true});
    }
  }
  for (std::size_t slot = 0; slot < c.slots.size(); ++slot) {
    if (c.slots[slot].count > 0 && c.tensors[c.slots[slot].first].is_implicit()) break;
    if (std::none_of(offers.begin(), offers.end(), [&](const Offer& offer) { return offer.slot == slot; })) {
      offers.push_back({.name = c.slots[slot].name, .slot = slot});
    }
  }
  if (c.arguments.empty()) {
    for (const Slot& slot : c.scalar_slots) offers.push_back(scalar_offer(slot, scalars, slot.name));
  }
  for (std::size_t i = 0; i < c.attributes.keys().size(); ++i) {
    const std::string& key = c.attributes.keys()[i].as_text();
    // An attribute named like a tensor or scalar is already in it.
    const auto taken = [&](const Offer& offer) { return offer.name == key; };
    const auto names_slot = [&](const Slot& slot) {
      return slot.name == key && slot.count > 0 && !c.tensors[slot.first].is_implicit();
    };
    const auto offer = std::find_if(offers.begin(), offers.end(), taken);
    const bool stands_in = offer != offers.end() && offer->slot && c.slots[*offer->slot].count == 0;
    if (is_internal(key) || (offer != offers.end() && !stands_in)) continue;
    if (std::any_of(c.slots.begin(), c.slots.end(), names_slot)) continue;
    offers.push_back({.name = key, .value = c.attributes.items()[i]});
  }
  return offers;
}

std::vector<Offer> offers_of(const Binding& binding, bool with_defaults) {
  std::vector<Offer> offers;
  for (const Argument& argument : binding.arguments) {
    const Parameter& parameter = argument.parameter;
    for (const std::size_t slot : argument.slots) offers.push_back({.name = parameter.name, .slot = slot});
    if (!argument.slots.empty()) continue;
    if (argument.given) {
      offers.push_back({parameter.name, std::nullopt, argument.value, argument.scalar_dtype, true});
    } else if (with_defaults && parameter.default_value && !parameter.default_value->is_none()) {
      offers.push_back(
          {.name = parameter.name, .value = *parameter.default_value, .ordered = true, .spare = true});
    }
  }
  offers.insert(offers.end(), binding.unmatched.begin(), binding.unmatched.end());
  return offers;
}

std::vector<std::string> attributes_set(const std::vector<Offer>& offers, const Binding& target,
                                        bool unmatched) {
  std::vector<std::string> names;
  for (const Argument& argument : target.arguments) {
    if (argument.given && argument.slots.empty() && !argument.value.is_none() &&
        argument.parameter.default_value != argument.value)
      names.push_back(offers.at(argument.offer).name);
  }
  for (const Offer& offer : target.unmatched) {
    if ((unmatched || target.more_keywords) && !offer.name.starts_with('_')) names.push_back(offer.name);
  }
  std::erase_if(names, is_tuning_argument);
  return names;
}

void take_names(const Binding& target, std::vector<Offer>& offers) {
  for (const Argument& argument : target.arguments) {
    if (!argument.given || (argument.slots.empty() && argument.value.is_none())) continue;
    Offer& offer = offers.at(argument.offer);
    if (offer.name.empty() && argument.slots.size() < 2) offer.name = argument.parameter.name;
  }
}

void take_scalars(const Binding& target, std::vector<Offer>& offers) {
  std::vector<std::size_t> spent;
  for (const Argument& argument : target.arguments) {
    if (!argument.value_offer) continue;
    offers.at(argument.offer).value = offers.at(*argument.value_offer).value;
    spent.push_back(*argument.value_offer);
  }
  std::ranges::sort(spent, std::greater());
  for (const std::size_t index : spent) offers.erase(offers.begin() + static_cast<std::ptrdiff_t>(index));
}

Binding binding_in_order(const Case& c, const std::vector<Offer>& offers, bool with_outputs) {
  Binding binding;
  for (const Offer& offer : offers) {
    if (!offer.slot && !offer.ordered) {
      binding.unmatched.push_back(offer);
      continue;
    }
    const bool out = offer.slot && c.slots[*offer.slot].role == Role::output;
    if (out && !with_outputs) continue;
    Argument& argument =
        binding.arguments.emplace_back(Argument{.parameter = {.name = offer.name, .out = out},
                                                .given = true,
                                                .value = offer.value,
                                                .scalar_dtype = offer.scalar_dtype});
    if (offer.slot) argument.slots.push_back(*offer.slot);
  }
  return binding;
}

}  // namespace opvet::python
