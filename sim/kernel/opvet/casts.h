#pragma once

// Conversions between types on tensors, and the control register, which says whether they saturate.

#include "lanes.h"

inline int64_t get_ctrl() { return static_cast<int64_t>(opvet::sim::control_bits(0, 63)); }
inline void set_ctrl(uint64_t value) { opvet::sim::set_control_bits(0, 63, value); }

#define OPVET_THEN_CAST(Name, operation)                                                                \
  template <typename T, typename U>                                                                     \
  void Name(const LocalTensor<T>& to, const LocalTensor<U>& left, const LocalTensor<U>& right,          \
            uint32_t count) {                                                                           \
    opvet::sim::elementwise_cast({#Name}, opvet::sim::Operation::operation, opvet::sim::Rounding::none, \
                                 opvet::sim::counted(count), {to.view}, {left.view}, {right.view});     \
  }                                                                                                     \
  template <typename T, typename U, bool SetsMask = true, typename M, typename R>                       \
  void Name(const LocalTensor<T>& to, const LocalTensor<U>& left, const LocalTensor<U>& right, M mask,  \
            R repeats, const BinaryRepeatParams& strides) {                                             \
    opvet::sim::elementwise_cast({#Name}, opvet::sim::Operation::operation, opvet::sim::Rounding::none, \
                                 opvet::sim::repeated(mask, repeats, SetsMask),                         \
                                 destination(to.view, strides), first_source(left.view, strides),       \
                                 second_source(right.view, strides));                                   \
  }

namespace AscendC {

template <typename T, typename U>
void Cast(const LocalTensor<T>& to, const LocalTensor<U>& from, const RoundMode& mode, uint32_t count) {
  opvet::sim::cast({"Cast"}, static_cast<opvet::sim::Rounding>(mode), opvet::sim::counted(count), {to.view},
                   {from.view});
}
template <typename T, typename U, bool SetsMask = true, typename M, typename R>
void Cast(const LocalTensor<T>& to, const LocalTensor<U>& from, const RoundMode& mode, M mask, R repeats,
          const UnaryRepeatParams& strides) {
  opvet::sim::cast({"Cast"}, static_cast<opvet::sim::Rounding>(mode),
                   opvet::sim::repeated(mask, repeats, SetsMask), destination(to.view, strides),
                   source(from.view, strides));
}
inline void SetDeqScale(half scale) { opvet::sim::set_dequantize_scale(scale); }

template <typename T, RoundMode Mode>
void Truncate(const LocalTensor<T>& to, const LocalTensor<T>& from, uint32_t count) {
  opvet::sim::elementwise_cast({"Truncate"}, opvet::sim::Operation::copy,
                               static_cast<opvet::sim::Rounding>(Mode), opvet::sim::counted(count), {to.view},
                               {from.view}, {from.view});
}

OPVET_THEN_CAST(MulCast, multiply)
OPVET_THEN_CAST(AddReluCast, add_relu)
OPVET_THEN_CAST(SubReluCast, subtract_relu)

template <int8_t First, int8_t Last>
void SetCtrlSpr(int64_t value) {
  static_assert(0 <= First && First <= Last && Last < 64, "the control register has bits 0 to 63");
  opvet::sim::set_control_bits(First, Last, value);
}
template <int8_t First, int8_t Last>
int64_t GetCtrlSpr() {
  static_assert(0 <= First && First <= Last && Last < 64, "the control register has bits 0 to 63");
  return static_cast<int64_t>(opvet::sim::control_bits(First, Last));
}
template <int8_t First, int8_t Last>
void ResetCtrlSpr() {
  SetCtrlSpr<First, Last>(opvet::sim::kDocumentedControl >> First);
}

enum class SaturationMode : uint8_t { FLOAT, CAST };

template <SaturationMode Mode>
void SetSaturationFlag(bool saturates) {
  Mode == SaturationMode::FLOAT ? SetCtrlSpr<48, 48>(!saturates) : SetCtrlSpr<59, 59>(!saturates);
}
template <SaturationMode Mode>
bool GetSaturationFlag() {
  return (Mode == SaturationMode::FLOAT ? GetCtrlSpr<48, 48>() : GetCtrlSpr<59, 59>()) == 0;
}

}  // namespace AscendC

#undef OPVET_THEN_CAST
