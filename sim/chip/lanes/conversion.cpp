#include "chip/lanes/conversion.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "chip/lanes/narrow_floats.h"
#include "opvet/float16.h"

namespace opvet::sim {
namespace {

double to_integral(double value, Rounding mode) {
  switch (mode) {
    case Rounding::down: return std::floor(value);
    case Rounding::up: return std::ceil(value);
    case Rounding::nearest_away: return std::round(value);
    case Rounding::toward_zero: return std::trunc(value);
    default: return std::rint(value);
  }
}

// Every integer type fits, so saturation needs no cases.
__extension__ using WideInteger = __int128;

// Gives the bits of one number in another type.
class Converter {
 public:
  Converter(Type from, Element to, Rounding mode, Saturation saturation)
      : from_(from),
        to_(to.type),
        mode_(mode),
        saturation_(saturation),
        makes_integers_(to_ <= Type::uint64 || to_ == Type::int4) {
    const bool is_signed = is_signed_integer(to_) || to_ == Type::int4;
    const WideInteger end = WideInteger{1} << ((to_ == Type::int4 ? 4 : 8 * to.bytes) - is_signed);
    least_ = is_signed ? -end : 0;
    most_ = end - 1;
  }

  std::uint64_t operator()(double value) const {
    if (makes_integers_) {
      if (std::isnan(value)) return 0;
      const double whole = to_integral(value, mode_);
      if (std::fabs(whole) < 0x1p63) return held(static_cast<std::int64_t>(whole), saturation_.integers);
      return held(static_cast<WideInteger>(std::clamp(whole, -0x1p126, 0x1p126)),
                  saturation_.integers || std::isinf(whole));
    }
    if (to_ > Type::float64) return encode_narrow(to_, value, mode_, saturation_, hybrid_threshold(value));
    if (from_ == to_ && mode_ != Rounding::none) value = to_integral(value, mode_);
    if (saturation_.floats && (to_ == Type::float16 || to_ == Type::bfloat16)) {
      const double largest = to_ == Type::float16 ? 0x1.ffcp15 : 0x1.fep127;
      value = std::isnan(value) ? 0 : std::clamp(value, -largest, largest);
    }
    return encode(value, mode_);
  }

  std::uint64_t operator()(WideInteger value) const {
    // Widening always saturates, so a negative number becomes an unsigned 0.
    if (makes_integers_) return held(value, saturation_.integers || (from_ < to_ && to_ != Type::int4));
    if (to_ > Type::float64) return (*this)(static_cast<double>(value));
    return encode(value < 0, static_cast<std::uint64_t>(value < 0 ? -value : value), 0, mode_);
  }

 private:
  std::uint64_t held(WideInteger value, bool saturates) const {
    return static_cast<std::uint64_t>(saturates ? std::clamp(value, least_, most_) : value);
  }

  // The device takes it from the last bits of the number itself.
  double hybrid_threshold(double value) const {
    if (mode_ != Rounding::hybrid) return 0;
    if (from_ == Type::float16) return (Half(value).bits & 1) != 0 ? 0.75 : 0.25;
    return (std::bit_cast<std::uint32_t>(static_cast<float>(value)) & 0x3fff) * 0x1p-14;
  }

  template <typename... Number>
  std::uint64_t encode(Number... number) const {
    switch (to_) {
      case Type::float16: return Half::Format::encode(number...);
      case Type::bfloat16: return Bfloat16::Format::encode(number...);
      case Type::float32: return FloatFormat<8, 23>::encode(number...);
      default: return FloatFormat<11, 52>::encode(number...);
    }
  }

  Type from_;
  Type to_;
  Rounding mode_;
  Saturation saturation_;
  bool makes_integers_;
  WideInteger least_;
  WideInteger most_;
};

template <typename Number>
void convert_all(const Values& from, const Values& to, Rounding mode, Saturation saturation) {
  const Element source = from.element();
  const Element element = to.element();
  const bool is_exact = element.bytes > source.bytes;
  // Then the host's own conversion is right, and much quicker.
  const bool is_plain = is_float(element.type) && element.type <= Type::float64 &&
                        element.type != source.type && (is_exact || mode <= Rounding::nearest_even) &&
                        (!saturation.floats || element.bytes > 2) &&
                        (is_float(source.type) || source.bytes < 8);
  const Converter converter(source.type, element, mode, saturation);
  std::array<Number, kChunk> numbers;
  for (std::int64_t first = 0; first < from.count(); first += kChunk) {
    const std::int64_t count = std::min(kChunk, from.count() - first);
    from.get(first, count, numbers.data());
    if (is_plain) {
      std::array<double, kChunk> reals;
      std::copy_n(numbers.begin(), count, reals.begin());
      to.put(first, count, reals.data());
      continue;
    }
    using Exact = std::conditional_t<std::is_floating_point_v<Number>, double, WideInteger>;
    std::array<std::uint64_t, kChunk> bits;
    for (std::int64_t at = 0; at < count; ++at) bits[at] = converter(static_cast<Exact>(numbers[at]));
    to.as(unsigned_element(element.bytes)).put(first, count, bits.data());
  }
}

// Here a 4-bit result takes a whole byte.
void convert_numbers(const Values& from, const Values& to, Rounding mode, Saturation saturation) {
  with_number_type(from.element().type,
                   [&](auto zero) { convert_all<decltype(zero)>(from, to, mode, saturation); });
  to.mark_all_defined();
  to.inherit_undefined(from);
}

Values unpacked(const Values& pairs) {
  const Type type = pairs.element().type;
  Values numbers(type == Type::int4 ? Element{Type::int8, 1} : Element{Type::float32, 4}, 2 * pairs.count());
  numbers.mark_all_defined();
  for (std::int64_t at = 0; at < numbers.count(); ++at) {
    const Bytes pair = pairs.at(at / 2);
    const auto half_of = [&](std::uint8_t byte) { return (byte >> (at % 2 * 4)) & 0xf; };
    if (type == Type::int4) {
      numbers.put<std::int64_t>(at, (half_of(*pair.data) ^ 8) - 8);
    } else {
      numbers.put<double>(at, decode_narrow(type, half_of(*pair.data)));
    }
    if (half_of(*pair.undefined) != 0) numbers.mark_undefined(at);
  }
  return numbers;
}

}  // namespace

void convert(const Values& from, const Values& to, Rounding mode, Saturation saturation) {
  if (is_complex(from.element().type)) return convert_numbers(from.parts(), to.parts(), mode, saturation);
  if (is_packed(from.element().type)) return convert_numbers(unpacked(from), to, mode, saturation);
  if (!is_packed(to.element().type)) return convert_numbers(from, to, mode, saturation);
  const Values numbers(to.element(), from.count());
  convert_numbers(from, numbers, mode, saturation);
  const auto pair_at = [](const std::uint8_t* two) { return (two[0] & 0xf) | (two[1] << 4); };
  for (std::int64_t at = 0; at < to.count(); ++at) {
    *to.at(at).data = pair_at(numbers.at(2 * at).data);
    *to.at(at).undefined = pair_at(numbers.at(2 * at).undefined);
  }
}

}  // namespace opvet::sim
