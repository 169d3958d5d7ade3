#include "opvet/utilities.h"

#include <algorithm>

#include "opvet/base/math.h"

namespace AscendC {

constexpr uint32_t kRepeatBytes = 256;

void elementwise_scratch(const ge::Shape& /*shape*/, uint32_t /*type_size*/, bool /*reuse_source*/,
                         uint32_t& most, uint32_t& least) {
  most = least = kRepeatBytes;
}

void reduction_scratch(const ge::Shape& shape, ge::DataType type, ReducePattern /*pattern*/, bool /*padded*/,
                       bool /*reuse_source*/, uint32_t& most, uint32_t& least) {
  const auto bytes = static_cast<uint32_t>(ge::GetSizeInBytes(shape.GetShapeSize(), type));
  most = least = std::max(kRepeatBytes, Ops::Base::CeilAlign(bytes, kRepeatBytes));
}

}  // namespace AscendC
