#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "chip/debugging/watchdog.h"
#include "chip/global_port.h"
#include "chip/local_memory.h"
#include "chip/mutexes.h"
#include "chip/pipes.h"
#include "chip/queues.h"
#include "chip/reporter.h"
#include "chip/signals.h"
#include "chip/unset_values.h"
#include "opvet/chip_vector.h"

namespace opvet::sim {

class ThreadMemory;
struct CubeState;

// What the cores of a launch share.
struct Machine {
  explicit Machine(const Launch& launched)
      : request(launched), memory(launched), findings(launched.vector_core_count()) {}

  const Launch& request;
  GlobalMemory memory;
  Findings findings;
  Signals signals;
  Posts posts;
  std::shared_ptr<ThreadMemory> thread_memory;  // Made by the first SIMT function.
  std::optional<Trace> trace;
  std::string unsupported;
  bool is_given_up = false;  // A core would not end, so no other is started.
  bool was_getting_on = false;
  std::string printed;
  std::int64_t printing_core = 0;
  // The first TILING_KEY_IS that was evaluated, and whether any was true.
  std::optional<Site> key_tested;
  bool key_matched = false;
  bool used_tensors = false;
  bool made_buffers = false;
  // The first product whose tiling has a bias, with its core, and whether any Matmul is told of one.
  std::optional<std::pair<Call, std::int64_t>> wants_bias;
  bool has_stated_bias = false;
};

struct VectorState {
  Extent mask = {Extent::Form::lane_bits, ~std::uint64_t{0}, ~std::uint64_t{0}};
  bool mask_counts = false;
  std::optional<float> dequantize_scale;
  std::uint64_t control = kControlAtStart;
  bool keeps_subnormals = false;
  // What the last reduction and the last merge have left in registers. An undefined result leaves nothing.
  std::optional<std::uint64_t> sum;
  std::optional<std::array<std::uint64_t, 2>> extreme_and_index;
  std::array<std::int64_t, 4> merged = {};
  std::int64_t kept = 0;  // By the last GatherMask.
  std::array<std::uint8_t, kBlock> comparison = {};
  std::array<std::uint8_t, kBlock> comparison_undefined = {};

  // For register code.
  int live_registers = 0;
  int vector_scopes = 0;
  bool function_is_open = false;  // It has accesses that UB's history does not know yet.
  std::optional<std::int64_t> squeezed_bytes;
  std::optional<std::int64_t> store_offset;  // The AR register.

  bool is_in_function() const { return live_registers > 0 || vector_scopes > 0; }
};

struct CopyState {
  std::array<CopyLoop, 2> load_loops;  // The inner one first.
  std::array<CopyLoop, 2> store_loops;
  std::optional<std::uint64_t> pad_value;
  Combine atomic = Combine::none;
  Element atomic_element;
  // The place in UB that global memory was last filled from, and the value there.
  std::optional<std::pair<std::int64_t, std::uint64_t>> last_fill;
};

struct Core {
  Core(Machine& shared, std::int64_t index, Bytes ub, Range stack_addresses, Range code)
      : machine(shared),
        stack(stack_addresses),
        image(code),
        reporter(shared.findings, index),
        pipes(reporter, shared.request, shared.trace ? &*shared.trace : nullptr),
        local(reporter, pipes, Space::ub, ub, shared.request.chip.ub_bytes),
        global(reporter, pipes, shared.memory, shared.posts, shared.request),
        unset_values(reporter, shared.request.unset_words) {
    vector.comparison_undefined.fill(kAllBits);
  }

  bool is_950() const { return machine.request.chip.soc == Soc::ascend950; }
  std::string_view chip_name() const { return machine.request.chip.model().name; }
  bool is_cube() const { return reporter.is_cube(); }
  // A call on a memory that the core lacks does nothing, though its TPipe hands out buffers there too.
  bool has(Space space) const {
    return is_cube() ? space != Space::ub : space == Space::ub || (space == Space::l1 && is_matmul_client);
  }
  LocalMemory& memory(Space space) { return space == Space::ub ? local : cube_memory(space); }
  LocalMemory& cube_memory(Space space);
  // Lets go of the buffers of every memory.
  void release_memories();

  Machine& machine;
  Range stack;
  Range image;                                     // The kernel's code and static data.
  std::optional<unsigned char*> system_workspace;  // As a direct launch has set it.
  Reporter reporter;
  Pipes pipes;
  LocalMemory local;
  GlobalPort global;
  UnsetValues unset_values;
  std::vector<Queue> queues;
  std::vector<Pool> pools;
  PipeMutexes mutexes;
  Rounds rounds;
  std::map<std::int32_t, std::int64_t> flags_taken;  // By id.
  std::int64_t block = 0;
  std::int64_t place_in_block = 0;  // Among its vector cores.
  Core* cube_partner = nullptr;
  std::array<Core*, 2> vector_partners = {};
  std::shared_ptr<CubeState> cube;  // Made by the first call that needs it.
  bool is_matmul_client = false;
  ThreadMemory* threads = nullptr;  // Set while a SIMT function runs.
  VectorState vector;
  CopyState copies;
  unsigned char* const* arguments = nullptr;  // On its stack.
  void* pipe = nullptr;
  bool pipe_drains = false;           // Whether the TPipe will end with a barrier of its own.
  bool has_overrun_array = false;     // Its next access is the one outside the array.
  bool has_global_reference = false;  // A GlobalTensor's operator() has been used.
};

// The Ascend C API has no context parameter, so the running core is global. It is null between launches,
// and in the host code's other threads.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local Core* running_core;

// Vector calls do nothing there, and kernels that both kinds of core run rely on that.
inline bool on_cube_core() { return running_core->is_cube(); }
// Whether a call on this memory does anything. It is a skip where no core of the launch has that memory.
bool works_on(Space space);

// Lets other cores run until `is_over`. If none can, the wait is reported with its `obstacle`.
void wait_until(const std::function<bool()>& is_over, const std::function<std::string()>& obstacle,
                bool stops_one_pipe = false);

// Writes, or in atomic mode updates, global memory from UB.
void store_burst(Core& core, const Global& to, std::int64_t offset, Bytes from, std::int64_t size);

// See registers/function.h.
void end_vector_function(Core& core);
void access_in_vector_function(const void* pointer, std::int64_t size, Access access);

inline Core& enter(const Call& call) {
  if (Watchdog::is_due.load(std::memory_order_relaxed)) [[unlikely]]
    Watchdog::look_at_caller(*running_core);
  if (running_core->vector.function_is_open) end_vector_function(*running_core);
  running_core->reporter.enter(call);
  return *running_core;
}

}  // namespace opvet::sim
