#pragma once

// The host reads these lists, and names the one combination that a kernel is built with.

#include "../../host/include/opvet/kernel_types.h"
#include "c_types.h"

#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
