#pragma once

// The library's functions of single elements that only Ascend950 has. Most take a config first.

#include "library.h"

#if __NPU_ARCH__ == 3510
namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.
#define OPVET_CONFIG(Name, NAME) \
  struct Name##Config {          \
    bool isReuseSource;          \
  };                             \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false};
#define OPVET_CONFIGURED(Name, NAME) const Name##Config& config = DEFAULT_##NAME##_CONFIG
#define OPVET_APPLY(Name, name, lent, ...) \
  opvet::sim::apply_function({#Name}, opvet::sim::Function::name, {lent}, count, to.view, __VA_ARGS__)

#define OPVET_UNARY(Name, NAME, name, lent, ...)                                                      \
  template <OPVET_CONFIGURED(Name, NAME), typename T, typename U>                                     \
  void Name(const LocalTensor<T>& to, const LocalTensor<U>& from, __VA_ARGS__ const uint32_t count) { \
    OPVET_APPLY(Name, name, lent, {from.view});                                                       \
  }
OPVET_CONFIG(Rint, RINT)
OPVET_BOTH_FORMS(OPVET_UNARY, Rint, RINT, round_to_even)
OPVET_CONFIG(IsNan, IS_NAN)
OPVET_BOTH_FORMS(OPVET_UNARY, IsNan, IS_NAN, is_nan)
OPVET_CONFIG(IsInf, IS_INF)
OPVET_BOTH_FORMS(OPVET_UNARY, IsInf, IS_INF, is_inf)
OPVET_CONFIG(LogicalNot, LOGICAL_NOT)
OPVET_UNARY(LogicalNot, LOGICAL_NOT, logical_not, nullptr, )

template <typename T, typename U>
void IsFinite(const LocalTensor<U>& to, const LocalTensor<T>& from, uint32_t count) {
  OPVET_APPLY(IsFinite, is_finite, nullptr, {from.view});
}

#define OPVET_LOGICAL(Name, NAME, name)                                                        \
  OPVET_CONFIG(Name, NAME)                                                                     \
  template <OPVET_CONFIGURED(Name, NAME), typename T, typename U>                              \
  void Name(const LocalTensor<T>& to, const LocalTensor<U>& left, const LocalTensor<U>& right, \
            const uint32_t count) {                                                            \
    OPVET_APPLY(Name, name, nullptr, {left.view}, {right.view});                               \
  }
OPVET_LOGICAL(LogicalAnd, LOGICAL_AND, logical_and)
OPVET_LOGICAL(LogicalOr, LOGICAL_OR, logical_or)
OPVET_LOGICAL(LogicalXor, LOGICAL_XOR, logical_xor)

#define OPVET_LOGICAL_WITH_SCALAR(Name, NAME, name)                                                         \
  struct Name##Config {                                                                                     \
    bool isReuseSource;                                                                                     \
    int8_t scalarTensorIndex;                                                                               \
  };                                                                                                        \
  inline constexpr Name##Config DEFAULT_##NAME##_CONFIG = {false, 1};                                       \
  template <OPVET_CONFIGURED(Name, NAME), typename T, typename U, typename S>                               \
  void Name(const LocalTensor<T>& to, const U& left, const S& right, const uint32_t count) {                \
    opvet::sim::Operand sources[] = {opvet::sim::operand_of(left), opvet::sim::operand_of(right)};          \
    if (!sources[0].is_scalar && !sources[1].is_scalar) sources[config.scalarTensorIndex].is_scalar = true; \
    OPVET_APPLY(Name, name, nullptr, sources[0], sources[1]);                                               \
  }
OPVET_LOGICAL_WITH_SCALAR(LogicalAnds, LOGICAL_ANDS, logical_and)
OPVET_LOGICAL_WITH_SCALAR(LogicalOrs, LOGICAL_ORS, logical_or)

#define OPVET_BITWISE(Name, NAME, name)                                                            \
  OPVET_CONFIG(Name, NAME)                                                                         \
  template <OPVET_CONFIGURED(Name, NAME), typename T>                                              \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& left, const LocalTensor<T>& right,     \
            const uint32_t count) {                                                                \
    opvet::sim::apply_to_bits({#Name}, opvet::sim::Operation::name, {}, count, to.view, left.view, \
                              &right.view);                                                        \
  }
OPVET_BITWISE(BitwiseAnd, BITWISE_AND, bit_and)
OPVET_BITWISE(BitwiseOr, BITWISE_OR, bit_or)
OPVET_BITWISE(BitwiseXor, BITWISE_XOR, bit_xor)

OPVET_CONFIG(BitwiseNot, BITWISE_NOT)
template <OPVET_CONFIGURED(BitwiseNot, BITWISE_NOT), typename T>
void BitwiseNot(const LocalTensor<T>& to, const LocalTensor<T>& from, const uint32_t count) {
  opvet::sim::apply_to_bits({"BitwiseNot"}, opvet::sim::Operation::bit_not, {}, count, to.view, from.view,
                            nullptr);
}

#define OPVET_FMA(Name, lent, ...)                                                             \
  template <OPVET_CONFIGURED(Fma, FMA), typename T>                                            \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& left, const LocalTensor<T>& right, \
            const LocalTensor<T>& addend, __VA_ARGS__ const uint32_t count) {                  \
    OPVET_APPLY(Name, multiply_add, lent, {left.view}, {right.view}, {addend.view});           \
  }
