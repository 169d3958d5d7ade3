#pragma once

#include "judge/standard.h"

namespace opvet {

// The elements that `flushes_subnormals` and `finite_only` let differ. Runs the reference once for each of
// the two that is declared and that the inputs give cause for.
class Excuses {
 public:
  Excuses(const Subject& subject, const Contract& contract);

  Allowance added_to(Allowance allowed) const;

 private:
  Contract contract_;
  Grid grid_;
  Tensor actual_;
  Tensor expected_;
  Tensor on_flushed_inputs_;
  Tensor on_finite_inputs_;
};

bool has_nonfinite_input(const Evidence& evidence);

}  // namespace opvet
