#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "record/coverage.h"

namespace opvet {

// The first two integers that met at one comparison in an operator's code.
struct ComparedValues {
  static constexpr unsigned kEveryOutcome = 0b111;

  std::int64_t left = 0;
  std::int64_t right = 0;
  unsigned outcomes = 0;  // A bit each for less, equal and greater, over all that met there.
};

// A fault that the simulator can plant in the calls of one line.
struct MutantSite {
  std::string change;  // "DataCopy has a length of one less"
  std::string site;    // "add.h:42"
  std::string path;
  int line = 0;
  std::int64_t most_on_a_core = 0;  // How many calls in a row it would alter.
};

// What tiling tells the kernel.
struct ChosenTiling {
  std::uint64_t key = 0;
  std::uint32_t cores = 0;
  std::vector<unsigned char> data;
};

enum class Debugger : std::uint8_t { none, at_finding, at_entry };

// The view into a simulated operator: what a worker asks of its next cases, and what the last one showed.
struct WhiteBox {
  struct Seen {
    Coverage coverage;
    std::optional<ChosenTiling> tiling;
    bool host_failed = false;                             // Inference or tiling crashed, which is no refusal.
    std::map<std::uint64_t, ComparedValues> comparisons;  // By place in the code.
    std::map<std::string, MutantSite> mutants;            // By name.
    std::uint64_t digest = 0;  // Of every launch's results, while mutants are at work.
  };

  bool lists_mutants = false;
  std::set<std::string> planted;
  double limit_seconds = 0;  // For a launch, where that is to be less than the run's.
  Debugger debugger = Debugger::none;
  Seen seen;
};

}  // namespace opvet
