#pragma once

// Register calls that compute: arithmetic, comparisons, casts and reductions.

#include "reg_types.h"
#include "selection.h"

// The arguments of these macros are names and template parameters, which cannot be put in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPVET_COMPUTE(Name, operation, ...)                                                                \
  opvet::sim::SubnormalMode<opvet::sim::keeps_subnormals_in(Mode)>(),                                      \
      opvet::sim::compute_lanes(#Name, opvet::sim::Operation::operation, &mask, opvet::sim::kMerges<Mode>, \
                                OPVET_LANES(to), __VA_ARGS__)
// For calls that also take a pointer to one of the *SpecificMode structures.
#define OPVET_ANY_MODE auto Mode = MaskMergeMode::ZEROING

#define OPVET_UNARY(Name, operation, mode)              \
  template <typename T = DefaultType, mode, typename U> \
  void Name(U& to, U& from, MaskReg& mask) {            \
    OPVET_COMPUTE(Name, operation, OPVET_LANES(from));  \
  }
#define OPVET_BINARY(Name, operation, mode)                         \
  template <typename T = DefaultType, mode, typename U>             \
  void Name(U& to, U& a, U& b, MaskReg& mask) {                     \
    OPVET_COMPUTE(Name, operation, OPVET_LANES(a), OPVET_LANES(b)); \
  }
#define OPVET_MULTIPLY_ADD(Name, left, right, addend)                                              \
  template <typename T = DefaultType, OPVET_MERGE_MODE, typename U>                                \
  void Name(U& to, U& a, U& b, MaskReg& mask) {                                                    \
    OPVET_COMPUTE(Name, multiply_add, OPVET_LANES(left), OPVET_LANES(right), OPVET_LANES(addend)); \
  }
#define OPVET_WITH_SCALAR(Name, operation)                                           \
  template <typename T = DefaultType, typename Scalar, OPVET_MERGE_MODE, typename U> \
  void Name(U& to, U& from, Scalar value, MaskReg& mask) {                           \
    OPVET_COMPUTE(Name, operation, OPVET_LANES(from), opvet::sim::splat<U>(value));  \
  }
#define OPVET_SHIFT(Name, operation)                                                                    \
  template <typename T = DefaultType, typename = DefaultType, OPVET_MERGE_MODE, typename U, typename V> \
  void Name(U& to, U& from, V& amounts, MaskReg& mask) {                                                \
    OPVET_COMPUTE(Name, operation, OPVET_LANES(from), OPVET_LANES(amounts));                            \
  }
#define OPVET_WITH_CARRY(Name, WithCarryIn, subtracts)                                                  \
  template <typename T = DefaultType, typename U>                                                       \
  void Name(MaskReg& carry, U& to, U& a, U& b, MaskReg& mask) {                                         \
    opvet::sim::add_with_carry(subtracts, mask, carry, OPVET_LANES(to), OPVET_LANES(a), OPVET_LANES(b), \
                               nullptr);                                                                \
  }                                                                                                     \
  template <typename T = DefaultType, typename U>                                                       \
  void WithCarryIn(MaskReg& carry, U& to, U& a, U& b, MaskReg& carry_in, MaskReg& mask) {               \
    opvet::sim::add_with_carry(subtracts, mask, carry, OPVET_LANES(to), OPVET_LANES(a), OPVET_LANES(b), \
                               &carry_in);                                                              \
  }
#define OPVET_COMPARE_WITH_SCALAR(Name)                                                                   \
  template <typename T = DefaultType, CMPMODE Mode = CMPMODE::EQ, typename U, typename Scalar>            \
  void Name(MaskReg& to, U& a, Scalar b, MaskReg& mask) {                                                 \
    opvet::sim::compare_lanes(#Name, static_cast<opvet::sim::Comparison>(Mode), mask, to, OPVET_LANES(a), \
                              opvet::sim::splat<U>(b));                                                   \
  }
