// Kernels whose results the host compares with figures worked out from the API's documents.

#include <initializer_list>

#include "fixture.h"

namespace {

// Appends values of any type to y.
struct Results {
  template <typename T>
  void add(const LocalTensor<T>& tensor, int count, int step = 1) {
    for (int at = 0; at < count; ++at) y.SetValue(next++, static_cast<float>(tensor.GetValue(at * step)));
  }

  GlobalTensor<float> y;
  int next = 0;
};

template <typename T>
LocalTensor<T> holding(Fixture& fixture, std::initializer_list<T> values) {
  const auto tensor = fixture.buffer<T>(256);
  Duplicate(tensor, T(0), 256 / sizeof(T));
  int at = 0;
  for (const T value : values) tensor.SetValue(at++, value);
  return tensor;
}

}  // namespace

KERNEL(pipelined_square) {
  constexpr int kTile = 32;
  TQue<TPosition::VECIN, 2> input;
  TQue<TPosition::VECOUT, 2> output;
  pipe.InitBuffer(input, 2, kTile * sizeof(float));
  pipe.InitBuffer(output, 2, kTile * sizeof(float));
  for (int64_t start = core * kTile; start < kCount; start += GetBlockNum() * kTile) {
    auto tile = input.AllocTensor<float>();
    DataCopy(tile, x[start], kTile);
    input.EnQue(tile);
    tile = input.DeQue<float>();
    auto squares = output.AllocTensor<float>();
    Mul(squares, tile, tile, kTile);
    input.FreeTensor(tile);
    output.EnQue(squares);
    squares = output.DeQue<float>();
    DataCopy(y[start], squares, kTile);
    output.FreeTensor(squares);
  }
}

KERNEL(strided_copies) {
  Results results = {y};
  DataCopy(a, x, DataCopyParams{2, 1, 2, 1});
  results.add(a, 2, 16);
  Duplicate(b, -1.0F, 24);
  sync();
  DataCopy(b, x, 15);
  results.add(b[7], 2);
  sync();
  DataCopyPad(a, x[1], DataCopyExtParams{2, 8, 4, 0, 0}, {true, 1, 1, 9});
  results.add(a, 4);
  results.add(a[7], 4);
  sync();
  DataCopyPad(workspace, a, DataCopyExtParams{2, 8, 0, 4, 0});
  sync();
  y.SetValue(results.next, workspace.GetValue(4));
}

KERNEL(copies_of_950) {
  Results results = {y};
  DataCopy(a, x, NdDmaParams<float, 2>{{{1, 3}, {2, 1}, {3, 2}}, 0});
  results.add(a, 6);
  DataCopy(a, x[1], NdDmaParams<float, 2>{{{1, 0}, {1, 3}, {2, 2}, {1, 0}}, 9});
  results.add(a, 6);
  static constexpr NdDmaConfig kNearest = {true};
  DataCopy<float, 1, kNearest>(a, x[1], {{{1}, {1}, {2}, {1}, {1}}, 0});
  results.add(a, 4);
  DataCopyPad<float, PaddingMode::Compact>(a, x, DataCopyExtParams{2, 8, 8, 0, 0}, {});
  results.add(a, 4);
  SetLoopModePara({2, 2, 40, 32, 400, 64}, DataCopyMVType::OUT_TO_UB);
  DataCopyPad(a, x, DataCopyExtParams{1, 4, 0, 0, 0}, {});
  ResetLoopModePara(DataCopyMVType::OUT_TO_UB);
  results.add(a, 4, 8);
}

KERNEL(padded_copies_of_950) {
  Results results = {y};
  DataCopyPad(a, x, DataCopyExtParams{1, 0, 0, 0, 0}, {});
  DataCopyPad<float, PaddingMode::Compact>(a, x, DataCopyExtParams{2, 8, 0, 0, 0}, {true, 0, 0, -1});
  results.add(a[3], 2);
  DataCopyPad(a, x, DataCopyExtParams{1, 8, 0, 0, 0}, {true, 0, 0, -2});
  results.add(a[1], 2);
  const auto big = buffer(4096 * 32);
  DataCopyPad(big, x[7], DataCopyExtParams{4096, 4, -4, 0, 0}, {});
  results.add(big[4095 * 8], 1);
}

KERNEL(masks_and_repeats) {
  Results results = {y};
  load(a);
  Duplicate(b, -1.0F, kCount);
  uint64_t bits[2] = {0b101, 0};
  Adds(b, a, 0.5F, bits, 2, {1, 1, 1, 8});
  results.add(b, 3);
  results.add(b[8], 3);
  Muls(b, a, 1.0F, 16, 1, {1, 3, 8, 8});
  results.add(b[7], 2);
  Duplicate(b, 0.0F, 64);
  Add(b, a, b, 64, 4, {1, 1, 1, 0, 8, 0});
  results.add(b, 2);
  SetMaskCount();
  SetVectorMask<float, MaskMode::COUNTER>(70);
  Adds<float, false>(b, a, 1.0F, MASK_PLACEHOLDER, 1, {});
  results.add(b[69], 2);
  Copy<float, false>(b, a, MASK_PLACEHOLDER, 2, {1, 1, 10, 0});
  SetMaskNorm();
  results.add(b[69], 2);
  results.add(b[149], 1);
}

