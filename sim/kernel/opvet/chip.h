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
enum class Space : std::uint8_t { ub, l1, l0a, l0b, l0c, bias, fixpipe, l0a_scales, l0b_scales, l0b_indices };

struct Local {
  Element element;
  std::int32_t buffer = kNoBuffer;
  std::int64_t address = 0;  // From the start of its space.
  std::int64_t bytes = 0;
  Space space = Space::ub;
  std::uint8_t position = 0;  // A TPosition.
};

struct Global {
  Element element;
  std::int32_t buffer = kNoBuffer;
  std::uint64_t address = 0;
};

enum class Pipe : std::uint8_t { scalar, vector, load, store, matrix, matrix_load, fixpipe };
enum class Combine : std::uint8_t { none, sum, maximum, minimum };

std::int32_t global_buffer_at(const volatile void* address);
void get_value(const Call& call, const Local& tensor, std::int64_t index, void* value);
void get_value(const Call& call, const Global& tensor, std::int64_t index, void* value);
void set_value(const Call& call, const Local& tensor, std::int64_t index, const void* value);
void set_value(const Call& call, const Global& tensor, std::int64_t index, const void* value);
// For tensor(i). Whether it is then read or written is seen by the compiler's instrumentation.
void* element_reference(const Call& call, const Local& tensor, std::int64_t index);
void* element_reference(const Call& call, const Global& tensor, std::int64_t index);
void set_user_tag(const Call& call, const Local& tensor, std::int32_t tag);
std::int32_t user_tag(const Call& call, const Local& tensor);
Local local_at(const volatile void* pointer);
void* local_pointer(const Call& call, const Local& tensor);
// An array that is declared `__ubuf__`, `__cbuf__` or the like. Each key has one place.
void* static_array(const void* key, Space space, const char* name, std::uint64_t bytes);
// Checks an atomic update that the caller then makes, with no instrumentation.
void begin_atomic(const Call& call, const volatile void* address, std::int64_t size, bool replaces);
void write_back_cache(const Call& call, const Global& tensor, bool entire);
// The next read through a pointer comes from global memory itself.
void bypass_cache();

// ---- The launch

inline constexpr unsigned kMostArguments = 64;

std::int64_t block_index();
std::int64_t block_count();
// Among the cores of its own kind.
std::int64_t place_in_block();
std::int64_t cores_in_block();
std::int64_t ub_bytes();
bool tiling_key_is(std::uint64_t key);
void load_tiling(const Call& call, void* to, const volatile void* from, std::uint64_t bytes);
unsigned char* const* launch_arguments();
void load_argument(unsigned position, void* to, std::uint64_t bytes);
// From now on the running core has a copy of its own of this static data.
void give_core_a_copy(void* start, void* end);
unsigned char* user_workspace(unsigned char* whole);
unsigned char* system_workspace();
// A program that launches directly provides the room in which Matmul's cores pass their messages.
void set_system_workspace(const void* start);
// The vendor's tools set it, from an argument that is not known here.
void trust_system_workspace();
void use_system_workspace(const Call& call, const void* start);
// Puts back the vector mask and the atomic mode that a kernel starts with.
void reset_modes();
[[noreturn]] void unsupported(const char* what);
void wrong_argument_count(unsigned wanted, unsigned given);
[[noreturn]] void trap(const Call& call, const char* reason);

// ---- Buffers and queues

struct Route {
  Pipe producer;
  Pipe consumer;
};

inline constexpr std::int32_t kNoPool = -1;  // The TPipe itself.
inline constexpr std::int32_t kUnmade = -2;  // A pool or a queue, before it is given memory.

void begin_pipe(void* pipe);
void end_pipe(const Call& call);
void* live_pipe();
void release_buffers(const Call& call, std::int32_t pool);
void release_events(const Call& call, std::int32_t queue);
// It lies over the pool `shared`, if that is given.
std::int32_t init_pool(const Call& call, std::int32_t parent, Space space, std::int64_t bytes,
                       std::int64_t most_buffers, const std::int32_t* shared);
