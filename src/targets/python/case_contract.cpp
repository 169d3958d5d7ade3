#include "targets/python/case_contract.h"

#include <algorithm>

#include "operators/contract_for.h"
#include "targets/python/promotion.h"

namespace opvet::python {
namespace {

PlainArgument plain_argument(const std::vector<Offer>& arguments, std::string_view name) {
  const auto found = std::ranges::find(arguments, name, &Offer::name);
  if (found == arguments.end()) return {};
  const Value& value = found->value;
  if (value.is_number()) return {static_cast<double>(value.as_number()), value.repr()};
  if (value.kind() != Value::Kind::text) return {};
  const Value as_switch = coerce(value, {.type = Parameter::Type::boolean});
  return {as_switch.is_number() ? std::optional<double>(as_switch.as_number()) : std::nullopt,
          value.as_text()};
}

}  // namespace

Contract case_contract(const Case& c, const Subject& subject, const std::vector<Offer>& arguments) {
  std::vector<DType> dtypes(c.tensors.size());
  std::ranges::transform(c.tensors, dtypes.begin(), &TensorSpec::dtype);
  Contract of_plugin = following_dtypes(subject.declared, dtypes);
  // A plugin speaks of the forward call.
  of_plugin.exact &= !subject.backward;
  Contract contract = c.contract;
  contract.merge(of_plugin);
  contract.merge(contract_for(
      {.facts = subject.facts,
       .argument = [&](std::string_view name, int /*position*/) { return plain_argument(arguments, name); },
       .dtype = working_dtype(c),
       .stock = subject.target.stock,
       .backward = subject.backward}));
  return contract;
}

}  // namespace opvet::python
