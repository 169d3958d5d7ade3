#pragma once

#include "run/schedule/worker.h"

namespace opvet {

// The row that shows what this one's inputs are like: one of the same operator, shapes and dtypes whose
// inputs come from files. Null when there is none.
const Case* example_for(const Case& row, const std::vector<const Case*>& with_files);

struct Adoption {
  bool changed_row = false;
  std::vector<std::size_t> plain_integers;  // The inputs of which the example shows no more than a span.
};

// Gives a bound row the structures that the example's values have.
Adoption adopt_structures(Worker& worker, const Case& example, Case& row);
// The same for offsets and lengths that the row spells out in attributes, which then go. Returns whether the
// row changed.
bool free_spelt_out_inputs(Worker& worker, Case& row);

}  // namespace opvet
