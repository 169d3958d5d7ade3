#pragma once

// How a kernel asks for a more or a less exact form of a function. The simulator always rounds correctly,
// which meets each of them, so they differ only in what becomes of subnormal numbers.

#include <cstdint>
#include <type_traits>

#include "chip_vector.h"

#define OPVET_PRECISION(Name, DEFAULT, ...)                \
  enum class Name##Algo : uint8_t{INTRINSIC, __VA_ARGS__}; \
  struct Name##Config {                                    \
    Name##Algo algo = Name##Algo::INTRINSIC;               \
  };                                                       \
  inline constexpr Name##Config DEFAULT = {};
#define OPVET_ONE_ULP PRECISION_1ULP_FTZ_TRUE, PRECISION_1ULP_FTZ_FALSE
#define OPVET_ROOTS FAST_INVERSE, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE

namespace AscendC {

OPVET_PRECISION(Exp, DEFAULT_EXP_CONFIG, OPVET_ONE_ULP)
OPVET_PRECISION(Ln, DEFAULT_LN_CONFIG, OPVET_ONE_ULP)
OPVET_PRECISION(Log, DEFAULT_Log_CONFIG, OPVET_ONE_ULP)
OPVET_PRECISION(Log2, DEFAULT_Log2_CONFIG, OPVET_ONE_ULP)
OPVET_PRECISION(Log10, DEFAULT_Log10_CONFIG, OPVET_ONE_ULP)
OPVET_PRECISION(Reciprocal, DEFAULT_RECIPROCAL_CONFIG, OPVET_ONE_ULP)
OPVET_PRECISION(Sqrt, DEFAULT_SQRT_CONFIG, OPVET_ROOTS)
OPVET_PRECISION(Rsqrt, DEFAULT_RSQRT_CONFIG, OPVET_ROOTS)
OPVET_PRECISION(Div, DEFAULT_DIV_CONFIG, DIFF_COMPENSATION, PRECISION_1ULP_FTZ_TRUE, PRECISION_0ULP_FTZ_TRUE,
                PRECISION_0ULP_FTZ_FALSE, PRECISION_1ULP_FTZ_FALSE)

}  // namespace AscendC

#undef OPVET_ROOTS
#undef OPVET_ONE_ULP
#undef OPVET_PRECISION

namespace opvet::sim {

template <typename Algo>
constexpr bool keeps_subnormals(Algo algo) {
  if constexpr (std::is_same_v<Algo, AscendC::DivAlgo>) {
    if (algo == Algo::PRECISION_0ULP_FTZ_FALSE) return true;
  } else if constexpr (std::is_same_v<Algo, AscendC::SqrtAlgo> || std::is_same_v<Algo, AscendC::RsqrtAlgo>) {
    if (algo == Algo::PRECISION_0ULP_FTZ_FALSE || algo == Algo::FAST_INVERSE) return true;
  }
  return algo == Algo::PRECISION_1ULP_FTZ_FALSE;
}

// For the length of one call.
template <bool Keeps>
struct SubnormalMode {};
template <>
struct SubnormalMode<true> {
  SubnormalMode() { keep_subnormals(true); }
  ~SubnormalMode() { keep_subnormals(false); }
  SubnormalMode(const SubnormalMode&) = delete;
  SubnormalMode& operator=(const SubnormalMode&) = delete;
};

}  // namespace opvet::sim
