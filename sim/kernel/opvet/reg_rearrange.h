#pragma once

// Register calls that fill lanes or move them about.

#include "reg_types.h"

namespace AscendC::Reg {

enum class GatherMaskMode : uint8_t { NO_STORE_REG, STORE_REG };

// Each has a present name and an older one.
#define OPVET_RENAMED(Move, Squeeze, Unsqueeze)                                                         \
  template <typename T = DefaultType, MaskMergeMode Mode = MaskMergeMode::MERGING, typename U>          \
  void Move(U& to, U& from, const MaskReg& mask) {                                                      \
    opvet::sim::compute_lanes(#Move, opvet::sim::Operation::copy, &mask, OPVET_MERGES, OPVET_LANES(to), \
                              OPVET_LANES(from));                                                       \
  }                                                                                                     \
  template <typename T = DefaultType, typename U>                                                       \
  void Move(U& to, U& from) {                                                                           \
    to = from;                                                                                          \
  }                                                                                                     \
  template <typename T = DefaultType, GatherMaskMode Mode = GatherMaskMode::NO_STORE_REG, typename U>   \
  void Squeeze(U& to, U& from, MaskReg& mask) {                                                         \
    opvet::sim::squeeze_lanes(#Squeeze, Mode == GatherMaskMode::STORE_REG, mask, OPVET_LANES(to),       \
                              OPVET_LANES(from));                                                       \
  }                                                                                                     \
  template <typename T = DefaultType, typename U>                                                       \
  void Unsqueeze(U& to, MaskReg& mask) {                                                                \
    opvet::sim::count_enabled_lanes(mask, OPVET_LANES(to));                                             \
  }
OPVET_RENAMED(Move, Squeeze, Unsqueeze)
OPVET_RENAMED(Copy, GatherMask, PrefixSum)
#undef OPVET_RENAMED

template <typename T = DefaultType, typename Scalar, typename U>
void Duplicate(U& to, Scalar value) {
  opvet::sim::compute_lanes("Duplicate", opvet::sim::Operation::copy, nullptr, false, OPVET_LANES(to),
                            opvet::sim::splat<U>(value));
}
template <typename T = DefaultType, OPVET_MERGE_MODE, typename Scalar, typename U,
          std::enable_if_t<!std::is_same_v<Scalar, U>, int> = 0>
void Duplicate(U& to, Scalar value, MaskReg& mask) {
  opvet::sim::compute_lanes("Duplicate", opvet::sim::Operation::copy, &mask, OPVET_MERGES, OPVET_LANES(to),
                            opvet::sim::splat<U>(value));
}
template <typename T = DefaultType, HighLowPart Part = HighLowPart::LOWEST, OPVET_MERGE_MODE, typename U>
void Duplicate(U& to, U& from, MaskReg& mask) {
  opvet::sim::broadcast_lane(Part == HighLowPart::HIGHEST, mask, OPVET_MERGES, OPVET_LANES(to),
                             OPVET_LANES(from));
}

template <typename T = DefaultType, typename U>
void Select(U& to, U& if_set, U& if_clear, MaskReg& mask) {
  opvet::sim::select_lanes(mask, OPVET_LANES(to), OPVET_LANES(if_set), OPVET_LANES(if_clear));
}

template <typename T = DefaultType, typename U>
void Interleave(U& first, U& second, U& a, U& b) {
  opvet::sim::interleave_lanes(false, OPVET_LANES(first), OPVET_LANES(second), OPVET_LANES(a),
                               OPVET_LANES(b));
}
template <typename T = DefaultType, typename U>
void DeInterleave(U& first, U& second, U& a, U& b) {
  opvet::sim::interleave_lanes(true, OPVET_LANES(first), OPVET_LANES(second), OPVET_LANES(a), OPVET_LANES(b));
}

template <typename T = DefaultType, typename = DefaultType, HighLowPart Part = HighLowPart::LOWEST,
          typename U, typename V>
void Pack(U& to, V& from) {
  opvet::sim::pack_lanes(Part == HighLowPart::HIGHEST, OPVET_LANES(to), OPVET_LANES(from));
}
template <typename T = DefaultType, typename = DefaultType, HighLowPart Part = HighLowPart::LOWEST,
          typename U, typename V>
void UnPack(U& to, V& from) {
  opvet::sim::unpack_lanes(Part == HighLowPart::HIGHEST, OPVET_LANES(to), OPVET_LANES(from));
}

template <typename T = DefaultType, typename = DefaultType, typename U, typename V>
void Gather(U& to, U& from, V& indices) {
  opvet::sim::permute_lanes(OPVET_LANES(to), OPVET_LANES(from), OPVET_LANES(indices));
}

}  // namespace AscendC::Reg
