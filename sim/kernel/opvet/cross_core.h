#pragma once

// Synchronisation between cores, and the scalar unit's cache.

#include "atomics.h"
#include "copies.h"
#include "sync.h"

namespace opvet::sim {

template <pipe_t Named>
inline constexpr Pipe kPipe = pipe_of(Named);
template <pipe_t Named>
inline constexpr const Pipe* kPipeOrAll = Named == PIPE_ALL ? nullptr : &kPipe<Named>;

inline Global counter_at(const AscendC::GlobalTensor<int32_t>& counters, int64_t slot) {
  return counters[slot * AscendC::B32_DATA_NUM_PER_BLOCK].view;
}

}  // namespace opvet::sim

namespace AscendC {

struct SyncAllConfig {
  pipe_t triggerPipe;
  pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG = {PIPE_ALL, PIPE_ALL};

template <bool VectorCoresOnly = true, const SyncAllConfig& Config = DEFAULT_SYNC_ALL_CONFIG>
void SyncAll() {
  opvet::sim::sync_cores({"SyncAll"}, !VectorCoresOnly, opvet::sim::kPipeOrAll<Config.triggerPipe>,
                         opvet::sim::kPipeOrAll<Config.waitPipe>);
}
template <bool VectorCoresOnly = true>
void SyncAll(const GlobalTensor<int32_t>& counters, const LocalTensor<int32_t>& scratch, int32_t cores = 0) {
  opvet::sim::sync_cores({"SyncAll"}, counters.view, scratch.view, cores);
}

template <uint8_t Mode, pipe_t Pipe>
void CrossCoreSetFlag(uint16_t id) {
  opvet::sim::set_cross_core_flag({"CrossCoreSetFlag"}, Mode, opvet::sim::kPipeOrAll<Pipe>, id);
}
template <uint8_t Mode = 0, pipe_t Pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
  opvet::sim::wait_cross_core_flag({"CrossCoreWaitFlag"}, Mode, opvet::sim::kPipeOrAll<Pipe>, id);
}

// Their older names.
template <pipe_t Pipe, uint8_t Mode = 2>
void NotifyEvent(uint16_t id) {
  opvet::sim::set_cross_core_flag({"NotifyEvent"}, Mode, opvet::sim::kPipeOrAll<Pipe>, id);
}
template <pipe_t Pipe = PIPE_S, uint8_t Mode = 0>
void WaitEvent(uint16_t id) {
  opvet::sim::wait_cross_core_flag({"WaitEvent"}, Mode, opvet::sim::kPipeOrAll<Pipe>, id);
}

// The ids of SyncAll, which kernels borrow for barriers of their own.
inline constexpr uint16_t SYNC_AIC_FLAG = 11, SYNC_AIV_FLAG = 12, SYNC_AIC_AIV_FLAG = 13,
                          SYNC_AIV_ONLY_ALL = 14;

inline void SetSyncBaseAddr(uint64_t /*address*/) {}

template <bool VectorCoresOnly = true>
void IBSet(const GlobalTensor<int32_t>& counters, const LocalTensor<int32_t>& scratch, int32_t core,
           int32_t id) {
  opvet::sim::notify_core(
      {"IBSet"}, opvet::sim::counter_at(counters, id * GetBlockNum() * GetTaskRatio() + core), scratch.view);
}
template <bool VectorCoresOnly = true>
void IBWait(const GlobalTensor<int32_t>& counters, const LocalTensor<int32_t>& scratch, int32_t core,
            int32_t id) {
  opvet::sim::wait_for_notice(
      {"IBWait"}, opvet::sim::counter_at(counters, id * GetBlockNum() * GetTaskRatio() + core), scratch.view);
}

inline void InitDetermineComputeWorkspace(GlobalTensor<int32_t>& counters, LocalTensor<int32_t>& scratch) {
  pipe_barrier(PIPE_ALL);
  for (int32_t word = 0; word < B32_DATA_NUM_PER_BLOCK; ++word) scratch.SetValue(word, 0);
  pipe_barrier(PIPE_ALL);
  DataCopy(counters[GetBlockIdx() * B32_DATA_NUM_PER_BLOCK], scratch, B32_DATA_NUM_PER_BLOCK);
  SyncAll();
}

inline void NotifyNextBlock(GlobalTensor<int32_t>& counters, LocalTensor<int32_t>& scratch) {
  opvet::sim::notify_core({"NotifyNextBlock"}, opvet::sim::counter_at(counters, GetBlockIdx()), scratch.view);
}
inline void WaitPreBlock(GlobalTensor<int32_t>& counters, LocalTensor<int32_t>& scratch) {
  if (GetBlockIdx() == 0) return opvet::sim::all_pipes_barrier({"WaitPreBlock"});
  opvet::sim::wait_for_notice({"WaitPreBlock"}, opvet::sim::counter_at(counters, GetBlockIdx() - 1),
                              scratch.view);
}

enum class CacheLine : uint8_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint8_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine Lines, DcciDst Destination = DcciDst::CACHELINE_OUT>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
  opvet::sim::write_back_cache({"DataCacheCleanAndInvalid"}, tensor.view,
                               Lines == CacheLine::ENTIRE_DATA_CACHE);
}
// The scalar unit does not cache UB.
template <typename T, CacheLine Lines, DcciDst Destination>
void DataCacheCleanAndInvalid(const LocalTensor<T>& /*tensor*/) {}

template <typename T>
T ReadGmByPassDCache(T* address) {
  opvet::sim::bypass_cache();
  return *address;
}
template <typename T>
void WriteGmByPassDCache(T* address, opvet::sim::ScalarOf<T> value) {
  opvet::sim::exchange("WriteGmByPassDCache", address, value);
}

// Hints, with no effect on any result.
template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>& /*tensor*/, T /*offset*/) {}
#define PRELOAD(length)
inline void ICachePreLoad(int64_t /*length*/) {}
inline int64_t GetICachePreloadStatus() { return 0; }

}  // namespace AscendC

inline void dcci(const volatile void* address, uint64_t entire, uint64_t /*destination*/ = 0) {
  opvet::sim::write_back_cache(
      {"dcci"}, {{}, opvet::sim::global_buffer_at(address), reinterpret_cast<uint64_t>(address)},
      entire != 0);
}
#define __builtin_cce_dcci dcci
inline void asc_dcci_entire_out() { dcci(nullptr, 1); }
inline void asc_dcci_entire_all() { dcci(nullptr, 1); }
inline void icache_preload(int64_t /*length*/) {}
