#pragma once

#include <string>
#include <vector>

#include "explore/laboratory.h"

namespace opvet {

// One distinct failure of a family.
struct Fault {
  Attempt found;     // The first case that showed it.
  Attempt smallest;  // The one to rerun.
  Point point;       // Of `smallest`.
  std::size_t duplicates = 0;
  std::vector<std::size_t> refused_sizes;  // Of a refusal: the sizes that cause it alone.
};

// Confirms and shrinks each failure, or folds it into one that is known.
class Faults {
 public:
  // `steps` are the probe steps that the run allows.
  Faults(const Laboratory& laboratory, std::vector<std::string> steps);

  void add(Point point, Attempt attempt);
  // More cases would show nothing new, or take too long.
  bool enough() const;
  // The distinct faults. Only they keep their saved tensors.
  std::vector<Fault> take();

  std::vector<Fault> distinct;

 private:
  void shrink_or_fold(Point& point, Attempt& attempt);
  bool allows(const std::string& step) const;
  bool confirm(Point& point, Attempt& attempt) const;
  Fault* known(const Point& point, const Attempt& attempt);

  const Laboratory& laboratory_;
  std::vector<std::string> steps_;
  std::vector<std::string> saved_;  // Folders of tensors.
  std::size_t failures_ = 0;
  std::size_t shrunk_ = 0;
};

}  // namespace opvet
