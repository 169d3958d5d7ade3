#pragma once

// What the two ways of calling an installed operator, aclnn and aclop, have in common.

#include <string>
#include <vector>

#include "targets/capi/program/program.h"
#include "targets/target.h"

namespace opvet::aclnn {

// What PyTorch's NPU allocator gives; CANN asks for 32.
inline constexpr std::size_t kStorageAlignment = 512;

// An `int`, or any of CANN's enums.
capi::Argument enum_of(std::int64_t number);
capi::Argument count_of(std::size_t count);
capi::Argument dims_of(const Shape& dims);
capi::Argument text_of(const std::string& text);
capi::Step status_call(std::string symbol, std::vector<capi::Argument> arguments);

// Switches the runtime's deterministic mode on, until the program ends. None for level 0.
std::vector<capi::Step> determinism_steps(int level);

// Throws Skip for a tensor of fewer than 8 bits an element.
void skip_packed_tensors(const Case& c);

// Gives an output the shape that the operator set for it. False, with a finding, for one that it cannot hold.
bool cut_to_shape(const Shape& shape, Case& c, std::size_t tensor, Tensor& output,
                  std::vector<Finding>& findings);

}  // namespace opvet::aclnn
