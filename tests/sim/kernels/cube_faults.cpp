// Faults of cube calls, marked as in faults.cpp. This file is built for both kinds of core.

#include "cube_fixture.h"

KERNEL(cube_allocates_too_much) {
  TBuf<TPosition::A2> made;
  if ASCEND_IS_AIC
    pipe.InitBuffer(made, faulty ? 65568 : 65536);  // here
}

KERNEL(cube_overruns_l1) {
  const Steps steps(*this);
  DataCopy(steps.l1, x, Nd2NzParams(1, 16, 16, 0, 16, faulty ? 17 : 16, 1, 0));  // here
}

KERNEL(cube_reads_past_input) {
  const Steps steps(*this);
  DataCopy(steps.l1, x, Nd2NzParams(1, 16, 8, 0, faulty ? 17 : 16, 16, 1, 0));  // here
}

KERNEL(cube_overruns_l0b) {
  const Steps steps(*this);
  LoadData(steps.right, steps.l1, LoadData2DParams(0, faulty ? 5 : 4, 0, 0, 0, false, 0));  // here
}

KERNEL(cube_loads_misaligned) {
  const Steps steps(*this);
  LoadData(steps.left[faulty ? 64 : 128], steps.l1, LoadData2DParams(0, 1, 0, 0, 0, false, 0));  // here
}

KERNEL(cube_transposes_floats) {
  const Steps steps(*this);
  LoadData(steps.left, steps.l1, LoadData2DParams(0, 1, 0, 0, 0, faulty, 0));  // here
}

KERNEL(cube_transposes_half_a_square) {
  const Steps steps(*this);
  LoadData(steps.left, steps.l1, LoadData2DParamsV2(0, 0, 1, faulty ? 1 : 2, 1, 1, true, 0));  // here
}

KERNEL(cube_swaps_factors) {
  const Steps steps(*this);
  Mmad(steps.sums, faulty ? steps.right : steps.left, steps.right, Steps::product());  // here
}

KERNEL(cube_has_long_side) {
  const Steps steps(*this);
  Mmad(steps.sums, steps.left, steps.right, MmadParams(faulty ? 4096 : 4095, 0, 8, 0, false, true));  // here
}

KERNEL(cube_sums_other_type) {
  const Steps steps(*this);
  if (faulty) Mmad(steps.sums.ReinterpretCast<int32_t>(), steps.left, steps.right, Steps::product());  // here
}

KERNEL(cube_lacks_quant_mode) {
  const Steps steps(*this);
  steps.compute();
  FixpipeParamsV220 how = Steps::rows();
  how.quantPre = faulty ? NoQuant : F322F16;
  Fixpipe(y.ReinterpretCast<half>(), steps.sums, how);  // here
}

KERNEL(cube_stores_missing_row) {
  const Steps steps(*this);
  steps.fetch(15);
  steps.load();
  Mmad(steps.sums, steps.left, steps.right, Steps::product());
  drain();
  Fixpipe(y, steps.sums, FixpipeParamsV220(15, faulty ? 16 : 15, 16, 15, false));  // here
}

KERNEL(cube_adds_to_undefined_sums) {
  const Steps steps(*this);
  steps.prepare();
  Mmad(steps.sums, steps.left, steps.right, MmadParams(16, 16, 8, 0, false, !faulty));
  drain();
  Fixpipe(y, steps.sums, Steps::rows());  // here
}

KERNEL(cube_loads_before_fetch) {
  const Steps steps(*this);
  steps.fetch();
  if (!faulty) SetFlag<HardEvent::MTE2_MTE1>(0), WaitFlag<HardEvent::MTE2_MTE1>(0);
  LoadData(steps.left, steps.l1, LoadData2DParams(0, 1, 0, 0, 0, false, 0));  // here
}

KERNEL(cube_event_id_is_never_set) {
  int32_t id;
  if (!faulty) id = 2;
  SetFlag<HardEvent::MTE1_M>(id), WaitFlag<HardEvent::MTE1_M>(id);  // here
}

KERNEL(cube_stores_before_product) {
  const Steps steps(*this);
  steps.compute(3);
  Fixpipe(y, steps.sums, Steps::rows(faulty ? 0 : 3));  // here
}

KERNEL(cube_lacks_barrier) {
  const Steps steps(*this);
  steps.prepare();
  const uint16_t side = faulty ? 48 : 64;
  Mmad(steps.sums, steps.left, steps.right, MmadParams(side, 48, 8, 0, false, true));
  Mmad(steps.sums, steps.left, steps.right, MmadParams(side, 48, 8, 0, false, false));  // here
}

