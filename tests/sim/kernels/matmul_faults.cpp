// Faults in the use of Matmul, marked as in faults.cpp. This file is built for both kinds of core.

#include "cube_fixture.h"
#include "opvet/matmul.h"

namespace {

using Floats = MatmulType<TPosition::GM, CubeFormat::ND, float>;

TCubeTiling small_tiling() {
  TCubeTiling tiling;
  tiling.M = tiling.N = tiling.Ka = tiling.Kb = tiling.singleCoreM = tiling.singleCoreN = tiling.singleCoreK =
      16;
  tiling.baseM = tiling.baseN = tiling.baseK = 16;
  return tiling;
}

template <typename Product>
void begin_product(Product& product, const GlobalTensor<float>& x,
                   const TCubeTiling& tiling = small_tiling()) {
  product.Init(&tiling);
  product.SetTensorA(x);
  product.SetTensorB(x);
}

template <HardEvent Event>
void order() {
  SetFlag<Event>(4);
  WaitFlag<Event>(4);
}

// Its sums lie at the start of L0C, where those of a Matmul do.
Steps over_the_tiles(Fixture& fixture) {
  Steps steps(fixture);
  fixture.pipe.Reset();
  steps.l1 = LocalTensor<float>(TPosition::A1, 65536, 1024);
  return steps;
}

constexpr MatmulConfig kNoUnitFlag = {.doNorm = true, .enUnitFlag = false};

}  // namespace

KERNEL(matmul_loads_over_a_factor_in_use) {
  const Steps steps(*this);
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  steps.prepare();
  WaitFlag<HardEvent::M_MTE1>(0);
  if (faulty) SetFlag<HardEvent::M_MTE1>(0);
  Mmad(steps.sums, steps.left, steps.right, Steps::product());
  if (!faulty) SetFlag<HardEvent::M_MTE1>(0);
  product.IterateAll(y);  // here
}

KERNEL(matmul_is_still_using_the_other_half) {
  const Steps steps(*this);
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  steps.prepare();
  product.IterateAll(y);
  const LocalTensor<float> upper(TPosition::A2, 32768, 128);
  WaitFlag<HardEvent::M_MTE1>(faulty ? 0 : 1);
  LoadData(upper, steps.l1, LoadData2DParams(0, 1, 0, 0, 0, false, 0));  // here
}

KERNEL(matmul_waits_for_a_taken_event) {
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  WaitFlag<HardEvent::M_MTE1>(0);
  if (!faulty) SetFlag<HardEvent::M_MTE1>(0);
  product.IterateAll(y);  // here
}

KERNEL(matmul_is_still_reading_l1) {
  MatmulImpl<Floats, Floats, Floats> product;
  TCubeTiling tiling = small_tiling();
  tiling.depthA1 = tiling.depthB1 = 1;
  begin_product(product, x, tiling);
  product.IterateAll(y);
  faulty ? PipeBarrier<PIPE_MTE2>() : product.End();
  DataCopy(Steps::in<TPosition::A1>(*this, 512), x, 128);
  DataCopy(LocalTensor<float>(TPosition::A1, 1024, 128), x, 128);  // here
}

KERNEL(matmul_sums_over_a_result_in_use) {
  const Steps steps = over_the_tiles(*this);
  MatmulImpl<Floats, Floats, Floats, Floats, kNoUnitFlag> product;
  begin_product(product, x);
  steps.compute();
  Fixpipe(workspace, steps.sums, Steps::rows());
  if (!faulty) order<HardEvent::FIX_M>();
  product.IterateAll(y);  // here
}

KERNEL(matmul_shares_the_unit_flag) {
  const Steps steps = over_the_tiles(*this);
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  steps.prepare();
  product.Iterate();
  steps.load();
  product.GetTensorC(y);
  Mmad(steps.sums, steps.left, steps.right, Steps::product(faulty ? 0 : 3));  // here
}

KERNEL(matmul_overtakes_a_fixpipe) {
  const Steps steps(*this);
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  steps.compute();
  Fixpipe(y, steps.sums, Steps::rows());
  if (!faulty) PipeBarrier<PIPE_FIX>();
  product.IterateAll(y);  // here
}

KERNEL(matmul_is_served_too_soon) {
  const Steps steps(*this);
  steps.prepare();
  Mmad(steps.sums, steps.left, steps.right, Steps::product());
  if (!faulty) order<HardEvent::M_MTE1>();
  Matmul<Floats, Floats, Floats> product;
  const TCubeTiling tiling = small_tiling();
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);  // here
}

