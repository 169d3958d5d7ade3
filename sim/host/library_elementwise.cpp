// Scratch sizes of the library's calls that work element by element.

#include "library_sizes.h"

namespace opvet::op {

using sim::kRepeatBytes;

void elementwise_scratch(const char* call, const ge::Shape& shape, uint32_t width, bool reuses,
                         uint32_t& most, uint32_t& least) {
  const int64_t count = sim::temporaries_of(call).count(width, reuses);
  least = count * kRepeatBytes;
  most = count * std::max(elements_of(shape) * width, kRepeatBytes);
}

void elementwise_temporaries(const char* call, uint32_t width, uint32_t& count, uint32_t& extra) {
  count = sim::temporaries_of(call).count(width, false);
  extra = 0;
}

}  // namespace opvet::op

namespace AscendC {

using opvet::op::elements_of, opvet::op::elementwise_scratch, opvet::op::elementwise_temporaries;
using opvet::sim::kBlock, opvet::sim::kRepeatBytes, opvet::sim::round_up;

void GetSinMaxMinTmpSize(const SinConfig& config, const ge::Shape& shape, uint32_t /*width*/, bool /*reuses*/,
                         uint32_t& most, uint32_t& least) {
  most = least = config.algo == SinAlgo::RADIAN_REDUCTION ? 8 * round_up(elements_of(shape), 32) + kBlock : 0;
}

void GetCosMaxMinTmpSize(const CosConfig& config, const ge::Shape& shape, uint32_t width, bool reuses,
                         uint32_t& most, uint32_t& least) {
  GetSinMaxMinTmpSize({static_cast<SinAlgo>(config.algo)}, shape, width, reuses, most, least);
}

void GetSinTmpBufferFactorSize(const SinConfig& config, uint32_t width, uint32_t& count, uint32_t& extra) {
  const bool reduces = config.algo == SinAlgo::RADIAN_REDUCTION;
  count = !reduces ? 0 : width == 4 ? 2 : 4;
  extra = reduces && width == 4 ? kBlock : 0;
}

void GetCosTmpBufferFactorSize(const CosConfig& config, uint32_t width, uint32_t& count, uint32_t& extra) {
  GetSinTmpBufferFactorSize({static_cast<SinAlgo>(config.algo)}, width, count, extra);
}

bool GetExpMaxMinTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, uint32_t& most,
                         uint32_t& least) {
  elementwise_scratch("Exp", shape, width, reuses, most, least);
  return true;
}

void GetExpTmpBufferFactorSize(uint32_t width, uint32_t& count, uint32_t& extra) {
  elementwise_temporaries("Exp", width, count, extra);
}

void GetPowerTmpBufferFactorSize(bool base_is_tensor, bool exponent_is_tensor, bool is_whole, uint32_t width,
                                 uint32_t& count, uint32_t& extra) {
  const uint32_t for_scalar = base_is_tensor && exponent_is_tensor ? 0 : 1;
  if (opvet::op::is_950()) {
    count = is_whole ? 0 : width == 4 ? 3 : 6;
    extra = 0;
  } else {
    count = is_whole ? 6 + for_scalar : width == 4 ? 4 + for_scalar : 14;
    extra = is_whole ? 0 : kRepeatBytes;
  }
}

void GetPowerMaxMinTmpSize(const ge::Shape& base, const ge::Shape& exponent, bool is_whole, uint32_t width,
                           bool /*reuses*/, uint32_t& most, uint32_t& least) {
  uint32_t count = 0;
  uint32_t extra = 0;
  GetPowerTmpBufferFactorSize(elements_of(base) > 1, elements_of(exponent) > 1, is_whole, width, count,
                              extra);
  const int64_t bytes = std::max(elements_of(base), elements_of(exponent)) * width;
  const int64_t smallest_piece = opvet::op::is_950() ? bytes : 64 * int64_t{width};
  least = count * smallest_piece + extra;
  most = count * std::max(bytes, smallest_piece) + extra;
}

