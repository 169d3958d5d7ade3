#pragma once

// Lane-by-lane vector calls, each in its count form and its repeat form.

#include "casts.h"
#include "lanes.h"
#include "precision.h"

namespace opvet::sim {

// An operand of a call that takes a tensor and a scalar in either order. A tensor in the scalar's place
// stands for its first element.
template <typename T, typename Value>
Operand tensor_or_scalar(const Value& value, bool /*is_scalar*/,
                         const AscendC::UnaryRepeatParams* /*strides*/) {
  return scalar(static_cast<typename AscendC::LocalTensor<T>::PrimType>(value));
}
template <typename T, typename U>
Operand tensor_or_scalar(const AscendC::LocalTensor<U>& tensor, bool is_scalar,
                         const AscendC::UnaryRepeatParams* strides) {
  if (is_scalar || strides == nullptr) return {tensor.view, 1, kContiguous, is_scalar};
  return source(tensor.view, *strides);
}

template <typename T>
inline constexpr bool kIsLocalTensor = false;
template <typename T>
inline constexpr bool kIsLocalTensor<AscendC::LocalTensor<T>> = true;

// `scalar_at` says which of two tensors is the scalar.
template <typename T, typename Left, typename Right>
void with_scalar(const char* name, Operation operation, const Extent& extent,
                 const AscendC::LocalTensor<T>& to, const Left& left, const Right& right, int scalar_at,
                 const AscendC::UnaryRepeatParams* strides = nullptr) {
  elementwise({name}, operation, extent,
              strides != nullptr ? destination(to.view, *strides) : Operand{to.view},
              tensor_or_scalar<T>(left, kIsLocalTensor<Right> && scalar_at == 0, strides),
              tensor_or_scalar<T>(right, kIsLocalTensor<Left> && scalar_at == 1, strides));
}

// What `a + b` gives for tensors. Assigned to a third, it is computed over the whole of that one.
struct TensorExpression {
  void assign_to(const Local& to) const {
    elementwise({name}, operation, counted(static_cast<std::int32_t>(to.bytes / to.element.bytes)), {to},
                {left}, {right});
  }

  const char* name;
  Operation operation;
  Local left;
  Local right;
};

}  // namespace opvet::sim

#define OPVET_ELEMENTWISE(Name, operation, ...) \
  opvet::sim::elementwise({#Name}, opvet::sim::Operation::operation, __VA_ARGS__)
#define OPVET_REPEATED opvet::sim::repeated(mask, repeats, SetsMask)
// The arguments of these macros are names and template parameters, which cannot be put in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPVET_CONFIG(Name, DEFAULT) , const Name##Config& Config = DEFAULT

// It holds until the end of its statement.
#define OPVET_CONFIGURED opvet::sim::SubnormalMode<opvet::sim::keeps_subnormals(Config.algo)>()

// `...` is a further template parameter, after its comma.
#define OPVET_UNARY(Name, operation, mode, ...)                                                   \
  template <typename T __VA_ARGS__>                                                               \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, const int32_t& count) {         \
    mode, OPVET_ELEMENTWISE(Name, operation, opvet::sim::counted(count), {to.view}, {from.view}); \
  }                                                                                               \
  template <typename T, bool SetsMask = true __VA_ARGS__, typename M, typename R>                 \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, M mask, R repeats,              \
            const UnaryRepeatParams& strides) {                                                   \
    mode, OPVET_ELEMENTWISE(Name, operation, OPVET_REPEATED, destination(to.view, strides),       \
                            source(from.view, strides));                                          \
  }

// `...` gives the operation's sources from the operands a, b and d, the destination.
#define OPVET_COUNTED(Name, operation, U, Count, ...)                                          \
  void Name(const LocalTensor<T>& to, const LocalTensor<U>& left, const LocalTensor<U>& right, \
            Count count) {                                                                     \
    const opvet::sim::Operand d = {to.view}, a = {left.view}, b = {right.view};                \
    OPVET_ELEMENTWISE(Name, operation, opvet::sim::counted(count), d, __VA_ARGS__);            \
  }
#define OPVET_STRIDED(Name, operation, U, ...)                                                         \
  void Name(const LocalTensor<T>& to, const LocalTensor<U>& left, const LocalTensor<U>& right, M mask, \
            R repeats, const BinaryRepeatParams& strides) {                                            \
    const opvet::sim::Operand d = destination(to.view, strides), a = first_source(left.view, strides), \
                              b = second_source(right.view, strides);                                  \
    OPVET_ELEMENTWISE(Name, operation, OPVET_REPEATED, d, __VA_ARGS__);                                \
  }
