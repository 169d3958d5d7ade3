#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "judge/auto/lean.h"
#include "judge/auto/noise.h"

namespace opvet {
namespace {

constexpr std::int64_t kSample = 1 << 14;
constexpr std::size_t kEnough = 64;

constexpr RoundingRule kRules[] = {
    {"results are truncated toward zero, not rounded to nearest", false,
     [](const Pair& pair) { return std::abs(pair.actual) < pair.magnitude; }},
    {"results are rounded away from zero, not to nearest", false,
     [](const Pair& pair) { return std::abs(pair.actual) > pair.magnitude; }},
    {"results are rounded down, not to nearest", false,
     [](const Pair& pair) { return pair.actual < pair.expected; }},
    {"results are rounded up, not to nearest", false,
     [](const Pair& pair) { return pair.actual > pair.expected; }},
    {"halfway results are rounded away from zero, not to even", true,
     [](const Pair& pair) { return std::abs(pair.actual) > pair.magnitude; }},
    {"halfway results are rounded toward zero, not to even", true,
     [](const Pair& pair) { return std::abs(pair.actual) < pair.magnitude; }},
};

// Where a gate such as GELU's is nearly shut, the errors of float32 outweigh the rounding to 16 bits.
bool in_closed_tail(const Subject& subject, const Grid& grid, const Pair& pair) {
  const std::vector<double>& gate = subject.noise.of(subject.index).gate;
  return size_of(grid.dtype) < 4 && !gate.empty() && 0x1p-20 * gate[pair.flat] > grid.ulp(pair.magnitude);
}

// Whether each of a few rows is the correctly rounded product of the expected row and some one factor.
bool explained_by_factors(const Subject& subject, const Grid& grid) {
  constexpr std::int64_t kFewRows = 8;
  const std::int64_t total = subject.actual.elements();
  const std::int64_t width = subject.actual.shape.empty() ? 1 : subject.actual.shape.back();
  const std::int64_t row = total / width <= kFewRows ? width : total;
  std::array<std::pair<double, double>, kFewRows> factors;
  factors.fill({0, INFINITY});
  subject.pairs().each(
      [&](const Pair& pair) {
        if (!pair.finite() || pair.error == 0 || pair.magnitude == 0) return;
        // A little over half, for the roundings of the wider type.
        const double half = 0.505 * grid.ulp(std::abs(pair.actual));
        auto& [low, high] = factors[pair.flat / row];
        low = std::max(low, (std::abs(pair.actual) - half) / pair.magnitude);
        high = std::min(high, (std::abs(pair.actual) + half) / pair.magnitude);
      },
      kSample);
  return std::all_of(factors.begin(), factors.end(),
                     [](const auto& range) { return range.first <= range.second; });
}

// The groups of elements that may each share a term: at worst, the lines along the longest axis.
std::int64_t shared_groups(const Tensor& tensor) {
  return tensor.shape.empty()
             ? 1
             : tensor.elements() / *std::max_element(tensor.shape.begin(), tensor.shape.end());
}

std::string leaning(const Subject& subject, const Grid& grid) {
  const auto groups = static_cast<double>(shared_groups(subject.actual));
  const bool narrow = size_of(grid.dtype) < 4;
  // In float32 a row's shared sum is itself off by many ULPs, so only many rows can show a lean.
  if (!narrow && groups < 16) return "";
  double count = 0;
  double outward = 0;
  double upward = 0;
  double squares = 0;
  std::set<double> values;
  subject.pairs().each(
      [&](const Pair& pair) {
        if (!pair.finite() || pair.error == 0 || pair.magnitude < grid.least_normal) return;
        if (in_closed_tail(subject, grid, pair)) return;
        const double roundings =
            std::clamp((pair.actual - pair.expected) / pair.magnitude / grid.roundoff(), -8.0, 8.0);
        ++count;
        upward += roundings;
        outward += pair.expected < 0 ? -roundings : roundings;
        squares += roundings * roundings;
        if (values.size() < kEnough) values.insert(pair.actual);
      },
      kSample);
  if (values.size() < kEnough) return "";
  const bool radial = std::abs(outward) >= std::abs(upward);
  const double mean = (radial ? outward : upward) / count;
  const double spread = std::sqrt(std::max(squares / count - mean * mean, 0.0));
  const double shared = narrow ? shared_roundings(subject.actual, 1) + 6 * spread / std::sqrt(count)
                               : 3 + 6 * spread / std::sqrt(groups);
  if (std::abs(mean) <= 1.1 + shared) return "";
  const char* way = radial ? (mean < 0 ? "toward zero" : "away from zero") : (mean < 0 ? "down" : "up");
  return fmt::format("errors are each small but lean {}, by {:.2g} of the value on average", way,
                     std::abs(mean) * grid.roundoff());
}

}  // namespace

double shared_roundings(const Tensor& tensor, double most) {
  return std::min(most, 3 / std::sqrt(static_cast<double>(shared_groups(tensor))));
}

const RoundingRule* wrong_rounding(const Subject& subject, std::size_t evidence) {
  const Grid grid(subject.actual.dtype);
  struct Score {
    std::set<double> values;
    std::int64_t telling = 0;  // It follows this rule where the right one gives another value.
    std::int64_t against = 0;
  };
  std::array<Score, std::size(kRules)> scores;
  subject.pairs().each(
      [&](const Pair& pair) {
        if (!pair.finite() || pair.error == 0 || in_closed_tail(subject, grid, pair)) return;
        const double ulps = pair.error / grid.ulp(pair.magnitude);
        const bool misrounded = ulps > 0.5 || (ulps == 0.5 && !rounds_to_actual(pair, grid.dtype));
        for (std::size_t rule = 0; rule < scores.size(); ++rule) {
          Score& score = scores[rule];
          if (kRules[rule].only_ties && ulps < 0.5) continue;
          if (!kRules[rule].goes_its_way(pair) || ulps >= 1 || (kRules[rule].only_ties && ulps > 0.5)) {
            ++score.against;
          } else if (misrounded) {
            ++score.telling;
            if (score.values.size() < evidence) score.values.insert(pair.expected);
          }
        }
      },
      kSample);
  // With ties alone as evidence, a rule for all values fits no better than the one for ties.
  for (std::size_t rule = scores.size(); rule-- > 0;) {
    if (kRules[rule].only_ties && scores[rule].values.size() >= evidence && scores[rule].against == 0) {
      return &kRules[rule];
    }
  }
  for (std::size_t rule = 0; rule < scores.size(); ++rule) {
    const Score& score = scores[rule];
    if (!kRules[rule].only_ties && score.values.size() >= evidence && 16 * score.against <= score.telling) {
      return &kRules[rule];
    }
  }
  return nullptr;
}

std::string find_bias(const Subject& subject, const Measures& measures) {
  constexpr std::size_t kRoundingEvidence = 16;
  const Grid grid(subject.actual.dtype);
  const auto inexact = static_cast<double>(measures.inexact);
  if (is_complex(subject.actual.dtype) || inexact < kRoundingEvidence) return "";
  const bool leans =
      std::max(std::abs(measures.lean_outward), std::abs(measures.lean_upward)) > 0.3 * inexact;
  // Ties are common in sums of 16-bit values. Where they are rare, a rounded reciprocal can tip them all one
  // way.
  const bool ties =
      size_of(grid.dtype) < 4 && measures.halfway >= 48 && 50 * measures.halfway >= measures.elements;
  if (!leans && !ties) return "";
  const RoundingRule* rule = wrong_rounding(subject, kRoundingEvidence);
  if (rule != nullptr && (rule->only_ties ? ties : !explained_by_factors(subject, grid))) return rule->words;
  const Contract& contract = subject.evidence.contract;
  const bool declared = contract.ulps || contract.intermediates || contract.accumulator;
  return leans && !declared && subject.evidence.reference_promoted ? leaning(subject, grid) : "";
}

}  // namespace opvet
