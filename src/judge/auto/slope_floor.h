// A lower bound on an output's slopes that costs one run of the reference or none. A large sum of products
// that is right passes on that alone.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "judge/judge.h"

namespace opvet {

// The output is seen as rows. An element's slope is at least its row's number times its column's.
struct SlopeFloor {
  std::int64_t terms = 1;
  std::vector<double> rows;
  std::vector<double> columns;  // At most 1.

  double at(std::int64_t flat) const {
    const auto width = std::ssize(columns);
    return rows.empty() ? 0 : rows[flat / width] * columns[flat % width];
  }
};

// Finds the floors of a case's outputs, which share the runs of the reference.
class FloorFinder {
 public:
  FloorFinder(const Evidence& evidence, int threads) : evidence_(evidence), threads_(threads) {}

  // Nothing for a case that is small, or whose elements do not share their inputs.
  std::optional<SlopeFloor> find(std::size_t output);
  void forget_runs() { runs_.clear(); }

 private:
  const std::optional<Tensors>& run_tracing(std::size_t input);

  const Evidence& evidence_;
  int threads_;
  std::map<std::size_t, std::optional<Tensors>> runs_;
};

}  // namespace opvet