#define OPVET_BINARY(Name, operation, ...)                            \
  template <typename T>                                               \
  OPVET_COUNTED(Name, operation, T, const int32_t&, __VA_ARGS__)      \
  template <typename T, bool SetsMask = true, typename M, typename R> \
  OPVET_STRIDED(Name, operation, T, __VA_ARGS__)

// The last two forms are for callers that name the scalar's type as well.
#define OPVET_WITH_SCALAR(Name, operation, scalar_at)                                                      \
  template <typename = BinaryDefaultType, bool SetsMask = true,                                            \
            const BinaryConfig& Config = DEFAULT_BINARY_CONFIG, typename T, typename Left, typename Right> \
  void Name(const LocalTensor<T>& to, const Left& left, const Right& right, const int32_t& count) {        \
    with_scalar(#Name, opvet::sim::Operation::operation,                                                   \
                opvet::sim::counted(count, SetsMask || __NPU_ARCH__ == 3510), to, left, right, scalar_at); \
  }                                                                                                        \
  template <typename = BinaryDefaultType, bool SetsMask = true,                                            \
            const BinaryConfig& Config = DEFAULT_BINARY_CONFIG, typename T, typename Left, typename Right, \
            typename M, typename R>                                                                        \
  void Name(const LocalTensor<T>& to, const Left& left, const Right& right, M mask, R repeats,             \
            const UnaryRepeatParams& strides) {                                                            \
    with_scalar(#Name, opvet::sim::Operation::operation, OPVET_REPEATED, to, left, right, scalar_at,       \
                &strides);                                                                                 \
  }                                                                                                        \
  template <typename T, typename U, bool SetsMask = true, typename Right>                                  \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& left, const Right& right,                      \
            const int32_t& count) {                                                                        \
    Name<T, SetsMask>(to, left, right, count);                                                             \
  }                                                                                                        \
  template <typename T, typename U, bool SetsMask = true, typename Right, typename M, typename R>          \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& left, const Right& right, M mask, R repeats,   \
            const UnaryRepeatParams& strides) {                                                            \
    Name<T, SetsMask>(to, left, right, mask, repeats, strides);                                            \
  }

