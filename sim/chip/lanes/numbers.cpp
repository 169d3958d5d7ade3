#include "chip/lanes/numbers.h"

#include <algorithm>
#include <type_traits>

#include "opvet/narrow_types.h"

namespace opvet::sim {
namespace {

template <typename Number, typename Visit>
void with_stored_type(Type type, Visit visit) {
  if constexpr (std::is_floating_point_v<Number>) {
    switch (type) {
      case Type::float16: return visit(Half());
      case Type::bfloat16: return visit(Bfloat16());
      case Type::float32: return visit(0.0F);
      case Type::float8_e4m3: return visit(NarrowFloat<Type::float8_e4m3>());
      case Type::float8_e5m2: return visit(NarrowFloat<Type::float8_e5m2>());
      case Type::float8_e8m0: return visit(NarrowFloat<Type::float8_e8m0>());
      case Type::hifloat8: return visit(NarrowFloat<Type::hifloat8>());
      default: return visit(0.0);
    }
  } else {
    switch (type) {
      case Type::int8: return visit(std::int8_t{0});
      case Type::int16: return visit(std::int16_t{0});
      case Type::uint16: return visit(std::uint16_t{0});
      case Type::int32: return visit(std::int32_t{0});
      case Type::uint32: return visit(std::uint32_t{0});
      case Type::int64:
      case Type::uint64: return visit(Number{0});
      default: return visit(std::uint8_t{0});
    }
  }
}

}  // namespace

const char* name(Type type) {
  static constexpr std::array kNames = {
      "int8",     "uint8",    "int16", "uint16",    "int32",      "uint32",   "int64",    "uint64",
      "half",     "bfloat16", "float", "double",    "fp8_e4m3fn", "fp8_e5m2", "fp8_e8m0", "hifloat8",
      "fp4_e2m1", "fp4_e1m2", "int4",  "complex32", "complex64",  "this type"};
  static_assert(kNames.size() == static_cast<std::size_t>(Type::other) + 1);
  return kNames[static_cast<std::size_t>(type)];
}

bool Values::is_undefined(std::int64_t lane) const {
  const std::uint8_t* bits = at(lane).undefined;
  return std::any_of(bits, bits + element_.bytes, [](std::uint8_t byte) { return byte != 0; });
}

void Values::inherit_undefined(const Values& source) const {
  for (std::int64_t first = 0; first < count_; first += kChunk) {
    const std::int64_t end = std::min(first + kChunk, count_);
    if (!any_set(source.at(first).undefined, (end - first) * source.element_.bytes)) continue;
    for (std::int64_t lane = first; lane < end; ++lane) {
      if (source.is_undefined(lane)) mark_undefined(lane);
    }
  }
}

template <typename Number>
void Values::get(std::int64_t first, std::int64_t count, Number* numbers) const {
  const std::uint8_t* data = at(first).data;
  with_stored_type<Number>(element_.type, [=](auto zero) {
    for (std::int64_t lane = 0; lane < count; ++lane) {
      decltype(zero) stored;
      std::memcpy(&stored, data + lane * sizeof stored, sizeof stored);
      numbers[lane] = static_cast<Number>(+stored);
    }
  });
}

template <typename Number>
void Values::put(std::int64_t first, std::int64_t count, const Number* numbers) const {
  std::uint8_t* data = at(first).data;
  with_stored_type<Number>(element_.type, [=](auto zero) {
    for (std::int64_t lane = 0; lane < count; ++lane) {
      const auto stored = static_cast<decltype(zero)>(numbers[lane]);
      std::memcpy(data + lane * sizeof stored, &stored, sizeof stored);
    }
  });
}

template void Values::get(std::int64_t, std::int64_t, double*) const;
template void Values::get(std::int64_t, std::int64_t, std::int64_t*) const;
template void Values::get(std::int64_t, std::int64_t, std::uint64_t*) const;
template void Values::put(std::int64_t, std::int64_t, const double*) const;
template void Values::put(std::int64_t, std::int64_t, const std::int64_t*) const;
template void Values::put(std::int64_t, std::int64_t, const std::uint64_t*) const;

}  // namespace opvet::sim
