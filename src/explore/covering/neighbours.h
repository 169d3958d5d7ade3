#pragma once

#include "explore/laboratory.h"

namespace opvet {

enum class Kernels : std::uint8_t { own, any };

// The cases near one case of a simulated operator that run the same kernel: they have its dtypes and its
// tiling key. Only tiling is asked, so that looking for them compiles and runs nothing.
class Neighbours {
 public:
  // At first, dims that are equal move together.
  Neighbours(Worker& worker, const Case& c);

  // Finds by running small cases which sizes can move apart, and adds the options.
  void survey(double seconds);

  // Nothing if the operator refuses the point, or gives it to another kernel.
  std::optional<Case> case_at(const Point& point, int cores, Kernels kernels = Kernels::own) const;
  // Halves sizes, the largest first, until the work is at most `work` or the kernel would change.
  Point reduced(Point point, double work, int cores) const;

  Family family;

 private:
  Worker& worker_;
  std::string
      kernel_;  // Empty if the case cannot be bound, as when it is too large. Any kernel will do then.
};

}  // namespace opvet
