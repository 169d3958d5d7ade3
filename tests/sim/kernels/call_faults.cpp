// Faults in the use of the calls that reduce, select, index, rearrange or sort.

#include "fixture.h"

KERNEL(reduces_blocks_to_odd_place) {
  load(a);
  BlockReduceMax(b[faulty ? 4 : 8], a, 1, 64, 1, 1, 8);  // here
}

KERNEL(reduces_half_blocks_to_odd_place) {
  load(a);
  const auto sums = b.ReinterpretCast<half>();
  BlockReduceSum(sums[faulty ? 4 : 8], a.ReinterpretCast<half>(), 1, 128, 1, 1, 8);  // here
}

KERNEL(reduces_pairs_to_odd_place) {
  load(a);
  PairReduceSum(b[faulty ? 4 : 8], a, 1, 64, 1, 1, 8);  // here
}

KERNEL(reduces_with_index_to_odd_place) {
  load(a);
  const auto order = faulty ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE;
  WholeReduceMax(b[1], a, 64, 1, 1, 1, 8, order);  // here
}

KERNEL(finds_index_with_small_scratch) {
  load(a);
  ReduceMax(b, a, buffer(32), kCount, faulty);  // here
}

KERNEL(asks_for_sum_too_early) {
  load(a);
  if (!faulty) ReduceSum(b, a, b, 8);
  GetAccVal<float>();  // here
}

KERNEL(sets_register_from_odd_place) {
  load(a);
  SetCmpMask(a[faulty ? 2 : 4]);  // here
}

KERNEL(selects_by_unset_register) {
  load(a);
  if (!faulty) SetCmpMask(a);
  Select(b, a.ReinterpretCast<uint8_t>(), a, 1, {});  // here
}

KERNEL(keeps_data_where_select_works) {
  const auto bits = buffer<uint8_t>(196608 - 2 * kBytes - 8192);
  const auto kept = buffer(kBytes);
  load(a);
  load(kept);
  Compares(bits, a, 1.0F, CMPMODE::LT, kCount);
  Select(b, bits, a, 0.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, kCount);
  y.SetValue(0, kept.GetValue(faulty ? 31 : 32));
}

KERNEL(gathers_split_block) {
  load(a);
  const auto offsets = buffer<uint32_t>(256);
  Duplicate(offsets, faulty ? 4U : 32U, 8);
  Gatherb(b, a, offsets, 1, {});  // here
}

KERNEL(scatters_on_910b) {
  if (faulty) Scatter(b, a, buffer<uint32_t>(32), 0, 8);  // here
}

KERNEL(picks_by_no_pattern) {
  load(a);
  uint64_t kept = 0;
  GatherMask(b, a, faulty ? 8 : 7, false, 0, {1, 1, 8, 0}, kept);  // here
}

KERNEL(picks_too_many) {
  load(a);
  uint64_t kept = 0;
  GatherMask(buffer(64), a, faulty ? 1 : 3, false, 0, {1, 1, 8, 0}, kept);  // here
}

KERNEL(picks_by_unset_bits) {
  load(a);
  const auto bits = (faulty ? buffer(32) : a).ReinterpretCast<uint32_t>();
  uint64_t kept = 0;
  GatherMask(b, a, bits, false, 0, {1, 1, 8, 0}, kept);  // here
}

KERNEL(strides_a_lone_transposition) {
  load(a);
  uint64_t to[16];
  uint64_t from[16];
  for (int at = 0; at < 16; ++at) {
    to[at] = b[128 + 8 * at].GetPhyAddr();
    from[at] = a[8 * at].GetPhyAddr();
  }
  TransDataTo5HD<float>(to, from, {false, false, 1, faulty, 0});  // here
}

KERNEL(transposes_from_unset_list) {
  load(a);
  const auto list = buffer<uint64_t>(128);
  for (int at = 0; at < (faulty ? 15 : 16); ++at) list.SetValue(at, a[8 * at].GetPhyAddr());
  TransDataTo5HD<float>(list, list, {});  // here
}

KERNEL(transposes_wide_square) {
  load(a);
  (faulty ? Transpose(b, a) : Transpose(b.ReinterpretCast<half>(), a.ReinterpretCast<half>()));  // here
}

