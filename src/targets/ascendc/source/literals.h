#pragma once

#include <set>
#include <string>
#include <string_view>

namespace opvet::ascendc {

// The literals in C++ or Python source that could be a case's values.
struct Literals {
  // Leaves out `//` comments.
  void read(std::string_view source);

  std::set<std::string> words;  // Strings of a few letters, digits and underscores.
  std::set<double> reals;       // Numbers with a point or an exponent, without their signs.
};

}  // namespace opvet::ascendc
