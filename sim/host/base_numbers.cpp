#include <bit>
#include <cmath>

#include "opvet/base/float16.h"
#include "opvet/base/math.h"

namespace Ops::Base {

uint64_t LastPow2(uint64_t number) { return std::max<uint64_t>(std::bit_floor(number), 1); }

bool SplitIntoEqualByFactor(int64_t length, int32_t factor, SplitResult& result) {
  if (length <= 0 || factor <= 0) return false;
  const int64_t count = CeilDiv<int64_t>(length, factor);
  result = {static_cast<int32_t>(count), count == 1 ? 0 : factor, length - (count - 1) * factor};
  return true;
}

bool SplitIntoEqualByParts(int64_t length, int32_t parts, SplitResult& result) {
  if (length <= 0 || parts <= 0) return false;
  const int64_t factor = CeilDiv<int64_t>(length, parts);
  const int64_t count = CeilDiv(length, factor);
  result = {static_cast<int32_t>(count), factor, length - (count - 1) * factor};
  return true;
}

uint16_t fp16_t::encode(float number) { return std::bit_cast<uint16_t>(static_cast<_Float16>(number)); }
fp16_t::operator float() const { return static_cast<float>(std::bit_cast<_Float16>(val)); }

bfloat16::bfloat16(float number) {
  const auto bits = std::bit_cast<uint32_t>(number);
  value = std::isnan(number) ? 0x7fc0 : (bits + 0x7fff + ((bits >> 16U) & 1U)) >> 16U;
}

bfloat16::operator float() const { return std::bit_cast<float>(static_cast<uint32_t>(value) << 16U); }

}  // namespace Ops::Base
