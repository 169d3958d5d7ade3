#pragma once

// The shapes of TransData, which its host function needs too.

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "chip/library/scratch_sizes.h"

namespace opvet::sim {

// A tensor of 16-bit elements in NCDHW, with its shape in NDC1HWC0 or FRACTAL_Z_3D.
struct Volume {
  static constexpr std::int64_t kSide = 16;

  std::int64_t plane() const { return h * w; }
  // In NCDHW each plane starts a block.
  std::int64_t padded_plane() const { return round_up(plane(), kSide); }
  std::int64_t c1() const { return round_up(c, kSide) / kSide; }
  std::int64_t padded_n() const { return has_fractals ? round_up(n, kSide) : n; }
  std::int64_t blocked_count() const { return padded_n() * d * c1() * plane() * kSide; }

  bool has_blocked_shape(std::span<const std::int64_t> dims) const {
    return std::ranges::equal(dims, has_fractals
                                        ? std::vector{d, c1(), h, w, padded_n() / kSide, kSide, kSide}
                                        : std::vector{n, d, c1(), h, w, kSide});
  }

  std::int64_t scratch_bytes(bool to_blocks) const {
    const std::int64_t one_channel = 2 * d * padded_plane();
    const std::int64_t one_image = one_channel * c1() * kSide;
    if (!has_fractals) return one_image + (to_blocks ? one_channel : 512);
    if (to_blocks) return one_image * padded_n() + std::max(one_channel * c, 2 * d * plane() * padded_n());
    return one_image * padded_n() * (n % kSide == 0 && c % kSide == 0 ? 1 : 2);
  }

  std::int64_t n, c, d, h, w;
  bool has_fractals;
};

}  // namespace opvet::sim
