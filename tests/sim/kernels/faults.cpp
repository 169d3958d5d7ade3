// One kernel per detector. "// here" marks the line that its report must name.

#include "fixture.h"

// ---- Bounds

KERNEL(overruns_into_neighbour) {
  load(a);
  Duplicate(a[kCount - 8], 1.0F, faulty ? 9 : 8);  // here
  store(a);
}

KERNEL(reads_past_buffer) {
  load(a);
  load(b);
  Adds(b, a[8], 0.0F, faulty ? kCount : kCount - 8);  // here
  store(b);
}

KERNEL(leaves_ub) {
  load(a);
  a.SetValue(faulty ? 1 << 20 : 0, 1.0F);  // here
  store(a);
}

KERNEL(padding_overruns_buffer) {
  load(a);
  const uint8_t right = faulty ? 2 : 1;
  DataCopyPad(a[kCount - 8], x, DataCopyExtParams{1, 28, 0, 0, 0}, {true, 0, right, 0});  // here
  store(a);
}

KERNEL(part_outside_buffer) {
  TBuf<> small;
  pipe.InitBuffer(small, 64);
  small.GetWithOffset<float>(faulty ? 9 : 8, 32);  // here
}

KERNEL(uses_unset_tensor) {
  Duplicate(faulty ? LocalTensor<float>() : a, 0.0F, 8);  // here
}

KERNEL(reads_past_input) {
  DataCopy(a, x[faulty ? 9 : 0], kCount);  // here
}

KERNEL(writes_before_output) {
  load(a);
  DataCopy(y[faulty ? -8 : 0], a, 8);  // here
}

KERNEL(writes_input) {
  load(a);
  DataCopy(faulty ? x : y, a, 8);  // here
}

KERNEL(pointer_past_output) {
  y.GetPhyAddr()[faulty ? kCount : kCount - 1] = 1;  // here
}

KERNEL(pointer_into_neighbour) {
  auto* values = reinterpret_cast<float*>(a.GetPhyAddr());
  values[faulty ? kCount : kCount - 1] = 1;  // here
}

KERNEL(uses_null_tensor) {
  GlobalTensor<float> absent;
  absent.SetGlobalBuffer(nullptr);
  DataCopy(a, faulty ? absent : x, 8);  // here
}

KERNEL(overruns_workspace) {
  workspace.SetGlobalBuffer(reinterpret_cast<float*>(GetUserWorkspace(nullptr)));
  workspace.SetValue(faulty ? kCount : kCount - 1, 1);  // here
}

KERNEL(counts_on_reserve) {
  workspace.SetValue(faulty ? kCount : kCount - 1, 1);  // here
}

KERNEL(indexes_past_array) {
  int dims[4] = {};
  dims[faulty ? 4 : 3] = 1;  // here
}

KERNEL(allocates_too_much) {
  TBuf<> rest;
  pipe.InitBuffer(rest, 196608 - 2 * kBytes + (faulty ? 1 : 0));  // here
}

KERNEL(leaves_select_no_room) {
  const auto bits = buffer<uint8_t>(196608 - 2 * kBytes - 8192 + (faulty ? 32 : 0));
  load(a);
  Compares(bits, a, 1.0F, CMPMODE::LT, kCount);
  Select(b, bits, a, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, kCount);  // here
}

KERNEL(leaves_library_no_room) {
  buffer(196608 - 2 * kBytes - (faulty ? 0 : 768));
  load(a);
  Sin(b, a, kCount);  // here
}

KERNEL(makes_too_many_buffers) {
  TBuf<> more;
  for (int made = 2; made < (faulty ? 65 : 64); ++made) pipe.InitBuffer(more, 32);  // here
}

KERNEL(reduces_with_small_scratch) {
  const auto big = buffer(4 * kBytes);
  const auto scratch = buffer(faulty ? 96 : 128);
  Duplicate(big, 1.0F, 4 * kCount);
  ReduceMax(a, big, scratch, 4 * kCount);  // here
}

KERNEL(nddma_overruns_buffer) {
  NdDmaParams<float, 2> params = {{{1, 0}, {1, 8}, {8, faulty ? 33U : 32U}}, 0};
  DataCopy(a, x, params);  // here
}

// ---- Alignment and limits

KERNEL(misaligned_vector) {
  Duplicate(a[faulty ? 4 : 8], 0.0F, 8);  // here
}

KERNEL(misaligned_load) {
  DataCopyPad(a[faulty ? 1 : 0], x[1], DataCopyExtParams{1, 4, 0, 0, 0}, {});  // here
}

