#pragma once

// Softmax along rows. The statistics may be float where the data are half, so the types are deduced.

#include "library.h"
#include "library_tiling_structs.h"

namespace AscendC {

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

enum class SoftmaxMode { SOFTMAX_NORMAL, SOFTMAX_OUTPUT_WITHOUT_BRC };

struct SoftmaxConfig {
  bool isCheckTiling = true;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
  SoftmaxMode mode = SoftmaxMode::SOFTMAX_NORMAL;
};
inline constexpr SoftmaxConfig SOFTMAX_DEFAULT_CFG = {};

// A simulated call does not split its rows, so it needs only their shape.
constexpr SoftMaxTiling SoftMaxFlashV2TilingFunc(const SoftMaxShapeInfo& shape, uint32_t /*data_size*/,
                                                 uint32_t /*statistic_size*/, uint32_t /*scratch_bytes*/,
                                                 bool /*updates*/ = false, bool /*is_basic_block*/ = false,
                                                 bool /*is_nz*/ = false, bool /*repeats_output*/ = false) {
  return {shape.srcM, shape.srcK, shape.srcM * shape.srcK};
}

}  // namespace AscendC

namespace opvet::sim {

// Without `shape`, a call goes by what the tensor has been told of its own, and then by its tiling.
template <typename Tiling>
Rows softmax_rows(const char* name, bool is_nz, const AscendC::SoftMaxShapeInfo& shape,
                  const AscendC::ShapeInfo& own, const Tiling& tiling) {
  if (is_nz) unsupported_form({name}, "the NZ format");
  if (shape.srcM != 0 && shape.srcK != 0) return {shape.srcM, shape.oriSrcK, shape.srcK};
  if (own.shapeDim == 0 || own.originalShapeDim == 0) return {tiling.srcM, tiling.srcK, tiling.srcK};
  const std::int64_t stride = own.shape[own.shapeDim - 1];
  return {stride > 0 ? GetShapeSize(own) / stride : 0, own.originalShape[own.originalShapeDim - 1], stride};
}

}  // namespace opvet::sim

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.
#define OPVET_OPTIONS                                                \
  bool Reuses = false, bool IsBasicBlock = false, bool IsNz = false, \
       const SoftmaxConfig &config = SOFTMAX_DEFAULT_CFG
