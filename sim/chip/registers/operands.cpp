#include "chip/registers/operands.h"

#include <bit>

#include "chip/registers/origins.h"

namespace opvet::sim {
namespace {

template <std::size_t Width>
void copy_strided(std::uint8_t* to, std::int64_t to_step, const std::uint8_t* from, std::int64_t from_step,
                  std::int64_t count) {
  for (std::int64_t at = 0; at < count; ++at)
    std::memcpy(to + at * to_step * Width, from + at * from_step * Width, Width);
}

void fill_words(std::uint8_t* to, const void* element, std::int64_t width, std::int64_t size) {
  std::uint64_t word = 0;
  std::memcpy(&word, element, width);
  if (width < 8) word *= lane_bits(8 * static_cast<int>(width));
  for (std::int64_t at = 0; at < size; at += sizeof word) std::memcpy(to + at, &word, sizeof word);
}

bool is_one_register(const Vector& vector) { return vector.registers != nullptr && vector.parts == 1; }

}  // namespace

void copy_elements(Bytes to, std::int64_t to_step, Bytes from, std::int64_t from_step, std::int64_t width,
                   std::int64_t count) {
  if (to_step == 1 && from_step == 1) return to.copy_from(from, width * count);
  const auto copy = width == 1   ? copy_strided<1>
                    : width == 2 ? copy_strided<2>
                    : width == 4 ? copy_strided<4>
                                 : copy_strided<8>;
  copy(to.data, to_step, from.data, from_step, count);
  copy(to.undefined, to_step, from.undefined, from_step, count);
}

void make_zero(Bytes bytes, std::int64_t size) {
  std::memset(bytes.data, 0, size);
  std::memset(bytes.undefined, 0, size);
}

void repeat_element(Bytes to, Bytes element, std::int64_t width, std::int64_t size) {
  if (width > 8) {
    for (std::int64_t at = 0; at < size; at += width) (to + at).copy_from(element, width);
    return;
  }
  fill_words(to.data, element.data, width, size);
  fill_words(to.undefined, element.undefined, width, size);
}

Dense::Dense(const Vector& vector)
    : Values(vector.element, over_width(size_of(vector), vector.element.bytes),
             is_one_register(vector) ? bytes_of(*vector.registers) : Bytes{data_, undefined_}) {
  if (vector.parts == 0) return;
  if (vector.registers == nullptr) {
    fill_words(data_, &vector.scalar, vector.element.bytes, size());
    mark_all_defined();
  } else if (vector.parts == 2) {
    const std::int64_t half = stride_of(vector);
    copy_elements(bytes(), 2, bytes_of(vector.registers[0]), 1, half, count());
    copy_elements(bytes() + half, 2, bytes_of(vector.registers[1]), 1, half, count());
  }
}

LaneMask::LaneMask(const Predicate* mask, int stride, int shift) : stride_(stride) {
  const std::uint64_t wanted = lane_bits(stride);
  bool has_gap = false;
  for (int word = 0; word < 4; ++word) {
    if (mask != nullptr) unsure_[word] = (mask->undefined[word] >> shift) & wanted;
    on_[word] = mask != nullptr ? ((mask->bits[word] >> shift) & wanted) | unsure_[word] : wanted;
    if (on_[word] != 0) {
      const int unused = std::countl_zero(on_[word]);
      extent_ = 64 * word + 63 - unused + stride;
      is_prefix_ &= !has_gap && on_[word] == (wanted << unused) >> unused;
    }
    has_gap |= on_[word] != wanted;
  }
}

void LaneMask::apply(const Values& values, const Values* others) const {
  if (has_all() && !any_unsure()) return;
  const std::int64_t width = values.size() / lanes();
  each_run(false, [&](Range run) {
    const Bytes place = values.bytes() + run.begin * width;
    others != nullptr ? place.copy_from(others->bytes() + run.begin * width, run.size() * width)
                      : make_zero(place, run.size() * width);
  });
  for (std::int64_t lane = 0; any_unsure() && lane < lanes(); ++lane) {
    if (is_unsure(lane)) (values.bytes() + lane * width).make_undefined(width);
  }
}

void write_register(const Vector& to, Bytes result, const Origins& origins) {
  if (to.parts == 1) {
    std::memcpy(to.registers->data, result.data, kRegisterBytes);
    std::memcpy(to.registers->undefined, result.undefined, kRegisterBytes);
    to.registers->origins = origins;
    return;
  }
  const std::int64_t piece = stride_of(to);
  for (int part = 0; part < to.parts; ++part) {
    copy_elements(bytes_of(to.registers[part]), 1, result + part * piece, to.parts, piece,
                  kRegisterBytes / piece);
    to.registers[part].origins = origins;
  }
}

void write_register(const Vector& to, const Values& result, Origins& origins, const LaneMask& mask,
                    bool merges) {
  if (merges && !mask.has_all()) {
    const Dense before(to);
    mask.apply(result, &before);
    inherit(origins, to);
  } else {
    mask.apply(result);
  }
  write_register(to, result.bytes(), origins);
}

void create_registers(Register* registers, int count) {
  for (Register* one = registers; one != registers + count; ++one) {
    bytes_of(*one).make_undefined(kRegisterBytes);
    one->origins = {};
  }
  if (running_core != nullptr) ++running_core->vector.live_registers;
}

void copy_registers(Register* to, const Register* from, int count) {
  std::memmove(to, from, count * sizeof(Register));
}

}  // namespace opvet::sim
