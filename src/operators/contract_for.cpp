#include "operators/contract_for.h"

#include <algorithm>

namespace opvet {
namespace {

constexpr int kByNameOnly = OperatorCall::kByNameOnly;

bool is_one_of(const PlainArgument& argument, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, argument.text) != words.end();
}

bool is_on(const PlainArgument& argument) { return argument.number.value_or(0) != 0; }

std::optional<double> first_number(const OperatorCall& call, std::initializer_list<std::string_view> names,
                                   int position) {
  for (const std::string_view name : names) {
    if (const auto number = call.argument(name, position).number) return number;
  }
  return std::nullopt;
}

bool has_16_bits(DType dtype) { return is_floating(dtype) && size_of(dtype) == 2; }

}  // namespace

bool draws_random_numbers(const OperatorCall& call) {
  const OperatorFacts& facts = call.facts;
  if (!facts.random && !facts.dropout && !facts.optional_dropout) return false;
  if (first_number(call, {"training", "train", "training_mode"}, facts.dropout ? 2 : kByNameOnly) == 0.0)
    return false;
  if (facts.random) return true;
  const std::optional<double> rate =
      first_number(call, {"p", "dropout_p", "dropout_prob", "rate", "ratio"}, facts.rate_position);
  return rate ? *rate != 0 : facts.dropout;
}

bool accumulates(const OperatorCall& call) {
  if (!call.facts.takes_accumulate) return false;
  // In that position a scatter has its source, which may be a number.
  return is_on(call.argument("accumulate", kByNameOnly)) || call.argument("accumulate", 3).text == "True" ||
         is_one_of(call.argument("reduce", kByNameOnly), {"add", "multiply"});
}

Contract contract_for(const OperatorCall& call) {
  const OperatorFacts& facts = call.facts;
  const auto named = [&](std::string_view name) { return call.argument(name, kByNameOnly); };
  Contract contract;
  contract.random = draws_random_numbers(call);
  contract.nondeterministic = facts.nondeterministic;
  contract.refuses_layouts = facts.refuses_layouts;
  contract.any_tie_order =
      facts.any_tie_order && !is_on(named("stable")) && !is_one_of(named("kind"), {"stable", "mergesort"});

  // An embedding shortens the rows that it reads. Its table comes first or second.
  if (call.stock && is_on(named("max_norm")) && facts.takes_max_norm) contract.updates = {"0", "1"};

  const bool copies = facts.dropout && !contract.random;
  const bool rounds_to_integers = facts.takes_decimals && call.stock && !is_on(named("decimals"));
  const bool computes = (facts.takes_modulus && call.dtype && is_complex(*call.dtype)) ||
                        is_one_of(named("mode"), {"mean", "median", "linear_ramp"});
  // Gradients of a selection are sums.
  contract.exact =
      (facts.exact || rounds_to_integers || (copies && call.stock)) && !computes && !call.backward;

  const bool rounds_quotient =
      facts.takes_rounding_mode && is_one_of(named("rounding_mode"), {"trunc", "floor"});
  const bool selects_pixels = is_one_of(named("mode"), {"nearest", "nearest-exact"});
  const bool rounds = (facts.rounds_on_the_way && !selects_pixels) || rounds_quotient || accumulates(call);
  // Autograd saves what it needs in the operator's dtype.
  if ((call.backward || (call.stock && rounds)) && call.dtype && size_of(*call.dtype) < 4)
    contract.intermediates = call.dtype;
  return contract;
}

Contract following_dtypes(Contract declared, std::span<const DType> dtypes) {
  const auto is_wide = [](DType dtype) { return !is_integral(dtype) && size_of(real_part(dtype)) > 2; };
  const auto is_narrow = [&](DType dtype) { return !is_integral(dtype) && !is_wide(dtype); };
  for (std::optional<DType>* kept : {&declared.intermediates, &declared.accumulator}) {
    if (!*kept || !has_16_bits(**kept) || std::ranges::find(dtypes, **kept) != dtypes.end()) continue;
    if (const auto own = std::ranges::find_if(dtypes, has_16_bits); own != dtypes.end()) {
      *kept = *own;
    } else if (std::ranges::any_of(dtypes, is_wide) && std::ranges::none_of(dtypes, is_narrow)) {
      kept->reset();
    }
  }
  return declared;
}

}  // namespace opvet
