#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cases/case.h"

namespace opvet::ttk {

// The columns that a kernel or geir table may have, or else an aclnn or e2e table.
const std::vector<std::string>& known_columns(bool kernel);
// A column that old tables carry and that has no bearing on a run.
bool is_ignored_column(std::string_view column);
// Today's name for a column.
std::string_view modern_column(std::string_view column);

// Rewrites what old tables say in another way: constant inputs that only `dyn_inputs` lists, and tensor lists
// given as counts over flat columns. Throws RowProblem.
void modernize(SourceRow& source, bool kernel);

}  // namespace opvet::ttk
