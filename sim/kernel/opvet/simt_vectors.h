#pragma once

// The short vectors of SIMT threads, and their functions of 16-bit floats, alone and in pairs.

#include "simt_conversions.h"
#include "simt_math.h"

// The arguments of these macros are types and names, which cannot be put in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPVET_VECTORS(name, T)                               \
  struct alignas(2 * sizeof(T)) name##2 { T x, y; };         \
  struct alignas(4 * sizeof(T)) name##4 { T x, y, z, w; };   \
  inline name##2 make_##name##2(T x, T y) { return {x, y}; } \
  inline name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
OPVET_VECTORS(char, signed char)
OPVET_VECTORS(uchar, unsigned char)
OPVET_VECTORS(short, short)
OPVET_VECTORS(ushort, unsigned short)
OPVET_VECTORS(int, int)
OPVET_VECTORS(uint, unsigned)
OPVET_VECTORS(long, long)
OPVET_VECTORS(ulong, unsigned long)
OPVET_VECTORS(longlong, long long)
OPVET_VECTORS(ulonglong, unsigned long long)
OPVET_VECTORS(float, float)
#undef OPVET_VECTORS

namespace opvet::sim {

template <int Bits>
struct alignas(4) Pair16 {
  friend Pair16 operator+(Pair16 left, Pair16 right) { return {left.x + right.x, left.y + right.y}; }
  friend Pair16 operator-(Pair16 left, Pair16 right) { return {left.x - right.x, left.y - right.y}; }
  friend Pair16 operator*(Pair16 left, Pair16 right) { return {left.x * right.x, left.y * right.y}; }
  friend Pair16 operator/(Pair16 left, Pair16 right) { return {left.x / right.x, left.y / right.y}; }

  Float16<Bits> x, y;
};

template <int Bits>
Pair16<Bits> larger(Pair16<Bits> left, Pair16<Bits> right) {
  return {larger(left.x, right.x), larger(left.y, right.y)};
}
template <int Bits>
Pair16<Bits> smaller(Pair16<Bits> left, Pair16<Bits> right) {
  return {smaller(left.x, right.x), smaller(left.y, right.y)};
}

}  // namespace opvet::sim

using half2 = opvet::sim::Pair16<5>;
using bfloat16x2_t = opvet::sim::Pair16<8>;

#define OPVET_ONE opvet::sim::Float16<Bits>
#define OPVET_PAIR opvet::sim::Pair16<Bits>

// `result` is made of the floats x, y and z.
#define OPVET_HALF_1(one, pair, result)  \
  template <int Bits>                    \
  OPVET_ONE one(OPVET_ONE given) {       \
    const float x = given;               \
    return result;                       \
  }                                      \
  template <int Bits>                    \
  OPVET_PAIR pair(OPVET_PAIR given) {    \
    return {one(given.x), one(given.y)}; \
  }
#define OPVET_HALF_2(one, pair, result)                  \
  template <int Bits>                                    \
  OPVET_ONE one(OPVET_ONE left, OPVET_ONE right) {       \
    const float x = left, y = right;                     \
    return result;                                       \
  }                                                      \
  template <int Bits>                                    \
  OPVET_PAIR pair(OPVET_PAIR left, OPVET_PAIR right) {   \
    return {one(left.x, right.x), one(left.y, right.y)}; \
  }
#define OPVET_HALF_3(one, pair, result)                                    \
  template <int Bits>                                                      \
  OPVET_ONE one(OPVET_ONE left, OPVET_ONE right, OPVET_ONE third) {        \
    const double x = left, y = right, z = third;                           \
    return result;                                                         \
  }                                                                        \
  template <int Bits>                                                      \
  OPVET_PAIR pair(OPVET_PAIR left, OPVET_PAIR right, OPVET_PAIR third) {   \
    return {one(left.x, right.x, third.x), one(left.y, right.y, third.y)}; \
  }
#define OPVET_HALF_MATH(name) OPVET_HALF_1(h##name, h2##name, name##f<>(x))
#define OPVET_HALF_TEST(name, result)                                                                   \
  template <int Bits>                                                                                   \
  bool __h##name(OPVET_ONE left, OPVET_ONE right) {                                                     \
    const float x = left, y = right;                                                                    \
    return result;                                                                                      \
  }                                                                                                     \
  template <int Bits>                                                                                   \
  OPVET_PAIR __h##name##x2(OPVET_PAIR left, OPVET_PAIR right) {                                         \
    return {__h##name(left.x, right.x), __h##name(left.y, right.y)};                                    \
  }                                                                                                     \
  template <int Bits>                                                                                   \
  bool __hb##name##x2(OPVET_PAIR left, OPVET_PAIR right) {                                              \
    return __h##name(left.x, right.x) && __h##name(left.y, right.y);                                    \
  }                                                                                                     \
  template <int Bits>                                                                                   \
  uint32_t __h##name##x2_mask(OPVET_PAIR left, OPVET_PAIR right) {                                      \
    return (__h##name(left.x, right.x) ? 0xffffU : 0) | (__h##name(left.y, right.y) ? 0xffff0000U : 0); \
  }
