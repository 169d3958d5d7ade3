#pragma once

#include <functional>

#include "explore/laboratory.h"

namespace opvet {

// Tries each option of a family alone, and marks those that are of no use.
struct OptionSurvey {
  void run();

  const Laboratory& laboratory;
  Family& family;  // The laboratory's own.
  const std::vector<std::string>& steps;
  // An operator that gets most broadcasts wrong is taken not to offer any.
  bool broadcasting_is_optional = false;
  std::function<std::string()> next_name;
  std::function<bool()> is_over;
  std::function<void(const Point&, Attempt)> fail;
  std::vector<std::string>& declined;  // Gets what is not offered, each with the reason.
};

}  // namespace opvet
