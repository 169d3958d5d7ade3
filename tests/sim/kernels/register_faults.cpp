// Each is right with tiling key 0, and with key 1 has one fault, at the line that is marked.

#if __NPU_ARCH__ == 3510
#include "register_fixture.h"

REGISTER_KERNEL(reg_stores_past_buffer) {
  RegTensor<float> lanes;
  LoadAlign(lanes, in);
  MaskReg some = first<float>(faulty ? 9 : 8);
  StoreAlign(out + kCount - 8, lanes, some);  // here
}

REGISTER_KERNEL(reg_loads_misaligned) {
  RegTensor<float> lanes;
  LoadAlign(lanes, in + (faulty ? 4 : 8));  // here
}

REGISTER_KERNEL(reg_stores_misaligned) {
  RegTensor<float> lanes;
  LoadAlign(lanes, in);
  StoreAlign(out + (faulty ? 4 : 8), lanes, all);  // here
}

REGISTER_KERNEL(reg_loads_outside_ub) {
  RegTensor<float> lanes;
  LoadAlign(lanes, in + (faulty ? -8 : kCount - 8));  // here
}

REGISTER_KERNEL(reg_loads_global_memory) {
  RegTensor<float> lanes;
  LoadAlign(lanes, faulty ? x.GetPhyAddr() : in);  // here
}

REGISTER_KERNEL(reg_scatters_past_buffer) {
  RegTensor<int32_t> places;
  RegTensor<float> lanes;
  LoadAlign(lanes, in);
  Arange(places, kCount - kLanes + faulty);
  Scatter(out, lanes, reinterpret_cast<RegTensor<uint32_t>&>(places), all);  // here
}

REGISTER_KERNEL(reg_gathers_misaligned) {
  RegTensor<uint32_t> indices;
  RegTensor<float> lanes;
  Duplicate(indices, 3);
  Gather(lanes, reinterpret_cast<float*>(pointer<char>(a) + (faulty ? 2 : 4)), indices, all);  // here
}

REGISTER_KERNEL(reg_gathers_at_undefined_index) {
  RegTensor<uint32_t> indices;
  RegTensor<float> lanes;
  MaskReg known = first<float>(10), used = first<float>(faulty ? 11 : 10);
  Duplicate<uint32_t, MaskMergeMode::MERGING>(indices, 3, known);
  Gather(lanes, in, indices, used);  // here
}

REGISTER_KERNEL(reg_squeezes_by_undefined_mask) {
  RegTensor<float> lanes;
  MaskReg mask;
  if (!faulty) mask = all;
  LoadAlign(lanes, in);
  Squeeze<float, Reg::GatherMaskMode::STORE_REG>(lanes, lanes, mask);  // here
}

REGISTER_KERNEL(reg_forgets_to_clear_offset) {
  RegTensor<float> lanes;
  UnalignReg storing;
  if (!faulty) ClearSpr<SpecialPurposeReg::AR>();
  LoadAlign(lanes, in);
  Squeeze<float, Reg::GatherMaskMode::STORE_REG>(lanes, lanes, all);
  StoreUnAlign(out, lanes, storing);  // here
}

REGISTER_KERNEL(reg_stores_without_squeeze) {
  RegTensor<float> lanes;
  UnalignReg storing;
  ClearSpr<SpecialPurposeReg::AR>();
  LoadAlign(lanes, in);
  if (!faulty) Squeeze<float, Reg::GatherMaskMode::STORE_REG>(lanes, lanes, all);
  StoreUnAlign(out, lanes, storing);  // here
}

REGISTER_KERNEL(reg_forgets_post) {
  RegTensor<float> lanes;
  UnalignReg storing;
  LoadAlign(lanes, in);
  StoreUnAlign(out, lanes, storing, 11);  // here
  if (!faulty) StoreUnAlignPost(out, storing, 0);
}

REGISTER_KERNEL(reg_forgets_pre) {
  RegTensor<float> lanes;
  UnalignReg loading;
  LoadUnAlignPre(loading, in + (faulty ? 1 : 9));
  LoadUnAlign(lanes, loading, in + 9);  // here
}

REGISTER_KERNEL(reg_stores_too_many) {
  RegTensor<float> lanes;
  LoadAlign(lanes, in);
  Store(out, lanes, kLanes + faulty);  // here
}

REGISTER_KERNEL(reg_takes_no_such_type) {
  RegTensor<int32_t> whole;
  RegTensor<float> real;
  faulty ? Sqrt(whole, whole, all) : Sqrt(real, real, all);  // here
}

// The load covers bytes that are still arriving. Only the store says whether they matter.
REGISTER_KERNEL(reg_uses_data_in_flight) {
  DataCopy(a[32], x, 32);
  RegTensor<float> lanes, other;
  LoadAlign(lanes, in);  // here
  Muls(lanes, lanes, 2, all);
  Interleave(lanes, other, lanes, lanes);
  StoreAlign(out, faulty ? other : lanes, all);
}

REGISTER_KERNEL(reg_is_overtaken_by_copy) {
  __VEC_SCOPE__ {
    RegTensor<float> lanes;
    MaskReg some = first<float>(faulty ? 33 : 32);
    LoadAlign(lanes, in);
    Reduce(lanes, lanes, some);
  }
  DataCopy(a[32], x, 32);  // here
}

