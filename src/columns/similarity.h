#pragma once

#include <array>
#include <string_view>

#include "judge/measure/measure.h"

namespace opvet {

// msprobe's six metrics, under its names.
inline constexpr std::array<std::string_view, 6> kSimilarityColumns = {"Cosine",
                                                                       "EucDist",
                                                                       "MaxAbsErr",
                                                                       "MaxRelativeErr",
                                                                       "One Thousandth Err Ratio",
                                                                       "Five Thousandths Err Ratio"};
enum SimilarityIndex : std::uint8_t {
  kCosine,
  kEucDist,
  kMaxAbsErr,
  kMaxRelativeErr,
  kThousandth,
  kFiveThousandths
};
using Similarity = std::array<double, kSimilarityColumns.size()>;

// The judge's one pass, with relative errors as msprobe takes them.
Measures measure_for_columns(const Tensor& actual, const Tensor& expected, int threads);
// Pairs that are not finite count as equal zeros.
Similarity similarity_of(const Measures& measures);

}  // namespace opvet
