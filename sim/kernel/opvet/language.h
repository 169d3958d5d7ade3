#pragma once

// What the vendor's compiler adds to C++: qualifiers, chip macros, built-in types and functions.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "chip.h"
#include "dtype_codes.h"
#include "float16.h"
#include "narrow_types.h"

#if __NPU_ARCH__ == 2201
#define __CCE_AICORE__ 220
#define __DAV_C220_VEC__ 1
#elif __NPU_ARCH__ == 3510
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1
#else
#error "__NPU_ARCH__ must be 2201 (Ascend910B) or 3510 (Ascend950)"
#endif

#define __global__
#define __aicore__
#define __vector__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __tiling_data_ptr__
#define __inout_pipe__(...)
#define __forceinline__ inline
#define GM_ADDR uint8_t*

// Every simulated core is a vector core.
#define ASCEND_IS_AIV constexpr(true)
#define ASCEND_IS_AIC constexpr(false)
#define ASCEND_IS_NOT_AIV constexpr(false)
#define ASCEND_IS_NOT_AIC constexpr(true)
#define KERNEL_TASK_TYPE_DEFAULT(...)
#define KERNEL_TASK_TYPE(...)

// A build for the device drops these, arguments and all, and keeps only ascendc_assert.
#define ASSERT(...)
#define ASCENDC_ASSERT(...)
#define KERNEL_LOG(...)
#define ascendc_assert(condition, ...) \
  ((condition) ? void() : opvet::sim::trap({"ascendc_assert", opvet::sim::Site()}, #condition))

#define likely(condition) (condition)
#define unlikely(condition) (condition)

using half = opvet::sim::Half;
using bfloat16_t = opvet::sim::Bfloat16;
using float16_t = half;
using float32_t = float;

inline constexpr int32_t g_coreType = 2;

// Templates, so that the functions of <cmath> win wherever a kernel includes it.
template <typename T, typename U>
constexpr std::common_type_t<T, U> min(T left, U right) {
  return right < left ? right : left;
}
template <typename T, typename U>
constexpr std::common_type_t<T, U> max(T left, U right) {
  return left < right ? right : left;
}
template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
constexpr T abs(T value) {
  return value < 0 ? -value : value + 0;
}
template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
T sqrt(T value) {
  return static_cast<T>(__builtin_sqrt(value));
}

namespace AscendC {

inline constexpr int32_t MIX = 0, AIC = 1, AIV = 2;
inline constexpr uint16_t ONE_BLK_SIZE = 32;
inline constexpr uint16_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr uint8_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint8_t MAX_REPEAT_TIMES = 255;

inline int64_t GetBlockIdx() { return opvet::sim::block_index(); }
inline int64_t GetBlockNum() { return opvet::sim::block_count(); }
inline int64_t GetSubBlockIdx() { return 0; }
inline int64_t GetTaskRation() { return 1; }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

inline GM_ADDR GetUserWorkspace(GM_ADDR /*workspace*/) { return opvet::sim::user_workspace(); }
inline void SetSysWorkspace(GM_ADDR /*workspace*/) {}
inline void InitSocState() {}
inline void Trap(opvet::sim::Site site = opvet::sim::Site()) { opvet::sim::trap({"Trap", site}, ""); }

constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t unit) { return DivCeil(value, unit) * unit; }
constexpr uint32_t Ceil(uint32_t value, uint32_t divisor) {
  return divisor == 0 ? 0 : DivCeil(value, divisor);
}
constexpr int32_t CeilDivision(int32_t value, int32_t divisor) {
  return divisor == 0 ? 0 : (value + divisor - 1) / divisor;
}

template <typename T>
constexpr float ToFloat(const T& value) {
  return static_cast<float>(value);
}
constexpr bfloat16_t ToBfloat16(float value) { return value; }

// Debugging output would only drown the report.
template <typename... Arguments>
void printf(const char* /*format*/, const Arguments&... /*arguments*/) {}
template <typename... Arguments>
void PRINTF(const char* /*format*/, const Arguments&... /*arguments*/) {}
template <typename... Arguments>
void DumpTensor(const Arguments&... /*arguments*/) {}

template <typename T, typename U>
using IsSameType = std::is_same<T, U>;
template <bool Condition, typename T, typename U>
using Conditional = std::conditional<Condition, T, U>;

namespace Std {
using ::max;
using ::min;
using std::conditional, std::conditional_t, std::enable_if, std::enable_if_t, std::false_type, std::true_type;
using std::is_floating_point, std::is_floating_point_v, std::is_integral, std::is_integral_v;
using std::is_same, std::is_same_v;
}  // namespace Std

}  // namespace AscendC
