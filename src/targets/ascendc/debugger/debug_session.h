#pragma once

#include <csignal>
#include <string>

#include "host/host.h"
#include "targets/white_box.h"

namespace opvet::ascendc {

// gdb on the user's terminal, attached to the process that runs kernels.
class DebugSession {
 public:
  // Returns once gdb has set its breakpoint. `entry` is the kernel's function. Throws Error.
  DebugSession(Host& kernel_host, Debugger stop, const std::string& entry);
  // Ends the kernel's process, and waits for gdb.
  ~DebugSession();
  DebugSession(const DebugSession&) = delete;
  DebugSession& operator=(const DebugSession&) = delete;

 private:
  void wait_for_gdb();

  Host& host_;
  pid_t gdb_ = 0;
  struct sigaction earlier_action_ = {};
};

}  // namespace opvet::ascendc
