#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "cases/tables/table.h"

namespace opvet {

// Of one table, once every cell that lists several values has been multiplied out.
inline constexpr std::size_t kMaxApiCases = 1'000'000;

// Keys of Case::options: the `api` column, and a mark on rows from ops-blas's or ops-sparse's own tests.
inline constexpr std::string_view kApiOption = "api";
inline constexpr std::string_view kForeignTableOption = "foreign_table";

bool is_api_table(const Table& table);
// Throws Error.
std::unique_ptr<CaseFile> open_api_table(Table table);
std::string api_table_text(std::span<const Case> cases);

}  // namespace opvet
