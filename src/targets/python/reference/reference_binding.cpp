#include <algorithm>

#include "base/error.h"
#include "inputs/overrides.h"
#include "operators/tuning.h"
#include "targets/python/reference/hosted_reference.h"

namespace opvet::python {
namespace {

// False, or a list of zeros such as a padding. A lone 0 may be an axis.
bool asks_for_nothing(const Value& value) {
  if (!value.is_sequence()) return value == Value::boolean(false);
  return value.items().size() > 1 &&
         std::ranges::count(value.items(), Value::integer(0)) == std::ssize(value.items());
}

}  // namespace

void HostedReference::bind_arguments() {
  if (subject_->reference_kind == Subject::ReferenceKind::function) {
    own_binding_ = bind_function(subject_->reference);
  } else if (target_ == nullptr || subject_->convention != Convention::e2e) {
    own_binding_ = hook_binding();
  }
}

Binding HostedReference::hook_binding() const {
  const Convention convention = subject_->convention;
  if (convention == Convention::e2e && target_ != nullptr) return *target_;
  std::vector<Offer> offers = offers_of(case_, workspace_.settings.seed);
  if (convention == Convention::aclnn && target_ != nullptr) {
    take_names(*target_, offers);
    take_scalars(*target_, offers);
  }
  if (convention == Convention::kernel) {
    for (std::size_t slot = 0; slot < case_.slots.size(); ++slot) {
      const Value* replaced = case_.slots[slot].count > 0 ? find_override(case_, case_.slots[slot]) : nullptr;
      std::erase_if(offers, [&](const Offer& offer) {
        return replaced != nullptr && !offer.slot && case_.attributes.find(offer.name) == replaced;
      });
    }
  }
  return binding_in_order(case_, offers, convention == Convention::aclnn);
}

Binding HostedReference::bind_function(const Callee& callee) const {
  // A white-box file has an order of its own, which the target's parameters need not have.
  const bool mixed_parameters = case_.traits().only_parameters;
  const bool follows_target =
      target_ != nullptr && subject_->convention == Convention::e2e && !mixed_parameters;
  std::vector<Offer> offers = follows_target ? offers_of(*target_, !subject_->target.stock)
                                             : offers_of(case_, workspace_.settings.seed);
  if (target_ != nullptr && subject_->convention == Convention::aclnn) take_scalars(*target_, offers);
  for (Offer& offer : offers) {
    const bool tuning = is_vendor_switch(offer.name);
    if (tuning) offer.name = "_" + offer.name;
    offer.spare |= tuning || (mixed_parameters && !offer.slot);
  }
  const BindingRules rules{.outputs = BindingRules::Outputs::if_required, .strict_order = callee.stock};
  const auto bind = [&] {
    return bind_offers(case_, offers, callee.overloads, rules, "the reference " + callee.name);
  };
  Binding binding;
  try {
    binding = bind();
  } catch (const Error&) {
    if (!follows_target) throw;
    // conv2d has no `transposed`. TTK leaves out whatever its golden lacks, but that would pass a user's
    // operator that ignores the value, unless the value asks for nothing.
    const bool any = subject_->target.stock || workspace_.settings.rules.drops_unknown_attributes;
    for (Offer& offer : offers)
      offer.spare |= !offer.slot && !offer.name.empty() && (any || asks_for_nothing(offer.value));
    binding = bind();
  }
  // A library's **kwargs would refuse the rest of a kernel's attributes.
  if (callee.stock && (subject_->convention == Convention::kernel || mixed_parameters))
    binding.unmatched.clear();
  return binding;
}

}  // namespace opvet::python
