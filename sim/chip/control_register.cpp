// The bits of the control register that change what vector calls compute.

#include "chip/lanes/lanes.h"

namespace opvet::sim {
namespace {

constexpr int kFloatsOverflow = 48;
constexpr int kNanIsKept = 50;
constexpr int kIntegersSaturate = 53;
constexpr int kCastsWrap = 59;
constexpr int kCastsFollowControl = 60;

bool is_on(const Core& core, int bit) { return ((core.vector.control >> bit) & 1) != 0; }
std::uint64_t field(int first, int last) { return (~std::uint64_t{0} >> (63 - last + first)) << first; }

}  // namespace

std::uint64_t control_bits(int first, int last) {
  return (running_core->vector.control & field(first, last)) >> first;
}

void set_control_bits(int first, int last, std::uint64_t value) {
  std::uint64_t& control = running_core->vector.control;
  control = (control & ~field(first, last)) | ((value << first) & field(first, last));
}

void keep_subnormals(bool keeps) { running_core->vector.keeps_subnormals = keeps; }

Saturation saturation_of_arithmetic(const Core& core) {
  return {.integers = is_on(core, kIntegersSaturate),
          .floats = is_on(core, kCastsFollowControl) && !is_on(core, kFloatsOverflow),
          .flushes_subnormals = core.is_950() && !core.vector.keeps_subnormals};
}

Saturation saturation_of_casts(const Core& core, std::optional<bool> own) {
  const bool keeps_nan = is_on(core, kNanIsKept);
  if (is_on(core, kCastsFollowControl)) {
    return {!is_on(core, kCastsWrap), !is_on(core, kFloatsOverflow), keeps_nan};
  }
  return {own.value_or(true), own.value_or(false), keeps_nan};
}

}  // namespace opvet::sim
