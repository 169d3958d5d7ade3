#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <stdexcept>

namespace opvet {

// A host was stopped for the memory that it took. It is no Error, so that nothing tries the call again.
class OverMemory : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// What the hosts of all workers have allocated for themselves.
struct HostMemory {
  double limit = INFINITY;
  int workers = 1;
  std::atomic<std::int64_t> held = 0;
};

// Holds one worker's hosts to the run's limit. A row tells the size of its inputs, but not what a reference
// returns or an operator leaks. One thread uses it.
class MemoryWatch {
 public:
  explicit MemoryWatch(HostMemory* run) : run_(run) {}

  // A case that runs `alone` is not stopped for what others hold.
  void begin_case(bool alone);
  // A host has grown or shrunk.
  void add(std::int64_t bytes);
  // Throws OverMemory when the hosts, with results of this size, take too much.
  void check(std::size_t result_bytes);
  // The case was stopped for what other cases took, and should run again alone.
  bool crowded_out() const { return crowded_out_; }
  // Memory is getting short, and these hosts hold more than their share.
  bool hoards() const;

  double case_limit = INFINITY;  // For one case, where that is less than the run's.

 private:
  HostMemory* run_;  // Null: nothing is limited.
  std::int64_t held_ = 0;
  std::int64_t held_before_case_ = 0;
  bool alone_ = false;
  bool crowded_out_ = false;
};

}  // namespace opvet
