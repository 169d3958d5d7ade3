#include "dumps/origin/saturation.h"

#include <algorithm>
#include <cmath>

#include "judge/measure/grid.h"
#include "tensor/real_view.h"

namespace opvet::dumps {
namespace {

constexpr std::size_t kLongestWay = 16;  // In calls, from the overflow to the function that ends it.

bool differs_in_nonfinite(const Row& row) { return row.distance.nonfinite > 0; }

class Saturation {
 public:
  explicit Saturation(Comparison& comparison) : comparison_(comparison) {}

  // Whether the overflow that starts at this call was forgiven.
  bool forgive(std::size_t start) {
    CallPair& first = comparison_.calls[start];
    Row& made = *std::ranges::find_if(first.rows, differs_in_nonfinite);
    if (!comparison_.leaf(first, made).is_output() || !find_places(first, made)) return false;
    std::vector<Row*> passed;
    for (std::size_t index = start; index < std::min(start + kLongestWay, comparison_.calls.size());
         ++index) {
      CallPair& pair = comparison_.calls[index];
      bool takes = false;
      bool gives = false;
      for (Row& row : pair.rows) {
        if (!differs_in_nonfinite(row)) continue;
        if (!holds_only_these(pair, row)) return false;
        (comparison_.leaf(pair, row).is_output() ? gives : takes) = true;
        passed.push_back(&row);
      }
      if (gives && !takes && index != start) return false;
      if (!takes || gives) continue;
      if (!ends_as_the_bench(pair) || is_read_after(index)) return false;
      for (Row* row : passed) row->distance.nonfinite = 0;
      made.saturates = true;
      return true;
    }
    return false;
  }

 private:
  template <class Test>
  bool at_every_place(const CallPair& pair, const Row& row, const Test& holds) const {
    const Leaf& leaf = comparison_.leaf(pair, row);
    if (row.match != Row::Match::measured || leaf.shape != shape_) return false;
    const Tensor ours = comparison_.target.load(leaf);
    const Tensor theirs = comparison_.bench.load(comparison_.bench_leaf(pair, row));
    const RealView actual(ours);
    const RealView expected(theirs);
    const Grid grid(ours.dtype);
    return std::ranges::all_of(places_,
                               [&](std::int64_t flat) { return holds(actual[flat], expected[flat], grid); });
  }

  // True if the bench's values there are as large as the dtype's range.
  bool find_places(const CallPair& pair, const Row& row) {
    const Leaf& leaf = comparison_.leaf(pair, row);
    if (row.match != Row::Match::measured || !leaf.dtype || !is_floating(*leaf.dtype)) return false;
    shape_ = leaf.shape;
    const Tensor tensor = comparison_.target.load(leaf);
    const RealView values(tensor);
    for (std::int64_t flat = 0; flat < values.size(); ++flat) {
      if (std::isinf(values[flat])) places_.push_back(flat);
    }
    return at_every_place(pair, row, [](double actual, double expected, const Grid& grid) {
      return actual * expected > 0 && std::abs(expected) > 0.95 * grid.highest;
    });
  }

  bool holds_only_these(const CallPair& pair, const Row& row) const {
    return row.distance.nonfinite == std::ssize(places_) &&
           at_every_place(pair, row, [](double actual, double expected, const Grid&) {
             return std::isinf(actual) && actual * expected > 0;
           });
  }

  bool ends_as_the_bench(const CallPair& pair) const {
    return comparison_.leaf(pair, pair.rows.back()).is_output() &&
           at_every_place(pair, pair.rows.back(), [](double actual, double expected, const Grid& grid) {
             return std::abs(actual - expected) <= grid.roundoff() * std::abs(expected);
           });
  }

  bool is_read_after(std::size_t end) const {
    for (std::size_t index = end + 1; index < comparison_.calls.size(); ++index) {
      const CallPair& pair = comparison_.calls[index];
      const auto found = std::ranges::find_if(pair.rows, differs_in_nonfinite);
      if (found != pair.rows.end()) return !comparison_.leaf(pair, *found).is_output();
    }
    return false;
  }

  Comparison& comparison_;
  Shape shape_;
  std::vector<std::int64_t> places_;
};

}  // namespace

void forgive_saturated_overflows(Comparison& comparison) {
  if (comparison.mode != Dump::Mode::tensor) return;
  for (std::size_t index = 0; index < comparison.calls.size(); ++index) {
    const CallPair& pair = comparison.calls[index];
    const auto counts = [&](const Row& row) {
      return differs_in_nonfinite(row) && !comparison.may_be_garbage(pair, row);
    };
    // Whatever follows an overflow that stays only inherits it.
    if (std::ranges::any_of(pair.rows, counts) && !Saturation(comparison).forgive(index)) return;
  }
}

}  // namespace opvet::dumps
