#pragma once

#include <cstdint>
#include <functional>

#include "explore/laboratory.h"

namespace opvet {

// When an operator is taken to offer broadcasting, and so fails for each broadcast that it gets wrong.
enum class Broadcasting : std::uint8_t {
  required,   // Always.
  customary,  // Once it gets one right, as with two like operands and a like result.
  unusual,    // Once it gets half of them right.
};

// Tries each option of a family alone, and marks those that are of no use.
struct OptionSurvey {
  void run();

  const Laboratory& laboratory;
  Family& family;  // The laboratory's own.
  const std::vector<std::string>& steps;
  Broadcasting broadcasting = Broadcasting::required;
  std::function<std::string()> next_name;
  std::function<bool()> is_over;
  std::function<void(const Point&, Attempt)> fail;
  std::vector<std::string>& declined;  // Gets what is not offered, each with the reason.
};

}  // namespace opvet
