// Mutexes, pools, signals between cores and the rarer copies. Faults are marked as in faults.cpp.

#include "fixture.h"

KERNEL(locks_another_mutex) {
  const MutexID first = AllocMutexID();
  const MutexID second = faulty ? AllocMutexID() : first;
  Mutex::Lock<PIPE_MTE2>(first);
  DataCopy(a, x, kCount);
  Mutex::Unlock<PIPE_MTE2>(first);
  Mutex::Lock<PIPE_V>(second);
  Abs(b, a, kCount);  // here
  Mutex::Unlock<PIPE_V>(second);
}

KERNEL(locks_twice_on_one_pipe) {
  for (int pass = 0; pass < 2; ++pass) {
    Mutex::Lock<PIPE_MTE2>(0);
    DataCopy(a, x[pass], 8);  // here
    Mutex::Unlock<PIPE_MTE2>(0);
    if (!faulty) PipeBarrier<PIPE_MTE2>();
  }
}

KERNEL(nests_locks) {
  Mutex::Lock<PIPE_V>(3);
  Mutex::Lock<PIPE_V>(faulty ? 3 : 4);  // here
}

KERNEL(unlocks_first) {
  if (!faulty) Mutex::Lock<PIPE_V>(3);
  Mutex::Unlock<PIPE_V>(3);  // here
}

KERNEL(locks_reserved_mutex) {
  Mutex::Lock<PIPE_V>(faulty ? 28 : 27);  // here
}

KERNEL(passes_queue_through_vector_pipe) {
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, 32);
  for (int tile = 0; tile < 2; ++tile) {
    auto values = queue.AllocTensor<float>();
    DataCopy(values, x[tile * 8], 8);
    queue.EnQue<TPosition::VECIN, TPosition::VECCALC>(values);
    values = queue.DeQue<TPosition::VECIN, TPosition::VECCALC, float>();
    Adds(values, values, 1.0F, 8);
    faulty ? queue.EnQue(values) : queue.EnQue<TPosition::VECCALC, TPosition::VECOUT>(values);
    DataCopy(y[tile * 8], queue.DeQue<float>(), 8);  // here
    queue.FreeTensor(values);
    if (faulty) return;
  }
}

KERNEL(makes_many_queue_buffers) {
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBuffer(queue, 28, 32);
  for (int tile = 0; tile < 28; ++tile) queue.FreeTensor(queue.AllocTensor<float>());
  if (!faulty) pipe.Reset();
  pipe.InitBuffer(queue, 1, 32);  // here
}

KERNEL(dequeues_in_place) {
  TQue<TPosition::VECIN, 0> queue;
  pipe.InitBuffer(queue, 2, 32);
  LocalTensor<float> tiles[2];
  for (int tile = 0; tile < 2; ++tile) {
    queue.AllocTensor(tiles[tile]);
    DataCopy(tiles[tile], x[tile * 8], 8);
    queue.EnQue(tiles[tile]);
  }
  queue.DeQue(tiles[1]);
  y.SetValue(0, tiles[1].GetValue(0));
}

KERNEL(needs_data_barrier) {
  a.SetValue(0, 1);
  if (!faulty) DataSyncBarrier<MemDsbT::UB>();
  Abs(b, a, 1);  // here
}

KERNEL(overfills_pool) {
  TBufPool<TPosition::VECCALC> pool;
  TBuf<> first;
  pipe.InitBufPool(pool, 64);
  pool.InitBuffer(first, 32);
  if (!faulty) pool.Reset();
  pool.InitBuffer(first, 64);  // here
}

KERNEL(crowds_pool) {
  TBufPool<TPosition::VECCALC, 2> pool;
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBufPool(pool, 96);
  pool.InitBuffer(queue, faulty ? 3 : 2, 32);  // here
}

KERNEL(switches_pools_without_reset) {
  TBufPool<TPosition::VECCALC> first, second;
  TQue<TPosition::VECOUT, 1> queue;
  TBuf<> other;
  pipe.InitBufPool(first, 32);
  pipe.InitBufPool(second, 32, first);
  first.InitBuffer(queue, 1, 32);
  second.InitBuffer(other, 32);
  const auto out = queue.AllocTensor<float>();
  Duplicate(out, 1.0F, 8);
  queue.EnQue(out);
  DataCopy(y, queue.DeQue<float>(), 8);
  queue.FreeTensor(out);
  if (!faulty) first.Reset();
  Duplicate(other.Get<float>(), 2.0F, 8);  // here
}

