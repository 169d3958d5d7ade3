#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cases/case_file.h"

namespace opvet {

// Of all that an archive or a workbook expands to. read_file holds a plain file to the same.
inline constexpr std::size_t kMaxCaseFileBytes = std::size_t{256} << 20;
inline constexpr std::size_t kMaxColumns = 1024;
inline constexpr std::size_t kMaxTableCells = 20'000'000;

struct TableRow {
  std::size_t line = 0;            // Where it starts, from 1.
  std::vector<std::string> cells;  // Trimmed. There may be fewer or more than there are columns.
};

// A header and its data rows, without titles, empty rows and (in a C API table) `#` comments.
struct Table {
  std::string file;
  std::string sheet;  // A sheet that was asked for by name, or a zip's member.
  char separator = ',';
  TableRow header;                                          // As written.
  std::shared_ptr<const std::vector<std::string>> columns;  // The header through column_name().
  std::vector<TableRow> rows;

  bool has(std::string_view column) const;
  // "cases.csv:12", "cases.xlsx (sheet):12"
  std::string place(std::size_t line) const;
  SourceRow source(std::size_t row) const;
};

// "Input Shapes" gives "input_shapes".
std::string column_name(std::string_view written);

// "1,5E-08" or "0,10%", as a spreadsheet saves a number where the comma is the decimal mark.
bool has_decimal_comma(std::string_view cell);

// A csv or a workbook gives one table, and a zip one for each csv in it. The header is the first row with one
// of the columns op_name, api_name, testcase_name, function and case_name. Throws Error.
std::vector<Table> read_tables(const std::filesystem::path& file, const ReadOptions& options,
                               std::vector<std::string>& warnings);

// CSV whose header is `columns` and then any others that the rows have. A cell that a spreadsheet would take
// for a formula gets a space in front, which reading trims.
std::string rows_text(std::span<const SourceRow> rows, std::vector<std::string> columns);

}  // namespace opvet
