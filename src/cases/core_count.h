#pragma once

#include <charconv>
#include <string>

#include "cases/case.h"

namespace opvet {

// A kernel row's own number of vector cores on the simulated chip.
inline constexpr const char* kCoresColumn = "sim_cores";
inline constexpr int kMostStatedCores = 1024;

// 0 where the row leaves it to the run. The reader has checked the cell.
inline int stated_cores(const Case& c) {
  const std::string_view cell = c.traits().node ? c.source.cell(kCoresColumn) : "";
  int cores = 0;
  std::from_chars(cell.data(), cell.data() + cell.size(), cores);
  return cores;
}

inline Case with_cores(Case c, int cores) {
  if (cores != stated_cores(c)) c.source.set(kCoresColumn, cores == 0 ? "" : std::to_string(cores));
  return c;
}

}  // namespace opvet
