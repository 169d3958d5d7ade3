#pragma once

// The plain part of the vendor's C API: copies, arithmetic in UB and synchronisation.

#include "../kernel_operator.h"

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC

inline void asc_init() { AscendC::InitSocState(); }
inline int64_t asc_get_block_idx() { return AscendC::GetBlockIdx(); }
inline int64_t asc_get_block_num() { return AscendC::GetBlockNum(); }
inline void asc_sync() { pipe_barrier(PIPE_ALL); }
inline void asc_sync_pipe(pipe_t pipe) { pipe_barrier(pipe); }
inline void asc_sync_notify(pipe_t from, pipe_t to, int32_t id) { set_flag(from, to, id); }
inline void asc_sync_wait(pipe_t from, pipe_t to, int32_t id) { wait_flag(from, to, id); }
enum mem_dsb_t : uint8_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };
inline void asc_sync_data_barrier(mem_dsb_t /*memory*/) { AscendC::DataSyncBarrier<AscendC::MemDsbT::ALL>(); }
inline void asc_set_mask_count() { AscendC::SetMaskCount(); }
inline void asc_set_mask_norm() { AscendC::SetMaskNorm(); }
inline void asc_set_vector_mask(uint64_t high, uint64_t low) { opvet::sim::set_mask(high, low); }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define OPVET_C_WAITING(name)                \
  template <typename... Arguments>           \
  void name##_sync(Arguments... arguments) { \
    name(arguments...);                      \
    asc_sync();                              \
  }
#define OPVET_C_COPY(name, to_tensor, from_tensor)                                    \
  inline void name(void* to, const void* from, uint32_t bytes) {                      \
    AscendC::DataCopy(opvet::sim::to_tensor(opvet::sim::as<uint8_t>(to)),             \
                      opvet::sim::from_tensor(opvet::sim::as<uint8_t>(from)), bytes); \
  }                                                                                   \
  OPVET_C_WAITING(name)
#define OPVET_C_UNARY(name, Call)                       \
  OPVET_RAW_UNARY(name, Call)                           \
  template <typename T>                                 \
  void name(T* to, T* from, int32_t count) {            \
    AscendC::Call(OPVET_UB(to), OPVET_UB(from), count); \
  }                                                     \
  OPVET_C_WAITING(name)
#define OPVET_C_BINARY(name, Call)                                       \
  OPVET_RAW_BINARY(name, Call)                                           \
  template <typename T>                                                  \
  void name(T* to, T* left, T* right, int32_t count) {                   \
    AscendC::Call(OPVET_UB(to), OPVET_UB(left), OPVET_UB(right), count); \
  }                                                                      \
  OPVET_C_WAITING(name)
#define OPVET_C_WITH_SCALAR(name, Call)                                     \
  OPVET_RAW_WITH_SCALAR(name, Call)                                         \
  template <typename T>                                                     \
  void name(T* to, T* from, opvet::sim::ScalarOf<T> value, int32_t count) { \
    AscendC::Call(OPVET_UB(to), OPVET_UB(from), value, count);              \
  }                                                                         \
  OPVET_C_WAITING(name)
// NOLINTEND(bugprone-macro-parentheses)

OPVET_C_COPY(asc_copy_gm2ub, local_tensor_at, global_tensor_at)
OPVET_C_COPY(asc_copy_ub2gm, global_tensor_at, local_tensor_at)
OPVET_C_UNARY(asc_abs, Abs)
OPVET_C_UNARY(asc_exp, Exp)
OPVET_C_UNARY(asc_log, Ln)
OPVET_C_UNARY(asc_rcp, Reciprocal)
OPVET_C_UNARY(asc_relu, Relu)
OPVET_C_UNARY(asc_rsqrt, Rsqrt)
OPVET_C_UNARY(asc_sqrt, Sqrt)
OPVET_C_BINARY(asc_add, Add)
OPVET_C_BINARY(asc_sub, Sub)
OPVET_C_BINARY(asc_mul, Mul)
OPVET_C_BINARY(asc_div, Div)
OPVET_C_BINARY(asc_max, Max)
OPVET_C_BINARY(asc_min, Min)
OPVET_C_WITH_SCALAR(asc_add_scalar, Adds)
OPVET_C_WITH_SCALAR(asc_mul_scalar, Muls)
OPVET_C_WITH_SCALAR(asc_max_scalar, Maxs)
OPVET_C_WITH_SCALAR(asc_min_scalar, Mins)

// The host's build of a source has no __NPU_ARCH__ by now.
#ifndef OPVET_IS_ASCEND950
inline void asc_copy_gm2ub(void* to, const void* from, uint16_t bursts, uint16_t blocks, uint16_t gap,
                           uint16_t to_gap) {
  AscendC::DataCopyGM2UBImpl(opvet::sim::as<uint8_t>(to), opvet::sim::as<uint8_t>(from),
                             {bursts, blocks, gap, to_gap});
}
inline void asc_copy_ub2gm(void* to, const void* from, uint16_t bursts, uint16_t blocks, uint16_t gap,
                           uint16_t to_gap) {
  AscendC::DataCopyUB2GMImpl(opvet::sim::as<uint8_t>(to), opvet::sim::as<uint8_t>(from),
                             {bursts, blocks, gap, to_gap});
}
#else
#include "c_api_950.h"
#endif
