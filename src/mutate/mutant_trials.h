#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "run/schedule/worker.h"

namespace opvet {

// A case that passes with no fault planted.
struct Witness {
  // From what the worker has just seen of it.
  Witness(Case passing, const WhiteBox::Seen& seen, double run_seconds);

  // Whether other cases can be made from it.
  bool can_vary() const;

  Case c;
  std::set<std::string> reached;  // The mutants that alter one of its calls.
  std::string kernel;             // Its dtype and tiling key.
  std::uint64_t digest = 0;
  double seconds = 0;
  bool is_made = false;
  bool is_telling = true;  // It is tried however many cases have been before it.
};

inline constexpr std::size_t kCasesToShow = 20;
// Tensors that one core cannot take in fewer than three passes.
inline constexpr double kLargeCaseBytes = 1 << 20;

struct Mutant {
  MutantSite site;
  bool only_adds_lanes = false;    // A length grows.
  bool depends_on_values = true;   // The simulator finds a missing wait, or lanes too many, on any values.
  bool needs_largest_case = true;  // Buffers hold whole blocks, so rounding up to one overruns none.
  const Witness* catcher = nullptr;
  Finding finding;       // The catcher's.
  std::size_t rows = 0;  // Of the table, that reach it.
  std::size_t made_cases = 0;
  std::vector<std::string> pursued_in;  // The kernel of each pursuit.
  bool has_had_whole_pursuit = false;   // One that had sizes to vary, and time enough.
  bool has_met_large_case = false;
  // One with several passes on each core, or else the largest that reaches it.
  bool has_met_largest_case = false;
  bool changes_rows = false;  // Some result differs, and is still accepted.
  bool changes_made_cases = false;

  bool has_catching_row() const { return catcher != nullptr && catcher->is_made; }
  bool changes_results() const { return changes_rows || changes_made_cases; }
  // Lanes that are added are seldom used. Any other change that shows nothing has more likely not met its
  // case.
  std::size_t cases_needed() const { return only_adds_lanes ? kCasesToShow / 4 : kCasesToShow; }
  bool is_equivalent() const {
    return catcher == nullptr && !changes_results() && made_cases >= cases_needed() &&
           has_had_whole_pursuit && (!needs_largest_case || has_met_largest_case);
  }
};

using Mutants = std::map<std::string, Mutant>;  // By name.

// Runs the witness with each mutant that it reaches and that nothing has caught yet.
void try_mutants(Worker& worker, const Witness& witness, Mutants& mutants);

}  // namespace opvet