KERNEL(misaligned_global) {
  GlobalTensor<float> shifted;
  shifted.SetGlobalBuffer(reinterpret_cast<float*>(x.view.address + (faulty ? 2 : 4)));
  DataCopy(a, shifted, 8);  // here
}

KERNEL(splits_an_element) {
  DataCopyPad(a, x, DataCopyExtParams{1, faulty ? 6U : 8U, 0, 0, 0}, {});  // here
}

KERNEL(too_many_repeats) {
  Duplicate(a, 0.0F, 64, faulty ? 256 : 255, 1, 0);  // here
}

KERNEL(too_many_bursts) {
  const auto big = buffer<uint8_t>(4096 * 32);
  const uint16_t count = faulty ? 4096 : 4095;
  DataCopy(big, big, DataCopyParams(count, 1, 0, 0));  // here
}

KERNEL(too_much_padding) {
  const DataCopyPadExtParams<float> padding(true, faulty ? 9 : 8, 0, 0);
  DataCopyPad(a, x, DataCopyExtParams{1, 4, 0, 0, 0}, padding);  // here
}

KERNEL(casts_with_no_mode) {
  load(a);
  Cast(b.ReinterpretCast<int32_t>(), a, faulty ? RoundMode::CAST_NONE : RoundMode::CAST_RINT, 8);  // here
}

KERNEL(casts_between_unlisted_types) {
  load(a);
  if (faulty) Cast(b.ReinterpretCast<int8_t>(), a, RoundMode::CAST_RINT, 8);  // here
}

KERNEL(widens_in_place) {
  load(a);
  Cast(faulty ? a : b, a.ReinterpretCast<half>(), RoundMode::CAST_NONE, kCount);  // here
  Cast(b.ReinterpretCast<half>(), b, RoundMode::CAST_NONE, kCount);
}

KERNEL(calls_library_in_place) {
  load(a);
  Sin(faulty ? a : b, a, kCount);  // here
}

KERNEL(compares_part_of_a_repeat) {
  load(a);
  Compares(b.ReinterpretCast<uint8_t>(), a, 0.0F, CMPMODE::EQ, faulty ? 100 : 128);  // here
}

KERNEL(overflows) {
  const int64_t size = INT64_MAX - (faulty ? 0 : 7);
  a.SetValue(0, (size + 7) / 8);  // here
}

KERNEL(divides_by_zero) {
  const int64_t quotient = kCount / (faulty ? core : 1);  // here
  y.SetValue(0, static_cast<float>(quotient));
}

// Only one remainder would change what is stored.
KERNEL(takes_a_remainder_by_zero) {
  const int32_t rest = kCount % static_cast<int32_t>(core);
  y.SetValue(0, rest == 5 ? 1 : 2);
}

KERNEL(copies_too_many_counts) {
  SetMaskCount();
  SetVectorMask<float>(0, faulty ? 400 : 8);
  load(a);
  Copy<float, false>(b, a, MASK_PLACEHOLDER, 255, {1, 1, 0, 0});  // here
}

KERNEL(adds_partly_defined_masks) {
  const LocalTensor<uint8_t> mask = buffer<uint8_t>(32);
  const LocalTensor<int32_t> words = mask.ReinterpretCast<int32_t>();
  mask.SetValue(faulty ? 0 : 1, 1);
  mask.SetValue(faulty ? 2 : 0, 1);
  Add(words, words, words, 1);
  mask.GetValue(faulty ? 2 : 1);  // here
}

KERNEL(asserts) {
  ascendc_assert(!faulty, "not allowed");  // here
}

// ---- Undefined bytes

KERNEL(stores_undefined_tail) {
  DataCopyPad(a, x, DataCopyExtParams{1, kBytes - 4, 0, 0, 0}, {false, 0, 1, 0});
  sync();
  Exp(b, a, kCount);
  sync();
  DataCopyPad(y, b, DataCopyExtParams(1, faulty ? kBytes : kBytes - 4, 0, 0, 0));  // here
}

KERNEL(keeps_undefined_store) {
  DataCopy(y, b, 8);  // here
  load(a);
  if (!faulty) store(a);
}

KERNEL(sums_undefined_tail) {
  DataCopy(a, x, 8);
  sync();
  ReduceSum(b, a, b[8], faulty ? 9 : 8);
  y.SetValue(0, b.GetValue(0));  // here
}

