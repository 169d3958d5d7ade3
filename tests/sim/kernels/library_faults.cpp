// Faults in the use of the library's calls.

#include "fixture.h"

KERNEL(lends_tiny_scratch) {
  load(a);
  Sin(b, a, buffer<uint8_t>(faulty ? 64 : 768), kCount);  // here
}

KERNEL(lends_small_scratch) {
  load(a);
  Sin(b, a, buffer<uint8_t>(faulty ? 736 : 768), kCount);  // here
}

KERNEL(lends_a_source) {
  load(a);
  Sigmoid(b, a, faulty ? a.ReinterpretCast<uint8_t>() : buffer<uint8_t>(kBytes), kCount);  // here
}

KERNEL(keeps_data_in_scratch) {
  load(a);
  const auto kept = buffer(kBytes);
  load(kept);
  Sigmoid(b, a, (faulty ? kept : buffer(kBytes)).ReinterpretCast<uint8_t>(), kCount);
  y.SetValue(0, kept.GetValue(0));  // here
}

KERNEL(reads_reused_source) {
  load(a);
  (faulty ? Sin<float, true>(b, a, kCount) : Sin(b, a, kCount));
  y.SetValue(0, a.GetValue(0));  // here
}

KERNEL(reads_folded_source) {
  load(a);
  const uint32_t shape[] = {2, 128};
  using Pattern::Reduce::RA;
  (faulty ? ReduceSum<float, RA, true>(b, a, shape, true) : ReduceSum<float, RA>(b, a, shape, true));
  y.SetValue(0, a.GetValue(0));  // here
}

KERNEL(library_overruns) {
  load(a);
  Erfc(b[faulty ? 8 : 0], a, kCount);  // here
}

KERNEL(library_overtakes_load) {
  DataCopy(a, x, kCount);
  if (!faulty) sync();
  Power(b, a, 2.F, kCount);  // here
}

KERNEL(library_starts_inside_block) {
  load(a);
  Tanh(b, a[faulty ? 1 : 8], 8);  // here
}

KERNEL(takes_sine_of_integers) {
  load(a);
  if (faulty) Sin(b.ReinterpretCast<int32_t>(), a.ReinterpretCast<int32_t>(), 8);  // here
}

KERNEL(takes_sine_of_large_angle) {
  Duplicate(a, faulty ? 65505.F : 65504.F, 8);
  Sin(b, a, 8);  // here
}

KERNEL(broadcasts_wrong_shape) {
  load(a);
  const uint32_t to[] = {4, 8}, from[] = {faulty ? 3U : 4U, 1};
  Broadcast<float, 2, 1>(b, a, to, from);  // here
}

KERNEL(broadcasts_wrong_axis) {
  load(a);
  const uint32_t to[] = {4, 8}, from[] = {faulty ? 1U : 4U, faulty ? 8U : 1U};
  Broadcast<float, 2, 1>(b, a, to, from);  // here
}

KERNEL(broadcasts_ragged_rows) {
  load(a);
  const uint32_t length = faulty ? 7 : 8, to[] = {4, length}, from[] = {1, length};
  Broadcast<float, 2, 0>(b, a, to, from);  // here
}

KERNEL(sums_overlapping_rows) {
  load(a);
  Sum(b, a, {2, 8, faulty ? 9U : 8U});  // here
}

KERNEL(sums_ragged_rows) {
  load(a);
  Sum(b, a, {2, faulty ? 9U : 16U, 9});  // here
}

KERNEL(softmax_counts_padding) {
  Duplicate(a, 1.F, 5);
  SoftMax(b, a, SoftMaxTiling(), {1, 8, 1, faulty ? 8U : 5U});
  y.SetValue(0, b.GetValue(0));  // here
}

KERNEL(softmax_overruns_statistics) {
  load(a);
  SoftMax(b, buffer(faulty ? 32 : 128), buffer(128), a, SoftMaxTiling(), {4, 8, 4, 8});  // here
}

KERNEL(normalizes_by_unset_gamma) {
  load(a);
  const auto gamma = faulty ? buffer(32) : a;
  Normalize(b, buffer(32), a, a, a, gamma, a, 1.F, {1, 8, 8});
  y.SetValue(0, b.GetValue(0));  // here
}

KERNEL(dequantizes_past_scales) {
  load(a);
  AscendDequant(b, a.ReinterpretCast<int32_t>(), a[faulty ? 248 : 240], DequantParams{2, 16, 16});  // here
}

KERNEL(selects_by_unset_bytes) {
  load(a);
  const auto mask = (faulty ? buffer(32) : a).ReinterpretCast<uint8_t>();
  SelectWithBytesMask(b, a, 0.F, mask, buffer<uint8_t>(kBytes), {1, 32, 32});
  y.SetValue(0, b.GetValue(0));  // here
}

KERNEL(wants_too_many_best) {
  load(a);
  TopK(b, buffer<int32_t>(256), a, {}, {}, faulty ? 33 : 32, {}, {1, 32, 32});  // here
}

KERNEL(ranks_ragged_rows) {
  load(a);
  TopK(b, buffer<int32_t>(256), a, {}, {}, 1, {}, {1, faulty ? 40 : 64, 40});  // here
}

#if __NPU_ARCH__ == 3510

KERNEL(sorts_with_small_scratch) {
  load(a);
  Sort(b, a, buffer<uint8_t>(faulty ? 832 : 864), 32);  // here
}

KERNEL(sorts_unset_key) {
  Duplicate(a, 1.F, 31);
  Sort(b, a, faulty ? 32 : 31);
  y.SetValue(0, b.GetValue(0));  // here
}

KERNEL(merges_ragged_count) {
  static constexpr SortConfig kMerging = {SortType::MERGE_SORT};
  load(a);
  Sort<float, false, kMerging>(b, a, faulty ? 33 : 32);  // here
}

KERNEL(draws_ragged_rows) {
  PhiloxRandom(a, {}, {}, {8, 2, faulty ? 6U : 4U});  // here
}

KERNEL(draws_with_odd_rounds) {
  (faulty ? PhiloxRandom<8>(a, {}, {}, 4) : PhiloxRandom<7>(a, {}, {}, 4));  // here
}

#endif

KERNEL(pads_past_the_block) {
  load(a);
  Pad(b, a, {faulty, 1, 0}, PadTiling{8, 7, 7});  // here
}

KERNEL(unpads_ragged_rows) {
  load(a);
  UnPad(b, a, {0, 1}, UnPadTiling{2, faulty ? 9U : 8U});  // here
}

constexpr TransDataConfig kFromBlocks = {DataFormat::NDC1HWC0, DataFormat::NCDHW};
using FromBlocks = TransDataParams<Layout<Shape<int, int, int, int, int, int>, Stride<>>,
                                   Layout<Shape<int, int, int, int, int>, Stride<>>>;

KERNEL(converts_to_another_shape) {
  load(a);
  const FromBlocks layouts = {MakeShape(1, 1, 1, 1, 3, 16), MakeShape(1, 2, 1, 1, faulty ? 4 : 3)};
  TransData<kFromBlocks>(b.ReinterpretCast<half>(), a.ReinterpretCast<half>(), layouts);  // here
}

KERNEL(reads_the_end_of_a_plane) {
  load(a);
  const FromBlocks layouts = {MakeShape(1, 1, 1, 1, 2, 16), MakeShape(1, 2, 1, 1, 2)};
  TransData<kFromBlocks>(b.ReinterpretCast<half>(), a.ReinterpretCast<half>(), layouts);
  y.SetValue(0, b.GetValue(faulty ? 1 : 0));  // here
}
