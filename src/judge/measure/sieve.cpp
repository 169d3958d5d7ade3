#include "judge/measure/sieve.h"

#include <algorithm>
#include <bit>

#include "judge/measure/pass_kernel.h"

namespace opvet {

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): small tensors never use the arrays.
Sieve::Sieve(const PairReader& pairs, const Allowance& allowed)
    : pairs_(pairs), linear_(allowed.target<LinearAllowance>()), grid_(pairs.actual().dtype) {
  const auto fits_double = [](DType dtype) { return !is_complex(dtype) && !is_wide_integer(dtype); };
  if (grid_.uneven || !fits_double(pairs.actual().dtype) || !fits_double(pairs.expected().dtype))
    linear_ = nullptr;
}

bool Sieve::sift(std::int64_t first, std::int64_t end, double notable_excess) {
  if (linear_ == nullptr || end - first < kLength || (linear_->extras && !linear_->extras(first, extras_)))
    return false;
  read_values(pairs_.actual(), first, kLength, actual_.data());
  read_values(pairs_.expected(), first, kLength, expected_.data());
  return sift_values(actual_.data(), expected_.data(), linear_->extras ? extras_.data() : nullptr,
                     linear_->terms, grid_, notable_excess, wrong_, notable_);
}

std::int64_t Sieve::wrong_count() const {
  std::int64_t count = 0;
  for (const std::uint64_t word : wrong_) count += word == 0 ? 0 : std::popcount(word);
  return count;
}

bool Sieve::any_actual_is(double value) const { return std::ranges::find(actual_, value) != actual_.end(); }

void Sieve::count_errors(UlpHistogram& histogram) const {
  count_ulps(actual_.data(), expected_.data(), grid_, histogram);
}

}  // namespace opvet