KERNEL(cube_waits_for_full_sums) {
  const Steps steps(*this);
  steps.compute(faulty ? 2 : 3);
  Fixpipe(y, steps.sums, Steps::rows(3));  // here
}

KERNEL(cube_waits_for_empty_sums) {
  const Steps steps(*this);
  steps.compute(3);
  Fixpipe(y, steps.sums, Steps::rows(faulty ? 2 : 3));
  Mmad(steps.sums, steps.left, steps.right, Steps::product(2));  // here
}

KERNEL(cube_overruns_a_stated_size) {
  const LocalTensor<half> tile(TPosition::A2, 0, faulty ? 256 : 512);
  Fill(tile, InitConstValueParams<half>(1, 2, 0, 1));  // here
}

KERNEL(cube_overruns_into_a_neighbour) {
  const LocalTensor<half> tile(TPosition::A2, 0, 256), neighbour(TPosition::A2, 512, 256);
  Fill(tile, InitConstValueParams<half>(1, 1 + faulty, 0, 1));  // here
}

// A product of 16 by 64 and 64 by 16 with scales, whose factors start at `address`.
struct ScaledSteps {
  ScaledSteps(uint32_t address, uint16_t scale_bands_of_b)
      : left(TPosition::A2, address, 1024), right(TPosition::B2, 0, 1024), sums(TPosition::CO1, 0, 256) {
    const LocalTensor<fp8_e4m3fn_t> l1(TPosition::A1, 0, 1024);
    const auto scales = l1.ReinterpretCast<fp8_e8m0_t>();
    const LoadData2DParamsV2 whole(0, 0, 1, 2, 1, 1, false, 0);
    Fill(l1.ReinterpretCast<half>(), InitConstValueParams<half>(1, 32, 0, 0));
    drain();
    LoadData(left, l1, scales, whole, LoadData2DMxParams(0, 0, 1, 1, 1, 1));
    LoadData(right, l1, scales, whole, LoadData2DMxParams(0, 0, scale_bands_of_b, 1, 1, 1));
    drain();
  }
  static MmadParams product(uint16_t k = 64) { return {16, 16, k, 0, false, true}; }

  LocalTensor<fp8_e4m3fn_t> left, right;
  LocalTensor<float> sums;
};

KERNEL(cube_scales_half_a_pair) {
  const ScaledSteps steps(0, 1);
  MmadMx(steps.sums, steps.left, steps.right, ScaledSteps::product(faulty ? 32 : 64));  // here
}

KERNEL(cube_scales_a_misaligned_factor) {
  const ScaledSteps steps(faulty ? 512 : 1024, 1);
  MmadMx(steps.sums, steps.left, steps.right, ScaledSteps::product());  // here
}

KERNEL(cube_lacks_scales) {
  const ScaledSteps steps(0, faulty ? 0 : 1);
  MmadMx(steps.sums, steps.left, steps.right, ScaledSteps::product());
  drain();
  Fixpipe(y, steps.sums, Steps::rows());  // here
}

// The load is of two fractals, and the tensor has one. Only the first is multiplied, unless it is faulty.
KERNEL(cube_reads_a_neighbour) {
  const Steps steps(*this);
  const LocalTensor<float> tile(TPosition::A1, 4096, 128), neighbour(TPosition::A1, 4608, 128);
  steps.prepare();
  DataCopy(tile, x, 128);
  DataCopy(neighbour, x, 128);
  drain();
  LoadData(steps.left, tile, LoadData2DParams(0, 2, 1, 0, 0, false, 0));
  drain();
  Mmad(steps.sums, steps.left[faulty ? 128 : 0], steps.right, Steps::product());
  drain();
  Fixpipe(y, steps.sums, Steps::rows());
}

KERNEL(cube_takes_the_events_of_its_pipe) {
  for (int id = 0; id < 3; ++id) WaitFlag<HardEvent::M_MTE1>(id);
  if (faulty) WaitFlag<HardEvent::M_MTE1>(0);  // here
  for (int id = 0; id < 3; ++id) SetFlag<HardEvent::M_MTE1>(id);
}

KERNEL(cube_waits_after_its_pipe_has_ended) {
  if (faulty) pipe.Destroy();
  WaitFlag<HardEvent::M_MTE1>(0);  // here
  SetFlag<HardEvent::M_MTE1>(0);
}
