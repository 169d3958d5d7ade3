#pragma once

#include "chip/registers/operands.h"

namespace opvet::sim {

inline constexpr int kMaskBytes = kRegisterBytes / 8;

inline Bytes bytes_of(Predicate& mask) {
  return {reinterpret_cast<std::uint8_t*>(mask.bits), reinterpret_cast<std::uint8_t*>(mask.undefined)};
}
inline Predicate empty_mask() { return {{}, {}}; }

// A mask from `size` bytes, with their bits repeated or left out to make its 256.
Predicate mask_from_bytes(Bytes bytes, int size);
// Keeps every `step`-th bit, side by side at the start.
Predicate thinned(const Predicate& mask, int step);

}  // namespace opvet::sim