#define OPVET_FUSED_CASTS(ExpSub, MulsCast)                                                                 \
  template <typename T = DefaultType, typename = DefaultType, RegLayout Layout = RegLayout::ZERO,           \
            OPVET_MERGE_MODE, typename U, typename V>                                                       \
  void ExpSub(U& to, V& a, V& b, MaskReg& mask) {                                                           \
    U wide_a, wide_b;                                                                                       \
    opvet::sim::cast_lanes(#ExpSub, {static_cast<int>(Layout)}, mask, OPVET_LANES(wide_a), OPVET_LANES(a)); \
    opvet::sim::cast_lanes(#ExpSub, {static_cast<int>(Layout)}, mask, OPVET_LANES(wide_b), OPVET_LANES(b)); \
    OPVET_COMPUTE(ExpSub, exp_difference, OPVET_LANES(wide_a), OPVET_LANES(wide_b));                        \
  }                                                                                                         \
  template <typename T = DefaultType, typename = DefaultType, typename Scalar,                              \
            RegLayout Layout = RegLayout::ZERO, typename U, typename V>                                     \
  void MulsCast(U& to, V& from, Scalar value, MaskReg& mask) {                                              \
    V product;                                                                                              \
    Reg::Muls(product, from, value, mask);                                                                  \
    opvet::sim::cast_lanes(#MulsCast,                                                                       \
                           {static_cast<int>(Layout), -1, false, opvet::sim::Rounding::nearest_away}, mask, \
                           OPVET_LANES(to), OPVET_LANES(product));                                          \
  }

// `...` are the template parameters before the registers' own.
#define OPVET_REDUCE(Name, how, group, ...)                                                  \
  template <__VA_ARGS__, OPVET_MERGE_MODE, typename U, typename V>                           \
  void Name(U& to, const V& from, const MaskReg& mask) {                                     \
    opvet::sim::reduce_lanes(#Name, opvet::sim::kCombine<how>, group, mask, OPVET_LANES(to), \
                             OPVET_LANES(from));                                             \
  }
#define OPVET_TYPE typename = DefaultType
#define OPVET_PAIR (2 * sizeof(typename V::ActualT))

#define OPVET_SPECIFIC_MODE(Name, ...)                   \
  struct Name##SpecificMode {                            \
    MaskMergeMode mrgMode = MaskMergeMode::ZEROING;      \
    __VA_ARGS__ Name##Algo algo = Name##Algo::INTRINSIC; \
  };
// NOLINTEND(bugprone-macro-parentheses)

namespace opvet::sim {

constexpr AscendC::Reg::MaskMergeMode merge_mode_of(AscendC::Reg::MaskMergeMode mode) { return mode; }
template <typename Specific>
constexpr AscendC::Reg::MaskMergeMode merge_mode_of(const Specific* mode) {
  return mode->mrgMode;
}
template <auto Mode>
inline constexpr bool kMerges = merge_mode_of(Mode) == AscendC::Reg::MaskMergeMode::MERGING;

constexpr bool keeps_subnormals_in(AscendC::Reg::MaskMergeMode /*mode*/) { return false; }
template <typename Specific>
constexpr bool keeps_subnormals_in(const Specific* mode) {
  if constexpr (std::is_same_v<decltype(mode->algo), AscendC::SqrtAlgo>) {
    if (mode->precisionMode) return true;
  }
  return keeps_subnormals(mode->algo);
}

template <AscendC::ReduceType How>
inline constexpr Combine kCombine = static_cast<Combine>(static_cast<int>(How) + 1);

}  // namespace opvet::sim

namespace AscendC::Reg {

enum class RegLayout : int8_t { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode : int8_t { UNKNOWN = -1, NO_SAT, SAT };
enum class IndexOrder : uint8_t { INCREASE_ORDER, DECREASE_ORDER };
enum class PairReduce : uint8_t { SUM };
enum class HistogramsBinType : uint8_t { BIN0, BIN1 };
enum class HistogramsType : uint8_t { FREQUENCY, ACCUMULATE };

struct CastTrait {
  RegLayout layoutMode = RegLayout::UNKNOWN;
  SatMode satMode = SatMode::UNKNOWN;
  MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
  RoundMode roundMode = RoundMode::UNKNOWN;
};
inline constexpr CastTrait castTrait = {};

OPVET_SPECIFIC_MODE(Exp, )
OPVET_SPECIFIC_MODE(Ln, )
OPVET_SPECIFIC_MODE(Log, )
OPVET_SPECIFIC_MODE(Log2, )
OPVET_SPECIFIC_MODE(Log10, )
OPVET_SPECIFIC_MODE(Div, bool precisionMode = false;)
OPVET_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)

OPVET_UNARY(Abs, absolute, OPVET_MERGE_MODE)
OPVET_UNARY(Neg, negate, OPVET_MERGE_MODE)
OPVET_UNARY(Not, bit_not, OPVET_MERGE_MODE)
OPVET_UNARY(Relu, relu, OPVET_MERGE_MODE)
OPVET_UNARY(Exp, exp, OPVET_ANY_MODE)
OPVET_UNARY(Sqrt, sqrt, OPVET_ANY_MODE)
OPVET_UNARY(Ln, log, OPVET_ANY_MODE)
OPVET_UNARY(Log, log, OPVET_ANY_MODE)
OPVET_UNARY(Log2, log2, OPVET_ANY_MODE)
OPVET_UNARY(Log10, log10, OPVET_ANY_MODE)

OPVET_BINARY(Add, add, OPVET_MERGE_MODE)
OPVET_BINARY(Sub, subtract, OPVET_MERGE_MODE)
OPVET_BINARY(Mul, multiply, OPVET_MERGE_MODE)
OPVET_BINARY(Div, divide, OPVET_ANY_MODE)
OPVET_BINARY(Max, maximum, OPVET_MERGE_MODE)
OPVET_BINARY(Min, minimum, OPVET_MERGE_MODE)
OPVET_BINARY(And, bit_and, OPVET_MERGE_MODE)
OPVET_BINARY(Or, bit_or, OPVET_MERGE_MODE)
OPVET_BINARY(Xor, bit_xor, OPVET_MERGE_MODE)
OPVET_BINARY(Prelu, leaky_relu, OPVET_MERGE_MODE)
OPVET_BINARY(AbsSub, absolute_difference, OPVET_MERGE_MODE)
OPVET_BINARY(FusedAbsSub, absolute_difference, OPVET_MERGE_MODE)

OPVET_MULTIPLY_ADD(MulAddDst, a, b, to)
OPVET_MULTIPLY_ADD(Mula, a, b, to)
OPVET_MULTIPLY_ADD(MulDstAdd, to, a, b)
OPVET_MULTIPLY_ADD(FusedMulDstAdd, to, a, b)

OPVET_WITH_SCALAR(Adds, add)
OPVET_WITH_SCALAR(Muls, multiply)
OPVET_WITH_SCALAR(Maxs, maximum)
OPVET_WITH_SCALAR(Mins, minimum)
OPVET_WITH_SCALAR(LeakyRelu, leaky_relu)
OPVET_WITH_SCALAR(ShiftLefts, shift_left)
OPVET_WITH_SCALAR(ShiftRights, shift_right)
OPVET_SHIFT(ShiftLeft, shift_left)
OPVET_SHIFT(ShiftRight, shift_right)

OPVET_WITH_CARRY(Add, AddC, false)
OPVET_WITH_CARRY(Sub, SubC, true)
OPVET_WITH_CARRY(AddCarryOut, AddCarryOuts, false)
OPVET_WITH_CARRY(SubCarryOut, SubCarryOuts, true)

OPVET_COMPARE_WITH_SCALAR(Compares)
OPVET_COMPARE_WITH_SCALAR(CompareScalar)
OPVET_FUSED_CASTS(ExpSub, MulsCast)
OPVET_FUSED_CASTS(FusedExpSub, FusedMulsCast)

OPVET_REDUCE(Reduce, How, VECTOR_REG_WIDTH_2XVL, ReduceType How = ReduceType::SUM, OPVET_TYPE, OPVET_TYPE)
OPVET_REDUCE(ReduceSum, ReduceType::SUM, VECTOR_REG_WIDTH_2XVL, OPVET_TYPE, OPVET_TYPE)
OPVET_REDUCE(ReduceMax, ReduceType::MAX, VECTOR_REG_WIDTH_2XVL, OPVET_TYPE)
OPVET_REDUCE(ReduceMin, ReduceType::MIN, VECTOR_REG_WIDTH_2XVL, OPVET_TYPE)
OPVET_REDUCE(ReduceDataBlock, How, 32, ReduceType How = ReduceType::SUM, OPVET_TYPE)
OPVET_REDUCE(ReduceDataBlock, How, 32, ReduceType How, typename, typename)
OPVET_REDUCE(ReduceSumWithDataBlock, ReduceType::SUM, 32, OPVET_TYPE)
OPVET_REDUCE(ReduceMaxWithDataBlock, ReduceType::MAX, 32, OPVET_TYPE)
OPVET_REDUCE(ReduceMinWithDataBlock, ReduceType::MIN, 32, OPVET_TYPE)
OPVET_REDUCE(PairReduceElem, ReduceType::SUM, OPVET_PAIR, PairReduce = PairReduce::SUM, OPVET_TYPE)
OPVET_REDUCE(PairReduceSum, ReduceType::SUM, OPVET_PAIR, OPVET_TYPE)

template <typename T = DefaultType, typename = DefaultType, OPVET_MERGE_MODE, typename U, typename V,
          std::enable_if_t<std::is_same_v<typename V::ActualT, Complex<typename U::ActualT>>, int> = 0>
void Abs(U& to, V& from, MaskReg& mask) {
  opvet::sim::magnitudes_of_lanes(mask, OPVET_LANES(to), OPVET_LANES(from));
}

template <typename T = DefaultType, typename Scalar, OPVET_MERGE_MODE, typename U>
void Axpy(U& to, U& from, Scalar factor, MaskReg& mask) {
  OPVET_COMPUTE(Axpy, multiply_add, OPVET_LANES(from), opvet::sim::splat<U>(factor), OPVET_LANES(to));
}

template <typename T = DefaultType, typename U>
void Mull(U& low, U& high, U& a, U& b, MaskReg& mask) {
  constexpr MaskMergeMode Mode = MaskMergeMode::ZEROING;
  U to;
  OPVET_COMPUTE(Mull, multiply_high, OPVET_LANES(a), OPVET_LANES(b));
  Reg::Mul(low, a, b, mask);
  high = to;
}

template <typename T = DefaultType, CMPMODE Mode = CMPMODE::EQ, typename U>
void Compare(MaskReg& to, U& a, U& b, MaskReg& mask) {
  opvet::sim::compare_lanes("Compare", static_cast<opvet::sim::Comparison>(Mode), mask, to, OPVET_LANES(a),
                            OPVET_LANES(b));
}

template <typename T = DefaultType, typename = DefaultType, const CastTrait& Trait = castTrait, typename U,
          typename V>
void Cast(U& to, V& from, MaskReg& mask) {
  static constexpr opvet::sim::CastMode kMode = {
      static_cast<int>(Trait.layoutMode), static_cast<int>(Trait.satMode),
      Trait.mrgMode == MaskMergeMode::MERGING,
      static_cast<opvet::sim::Rounding>(Trait.roundMode == RoundMode::UNKNOWN ? RoundMode::CAST_NONE
                                                                              : Trait.roundMode)};
  opvet::sim::cast_lanes("Cast", kMode, mask, OPVET_LANES(to), OPVET_LANES(from));
}

template <typename T = DefaultType, RoundMode Round = RoundMode::CAST_NONE, OPVET_MERGE_MODE, typename U>
void Truncate(U& to, U& from, MaskReg& mask) {
  constexpr RoundMode kNamed = Round == RoundMode::CAST_NONE ? RoundMode::CAST_RINT : Round;
  opvet::sim::cast_lanes("Truncate", {0, -1, OPVET_MERGES, static_cast<opvet::sim::Rounding>(kNamed)}, mask,
                         OPVET_LANES(to), OPVET_LANES(from));
}

template <typename T = DefaultType, IndexOrder Order = IndexOrder::INCREASE_ORDER, typename Scalar,
          typename U>
void Arange(U& to, Scalar start) {
  opvet::sim::number_lanes(OPVET_LANES(to), opvet::sim::splat<U>(start), Order == IndexOrder::DECREASE_ORDER);
}

template <typename T = DefaultType, typename = DefaultType, HistogramsBinType Bin, HistogramsType Kind,
          typename U, typename V>
void Histograms(V& counts, U& from, MaskReg& mask) {
  opvet::sim::count_values(Kind == HistogramsType::ACCUMULATE, 128 * static_cast<int>(Bin), mask,
                           OPVET_LANES(counts), OPVET_LANES(from));
}

}  // namespace AscendC::Reg

#undef OPVET_SPECIFIC_MODE
#undef OPVET_PAIR
#undef OPVET_TYPE
#undef OPVET_REDUCE
#undef OPVET_FUSED_CASTS
#undef OPVET_COMPARE_WITH_SCALAR
#undef OPVET_WITH_CARRY
#undef OPVET_SHIFT
#undef OPVET_WITH_SCALAR
#undef OPVET_MULTIPLY_ADD
#undef OPVET_BINARY
#undef OPVET_UNARY
#undef OPVET_ANY_MODE
#undef OPVET_COMPUTE