// The form with a last `u` is also true of NaN.
#define OPVET_HALF_TESTS(name, result) \
  OPVET_HALF_TEST(name, result) OPVET_HALF_TEST(name##u, __builtin_isunordered(x, y) || (result))

// clang-format off
OPVET_HALF_MATH(floor) OPVET_HALF_MATH(ceil) OPVET_HALF_MATH(rint) OPVET_HALF_MATH(trunc)
OPVET_HALF_MATH(exp) OPVET_HALF_MATH(exp2) OPVET_HALF_MATH(exp10)
OPVET_HALF_MATH(log) OPVET_HALF_MATH(log2) OPVET_HALF_MATH(log10)
OPVET_HALF_MATH(sin) OPVET_HALF_MATH(cos) OPVET_HALF_MATH(tanh) OPVET_HALF_MATH(sqrt) OPVET_HALF_MATH(rsqrt)
OPVET_HALF_1(hrcp, h2rcp, 1 / x)
OPVET_HALF_1(__habs, __habsx2, __builtin_fabsf(x))
OPVET_HALF_1(__hneg, __hnegx2, -x)
OPVET_HALF_2(__hadd, __haddx2, x + y)
OPVET_HALF_2(__hsub, __hsubx2, x - y)
OPVET_HALF_2(__hmul, __hmulx2, x * y)
OPVET_HALF_2(__hdiv, __hdivx2, x / y)
OPVET_HALF_2(__hmax, __hmaxx2, __builtin_fmaxf(x, y))
OPVET_HALF_2(__hmin, __hminx2, __builtin_fminf(x, y))
OPVET_HALF_2(__hmax_nan, __hmaxx2_nan, __builtin_isunordered(x, y) ? x + y : __builtin_fmaxf(x, y))
OPVET_HALF_2(__hmin_nan, __hminx2_nan, __builtin_isunordered(x, y) ? x + y : __builtin_fminf(x, y))
OPVET_HALF_3(__hfma, __hfmax2, x * y + z)
OPVET_HALF_3(__hfma_relu, __hfmax2_relu, x * y + z < 0 ? 0 : x * y + z)
OPVET_HALF_TESTS(eq, x == y) OPVET_HALF_TESTS(ne, x < y || x > y)
OPVET_HALF_TESTS(lt, x < y) OPVET_HALF_TESTS(le, x <= y) OPVET_HALF_TESTS(gt, x > y) OPVET_HALF_TESTS(ge, x >= y)

template <int Bits> bool __hisnan(OPVET_ONE value) { return isnan<>(value); }
template <int Bits> bool __hisinf(OPVET_ONE value) { return isinf<>(value); }
template <int Bits> OPVET_PAIR __isnanx2(OPVET_PAIR pair) { return {__hisnan(pair.x), __hisnan(pair.y)}; }
template <int Bits> float __low2float(OPVET_PAIR pair) { return pair.x; }
template <int Bits> float __high2float(OPVET_PAIR pair) { return pair.y; }
template <int Bits> OPVET_PAIR __lowhigh2highlow(OPVET_PAIR pair) { return {pair.y, pair.x}; }
template <int Bits> OPVET_PAIR __hcmadd(OPVET_PAIR left, OPVET_PAIR right, OPVET_PAIR third) {
  return {__hfma(-left.y, right.y, __hfma(left.x, right.x, third.x)),
          __hfma(left.x, right.y, __hfma(left.y, right.x, third.y))};
}
// clang-format on

#define OPVET_PAIR_CONVERSION(suffix, mode, name, Pair)                                  \
  inline Pair __float22##name##2##suffix(float2 pair) {                                  \
    return {__float2##name##suffix(pair.x), __float2##name##suffix(pair.y)};             \
  }                                                                                      \
  inline Pair __float22##name##2##suffix##_sat(float2 pair) {                            \
    return {__float2##name##suffix##_sat(pair.x), __float2##name##suffix##_sat(pair.y)}; \
  }
#define OPVET_PAIRS_OF(name, One, Pair)                                             \
  OPVET_EACH_ROUNDING(OPVET_PAIR_CONVERSION, name, Pair)                            \
  inline Pair make_##name##2(One x, One y) { return {x, y}; }                       \
  inline Pair __halves2##name##2(One x, One y) { return {x, y}; }                   \
  inline Pair __floats2##name##2_rn(float x, float y) { return {x, y}; }            \
  inline Pair __float2##name##2_rn(float value) { return {value, value}; }          \
  inline Pair __##name##2##name##2(One value) { return {value, value}; }            \
  inline float2 __##name##22float2(Pair pair) { return {pair.x, pair.y}; }          \
  inline One __low2##name(Pair pair) { return pair.x; }                             \
  inline One __high2##name(Pair pair) { return pair.y; }                            \
  inline Pair __low2##name##2(Pair pair) { return {pair.x, pair.x}; }               \
  inline Pair __high2##name##2(Pair pair) { return {pair.y, pair.y}; }              \
  inline Pair __lows2##name##2(Pair left, Pair right) { return {left.x, right.x}; } \
  inline Pair __highs2##name##2(Pair left, Pair right) { return {left.y, right.y}; }
OPVET_PAIRS_OF(half, half, half2)
OPVET_PAIRS_OF(bfloat16, bfloat16_t, bfloat16x2_t)
OPVET_PAIR_CONVERSION(_ro, odd, half, half2)
// NOLINTEND(bugprone-macro-parentheses)

#undef OPVET_PAIRS_OF
#undef OPVET_PAIR_CONVERSION
#undef OPVET_EACH_ROUNDING
#undef OPVET_HALF_TESTS
#undef OPVET_HALF_TEST
#undef OPVET_HALF_MATH
#undef OPVET_HALF_3
#undef OPVET_HALF_2
#undef OPVET_HALF_1
#undef OPVET_PAIR
#undef OPVET_ONE
