#include "tensor/real_view.h"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace opvet::dumps {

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

double unit_roundoff(DType dtype) { return is_integral(dtype) ? 0 : std::ldexp(1.0, -info(dtype).precision); }

double underflow_error(DType dtype) {
  if (is_integral(dtype)) return 0;
  const DTypeInfo& type = info(dtype);
  // Hardware may flush the subnormals of wide-range types; float16's are within everyday reach, and kept.
  return std::ldexp(1.0,
                    type.min_exponent < -100 ? type.min_exponent : type.min_exponent - type.precision + 1);
}

}  // namespace opvet::dumps
