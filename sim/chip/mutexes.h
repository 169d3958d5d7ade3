#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "chip/pipes.h"

namespace opvet::sim {

// One of Ascend950's locks between the pipes of a core.
struct PipeMutex {
  // The pipe waits for every earlier release, unless the last was its own.
  void acquire(Pipes& pipes, Pipe pipe) const {
    if (last_holder != pipe) pipes.wait(pipe, released);
  }
  void release(Pipes& pipes, Pipe pipe) {
    released.join(pipes.signal(pipe));
    last_holder = pipe;
  }

  std::optional<Pipe> holder;
  Call locked_by = kNoCall;
  std::optional<Pipe> last_holder;
  Clock released;
  bool allocated = false;
};

using PipeMutexes = std::array<PipeMutex, 32>;

}  // namespace opvet::sim
