#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <map>
#include <pugixml.hpp>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "cases/literal/literal.h"
#include "cases/tables/table_builder.h"
#include "tensor/zip_file.h"

namespace opvet {
namespace {

// Workbooks from old Macs count days from 1904.
constexpr int kDaysTo1904 = 1462;

// Writers differ in their namespace prefixes.
bool is_named(std::string_view qualified, std::string_view name) {
  return qualified.substr(qualified.find(':') + 1) == name;
}

pugi::xml_node child(pugi::xml_node parent, std::string_view name) {
  return parent.find_child([name](pugi::xml_node node) { return is_named(node.name(), name); });
}

// The text of a string item, which is in one piece or in styled runs.
std::string item_text(pugi::xml_node item) {
  std::string text;
  for (const pugi::xml_node part : item.children()) {
    if (is_named(part.name(), "t")) text += part.child_value();
    if (is_named(part.name(), "r")) text += child(part, "t").child_value();
  }
  // Excel writes a carriage return, and an underscore that looks like an escape, as escapes.
  std::string plain;
  for (std::size_t at = 0; at < text.size();) {
    const std::string_view next = std::string_view(text).substr(at, 7);
    const bool escaped = next == "_x000D_" || next == "_x005F_";
    if (next != "_x000D_") plain += text[at];
    at += escaped ? next.size() : 1;
  }
  return plain;
}

// 0.10000000000000001 was typed as 0.1.
std::string number_text(std::string_view stored) {
  double number = 0;
  const auto parsed = std::from_chars(stored.data(), stored.data() + stored.size(), number);
  if (parsed.ec != std::errc() || stored.find_first_of(".eE") == std::string_view::npos)
    return std::string(stored);
  return fmt::format("{}", number);
}

// "AB12" gives 27.
std::size_t column_index(std::string_view reference) {
  std::size_t number = 0;
  for (const char letter : reference.substr(0, 4)) {
    if (letter >= 'A' && letter <= 'Z') number = number * 26 + (letter - 'A' + 1);
  }
  return number - 1;
}

// Outside its quotes, brackets and escapes, such a number format has the letter of a date's part.
bool shows_date(std::string_view code) {
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (std::string_view("ymdhsYMDHS").find(code[at]) != std::string_view::npos) return true;
    if (code[at] == '"' || code[at] == '[') {
      at = std::min(code.find(code[at] == '[' ? ']' : '"', at + 1), code.size());
    } else if (code[at] == '\\' || code[at] == '_' || code[at] == '*') {
      ++at;
    }
  }
  return false;
}

// The cell styles, by number, that show a date or a time. The cell itself holds only a count of days.
std::set<std::size_t> date_styles(pugi::xml_node styles) {
  std::map<int, bool> is_date;
  for (const auto& [first, last] : {std::pair{14, 22}, {27, 36}, {45, 47}, {50, 58}}) {
    for (int built_in = first; built_in <= last; ++built_in) is_date[built_in] = true;
  }
  for (const pugi::xml_node format : child(styles, "numFmts").children())
    is_date[format.attribute("numFmtId").as_int()] = shows_date(format.attribute("formatCode").value());
  std::set<std::size_t> found;
  std::size_t number = 0;
  for (const pugi::xml_node style : child(styles, "cellXfs").children()) {
    if (is_date[style.attribute("numFmtId").as_int()]) found.insert(number);
    ++number;
  }
  return found;
}

std::string date_text(double days) {
  namespace chrono = std::chrono;
  constexpr double kLastDay = 2'958'465;
  const chrono::year_month_day date = chrono::sys_days(chrono::year(1899) / 12 / 30) +
                                      chrono::days(static_cast<int>(std::fmin(std::fmax(days, 0), kLastDay)));
  return fmt::format("{}-{:02}-{:02}", int{date.year()}, unsigned{date.month()}, unsigned{date.day()});
}

// A cell that is merged over several rows is stored in the first, and stands for all of them.
class MergedCells {
 public:
  explicit MergedCells(pugi::xml_node merges) {
    for (const pugi::xml_node merge : merges.children()) {
      const std::vector<std::string> corners = split(merge.attribute("ref").value(), ':');
      if (corners.size() == 2)
        last_lines_[{line_of(corners[0]), column_index(corners[0])}] = line_of(corners[1]);
    }
  }

  // Takes the rows in order.
  void fill(TableRow& row) {
    if (row.cells.empty() || last_lines_.empty()) return;
    std::erase_if(open_, [&row](const auto& entry) { return entry.second.last_line < row.line; });
    for (std::size_t column = 0; column < row.cells.size(); ++column) {
      if (const auto merge = last_lines_.find({row.line, column}); merge != last_lines_.end())
        open_[column] = {merge->second, row.cells[column]};
    }
    for (const auto& [column, merge] : open_) {
      row.cells.resize(std::max(row.cells.size(), column + 1));
      row.cells[column] = merge.text;
    }
  }

 private:
  struct Open {
    std::size_t last_line;
    std::string text;
  };

  // "AB12" gives 12.
  static std::size_t line_of(const std::string& reference) {
    return std::strtoull(reference.c_str() + (reference.find_last_not_of("0123456789") + 1), nullptr, 10);
  }

