#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

#include "cases/case_file.h"

namespace opvet {

// Of one file, after --expand-ranges.
inline constexpr std::size_t kMaxJsonCases = 1'000'000;

struct JsonSpan {
  std::string_view text;
  std::size_t line = 0;
};

// The members of the top-level array, or of the top-level object's "cases". They are only delimited here, so
// that a mistake inside one costs that case alone. Throws Error, which starts with `name` and a line.
std::vector<JsonSpan> split_json_cases(std::string_view text, std::string_view name);

// White-box and ATK cases. Throws Error.
std::unique_ptr<CaseFile> open_json_file(const std::filesystem::path& file, const ReadOptions& options);

}  // namespace opvet
