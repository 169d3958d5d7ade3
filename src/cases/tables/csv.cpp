#include <csv.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "cases/tables/table_builder.h"

namespace opvet {
namespace {

// Removes the first line from `text` and returns it, without its ending.
std::string_view take_line(std::string_view& text) {
  const std::size_t length =
      std::ranges::find_if(text, [](char letter) { return letter == '\n' || letter == '\r'; }) - text.begin();
  const std::string_view line = text.substr(0, length);
  text.remove_prefix(length);
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  return line;
}

// libcsv, fed a line at a time so that rows have line numbers.
class RowParser {
 public:
  explicit RowParser(char separator) {
    csv_init(&parser_, 0);
    csv_set_delim(&parser_, separator);
  }
  ~RowParser() { csv_free(&parser_); }
  RowParser(const RowParser&) = delete;
  RowParser& operator=(const RowParser&) = delete;

  // False for a stray quote in a row of several lines: it began with a quote that was never closed, and
  // would swallow the rows after it.
  bool feed(std::string_view line) {
    csv_set_opts(&parser_, CSV_REPALL_NL | (open_ ? CSV_STRICT : 0));
    csv_set_blk_size(&parser_, csv_get_buffer_size(&parser_) + 128);
    open_ = true;
    return parse(line) && parse("\n");
  }
  bool inside_quotes() const { return open_; }
  std::vector<std::string> take_cells() { return std::exchange(cells_, {}); }

 private:
  bool parse(std::string_view text) {
    const auto on_cell = [](void* start, std::size_t size, void* self) {
      auto& cells = static_cast<RowParser*>(self)->cells_;
      if (cells.size() > kMaxColumns && size == 0) return;
      if (cells.size() > kMaxColumns) cells.pop_back();
      cells.emplace_back(size == 0 ? "" : static_cast<const char*>(start), size);
    };
    const auto on_row = [](int, void* self) { static_cast<RowParser*>(self)->open_ = false; };
    return csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) == text.size();
  }

  csv_parser parser_{};
  std::vector<std::string> cells_;
  bool open_ = false;
};

// The one that splits a header off the first line that has one.
char find_separator(std::string_view text) {
  constexpr int kMostTitleLines = 1000;
  for (int number = 0; number < kMostTitleLines && !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    std::pair<std::size_t, char> best;
    for (const char separator : {',', ';', '\t', '|'}) {
      RowParser parser(separator);
      parser.feed(line);
      const std::vector<std::string> cells = parser.take_cells();
      if (cells.size() > best.first && TableBuilder::is_header(cells)) best = {cells.size(), separator};
    }
    if (best.first > 0) return best.second;
  }
  return ',';
}

std::string table_line(std::span<const std::string> cells) {
  std::string line;
  for (const std::string& cell : cells) {
    if (&cell != cells.data()) line += ',';
    const bool number = cell.find_first_not_of("+-.0123456789e") == std::string::npos;
    const bool formula = !number && cell.find_first_of("=+-@") == 0;
    if (!formula && cell.find_first_of(",\"\r\n") == std::string::npos) {
      line += cell;
      continue;
    }
    const std::string text = formula ? " " + cell : cell;
    std::string quoted(csv_write(nullptr, 0, text.data(), text.size()), '\0');
    csv_write(quoted.data(), quoted.size(), text.data(), text.size());
    line += quoted;
  }
  return line + "\n";
}

}  // namespace

Table read_csv(std::string_view text, TableBuilder builder) {
  const char separator = find_separator(text);
  RowParser parser(separator);
  std::size_t row_start = 0;
  bool well_formed = true;
  for (std::size_t number = 1; well_formed && !text.empty(); ++number) {
    const std::string_view line = take_line(text);
    if (!parser.inside_quotes()) {
      if (builder.is_comment(line)) continue;
      row_start = number;
    }
    well_formed = parser.feed(line);
    if (!parser.inside_quotes()) builder.add({row_start, parser.take_cells()});
  }
  if (!well_formed || parser.inside_quotes()) {
    throw Error("{}: a quote (\") opened in this row is not closed", builder.place(row_start));
  }
  Table table = std::move(builder).finish();
  table.separator = separator;
  return table;
}

std::string rows_text(std::span<const SourceRow> rows, std::vector<std::string> columns) {
  for (const SourceRow& row : rows) {
    for (const std::string& column : *row.columns) {
      if (std::ranges::count(columns, column) == 0) columns.push_back(column);
    }
  }
  std::string text = table_line(columns);
  std::vector<std::string> cells(columns.size());
  for (const SourceRow& row : rows) {
    for (std::size_t index = 0; index < columns.size(); ++index) cells[index] = row.cell(columns[index]);
    text += table_line(cells);
  }
  return text;
}

}  // namespace opvet
