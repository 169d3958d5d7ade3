#include "targets/python/case_contract.h"

#include <algorithm>

#include "targets/python/promotion.h"

namespace opvet::python {
namespace {

Value value_named(const std::vector<Offer>& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &Offer::name);
  return found == arguments.end() ? Value() : found->value;
}

bool is_one_of(const Value& value, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](const char* word) { return value == Value::text(word); });
}

Contract implied_by_name(const Case& c, const Subject& subject, const std::vector<Offer>& arguments) {
  const auto value = [&](std::string_view name) { return value_named(arguments, name); };
  const OperatorFacts& facts = subject.facts;
  Contract contract = facts.contract;
  contract.exact |= facts.takes_decimals && subject.target.stock && !is_set(value("decimals"));
  const bool modulus = facts.takes_modulus && std::ranges::any_of(c.tensors, is_complex, &TensorSpec::dtype);
  if (modulus || is_one_of(value("mode"), {"mean", "median", "linear_ramp"})) contract.exact = false;
  if (is_set(value("stable")) || is_one_of(value("kind"), {"stable", "mergesort"}))
    contract.any_tie_order = false;
  for (const std::string_view mode : {"training", "train"})
    contract.random &= value(mode).is_none() || is_set(value(mode));
  return contract;
}

}  // namespace

Contract case_contract(const Case& c, const Subject& subject, const std::vector<Offer>& arguments) {
  Contract contract = implied_by_name(c, subject, arguments);
  contract.merge(subject.declared);
  // Gradients of a selection are sums.
  contract.exact &= !subject.backward;
  contract.merge(c.contract);
  // Autograd saves what it needs in the operator's dtype, and fused attention rounds its probabilities to it.
  const bool attention =
      subject.target.stock && subject.target.name.ends_with(".scaled_dot_product_attention");
  const bool adds_in_place =
      subject.target.stock && (subject.facts.adds_in_place || (subject.facts.takes_accumulate &&
                                                               is_set(value_named(arguments, "accumulate"))));
  const std::optional<DType> working = working_dtype(c);
  if ((subject.backward || attention || adds_in_place) && working && size_of(*working) < 4 &&
      !contract.intermediates)
    contract.intermediates = working;
  return contract;
}

}  // namespace opvet::python
