#pragma once

// Quantisation and its inverses, with factors for the whole tensor or for each channel.

#include "library.h"

namespace AscendC {

// Its counts only let the vendor's compiler unroll loops.
struct AscendQuantConfig {
  uint32_t calcCount = 0;
  uint32_t offsetCount = 0;
  uint32_t scaleCount = 0;
  uint32_t workLocalSize = 0;
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {};

enum DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
  uint32_t m;
  uint32_t n;
  uint32_t calCount;
};

struct AntiQuantShapeInfo {
  uint32_t offsetHeight = 0;
  uint32_t offsetWidth = 0;
  uint32_t scaleHeight = 0;
  uint32_t scaleWidth = 0;
};

}  // namespace AscendC

namespace opvet::sim {

inline void dequantize_rows(AscendC::DeQuantMode mode, Scratch scratch, AscendC::DequantParams shape,
                            const Local& to, const Local& from, const Operand& scale) {
  const std::uint32_t per_block = 32 / to.element.bytes;
  if (mode == AscendC::DEQUANT_WITH_SINGLE_ROW && shape.m == 1 && shape.calCount > 0 &&
      shape.calCount % per_block == 0 && shape.n % shape.calCount == 0) {
    shape = {shape.n / shape.calCount, shape.calCount, shape.calCount};
  }
  dequantize({"AscendDequant"}, scratch, {shape.m, shape.calCount, shape.n}, to,
             AscendC::AlignUp(shape.n, per_block), from, {scale, shape.m}, nullptr);
}

// A scale's shape is given to the call, or has been set on the tensor.
template <typename T>
AscendC::AntiQuantShapeInfo shape_of_scale(const AscendC::LocalTensor<T>& scale,
                                           AscendC::AntiQuantShapeInfo given) {
  const AscendC::ShapeInfo own = scale.GetShapeInfo();
  if (given.scaleHeight == 0 && own.shapeDim == 2) given = {0, 0, own.shape[0], own.shape[1]};
  return given;
}
template <typename T>
AscendC::AntiQuantShapeInfo shape_of_scale(const T& /*scalar*/, AscendC::AntiQuantShapeInfo /*given*/) {
  return {1, 1, 1, 1};
}

// The source is k by n, or n by k if transposed, and its groups lie along k.
inline void undo_quantization(bool transposed, Scratch scratch, std::int64_t size, std::int64_t k,
                              const AscendC::AntiQuantShapeInfo& shape, const Local& to, const Local& from,
                              const Operand& scale, const Operand* offset) {
  const Call call = {"AscendAntiQuant"};
  const std::int64_t groups = transposed ? shape.scaleWidth : shape.scaleHeight;
  if (groups == 0) unsupported_form(call, "no shape for its scale");
  const std::int64_t n = k > 0 ? size / k : 0;
  const Rows rows = transposed ? Rows{n, k, k} : Rows{k, n, n};
  const std::int64_t group = (k + groups - 1) / groups;
  const Factor scales = {scale, transposed ? 1 : group, transposed ? group : 1};
  const Factor offsets = {offset != nullptr ? *offset : scale, scales.group_rows, scales.group_columns};
  dequantize(call, scratch, rows, to, rows.stride, from, scales, offset != nullptr ? &offsets : nullptr);
}

}  // namespace opvet::sim

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.
#define OPVET_QUANTIZE(lent, count, scale_period, offset_period)                                          \
  opvet::sim::quantize({"AscendQuant"}, {lent}, count, to.view, from.view, opvet::sim::operand_of(scale), \
                       scale_period, opvet::sim::operand_of(offset), offset_period)
#define OPVET_QUANT_TEMPLATE \
  template <typename T, bool Reuses = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
#define OPVET_QUANT_TENSORS const LocalTensor<int8_t>&to, const LocalTensor<T>&from

#define OPVET_ANTIQUANT(lent, Factor, ...)                                                             \
  template <typename From, typename To, bool Transposed>                                               \
  void AscendAntiQuant(const LocalTensor<To>& to, const LocalTensor<From>& from, const Factor& offset, \
                       const Factor& scale, __VA_ARGS__ const uint32_t k,                              \
                       const AntiQuantShapeInfo& shape = {}) {                                         \
    const opvet::sim::Operand offsets = opvet::sim::operand_of(offset);                                \
    opvet::sim::undo_quantization(Transposed, {lent}, from.GetSize(), k,                               \
                                  opvet::sim::shape_of_scale(scale, shape), to.view, from.view,        \
                                  opvet::sim::operand_of(scale), &offsets);                            \
  }
#define OPVET_ANTIQUANT_WITHOUT_OFFSET(Factor)                                                        \
  template <typename From, typename To, bool Transposed>                                              \
  void AscendAntiQuant(const LocalTensor<To>& to, const LocalTensor<From>& from, const Factor& scale, \
                       const LocalTensor<uint8_t>& scratch, const uint32_t k,                         \
                       const AntiQuantShapeInfo& shape = {}) {                                        \
    opvet::sim::undo_quantization(Transposed, {&scratch.view}, from.GetSize(), k,                     \
                                  opvet::sim::shape_of_scale(scale, shape), to.view, from.view,       \
                                  opvet::sim::operand_of(scale), nullptr);                            \
  }
OPVET_ANTIQUANT_WITHOUT_OFFSET(LocalTensor<To>)
OPVET_ANTIQUANT_WITHOUT_OFFSET(opvet::sim::ScalarOf<To>)

