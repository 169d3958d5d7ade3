#pragma once

// What the vendor's compiler adds to C++: qualifiers, chip macros, built-in types and functions.

#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "chip.h"
#include "constants.h"
#include "dtype_codes.h"
#include "float16.h"
#include "narrow_types.h"

#if __NPU_ARCH__ == 2201
#define __CCE_AICORE__ 220
#ifdef __DAV_CUBE__
#define __DAV_C220_CUBE__ 1
#else
#define __DAV_C220_VEC__ 1
#endif
#elif __NPU_ARCH__ == 3510
#define __CCE_AICORE__ 310
#define __DAV_C310__ 1
#define OPVET_IS_ASCEND950
#ifdef __DAV_CUBE__
#define __DAV_C310_CUBE__ 1
#else
#define __DAV_C310_VEC__ 1
#endif
#else
#error "__NPU_ARCH__ must be 2201 (Ascend910B) or 3510 (Ascend950)"
#endif

#ifdef __DAV_CUBE__
#define SPLIT_CORE_CUBE
inline constexpr int32_t g_coreType = AscendC::AIC;
#else
#define __DAV_VEC__ 1
#define SPLIT_CORE_VEC
inline constexpr int32_t g_coreType = AscendC::AIV;
#endif

#define ASC_DEVKIT_MAJOR 9
#define ASC_DEVKIT_MINOR 1
#define ASC_DEVKIT_PATCH 0
#define ASC_DEVKIT_VERSION_NUM 90100000

#define __global__
#define __aicore__
#define __vector__
#define __cube__
#define __gm__
#define __ubuf__
#define __local_mem__
#define __tiling_data_ptr__
#define __cbuf__
#define __ca__
#define __cb__
#define __cc__
#define __fbuf__
#define __biasbuf__
#define __callee__
#define __mix__(...)
#define __schedmode__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __inout_pipe__(...)
#define __bf16 bfloat16_t
#define __forceinline__ inline
#define __host__
#define __host_aicore__
#define __kfc_workspace__
#define __BLOCK_LOCAL__ __attribute__((section("opvet_core_data")))
#define GM_ADDR uint8_t*

#define ASCEND_IS_AIV constexpr(g_coreType == AscendC::AIV)
#define ASCEND_IS_AIC constexpr(g_coreType == AscendC::AIC)
#define ASCEND_IS_NOT_AIV constexpr(g_coreType != AscendC::AIV)
#define ASCEND_IS_NOT_AIC constexpr(g_coreType != AscendC::AIC)
// These are read from the source, before it is built.
#define KERNEL_TASK_TYPE_DEFAULT(...)
#define KERNEL_TASK_TYPE(...)

