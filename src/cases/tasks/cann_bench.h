#pragma once

#include <filesystem>
#include <vector>

#include "cases/tables/table.h"

namespace opvet::tasks {

// The cases of a cases.yaml, or of a cases.csv, that lies in a task's folder. Both throw Error.
std::vector<Case> cann_bench_cases(const std::filesystem::path& yaml_file, const ReadOptions& options);
std::vector<Case> cann_bench_cases(const Table& table, const ReadOptions& options);

// Whether an end of the range is NaN or infinite. The task then means a mixture, which its reference draws.
bool asks_for_mixture(const DataSpec& data);

}  // namespace opvet::tasks