KERNEL(overruns_allocated_tensor) {
  LocalMemAllocator<> allocator;
  const auto first = allocator.Alloc<float, 8>();
  allocator.Alloc<float>(8);
  Duplicate(first, 1.0F, faulty ? 9 : 8);  // here
}

KERNEL(loads_under_fill) {
  Fill(y, 8, 0);
  if (!faulty) sync();
  DataCopy(buffer(32), x, 8);  // here
}

KERNEL(fills_with_two_values) {
  Fill(y, 8, 1);
  Fill(y[8], 8, faulty ? 2 : 1);  // here
}

KERNEL(reads_element_after_free) {
  TQue<TPosition::VECIN, 1> queue;
  pipe.InitBuffer(queue, 1, 32);
  const auto in = queue.AllocTensor<float>();
  in.SetValue(0, 1);
  if (faulty) queue.FreeTensor(in);
  in.GetValue(0);  // here
}

KERNEL(computes_on_freed_buffers) {
  TQue<TPosition::VECIN, 1> inputs;
  TQue<TPosition::VECOUT, 1> outputs;
  pipe.InitBuffer(inputs, 1, 32);
  pipe.InitBuffer(outputs, 1, 32);
  const auto in = inputs.AllocTensor<float>();
  const auto out = outputs.AllocTensor<float>();
  inputs.FreeTensor(in);
  outputs.FreeTensor(out);
  Abs(a, faulty ? in : out, 8);
}

KERNEL(takes_address_of_unset_tensor) {
  const TBuf<> unset;
  auto* const pointer = reinterpret_cast<float*>(unset.Get<float>(8).GetPhyAddr());
  if (faulty) *pointer = 1;  // here
}

KERNEL(stores_same_values_twice) {
  load(a);
  DataCopy(y, a, 8);
  if (!faulty) PipeBarrier<PIPE_MTE3>();
  DataCopy(y, a, 8);  // here
}

KERNEL(loads_same_values_twice) {
  DataCopy(a, x, 16);
  if (!faulty) PipeBarrier<PIPE_MTE2>();
  DataCopy(a[8], x[8], 16);  // here
}

KERNEL(reads_padding) {
  DataCopy(a, x[kCount - (faulty ? 7 : 8)], 8);  // here
}

KERNEL(reads_past_padding) {
  DataCopy(a, x[kCount - 8], faulty ? 24 : 8);  // here
}

KERNEL(reads_padding_by_scalar) {
  x.GetValue(kCount - (faulty ? 0 : 1));  // here
}

KERNEL(uses_padding) {
  DataCopy(a, x[kCount - 7], 8);
  sync();
  DataCopyPad(y, a, DataCopyExtParams{1, faulty ? 32U : 28U, 0, 0, 0});
}

KERNEL(uses_filler_beside_padding) {
  DataCopyPad(a, x, DataCopyExtParams{1, 20, 0, 0, 0}, {false, 0, static_cast<uint8_t>(faulty ? 1 : 0), 0});
  sync();
  DataCopy(y, a, 8);  // here
}

KERNEL(pads_wide_elements) {
  const auto wide = a.ReinterpretCast<int64_t>();
  DataCopyPad(wide, x.ReinterpretCast<int64_t>(), DataCopyExtParams{1, 8, 0, 0, 0},
              {true, 0, 3, faulty ? 255 : -1});
  y.SetValue(0, static_cast<float>(wide.GetValue(1)));
}

KERNEL(goes_past_array) {
  int pair[2][2] = {{1, 2}, {3, 4}};
  volatile int index = 2;
  if (faulty) pair[0][index] = 5;
  y.SetValue(0, static_cast<float>(pair[0][index]));
}

KERNEL(cores_store_same_values) {
  load(a);
  DataCopy(y[core * (faulty ? 8 : 16)], a[core * 8], 16);  // here
}

KERNEL(flag_is_set_on_another_pipe) {
  load(a);
  if (core == 0) DataCopy(workspace, a, 8);
  faulty ? CrossCoreSetFlag<0, PIPE_V>(2) : CrossCoreSetFlag<0, PIPE_MTE3>(2);
  CrossCoreWaitFlag(2);
  if (core == 1) DataCopy(b, workspace, 8);  // here
}

KERNEL(flag_is_set_by_one_core) {
  if (core == 1 && faulty) return;
  CrossCoreSetFlag<0, PIPE_V>(2);
  CrossCoreWaitFlag(2);  // here
}

KERNEL(flag_is_left_set) {
  CrossCoreSetFlag<0, PIPE_V>(2);  // here
  if (!faulty) CrossCoreWaitFlag(2);
}

