#pragma once

// Synchronisation within a core: flags, barriers and mutexes.

#include "tensors.h"

enum pipe_t : uint8_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t : uint8_t {
  EVENT_ID0,
  EVENT_ID1,
  EVENT_ID2,
  EVENT_ID3,
  EVENT_ID4,
  EVENT_ID5,
  EVENT_ID6,
  EVENT_ID7
};

OPVET_BEGIN_UNCHECKED
namespace AscendC {

using TEventID = int8_t;
using MutexID = uint8_t;

// Sixteen times the source's pipe_t, plus the destination's.
#define OPVET_EVENTS_FROM(from)                                                           \
  from##_S = 16 * PIPE_##from, from##_V, from##_M, from##_MTE1, from##_MTE2, from##_MTE3, \
  from##_FIX = from##_S + PIPE_FIX
enum class HardEvent : uint8_t {
  OPVET_EVENTS_FROM(S),
  OPVET_EVENTS_FROM(V),
  OPVET_EVENTS_FROM(M),
  OPVET_EVENTS_FROM(MTE1),
  OPVET_EVENTS_FROM(MTE2),
  OPVET_EVENTS_FROM(MTE3),
  OPVET_EVENTS_FROM(FIX),
  MAX,
};
#undef OPVET_EVENTS_FROM

}  // namespace AscendC

namespace opvet::sim {

constexpr Pipe pipe_of(int pipe) {
  switch (pipe) {
    case PIPE_S: return Pipe::scalar;
    case PIPE_V: return Pipe::vector;
    case PIPE_MTE2: return Pipe::load;
    case PIPE_MTE3: return Pipe::store;
    case PIPE_M: return Pipe::matrix;
    case PIPE_MTE1: return Pipe::matrix_load;
    default: return Pipe::fixpipe;
  }
}

constexpr Route route_of(AscendC::HardEvent event) {
  return {pipe_of(static_cast<int>(event) / 16), pipe_of(static_cast<int>(event) % 16)};
}

}  // namespace opvet::sim

inline void pipe_barrier(pipe_t pipe) {
  if (pipe == PIPE_ALL) {
    opvet::sim::all_pipes_barrier({"PipeBarrier"});
  } else {
    opvet::sim::pipe_barrier({"PipeBarrier"}, opvet::sim::pipe_of(pipe));
  }
}
inline void set_flag(pipe_t from, pipe_t to, int32_t id) {
  opvet::sim::set_flag({"SetFlag"}, {opvet::sim::pipe_of(from), opvet::sim::pipe_of(to)}, id);
}
inline void wait_flag(pipe_t from, pipe_t to, int32_t id) {
  opvet::sim::wait_flag({"WaitFlag"}, {opvet::sim::pipe_of(from), opvet::sim::pipe_of(to)}, id);
}

namespace AscendC {

template <HardEvent Event>
void SetFlag(int32_t id) {
  opvet::sim::set_flag({"SetFlag"}, opvet::sim::route_of(Event), id);
}
template <HardEvent Event>
void WaitFlag(int32_t id) {
  opvet::sim::wait_flag({"WaitFlag"}, opvet::sim::route_of(Event), id);
}
template <pipe_t Pipe>
void PipeBarrier() {
  pipe_barrier(Pipe);
}

template <pipe_t From, pipe_t To>
class TQueSync {
 public:
  void SetFlag(TEventID id) { set_flag(From, To, id); }
  void WaitFlag(TEventID id) { wait_flag(From, To, id); }
};

class Mutex {
 public:
  template <pipe_t Pipe>
  static void Lock(MutexID id) {
    opvet::sim::lock({"Mutex::Lock"}, opvet::sim::pipe_of(Pipe), id);
  }
  template <pipe_t Pipe>
  static void Unlock(MutexID id) {
    opvet::sim::unlock({"Mutex::Unlock"}, opvet::sim::pipe_of(Pipe), id);
  }
};
inline MutexID AllocMutexID() { return opvet::sim::allocate_mutex({"AllocMutexID"}); }
inline void ReleaseMutexID(MutexID id) { opvet::sim::release_mutex({"ReleaseMutexID"}, id); }

enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

template <MemDsbT Memory>
void DataSyncBarrier() {
  opvet::sim::finish_scalar_accesses({"DataSyncBarrier"});
}

// Holds back only the compiler.
inline void Barrier() {}

}  // namespace AscendC
OPVET_END_UNCHECKED
