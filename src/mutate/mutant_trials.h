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

  Case c;
  std::set<std::string> reached;  // The mutants that alter one of its calls.
  std::uint64_t digest = 0;
  double seconds = 0;
  bool is_made = false;
  bool has_one_core = false;  // It ran on such a chip, so it is no row for a table.
  bool is_telling = true;     // It is tried however many cases have been before it.
};

// Tensors that one core cannot take in fewer than three passes.
inline constexpr double kLargeCaseBytes = 1 << 20;

struct Mutant {
  MutantSite site;
  const Witness* catcher = nullptr;
  Finding finding;       // The catcher's.
  std::size_t rows = 0;  // Of the table, that reach it.
  std::size_t made_cases = 0;
  bool has_met_large_case = false;
  bool has_met_several_passes = false;  // In a large case on one core.
  bool changes_rows = false;            // Some result differs, and is still accepted.
  bool changes_made_cases = false;

  bool has_catching_row() const { return catcher != nullptr && catcher->is_made && !catcher->has_one_core; }
  bool changes_results() const { return changes_rows || changes_made_cases; }
};

using Mutants = std::map<std::string, Mutant>;  // By name.

// Runs the witness with each mutant that it reaches and that nothing has caught yet.
void try_mutants(Worker& worker, const Witness& witness, Mutants& mutants);

}  // namespace opvet