KERNEL(matmul_has_wrong_depth_for_scales) {
  using Factor = MatmulTypeWithScale<TPosition::GM, TPosition::GM, CubeFormat::ND, fp8_e5m2_t>;
  MatmulImpl<Factor, Factor, Floats, Floats, CFG_NORM, MatmulCallBackFunc<>,
             Impl::Detail::MatmulWithScalePolicy>
      product;
  TCubeTiling tiling = small_tiling();
  tiling.baseK = faulty ? 32 : 64;
  product.Init(&tiling);
  product.SetTensorA(x.ReinterpretCast<fp8_e5m2_t>());
  product.SetTensorB(x.ReinterpretCast<fp8_e5m2_t>());
  product.SetTensorScaleA(x.ReinterpretCast<fp8_e8m0_t>());
  product.SetTensorScaleB(x.ReinterpretCast<fp8_e8m0_t>());
  product.IterateAll(y);  // here
}

KERNEL(matmul_result_is_not_awaited) {
  Matmul<Floats, Floats, Floats> product;
  begin_product(product, x);
  if (core != 0) return;
  product.IterateAll<false>(workspace, 0, false, true);
  faulty ? drain() : product.WaitIterateAll();
  DataCopy(a, workspace, 8);  // here
}

KERNEL(matmul_lacks_tail) {
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  product.SetTensorA(x[16]);
  if (!faulty) product.SetTail(15);
  product.IterateAll(y);  // here
}

KERNEL(matmul_tile_overfills_l0c) {
  MatmulImpl<Floats, Floats, Floats> product;
  TCubeTiling tiling = small_tiling();
  tiling.baseM = 128;
  tiling.baseN = 256;
  tiling.dbL0C = faulty ? 2 : 1;
  begin_product(product, x, tiling);
  product.IterateAll(y);  // here
}

KERNEL(matmul_tiles_overfill_l1) {
  MatmulImpl<Floats, Floats, Floats> product;
  TCubeTiling tiling = small_tiling();
  tiling.depthA1 = faulty ? 513 : 512;
  begin_product(product, x, tiling);
  product.IterateAll(y);  // here
}

KERNEL(matmul_finds_l1_taken) {
  MatmulImpl<Floats, Floats, Floats> product;
  TCubeTiling tiling = small_tiling();
  tiling.depthA1 = 256;
  begin_product(product, x, tiling);
  Steps::in<TPosition::A1>(*this, (256 << 10) + 32 * faulty);
  product.IterateAll(y);  // here
}

KERNEL(matmul_finds_l0c_taken) {
  MatmulImpl<Floats, Floats, Floats> product;
  Steps::in<TPosition::CO1>(*this, (127 << 10) + 32 * faulty);
  begin_product(product, x);
  product.IterateAll(y);  // here
}

KERNEL(matmul_overwrites_l0a) {
  const Steps steps(*this);
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  steps.prepare();
  product.IterateAll(workspace);
  drain();
  faulty ? LoadData(steps.right, steps.l1, LoadData2DParams(0, 4, 0, 0, 0, false, 0)) : steps.load();
  drain();
  Mmad(steps.sums, steps.left, steps.right, Steps::product());  // here
}

KERNEL(matmul_overwrites_a_fixed_address) {
  const LocalTensor<float> kept(TPosition::A1, faulty ? 1024 : 2048, 128);
  MatmulImpl<Floats, Floats, Floats> product;
  TCubeTiling tiling = small_tiling();
  tiling.depthA1 = tiling.depthB1 = 1;
  begin_product(product, x, tiling);
  DataCopy(kept, x, 128);
  drain();
  product.IterateAll(workspace);
  drain();
  const LocalTensor<float> left(TPosition::A2, 0, 128);
  LoadData(left, kept, LoadData2DParams(0, 1, 0, 0, 0, false, 0));  // here
}

KERNEL(matmul_has_no_bias_in_its_tiling) {
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  product.SetBias(faulty ? x : GlobalTensor<float>());  // here
  product.IterateAll(y);
}

KERNEL(matmul_is_not_given_its_bias) {
  Matmul<Floats, Floats, Floats> product;
  TCubeTiling tiling = small_tiling();
  tiling.isBias = 1;
  begin_product(product, x, tiling);
  if (!faulty && core == 1) product.SetBias(x);
  product.IterateAll(core == 0 ? y : workspace);  // here
}

KERNEL(matmul_transposes_unasked) {
  MatmulImpl<MatmulType<TPosition::GM, CubeFormat::ND, float, true>, Floats, Floats> product;
  begin_product(product, x);
  product.SetTensorA(x, true);
  product.SetTensorB(x, faulty);
  product.IterateAll(y);  // here
}

