#pragma once

// Where in a kernel's source a call was made. Calls have the vendor's signatures, with no room for a line, so
// the simulator finds it from the stack.

#pragma GCC visibility push(default)
namespace opvet::sim {

// As it is first made, it stands for the line that the kernel is at now. See sim/chip/sites.h.
struct Site {
  unsigned long id = 0;
};

struct Call {
  const char* name;
  Site site = {};
};

}  // namespace opvet::sim
#pragma GCC visibility pop
