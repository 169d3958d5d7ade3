// Faults between cube and vector cores, marked as in faults.cpp. This file is built for both kinds of core.

#include "cube_fixture.h"

KERNEL(mixed_flag_on_wrong_pipe) {
  const Steps steps(*this);
  steps.compute();
  Fixpipe(workspace, steps.sums, Steps::rows());
  if ASCEND_IS_AIC {
    faulty ? CrossCoreSetFlag<2, PIPE_M>(3) : CrossCoreSetFlag<2, PIPE_FIX>(3);
  } else {
    CrossCoreWaitFlag(3);
  }
  if (core == 0) DataCopy(a, workspace, 8);  // here
}

KERNEL(mixed_barrier_of_one_kind) {
  const Steps steps(*this);
  steps.compute();
  Fixpipe(workspace, steps.sums, Steps::rows());
  faulty ? SyncAll() : SyncAll<false>();
  if (core == 0) DataCopy(a, workspace, 8);  // here
}

KERNEL(mixed_flag_of_one_vector) {
  if ASCEND_IS_AIC
    CrossCoreWaitFlag(3);  // here
  if (g_coreType == AIV && (core == 0 || !faulty)) CrossCoreSetFlag<2, PIPE_MTE3>(3);
}

KERNEL(mixed_flag_has_other_id) {
  if ASCEND_IS_AIV
    CrossCoreWaitFlag(3);  // here
  if ASCEND_IS_AIC
    CrossCoreSetFlag<2, PIPE_FIX>(faulty ? 4 : 3);
}

KERNEL(mixed_flag_may_overflow) {
  for (int time = 0; time < (faulty ? 16 : 15); ++time) {
    if ASCEND_IS_AIC
      CrossCoreSetFlag<2, PIPE_FIX>(3);  // here
    if ASCEND_IS_AIV
      CrossCoreWaitFlag(3);
  }
}

KERNEL(mixed_flag_has_no_such_mode) {
  if (g_coreType == AIC && faulty) CrossCoreSetFlag<4, PIPE_FIX>(3);  // here
}

KERNEL(mixed_vectors_skip_flag) {
  if ASCEND_IS_AIC
    return;
  load(a);
  if (core == 1) DataCopy(workspace, a, 8);
  faulty ? CrossCoreSetFlag<1, PIPE_V>(3) : CrossCoreSetFlag<1, PIPE_MTE3>(3);
  CrossCoreWaitFlag(3);
  if (core == 0) DataCopy(b, workspace, 8);  // here
}

KERNEL(mixed_flag_tells_of_own_store) {
  if ASCEND_IS_AIC
    return;
  load(a);
  DataCopy(workspace[8 * core], a, 8);
  faulty&& core == 0 ? CrossCoreSetFlag<1, PIPE_V>(3) : CrossCoreSetFlag<1, PIPE_MTE3>(3);
  CrossCoreWaitFlag(3);
  DataCopy(b, workspace[8 * core], 8);  // here
}

KERNEL(mixed_vectors_both_fill_l1) {
  const Steps steps(*this);
  load(a);
  DataCopy(steps.l1[faulty ? 0 : 8 * core], a[8 * core], 8);  // here
}

KERNEL(mixed_vectors_fill_l1_alike) {
  const Steps steps(*this);
  load(a);
  DataCopy(steps.l1[faulty ? 0 : 8 * core], a, 8);  // here
}

KERNEL(mixed_wait_stops_other_pipe) {
  const Steps steps(*this);
  steps.compute();
  Fixpipe(a, steps.sums, FixpipeParamsArch3510<>(16, 16, 16, 16));
  if ASCEND_IS_AIC
    CrossCoreSetFlag<4, PIPE_FIX>(3);
  if (g_coreType == AIC || core == 1) return;
  faulty ? CrossCoreWaitFlag<4, PIPE_V>(3) : CrossCoreWaitFlag<4, PIPE_MTE3>(3);
  DataCopy(y, a, kCount);  // here
}

KERNEL(mixed_overwrites_ub_in_use) {
  const Steps steps(*this);
  steps.compute();
  if (core == 0) DataCopy(a, x, 8);
  if (g_coreType == AIV && core == 0)
    faulty ? CrossCoreSetFlag<4, PIPE_V>(3) : CrossCoreSetFlag<4, PIPE_MTE2>(3);
  if ASCEND_IS_AIC
    CrossCoreWaitFlag<4, PIPE_FIX>(3);
  Fixpipe(a, steps.sums, FixpipeParamsArch3510<>(16, 16, 16, 16));  // here
}

KERNEL(mixed_waits_in_a_circle) {
  CrossCoreWaitFlag<2, PIPE_MTE2>(3);
  CrossCoreSetFlag<2, PIPE_MTE3>(3);
}

KERNEL(mixed_cores_tell_their_numbers) {
  const int64_t slot = g_coreType == AIC ? 2 * GetBlockNum() + core : core;
  y.SetValue(16 * slot, static_cast<float>(1000 * GetBlockNum() + 100 * get_block_idx() +
                                           10 * GetSubBlockIdx() + GetTaskRatio()));
  // A vector call does nothing on a cube core, so it has no fault there.
  if ASCEND_IS_AIC
    Adds(a[1], b, 1.0F, 2 * kCount);
}

__BLOCK_LOCAL__ __inline__ int64_t own_number = 100;

KERNEL(mixed_cores_keep_their_own_variables) {
  if ASCEND_IS_AIC
    return;
  own_number += core;
  SyncAll();
  y.SetValue(16 * core, static_cast<float>(own_number));
}

KERNEL(mixed_uses_older_names) {
  if ASCEND_IS_AIC
    return NotifyEvent<PIPE_FIX>(SYNC_AIC_FLAG);
  WaitEvent(SYNC_AIC_FLAG);
  if (core != 0) return;
  load(a);
#if __NPU_ARCH__ == 3510
  copy_ubuf_to_gm_align_v2(y.GetPhyAddr(), reinterpret_cast<void*>(a.GetPhyAddr()), 0, 2, 8, 0, 8, 64);
#endif
}