KERNEL(matmul_tile_splits_a_fractal) {
  MatmulImpl<Floats, Floats, Floats> product;
  TCubeTiling tiling = small_tiling();
  tiling.baseM = faulty ? 24 : 32;
  begin_product(product, x, tiling);
  product.IterateAll(y);  // here
}

KERNEL(matmul_takes_tile_too_soon) {
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  if (!faulty) product.Iterate();
  product.GetTensorC(y);  // here
}

KERNEL(matmul_adds_to_no_tile) {
  MatmulImpl<Floats, Floats, Floats> product;
  begin_product(product, x);
  product.Iterate(faulty);  // here
}

KERNEL(matmul_has_no_init) {
  MatmulImpl<Floats, Floats, Floats> product;
  if (!faulty) begin_product(product, x);
  product.IterateAll(y);  // here
}

KERNEL(matmul_has_outer_schedule) {
  static constexpr MatmulConfig kConfig = {.doMultiDataLoad = true,
                                           .scheduleType = ScheduleType::OUTER_PRODUCT};
  MatmulImpl<Floats, Floats, Floats, Floats, kConfig> product;
  TCubeTiling tiling = small_tiling();
  tiling.baseK = faulty ? 8 : 16;
  begin_product(product, x, tiling);
  product.IterateAll(y);
}

KERNEL(matmul_sums_across_its_block) {
  static constexpr MatmulConfig kConfig = {.intraBlockPartSum = true};
  MatmulImpl<Floats, Floats, Floats, Floats, kConfig> product;
  begin_product(product, x);
}

// One row, whose two halves of k come one after the other.
KERNEL(matmul_has_partial_output) {
  static constexpr MatmulConfig kConfig = {.isPartialOutput = true};
  MatmulImpl<Floats, Floats, Floats, Floats, kConfig> product;
  TCubeTiling tiling = small_tiling();
  tiling.baseK = 8;
  begin_product(product, x, tiling);
  product.SetTail(1, 1);
  for (int step = 0; product.Iterate(); ++step) product.GetTensorC(y[step], 0, true);
}

KERNEL(matmul_sums_in_the_kernels_l0c) {
  const Steps steps(*this);
  MatmulImpl<Floats, Floats, MatmulType<TPosition::CO1, CubeFormat::NZ, float>, Floats> product;
  begin_product(product, x);
  product.Iterate(false, steps.sums);
  product.SetTensorA(x);
  product.Iterate(true, steps.sums);
  if (!faulty) order<HardEvent::M_FIX>();
  Fixpipe(y, steps.sums, Steps::rows());  // here
}

using SharedFloats = MatmulType<TPosition::GM, CubeFormat::ND, float, false, LayoutMode::NONE, true>;

// The second core's own factor is ignored, and it may read the result.
KERNEL(matmul_shares_both_factors) {
  Matmul<SharedFloats, SharedFloats, Floats> product;
  begin_product(product, core == 0 ? x : workspace);
  if (g_coreType == AIC || (faulty && core == 1)) return;
  product.IterateAll(workspace);  // here
  if (core == 1) DataCopy(a, workspace, kCount), store(a);
}

// Of three rows, the first core gets two.
KERNEL(matmul_splits_its_rows) {
  Matmul<SharedFloats, SharedFloats, MatmulType<TPosition::VECIN, CubeFormat::ND, float>, Floats, CFG_NORM,
         MatmulCallBackFunc<>, Impl::Detail::SplitMMatmulPolicy>
      product;
  begin_product(product, x);
  product.SetTail(3, 8);
  if (!product.Iterate()) return;
  product.GetTensorC(a, 0, true);
  DataCopy(y[16 * core], a, core == 0 ? 16 : 8);
}

KERNEL(matmul_has_too_many_steps_for_its_policy) {
  MatmulImpl<Floats, Floats, Floats, Floats, CFG_MDL, MatmulCallBackFunc<>,
             Impl::Detail::NBuffer33MatmulPolicy>
      product;
  TCubeTiling tiling = small_tiling();
  tiling.baseK = faulty ? 4 : 8;
  begin_product(product, x, tiling);
  product.IterateAll(y);  // here
}

