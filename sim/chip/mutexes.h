#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "chip/pipes.h"

namespace opvet::sim {

// One of Ascend950's locks between the pipes of a core.
struct PipeMutex {
  std::optional<Pipe> holder;
  Call locked_by = kNoCall;
  std::optional<Pipe> last_holder;
  Clock unlocked;
  bool allocated = false;
};

using PipeMutexes = std::array<PipeMutex, 32>;

}  // namespace opvet::sim
