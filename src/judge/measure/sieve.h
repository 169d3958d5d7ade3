// Holds elements against an allowance in vector registers, where the allowance has a form that permits it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>

#include "judge/measure/pairs.h"

namespace opvet {

// For a finite pair: least + rtol * |e| + ulps * ulp(e) + max(its extra, least_extra * |e|), and up to
// `slack` more.
struct LinearTerms {
  double least = 0;
  double rtol = 0;
  double ulps = 0;
  double least_extra = 0;
  double slack = 0;
};

// An Allowance that also tells its form. Wrapping it in another function only makes it slower.
struct LinearAllowance {
  double operator()(const Pair& pair) const { return each(pair); }

  Allowance each;
  LinearTerms terms;
  // Writes the extras of the elements from `first` on. False where the form does not hold. Empty: there are
  // neither extras nor ULPs.
  std::function<bool(std::int64_t first, std::span<double> extras)> extras;
};

inline constexpr int kHistogramBuckets = 16;
// Bucket n counts the errors that end at 2^(n - 1) ULPs.
using UlpHistogram = std::array<std::int64_t, kHistogramBuckets>;

class Sieve {
 public:
  static constexpr std::int64_t kLength = 1024;
  using Bits = std::array<std::uint64_t, kLength / 64>;

  // Both must outlive it.
  Sieve(const PairReader& pairs, const Allowance& allowed);

  // Judges the kLength elements from `first` on. False where they need judging one by one.
  bool sift(std::int64_t first, std::int64_t end, double notable_excess = INFINITY);

  // These are about the last elements that were sifted.
  const Bits& wrong() const { return wrong_; }
  std::int64_t wrong_count() const;
  // The wrong ones whose error is over `notable_excess` times the allowed one, or times 1 where that is 0.
  const Bits& notable() const { return notable_; }
  bool any_actual_is(double value) const;
  void count_errors(UlpHistogram& histogram) const;

 private:
  const PairReader& pairs_;
  const LinearAllowance* linear_;
  Grid grid_;
  alignas(64) std::array<double, kLength> actual_;
  alignas(64) std::array<double, kLength> expected_;
  alignas(64) std::array<double, kLength> extras_;
  Bits wrong_;
  Bits notable_;
};

}  // namespace opvet
