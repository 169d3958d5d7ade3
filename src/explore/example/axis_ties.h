// Inputs with one value for each index along an operator's axis, as a scale of [8, 1] has for [8, 32] and
// `dim=0`. Their shapes are valid only for that axis.
#pragma once

#include <string>
#include <vector>

#include "explore/family.h"

namespace opvet {

struct AxisTie {
  std::size_t input;
  std::size_t whole;      // The input whose axis it lies along.
  std::string attribute;  // Names that axis.
};

std::vector<AxisTie> axis_ties(const Case& row);

// Has the tied inputs follow where the knobs change the axis or the rank.
void keep_axis_ties(const Case& row, std::vector<Knob>& knobs);

}  // namespace opvet
