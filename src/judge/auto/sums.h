#pragma once

#include <cstdint>

#include "tensor/tensor.h"

namespace opvet {

// What a case's own values can make a plain left-to-right sum do.
struct SumHabits {
  // How far it strays, in roundings of the sum of the terms' magnitudes. That is near the root of their
  // number at most for varied values, and near their number for values so alike that each addition rounds one
  // way.
  double drift = 0;
  // How far partial sums leave the straight way to the total, as a share of the sum of the magnitudes.
  double wander = 0;
};

// For sums of `terms` values kept in `accumulator`. Where `expected` is the plain sum of an input's lines, or
// of their magnitudes, squares or products with another input, those very terms are tried.
SumHabits sum_habits(const Tensors& inputs, const Tensor& expected, std::int64_t terms, DType accumulator);

// Whether `expected` is such a plain sum, and no partial sum needs rounding in any order.
bool sums_are_exact(const Tensors& inputs, const Tensor& expected, std::int64_t terms, DType accumulator);

// In a shorter sum no allowance has room for a whole term.
inline constexpr std::int64_t kFewestTerms = 8;

// Whether an error is as large as one lost term of `terms` would leave in results of this size, and larger
// than a short formula's roundings.
bool may_hide_terms(double error, double size, DType output, double terms);

}  // namespace opvet
