#pragma once

#include <functional>
#include <string>
#include <vector>

#include "targets/python/reference/hosted_reference.h"

namespace opvet::python {

// Runs the call under test on copies of the inputs, and gives the copies back. Throws Error or HostDied.
using TryCall = std::function<Tensors(const Tensors& inputs)>;

// What a call is meant to change, where no row or schema says it: the arguments of an example and the buffers
// of a module that its reference changes. Throws Error.
WrittenInputs find_written_inputs(Subject& subject, const Case& c, const Tensors& inputs,
                                  HostedReference& reference, const TryCall& try_call);

// Equal for the cases of a subject that change the same inputs: those with the same switches and tensors.
std::string writing_key(const Case& c);

}  // namespace opvet::python