Local init_buffer(const Call& call, std::int32_t pool, Space space, const char* position, std::int64_t bytes);
Local place_tensor(const Call& call, Space space, std::int64_t address, std::int64_t bytes);
// Bounds a view of a bare address by its own size, unless that is 0.
Local with_stated_bounds(Local view);
// A view that is bounded so may grow. One of an allocated buffer keeps that buffer's bounds.
Local resized(Local view, std::int64_t bytes);
Local unallocated_buffer(const Call& call);
Local part_of_buffer(const Call& call, const Local& buffer, std::int64_t offset, std::int64_t bytes);
std::int32_t init_queue(const Call& call, std::int32_t pool, Space space, const char* position, Route route,
                        std::int32_t depth);
// Follows init_queue. The buffer is allocated, unless it has an `address`.
void add_queue_buffer(std::int32_t queue, const char* position, std::int64_t bytes,
                      const std::int64_t* address);
Local allocate_tensor(const Call& call, std::int32_t queue);
void free_tensor(const Call& call, std::int32_t queue, const Local& tensor);
// `route`, if given, replaces the queue's own for this one passage.
void enqueue(const Call& call, std::int32_t queue, const Local& tensor, const Route* route);
// It takes `in_place`, if that is in the queue, and else the oldest tensor.
Local dequeue(const Call& call, std::int32_t queue, const Route* route, const Local* in_place);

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
void finish_scalar_accesses(const Call& call);

void lock(const Call& call, Pipe pipe, std::int32_t id);
void unlock(const Call& call, Pipe pipe, std::int32_t id);
std::int32_t allocate_mutex(const Call& call);
void release_mutex(const Call& call, std::int32_t id);

// A null pipe stands for all of them.
void set_cross_core_flag(const Call& call, std::int32_t mode, const Pipe* pipe, std::int32_t id);
void wait_cross_core_flag(const Call& call, std::int32_t mode, const Pipe* pipe, std::int32_t id);
void notify_core(const Call& call, const Global& counter, const Local& scratch);
void wait_for_notice(const Call& call, const Global& counter, const Local& scratch);
void sync_cores(const Call& call, bool both_kinds, const Pipe* trigger, const Pipe* waiter);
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
  bool by_count = false;  // Then `length` is in blocks in every memory.
};

struct Padding {
  bool has_value = false;
  std::int64_t left = 0;
  std::int64_t right = 0;
  std::uint64_t value = 0;
  bool ignores_set_value = false;  // That of SetPadValue.
};

struct NdLoop {
  std::int64_t size;
  std::int64_t source_stride;
  std::int64_t destination_stride;
  std::int64_t left;
  std::int64_t right;
};

// One axis of a slice, the innermost first.
struct Slice {
  std::int64_t first;
  std::int64_t last;
  std::int64_t gap;
  std::int64_t blocks;
  std::int64_t size;
};

// Matrices, row by row in global memory and in fractals in UB. Strides within a fractal matrix count pieces
// of a row, and the others elements.
struct Fractals {
  std::int64_t matrices;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t nd_matrix_stride;
  std::int64_t nd_row_stride;
  std::int64_t nz_matrix_stride;
  std::int64_t nz_row_stride;
  std::int64_t nz_piece_stride;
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
void copy_slices(const Call& call, Pipe pipe, const Local& local, const Slice* local_axes,
                 const Global& global, const Slice* global_axes, int rank);
void copy_fractals(const Call& call, Pipe pipe, const Local& local, const Global& global,
                   const Fractals& layout);
void fill_global(const Call& call, const Global& to, std::int64_t count, std::uint64_t value);
void set_copy_loops(const Call& call, Pipe pipe, CopyLoop inner, CopyLoop outer);
void set_pad_value(std::uint64_t value);
void set_atomic(Combine how);
void set_atomic_type(Element element);

}  // namespace opvet::sim
#pragma GCC visibility pop
