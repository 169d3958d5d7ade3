// Faults between cores, marked as in faults.cpp. These run on two.

#include "fixture.h"

KERNEL(cores_overlap) {
  load(a);
  DataCopyPad(y[core * 3], a, DataCopyExtParams{1, faulty ? 16U : 12U, 0, 0, 0});  // here
}

KERNEL(cores_skip_barrier) {
  load(a);
  if (core == 0) DataCopy(workspace, a, 8);
  if (!faulty) SyncAll();
  if (core == 1) DataCopy(b, workspace, 8);  // here
}

KERNEL(cores_share_cache_line) {
  y.SetValue(core * (faulty ? 15 : 16), 1);  // here
}

KERNEL(cores_add_before_clearing) {
  load(a);
  if (core == 0) InitGlobalMemory(y, kCount, 0);
  if (!faulty) SyncAll();
  SetAtomicAdd<float>();
  DataCopy(y, a, kCount);  // here
  SetAtomicNone();
}

KERNEL(cores_miss_write_back) {
  if (core == 0) workspace.SetValue(0, 1);
  if (!faulty) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(workspace);
  SyncAll();
  if (core == 1) workspace.GetValue(0);  // here
}

KERNEL(cores_leave_before_barrier) {
  if (core == 1 && faulty) return;
  SyncAll();  // here
}

KERNEL(cores_outside_barrier) {
  load(a);
  if (core == 0) DataCopy(y, a, 8);
  const auto counters = workspace.ReinterpretCast<int32_t>();
  InitGlobalMemory(counters, 16, 0);
  if (core == 0 || !faulty) SyncAll(counters, b.ReinterpretCast<int32_t>(), faulty ? 1 : 2);
  if (core == 1) DataCopy(y, a[8], 8);  // here
}

KERNEL(counters_are_undefined) {
  const auto counters = workspace.ReinterpretCast<int32_t>();
  InitGlobalMemory(counters, faulty ? 8 : 16, 0);
  SyncAll(counters, a.ReinterpretCast<int32_t>());  // here
}

KERNEL(counters_are_not_zero) {
  const auto counters = workspace.ReinterpretCast<int32_t>();
  if (core == 0) InitGlobalMemory(counters, 16, faulty ? 1 : 0);
  SyncAll();
  for (int round = 0; round < 2; ++round) SyncAll(counters, a.ReinterpretCast<int32_t>());  // here
}

KERNEL(counters_are_cleared_by_one_core) {
  const auto counters = workspace.ReinterpretCast<int32_t>();
  if (core == 0) InitGlobalMemory(counters, 16, 0);
  if (!faulty) SyncAll();
  SyncAll(counters, a.ReinterpretCast<int32_t>());  // here
}

KERNEL(counters_are_too_few) {
  const auto counters = y.ReinterpretCast<int32_t>()[kCount - (faulty ? 8 : 16)];
  InitGlobalMemory(counters, faulty ? 8 : 16, 0);
  SyncAll(counters, a.ReinterpretCast<int32_t>());  // here
}

KERNEL(counters_overrun_scratch) {
  const auto counters = workspace.ReinterpretCast<int32_t>();
  InitGlobalMemory(counters, 16, 0);
  SyncAll(counters, buffer<int32_t>(faulty ? 32 : 64));  // here
}
