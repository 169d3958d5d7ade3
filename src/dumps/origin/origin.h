#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dumps/origin/blame.h"

namespace opvet::dumps {

// A call that is wrong for reasons of its own.
struct Fault {
  std::size_t pair = kNone;  // The call that is named.
  std::size_t seen_at =
      kNone;                  // The call whose rows show it: the same, unless the dump lacks what went wrong.
  std::vector<Blame> blames;  // Rows of `seen_at`: inputs or outputs.
  bool origin = false;
};

// What the origin rule says about one rank.
struct RankFaults {
  std::vector<Fault> faults;         // In order.
  std::vector<double> explained;     // For each call, the relative error that its sources account for.
  std::vector<bool> unjudged;        // Its sources are too far apart for its outputs to be judged.
  std::size_t tainted_from = kNone;  // From this call on, differences come from `tainted_by`.
  std::string tainted_by;
  ErrorLevels harmless;              // The most noise before that.
  std::vector<std::size_t> drifted;  // Calls with inputs that moved apart between steps, to no effect yet.
};

// Takes a run's steps in order, and finds the one call where it first goes wrong.
class OriginFinder {
 public:
  std::vector<RankFaults> judge_step(const std::vector<Comparison>& ranks);

 private:
  ErrorLevels earlier_;  // In the steps so far.
  bool first_step_ = true;
  std::string origin_;
};

// Whether a row after a fault is further off than anything before it.
bool inherits(const Comparison& comparison, const CallPair& pair, const Row& row,
              const ErrorLevels& harmless);

}  // namespace opvet::dumps