void GetSwiGLUMaxMinTmpSize(const ge::Shape& shape, uint32_t width, uint32_t& most, uint32_t& least,
                            bool reuses) {
  elementwise_scratch("SwiGLU", shape, width, reuses, most, least);
}

void GetSwiGLUTmpBufferFactorSize(uint32_t width, uint32_t& count, uint32_t& extra) {
  elementwise_temporaries("SwiGLU", width, count, extra);
}

void GetSiluTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, uint32_t& most, uint32_t& least) {
  elementwise_scratch("Silu", shape, width, reuses, most, least);
}

void GetSwishTmpSize(const ge::Shape& shape, uint32_t width, bool reuses, uint32_t& most, uint32_t& least) {
  elementwise_scratch("Swish", shape, width, reuses, most, least);
}

void GetArangeMaxMinTmpSize(uint32_t& most, uint32_t& least) { most = least = 0; }
void GetArithProgressionMaxMinTmpSize(uint32_t& most, uint32_t& least) {
  GetArangeMaxMinTmpSize(most, least);
}

void GetGeluMaxMinTmpSize(const ge::Shape& shape, uint32_t /*width*/, uint32_t& most, uint32_t& least) {
  elementwise_scratch("Gelu", shape, sizeof(float), false, most, least);
}

void GetDropOutMaxMinTmpSize(const ge::Shape& shape, uint32_t /*width*/, bool /*reuses*/, uint32_t& most,
                             uint32_t& least) {
  least = 2 * kRepeatBytes;
  most = std::max<int64_t>(least, 8 * elements_of(shape));
}

void GetSelectMaxMinTmpSize(const ge::Shape& first, const ge::Shape& second, uint32_t /*width*/,
                            const ge::Shape& mask, uint32_t mask_width, bool reuses_mask, uint32_t& most,
                            uint32_t& least) {
  const ge::Shape& source = elements_of(first) == 1 ? second : first;
  const int64_t count = elements_of(source);
  const bool copies_mask = !reuses_mask && opvet::op::columns_of(mask) > opvet::op::columns_of(source);
  const auto size_for = [&](int64_t piece) {
    return std::max(4 * kRepeatBytes, 2 * round_up(piece, 32) + 2 * kRepeatBytes) +
           (copies_mask ? round_up(count * mask_width, kBlock) : 0);
  };
  most = size_for(count);
  least = size_for(std::min<int64_t>(count, 4096));
}

void GetAscendQuantMaxMinTmpSize(const ge::Shape& shape, uint32_t /*width*/, uint32_t& most,
                                 uint32_t& least) {
  least = 2 * kRepeatBytes;
  most = std::max<int64_t>(least, round_up(2 * elements_of(shape), kBlock));
}

void GetAscendDequantMaxMinTmpSize(const ge::Shape& shape, uint32_t /*width*/, uint32_t& most,
                                   uint32_t& least) {
  const int64_t row = 4 * opvet::op::columns_of(shape);
  least = kRepeatBytes + kBlock + 2 * row;
  most = least + (opvet::op::rows_of(shape) - 1) * row;
}

void GetAscendAntiQuantMaxMinTmpSize(const ge::Shape& shape, const ge::Shape& scales, bool is_transposed,
                                     ge::DataType from, ge::DataType to, uint32_t& most, uint32_t& least) {
  const int64_t count = elements_of(scales);
  if (from == ge::DT_FLOAT4_E2M1 || from == ge::DT_FLOAT4_E1M2) {
    most = least = is_transposed ? 2 * round_up(count, kBlock) : 0;
  } else if (to == ge::DT_FLOAT16) {
    most = least = 0;
  } else if (count == 1) {
    least = 4 * kRepeatBytes;
    most = 4 * elements_of(shape);
  } else {
    most = least =
        is_transposed ? (kRepeatBytes + 2 * kBlock) * count : 8 * count + kRepeatBytes * shape.GetDim(0);
  }
}

}  // namespace AscendC
