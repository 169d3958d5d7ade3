#pragma once

// The compiler's own names for registers and for a few register instructions, which kernels mix with the API.

#include "reg_masks.h"
#include "reg_memory.h"
#include "reg_rearrange.h"

using vector_bool = AscendC::Reg::MaskReg;
using vector_align = AscendC::Reg::UnalignReg;
using vector_address = AscendC::Reg::AddrReg;
using vector_s8 = opvet::sim::RegisterOf<int8_t>;
using vector_u8 = opvet::sim::RegisterOf<uint8_t>;
using vector_s16 = opvet::sim::RegisterOf<int16_t>;
using vector_u16 = opvet::sim::RegisterOf<uint16_t>;
using vector_s32 = opvet::sim::RegisterOf<int32_t>;
using vector_u32 = opvet::sim::RegisterOf<uint32_t>;
using vector_f16 = opvet::sim::RegisterOf<half>;
using vector_bf16 = opvet::sim::RegisterOf<bfloat16_t>;
using vector_f32 = opvet::sim::RegisterOf<float>;

namespace opvet::sim {

template <auto Value>
using Literal = std::integral_constant<decltype(Value), Value>;

struct MemoryOrder {
  Accesses earlier;
  Accesses later;
};

}  // namespace opvet::sim

inline constexpr opvet::sim::Literal<AscendC::Reg::PostLiteral::POST_MODE_UPDATE> POST_UPDATE;
inline constexpr opvet::sim::Literal<AscendC::Reg::MaskMergeMode::ZEROING> MODE_ZEROING;
inline constexpr opvet::sim::Literal<AscendC::Reg::MaskMergeMode::MERGING> MODE_MERGING;
inline constexpr opvet::sim::Literal<AscendC::Reg::MaskPattern::ALL> PAT_ALL;
inline constexpr opvet::sim::Literal<AscendC::Reg::MaskPattern::ALLF> PAT_ALLF;
inline constexpr opvet::sim::Literal<AscendC::Reg::MaskPattern::VL1> PAT_VL1;
inline constexpr opvet::sim::MemoryOrder VST_VLD = {{false, true}, {true, false}};
inline constexpr opvet::sim::MemoryOrder VLD_VST = {{true, false}, {false, true}};
inline constexpr opvet::sim::MemoryOrder VST_VST = {{false, true}, {false, true}};
inline constexpr opvet::sim::MemoryOrder VV_ALL = {{true, true}, {true, true}};

inline void mem_bar(opvet::sim::MemoryOrder order) { opvet::sim::order_accesses(order.earlier, order.later); }

#define OPVET_MASK_INSTRUCTIONS(bits)                                                                \
  inline vector_bool plt_b##bits(uint32_t& left, decltype(POST_UPDATE) /*mode*/) {                   \
    return AscendC::Reg::UpdateMask<uint##bits##_t>(left);                                           \
  }                                                                                                  \
  template <AscendC::Reg::MaskPattern Pattern>                                                       \
  vector_bool pset_b##bits(std::integral_constant<AscendC::Reg::MaskPattern, Pattern> /*pattern*/) { \
    return AscendC::Reg::CreateMask<uint##bits##_t, Pattern>();                                      \
  }
OPVET_MASK_INSTRUCTIONS(8)
OPVET_MASK_INSTRUCTIONS(16)
OPVET_MASK_INSTRUCTIONS(32)
#undef OPVET_MASK_INSTRUCTIONS

template <typename T, typename Scalar, typename Mode>
void vdup(AscendC::Reg::RegTensor<T>& to, Scalar value, vector_bool mask, Mode /*mode*/) {
  AscendC::Reg::Duplicate<T, Mode::value>(to, value, mask);
}
