#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "explore/covering/features.h"
#include "inputs/random.h"

namespace opvet {

// A little, a lot, or to a whole number of registers. It may become negative.
void change_a_size(Random& random, Point& point);

// Steers the search through one operator. It keeps each point that reaches something new, and varies those,
// mostly towards the other outcome of a comparison that has had only one.
class Steering {
 public:
  explicit Steering(Worker& worker);

  // Takes in what the worker's last case showed. Returns whether any of it is new.
  bool learn();
  // The next points are another family's.
  void leave_family();
  // Nothing when it is the schedule's turn. May add values to the family's knobs.
  std::optional<Point> next(Family& family, const std::vector<std::string>& steps);
  // Follows the run of each point, whoever chose it.
  void note(const Point& point, const Attempt& attempt);

  // A failure at a line that has failed before would only use up the search.
  bool is_worth_shrinking(const Attempt& failure);
  // Whether a row fails as an earlier row did. A table may have dozens of those, and each shrinking is slow.
  bool repeats_failure(const Attempt& row);

  bool wants_faults = true;
  // Told of each noted case while the worker still has what that showed.
  std::function<void(const Attempt&, bool is_new)> observer;

 private:
  struct Kept {
    Point point;
    Features features;
    std::map<std::uint64_t, ComparedValues> comparisons;
  };

  void plan_first_points(const Family& family);
  Features seen_features() const;
  const Kept& draw_parent();
  Point varied(Family& family, const std::vector<std::string>& steps);
  void aim_at_comparison(Family& family, const Kept& parent, Point& point);
  bool can_afford(const Family& family, const Point& point);

  const WhiteBox::Seen& seen_;
  Random random_;
  std::map<std::uint64_t, std::size_t> reachers_;  // How many cases have had each feature.
  std::set<std::pair<FindingKind, std::string>> failed_sites_;
  std::set<std::pair<FindingKind, std::string>> failed_rows_;
  double seconds_per_element_ = 0;              // The least so far, since a case may have waited for a build.
  std::map<std::uint64_t, unsigned> outcomes_;  // Of each comparison so far.
  double credit_;                               // In elements. Large cases take a share of the search.
  double too_many_elements_ = INFINITY;         // Work may grow much faster than they do.
  std::size_t turn_ = 0;
  bool has_planned_ = false;
  std::deque<Point> due_;
  std::vector<Kept> kept_;
};

}  // namespace opvet
