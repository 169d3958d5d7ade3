#pragma once

#include "opvet/base/text.h"

namespace Ops::Base {

#define OPVET_CHIP_SIZE(Name, value)                       \
  template <class Context>                                 \
  uint32_t Name([[maybe_unused]] const Context* context) { \
    return value;                                          \
  }
#define OPVET_PLATFORM platform_ascendc::PlatformAscendC(context->GetPlatformInfo())

OPVET_CHIP_SIZE(GetUbBlockSize, 32)
OPVET_CHIP_SIZE(GetVRegSize, 256)
OPVET_CHIP_SIZE(GetCacheLineSize, 256)
OPVET_CHIP_SIZE(GetSectorCacheLineSize, 128)
OPVET_CHIP_SIZE(GetSimtMaxThreadNum, 2048)
OPVET_CHIP_SIZE(GetSimtMaxDCacheSize, 128 << 10)
OPVET_CHIP_SIZE(GetNddmaDcacheSize, 8 << 10)
OPVET_CHIP_SIZE(GetAivCoreNum, OPVET_PLATFORM.GetCoreNumAiv())
OPVET_CHIP_SIZE(GetAicCoreNum, OPVET_PLATFORM.GetCoreNumAic())
OPVET_CHIP_SIZE(GetWorkspaceSize, OPVET_PLATFORM.GetLibApiWorkSpaceSize())
OPVET_CHIP_SIZE(GetUbSize, OPVET_PLATFORM.memory_bytes(platform_ascendc::CoreMemType::UB))

}  // namespace Ops::Base
