#pragma once

// What sim/kernel/opvet_gdb.py looks for by name.

#include <cstdint>

#pragma GCC visibility push(default)
extern "C" {

struct OpvetRunningUb {
  const std::uint8_t* data;
  const std::uint8_t* undefined;
  std::uint64_t size;
};
extern OpvetRunningUb opvet_running_ub;
extern const char* opvet_last_finding;

// Called at each new finding that has a line.
void opvet_finding();
}
#pragma GCC visibility pop