// Two B of two heads each, with matrices of 1 by 8 and 8 by 8 that lie in x.
KERNEL(matmul_has_rounds_of_batches) {
  using Heads = MatmulType<TPosition::GM, CubeFormat::ND, float, false, LayoutMode::BSNGD>;
  Matmul<Heads, Heads, Heads> product;
  TCubeTiling tiling = small_tiling();
  tiling.singleCoreM = tiling.ALayoutInfoS = tiling.CLayoutInfoS1 = 1;
  tiling.singleCoreN = tiling.singleCoreK = tiling.BLayoutInfoS = 8;
  tiling.ALayoutInfoD = tiling.BLayoutInfoD = tiling.CLayoutInfoS2 = 8;
  tiling.ALayoutInfoB = tiling.BLayoutInfoB = tiling.CLayoutInfoB = 2;
  tiling.ALayoutInfoN = tiling.BLayoutInfoN = tiling.CLayoutInfoN = 2;
  tiling.ALayoutInfoG = tiling.BLayoutInfoG = tiling.CLayoutInfoG = 1;
  begin_product(product, x, tiling);
  product.SetWorkspace(y);
  if (core == 0) product.IterateNBatch(2, 2, 2, false);
}

// A row of A counts from 0 to 63. Column n of B keeps a 1 and a 2 of each four, at the places that n % 3
// gives.
KERNEL(cube_multiplies_a_sparse_factor) {
  const GlobalTensor<int8_t> bytes = workspace.ReinterpretCast<int8_t>();
  if ASCEND_IS_AIV
    return;
  for (int at = 0; at < 64; ++at) bytes.SetValue(at, at);
  for (int at = 0; at < 512; ++at) bytes.SetValue(64 + at, 1 + at % 2);
  for (int at = 0; at < 128; ++at) bytes.SetValue(576 + at, at / 8 % 3 * 0x55);
  DataCacheCleanAndInvalid<int8_t, CacheLine::ENTIRE_DATA_CACHE>(bytes);
  const Steps steps(*this);
  const LocalTensor<int8_t> l1 = steps.l1.ReinterpretCast<int8_t>();
  const LocalTensor<int8_t> left = steps.left.ReinterpretCast<int8_t>();
  const LocalTensor<int8_t> right = steps.right.ReinterpretCast<int8_t>();
  const LocalTensor<int32_t> sums = steps.sums.ReinterpretCast<int32_t>();
  const GlobalTensor<int32_t> results = y.ReinterpretCast<int32_t>();
  DataCopy(l1, bytes, 704);
  drain();
  LoadData(left, l1, LoadData2DParams(0, 1, 0, 0, 0, false, 0));
  LocalTensor<uint8_t> places;
  places.SetAddr(l1[576].address_);
  LoadDataWithSparse(right, l1[64], places, LoadData2DParams(0, 1, 0, 0, 0, false, 0));
  drain();
  MmadWithSparse(sums, left, right, {1, 16, 64, 0, false, true});
  drain();
  Fixpipe(results, sums, FixpipeParamsV220(16, 1, 16, 16, false));
  drain();

  using Bytes = MatmulType<TPosition::GM, CubeFormat::ND, int8_t>;
  MatmulImpl<Bytes, SparseMatmulType<TPosition::GM, TPosition::GM, CubeFormat::ND, int8_t, true>,
             MatmulType<TPosition::GM, CubeFormat::ND, int32_t>>
      product;
  TCubeTiling tiling = small_tiling();
  tiling.Ka = tiling.Kb = tiling.singleCoreK = tiling.baseK = 64;
  product.Init(&tiling);
  product.SetTail(1);
  product.SetTensorA(bytes);
  product.SetTensorB(bytes[64], true);
  product.SetSparseIndex(bytes[576].ReinterpretCast<uint8_t>());
  product.IterateAll(results[16]);
}

KERNEL(matmul_owns_the_flag) {
  Matmul<Floats, Floats, Floats> first, second;
  const TCubeTiling tiling = small_tiling();
  if ASCEND_IS_AIV
    CrossCoreSetFlag<1, PIPE_MTE3>(0), CrossCoreWaitFlag(0);
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), first, &tiling, second, &tiling);
  const uint16_t id = faulty ? 3 : 4;
  CrossCoreSetFlag<1, PIPE_MTE3>(id), CrossCoreWaitFlag(id);
}

KERNEL(matmul_finds_its_flag_set) {
  Matmul<Floats, Floats, Floats> product;
  const TCubeTiling tiling = small_tiling();
  if ASCEND_IS_AIC
    CrossCoreSetFlag<2, PIPE_FIX>(1);  // here
  if (g_coreType == AIV && !faulty) CrossCoreWaitFlag(1);
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
}

KERNEL(matmul_tile_is_stored_on_its_way) {
  Matmul<Floats, Floats, MatmulType<TPosition::VECIN, CubeFormat::ND, float>> product;
  begin_product(product, x);
  if (g_coreType == AIC || core != 0) return;
  product.Iterate<false>();
  product.GetTensorC<false>(a, 0, true);
  faulty ? DataCopy(y, a, kCount) : Adds(b, a, 1.0F, kCount);  // here
}
