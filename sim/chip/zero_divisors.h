#pragma once

// The chip does not trap on an integer division by zero: it gives some number. So that is a fault only if the
// number matters. The launch goes on with 0, and a copy of the process with another number, and what the two
// leave in global memory is compared.

#include <csignal>
#include <cstdint>
#include <vector>

#include "chip/reporter.h"

namespace opvet::sim {

struct Core;
struct Machine;

class ZeroDivisors {
 public:
  // The core's next instruction is such a division.
  void meet(Core& core);
  // At the end of the launch. A copy ends here.
  void report(Machine& machine, bool completed);

 private:
  struct Division {
    Call call;
    std::int64_t core;
    int process;
    int pipe;
  };
  void start_copy(Core& core);

  std::vector<Division> divisions_;  // One for each line.
  bool is_copy_ = false;             // Then the last of them is its own.
};

}  // namespace opvet::sim
