#pragma once

#include <vector>

#include "record/record.h"
#include "targets/python/binding.h"
#include "targets/python/subject.h"

namespace opvet::python {

// Holds a reference's results to the outputs that the case lists. TTK's goldens only promise element counts,
// so theirs take the declared shapes. Throws Error when an `out` tensor has the wrong shape for the call.
void fit_to_declared_outputs(const Case& c, Convention convention, const Binding* target, Tensors& outputs);

// A golden that asks for its dtype's greatest number, as for the minimum of nothing, means the output's.
void narrow_limits(const Case& c, Tensors& outputs);

// For outputs that the case lists but the callable returns: where count, shape or dtype differ.
std::vector<Finding> check_declared_outputs(const Case& c, const Tensors& outputs);

// For the random generators of the host.
std::uint32_t host_seed(const Case& c, const Workspace& workspace);

}  // namespace opvet::python
