#include "chip/calls/dense.h"
#include "chip/lanes/conversion.h"

namespace opvet::sim {

std::uint64_t convert_scalar(const Call& call, Rounding rounding, Element to, const Operand& from) {
  Core& core = enter(call);
  require_number(core, to.type);
  require_number(core, from.tensor.element.type);
  const Values result(to, 1);
  convert(load(core, from, first_lanes(1)), result, rounding);
  std::uint64_t bits = 0;
  std::memcpy(&bits, result.bytes().data, to.bytes);
  return bits;
}

}  // namespace opvet::sim
