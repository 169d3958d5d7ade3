#pragma once

// All that a kernel knows of the simulated chip. The Ascend C templates only fill these plain structures,
// so a kernel compiles quickly and the work is done in libopvet-sim.so, which is optimised once.

#include <cstdint>

#include "chip_element.h"
#include "chip_site.h"

#pragma GCC visibility push(default)
namespace opvet::sim {

// ---- Tensors

inline constexpr std::int32_t kNoBuffer = -1;
inline constexpr std::int32_t kAnyBuffer = -2;  // A view made from a bare address.

// The memories of a core. A vector core has only UB.
enum class Space : std::uint8_t { ub, l1, l0a, l0b, l0c, bias, fixpipe };

struct Local {
  Element element;
  std::int32_t buffer = kNoBuffer;
  std::int64_t address = 0;  // From the start of its space.
  std::int64_t bytes = 0;
  Space space = Space::ub;
};

struct Global {
  Element element;
  std::int32_t buffer = kNoBuffer;
  std::uint64_t address = 0;
};

enum class Pipe : std::uint8_t { scalar, vector, load, store };
enum class Combine : std::uint8_t { none, sum, maximum, minimum };

std::int32_t global_buffer_at(const volatile void* address);
void get_value(const Call& call, const Local& tensor, std::int64_t index, void* value);
void get_value(const Call& call, const Global& tensor, std::int64_t index, void* value);
void set_value(const Call& call, const Local& tensor, std::int64_t index, const void* value);
void set_value(const Call& call, const Global& tensor, std::int64_t index, const void* value);
// For tensor(i). Whether it is then read or written is seen by the compiler's instrumentation.
void* element_reference(const Call& call, const Local& tensor, std::int64_t index);
void* element_reference(const Call& call, const Global& tensor, std::int64_t index);
// Gives later accesses through pointers a line to be reported at.
void reach(const Call& call);
void* local_pointer(const Call& call, const Local& tensor);
// Takes the operand in `value`, and leaves there what the element held before.
void combine_atomically(const Call& call, Combine how, const Global& tensor, void* value);
void write_back_cache(const Call& call, const Global& tensor, bool entire);

// ---- The launch

inline constexpr unsigned kMostArguments = 64;

std::int64_t block_index();
std::int64_t block_count();
bool tiling_key_is(std::uint64_t key);
void load_tiling(const Call& call, void* to, const volatile void* from, std::uint64_t bytes);
unsigned char* user_workspace();
void wrong_argument_count(unsigned wanted, unsigned given);
[[noreturn]] void trap(const Call& call, const char* reason);

// ---- Buffers and queues

struct Route {
  Pipe producer;
  Pipe consumer;
};

void begin_pipe(void* pipe);
void* live_pipe();
void release_buffers(const Call& call);
Local init_buffer(const Call& call, const char* position, std::int64_t bytes);
Local part_of_buffer(const Call& call, const Local& buffer, std::int64_t offset, std::int64_t bytes);
std::int32_t init_queue(const Call& call, const char* position, Route route, std::int32_t depth,
                        std::int64_t buffers, std::int64_t bytes);
Local allocate_tensor(const Call& call, std::int32_t queue);
void free_tensor(const Call& call, std::int32_t queue, const Local& tensor);
// `route`, if given, replaces the queue's own for this one passage.
void enqueue(const Call& call, std::int32_t queue, const Local& tensor, const Route* route);
Local dequeue(const Call& call, std::int32_t queue);

struct QueueState {
  std::int32_t enqueued;
  std::int32_t idle;
};
QueueState queue_state(const Call& call, std::int32_t queue);

// ---- Synchronisation

void set_flag(const Call& call, Route event, std::int32_t id);
void wait_flag(const Call& call, Route event, std::int32_t id);
std::int32_t free_event_id(const Call& call, Route event, bool reserve);
void release_event_id(const Call& call, Route event, std::int32_t id);
void pipe_barrier(const Call& call, Pipe pipe);
void all_pipes_barrier(const Call& call);
void sync_cores(const Call& call);
// The software form. It waits for `cores` cores, or for every one if that is 0.
void sync_cores(const Call& call, const Global& counters, const Local& scratch, std::int64_t cores);

// ---- Data movement

struct Bursts {
  std::int64_t count;
  std::int64_t length;  // In bytes if `padded`, else in blocks.
  std::int64_t source_gap;
  std::int64_t destination_gap;
  bool padded = false;
  bool compact = false;
};

struct Padding {
  bool has_value = false;
  std::int64_t left = 0;
  std::int64_t right = 0;
  std::uint64_t value = 0;
};

struct NdLoop {
  std::int64_t size;
  std::int64_t source_stride;
  std::int64_t destination_stride;
  std::int64_t left;
  std::int64_t right;
};

struct CopyLoop {
  std::int64_t size = 1;
  std::int64_t source_stride = 0;
  std::int64_t destination_stride = 0;
};

void copy(const Call& call, const Local& to, const Global& from, const Bursts& bursts,
          const Padding& padding);
void copy(const Call& call, const Global& to, const Local& from, const Bursts& bursts);
void copy(const Call& call, const Local& to, const Local& from, const Bursts& bursts);
void copy_nd(const Call& call, const Local& to, const Global& from, const NdLoop* loops, int rank,
             bool pad_with_nearest, std::uint64_t constant);
void fill_global(const Call& call, const Global& to, std::int64_t count, std::uint64_t value);
void set_copy_loops(const Call& call, Pipe pipe, CopyLoop inner, CopyLoop outer);
void set_pad_value(std::uint64_t value);
void set_atomic(Combine how, Element element);

}  // namespace opvet::sim
#pragma GCC visibility pop
