#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "host/memory_watch.h"
#include "host/process.h"
#include "tensor/arena.h"

namespace opvet {

// A host process ended or hung during a call. The text has the signal and the process's last output.
class HostDied : public std::runtime_error {
 public:
  HostDied(const std::string& text, bool hung, int signal_number)
      : std::runtime_error(text), timed_out(hung), signal(signal_number) {}
  bool timed_out;
  int signal;  // 0 when it exited by itself.
};

// A child process that runs users' code on an arena's tensors. It starts at the first call, and again at the
// first call after it dies. One thread uses it.
//
// Messages are a 4-byte length and a JSON object, on a socket of their own (docs/architecture.md).
// A reply with "error" or "skip" is thrown as Error or Skip; one with "retire": true ends the process.
class Host {
 public:
  using Launcher = std::function<std::unique_ptr<Process>(const ChildDescriptors&)>;

  Host(Arena& arena, Launcher launcher, std::chrono::duration<double> timeout, MemoryWatch* memory = nullptr);
  ~Host();
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  // Throws HostDied, OverMemory, Error, Skip or Interrupted.
  nlohmann::json call(nlohmann::json request);

  // A tensor as messages carry it; null for an absent one. One outside the arena is copied there first, and
  // the copy lasts until the next call has returned.
  nlohmann::json send(const Tensor& tensor);
  // A tensor of the last reply: either one that was sent, or one that the host allocated.
  Tensor receive(const nlohmann::json& tensor) const;

  // Counts the processes that have ended. State that a caller keeps in one is gone once this has changed.
  int generation() const;
  // The end of what the process printed during the last call.
  const std::string& last_output() const;
  // Brings what is known of its memory and its libraries up to date, after calls too short to be watched.
  void settle();
  // The libraries, and the files that replies listed as "loaded", since this was last asked.
  std::vector<std::string> take_loaded_files();
  // The next call gets a fresh process.
  void restart();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace opvet
