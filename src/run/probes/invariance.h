#pragma once

#include <vector>

#include "run/trial.h"

namespace opvet {

// The real and imaginary parts of a tensor, in row-major order; none for an absent one.
std::vector<double> dense_parts(const Tensor& tensor);

// What the reference shows of an operator, on its plain inputs. Each has an entry for each output.

// Whether the output stays the same when this input is scaled, as a normalisation's does.
std::vector<bool> ignores_scale(Trial& trial, const Tensors& plain, std::size_t input);
// Whether it does so when a constant is added, as a softmax's does.
std::vector<bool> ignores_shift(Trial& trial, const Tensors& plain, std::size_t input);
// Whether it changes at all when this input gets other values.
std::vector<bool> depends_on(Trial& trial, const Tensors& plain, std::size_t input);

}  // namespace opvet
