#pragma once

#include "opvet/context.h"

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
