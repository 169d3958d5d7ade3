#pragma once

// The helpers that operators share: arithmetic, shapes, common inference, bounded copies.

#include <type_traits>

#include "opvet/context.h"

#define OPBASE_API

using errno_t = int;
#define EOK 0
extern "C" errno_t memset_s(void* destination, size_t capacity, int value, size_t count);
extern "C" errno_t memcpy_s(void* destination, size_t capacity, const void* source, size_t count);

namespace Ops::Base {

// Tilings of empty tensors rely on what these give for a divisor of 0.
template <class T>
constexpr T FloorDiv(T value, T divisor) {
  return divisor == 0 ? value : value / divisor;
}

template <class T>
constexpr T CeilDiv(T value, T divisor) {
  if (divisor == 0) return value;
  const bool inexact = value % divisor != 0 && (value > 0) == (divisor > 0);
  return value / divisor + (inexact ? 1 : 0);
}

template <class T>
constexpr T CeilAlign(T value, T unit) {
  return CeilDiv(value, unit) * unit;
}

template <class T>
constexpr T FloorAlign(T value, T unit) {
  return unit == 0 ? 0 : value / unit * unit;
}

template <class Context>
uint32_t GetUbBlockSize(Context* /*context*/) {
  return 32;
}
template <class Context>
uint32_t GetVRegSize(Context* /*context*/) {
  return 256;
}
template <class Context>
uint32_t GetCacheLineSize(Context* /*context*/) {
  return 256;
}
template <class Context>
uint32_t GetAivCoreNum(Context* context) {
  return context->GetPlatformInfo()->vector_cores;
}
template <class Context>
uint32_t GetUbSize(Context* context) {
  uint64_t bytes = 0;
  platform_ascendc::PlatformAscendC(context->GetPlatformInfo())
      .GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  return bytes;
}
template <class Context>
bool IsRegbaseSocVersion(Context* context) {
  return context->GetPlatformInfo()->architecture == NpuArch::DAV_3510;
}

// [1] for a scalar.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);
bool IsUnknownRank(const gert::Shape& shape);
bool IsUnknownShape(const gert::Shape& shape);
void SetUnknownRank(gert::Shape& shape);
void SetUnknownShape(int64_t rank, gert::Shape& shape);
bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result);
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);
// Input 1 holds the axes, and attribute 0 says whether they are kept.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

// The values of an integer tensor; false when it is null, has no data or is of another type.
bool read_integers(const gert::Tensor* tensor, std::vector<int64_t>& values);
bool read_integers(const gert::Tensor* tensor, gert::Shape& values);

template <class Context>
bool GetConstIntToShape(Context* context, int64_t index, gert::Shape& shape) {
  return read_integers(context->GetInputTensor(index), shape);
}

template <class Context, class T>
bool GetConstInt(Context* context, int64_t index, T& value) {
  gert::Shape values;
  if (!GetConstIntToShape(context, index, values) || values.IsScalar()) return false;
  value = static_cast<T>(values[0]);
  return true;
}

template <class T>
void GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
  shape.SetDimNum(0);
  for (int64_t index = 0; index < tensor->GetShapeSize(); ++index)
    shape.AppendDim(tensor->GetData<T>()[index]);
}

std::string ToString(ge::DataType type);
std::string ToString(ge::Format format);
std::string ToString(const gert::Shape& shape);

struct fp16_t {
  fp16_t() = default;
  // A uint16_t is taken as the bits; any other number as the value.
  fp16_t(uint16_t bits) : val(bits) {}
  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  fp16_t(Number number) : val(encode(static_cast<float>(number))) {}
  operator float() const;
  float toFloat() const { return *this; }
  static uint16_t encode(float number);

  uint16_t val = 0;
};

struct bfloat16 {
  bfloat16() = default;
  bfloat16(float number);
  operator float() const;

  uint16_t value = 0;
};

}  // namespace Ops::Base

namespace AscendC {

enum class ReducePattern : uint32_t { AR, RA, R };

// The vendor documents no formula for these sizes. They are what the simulator's calls need.
void elementwise_scratch(const ge::Shape& shape, uint32_t type_size, bool reuse_source, uint32_t& most,
                         uint32_t& least);
void reduction_scratch(const ge::Shape& shape, ge::DataType type, ReducePattern pattern, bool padded,
                       bool reuse_source, uint32_t& most, uint32_t& least);

inline constexpr auto GetFloorMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetCeilMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetTruncMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetRoundMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetSinMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetCosMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetTanMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetAsinMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetAcosMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetAtanMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetAsinhMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetAcoshMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetLogMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetSignMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetFmaMaxMinTmpSize = elementwise_scratch;
inline constexpr auto GetReduceSumMaxMinTmpSize = reduction_scratch;
inline constexpr auto GetReduceMaxMaxMinTmpSize = reduction_scratch;
inline constexpr auto GetReduceMinMaxMinTmpSize = reduction_scratch;

}  // namespace AscendC