#define OPVET_OPERATOR(symbol, operation)                                                                 \
  template <typename T>                                                                                   \
  opvet::sim::TensorExpression operator symbol(const LocalTensor<T>& left, const LocalTensor<T>& right) { \
    return {"operator" #symbol, opvet::sim::Operation::operation, left.view, right.view};                 \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace AscendC {

struct BinaryDefaultType {};
struct BinaryConfig {
  int8_t scalarTensorIndex = 1;
};
inline constexpr BinaryConfig DEFAULT_BINARY_CONFIG = {};

// clang-format off
OPVET_UNARY(Abs, absolute, void(), )
OPVET_UNARY(Not, bit_not, void(), )
OPVET_UNARY(Relu, relu, void(), )
OPVET_UNARY(Exp, exp, OPVET_CONFIGURED, OPVET_CONFIG(Exp, DEFAULT_EXP_CONFIG))
OPVET_UNARY(Ln, log, OPVET_CONFIGURED, OPVET_CONFIG(Ln, DEFAULT_LN_CONFIG))
OPVET_UNARY(Sqrt, sqrt, OPVET_CONFIGURED, OPVET_CONFIG(Sqrt, DEFAULT_SQRT_CONFIG))
OPVET_UNARY(Rsqrt, rsqrt, OPVET_CONFIGURED, OPVET_CONFIG(Rsqrt, DEFAULT_RSQRT_CONFIG))
OPVET_UNARY(Reciprocal, reciprocal, OPVET_CONFIGURED, OPVET_CONFIG(Reciprocal, DEFAULT_RECIPROCAL_CONFIG))

OPVET_BINARY(Add, add, a, b)
OPVET_BINARY(Sub, subtract, a, b)
OPVET_BINARY(Mul, multiply, a, b)
OPVET_BINARY(Max, maximum, a, b)
OPVET_BINARY(Min, minimum, a, b)
OPVET_BINARY(And, bit_and, a, b)
OPVET_BINARY(Or, bit_or, a, b)
OPVET_BINARY(AddRelu, add_relu, a, b)
OPVET_BINARY(SubRelu, subtract_relu, a, b)
OPVET_BINARY(FusedMulAdd, multiply_add, a, d, b)
OPVET_BINARY(MulAddRelu, multiply_add_relu, a, d, b)
OPVET_BINARY(FusedMulAddRelu, multiply_add_relu, a, d, b)

template <typename T OPVET_CONFIG(Div, DEFAULT_DIV_CONFIG)>
OPVET_COUNTED(Div, divide, T, const int32_t&, (OPVET_CONFIGURED, a), b)
template <typename T, bool SetsMask = true OPVET_CONFIG(Div, DEFAULT_DIV_CONFIG), typename M, typename R>
OPVET_STRIDED(Div, divide, T, (OPVET_CONFIGURED, a), b)
template <typename T, typename U>
OPVET_COUNTED(MulAddDst, multiply_add, U, const int32_t&, a, b, d)
template <typename T, typename U, bool SetsMask = true, typename M, typename R>
OPVET_STRIDED(MulAddDst, multiply_add, U, a, b, d)
template <typename T> OPVET_COUNTED(Prelu, leaky_relu, T, uint32_t, a, b)
template <typename T> OPVET_COUNTED(AbsSub, absolute_difference, T, uint32_t, a, b)
template <typename T> OPVET_COUNTED(FusedAbsSub, absolute_difference, T, uint32_t, a, b)
template <typename T, typename U> OPVET_COUNTED(ExpSub, exp_difference, U, uint32_t, a, b)
template <typename T, typename U> OPVET_COUNTED(FusedExpSub, exp_difference, U, uint32_t, a, b)

OPVET_WITH_SCALAR(Adds, add, Config.scalarTensorIndex)
OPVET_WITH_SCALAR(Subs, subtract, Config.scalarTensorIndex)
OPVET_WITH_SCALAR(Muls, multiply, Config.scalarTensorIndex)
OPVET_WITH_SCALAR(Divs, divide, Config.scalarTensorIndex)
OPVET_WITH_SCALAR(Maxs, maximum, Config.scalarTensorIndex)
OPVET_WITH_SCALAR(Mins, minimum, Config.scalarTensorIndex)
OPVET_WITH_SCALAR(Ands, bit_and, Config.scalarTensorIndex)
OPVET_WITH_SCALAR(Ors, bit_or, Config.scalarTensorIndex)
OPVET_WITH_SCALAR(LeakyRelu, leaky_relu, 1)
// A tensor of shifts has one for each lane.
OPVET_WITH_SCALAR(ShiftLeft, shift_left, -1)
OPVET_WITH_SCALAR(ShiftRight, shift_right, -1)

OPVET_OPERATOR(+, add)
OPVET_OPERATOR(-, subtract)
OPVET_OPERATOR(*, multiply)
OPVET_OPERATOR(/, divide)
OPVET_OPERATOR(&, bit_and)
OPVET_OPERATOR(|, bit_or)

}  // namespace AscendC
// clang-format on

namespace AscendC {

template <typename T>
void Neg(const LocalTensor<T>& to, const LocalTensor<T>& from, uint32_t count) {
  OPVET_ELEMENTWISE(Neg, negate, opvet::sim::counted(count), {to.view}, {from.view});
}

template <typename T, typename U, std::enable_if_t<std::is_same_v<U, Complex<T>>, int> = 0>
void Abs(const LocalTensor<T>& to, const LocalTensor<U>& from, const int32_t& count) {
  OPVET_ELEMENTWISE(Abs, absolute, opvet::sim::counted(count), {to.view}, {from.view});
}

template <typename T, bool SetsMask = true, typename M, typename R>
void ShiftRight(const LocalTensor<T>& to, const LocalTensor<T>& from, const opvet::sim::ScalarOf<T>& amount,
                M mask, R repeats, const UnaryRepeatParams& strides, bool rounds) {
  using opvet::sim::Operation;
  with_scalar("ShiftRight", rounds ? Operation::shift_right_rounding : Operation::shift_right, OPVET_REPEATED,
              to, from, amount, 1, &strides);
}

template <typename T>
void Mull(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& left,
          const LocalTensor<T>& right, uint32_t count) {
  opvet::sim::multiply_long({"Mull"}, opvet::sim::counted(count), low.view, high.view, left.view, right.view);
}

template <typename = BinaryDefaultType, typename = BinaryDefaultType,
          const BinaryConfig& Config = DEFAULT_BINARY_CONFIG, typename T, typename Left, typename Right>
void MulsCast(const LocalTensor<T>& to, const Left& left, const Right& right, uint32_t count) {
  using opvet::sim::kIsLocalTensor, opvet::sim::tensor_or_scalar;
  opvet::sim::elementwise_cast(
      {"MulsCast"}, opvet::sim::Operation::multiply, opvet::sim::Rounding::nearest_away,
      opvet::sim::counted(count), {to.view},
      tensor_or_scalar<float>(left, kIsLocalTensor<Right> && Config.scalarTensorIndex == 0, nullptr),
      tensor_or_scalar<float>(right, kIsLocalTensor<Left> && Config.scalarTensorIndex == 1, nullptr));
}

template <typename T, typename U>
void Axpy(const LocalTensor<T>& to, const LocalTensor<U>& from, const opvet::sim::ScalarOf<U>& factor,
          const int32_t& count) {
  OPVET_ELEMENTWISE(Axpy, multiply_add, opvet::sim::counted(count), {to.view}, {from.view},
                    opvet::sim::scalar(factor), {to.view});
}
template <typename T, typename U, bool SetsMask = true, typename M, typename R>
void Axpy(const LocalTensor<T>& to, const LocalTensor<U>& from, const opvet::sim::ScalarOf<U>& factor, M mask,
          R repeats, const UnaryRepeatParams& strides) {
  const opvet::sim::Operand sum = destination(to.view, strides);
  OPVET_ELEMENTWISE(Axpy, multiply_add, OPVET_REPEATED, sum, source(from.view, strides),
                    opvet::sim::scalar(factor), sum);
}

template <typename T>
void Duplicate(const LocalTensor<T>& to, const typename LocalTensor<T>::PrimType& value,
               const int32_t& count) {
  constexpr int32_t kNumbers = opvet::sim::kNumbersInElement<T>;
  OPVET_ELEMENTWISE(Duplicate, copy, opvet::sim::counted(count / kNumbers), {to.view},
                    opvet::sim::scalar(value));
}
template <typename T>
void Duplicate(const LocalTensor<T>& to, const LocalTensor<T>& first, const int32_t& count) {
  OPVET_ELEMENTWISE(Duplicate, copy, opvet::sim::counted(count), {to.view},
                    opvet::sim::tensor_or_scalar<T>(first, true, nullptr));
}
template <typename T, bool SetsMask = true, typename M, typename R>
void Duplicate(const LocalTensor<T>& to, const typename LocalTensor<T>::PrimType& value, M mask, R repeats,
               uint16_t block_stride, uint8_t repeat_stride) {
  OPVET_ELEMENTWISE(Duplicate, copy, OPVET_REPEATED, {to.view, block_stride, repeat_stride},
                    opvet::sim::scalar(value));
}

struct CopyRepeatParams {
  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(uint16_t to_block, uint16_t from_block, uint16_t to_repeat, uint16_t from_repeat)
      : dstStride(to_block), srcStride(from_block), dstRepeatSize(to_repeat), srcRepeatSize(from_repeat) {}

  uint16_t dstStride = 1;
  uint16_t srcStride = 1;
  uint16_t dstRepeatSize = 8;
  uint16_t srcRepeatSize = 8;
};

// Ascend910B lacks this form, so the empty pack lets it give way to a kernel's own.
template <typename T, bool SetsMask = true, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
void Copy(const LocalTensor<T>& to, const LocalTensor<T>& from, uint32_t count, None... /*none*/) {
  OPVET_ELEMENTWISE(Copy, copy, opvet::sim::counted(count), {to.view}, {from.view});
}
template <typename T, bool SetsMask = true, typename M, typename R>
void Copy(const LocalTensor<T>& to, const LocalTensor<T>& from, M mask, R repeats,
          const CopyRepeatParams& strides) {
  OPVET_ELEMENTWISE(Copy, copy, OPVET_REPEATED, {to.view, strides.dstStride, strides.dstRepeatSize},
                    {from.view, strides.srcStride, strides.srcRepeatSize});
}

}  // namespace AscendC

#undef OPVET_OPERATOR
#undef OPVET_WITH_SCALAR
#undef OPVET_BINARY
#undef OPVET_STRIDED
#undef OPVET_COUNTED
#undef OPVET_UNARY
#undef OPVET_CONFIG
#undef OPVET_CONFIGURED
#undef OPVET_REPEATED
#undef OPVET_ELEMENTWISE
