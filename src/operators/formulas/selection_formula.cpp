// The indices that argmax, topk, sort and their kin give. Rounding changes which elements win, so another
// run's indices say little; the call's own input says which values they must pick.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>

#include "operators/formulas/formula.h"

namespace opvet::formulas {
namespace {

constexpr std::int64_t kLongestOrderedRow = 1 << 22;

struct Ordering {
  Rows rows;
  bool descending = false;
};

std::optional<Ordering> ordering_of(const FormulaRequest& request, const RealView& input) {
  const Operands& call = request.forward;
  const std::string_view name = request.operation;
  const auto along = [&](int position, const Shape& fallback) {
    const Shape dim = call.integers(position, "dim", fallback);
    return dim.empty() ? rows_along(input, 0, -1) : rows_along(input, dim[0], dim[0]);
  };
  if (request.output != (name.starts_with("arg") ? 0 : 1)) return std::nullopt;
  if (name == "argmax" || name == "max" || name == "argmin" || name == "min")
    return Ordering{along(1, {}), name.ends_with("max")};
  if (name == "sort" || name == "argsort")
    return Ordering{along(1, {-1}), call.number(2, "descending", 0) != 0};
  if (name != "topk" || call.number(4, "sorted", 1) == 0) return std::nullopt;
  return Ordering{along(2, {-1}), call.number(3, "largest", 1) != 0};
}

}  // namespace

Formula selection_formula(const FormulaRequest& request) {
  const RealView input = request.forward.get(0, "input");
  const RealView given = request.forward.output(request.output);
  const auto ordering = request.gradient || !given ? std::nullopt : ordering_of(request, input);
  if (!ordering || ordering->rows.length == 0 || ordering->rows.length > kLongestOrderedRow) return {};
  const Rows rows = ordering->rows;
  const double sign = ordering->descending ? -1 : 1;
  const std::int64_t count = input.size() / rows.length;
  const std::int64_t kept = given.size() / count;
  if (kept * count != given.size() || kept > rows.length) return {};

  // Empty for a row with a NaN, whose place in the order is a matter of convention.
  const auto winners_of = [=](std::int64_t first) {
    const auto key = [&](std::int64_t index) { return sign * input[first + index * rows.inner]; };
    std::vector<std::int64_t> order(rows.length);
    std::iota(order.begin(), order.end(), 0);
    if (std::ranges::any_of(order, [&](std::int64_t index) { return std::isnan(key(index)); })) order.clear();
    if (!order.empty()) std::ranges::partial_sort(order, order.begin() + kept, {}, key);
    return order;
  };
  return {[=, known = std::int64_t{-1}, winners = std::vector<std::int64_t>()](std::int64_t flat) mutable {
            const std::int64_t first =
                rows.first_of_row(flat / rows.inner / kept * rows.inner + flat % rows.inner);
            if (std::exchange(known, first) != first) winners = winners_of(first);
            if (winners.empty()) return Prediction{NAN};
            const auto value = [&](std::int64_t index) { return input[first + index * rows.inner]; };
            const std::int64_t winner = winners[flat / rows.inner % kept];
            const double index = given[flat];
            const bool ties = index >= 0 && index < static_cast<double>(rows.length) &&
                              value(static_cast<std::int64_t>(index)) == value(winner);
            return Prediction{ties ? index : static_cast<double>(winner)};
          },
          1, 4 * rows.length};
}

}  // namespace opvet::formulas
