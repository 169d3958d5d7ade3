#pragma once

// A core's pipes run at once on the device. Here calls run in program order, and a vector clock per pipe
// records which earlier work, of this core and of others, the device would be sure to have finished.

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "chip/interval_map.h"
#include "chip/reporter.h"
#include "chip/trace.h"

namespace opvet::sim {

struct PipeFacts {
  const char* name;
  bool on_vector_core;
  bool on_cube_core = true;
};

// In the order of Pipe.
inline constexpr PipeFacts kPipeFacts[] = {{"S", true},  {"V", true, false}, {"MTE2", true}, {"MTE3", true},
                                           {"M", false}, {"MTE1", false},    {"FIX", false}};
inline constexpr std::size_t kPipes = std::size(kPipeFacts);

constexpr std::size_t index(Pipe pipe) { return static_cast<std::size_t>(pipe); }
constexpr const char* name(Pipe pipe) { return kPipeFacts[index(pipe)].name; }
std::string name(Route event);
constexpr bool has_pipe(bool is_cube, Pipe pipe) {
  return is_cube ? kPipeFacts[index(pipe)].on_cube_core : kPipeFacts[index(pipe)].on_vector_core;
}

// A vector core has no such pipe of its own. There it stands for the cube core that serves its Matmul calls.
inline constexpr Pipe kMatmulServer = Pipe::fixpipe;

enum class Access : std::uint8_t { read, write, atomic };
constexpr std::size_t index(Access access) { return static_cast<std::size_t>(access); }
const char* verb(Access access);

// The last instruction of each pipe that is sure to have finished.
using Progress = std::array<std::int64_t, kPipes>;

struct Clock {
  Progress finished = {};
  std::int64_t time = 0;                               // For the trace.
  std::shared_ptr<const std::vector<Progress>> cores;  // Null until some other core has been waited for.

  void join(const Clock& other);
};

// What the clock of that core tells another.
Clock as_another_cores(const Clock& clock, std::int64_t core);

// The last instruction of each pipe to read, to write, and to update atomically each byte of some memory.
struct History {
  struct Use {
    Call call;
    std::int64_t instruction;
    Access access;
    bool auto_synced;
    bool operator==(const Use&) const = default;
  };
  struct Uses {
    IntervalMap<Use> bytes;
    std::int64_t latest = 0;
  };
  std::array<std::array<Uses, 3>, kPipes> uses;  // By pipe, then by Access.
  const std::uint8_t* memory = nullptr;
  bool is_on_chip = false;
};

class Pipes {
 public:
  Pipes(Reporter& reporter, const Launch& request, Trace* trace)
      : reporter_(reporter), request_(request), trace_(trace) {}

  // Starts an instruction. `compiler_sees` is false for pointer accesses, which auto-sync cannot order.
  void issue(Pipe pipe, std::int64_t bytes, bool compiler_sees = true);
  Pipe current() const { return current_; }
  std::int64_t instruction() const { return issued_[index(current_)]; }
  bool has(Pipe pipe) const { return has_pipe(reporter_.is_cube(), pipe); }
  bool has_issued() const { return has_issued_; }

  // Records an access of the current instruction, and reports earlier ones that it may overtake.
  // Messages count bytes from `origin`, the start of `buffer`.
  void use(History& history, Range bytes, Access access, const std::string& buffer, std::int64_t origin);
  // Its two halves.
  void check(const History& history, Range bytes, Access access, const std::string& buffer,
             std::int64_t origin);
  void record(History& history, Range bytes, Access access);
  // Whether the current instruction is sure to start after that one of another core has finished.
  bool follows(std::int64_t core, Pipe pipe, std::int64_t instruction) const;

  // Two unordered writes do no harm if their bytes are the same, which is known only once the second is done.
  void after_write(const std::uint8_t* bytes, std::int64_t size, std::function<void(bool changed)> tell);
  void finish_writes();

  // What is sure to have finished when the current instruction starts.
  const Clock& finished_before() const { return clocks_[index(current_)]; }
  Clock signal(Pipe pipe);
  // What another core learns from a signal of that pipe, or of all of them.
  Clock signal_to_cores(std::optional<Pipe> pipe);
  void wait(Pipe pipe, const Clock& signalled) { clocks_[index(pipe)].join(signalled); }
  void wait_on_every_pipe(const Clock& signalled);
  void barrier(Pipe pipe) { wait(pipe, signal(pipe)); }
  // When all of the core's own pipes have finished.
  Clock signal_of_all();
  void drain() { wait_on_every_pipe(signal_of_all()); }

  void set_flag(Route event, std::int32_t id);
  // Unless it `orders`, it only clears the flag, as if neither it nor its SetFlag were there.
  void wait_flag(Route event, std::int32_t id, bool orders = true);
  std::int32_t free_id(Route event, bool reserve);
  void release_id(Route event, std::int32_t id);
  // On a cube core a TPipe sets the first ids of M_MTE1 when it is made, and waits for them at its end.
  void preset_matrix_flags(bool are_set);
  // Matmul waits for one of those ids before it loads a half of L0A and L0B, and sets it after its Mmad.
  void take_matrix_flag(std::int32_t id);
  void return_matrix_flag(std::int32_t id);
  void release_all_ids();
  void warn_of_flags_left_set();

  static constexpr std::int32_t kEventIds = 8;

 private:
  struct Flag {
    std::optional<Clock> set;
    Call set_by = kNoCall;
    bool reserved = false;
    bool is_preset = false;
    Clock preset;  // As Matmul has last set it.
  };
  struct Overwrite {
    const std::uint8_t* bytes;
    std::vector<std::uint8_t> before;
    std::function<void(bool changed)> tell;
  };

  Flag& flag(Route event, std::int32_t id);
  void check_against(const History& history, Pipe pipe, Access earlier, Range bytes, Access access,
                     const std::string& buffer, std::int64_t origin);

  Reporter& reporter_;
  const Launch& request_;
  Trace* trace_;
  Pipe current_ = Pipe::scalar;
  bool auto_synced_ = false;
  bool has_issued_ = false;
  Progress issued_ = {1};
  std::array<Clock, kPipes> clocks_;
  std::array<std::vector<Flag>, kPipes * kPipes> flags_;  // By event, then by id.
  bool has_preset_flags_ = false;
  std::vector<Overwrite> overwrites_;
};

}  // namespace opvet::sim
