#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "operators/facts.h"
#include "tensor/contract.h"

namespace opvet {

// An argument that is not a tensor. A switch has both: 1 and "True", or 0 and "False".
struct PlainArgument {
  std::optional<double> number;
  std::string text;
};

// One call, whether a case states it or a dump recorded it.
struct OperatorCall {
  static constexpr int kByNameOnly = -1;

  OperatorFacts facts;
  // Finds an argument by its name, or else by its position in PyTorch's signature. Empty when it is absent.
  std::function<PlainArgument(std::string_view name, int position)> argument;
  std::optional<DType> dtype;  // The floating or complex type that it works in.
  bool stock = false;          // The framework's own implementation runs, not only one of that name.
  bool backward = false;       // Its gradients are meant.
};

// What the operator promises for these arguments.
Contract contract_for(const OperatorCall& call);

bool draws_random_numbers(const OperatorCall& call);
// It is an `index_put` or `scatter` that combines with what is there.
bool accumulates(const OperatorCall& call);

// A declaration that spans dtypes, as it holds for a case with these. A 16-bit `intermediates` or
// `accumulator` stands for the case's own 16-bit type, and does not loosen a case that has only wider ones.
Contract following_dtypes(Contract declared, std::span<const DType> dtypes);

}  // namespace opvet
