#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cases/tables/table.h"

namespace opvet {

// Makes a Table of the rows that a container holds, in order.
class TableBuilder {
 public:
  TableBuilder(std::string file, std::string sheet);

  static bool is_header(std::span<const std::string> cells);
  // Whether a row that starts with this text is to be left out.
  bool is_comment(std::string_view start) const;
  void add(TableRow row);
  std::string place(std::size_t line) const { return table_.place(line); }
  // Throws Error when no header was found.
  Table finish() &&;

 private:
  Table table_;
  TableRow widest_title_;
  bool takes_comments_ = false;
  std::size_t cells_ = 0;
  std::size_t bytes_ = 0;
};

Table read_csv(std::string_view text, TableBuilder builder);
Table read_workbook(const std::filesystem::path& file, const std::string& sheet,
                    std::vector<std::string>& warnings);

}  // namespace opvet
