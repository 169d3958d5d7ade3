#pragma once

#include "targets/python/subject.h"
#include "targets/target.h"

// Rows whose arguments a plugin's `make_inputs` builds. Its parameters are attributes such as '@rows'.
namespace opvet::python {

// Gives such a row the tensors and attributes that the hook returns. Any other row stays as it is.
void take_made_arguments(Workspace& workspace, const Subject& subject, Case& c);
// Puts the hook's values into the tensors that it gave. Returns whether the row is such a one.
bool fill_made_inputs(Workspace& workspace, const Subject& subject, const Case& c, Tensors& inputs);
// The hook's sizes and flags; nothing for any other row.
std::vector<Space::Parameter> maker_parameters(const Subject& subject, const Case& c);

}  // namespace opvet::python
