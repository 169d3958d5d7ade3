#pragma once

// Stops a kernel that never ends, at its line. A timer looks at the running core a hundred times a second,
// from the second second on, so an ordinary launch pays nothing.

#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "chip/interval_map.h"
#include "opvet/chip_site.h"

namespace opvet::sim {

struct Core;
struct Frame;

class Watchdog {
 public:
  // A limit of 0 is none.
  explicit Watchdog(double limit_seconds);
  ~Watchdog();
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  // `static_data` is the kernel's, in which `counters` do not count as a change.
  void watch(Range static_data, std::span<std::uint64_t> counters);

  // Set when the timer went off inside the simulator, where it is not safe to look. The next call looks.
  static inline std::atomic<bool> is_due = false;
  static void look_at_caller(Core& core);

  // Of a core that is making a call: its local variables, and its static data and UB.
  static std::size_t hash_of_stack(Core& core);
  static std::size_t hash_of_memories(Core& core);

 private:
  static void on_tick(int signal, siginfo_t* info, void* context);
  // The kernel is at `address`, in `frame`, and its variables lie above `stack_top`. Throws Stopped.
  void look(Core& core, std::int64_t address, const Frame* frame, std::int64_t stack_top);
  bool has_come_round(Core& core, std::int64_t address, std::int64_t stack_top);

  static inline Watchdog* current_ = nullptr;
  std::vector<Range> static_data_;
  double limit_seconds_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::optional<std::int64_t> written_near_limit_;
  std::unordered_map<std::size_t, int> sightings_;  // By the hash of a state.
  struct sigaction earlier_action_ = {};
};

}  // namespace opvet::sim
