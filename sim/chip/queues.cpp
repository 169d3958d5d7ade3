#include "chip/queues.h"

#include <algorithm>
#include <utility>

#include "chip/core.h"
#include "chip/cube/matmul_tiles.h"

namespace opvet::sim {
namespace {

bool queues_use_mutexes(const Core& core) { return core.machine.request.chip.model().queues_use_mutexes; }

LocalMemory::Buffer& buffer_of(Core& core, const Local& tensor) {
  return core.memory(tensor.space).buffer(tensor);
}

Queue& queue_for(Core& core, std::int32_t id) {
  if (static_cast<std::size_t>(id) >= core.queues.size()) {
    core.reporter.stop(Kind::status, "{} is called on a queue that has had no InitBuffer");
  }
  return core.queues[id];
}

Queue::Slot& held_slot(Core& core, Queue& queue, const Local& tensor, bool frees) {
  const auto slot = std::find_if(queue.slots.begin(), queue.slots.end(), [&](const Queue::Slot& own) {
    return own.tensor.buffer == tensor.buffer && queue.space == tensor.space;
  });
  if (slot == queue.slots.end()) {
    core.reporter.stop(Kind::status, "{} on {} is given a tensor of {}", queue.name,
                       buffer_of(core, tensor).name);
  }
  if (frees && slot->state == Queue::State::free && slot->mutex) {
    // A second event would be left set, but a mutex is only released again.
    core.reporter.report(Kind::warning, "{} frees {} a second time", buffer_of(core, tensor).name);
  } else if (frees && slot->state == Queue::State::enqueued && slot->mutex) {
    // Its entry stays in the queue, and is a fault once it is in the way.
    core.reporter.report(Kind::warning, "{} frees {}, which is still in the queue",
                         buffer_of(core, tensor).name);
  } else if (slot->state != Queue::State::held) {
    core.reporter.report(Kind::status, "{} is given {}, which is {}", buffer_of(core, tensor).name,
                         slot->state == Queue::State::free ? "already free" : "still in the queue");
  }
  return *slot;
}

// Each buffer that is free or enqueued holds an event id until it is taken.
void require_event_id(Core& core, Route route) {
  std::int64_t held = 0;
  for (const Queue& queue : core.queues) {
    held += std::count_if(queue.slots.begin(), queue.slots.end(), [&](const Queue::Slot& slot) {
      return slot.event && slot.event->producer == route.producer && slot.event->consumer == route.consumer;
    });
  }
  if (held <= Pipes::kEventIds) return;
  core.reporter.report(Kind::status, "{} makes {} queue buffers wait for {}, which has event ids for {}",
                       held, name(route), Pipes::kEventIds);
}

void hand_over(Core& core, Queue::Slot& slot, Route route, Queue::State state) {
  // On a vector core, FIX stands for Matmul's server, which no queue waits for.
  slot.signal = core.pipes.has(route.producer) ? core.pipes.signal(route.producer) : Clock();
  slot.waiter = route.consumer;
  slot.state = state;
  buffer_of(core, slot.tensor).is_free = state == Queue::State::free;
  if (slot.mutex) return core.mutexes[*slot.mutex].release(core.pipes, route.producer);
  if (!core.has(slot.tensor.space)) return;
  slot.event = route;
  require_event_id(core, route);
}

void wait_for_free_buffers(Core& core, Queue& queue) {
  for (Queue::Slot& slot : queue.slots) {
    if (slot.state == Queue::State::free) core.pipes.wait(slot.waiter, slot.signal);
    slot.event.reset();
  }
}

Pool& pool_for(Core& core, std::int32_t id) {
  if (static_cast<std::size_t>(id) >= core.pools.size()) {
    core.reporter.stop(Kind::status, "{} is given a TBufPool that has had no InitBufPool");
  }
  return core.pools[id];
}

Local allocate_in(Core& core, std::int32_t id, Space space, const std::string& role, std::int64_t bytes) {
  if (id == kNoPool) return core.memory(space).allocate(role, bytes);
  Pool& pool = pool_for(core, id);
  if (pool.space != space)
    core.reporter.stop(Kind::status, "{} asks for {} from {}, which is in {}", name(space), pool.name,
                       name(pool.space));
  const std::int64_t offset = std::exchange(pool.used, pool.used + round_up(bytes, kBlock));
  if (pool.used > pool.bytes.size() && offset <= pool.bytes.size()) {
    core.reporter.report(Kind::out_of_bounds, "{} of {} bytes takes the total to {}, but {} has {}", bytes,
                         pool.used, pool.name, pool.bytes.size());
  }
  return core.memory(space).place(role, pool.bytes.begin + offset, pool.used - offset);
}

Local allocate_buffer(Core& core, std::int32_t id, Space space, const std::string& role, std::int64_t bytes) {
  if (id != kNoPool && pool_for(core, id).buffers++ == core.pools[id].most_buffers) {
    core.reporter.report(Kind::status, "{} makes more than the {} buffers that {} may have",
                         core.pools[id].most_buffers, core.pools[id].name);
  }
  return allocate_in(core, id, space, role, bytes);
}

// An event has its waiter from the call that set it. A mutex is taken by the pipe that this call names.
Local take(Core& core, Queue::Slot& slot, Pipe pipe) {
  if (slot.mutex) {
    core.mutexes[*slot.mutex].acquire(core.pipes, pipe);
    core.mutexes[*slot.mutex].release(core.pipes, pipe);
  } else {
    core.pipes.wait(slot.waiter, slot.signal);
  }
  slot.state = Queue::State::held;
  slot.event.reset();
  buffer_of(core, slot.tensor).is_free = false;
  return slot.tensor;
}

}  // namespace

void begin_pipe(void* pipe) {
  // A TPipe may be a global, made when the kernel is loaded.
  if (running_core == nullptr) return;
  // The one before it drained the pipes when it was destroyed.
  if (std::exchange(running_core->pipe_drains, true)) running_core->pipes.drain();
  running_core->pipe = pipe;
  release_buffers(running_core->reporter.call(), kNoPool);
  running_core->pipes.preset_matrix_flags(false);
  running_core->pipes.preset_matrix_flags(running_core->is_cube());
}

void end_pipe(const Call& call) {
  release_buffers(call, kNoPool);
  running_core->pipes.preset_matrix_flags(false);
  running_core->pipe_drains = false;
}

void* live_pipe() { return running_core->pipe; }

void release_buffers(const Call& call, std::int32_t pool) {
  Core& core = enter(call);
  for (Queue& queue : core.queues) {
    if (pool != kNoPool && queue.pool != pool) continue;
    wait_for_free_buffers(core, queue);
    for (const Queue::Slot& slot : queue.slots) {
      if (slot.mutex) core.mutexes[*slot.mutex].allocated = false;
    }
  }
  if (queues_use_mutexes(core)) {
    if (pool == kNoPool) core.pipes.wait(Pipe::store, core.pipes.signal(Pipe::vector));
    core.pipes.barrier(Pipe::load);
    core.pipes.barrier(Pipe::store);
  }
  if (pool != kNoPool) {
    pool_for(core, pool).used = core.pools[pool].buffers = 0;
    return;
  }
  wait_for_free_tiles(core);
  core.release_memories();
  core.pipes.release_all_ids();
  for (PipeMutex& mutex : core.mutexes) mutex.allocated = false;
  reset_modes();
}

void release_events(const Call& call, std::int32_t queue) {
  Core& core = enter(call);
  if (queue >= 0) wait_for_free_buffers(core, queue_for(core, queue));
}

std::int32_t init_pool(const Call& call, std::int32_t parent, Space space, std::int64_t bytes,
                       std::int64_t most_buffers, const std::int32_t* shared) {
  Core& core = enter(call);
  std::int64_t address = 0;
  if (shared != nullptr) {
    core.reporter.require("len", bytes, 0, pool_for(core, *shared).bytes.size());
    address = core.pools[*shared].bytes.begin;
  } else {
    address = allocate_in(core, parent, space, "TBufPool", bytes).address;
  }
  core.pools.push_back({fmt::format("the pool of {}", describe(core.reporter.call())),
                        space,
                        {address, address + round_up(bytes, kBlock)},
                        most_buffers});
  return static_cast<std::int32_t>(core.pools.size() - 1);
}

Local init_buffer(const Call& call, std::int32_t pool, Space space, const char* position,
                  std::int64_t bytes) {
  return allocate_buffer(enter(call), pool, space, fmt::format("{} TBuf", position), bytes);
}

Local place_tensor(const Call& call, Space space, std::int64_t address, std::int64_t bytes) {
  Core& core = enter(call);
  LocalMemory& memory = core.memory(space);
  if (address + bytes > memory.size()) {
    core.reporter.report(Kind::out_of_bounds, "{} of {} bytes takes the total to {}, but {} has {}", bytes,
                         address + bytes, name(space), memory.size());
  }
  return memory.place("tensor", address, round_up(bytes, kBlock));
}

Local with_stated_bounds(Local view) {
  // A tensor may be a global, made when the kernel is loaded.
  if (running_core != nullptr && view.bytes > 0)
    view.buffer = running_core->memory(view.space).stated_buffer(view.address, view.bytes);
  return view;
}

Local resized(Local view, std::int64_t bytes) {
  view.bytes = bytes;
  if (running_core == nullptr || view.buffer < 0) return view;
  const LocalMemory::Buffer& owner = buffer_of(*running_core, view);
  return owner.is_stated && view.address + bytes > owner.bytes.end ? with_stated_bounds(view) : view;
}

Local unallocated_buffer(const Call& call) {
  const Range rest = enter(call).local.unallocated();
  return {{}, kAnyBuffer, rest.begin, rest.size()};
}

Local part_of_buffer(const Call& call, const Local& buffer, std::int64_t offset, std::int64_t bytes) {
  Core& core = enter(call);
  if (buffer.buffer == kNoBuffer) return buffer;  // Only its use is a fault.
  const Local part = {{}, buffer.buffer, buffer.address + offset, bytes, buffer.space};
  core.memory(part.space).require_aligned(part);
  if (offset + bytes > buffer.bytes) {
    core.reporter.report(Kind::out_of_bounds, "{} asks for {} of {}", describe(Range{offset, offset + bytes}),
                         buffer_of(core, buffer).name);
  }
  return part;
}

std::int32_t init_queue(const Call& call, std::int32_t pool, Space space, const char* position, Route route,
                        std::int32_t depth) {
  Core& core = enter(call);
  core.queues.push_back({.name = fmt::format("the {} queue of {}", position, describe(core.reporter.call())),
                         .space = space,
                         .route = route,
                         .depth = depth,
                         .pool = pool});
  return static_cast<std::int32_t>(core.queues.size() - 1);
}

void add_queue_buffer(std::int32_t id, const char* position, std::int64_t bytes,
                      const std::int64_t* address) {
  Core& core = *running_core;
  Queue& queue = core.queues[id];
  const Space space = queue.space;
  const std::string role = fmt::format("{} queue buffer {}", position, queue.slots.size());
  queue.slots.push_back({address != nullptr
                             ? core.memory(space).place(role, *address, round_up(bytes, kBlock))
                             : allocate_buffer(core, queue.pool, space, role, bytes)});
  buffer_of(core, queue.slots.back().tensor).is_filled_by_vector_pipe = queue.route.producer == Pipe::vector;
  if (queues_use_mutexes(core) && core.has(space))
    queue.slots.back().mutex = allocate_mutex(core.reporter.call());
}

Local allocate_tensor(const Call& call, std::int32_t id) {
  Core& core = enter(call);
  Queue& queue = queue_for(core, id);
  for (std::size_t tried = 0; tried < queue.slots.size(); ++tried) {
    Queue::Slot& slot = queue.slots[queue.next_slot++ % queue.slots.size()];
    if (slot.state == Queue::State::free) return take(core, slot, queue.route.producer);
  }
  core.reporter.stop(Kind::status, "{} finds none of the {} buffers of {} free: is a FreeTensor missing?",
                     queue.slots.size(), queue.name);
}

void free_tensor(const Call& call, std::int32_t id, const Local& tensor) {
  Core& core = enter(call);
  Queue& queue = queue_for(core, id);
  hand_over(core, held_slot(core, queue, tensor, true), {queue.route.consumer, queue.route.producer},
            Queue::State::free);
}

void enqueue(const Call& call, std::int32_t id, const Local& tensor, const Route* route) {
  Core& core = enter(call);
  Queue& queue = queue_for(core, id);
  Queue::Slot& slot = held_slot(core, queue, tensor, false);
  // Depth 0 is the in-place style, which keeps no queue and so has no limit.
  if (queue.depth != 0 && static_cast<std::int32_t>(queue.enqueued.size()) >= queue.depth) {
    core.reporter.report(Kind::status, "{} overfills {}, whose depth is {}", queue.name, queue.depth);
  }
  queue.enqueued.push_back(&slot - queue.slots.data());
  hand_over(core, slot, route != nullptr ? *route : queue.route, Queue::State::enqueued);
}

Local dequeue(const Call& call, std::int32_t id, const Route* route, const Local* in_place) {
  Core& core = enter(call);
  Queue& queue = queue_for(core, id);
  if (queue.enqueued.empty()) {
    core.reporter.report(Kind::status, "{} finds {} empty", queue.name);
    // The device hands out what its one place still holds.
    if (queue.depth != 1 || !queue.last_dequeued) throw Stopped();
  } else {
    auto next = std::find_if(queue.enqueued.begin(), queue.enqueued.end(), [&](std::size_t slot) {
      return in_place != nullptr && queue.slots[slot].tensor.buffer == in_place->buffer;
    });
    if (next == queue.enqueued.end()) next = queue.enqueued.begin();
    queue.last_dequeued = *next;
    queue.enqueued.erase(next);
  }
  return take(core, queue.slots[*queue.last_dequeued], (route != nullptr ? *route : queue.route).consumer);
}

QueueState queue_state(const Call& call, std::int32_t id) {
  const Queue& queue = queue_for(enter(call), id);
  const auto is_free = [](const Queue::Slot& slot) { return slot.state == Queue::State::free; };
  return {static_cast<std::int32_t>(queue.enqueued.size()),
          static_cast<std::int32_t>(std::count_if(queue.slots.begin(), queue.slots.end(), is_free))};
}

}  // namespace opvet::sim