#define OPVET_DEQUANT_TEMPLATE \
  template <typename To, typename Scale, DeQuantMode Mode = DEQUANT_WITH_SINGLE_ROW>
#define OPVET_DEQUANT_TENSORS const LocalTensor<To>&to, const LocalTensor<int32_t>&from

#define OPVET_QUANTIZATION_CALLS(unused, lent, ...)                                                          \
  OPVET_QUANT_TEMPLATE void AscendQuant(OPVET_QUANT_TENSORS, __VA_ARGS__ const float scale,                  \
                                        const float offset, const uint32_t count) {                          \
    OPVET_QUANTIZE(lent, count, 1, 1);                                                                       \
  }                                                                                                          \
  OPVET_QUANT_TEMPLATE void AscendQuant(OPVET_QUANT_TENSORS, __VA_ARGS__ const float scale,                  \
                                        const float offset) {                                                \
    OPVET_QUANTIZE(lent, from.GetSize(), 1, 1);                                                              \
  }                                                                                                          \
  OPVET_QUANT_TEMPLATE void AscendQuant(OPVET_QUANT_TENSORS, __VA_ARGS__ const LocalTensor<T>& scale,        \
                                        const opvet::sim::ScalarOf<T> offset, const uint32_t scale_count,    \
                                        const uint32_t count) {                                              \
    OPVET_QUANTIZE(lent, count, scale_count, 1);                                                             \
  }                                                                                                          \
  OPVET_QUANT_TEMPLATE void AscendQuant(OPVET_QUANT_TENSORS, __VA_ARGS__ const LocalTensor<T>& scale,        \
                                        const opvet::sim::ScalarOf<T> offset) {                              \
    OPVET_QUANTIZE(lent, from.GetSize(), scale.GetSize(), 1);                                                \
  }                                                                                                          \
  OPVET_QUANT_TEMPLATE void AscendQuant(OPVET_QUANT_TENSORS, __VA_ARGS__ const LocalTensor<T>& scale,        \
                                        const LocalTensor<T>& offset, const uint32_t scale_count,            \
                                        const uint32_t offset_count, const uint32_t count) {                 \
    OPVET_QUANTIZE(lent, count, scale_count, offset_count);                                                  \
  }                                                                                                          \
  OPVET_QUANT_TEMPLATE void AscendQuant(OPVET_QUANT_TENSORS, __VA_ARGS__ const LocalTensor<T>& scale,        \
                                        const LocalTensor<T>& offset) {                                      \
    OPVET_QUANTIZE(lent, from.GetSize(), scale.GetSize(), offset.GetSize());                                 \
  }                                                                                                          \
  OPVET_DEQUANT_TEMPLATE void AscendDequant(OPVET_DEQUANT_TENSORS, const LocalTensor<Scale>& scale,          \
                                            __VA_ARGS__ DequantParams shape) {                               \
    opvet::sim::dequantize_rows(Mode, {lent}, shape, to.view, from.view, {scale.view});                      \
  }                                                                                                          \
  OPVET_DEQUANT_TEMPLATE void AscendDequant(OPVET_DEQUANT_TENSORS, const Scale scale,                        \
                                            __VA_ARGS__ DequantParams shape) {                               \
    opvet::sim::dequantize_rows(Mode, {lent}, shape, to.view, from.view, opvet::sim::scalar(scale));         \
  }                                                                                                          \
  OPVET_DEQUANT_TEMPLATE void AscendDequant(OPVET_DEQUANT_TENSORS, const LocalTensor<Scale>& scale,          \
                                            __VA_ARGS__ const uint32_t count) {                              \
    opvet::sim::dequantize_rows(Mode, {lent}, {1, from.GetSize(), count}, to.view, from.view, {scale.view}); \
  }                                                                                                          \
  OPVET_ANTIQUANT(lent, LocalTensor<To>, __VA_ARGS__)                                                        \
  OPVET_ANTIQUANT(lent, opvet::sim::ScalarOf<To>, __VA_ARGS__)
OPVET_BOTH_FORMS(OPVET_QUANTIZATION_CALLS, )

OPVET_DEQUANT_TEMPLATE void AscendDequant(OPVET_DEQUANT_TENSORS, const LocalTensor<Scale>& scale,
                                          const LocalTensor<uint8_t>& scratch) {
  AscendDequant<To, Scale, Mode>(to, from, scale, scratch, scale.GetSize());
}
OPVET_DEQUANT_TEMPLATE void AscendDequant(OPVET_DEQUANT_TENSORS, const LocalTensor<Scale>& scale) {
  AscendDequant<To, Scale, Mode>(to, from, scale, scale.GetSize());
}

#if __NPU_ARCH__ == 3510
// The forms that name the destination's type as well.
template <typename To, typename From, bool Reuses = false, typename... Rest>
void AscendQuant(const LocalTensor<To>& to, const LocalTensor<From>& from, const Rest&... rest) {
  if constexpr (std::is_same_v<To, int8_t>) {
    AscendQuant<From, Reuses>(to, from, rest...);
  } else {
    opvet::sim::unsupported_form({"AscendQuant"}, "a destination other than int8");
  }
}
#endif
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC

#undef OPVET_QUANTIZATION_CALLS
#undef OPVET_DEQUANT_TENSORS
#undef OPVET_DEQUANT_TEMPLATE
#undef OPVET_ANTIQUANT_WITHOUT_OFFSET
#undef OPVET_ANTIQUANT
#undef OPVET_QUANT_TENSORS
#undef OPVET_QUANT_TEMPLATE
#undef OPVET_QUANTIZE
