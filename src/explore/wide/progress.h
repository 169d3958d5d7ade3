#pragma once

#include <unordered_map>

#include "explore/wide/scout.h"

namespace opvet {

inline constexpr double kWeightOfABranch = 2;

// Something that a case shows before its kernel runs, and how much it promises if no run has had it.
struct Sign {
  std::uint64_t hash = 0;
  double weight = 0;
};

// The key, the dtypes with it, the host's branches and comparisons, and the magnitude of each tiling field.
std::vector<Sign> signs_of(const Case& c, const Sighting& sighting);
std::uint64_t hash_of_outcome(std::uint64_t place, unsigned outcome);

// What the runs of one operator have reached so far, and what their kernels have left.
class Progress {
 public:
  // Of a case that has a record. Returns whether it is the first with a line, a key or a kernel's branch.
  bool add(const Coverage& coverage, std::uint64_t build);
  // The lines and branches that this build holds and no case has reached. Nothing if it has not run.
  std::optional<std::size_t> left_in(std::uint64_t build) const;
  bool has_lines_left() const;

 private:
  Features reached_;
  Coverage total_;
  std::unordered_map<std::uint64_t, Features> left_;  // By build.
};

}  // namespace opvet
