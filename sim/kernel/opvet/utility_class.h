#pragma once

// The vendor does not document this class, but its headers bring it in and many operators use these members.

#include "casts.h"
#include "lanes.h"

namespace AscendC {

struct AscendCUtils {
  static constexpr int32_t GetBitSize(int32_t bytes) { return 8 * bytes; }
  static constexpr int32_t GetC0Count(int32_t element_bytes) { return 32 / element_bytes; }
  // How many lanes the last GatherMask kept.
  static int64_t GetRsvdCnt() { return opvet::sim::last_kept_count(); }
  // With 1 a float that overflows is infinite, and otherwise it saturates.
  static void SetOverflow(uint64_t mode) { SetCtrlSpr<48, 48>(mode == 1 ? 1 : 0); }

  template <typename T, bool SetsMask = true>
  static void SetMask(uint64_t high, uint64_t low) {
    if (SetsMask) SetVectorMask<T>(high, low);
  }
  template <typename T, bool SetsMask = true>
  static void SetMask(int32_t length) {
    if (SetsMask) SetVectorMask<T>(length);
  }
};

}  // namespace AscendC
