#pragma once

#include <filesystem>
#include <string>

#include "record/coverage.h"

// A run's coverage, for each of the reports.
namespace opvet {

// coverage.info, in lcov's format. Throws Error.
void write_lcov(const std::filesystem::path& folder, const Coverage& coverage);
// A few lines for each operator.
std::string coverage_summary(const Coverage& coverage);
// The JSON that coverage.js draws, with the text of each file that has not changed since the run.
std::string coverage_page_data(const Coverage& coverage);

}  // namespace opvet
