#include "cases/tables/table.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/text.h"
#include "cases/tables/encoding.h"
#include "cases/tables/table_builder.h"
#include "tensor/zip_file.h"

namespace opvet {
namespace {

std::vector<Table> read_zipped_tables(const std::filesystem::path& file, const std::string& encoding,
                                      std::vector<std::string>& warnings) {
  Archive archive(file, kMaxCaseFileBytes);
  std::vector<Table> tables;
  for (const std::string& member : archive.members()) {
    if (member.ends_with('/') || member.starts_with("__MACOSX/")) continue;
    if (!to_lower(member).ends_with(".csv")) {
      warnings.push_back(fmt::format("{}: {} is not a .csv, and was left out", file.string(), member));
      continue;
    }
    const std::string text =
        decode_text(archive.read(member), encoding, fmt::format("{} ({})", file.string(), member));
    tables.push_back(read_csv(text, {file.string(), member}));
  }
  if (tables.empty()) throw Error("{}: it holds no .csv file", file.string());
  return tables;
}

}  // namespace

bool Table::has(std::string_view column) const {
  return std::find(columns->begin(), columns->end(), column) != columns->end();
}

std::string Table::place(std::size_t line) const { return SourceRow{file, sheet, line}.place(); }

SourceRow Table::source(std::size_t row) const {
  return {file, sheet, rows[row].line, row, columns, rows[row].cells};
}

std::string column_name(std::string_view written) {
  std::string name;
  for (const char letter : to_lower(trim(written))) {
    const bool gap = letter == ' ' || letter == '-' || letter == '_' || letter == '\n';
    if (!gap || !name.ends_with('_')) name += gap ? '_' : letter;
  }
  return name;
}

bool has_decimal_comma(std::string_view cell) {
  if (cell.ends_with('%')) cell = cell.substr(0, cell.find_last_of("0123456789") + 1);
  return std::count(cell.begin(), cell.end(), ',') == 1 && !cell.ends_with(',') &&
         cell.find_first_not_of("0123456789,eE+-") == std::string_view::npos &&
         cell.find_first_of("eE") > cell.find(',');
}

std::vector<Table> read_tables(const std::filesystem::path& file, const ReadOptions& options,
                               std::vector<std::string>& warnings) {
  const std::string extension = to_lower(file.extension().string());
  constexpr std::array kOtherWorkbooks = {".xls", ".xlsb", ".ods", ".fods", ".et", ".numbers"};
  if (std::ranges::count(kOtherWorkbooks, extension) > 0) {
    throw Error("{}: {} files are not read; save it as .xlsx or .csv", file.string(), extension);
  }
  if (extension == ".zip") return read_zipped_tables(file, options.encoding, warnings);
  std::vector<Table> tables;
  if (extension == ".xlsx" || extension == ".xlsm") {
    tables.push_back(read_workbook(file, options.sheet, warnings));
  } else {
    tables.push_back(read_csv(read_case_text(file, options.encoding), {file.string(), ""}));
  }
  return tables;
}

}  // namespace opvet
