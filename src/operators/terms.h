#pragma once

#include <cstdint>
#include <span>

#include "operators/facts.h"
#include "tensor/shape.h"

namespace opvet {

// The fewest terms that the middle element of a reduction, a matrix product, a convolution or an attention
// adds up. 0 for other operators, and for shapes that do not fit. `inputs` are the tensors in the call's
// order.
std::int64_t summed_terms(const OperatorFacts& facts, std::span<const Shape> inputs, const Shape& output);

}  // namespace opvet
