#include "explore/covering/features.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "cases/core_count.h"
#include "inputs/random.h"

namespace opvet {
namespace {

constexpr double kSmallCaseBytes = 1 << 16;
constexpr double kLeastLargeBytes = 1 << 21;

// Of two cases that reach about as much, the smaller is better, and one that passes with no probe on the
// whole chip. An empty one checks no value.
double price_of(const CoveredCase& reach) {
  const bool is_empty = std::ranges::any_of(
      reach.c.tensors, [](const TensorSpec& spec) { return std::ranges::count(spec.shape, 0) > 0; });
  return (1 + std::log2(1 + reach.c.tensor_bytes() / kSmallCaseBytes) / 4) * (reach.passed ? 1 : 8) *
         (reach.c.options.probe.empty() ? 1 : 1.1) * (stated_cores(reach.c) == 0 ? 1 : 1.25) *
         (is_empty ? 4 : 1);
}

}  // namespace

Features features_of(const Coverage& coverage, const FeatureChoice& choice) {
  Features features;
  const auto is_wanted = [&](std::uint64_t count) { return (count > 0) == (choice.count == Count::reached); };
  for (const auto& [folder, op] : coverage) {
    for (const std::uint64_t key : op.chosen_keys) features.insert(hash64(folder, key));
    for (const auto& [path, file] : op.files) {
      if (!file.is_kernel && !choice.host) continue;
      const std::uint64_t of_file = hash64(path);
      for (const auto& [line, count] : file.lines) {
        if (is_wanted(count)) features.insert(substream(of_file, line));
      }
      for (const auto& [branch, count] : file.branches) {
        if (is_wanted(count) && (file.is_kernel || choice.host_branches))
          features.insert(
              substream(substream(substream(of_file, branch.line), branch.condition), branch.way));
      }
    }
  }
  return features;
}

double most_elements(const Case& c) {
  double most = 0;
  for (const TensorSpec& spec : c.tensors) {
    double own = 1;
    for (const std::int64_t dim : spec.shape) own *= static_cast<double>(dim);
    most = std::max(most, own);
  }
  return most;
}

CoveredCase::CoveredCase(const Attempt& attempt)
    : c(attempt.c),
      passed(attempt.record.status == Status::pass),
      is_checked(passed && attempt.record.values_checked && c.options.host_only == HostOnly::no),
      coverage(detail(attempt.record, kCoverageDetail)) {
  if (attempt.record.details.contains("kernel_name"))
    key = std::stoull(attempt.record.details.at("tiling_key"));
  if (!coverage.empty()) features = features_of(read_coverage(coverage));
}

bool CoveredCase::is_large() const {
  return c.options.host_only == HostOnly::no && c.tensor_bytes() >= kLeastLargeBytes;
}

std::vector<const CoveredCase*> covering_subset(const std::vector<CoveredCase>& cases) {
  std::vector<const CoveredCase*> chosen;
  std::map<std::uint64_t, int> reachers;  // Among the chosen.
  const auto count_with = [&](const CoveredCase& reach, int times) {
    return std::ranges::count_if(reach.features, [&](std::uint64_t one) { return reachers[one] == times; });
  };
  const auto worth = [&](const CoveredCase& reach) {
    return static_cast<double>(count_with(reach, 0)) / price_of(reach);
  };
  while (!cases.empty()) {
    std::vector<double> worths(cases.size());
    std::ranges::transform(cases, worths.begin(), worth);
    const auto best = std::ranges::max_element(worths);
    if (*best == 0) break;
    chosen.push_back(&cases[best - worths.begin()]);
    for (const std::uint64_t one : chosen.back()->features) ++reachers[one];
  }
  // Later choices may have made an early one needless. A small case does not give way to a large one.
  const auto drop_needless = [&](bool large) {
    std::erase_if(chosen, [&](const CoveredCase* reach) {
      if (reach->is_large() != large || count_with(*reach, 1) > 0) return false;
      for (const std::uint64_t one : reach->features) --reachers[one];
      return true;
    });
  };
  drop_needless(true);
  for (const CoveredCase* reach : chosen) {
    for (const std::uint64_t one : reach->features) reachers[one] -= reach->is_large() ? 1 : 0;
  }
  drop_needless(false);
  return chosen;
}

}  // namespace opvet
