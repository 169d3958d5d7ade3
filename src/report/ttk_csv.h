#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "report/report.h"

namespace opvet {

struct TtkCsv {
  std::string mode;  // "kernel", "geir", "aclnn" or "e2e".
  std::filesystem::path file;
  bool append = false;
  bool allow_unchecked = false;
  bool validate_only = false;       // The four columns of `--validate`.
  std::vector<std::string> titles;  // Only these columns; empty for all.
  std::string soc;
  std::vector<std::string> builds = {"dyn"};  // kernel: which of dyn, cst and bin were asked for.
  std::size_t variants = 1;                   // Records that make one row.
  std::vector<std::string> input_columns;
  // The cells of the row that a record came from, by column.
  std::function<std::map<std::string, std::string>(const Record&)> input_cells;
};

// Empties an earlier result file, unless it is to be appended to. Throws Error for any other file.
void withdraw_ttk_results(const TtkCsv& options);

// TTK's result file. Throws Error, also when it is to be appended to and has other columns.
std::unique_ptr<Report> make_ttk_csv_report(TtkCsv options);

// Where TTK writes the results of this table when no flag says.
std::filesystem::path default_ttk_result_path(const std::filesystem::path& table, const std::string& sheet);

}  // namespace opvet
