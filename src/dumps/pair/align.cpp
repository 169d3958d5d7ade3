#include "dumps/pair/align.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace opvet::dumps {
namespace {

using Index = std::ptrdiff_t;
using Keys = std::vector<CallKey>;

constexpr Index kEditsPerRound = 1024;
constexpr Index kCellBudget = 8'000'000;
constexpr double kGapCost = 1;
constexpr double kOtherShapesCost = 1.2;
constexpr double kUnreachable = std::numeric_limits<double>::infinity();

struct Point {
  Index target = 0;
  Index bench = 0;
};

// Myers' diff on operations from `start`, cut off after kEditsPerRound edits at its furthest point.
// Returns the ends of its runs of matches, last first.
std::vector<Point> diff_round(const Keys& target, const Keys& bench, Point start) {
  const Index rows = std::ssize(target) - start.target;
  const Index columns = std::ssize(bench) - start.bench;
  // reach[edits][slot] is the furthest row on diagonal row - column = 2 * slot - edits, or -1.
  std::vector<std::vector<Index>> reach;
  const auto came_from = [&](Index edits, Index slot) -> std::pair<Index, Index> {
    const std::vector<Index>& before = reach[edits - 1];
    const bool down = slot > 0 && before[slot - 1] >= 0 && before[slot - 1] < rows;
    const bool right = slot < edits && before[slot] >= 0 && before[slot] - (2 * slot - edits) <= columns;
    if (down && (!right || before[slot - 1] >= before[slot])) return {slot - 1, before[slot - 1] + 1};
    return {slot, right ? before[slot] : -1};
  };
  Index best_slot = 0;
  for (Index edits = 0, best = -1; edits <= kEditsPerRound && best < rows + columns; ++edits) {
    std::vector<Index> front(edits + 1);
    best = -1;
    for (Index slot = 0; slot <= edits; ++slot) {
      Index& row = front[slot] = edits == 0 ? 0 : came_from(edits, slot).second;
      if (row < 0) continue;
      const Index diagonal = 2 * slot - edits;
      while (row < rows && row - diagonal < columns &&
             target[start.target + row].operation == bench[start.bench + row - diagonal].operation) {
        ++row;
      }
      if (2 * row - diagonal <= best) continue;
      best = 2 * row - diagonal;
      best_slot = slot;
    }
    reach.push_back(std::move(front));
  }
  std::vector<Point> ends;
  for (Index edits = std::ssize(reach) - 1, slot = best_slot; edits >= 0; --edits) {
    const Index row = reach[edits][slot];
    ends.push_back({start.target + row, start.bench + row - (2 * slot - edits)});
    if (edits > 0) slot = came_from(edits, slot).first;
  }
  return ends;
}

// For each number of target calls used up, the last number of bench calls that a good alignment has used.
std::vector<Index> guide_path(const Keys& target, const Keys& bench) {
  std::vector<Index> guide(target.size() + 1);
  for (Point at; at.target < std::ssize(target) || at.bench < std::ssize(bench);) {
    const std::vector<Point> ends = diff_round(target, bench, at);
    for (auto end = ends.rbegin(); end != ends.rend(); ++end) {
      for (Index row = at.target; row <= end->target; ++row) {
        guide[row] = std::max(at.bench, end->bench - (end->target - row));
      }
      at = *end;
    }
  }
  return guide;
}

double pair_cost(const CallKey& left, const CallKey& right) {
  if (left.operation != right.operation) return kUnreachable;
  const double apart = std::abs(left.size - right.size) / (left.size + right.size);
  return (left.signature == right.signature ? 0 : kOtherShapesCost) + (apart > 0 ? std::sqrt(apart) / 2 : 0);
}

enum class Move : std::uint8_t { pair, skip_target, skip_bench };

// The cheapest alignment within a band around the guide, where shapes and sizes count too.
std::vector<Aligned> refine(const Keys& target, const Keys& bench, const std::vector<Index>& guide) {
  const Index rows = std::ssize(target);
  const Index columns = std::ssize(bench);
  const Index margin = std::clamp<Index>(kCellBudget / (2 * rows + 1), 16, 2048);
  const auto first = [&](Index row) { return row == 0 ? 0 : std::max<Index>(0, guide[row - 1] - margin); };
  std::vector<std::vector<Move>> moves(rows + 1);
  std::vector<double> before;
  std::vector<double> costs;
  for (Index row = 0; row <= rows; ++row) {
    const Index begin = first(row);
    costs.assign(std::min(columns, guide[row] + margin) - begin + 1, kUnreachable);
    moves[row].resize(costs.size());
    const Index shift = row == 0 ? 0 : begin - first(row - 1);
    if (row == 0) costs[0] = 0;
    for (Index cell = 0; cell < std::ssize(costs); ++cell) {
      const auto offer = [&](double cost, Move move) {
        if (!(cost < costs[cell])) return;
        costs[cell] = cost;
        moves[row][cell] = move;
      };
      // Gaps win ties, so that of two calls that look alike the later one is the extra one.
      const Index above = cell + shift;
      if (above < std::ssize(before)) offer(before[above] + kGapCost, Move::skip_target);
      if (cell > 0) offer(costs[cell - 1] + kGapCost, Move::skip_bench);
      if (above > 0 && above <= std::ssize(before)) {
        offer(before[above - 1] + pair_cost(target[row - 1], bench[begin + cell - 1]), Move::pair);
      }
    }
    before.swap(costs);
  }
  std::vector<Aligned> path;
  for (Index row = rows, column = columns; row > 0 || column > 0;) {
    const Move move = moves[row][column - first(row)];
    Aligned& step = path.emplace_back();
    if (move != Move::skip_bench) step.target = --row;
    if (move != Move::skip_target) step.bench = --column;
  }
  std::reverse(path.begin(), path.end());
  return path;
}

}  // namespace

std::vector<Aligned> align(const Keys& target, const Keys& bench) {
  const auto alike = [](const CallKey& left, const CallKey& right) {
    return left.operation == right.operation && left.signature == right.signature;
  };
  if (!std::equal(target.begin(), target.end(), bench.begin(), bench.end(), alike)) {
    return refine(target, bench, guide_path(target, bench));
  }
  std::vector<Aligned> same(target.size());
  for (std::size_t index = 0; index < same.size(); ++index) same[index] = {index, index};
  return same;
}

}  // namespace opvet::dumps
