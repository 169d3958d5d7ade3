#pragma once

#include "cases/case.h"
#include "targets/settings.h"

namespace opvet {

// The flag's, else the row's own. 0 asks for nothing.
inline int deterministic_level(const TargetSettings& settings, const Case& c) {
  if (settings.deterministic_level != 0) return settings.deterministic_level;
  const Value& own = c.attributes.get("batch_deterministic_level");
  return own.is_number() ? static_cast<int>(own.as_number()) : 0;
}

}  // namespace opvet
