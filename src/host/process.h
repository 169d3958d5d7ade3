#pragma once

#include <exception>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/descriptor.h"

namespace opvet {

// A host finds its messages and its arena on these descriptors.
inline constexpr int kMessageDescriptor = 3;
inline constexpr int kArenaDescriptor = 4;

// The two ends of a pipe or socket between us and a child.
struct Pipe {
  Descriptor ours;
  Descriptor theirs;
};

// We read, and they write.
Pipe make_pipe();

// The parent's descriptors that a child receives; -1 for none.
struct ChildDescriptors {
  int messages = -1;
  int arena = -1;
  int output = -1;  // Its standard output and error.
};

struct Command {
  std::vector<std::string> arguments;              // No shell reads them.
  std::map<std::string, std::string> environment;  // Added to ours.
  bool outlives_thread = false;                    // It ends by itself when its messages do.
  bool ignores_interrupts = false;                 // It cleans up after one.
};

// A child in a process group of its own. Destroying it kills the group.
class Process {
 public:
  virtual ~Process() = default;
  virtual int pid() const = 0;
  // Kills what is left of the group, and returns the child's wait status.
  virtual int stop() = 0;
  // From now on it is neither killed nor waited for.
  virtual void abandon() {}
};

// The child dies with the calling thread, unless the command says otherwise. Throws Error when the program
// cannot be started.
std::unique_ptr<Process> spawn(const Command& command, const ChildDescriptors& descriptors);

// Kills a child's process group, or the child alone when it has not made one yet.
void kill_group(int pid);

struct CommandResult {
  int exit_code = 0;   // 128 + the signal for one that was killed.
  std::string output;  // Standard output and error together.
};

// Runs a tool such as a compiler to its end. Throws Error when it cannot be started.
CommandResult run_command(const Command& command);

// Thrown out of every wait for a child once Ctrl-C or SIGTERM has arrived.
class Interrupted : public std::exception {
 public:
  const char* what() const noexcept override { return "interrupted"; }
};

// From now on those signals set `interrupted()` and end the waits, in place of ending the program.
void catch_interrupts();
bool interrupted();
// Becomes readable on an interrupt.
int interrupt_descriptor();

}  // namespace opvet
