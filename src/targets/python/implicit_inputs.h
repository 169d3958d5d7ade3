#pragma once

#include <nlohmann/json_fwd.hpp>
#include <vector>

#include "targets/python/subject.h"
#include "targets/target.h"

// The inputs of a call that no row lists: its modules' parameters and buffers, and its incoming gradients.
// They follow the row's own tensors, in that order.
namespace opvet::python {

// Adds a tensor for each of Subject::module_state.
void add_module_state(const Subject& subject, Case& c);
// Adds to a request which tensor each module of the call under test, or of its reference, is to hold.
void name_module_state(const Subject& subject, const Case& c, bool of_target, nlohmann::json& request);

// `values` are what the reference's output would get, in that output's dtype.
void add_incoming_gradient(const Tensor& values, Case& c);
// The inputs whose gradients are judged: the example's choice, else those `marked` by a plugin, else every
// floating one; then the trainable parameters that both sides have.
std::vector<std::size_t> gradient_inputs(const Subject& subject, const Case& c,
                                         const std::vector<std::size_t>& marked);

// Says which outputs are gradients, the last of the call's `results`, and which are changed inputs.
void name_outputs(const Case& c, const Subject& subject, const Tensors& staged,
                  const std::vector<std::size_t>& differentiated, std::size_t results, Outcome& outcome);

}  // namespace opvet::python
