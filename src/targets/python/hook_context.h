#pragma once

#include "cases/case.h"
#include "targets/python/subject.h"
#include "targets/reference.h"

namespace opvet::python {

// The keywords that TTK gives a golden beside its arguments. Dtypes are those that it gets at `precision`.
Value golden_context(const Case& c, const Subject& subject, const Workspace& workspace, Precision precision);
// Those for `customize_inputs` and `npu_preprocess`.
Value input_context(const Case& c, const Subject& subject, const Workspace& workspace);
// Adds the `batch_*` cells, when the row has all three.
void add_batch_cells(const Case& c, Value& context);

}  // namespace opvet::python
