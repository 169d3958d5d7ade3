#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "tensor/dtype.h"

namespace opvet {

// A tolerance that a case, plugin or description states for one output.
struct Tolerance {
  std::string standard;                      // Empty: only parameters were stated.
  std::map<std::string, double> parameters;  // rtol, atol, ptol, threshold, ... under TTK's names.
  std::string level;                         // cross_check's L0, L1 or L2; single_bm's type.

  bool stated() const { return !standard.empty() || !parameters.empty(); }
};

// What an operator's author declares about its numbers. Each member is one word of a `contract` cell, plugin
// attribute or description key, as in "intermediates=float16, any_tie_order".
struct Contract {
  std::optional<DType> intermediates;  // The precision of the values it keeps on the way.
  std::optional<DType> accumulator;    // The precision of its running sums.
  std::optional<double> ulps;          // The accuracy of its approximations, in ULPs of the output.
  bool exact = false;                  // It only copies, selects or rounds.
  bool any_tie_order = false;
  bool flushes_subnormals = false;
  bool any_zero_sign = false;
  bool finite_only = false;       // NaN and infinity are outside its domain.
  bool nondeterministic = false;  // Repeated calls may differ within the allowed error.
  bool refuses_layouts = false;   // It may decline an unusual layout with an error.
  bool in_place = false;          // Its output may be the memory of an input.
  bool random = false;
  std::set<std::string> updates;  // The inputs that it changes by design: positions, or names in lower case.

  // Adds what `other` declares.
  void merge(const Contract& other);
};

// Throws Error with the nearest valid word.
Contract parse_contract(std::string_view words);
std::string contract_text(const Contract& contract);

}  // namespace opvet