  std::map<std::pair<std::size_t, std::size_t>, std::size_t> last_lines_;  // By first line and column.
  std::map<std::size_t, Open> open_;                                       // By column.
};

class Workbook {
 public:
  explicit Workbook(const std::filesystem::path& file)
      : file_(file.string()), archive_(file, kMaxCaseFileBytes) {
    const pugi::xml_document relations = part("xl/_rels/workbook.xml.rels");
    const pugi::xml_document book = part("xl/workbook.xml");
    if (child(book.document_element(), "workbookPr").attribute("date1904").as_bool())
      first_day_ = kDaysTo1904;
    const auto member = [](pugi::xml_node relation) {
      const std::string target = relation.attribute("Target").value();
      return target.starts_with('/') ? target.substr(1) : "xl/" + target;
    };
    for (const pugi::xml_node sheet : child(book.document_element(), "sheets").children()) {
      const char* id =
          sheet.find_attribute([](pugi::xml_attribute key) { return is_named(key.name(), "id"); }).value();
      sheet_names_.emplace_back(sheet.attribute("name").value());
      sheet_members_.push_back(member(relations.document_element().find_child_by_attribute("Id", id)));
    }
    for (const pugi::xml_node relation : relations.document_element().children()) {
      const std::string_view type = relation.attribute("Type").value();
      if (type.ends_with("/styles")) date_styles_ = date_styles(part(member(relation)).document_element());
      if (!type.ends_with("/sharedStrings")) continue;
      const pugi::xml_document strings = part(member(relation));
      for (const pugi::xml_node item : strings.document_element().children())
        strings_.push_back(item_text(item));
    }
  }

  const std::vector<std::string>& sheet_names() const { return sheet_names_; }

  Table table(const std::string& name) {
    const std::size_t index =
        name.empty() ? 0 : std::find(sheet_names_.begin(), sheet_names_.end(), name) - sheet_names_.begin();
    if (index >= sheet_names_.size()) {
      throw Error("{}: no sheet '{}'; it has {}", file_, name, fmt::join(sheet_names_, ", "));
    }
    const pugi::xml_document sheet = part(sheet_members_[index]);
    TableBuilder builder(file_, name);
    MergedCells merged(child(sheet.document_element(), "mergeCells"));
    std::size_t line = 0;
    for (const pugi::xml_node row : child(sheet.document_element(), "sheetData").children()) {
      line = row.attribute("r").as_ullong(line + 1);
      TableRow texts{line, cells(row, builder.place(line))};
      merged.fill(texts);
      builder.add(std::move(texts));
    }
    try {
      return std::move(builder).finish();
    } catch (const Error& error) {
      if (sheet_names_.size() == 1) throw;
      throw Error("{} (--sheet picks one of {})", error.what(), fmt::join(sheet_names_, ", "));
    }
  }

 private:
  pugi::xml_document part(const std::string& member) {
    const std::string content = archive_.read(member);
    pugi::xml_document document;
    const pugi::xml_parse_result parsed = document.load_buffer(
        content.data(), content.size(), pugi::parse_default | pugi::parse_ws_pcdata_single);
    if (!parsed) throw Error("{}: {} is damaged: {}", file_, member, parsed.description());
    return document;
  }

  std::string cell_text(pugi::xml_node cell, const std::string& place) const {
    const std::string_view type = cell.attribute("t").value();
    const pugi::xml_node value = child(cell, "v");
    const std::string_view stored = value.child_value();
    if (type == "inlineStr") return item_text(child(cell, "is"));
    if (type == "str") return std::string(stored);
    if (stored.empty()) {
      if (child(cell, "f").empty()) return {};
      throw Error(
          "{}: the formula in {} has no saved value; open and save the workbook in a spreadsheet program",
          place, cell.attribute("r").value());
    }
    if (type == "b") return stored == "0" ? "False" : "True";
    if (type.empty() || type == "n") {
      const bool is_date = date_styles_.contains(cell.attribute("s").as_ullong());
      return is_date ? date_text(first_day_ + value.text().as_double()) : number_text(stored);
    }
    if (type != "s") return std::string(stored);
    const std::size_t index = value.text().as_ullong();
    if (index >= strings_.size()) throw Error("{}: the workbook is damaged: a cell's text is missing", place);
    return strings_[index];
  }

  std::vector<std::string> cells(pugi::xml_node row, const std::string& place) const {
    std::vector<std::string> texts;
    std::size_t next = 0;
    std::size_t bytes = 0;
    for (const pugi::xml_node cell : row.children()) {
      const std::string_view reference = cell.attribute("r").value();
      const std::size_t column = reference.empty() ? next : column_index(reference);
      next = column + 1;
      std::string text = cell_text(cell, place);
      if (text.empty()) continue;
      if (text.size() > kMaxCellBytes)
        throw Error("{}: a cell is past the limit of {}", place, byte_size_text(kMaxCellBytes));
      // Every cell of a row can refer to one long text.
      bytes += text.size();
      if (bytes > kMaxCaseFileBytes)
        throw Error("{}: it expands past the limit of {}", place, byte_size_text(kMaxCaseFileBytes));
      if (column >= kMaxColumns) throw Error("{}: past the limit of {} columns", place, kMaxColumns);
      texts.resize(std::max(texts.size(), next));
      texts[column] = std::move(text);
    }
    return texts;
  }

  std::string file_;
  Archive archive_;
  std::vector<std::string> sheet_names_;
  std::vector<std::string> sheet_members_;
  std::vector<std::string> strings_;
  std::set<std::size_t> date_styles_;
  int first_day_ = 0;
};

}  // namespace

Table read_workbook(const std::filesystem::path& file, const std::string& sheet,
                    std::vector<std::string>& warnings) {
  Workbook workbook(file);
  Table table = workbook.table(sheet);
  if (sheet.empty() && workbook.sheet_names().size() > 1) {
    warnings.push_back(fmt::format("{}: only the first sheet was read; --sheet picks one of {}",
                                   file.string(), fmt::join(workbook.sheet_names(), ", ")));
  }
  return table;
}

}  // namespace opvet
