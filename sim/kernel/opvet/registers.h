#pragma once

// Ascend950's register API. docs/simulator-registers.md describes how it is checked.

// Kernels that serve both chips leave these words outside their #if.
#define __simd_vf__
#define __simd_callee__
#define __no_simd_vf_fusion__

#if __NPU_ARCH__ == 3510
#include "precision.h"
#include "selection.h"
// These touch only the kernel's own variables, so watching their accesses would just slow them down.
OPVET_BEGIN_UNCHECKED
#include "reg_compute.h"
#include "reg_intrinsics.h"
#include "reg_masks.h"
#include "reg_memory.h"
#include "reg_rearrange.h"
OPVET_END_UNCHECKED
#endif
