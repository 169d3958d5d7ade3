#pragma once

#include "tensor/tensor.h"

namespace opvet {

// `convert`, shared among threads. Most of a large copy's time goes to the first touch of its pages.
void convert_on_threads(const Tensor& from, const Tensor& to, int threads);

}  // namespace opvet