#define OPVET_SHAPE const SoftMaxTiling &tiling, const SoftMaxShapeInfo &shape = {}
#define OPVET_SOFTMAX(Name, form, lent, ...)                                                      \
  opvet::sim::softmax({#Name},                                                                    \
                      {opvet::sim::Softmax::Form::form,                                           \
                       opvet::sim::softmax_rows(#Name, IsNz, shape, from.GetShapeInfo(), tiling), \
                       config.mode == SoftmaxMode::SOFTMAX_NORMAL, __VA_ARGS__},                  \
                      {lent}, to.view, from.view)
#define OPVET_IF_UPDATING(tensor) Updates ? &tensor.view : nullptr

#define OPVET_SOFTMAX_CALLS(unused, lent, ...)                                                              \
  template <typename = void, OPVET_OPTIONS, typename T, typename S>                                         \
  void SoftMax(const LocalTensor<T>& to, const LocalTensor<S>& sum, const LocalTensor<S>& maximum,          \
               const LocalTensor<T>& from, __VA_ARGS__ OPVET_SHAPE) {                                       \
    OPVET_SOFTMAX(SoftMax, plain, lent, &sum.view, &maximum.view);                                          \
  }                                                                                                         \
  template <typename T, bool Reuses = false, bool IsBasicBlock = false,                                     \
            const SoftmaxConfig& config = SOFTMAX_DEFAULT_CFG, bool IsNz = false>                           \
  void SoftMax(const LocalTensor<T>& to, const LocalTensor<T>& from, __VA_ARGS__ OPVET_SHAPE) {             \
    OPVET_SOFTMAX(SoftMax, plain, lent, nullptr);                                                           \
  }                                                                                                         \
  template <typename = void, OPVET_OPTIONS, typename T, typename S>                                         \
  void SimpleSoftMax(const LocalTensor<T>& to, const LocalTensor<S>& sum, const LocalTensor<S>& maximum,    \
                     const LocalTensor<T>& from, __VA_ARGS__ OPVET_SHAPE) {                                 \
    OPVET_SOFTMAX(SimpleSoftMax, from_statistics, lent, &sum.view, &maximum.view);                          \
  }                                                                                                         \
  template <typename = void, bool Updates = false, OPVET_OPTIONS, typename T, typename S>                   \
  void SoftmaxFlashV2(const LocalTensor<T>& to, const LocalTensor<S>& sum, const LocalTensor<S>& maximum,   \
                      const LocalTensor<T>& from, const LocalTensor<T>& rescaling,                          \
                      const LocalTensor<S>& earlier_sum, const LocalTensor<S>& earlier_maximum,             \
                      __VA_ARGS__ OPVET_SHAPE) {                                                            \
    OPVET_SOFTMAX(SoftmaxFlashV2, flash, lent, &sum.view, &maximum.view, OPVET_IF_UPDATING(earlier_sum),    \
                  OPVET_IF_UPDATING(earlier_maximum), OPVET_IF_UPDATING(rescaling));                        \
  }                                                                                                         \
  template <typename T, bool Updates = false, OPVET_OPTIONS>                                                \
  void SoftmaxFlashV2(const LocalTensor<T>& to, const LocalTensor<T>& own_maximum,                          \
                      const LocalTensor<T>& sum, const LocalTensor<T>& maximum, const LocalTensor<T>& from, \
                      const LocalTensor<T>& rescaling, const LocalTensor<T>& earlier_sum,                   \
                      const LocalTensor<T>& earlier_maximum, __VA_ARGS__ OPVET_SHAPE) {                     \
    /* As documented, it does nothing in the other mode. */                                                 \
    if (config.mode == SoftmaxMode::SOFTMAX_NORMAL) return;                                                 \
    OPVET_SOFTMAX(SoftmaxFlashV2, flash, lent, &sum.view, &maximum.view, OPVET_IF_UPDATING(earlier_sum),    \
                  OPVET_IF_UPDATING(earlier_maximum), OPVET_IF_UPDATING(rescaling),                         \
                  OPVET_IF_UPDATING(own_maximum));                                                          \
  }                                                                                                         \
  template <typename T, bool Reuses = false, bool IsNz = false>                                             \
  void SoftmaxGrad(const LocalTensor<T>& to, const LocalTensor<T>& gradient, const LocalTensor<T>& from,    \
                   __VA_ARGS__ const SoftMaxTiling& tiling, bool only_sums = false,                         \
                   const SoftMaxShapeInfo& shape = {}) {                                                    \
    opvet::sim::softmax_gradient(                                                                           \
        {"SoftmaxGrad"}, {lent},                                                                            \
        opvet::sim::softmax_rows("SoftmaxGrad", IsNz, shape, from.GetShapeInfo(), tiling), only_sums,       \
        to.view, gradient.view, from.view);                                                                 \
  }                                                                                                         \
  template <typename T, bool IsBasicBlock = false, bool IsNz = false>                                       \
  void SoftmaxGradFront(const LocalTensor<T>& to, const LocalTensor<T>& gradient,                           \
                        const LocalTensor<T>& from, __VA_ARGS__ OPVET_SHAPE) {                              \
    opvet::sim::softmax_gradient(                                                                           \
        {"SoftmaxGradFront"}, {lent},                                                                       \
        opvet::sim::softmax_rows("SoftmaxGradFront", IsNz, shape, from.GetShapeInfo(), tiling), true,       \
        to.view, gradient.view, from.view);                                                                 \
  }
OPVET_BOTH_FORMS(OPVET_SOFTMAX_CALLS, )

template <typename T, bool Reuses = false, bool IsNz = false>
void LogSoftMax(const LocalTensor<T>& to, const LocalTensor<T>& sum, const LocalTensor<T>& maximum,
                const LocalTensor<T>& from, const LocalTensor<uint8_t>& scratch,
                const LogSoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}) {
  const SoftmaxConfig config;
  OPVET_SOFTMAX(LogSoftMax, logarithm, &scratch.view, &sum.view, &maximum.view);
}
// NOLINTEND(bugprone-macro-parentheses)

template <typename T, typename S, bool IsNz = false, uint8_t PacksMaxima = 0>
bool AdjustSoftMaxRes(const LocalTensor<T>& results, const LocalTensor<S>& maxima, const uint32_t bits,
                      const opvet::sim::ScalarOf<T> value, const SoftMaxShapeInfo& shape) {
  return opvet::sim::replace_rows(
      {"AdjustSoftMaxRes"},
      opvet::sim::softmax_rows("AdjustSoftMaxRes", IsNz, shape, results.GetShapeInfo(), shape), results.view,
      maxima.view, PacksMaxima == 0, bits, opvet::sim::scalar(value));
}

}  // namespace AscendC

#undef OPVET_SOFTMAX_CALLS
#undef OPVET_IF_UPDATING
#undef OPVET_SOFTMAX
#undef OPVET_SHAPE
#undef OPVET_OPTIONS
