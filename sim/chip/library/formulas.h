#pragma once

#include <cstdint>
#include <limits>

#include "opvet/chip_library.h"

namespace opvet::sim {

using Whole = __int128_t;  // Holds every signed and unsigned element.

struct Formula {
  int sources;
  double (*real)(double, double, double);
  Whole (*whole)(Whole, Whole, Whole) = nullptr;  // Null if it does not take integers.
  // Beyond this size of argument, the vendor does not promise a result.
  double largest_argument = std::numeric_limits<double>::infinity();
  bool works_in_place = false;
};

Formula formula_of(Function function);

}  // namespace opvet::sim
