#include "targets/ascendc/debugger/debug_session.h"

#include <spawn.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"

namespace opvet::ascendc {

DebugSession::DebugSession(Host& kernel_host, Debugger stop, const std::string& entry) : host_(kernel_host) {
  constexpr int kReadyDescriptor = 3;
  const int pid = host_.call({{"call", "allow_debugger"}}).at("pid");
  std::vector<std::string> words = {
      "gdb",
      "-q",
      "-iex",
      "set pagination off",
      "-iex",
      "set print symbol-loading off",
      "-iex",
      "set debuginfod enabled off",
      "-p",
      std::to_string(pid),
      "-x",
      resource_path("sim") / "kernel/opvet_gdb.py",
      "-ex",
      fmt::format("opvet-start {} {}", kReadyDescriptor,
                  stop == Debugger::at_entry ? entry.substr(0, entry.find('<')) : ""),
      "-ex",
      "continue"};
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });

  // Unlike a host, it stays in our process group, which has the terminal.
  Pipe ready = make_pipe();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ready.theirs.get(), kReadyDescriptor);
  const int failure = posix_spawnp(&gdb_, "gdb", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("--gdb cannot start gdb: {}", std::strerror(failure));
  // Ctrl-C is now for gdb.
  struct sigaction ignore = {};
  ignore.sa_handler = SIG_IGN;
  sigaction(SIGINT, &ignore, &earlier_action_);

  ready.theirs = Descriptor();
  if (char byte = 0; read(ready.ours.get(), &byte, 1) == 1) return;
  wait_for_gdb();
  throw Error("gdb did not attach to the kernel; it needs Python, and the right to trace a process");
}

DebugSession::~DebugSession() {
  try {
    host_.call({{"call", "leave"}});
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it ends without an answer.
  }
  wait_for_gdb();
}

void DebugSession::wait_for_gdb() {
  waitpid(gdb_, nullptr, 0);
  sigaction(SIGINT, &earlier_action_, nullptr);
}

}  // namespace opvet::ascendc
