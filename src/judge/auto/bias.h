#pragma once

#include <string>

#include "judge/standard.h"

namespace opvet {

// The groups of elements that may each share a term: at worst, the lines along the longest axis.
std::int64_t shared_groups(const Tensor& tensor);

// Words for a rounding rule other than "to nearest, ties to even" that the output follows, going by at least
// `evidence` different values that tell the two apart. Empty when there is none.
std::string wrong_rounding(const Subject& subject, std::size_t evidence);

// Words for errors that are each allowed, but lean one way further than a rounded constant and a rounded term
// shared by a row can explain. Empty when they do not.
std::string find_bias(const Subject& subject, const Measures& measures);

}  // namespace opvet