KERNEL(selects_by_undefined_bit) {
  const auto bits = buffer<uint16_t>(32);
  Duplicate(a, 1.0F, 3);
  Compares(bits, a, 0.0F, CMPMODE::GT, 64);
  Not(bits, bits, 4);
  And(bits, bits, bits, 4);
  Duplicate(a, 1.0F, 64);
  Select(b, bits, a, 2.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64);
  b.GetValue(faulty ? 3 : 2);  // here
}

KERNEL(zeroes_by_multiplying) {
  const auto integers = a.ReinterpretCast<int32_t>();
  Muls(integers, integers, 0, 8);
  Muls(b, b, 0.0F, 8);
  (faulty ? b : a).GetValue(0);  // here
}

KERNEL(zeroes_by_subtracting) {
  const auto integers = a.ReinterpretCast<int32_t>();
  Sub(integers, integers, integers, 8);
  Sub(b, b, b, 8);
  (faulty ? b : a).GetValue(0);  // here
}

KERNEL(reads_undefined_reference) {
  a(0) = 1;
  y.SetValue(0, a(faulty ? 1 : 0));  // here
}

KERNEL(gathers_by_undefined_offset) {
  const auto offsets = buffer<uint32_t>(32);
  load(a);
  Duplicate(offsets, 4, faulty ? 7 : 8);
  Gather(b, a, offsets, 0, 8);  // here
}

KERNEL(reads_unwritten_workspace) {
  workspace.SetValue(0, 1);
  workspace.GetValue(faulty ? 1 : 0);  // here
}

KERNEL(adds_to_uncleared_output) {
  if (!faulty) InitGlobalMemory(y, kCount, 0);
  load(a);
  SetAtomicAdd<float>();
  DataCopy(y, a, kCount);  // here
  SetAtomicNone();
}

// ---- Pipes

template <HardEvent Event>
void pass(bool wanted = true) {
  if (!wanted) return;
  SetFlag<Event>(EVENT_ID0);
  WaitFlag<Event>(EVENT_ID0);
}

KERNEL(computes_before_load) {
  DataCopy(a, x, kCount);
  pass<HardEvent::MTE2_V>(!faulty);
  Abs(b, a, kCount);  // here
}

KERNEL(reloads_before_store) {
  load(a);
  DataCopy(y, a, kCount);
  pass<HardEvent::MTE3_V>();
  pass<HardEvent::V_MTE2>(!faulty);
  DataCopy(a, x, kCount);  // here
}

KERNEL(sets_flag_too_early) {
  if (faulty) SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID1);
  DataCopy(a, x, kCount);
  if (!faulty) SetFlag<HardEvent::MTE2_MTE3>(EVENT_ID1);
  WaitFlag<HardEvent::MTE2_MTE3>(EVENT_ID1);
  DataCopy(y, a, kCount);  // here
}

KERNEL(stores_twice) {
  load(a);
  DataCopy(y, a, 16);
  if (!faulty) PipeBarrier<PIPE_MTE3>();
  DataCopy(y[15], a, 16);  // here
}

KERNEL(reads_workspace_too_soon) {
  load(a);
  DataCopy(workspace, a, 8);
  pass<HardEvent::MTE3_MTE2>(!faulty);
  DataCopy(b, workspace, 8);  // here
}

KERNEL(stores_under_cached_line) {
  load(a);
  y.SetValue(0, 1);
  if (!faulty) DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(y);
  sync();
  DataCopy(y, a, 8);  // here
}

KERNEL(needs_vector_barrier) {
  Duplicate(a, 1.0F, 8);
  if (!faulty) PipeBarrier<PIPE_V>();
  Abs(b, a, 8);  // here
}

KERNEL(needs_scalar_wait) {
  DataCopy(a, x, 8);
  pass<HardEvent::MTE2_S>(!faulty);
  a.GetValue(0);  // here
}

KERNEL(needs_scalar_signal) {
  a.SetValue(0, 1);
  pass<HardEvent::S_MTE3>(!faulty);
  DataCopyPad(y, a, DataCopyExtParams{1, 4, 0, 0, 0});  // here
}

KERNEL(reads_through_pointer) {
  DataCopy(a, x, 8);
  pass<HardEvent::MTE2_S>(!faulty);
  const auto* first = reinterpret_cast<float*>(a.GetPhyAddr());
  y.SetValue(0, *first);  // here
}

