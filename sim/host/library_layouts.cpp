// Scratch sizes of the library's calls that pad rows or change a tensor's format.

#include "chip/library/volume.h"
#include "library_sizes.h"

namespace AscendC {

void GetPadMaxMinTmpSize(const ge::Shape& shape, uint32_t /*width*/, uint32_t& most, uint32_t& least) {
  constexpr int64_t kElementsAtOnce = 16;
  least = opvet::sim::kLeastPadScratch;
  most = opvet::sim::round_up(opvet::op::elements_of(shape), kElementsAtOnce) / kElementsAtOnce * least;
}

bool GetTransDataMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const ge::Shape& from,
                               const ge::Shape& to, ge::DataType /*type*/, const TransDataConfig& config,
                               uint32_t& most, uint32_t& least) {
  const bool to_blocks = config.srcFormat == DataFormat::NCDHW;
  const DataFormat blocked = to_blocks ? config.dstFormat : config.srcFormat;
  const std::vector<int64_t> dims = (to_blocks ? from : to).GetDims();
  const bool has_fractals = blocked == DataFormat::FRACTAL_Z_3D;
  if ((!to_blocks && config.dstFormat != DataFormat::NCDHW) ||
      (!has_fractals && blocked != DataFormat::NDC1HWC0) || dims.size() != 5)
    return false;
  const opvet::sim::Volume shape = {dims[0], dims[1], dims[2], dims[3], dims[4], has_fractals};
  if (!shape.has_blocked_shape((to_blocks ? to : from).GetDims())) return false;
  most = least = shape.scratch_bytes(to_blocks);
  return true;
}

}  // namespace AscendC
