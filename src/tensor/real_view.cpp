#include "tensor/real_view.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace opvet {

std::vector<std::int64_t> sample_positions(std::int64_t size, std::int64_t count) {
  const std::int64_t runs = std::max<std::int64_t>(2, count / kSampleRun);
  std::vector<std::int64_t> positions(std::min(size, runs * kSampleRun));
  if (std::ssize(positions) == size) {
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  const std::int64_t span = size / runs;
  for (std::int64_t run = 0; run < runs; ++run) {
    // The golden ratio keeps runs from lining up with rows of any length.
    const double phase = std::fmod(static_cast<double>(run) * std::numbers::phi, 1.0);
    const std::int64_t start =
        run * span + static_cast<std::int64_t>(phase * static_cast<double>(span - kSampleRun));
    std::iota(&positions[run * kSampleRun], &positions[run * kSampleRun] + kSampleRun,
              run == runs - 1 ? size - kSampleRun : start);
  }
  return positions;
}

}  // namespace opvet