KERNEL(flag_is_set_too_often) {
  const int times = faulty ? 16 : 15;
  for (int time = 0; time < times; ++time) CrossCoreSetFlag<0, PIPE_V>(2);  // here
  for (int time = 0; time < times; ++time) CrossCoreWaitFlag(2);
}

KERNEL(overwrites_under_earlier_reader) {
  load(a);
  if (core == 0) DataCopy(y, a, 8);
  SyncAll();
  DataCopy(b, y, 8);
  faulty ? sync() : SyncAll();
  if (core == 1) DataCopy(y, a[8], 8);  // here
}

KERNEL(waits_for_another_event) {
  const auto counters = workspace.ReinterpretCast<int32_t>();
  Fill(counters, 32, 0);
  SyncAll();
  if (core == 0) IBWait(counters, b.ReinterpretCast<int32_t>(), 1, faulty ? 1 : 0);  // here
  load(a);
  DataCopy(y, a[core * 8], 8);
  if (core == 1) IBSet(counters, b.ReinterpretCast<int32_t>(), 1, 0);
}

KERNEL(blocks_skip_their_order) {
  auto counters = workspace.ReinterpretCast<int32_t>();
  auto scratch = b.ReinterpretCast<int32_t>();
  InitDetermineComputeWorkspace(counters, scratch);
  load(a);
  if (!faulty) WaitPreBlock(counters, scratch);
  DataCopy(y, a[core * 8], 8);  // here
  NotifyNextBlock(counters, scratch);
}

KERNEL(fills_block_with_first_element) {
  DataCopyPad(a, x[3], DataCopyExtParams{2, 24, 0, 0, 0}, DataCopyPadExtParams<float>{false, 0, 0, 0});
  sync();
  DataCopy(y, a, 16);
}

KERNEL(copies_slices) {
  const SliceInfo from[] = {{2, 20, 3, 1, 32}, {1, 3, 1, 1, 4}};
  const SliceInfo to[] = {{0, 15, 0, 1, 16}, {0, 1, 0, 1, 2}};
  DataCopy(a, x, to, from, 2);
  sync();
  for (int burst = 0; burst < 4; ++burst) y.SetValue(burst, a.GetValue(8 * burst));
}

KERNEL(copies_fractals) {
  DataCopy(a, x, Nd2NzParams{1, 2, 10, 0, 20, 2, 1, 1});
  load(b);
  DataCopy(workspace, b, Nz2NdParamsFull{1, 2, 32, 1, 4, 40, 1});
  sync();
  int next = 0;
  for (const int at : {8, 17, 18, 25}) y.SetValue(next++, a.GetValue(at));
  for (const int at : {16, 40, 56}) y.SetValue(next++, workspace.GetValue(at));
}

KERNEL(copies_through_pointers) {
  auto* const start = reinterpret_cast<float*>(a.GetPhyAddr());
  float* const input = reinterpret_cast<float**>(get_para_base())[0];
  DataCopyGM2UBImpl(start, input + 5, {1, 1, 0, 0});
  sync();
  DataCopyPadUB2GMImpl(y.GetPhyAddr(), start, DataCopyExtParams{1, 8, 0, 0, 0});
}

KERNEL(sums_nothing) {
  a.SetValue(0, 7);
  ReduceSum(a, b, b, 0);
  y.SetValue(0, a.GetValue(0));
}

KERNEL(describes_tensors) {
  const uint32_t dims[] = {2, 3};
  a.SetShapeInfo(ShapeInfo(2, dims));
  a.SetUserTag(7);
  LocalTensor<float> rest;
  PopStackBuffer<float, TPosition::LCM>(rest);
  const int64_t facts[] = {GetShapeSize(a.GetShapeInfo()),
                           a[8].GetUserTag(),
                           rest.GetSize(),
                           a.ReinterpretCast<int4b_t>()[64].GetSize(),
                           Std::get<1>(Std::make_tuple(1, 5)),
                           block_num};
  int next = 0;
  for (const int64_t fact : facts) y.SetValue(next++, static_cast<float>(fact));
}

KERNEL(leaves_variables_unset) {
  float sum;
  int32_t count;
  // NOLINTBEGIN(clang-analyzer-core.CallAndMessage)
  y.SetValue(0, sum);
  y.SetValue(1, static_cast<float>(count));
  // NOLINTEND(clang-analyzer-core.CallAndMessage)
}

namespace {

struct Affine {
  float scale;
  int32_t offset;
};

void by_value(const float* x, Affine affine, float* y) {
  y[0] = x[3] * affine.scale + static_cast<float>(affine.offset);
}

}  // namespace

OPVET_KERNEL_NAMED(takes_values, by_value)
