#include "host/process.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <optional>

#include "base/descriptor.h"
#include "base/error.h"

namespace opvet {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> interrupt_seen = false;

void on_interrupt(int /*signal*/) {
  interrupt_seen = true;
  eventfd_write(interrupt_descriptor(), 1);
}

class SpawnedProcess : public Process {
 public:
  explicit SpawnedProcess(int pid) : pid_(pid) {}
  ~SpawnedProcess() override { SpawnedProcess::stop(); }

  int pid() const override { return pid_; }

  int stop() override {
    if (!status_) {
      kill_group(pid_);
      waitpid(pid_, &status_.emplace(), 0);
    }
    return *status_;
  }

  void abandon() override { status_ = 0; }

 private:
  int pid_;
  std::optional<int> status_;
};

std::vector<std::string> environment_with(const std::map<std::string, std::string>& added) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!added.contains(std::string(*entry, std::strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : added) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> c_strings(const std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (const std::string& text : texts) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between vfork and exec, so it makes only system calls.
[[noreturn]] void become(char* const* arguments, char* const* environment, bool outlives_thread,
                         std::array<int, 5> descriptors, int report) {
  setpgid(0, 0);
  if (!outlives_thread) prctl(PR_SET_PDEATHSIG, SIGKILL);
  // Crashes are routine here, and a framework's core file takes seconds to write.
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // Moved clear of the low numbers first, where one could overwrite another.
  report = fcntl(report, F_DUPFD_CLOEXEC, descriptors.size());
  for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD_CLOEXEC, descriptors.size());
  for (int number = 0; number < static_cast<int>(descriptors.size()); ++number)
    dup2(descriptors[number], number);
  execvpe(arguments[0], arguments, environment);
  const int cause = errno;
  _exit(write(report, &cause, sizeof cause) < 0 ? 126 : 127);
}

}  // namespace

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("cannot make a pipe: {}", std::strerror(errno));
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

void kill_group(int pid) {
  kill(-pid, SIGKILL);
  kill(pid, SIGKILL);
}

std::unique_ptr<Process> spawn(const Command& command, const ChildDescriptors& descriptors) {
  const std::vector<std::string> environment = environment_with(command.environment);
  const std::vector<char*> argument_pointers = c_strings(command.arguments);
  const std::vector<char*> environment_pointers = c_strings(environment);
  const Descriptor nothing(open("/dev/null", O_RDONLY | O_CLOEXEC));
  Pipe report = make_pipe();

  // posix_spawn cannot tie a child's life to ours.
  const int pid = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (pid == 0) {
    become(argument_pointers.data(), environment_pointers.data(), command.outlives_thread,
           {nothing.get(), descriptors.output, descriptors.output, descriptors.messages, descriptors.arena},
           report.theirs.get());
  }
  if (pid < 0) throw Error("cannot start {}: {}", command.arguments[0], std::strerror(errno));
  auto process = std::make_unique<SpawnedProcess>(pid);
  report.theirs = Descriptor();
  if (int cause = 0; read(report.ours.get(), &cause, sizeof cause) > 0) {
    throw Error("cannot start {}: {}", command.arguments[0], std::strerror(cause));
  }
  return process;
}

CommandResult run_command(const Command& command) {
  Pipe output = make_pipe();
  const auto process = spawn(command, {.output = output.theirs.get()});
  output.theirs = Descriptor();
  CommandResult result;
  for (std::array<char, 16384> chunk{};;) {
    std::array<pollfd, 2> waits = {{{output.ours.get(), POLLIN, 0},
                                    {command.ignores_interrupts ? -1 : interrupt_descriptor(), POLLIN, 0}}};
    if (poll(waits.data(), waits.size(), -1) < 0) continue;
    if (waits[1].revents != 0) throw Interrupted();
    const ssize_t bytes = read(output.ours.get(), chunk.data(), chunk.size());
    if (bytes <= 0) break;
    result.output.append(chunk.data(), bytes);
  }
  // It may close its output a moment before it exits.
  siginfo_t ended{};
  waitid(P_PID, process->pid(), &ended, WEXITED | WNOWAIT);
  const int status = process->stop();
  result.exit_code = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  return result;
}

void catch_interrupts() {
  interrupt_descriptor();
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

bool interrupted() { return interrupt_seen; }

int interrupt_descriptor() {
  static const int descriptor = eventfd(0, EFD_CLOEXEC);
  return descriptor;
}

}  // namespace opvet