KERNEL(rounding_to_integers) {
  Results results = {y};
  const auto values = holding<float>(*this, {2.5, -2.5, 1.25, 1e9});
  const auto integers = b.ReinterpretCast<int16_t>();
  for (const RoundMode mode : {RoundMode::CAST_RINT, RoundMode::CAST_FLOOR, RoundMode::CAST_CEIL,
                               RoundMode::CAST_ROUND, RoundMode::CAST_TRUNC}) {
    Cast(integers, values, mode, 4);
    results.add(integers, 4);
  }
}

KERNEL(rounding_to_half) {
  Results results = {y};
  const auto values = holding<float>(*this, {2049, -2051, 2048.5});
  const auto halves = b.ReinterpretCast<half>();
  for (const RoundMode mode :
       {RoundMode::CAST_NONE, RoundMode::CAST_FLOOR, RoundMode::CAST_ROUND, RoundMode::CAST_ODD}) {
    Cast(halves, values, mode, 3);
    results.add(halves, 3);
  }
  SetDeqScale(0.5F);
  Cast(halves, holding<int32_t>(*this, {7}), RoundMode::CAST_NONE, 1);
  results.add(halves, 1);
  Cast(a, holding<int32_t>(*this, {(1 << 24) + 1}), RoundMode::CAST_CEIL, 1);
  results.add(a, 1);
}

KERNEL(integer_arithmetic) {
  Results results = {y};
  const auto values = holding<int16_t>(*this, {32767, -8});
  const auto out = b.ReinterpretCast<int16_t>();
  Adds(out, values, 1, 2);
  results.add(out, 2);
  ShiftRight(out, values, 2, 2);
  results.add(out, 2);
  ShiftRight(out.ReinterpretCast<uint16_t>(), values.ReinterpretCast<uint16_t>(), 2, 2);
  results.add(out, 2);
  Not(out, values, 2);
  results.add(out, 2);
}

KERNEL(compound_arithmetic) {
  Results results = {y};
  const auto two = holding<float>(*this, {2});
  const auto three = holding<float>(*this, {3});
  Duplicate(a, 5.0F, 1);
  Axpy(a, two, 10.0F, 1);
  results.add(a, 1);
  MulAddDst(a, two, three, 1);
  results.add(a, 1);
  FusedMulAdd(a, two, three, 1);
  results.add(a, 1);
  Sub(a, two, three, 1);
  Div(a, a, two, 1);
  results.add(a, 1);
  Round(a, holding<float>(*this, {2.5, 3.5}), 2);
  results.add(a, 2);
  Rsqrt(a, holding<float>(*this, {16}), 1);
  results.add(a, 1);
}

KERNEL(compare_and_select) {
  Results results = {y};
  const auto bits = buffer<uint8_t>(32);
  load(a);
  Compares(bits, a, 2.0F, CMPMODE::LE, 128);
  results.add(bits, 2);
  Select(b, bits, a, -1.0F, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128);
  results.add(b[2], 2);
  results.add(b[64], 1);
  Select(b, bits, a, a[128], SELMODE::VSEL_CMPMASK_SPR, 128);
  results.add(b[66], 2);
}

KERNEL(reductions) {
  Results results = {y};
  const auto scratch = buffer(kBytes);
  load(a);
  ReduceSum(b, a, scratch, 100);
  results.add(b, 1);
  a.SetValue(70, 1000);
  a.SetValue(90, 1000);
  ReduceMax(b, a, scratch, 100, true);
  results.add(b, 1);
  results.add(b.ReinterpretCast<int32_t>()[1], 1);
  WholeReduceSum(b, a, 3, 2, 2, 1, 8);
  results.add(b, 2, 2);
  WholeReduceMin(b, a, 64, 2, 1, 1, 8, ReduceOrder::ORDER_INDEX_VALUE);
  results.add(b[1], 2, 2);
  BlockReduceSum(b, a, 1, 64, 1, 1, 8);
  results.add(b, 2);
  PairReduceSum(b, a, 1, 64, 1, 1, 8);
  results.add(b, 2);
  // Added in order, each 1 would be lost.
  const auto halves = holding<half>(*this, {2048, 0, 1, 1});
  ReduceSum(halves, halves, scratch.ReinterpretCast<half>(), 4);
  results.add(halves, 1);
}

KERNEL(indexing) {
  Results results = {y};
  const auto offsets = buffer<int32_t>(32);
  load(a);
  ArithProgression(offsets, 40, -8, 3);
  Gather(b, a, offsets.ReinterpretCast<uint32_t>(), 4, 3);
  results.add(b, 3);
  CreateVecIndex(b, 0.5F, 2);
  results.add(b, 2);
  Brcb(b, a[8], 1, {1, 8});
  results.add(b[7], 2);
}

KERNEL(atomic_sum) {
  load(a);
  if (core == 0) InitGlobalMemory(y, kCount, 1);
  SyncAll();
  SetAtomicAdd<float>();
  DataCopy(y, a, kCount);
  SetAtomicNone();
}

void list_members(GM_ADDR list, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR /*tiling*/) {
  auto* results = reinterpret_cast<float*>(y);
  const ListTensorDesc members(list);
  uint64_t dims[2];
  TensorDesc<float> last;
  last.SetShapeAddr(dims);
  members.GetDesc(last, members.GetSize() - 1);
  results[0] = members.GetSize();
  results[1] = last.GetShape(1);
  results[2] = last.GetDataObj().GetValue(5);
  results[3] = *members.GetDataPtr<float>(0);
}
OPVET_KERNEL_NAMED(tensor_list, list_members)
