#include "host/memory_watch.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace opvet {
namespace {

// For what a framework loads and sets up at its first use.
constexpr double kStartUpBytes = 256 << 20;

}  // namespace

void MemoryWatch::begin_case(bool alone) {
  held_before_case_ = held_;
  alone_ = alone;
  crowded_out_ = false;
}

void MemoryWatch::add(std::int64_t bytes) {
  held_ += bytes;
  held_before_case_ = std::min(held_before_case_, held_);
  if (run_ != nullptr) run_->held += bytes;
}

void MemoryWatch::check(std::size_t result_bytes) {
  if (run_ == nullptr) return;
  const auto with_results = [&](std::int64_t held) {
    return static_cast<double>(held) + static_cast<double>(result_bytes);
  };
  const double limit = std::min(case_limit, run_->limit);
  if (with_results(held_ - held_before_case_) <= limit + kStartUpBytes) {
    if (alone_ || with_results(run_->held) <= run_->limit + kStartUpBytes * run_->workers ||
        with_results(held_) <= run_->limit / run_->workers + kStartUpBytes)
      return;
    crowded_out_ = true;
  }
  throw OverMemory(fmt::format(
      "the operator or its reference went over the memory limit of {} (--memory-limit), and was stopped",
      byte_size_text(limit)));
}

bool MemoryWatch::hoards() const {
  if (run_ == nullptr) return false;
  const double share = run_->limit / 2 / run_->workers + kStartUpBytes;
  return static_cast<double>(held_) > share && static_cast<double>(run_->held) > run_->limit / 2;
}

}  // namespace opvet