// A build for the device drops these three, arguments and all, and keeps only ascendc_assert and assert.
#define OPVET_DEBUG_ASSERT(name, text, ...) ((__VA_ARGS__) ? void() : opvet::sim::trap({name}, text))
#define ASSERT(...) OPVET_DEBUG_ASSERT("ASSERT", #__VA_ARGS__, __VA_ARGS__)
#define ASCENDC_ASSERT(condition, ...) OPVET_DEBUG_ASSERT("ASCENDC_ASSERT", #condition, condition)
#define ASSERT_MSG(condition, ...) OPVET_DEBUG_ASSERT("ASSERT_MSG", #condition, condition)
#define KERNEL_LOG(...)
#define ENABLE_PRINTF()
#define ascendc_assert(condition, ...) \
  ((condition) ? void() : opvet::sim::trap({"ascendc_assert"}, #condition))
#undef assert
#define assert(condition, ...) ((condition) ? void() : opvet::sim::trap({"assert"}, #condition))

#define likely(condition) (condition)
#define unlikely(condition) (condition)

using half = opvet::sim::Half;
#define __fp16 half
using bfloat16_t = opvet::sim::Bfloat16;
using float16_t = half;
using float32_t = float;

inline int64_t get_block_idx() { return opvet::sim::block_index(); }
inline int64_t get_block_num() { return opvet::sim::block_count(); }
inline int64_t get_subblockid() { return opvet::sim::place_in_block(); }
inline int64_t get_subblockdim() { return opvet::sim::cores_in_block(); }

// Kernels give their own variables these names too, so they cannot be macros.
namespace opvet::sim {
template <int64_t (*Read)()>
struct BuiltInVariable {
  operator int64_t() const { return Read(); }
};
}  // namespace opvet::sim
inline constexpr opvet::sim::BuiltInVariable<get_block_idx> block_idx;
inline constexpr opvet::sim::BuiltInVariable<get_block_num> block_num;

constexpr uint64_t sbitset0(uint64_t word, int64_t bit) { return word & ~(uint64_t{1} << bit); }
constexpr uint64_t sbitset1(uint64_t word, int64_t bit) { return word | uint64_t{1} << bit; }

// Templates, so that the functions of <cmath> win wherever a kernel includes it. `right` is one value, but as
// a pack it also gives way to a library's own template of two.
template <typename T, typename... U, std::enable_if_t<sizeof...(U) == 1, int> = 0>
constexpr std::common_type_t<T, U...> min(T left, U... right) {
  return ((right < left ? right : left), ...);
}
template <typename T, typename... U, std::enable_if_t<sizeof...(U) == 1, int> = 0>
constexpr std::common_type_t<T, U...> max(T left, U... right) {
  return ((left < right ? right : left), ...);
}
template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
constexpr T abs(T value) {
  return value < 0 ? -value : value + 0;
}
#ifdef OPVET_DIRECT
// Host code shares the file, and to it the root of an integer is a double.
extern "C" double sqrt(double value) noexcept;
template <typename T, std::enable_if_t<std::is_floating_point_v<T>, int> = 0>
#else
template <typename T, std::enable_if_t<std::is_arithmetic_v<T>, int> = 0>
#endif
T sqrt(T value) {
  return static_cast<T>(__builtin_sqrt(value));
}

// Nothing is timed, but each reading is later than the last, so that a kernel that waits for the clock ends.
template <typename = void>
uint64_t clock() {
  static uint64_t cycles = 0;
  return cycles += 1024;
}

inline GM_ADDR GetSysWorkSpacePtr() { return opvet::sim::system_workspace(); }

namespace AscendC {

inline int64_t GetBlockIdx() { return get_block_idx() * get_subblockdim() + get_subblockid(); }
inline int64_t GetBlockNum() { return opvet::sim::block_count(); }
inline int64_t GetSystemCycle() { return static_cast<int64_t>(::clock<>()); }
inline int64_t GetSubBlockIdx() { return get_subblockid(); }
inline int64_t GetSubBlockNum() { return get_subblockdim(); }
inline int64_t GetTaskRatio() { return get_subblockdim(); }
inline int64_t GetTaskRation() { return get_subblockdim(); }
constexpr uint32_t GetUBSizeInBytes() { return TOTAL_UB_SIZE; }
inline uint32_t GetRuntimeUBSize() { return static_cast<uint32_t>(opvet::sim::ub_bytes()); }
constexpr int16_t GetDataBlockSizeInBytes() { return ONE_BLK_SIZE; }

inline GM_ADDR GetUserWorkspace(GM_ADDR workspace) { return opvet::sim::user_workspace(workspace); }
inline void SetSysWorkspace(GM_ADDR workspace) { opvet::sim::set_system_workspace(workspace); }
inline void SetSysWorkspaceForce(GM_ADDR workspace) { SetSysWorkspace(workspace); }
using ::GetSysWorkSpacePtr;
inline void InitSocState() { opvet::sim::reset_modes(); }
inline void Trap() { opvet::sim::trap({"Trap"}, ""); }

// These only let one kernel overlap the next.
inline void SetNextTaskStart() {}
inline void WaitPreTaskEnd() {}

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

inline void MetricsProfStart() {}
inline void MetricsProfStop() {}
// The simulator has bounds of its own.
inline void OOMCheckAddrRange(const volatile void* /*start*/, uint64_t /*bytes*/) {}

}  // namespace AscendC

constexpr int32_t get_repeat_ceiling(int32_t value, int32_t divisor) {
  return AscendC::CeilDivision(value, divisor);
}