OPVET_CONFIG(Fma, FMA)
OPVET_BOTH_FORMS(OPVET_FMA, Fma)

#define OPVET_SIN_COS(Name, lent, ...)                                                              \
  template <OPVET_CONFIGURED(SinCos, SINCOS), typename T>                                           \
  void Name(const LocalTensor<T>& sines, const LocalTensor<T>& cosines, const LocalTensor<T>& from, \
            __VA_ARGS__ const uint32_t count) {                                                     \
    opvet::sim::sin_and_cos({#Name}, count, sines.view, cosines.view, from.view);                   \
  }
OPVET_CONFIG(SinCos, SINCOS)
OPVET_BOTH_FORMS(OPVET_SIN_COS, SinCos)

OPVET_CONFIG(Clamp, CLAMP)
template <OPVET_CONFIGURED(Clamp, CLAMP), typename T, typename U, typename S>
void Clamp(const LocalTensor<T>& to, const LocalTensor<T>& from, const U& least, const S& most,
           const uint32_t count) {
  OPVET_APPLY(Clamp, clamp, nullptr, {from.view}, opvet::sim::operand_as<T>(least),
              opvet::sim::operand_as<T>(most));
}

template <typename T, typename U, typename S, typename V>
void Where(const LocalTensor<T>& to, const U& if_set, const S& if_clear, const LocalTensor<V>& conditions,
           const uint32_t count) {
  opvet::sim::choose({"Where"}, {}, {1, count, count}, to.view, conditions.view, count,
                     opvet::sim::operand_as<T>(if_set), opvet::sim::operand_as<T>(if_clear));
}
// NOLINTEND(bugprone-macro-parentheses)

inline constexpr uint16_t PHILOX_KEY_SIZE = 2;
inline constexpr uint16_t PHILOX_COUNTER_SIZE = 4;
using PhiloxKey = uint32_t[PHILOX_KEY_SIZE];
using PhiloxCounter = uint32_t[PHILOX_COUNTER_SIZE];

struct PhiloxRandomParams {
  uint32_t stride;
  uint32_t row;
  uint32_t column;
};

template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& to, const PhiloxKey& key, const PhiloxCounter& counter,
                  uint16_t count) {
  opvet::sim::philox({"PhiloxRandom"}, Rounds, key, counter, {1, count, count}, to.view);
}
template <uint16_t Rounds = 7, typename T>
void PhiloxRandom(const LocalTensor<T>& to, const PhiloxKey& key, const PhiloxCounter& counter,
                  const PhiloxRandomParams& rows) {
  opvet::sim::philox({"PhiloxRandom"}, Rounds, key, counter, {rows.row, rows.column, rows.stride}, to.view);
}

}  // namespace AscendC

#undef OPVET_SIN_COS
#undef OPVET_FMA
#undef OPVET_BITWISE
#undef OPVET_LOGICAL_WITH_SCALAR
#undef OPVET_LOGICAL
#undef OPVET_UNARY
#undef OPVET_APPLY
#undef OPVET_CONFIGURED
#undef OPVET_CONFIG
#endif