KERNEL(moves_ragged_channels) {
  load(a);
  const uint16_t pixels = faulty ? 7 : 8;
  Transpose(b, a, buffer<uint8_t>(2048), {1, 2, 1, pixels, TransposeType::TRANSPOSE_NCHW2NHWC});  // here
}

KERNEL(moves_channels_with_small_scratch) {
  load(a);
  const auto scratch = buffer<uint8_t>(faulty ? 2016 : 2048);
  Transpose(b, a, scratch, {1, 2, 1, 8, TransposeType::TRANSPOSE_NCHW2NHWC});  // here
}

KERNEL(sorts_unset_padding) {
  Duplicate(a, 1.F, faulty ? 31 : 32);
  Sort32(b, a, buffer<uint32_t>(128), 1);
  y.SetValue(0, b.GetValue(0));  // here
}

KERNEL(sorts_into_scores_room) {
  load(a);
  Sort32(buffer(faulty ? 128 : 256), a, a.ReinterpretCast<uint32_t>(), 1);  // here
}

KERNEL(merges_one_list) {
  load(a);
  const uint16_t lengths[] = {8, 8, 0, 0};
  MrgSort(b, {a, a[16], {}, {}}, {lengths, false, static_cast<uint16_t>(faulty ? 1 : 3), 1});  // here
}

KERNEL(merges_from_odd_place) {
  load(a);
  const uint16_t lengths[] = {8, 8, 0, 0};
  MrgSort(b, {a, a[faulty ? 17 : 18], {}, {}}, {lengths, false, 3, 1});  // here
}

KERNEL(merges_in_place) {
  load(a);
  const uint16_t lengths[] = {8, 8, 0, 0};
  MrgSort(a[faulty ? 24 : 32], {a, a[16], {}, {}}, {lengths, false, 3, 1});  // here
}

KERNEL(merges_unset_list) {
  load(a);
  const uint16_t lengths[] = {8, 8, 0, 0};
  MrgSort(b, {a, faulty ? buffer(64) : a, {}, {}}, {lengths, false, 3, 1});
  y.SetValue(0, b.GetValue(0));  // here
}

KERNEL(merges_long_list) {
  const auto list = buffer(32768);
  const uint16_t lengths[] = {static_cast<uint16_t>(faulty ? 4096 : 4095), 0, 0, 0};
  MrgSort(buffer(32768), {list, list, {}, {}}, {lengths, false, 3, 1});  // here
}

KERNEL(reads_reductions_at_once) {
  load(a);
  ReduceSum(b, a, buffer(32), 8);
  y.SetValue(0, b.GetValue(0));
  (faulty ? WholeReduceMax(b[8], a, 8, 1, 1, 1, 8) : ReduceMax(b[8], a, buffer(32), 8));
  y.SetValue(1, b.GetValue(8));  // here
}

#if __NPU_ARCH__ == 3510

KERNEL(sums_with_small_scratch_on_950) {
  const auto from = buffer(4096);
  ReduceSum(b, from, buffer(32), faulty ? 1024 : 512);  // here
}

KERNEL(gathers_bytes_too_far) {
  const auto offsets = buffer<uint32_t>(256);
  Duplicate(offsets, faulty ? 65536U : 65535U, 1);
  Gather(b.ReinterpretCast<uint8_t>(), buffer<uint8_t>(70000), offsets, 0, 1);  // here
}

KERNEL(scatters_past_buffer) {
  load(a);
  const auto offsets = buffer<uint32_t>(256);
  Duplicate(offsets, faulty ? 1024U : 1020U, 1);
  Scatter(b, a, offsets, 0, 1);  // here
}

KERNEL(scatters_to_one_place) {
  load(a);
  if (!faulty) Duplicate(a, 1.F, 8);
  const auto offsets = buffer<uint32_t>(256);
  Duplicate(offsets, 0U, 8);
  Scatter(b, a, offsets, 0, 8);  // here
}

KERNEL(interleaves_odd_count) {
  load(a);
  Interleave(b, b[64], a, a[64], faulty ? 9 : 10);  // here
}

#endif
