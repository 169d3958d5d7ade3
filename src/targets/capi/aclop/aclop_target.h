#pragma once

#include "targets/target.h"

namespace opvet {

// Kernel and graph rows on an NPU: the installed operator runs through `aclopCompileAndExecuteV2`.
std::unique_ptr<Target> make_aclop_target(Workspace& workspace);

}  // namespace opvet
