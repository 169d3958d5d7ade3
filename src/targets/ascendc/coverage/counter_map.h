#pragma once

// How the counters that a compiler has put into a library give the counts of its lines and branches.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "record/coverage.h"

namespace opvet::ascendc {

// The factor of each counter. Compilers leave out the counters that follow from others.
using CounterSum = std::map<std::size_t, std::int64_t>;

inline void add_counters(CounterSum& to, const CounterSum& more, std::int64_t factor = 1) {
  for (const auto& [counter, times] : more) {
    to[counter] += factor * times;
    if (to[counter] == 0) to.erase(counter);
  }
}

// A line, or with a `way` of 0 or more a branch.
struct CountedPlace {
  std::string path;
  Branch branch;
  CounterSum count;
};

inline constexpr int kWholeLine = -1;

}  // namespace opvet::ascendc
