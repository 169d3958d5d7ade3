#pragma once

#include "cases/case.h"
#include "inputs/random.h"
#include "tensor/tensor.h"

namespace opvet {

// The product of the factors in this case; nothing where one is missing. A double, since shapes may be
// absurd.
std::optional<double> extent_in(const Case& c, const std::vector<Structure::Factor>& factors);

// The least extent that has room for a tensor of this shape.
double least_extent(const Structure& structure, const Shape& shape);

// Gives drawn values the structure. Throws Error where the case's sizes leave no room for it.
void impose(const Structure& structure, const Case& c, Random random, const Tensor& tensor);

}  // namespace opvet
