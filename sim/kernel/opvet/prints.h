#pragma once

#include <type_traits>

#include "chip_prints.h"
#include "cube_loads.h"
#include "registers.h"

namespace opvet::sim {

template <typename T>
Printable printable(T value) {
  using Form = Printable::Form;
  if constexpr (std::is_convertible_v<T, const volatile void*>) {
    return {std::is_convertible_v<T, const char*> ? Form::text : Form::address, 0, 0, value};
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return {std::is_signed_v<T> ? Form::whole : Form::natural, static_cast<std::uint64_t>(value)};
  } else if constexpr (std::is_same_v<T, double>) {
    return {Form::real, 0, value};
  } else if constexpr (std::is_constructible_v<float, T>) {
    return {Form::real, 0, static_cast<float>(value)};
  } else {
    return {Form::text, 0, 0, "?"};
  }
}

}  // namespace opvet::sim

namespace AscendC {

template <typename... Arguments>
int printf(const char* format, const Arguments&... arguments) {
  // In host code too, this is a better match than the C library's.
  if constexpr ((std::is_scalar_v<std::decay_t<Arguments>> && ...)) {
    if (!opvet::sim::is_on_core()) return opvet::sim::print_as_c(format, arguments...);
  }
  const opvet::sim::Printable all[] = {opvet::sim::printable(arguments)..., {}};
  opvet::sim::print(format, all, sizeof...(arguments));
  return 0;
}
template <typename... Arguments>
void PRINTF(const char* format, const Arguments&... arguments) {
  AscendC::printf<Arguments...>(format, arguments...);
}

template <typename Tensor>
void DumpTensor(const Tensor& tensor, uint32_t desc, uint32_t count) {
  opvet::sim::print(tensor.view, {desc, 0, count});
}
template <typename Tensor>
void DumpTensor(const Tensor& tensor, uint32_t desc, uint32_t count, const ShapeInfo& info) {
  opvet::sim::print(tensor.view, {desc, 0, count, info.shapeDim == 0 ? 0 : info.shape[info.shapeDim - 1]});
}
template <typename Tensor>
void DumpAccChkPoint(const Tensor& tensor, uint32_t index, uint32_t first, uint32_t count) {
  opvet::sim::print(tensor.view, {index, first, count});
}
// Nothing is timed.
inline void PrintTimeStamp(uint32_t id) { AscendC::printf("PrintTimeStamp %u\n", id); }

}  // namespace AscendC

using AscendC::printf;

template <typename T>
void asc_dump(const T* start, uint32_t desc, uint32_t count) {
  const opvet::sim::Place place = opvet::sim::place_at(start);
  place.is_global ? opvet::sim::print(place.global, {desc, 0, count})
                  : opvet::sim::print(place.local, {desc, 0, count});
}
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define OPVET_DUMP(name)                                     \
  template <typename T>                                      \
  void name(const T* start, uint32_t desc, uint32_t count) { \
    asc_dump(start, desc, count);                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
OPVET_DUMP(asc_dump_gm)
OPVET_DUMP(asc_dump_ubuf)
OPVET_DUMP(asc_dump_l1buf)
OPVET_DUMP(asc_dump_cbuf)
#undef OPVET_DUMP

#if __NPU_ARCH__ == 3510
template <typename T>
void asc_dump_reg(AscendC::Reg::RegTensor<T>& from, uint32_t desc, uint32_t count) {
  opvet::sim::print(from.reg[0], opvet::sim::kElement<T>, {desc, 0, count});
}
template <typename T>
void asc_dump(AscendC::Reg::RegTensor<T>& from, uint32_t desc, uint32_t count) {
  asc_dump_reg(from, desc, count);
}
#endif
