#pragma once

#include "cases/case.h"

// What the runner, its probes and `explore` ask of a case, and how they make another from it.
namespace opvet {

bool has_input_files(const Case& c);
bool lists_outputs(const Case& c);
// Are this input's values set by a file, an attribute, a format or its target, and so fit no other shape?
bool has_fixed_values(const Case& c, std::size_t tensor);
// The same, or they have a structure: probes leave such values alone.
bool has_given_values(const Case& c, std::size_t tensor);
// Of a long tensor list, only the first and the last member are probed.
bool is_probed_member(const Case& c, std::size_t tensor);

// Gives an input another shape, and drops what described the old one.
void reshape_input(TensorSpec& input, Shape shape);
// Leaves the shapes of pure outputs for the target to infer.
void open_output_shapes(Case& c);
// Batch slices, shape ranges and an expected tiling fit only the row's own sizes.
void drop_size_bound_options(Case& c);

// The files of inputs and results that the row names.
std::vector<std::string> data_files(const Case& c);
// "float16 [1, 33], float16 [33], eps=0.001, probe special:nan"
std::string case_summary(const Case& c);

}  // namespace opvet
