#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <limits>
#include <map>

namespace opvet::sim {

// The bytes from `begin` up to, but not including, `end`.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  bool holds(const void* pointer) const {
    const auto address = reinterpret_cast<std::int64_t>(pointer);
    return begin <= address && address < end;
  }
  Range within(Range other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  bool overlaps(Range other) const { return !within(other).empty(); }
  bool operator==(const Range&) const = default;
};

inline constexpr Range kEverything = {std::numeric_limits<std::int64_t>::min(),
                                      std::numeric_limits<std::int64_t>::max()};

// A value for each of some bytes. Kernels move whole tiles, so a check costs one look-up per call rather than
// one per byte, and is still exact to the byte.
template <typename Value>
class IntervalMap {
 public:
  bool empty() const { return pieces_.empty(); }

  // Calls visit(part, value) for each part of `range` that has a value, in order.
  template <typename Visit>
  void each(Range range, Visit visit) const {
    if (range.empty()) return;
    for (auto at = pieces_.upper_bound(range.begin); at != pieces_.end() && at->second.begin < range.end;
         ++at) {
      visit(range.within({at->second.begin, at->first}), at->second.value);
    }
  }

  void assign(Range range, const Value& value) {
    if (range.empty()) return;
    auto next = pieces_.upper_bound(range.begin);
    if (next != pieces_.end() && Range{next->second.begin, next->first}.contains(range) &&
        next->second.value == value) {
      return;
    }
    if (next != pieces_.end() && Range{next->second.begin, next->first} == range) {
      next->second.value = value;
      return;
    }
    next = cut(next, range);
    if (next != pieces_.begin()) {
      const auto previous = std::prev(next);
      if (previous->first == range.begin && previous->second.value == value) {
        if (next == pieces_.end() || next->second.begin != range.end) {
          // A loop over elements only ever makes its piece longer.
          auto longer = pieces_.extract(previous);
          longer.key() = range.end;
          pieces_.insert(next, std::move(longer));
          return;
        }
        range.begin = previous->second.begin;
        pieces_.erase(previous);
      }
    }
    if (next != pieces_.end() && next->second.begin == range.end && next->second.value == value) {
      next->second.begin = range.begin;
    } else {
      pieces_.emplace_hint(next, range.end, Piece{range.begin, value});
    }
  }

  void erase(Range range) { cut(pieces_.upper_bound(range.begin), range); }

 private:
  struct Piece {
    std::int64_t begin;
    Value value;
  };
  using Pieces = std::map<std::int64_t, Piece>;  // By their ends.

  // Empties `range`, given the first piece that ends after its start, and returns the piece that follows it.
  typename Pieces::iterator cut(typename Pieces::iterator at, Range range) {
    if (at != pieces_.end() && at->second.begin < range.begin) {
      pieces_.emplace_hint(at, range.begin, at->second);
    }
    while (at != pieces_.end() && at->first <= range.end) at = pieces_.erase(at);
    if (at != pieces_.end()) at->second.begin = std::max(at->second.begin, range.end);
    return at;
  }

  Pieces pieces_;
};

}  // namespace opvet::sim
