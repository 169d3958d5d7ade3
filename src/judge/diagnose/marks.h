#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace opvet {

// A bit for each element, searched a word at a time. Threads may set bits that lie in different words.
class Marks {
 public:
  explicit Marks(std::int64_t size) : words_((size + 63) / 64), size_(size) {}

  std::int64_t size() const { return size_; }
  bool has(std::int64_t at) const { return (words_[at >> 6] >> (at & 63) & 1) != 0; }
  void set(std::int64_t at) { words_[at >> 6] |= std::uint64_t{1} << (at & 63); }

  // The 64 from `first`, a multiple of 64, on.
  void set_word(std::int64_t first, std::uint64_t bits) { words_[first >> 6] = bits; }

  std::int64_t count(std::int64_t first, std::int64_t end) const {
    std::int64_t marked = 0;
    for (; first < end; first = (first | 63) + 1) {
      const std::uint64_t rest = words_[first >> 6] >> (first & 63);
      if (rest != 0) marked += std::popcount(end - first < 64 ? rest << (64 - (end - first)) : rest);
    }
    return marked;
  }
  std::int64_t count() const { return count(0, size_); }

  // The first place from `at` on that is marked, or with `marked` false that is not; size() when there is
  // none before `end`.
  std::int64_t next(std::int64_t at, bool marked = true, std::int64_t end = INT64_MAX) const {
    for (; at < std::min(end, size_); at = (at | 63) + 1) {
      const std::uint64_t rest = (marked ? words_[at >> 6] : ~words_[at >> 6]) >> (at & 63);
      if (rest != 0) return std::min(size_, at + std::countr_zero(rest));
    }
    return size_;
  }

  // Calls holds(first, end) on each run of marks, until it is false.
  template <class Test>
  bool all_runs(const Test& holds) const {
    for (std::int64_t first = next(0); first < size_;) {
      const std::int64_t end = next(first, false);
      if (!holds(first, end)) return false;
      first = next(end);
    }
    return true;
  }

  // Where the marks with these rising numbers lie.
  std::vector<std::int64_t> places_of(const std::vector<std::int64_t>& ranks) const {
    std::vector<std::int64_t> places;
    places.reserve(ranks.size());
    std::int64_t word = 0;
    std::int64_t before = 0;
    for (const std::int64_t rank : ranks) {
      while (before + std::popcount(words_[word]) <= rank) before += std::popcount(words_[word++]);
      std::uint64_t bits = words_[word];
      for (std::int64_t skipped = before; skipped < rank; ++skipped) bits &= bits - 1;
      places.push_back(64 * word + std::countr_zero(bits));
    }
    return places;
  }

 private:
  std::vector<std::uint64_t> words_;
  std::int64_t size_;
};

}  // namespace opvet
