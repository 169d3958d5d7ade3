#pragma once

#include "opvet/context.h"

namespace Ops::Base {

inline bool IsRegbaseSocVersion(const gert::TilingContext* context) {
  return context->GetPlatformInfo()->architecture == NpuArch::DAV_3510;
}
inline bool IsRegbaseSocVersion(const gert::TilingParseContext* context) {
  return context->GetPlatformInfo()->architecture == NpuArch::DAV_3510;
}

// [1] for a scalar.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);

}  // namespace Ops::Base
