// Benchmark tasks, which bring their own inputs, reference and rule. docs/benchmark-tasks.md describes them.
#pragma once

#include <memory>

#include "targets/target.h"

namespace opvet::tasks {

// Adds what only the task's Python can tell: a cann-bench golden's defaults, and a kernel's outputs.
void complete_case(Workspace& workspace, Case& c);
// A task's case, bound to its Python solution. `c` must outlive the result, here and below.
std::unique_ptr<Call> bind_solution(Workspace& workspace, Case& c);
// A cann-bench task's golden, for Ascend C source.
std::unique_ptr<Reference> make_kernel_reference(Workspace& workspace, Case& c);
// Of a case that has been bound.
Space space_of(const Case& c);

}  // namespace opvet::tasks