REGISTER_KERNEL(reg_result_leaves_early) {
  RegTensor<float> lanes;
  LoadAlign(lanes, in);
  StoreAlign(out, lanes, all);
  if (!faulty) sync();
  DataCopy(workspace, b, kLanes);  // here
}

REGISTER_KERNEL(reg_reads_scalar_in_flight) {
  DataCopy(a, x, 8);
  SetFlag<HardEvent::MTE2_V>(0);
  if (!faulty) WaitFlag<HardEvent::MTE2_V>(0);
  __VEC_SCOPE__ {
    RegTensor<float> lanes;
    Duplicate(lanes, in[1]);  // here
  }
  if (faulty) WaitFlag<HardEvent::MTE2_V>(0);
}

REGISTER_KERNEL(reg_loads_before_store_lands) {
  RegTensor<float> one, two;
  LoadAlign(one, in);
  StoreAlign(out, one, all);
  if (!faulty) LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>();
  LoadAlign(two, out);  // here
  StoreAlign(out + kLanes, two, all);
}

REGISTER_KERNEL(reg_loads_in_same_function) {
  RegTensor<float> one, two;
  __VEC_SCOPE__ {
    Duplicate(one, 1);
    StoreAlign(out, one, all);
    LoadAlign(faulty ? two : one, out);  // here
    StoreAlign(out + kLanes, faulty ? two : one, all);
  }
  __VEC_SCOPE__ {
    LoadAlign(two, out);
    StoreAlign(in, two, all);
  }
}

REGISTER_KERNEL(reg_gathers_before_store_lands) {
  RegTensor<float> one, two;
  RegTensor<uint32_t> indices;
  Duplicate(one, 1);
  Duplicate(indices, faulty ? kLanes - 1 : kLanes);
  StoreAlign(out, one, all);
  Gather(two, out, indices, all);  // here
}

REGISTER_KERNEL(reg_stores_twice) {
  RegTensor<float> one, two;
  Duplicate(one, 1);
  Duplicate(two, 2);
  StoreAlign(out, one, all);
  faulty ? LocalMemBar<MemType::VEC_STORE, MemType::VEC_LOAD>() : mem_bar(VST_VST);
  StoreAlign(out, two, all);  // here
}

REGISTER_KERNEL(reg_stores_before_load_ends) {
  RegTensor<float> one, two;
  LoadAlign(one, in);
  StoreAlign(out, one, all);
  faulty ? Duplicate(two, 2) : Muls(two, one, 2, all);
  StoreAlign(in, two, all);  // here
}

REGISTER_KERNEL(reg_stores_before_comparison) {
  RegTensor<float> one, two;
  MaskReg positive = all;
  LoadAlign(one, in);
  faulty ? StoreAlign(out, one, all) : Compares<float, CMPMODE::GT>(positive, one, 0, all);
  Duplicate(two, 1, positive);
  StoreAlign(in, two, all);  // here
}

REGISTER_KERNEL(reg_stores_to_unset_tensor) {
  float* const absent = pointer(LocalTensor<float>());
  RegTensor<float> lanes;
  LoadAlign(lanes, absent);
  StoreAlign(faulty ? absent : in, lanes, all);  // here
}

REGISTER_KERNEL(reg_result_takes_wrong_route) {
  TQueBind<TPosition::VECIN, TPosition::VECOUT, 1> queue;
  pipe.InitBuffer(queue, 1, kBytes);
  const auto tile = queue.AllocTensor<float>();
  DataCopy(tile, x, kLanes);
  queue.EnQue<TPosition::VECIN, TPosition::VECCALC>(tile);
  queue.DeQue<TPosition::VECIN, TPosition::VECCALC, float>();
  RegTensor<float> lanes;
  LoadAlign(lanes, pointer(tile));
  StoreAlign(pointer(tile), lanes, all);
  faulty ? queue.EnQue(tile) : queue.EnQue<TPosition::VECCALC, TPosition::VECOUT>(tile);
  DataCopy(workspace, queue.DeQue<float>(), kLanes);  // here
}

// These leave undefined data in y, which is told at the copy that takes it there.

REGISTER_KERNEL(reg_uses_lanes_past_buffer) {
  RegTensor<float> lanes;
  MaskReg some = first<float>(faulty ? 9 : 8);
  LoadAlign(lanes, in + kCount - 8);
  Exp(lanes, lanes, some);
  StoreAlign(out, lanes, all);
}

REGISTER_KERNEL(reg_adds_to_unset_register) {
  RegTensor<float> sum, lanes;
  if (!faulty) Duplicate(sum, 0);
  LoadAlign(lanes, in);
  Add(sum, sum, lanes, all);
  StoreAlign(out, sum, all);
}

REGISTER_KERNEL(reg_selects_by_undefined_comparison) {
  RegTensor<float> lanes, ones;
  MaskReg positive, some = first<float>(faulty ? 9 : 8);
  LoadAlign(lanes, in + kCount - 8);
  Duplicate(ones, 1);
  Compares<float, CMPMODE::GT>(positive, lanes, 0, all);
  Select(lanes, ones, ones, positive);
  StoreAlign(out, lanes, some);
}
#endif