KERNEL(sets_flag_twice) {
  SetFlag<HardEvent::V_S>(EVENT_ID0);
  SetFlag<HardEvent::V_S>(faulty ? EVENT_ID0 : EVENT_ID1);  // here
  WaitFlag<HardEvent::V_S>(EVENT_ID0);
  if (!faulty) WaitFlag<HardEvent::V_S>(EVENT_ID1);
}

KERNEL(waits_for_nothing) {
  SetFlag<HardEvent::V_S>(EVENT_ID0);
  WaitFlag<HardEvent::V_S>(faulty ? EVENT_ID1 : EVENT_ID0);  // here
}

KERNEL(leaves_flag_set) {
  SetFlag<HardEvent::V_S>(EVENT_ID0);  // here
  if (!faulty) WaitFlag<HardEvent::V_S>(EVENT_ID0);
}

// ---- Queues

KERNEL(stores_from_input_queue) {
  TQue<TPosition::VECIN, 1> input;
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> bound;
  pipe.InitBuffer(input, 1, kBytes);
  pipe.InitBuffer(bound, 1, kBytes);
  const auto tile = faulty ? input.AllocTensor<float>() : bound.AllocTensor<float>();
  DataCopy(tile, x, kCount);
  faulty ? input.EnQue(tile) : bound.EnQue(tile);
  DataCopy(y, faulty ? input.DeQue<float>() : bound.DeQue<float>(), kCount);  // here
}

struct Queued : TQue<TPosition::VECIN, 1> {
  explicit Queued(TPipe& pipe, uint8_t buffers = 1) {
    pipe.InitBuffer(*this, buffers, kBytes);
    tile = AllocTensor<float>();
  }
  LocalTensor<float> tile;
};

KERNEL(forgets_to_free) {
  Queued queue(pipe);
  if (!faulty) queue.FreeTensor(queue.tile);
  queue.AllocTensor<float>();  // here
}

KERNEL(overfills_queue) {
  Queued queue(pipe, 2);
  queue.EnQue(queue.tile);
  if (!faulty) queue.DeQue<float>();
  queue.EnQue(queue.AllocTensor<float>());  // here
}

KERNEL(dequeues_nothing) {
  Queued queue(pipe);
  if (!faulty) queue.EnQue(queue.tile);
  queue.DeQue<float>();  // here
}

KERNEL(frees_twice) {
  Queued queue(pipe);
  if (faulty) queue.FreeTensor(queue.tile);
  queue.FreeTensor(queue.tile);  // here
}

KERNEL(frees_enqueued_buffer) {
  Queued queue(pipe);
  queue.EnQue(queue.tile);
  queue.FreeTensor(queue.tile);
  if (faulty) queue.EnQue(queue.AllocTensor<float>());
}

KERNEL(frees_anothers_tensor) {
  Queued queue(pipe);
  queue.FreeTensor(faulty ? a : queue.tile);  // here
}

KERNEL(uses_after_free) {
  Queued queue(pipe);
  if (faulty) queue.FreeTensor(queue.tile);
  Duplicate(queue.tile, 0.0F, 8);  // here
}

KERNEL(runs_out_of_event_ids) {
  TQue<TPosition::VECOUT, 1> first, second;
  pipe.InitBuffer(first, 8, 32);
  pipe.InitBuffer(second, 1, 32);
  for (int tile = 0; tile < 8; ++tile) first.FreeTensor(first.AllocTensor<float>());
  if (!faulty) first.FreeAllEvent();
  second.FreeTensor(second.AllocTensor<float>());  // here
}

// ---- The launch

KERNEL(skips_an_element) {
  load(a);
  DataCopyPad(y, a, DataCopyExtParams{1, 40, 0, 0, 0});
  DataCopyPad(y[faulty ? 11 : 10], a, DataCopyExtParams(1, kBytes - (faulty ? 44 : 40), 0, 0, 0));
}

KERNEL(polls_another_core) {
  workspace.SetValue(0, 0);
  while (workspace.GetValue(0) == 0) continue;
}

struct Tiling {
  int64_t first;
  int64_t second;
};

void keyed(GM_ADDR /*x*/, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(Tiling);
  GET_TILING_DATA(data, tiling);
  if (TILING_KEY_IS(7)) reinterpret_cast<float*>(y)[0] = static_cast<float>(data.second);
}
OPVET_KERNEL_NAMED(takes_key_7, keyed)

void short_of_arguments(GM_ADDR /*x*/, GM_ADDR /*y*/) {}
OPVET_KERNEL_NAMED(takes_two_arguments, short_of_arguments)
