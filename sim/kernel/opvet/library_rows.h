#pragma once

// The library's calls that broadcast, reduce or mask the rows of a matrix.

#include "library.h"

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.
#define OPVET_BROADCAST(Name)                                                                              \
  template <typename T, int32_t Rank, int32_t Axis, bool Reuses = false>                                   \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, const uint32_t to_shape[Rank],           \
            const uint32_t from_shape[Rank]) {                                                             \
    opvet::sim::broadcast({#Name}, {}, Rank, Axis, to.view, to_shape, from.view, from_shape);              \
  }                                                                                                        \
  template <typename T, int32_t Rank, int32_t Axis, bool Reuses = false>                                   \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, const uint32_t to_shape[Rank],           \
            const uint32_t from_shape[Rank], const LocalTensor<uint8_t>& scratch) {                        \
    opvet::sim::broadcast({#Name}, {&scratch.view}, Rank, Axis, to.view, to_shape, from.view, from_shape); \
  }
OPVET_BROADCAST(Broadcast)
OPVET_BROADCAST(BroadCast)

#if __NPU_ARCH__ == 3510
struct BroadcastTiling {
  uint32_t oriRank;
  uint32_t oriSrcShape[opvet::sim::kMostBroadcastRank];
  uint32_t oriDstShape[opvet::sim::kMostBroadcastRank];
};

template <typename T, int Rank = -1, uint32_t* ToShape = nullptr, uint32_t* FromShape = nullptr>
void GetBroadcastTilingInfo(uint32_t rank, const uint32_t* to_shape, const uint32_t* from_shape,
                            bool /*is_padded*/, BroadcastTiling& tiling) {
  tiling.oriRank = rank;
  for (uint32_t axis = 0; axis < rank && axis < opvet::sim::kMostBroadcastRank; ++axis) {
    tiling.oriSrcShape[axis] = from_shape[axis];
    tiling.oriDstShape[axis] = to_shape[axis];
  }
}

template <typename T, int Rank = -1, uint32_t* ToShape = nullptr, uint32_t* FromShape = nullptr,
          bool IsPadded = false>
void Broadcast(const LocalTensor<T>& to, const LocalTensor<T>& from, const uint32_t* /*to_shape*/,
               const uint32_t* /*from_shape*/, BroadcastTiling* tiling) {
  opvet::sim::broadcast({"Broadcast"}, {}, tiling->oriRank, opvet::sim::kAnyAxis, to.view,
                        tiling->oriDstShape, from.view, tiling->oriSrcShape);
}
#endif

// R is the axis that is reduced.
namespace Pattern::Reduce {
struct AR {};
struct RA {};
}  // namespace Pattern::Reduce

#define OPVET_FOLD_MATRIX(Name, fold, lent, ...)                                                            \
  template <typename T, typename Axes, bool Reuses = false>                                                 \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, __VA_ARGS__ const uint32_t shape[],       \
            bool /*is_padded*/) {                                                                           \
    constexpr bool kAlongRows = std::is_same_v<Axes, Pattern::Reduce::AR>;                                  \
    static_assert(kAlongRows || std::is_same_v<Axes, Pattern::Reduce::RA>, "the pattern must be AR or RA"); \
    opvet::sim::fold_matrix({#Name}, opvet::sim::Fold::fold, {lent, Reuses}, kAlongRows, shape, to.view,    \
                            from.view);                                                                     \
  }
OPVET_BOTH_FORMS(OPVET_FOLD_MATRIX, ReduceSum, sum)
OPVET_BOTH_FORMS(OPVET_FOLD_MATRIX, ReduceMean, mean)
OPVET_BOTH_FORMS(OPVET_FOLD_MATRIX, ReduceProd, product)
OPVET_BOTH_FORMS(OPVET_FOLD_MATRIX, ReduceMax, maximum)
OPVET_BOTH_FORMS(OPVET_FOLD_MATRIX, ReduceMin, minimum)
// These take only 0 and 1.
OPVET_BOTH_FORMS(OPVET_FOLD_MATRIX, ReduceAny, maximum)
OPVET_BOTH_FORMS(OPVET_FOLD_MATRIX, ReduceAll, minimum)

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner;
  uint32_t n;
};

struct MeanParams {
  uint32_t outter = 1;
  uint32_t inner;
  uint32_t n;
};

enum class CumSumAlgorithm { CUMSUM_ALGORITHM_LINEBYLINE, CUMSUM_ALGORITHM_SKLANSKY };

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
  CumSumAlgorithm algorithm = CumSumAlgorithm::CUMSUM_ALGORITHM_LINEBYLINE;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

inline constexpr uint32_t DROPOUT_MODE_BYTE_MISALIGN = 1, DROPOUT_MODE_BYTE_ALIGN = 2,
                          DROPOUT_MODE_BIT_ALIGN = 3, DROPOUT_MODE_BIT_MISALIGN = 4;

struct DropOutShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

#define OPVET_ROW_CALLS(unused, lent, ...)                                                                \
  template <typename T, int32_t Axis = -1, bool Reuses = false, bool IsBasicBlock = false>                \
  void Sum(const LocalTensor<T>& to, const LocalTensor<T>& from, __VA_ARGS__ const SumParams& rows) {     \
    opvet::sim::fold_rows({"Sum"}, opvet::sim::Fold::sum, {lent}, {rows.outter, rows.n, rows.inner},      \
                          to.view, from.view);                                                            \
  }                                                                                                       \
  template <typename T, typename Total = T, bool Reuses = false, bool IsBasicBlock = false,               \
            int32_t Axis = -1>                                                                            \
  void Mean(const LocalTensor<T>& to, const LocalTensor<T>& from, __VA_ARGS__ const MeanParams& rows) {   \
    using opvet::sim::Fold;                                                                               \
    opvet::sim::fold_rows({"Mean"}, std::is_same_v<T, Total> ? Fold::mean : Fold::mean_in_float, {lent},  \
                          {rows.outter, rows.n, rows.inner}, to.view, from.view);                         \
  }                                                                                                       \
  template <typename T, bool Reuses = false>                                                              \
  void ReduceXorSum(const LocalTensor<T>& to, const LocalTensor<T>& left, const LocalTensor<T>& right,    \
                    __VA_ARGS__ const uint32_t count) {                                                   \
    opvet::sim::sum_of_xor({"ReduceXorSum"}, {lent}, count, to.view, left.view, right.view);              \
  }                                                                                                       \
  template <typename T, const CumSumConfig& config = defaultCumSumConfig>                                 \
  void CumSum(const LocalTensor<T>& to, const LocalTensor<T>& last_row, const LocalTensor<T>& from,       \
              __VA_ARGS__ const CumSumInfo& rows) {                                                       \
    opvet::sim::running_sum({"CumSum"}, {lent}, config.isLastAxis, {rows.outter, rows.inner, rows.inner}, \
                            to.view, config.outputLastRow ? &last_row.view : nullptr, from.view);         \
  }                                                                                                       \
  /* Modes 1 and 2 have a byte for each element, 3 and 4 a bit, and 0 goes by the shape. */               \
  template <typename T, bool PreparesBits = false, uint32_t Mode = 0>                                     \
  void DropOut(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint8_t>& mask,    \
               __VA_ARGS__ const float kept_share, const DropOutShapeInfo& shape) {                       \
    opvet::sim::drop_out({"DropOut"}, {lent}, {shape.firstAxis, shape.srcLastAxis, shape.srcLastAxis},    \
                         to.view, from.view, mask.view, shape.maskLastAxis,                               \
                         Mode == 0 ? shape.maskLastAxis < shape.srcLastAxis : Mode > 2, kept_share);      \
  }
OPVET_BOTH_FORMS(OPVET_ROW_CALLS, )

struct SelectWithBytesMaskShapeInfo {
  uint32_t firstAxis = 0;
  uint32_t srcLastAxis = 0;
  uint32_t maskLastAxis = 0;
};

#define OPVET_SELECT_BY_BYTES(Name, First, Second)                                                  \
  template <typename T, typename U, bool ReusesMask = true>                                         \
  void Name(const LocalTensor<T>& to, First if_clear, Second if_set, const LocalTensor<U>& mask,    \
            const LocalTensor<uint8_t>& scratch, const SelectWithBytesMaskShapeInfo& shape) {       \
    opvet::sim::choose({#Name}, {&scratch.view, ReusesMask},                                        \
                       {shape.firstAxis, shape.srcLastAxis, shape.srcLastAxis}, to.view, mask.view, \
                       shape.maskLastAxis, opvet::sim::operand_of(if_set),                          \
                       opvet::sim::operand_of(if_clear));                                           \
  }
OPVET_SELECT_BY_BYTES(Select, const LocalTensor<T>&, opvet::sim::ScalarOf<T>)
OPVET_SELECT_BY_BYTES(Select, opvet::sim::ScalarOf<T>, const LocalTensor<T>&)
OPVET_SELECT_BY_BYTES(SelectWithBytesMask, const LocalTensor<T>&, opvet::sim::ScalarOf<T>)
OPVET_SELECT_BY_BYTES(SelectWithBytesMask, opvet::sim::ScalarOf<T>, const LocalTensor<T>&)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace AscendC

#undef OPVET_SELECT_BY_BYTES
#undef OPVET_ROW_CALLS
#undef OPVET_FOLD_MATRIX
#undef OPVET_BROADCAST
