#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "explore/laboratory.h"

namespace opvet {

// Keeps made cases within what an interpreter can run in a fraction of a second. It goes by the interpreter's
// count of operations, so the same seed gives the same cases. An operator that no interpreter runs is left
// alone.
class Pace {
 public:
  explicit Pace(const Laboratory& laboratory) : laboratory_(laboratory) {}

  // Runs the point, with its other sizes lowered where it would be slow. Nothing if `aimed` is itself too
  // long.
  std::optional<Attempt> run(Point& point, std::optional<std::size_t> aimed, const std::string& name);
  // A warning for each axis that was cut short since the last call.
  void add_warnings(Record& record);

 private:
  std::optional<Attempt> run_if_quick(const Point& point, const std::string& name,
                                      std::int64_t factor = 1) const;
  std::int64_t steps_at(const Point& point) const;
  bool is_costly(std::size_t size);
  bool lighten(Point& point, std::optional<std::size_t> aimed, std::int64_t least);

  const Laboratory& laboratory_;
  std::map<std::size_t, bool> costly_;  // Whether the interpreter's work grows with the size.
  std::map<std::size_t, std::int64_t> untold_;
};

}  // namespace opvet
