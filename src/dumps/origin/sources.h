#pragma once

#include <map>
#include <string>
#include <vector>

#include "dumps/origin/blame.h"

namespace opvet::dumps {

// Finds what went into each call of one step: its inputs, what its forward call saved, the calls inside a
// module, and what other ranks put into a collective.
class SourceFinder {
 public:
  explicit SourceFinder(const std::vector<Comparison>& ranks);

  // `earlier` is the most noise that any tensor before the call had.
  Sources of(const Comparison& comparison, std::size_t pair, const ErrorLevels& earlier) const;

 private:
  std::map<std::string, Sources> collectives_;
  std::map<std::pair<const Comparison*, std::size_t>, std::size_t> module_backwards_;  // By forward call.
};

}  // namespace opvet::dumps
