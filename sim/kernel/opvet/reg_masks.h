#pragma once

// Calls that make and combine mask registers.

#include "reg_types.h"

namespace AscendC::Reg {

enum class MaskPattern : uint8_t {
  ALL,
  VL1,
  VL2,
  VL3,
  VL4,
  VL8,
  VL16,
  VL32,
  VL64,
  VL128,
  M3,
  M4,
  H,
  Q,
  ALLF = 15
};

template <typename T, MaskPattern Pattern = MaskPattern::ALL, const RegTrait& Trait = RegTraitNumOne>
MaskReg CreateMask() {
  constexpr int kWidth = sizeof(T) > Trait.REG_NUM ? sizeof(T) / Trait.REG_NUM : 1;
  constexpr uint32_t kAll = VECTOR_REG_WIDTH / kWidth;
  constexpr uint32_t kLanes[] = {kAll, 1, 2, 3, 4, 8, 16, 32, 64, 128, kAll, kAll, kAll / 2, kAll / 4, 0, 0};
  constexpr uint32_t kChosen = kLanes[static_cast<int>(Pattern)];
  MaskReg mask;
  opvet::sim::make_mask(mask, kWidth, kChosen,
                        Pattern == MaskPattern::M3   ? 3
                        : Pattern == MaskPattern::M4 ? 4
                                                     : 1);
  return mask;
}

template <typename T, const RegTrait& Trait = RegTraitNumOne>
MaskReg UpdateMask(uint32_t& left) {
  constexpr int kWidth = sizeof(T) > Trait.REG_NUM ? sizeof(T) / Trait.REG_NUM : 1;
  MaskReg mask;
  opvet::sim::update_mask(mask, kWidth, left);
  return mask;
}

template <typename T>
MaskReg MoveMask() {
  MaskReg mask;
  opvet::sim::mask_from_vector_mask(mask, sizeof(T));
  return mask;
}

template <typename T = DefaultType, int16_t Piece, typename U>
void MaskGenWithRegTensor(MaskReg& to, U& from) {
  static_assert(Piece >= 0 && Piece < 8 * sizeof(typename U::ActualT),
                "the offset lies outside the register");
  opvet::sim::mask_from_register(to, OPVET_LANES(from), Piece);
}

#define OPVET_MASK_LOGIC(Name, operation)                                        \
  inline void Name(MaskReg& to, MaskReg& a, MaskReg& b, MaskReg& mask) {         \
    opvet::sim::combine_masks(opvet::sim::Operation::operation, to, a, b, mask); \
  }

// Each has a present name and an older one.
#define OPVET_MASK_CALLS(And, Or, Xor, Not, Move, Select, Pack, UnPack, Interleave, DeInterleave) \
  OPVET_MASK_LOGIC(And, bit_and)                                                                  \
  OPVET_MASK_LOGIC(Or, bit_or)                                                                    \
  OPVET_MASK_LOGIC(Xor, bit_xor)                                                                  \
  inline void Not(MaskReg& to, MaskReg& from, MaskReg& mask) {                                    \
    opvet::sim::combine_masks(opvet::sim::Operation::bit_not, to, from, from, mask);              \
  }                                                                                               \
  inline void Move(MaskReg& to, MaskReg& from, MaskReg& mask) {                                   \
    opvet::sim::combine_masks(opvet::sim::Operation::copy, to, from, from, mask);                 \
  }                                                                                               \
  inline void Move(MaskReg& to, MaskReg& from) { to = from; }                                     \
  inline void Select(MaskReg& to, MaskReg& if_set, MaskReg& if_clear, MaskReg& mask) {            \
    opvet::sim::combine_masks(opvet::sim::Operation::copy, to, if_set, if_set, mask, &if_clear);  \
  }                                                                                               \
  template <HighLowPart Part = HighLowPart::LOWEST>                                               \
  void Pack(MaskReg& to, MaskReg& from) {                                                         \
    opvet::sim::pack_mask(to, from, Part == HighLowPart::HIGHEST);                                \
  }                                                                                               \
  template <HighLowPart Part = HighLowPart::LOWEST>                                               \
  void UnPack(MaskReg& to, MaskReg& from) {                                                       \
    opvet::sim::unpack_mask(to, from, Part == HighLowPart::HIGHEST);                              \
  }                                                                                               \
  template <typename T>                                                                           \
  void Interleave(MaskReg& first, MaskReg& second, MaskReg& a, MaskReg& b) {                      \
    opvet::sim::interleave_masks(false, sizeof(T), first, second, a, b);                          \
  }                                                                                               \
  template <typename T>                                                                           \
  void DeInterleave(MaskReg& first, MaskReg& second, MaskReg& a, MaskReg& b) {                    \
    opvet::sim::interleave_masks(true, sizeof(T), first, second, a, b);                           \
  }

OPVET_MASK_CALLS(And, Or, Xor, Not, Move, Select, Pack, UnPack, Interleave, DeInterleave)
OPVET_MASK_CALLS(MaskAnd, MaskOr, MaskXor, MaskNot, MaskMov, MaskSel, MaskPack, MaskUnPack, MaskInterleave,
                 MaskDeInterleave)

#undef OPVET_MASK_CALLS
#undef OPVET_MASK_LOGIC

}  // namespace AscendC::Reg
