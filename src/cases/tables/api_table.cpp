#include "cases/tables/api_table.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "cases/literal/literal.h"
#include "cases/ttk/row.h"

namespace opvet {
namespace {

enum class Use : std::uint8_t {
  parameter,
  function,
  name,
  expect,
  seed,
  api,
  probe,
  contract,
  standard,
  tolerance,
  note,
  unused
};

constexpr std::array<std::pair<std::string_view, Use>, 30> kColumns = {{
    {"function", Use::function},
    {"name", Use::name},
    {"case_name", Use::name},
    {"case_id", Use::name},
    {"testcase_name", Use::name},
    {"expect", Use::expect},
    {"expect_result", Use::expect},
    {"expect_status", Use::expect},
    {"expected_status", Use::expect},
    {"data_seed", Use::seed},
    {"seed", Use::seed},
    {"random_seed", Use::seed},
    {"api", Use::api},
    {"probe", Use::probe},
    {"contract", Use::contract},
    {"standard", Use::standard},
    {"rtol", Use::tolerance},
    {"atol", Use::tolerance},
    {"", Use::note},
    {"description", Use::note},
    {"note", Use::note},
    {"notes", Use::note},
    {"comment", Use::note},
    {"remark", Use::note},
    {"remarks", Use::note},
    {"level", Use::note},
    {"mere_threshold", Use::unused},
    {"mare_multiplier", Use::unused},
    {"abs_threshold", Use::unused},
    {"verify_mode", Use::unused},
}};

Use use_of(std::string_view column) {
  const auto* found = std::ranges::find(kColumns, column, &std::pair<std::string_view, Use>::first);
  return found == kColumns.end() ? Use::parameter : found->second;
}

// The values that a cell lists: `a|b`, `[a, b]`, or integers `1..8`. A range is not written out.
class Alternatives {
 public:
  explicit Alternatives(std::string_view cell) {
    const bool bracketed = cell.starts_with('[') && cell.ends_with(']');
    for (std::string& text : bracketed ? split(cell.substr(1, cell.size() - 2), ',') : split(cell, '|')) {
      const std::size_t dots = std::min(text.find(".."), text.size());
      const auto first = parse_number<std::int64_t>(trim(std::string_view(text).substr(0, dots)));
      const auto last = dots < text.size()
                            ? parse_number<std::int64_t>(trim(std::string_view(text).substr(dots + 2)))
                            : std::nullopt;
      const bool is_range = first && last && *first <= *last;
      const std::size_t count =
          is_range ? std::min<std::uint64_t>(static_cast<std::uint64_t>(*last) - *first, kMaxApiCases) + 1
                   : 1;
      pieces_.push_back({is_range ? "" : std::move(text), first.value_or(0), size_});
      size_ += count;
    }
  }

  std::size_t size() const { return std::max<std::size_t>(size_, 1); }
  std::string at(std::size_t index) const {
    if (pieces_.empty()) return {};
    const Piece& piece = *(std::ranges::upper_bound(pieces_, index, {}, &Piece::start) - 1);
    return piece.text.empty() ? std::to_string(piece.first + static_cast<std::int64_t>(index - piece.start))
                              : piece.text;
  }

 private:
  struct Piece {
    std::string text;  // Empty for a range.
    std::int64_t first;
    std::size_t start;
  };
  std::vector<Piece> pieces_;
  std::size_t size_ = 0;
};

Value parameter_value(const std::string& text) {
  const std::string word = to_lower(text);
  if (word == "true" || word == "false") return Value::boolean(word == "true");
  if (word == "nan" || word == "inf" || word == "-inf") return parse_literal(word);
  if (const auto number = parse_number<std::int64_t>(text)) return Value::integer(*number);
  if (text.find_first_of("+-.0123456789('\"") != 0 && !text.starts_with("\u2212")) return Value::text(text);
  if (text[0] == '(' && text.find_first_not_of("()0123456789.") == std::string::npos)
    throw Error("'{}' is ambiguous: spreadsheets write a negative number so; leave the brackets out", text);
  if (const std::vector<std::string> parts = split(text, ';'); parts.size() > 1) {
    std::vector<Value> items;
    items.reserve(parts.size());
    for (const std::string& part : parts) items.push_back(parse_literal(part));
    if (items.size() > 2) return Value::sequence(Value::Kind::tuple, std::move(items));
    return Value::complex(static_cast<double>(items[0].as_number()),
                          static_cast<double>(items[1].as_number()));
  }
  if (text[0] != '(' && text.find(',') != std::string::npos) {
    throw Error("'{}' is ambiguous: write decimals with a point, and several values as 1|2", text);
  }
  try {
    return parse_literal(text);
  } catch (const Error& error) {
    // The end of an enum's name, such as 32F.
    if (word.find_first_not_of("0123456789abcdefghijklmnopqrstuvwxyz_") == std::string::npos)
      return Value::text(text);
    throw Error("'{}' is not a number: {}", excerpt(text), error.what());
  }
}

// Spreadsheets separate cells by semicolons where the comma is the decimal mark. "1,000" stays as it is, and
// is refused: it may be a thousand. So may "1.000".
std::string with_decimal_points(std::string text) {
  if (text.ends_with(".000") && text != "0.000")
    throw Error("'{}' is ambiguous where semicolons separate the cells: leave out the point", text);
  const auto is_plain = [](const std::string& part) {
    return part.find(',') == std::string::npos ||
           (has_decimal_comma(part) && (!part.ends_with(",000") || part == "0,000"));
  };
  if (std::ranges::all_of(split(text, ';'), is_plain)) std::ranges::replace(text, ',', '.');
  return text;
}

class ApiTable : public CaseFile {
 public:
  explicit ApiTable(Table table) : table_(std::move(table)) {
    std::vector<std::string> unused;
    for (const std::string& column : *table_.columns) {
      uses_.push_back(use_of(column));
      if (uses_.back() != Use::note && std::ranges::count(*table_.columns, column) > 1)
        throw Error("{}: column {} is there twice", table_.place(table_.header.line), excerpt(column));
      if (uses_.back() == Use::unused) unused.push_back(column);
    }
    if (!unused.empty())
      warnings.push_back(fmt::format("{}: {} not used; --standard or `auto` judges these cases", table_.file,
                                     fmt::join(unused, ", ")));
    std::set<std::string> names;
    for (std::size_t row = 0; row < table_.rows.size(); ++row) {
      std::string name = row_name(row);
      while (!names.insert(name).second) name += fmt::format("_row{}", row + 1);
      rows_.push_back({size_, std::move(name), take_lists(row)});
      std::size_t count = 1;
      for (const List& list : rows_.back().lists)
        count = std::min(count * list.values.size(), kMaxApiCases + 1);
      size_ += count;
      if (size_ > kMaxApiCases)
        throw Error("{}: the lists multiply out to more than {} cases", table_.place(table_.rows[row].line),
                    kMaxApiCases);
    }
  }

  std::size_t size() const override { return size_; }

  Case load(std::size_t index) const override {
    const auto row = static_cast<std::size_t>(std::ranges::upper_bound(rows_, index, {}, &Row::first_case) -
                                              rows_.begin() - 1);
    Case c{.kind = CaseKind::c_api, .name = rows_[row].name, .source = table_.source(row)};
    choose_values(rows_[row], index - rows_[row].first_case, c);
    if (!table_.has("function")) {
      c.op = function_of_file();
      c.options.foreign_table = true;
    }
    const std::string place = table_.place(c.source.line);
    for (std::size_t column = 0; column < c.source.cells.size() && c.problem.empty(); ++column) {
      if (c.source.cells[column].empty()) continue;
      try {
        if (column >= uses_.size()) throw Error("the header has no such column");
        read_cell(column, c);
      } catch (const Error& error) {
        c.problem = fmt::format(
            "{}: column {}: {}", place,
            column < uses_.size() ? (*table_.columns)[column] : std::to_string(column + 1), error.what());
      }
    }
    if (c.op.empty() && c.problem.empty()) c.problem = fmt::format("{}: column function is empty", place);
    return c;
  }

 private:
  struct List {
    std::size_t column;
    Alternatives values;
  };
  struct Row {
    std::size_t first_case;
    std::string name;
    std::vector<List> lists;
  };

  std::size_t width(std::size_t row) const { return std::min(uses_.size(), table_.rows[row].cells.size()); }
  bool multiplies(std::size_t column) const {
    return uses_[column] == Use::parameter || uses_[column] == Use::function || uses_[column] == Use::seed;
  }

  // ops-blas and ops-sparse keep one table for each routine, as in sgemv_test.csv.
  std::string function_of_file() const {
    std::string stem = std::filesystem::path(table_.sheet.empty() ? table_.file : table_.sheet).stem();
    if (stem.ends_with("_test")) stem.resize(stem.size() - 5);
    return stem;
  }

  std::string row_name(std::size_t row) const {
    std::string function = "case";
    for (std::size_t column = 0; column < width(row); ++column) {
      const std::string& cell = table_.rows[row].cells[column];
      if (uses_[column] == Use::name && !cell.empty()) return cell;
      if (uses_[column] == Use::function && !cell.empty() && Alternatives(cell).size() == 1) function = cell;
    }
    return fmt::format("{}_row{}", function, row + 1);
  }

  // Moves the cells with several values out of the table, so that no case has to copy or split them.
  std::vector<List> take_lists(std::size_t row) {
    std::vector<List> lists;
    for (std::size_t column = 0; column < width(row); ++column) {
      if (!multiplies(column)) continue;
      Alternatives values(table_.rows[row].cells[column]);
      table_.rows[row].cells[column] = values.at(0);
      if (values.size() > 1) lists.push_back({column, std::move(values)});
    }
    return lists;
  }

  // The last column varies fastest.
  void choose_values(const Row& row, std::size_t index, Case& c) const {
    std::string chosen;
    for (auto list = row.lists.rbegin(); list != row.lists.rend(); ++list) {
      const std::size_t column = list->column;
      const std::string& text = c.source.cells[column] = list->values.at(index % list->values.size());
      index /= list->values.size();
      chosen = fmt::format(",{}{}{}", uses_[column] == Use::function ? "" : (*table_.columns)[column] + "=",
                           text, chosen);
    }
    if (!chosen.empty()) c.name += ":" + chosen.substr(1);
  }

  void read_cell(std::size_t column, Case& c) const {
    const std::string& name = (*table_.columns)[column];
    const std::string& text = c.source.cells[column];
    const auto value = [&] {
      return parameter_value(table_.separator == ';' ? with_decimal_points(text) : text);
    };
    if (uses_[column] == Use::standard || uses_[column] == Use::tolerance) c.tolerances.resize(1);
    switch (uses_[column]) {
      case Use::parameter: c.attributes.set(name, value()); break;
      case Use::function: c.op = text; break;
      case Use::expect: c.expect = text; break;
      case Use::seed:
        c.data_seed = static_cast<std::uint64_t>(ttk::without_fraction(value()).as_integer());
        break;
      case Use::api: c.options.api = description_named(text); break;
      case Use::probe: c.options.probe = text; break;
      case Use::contract: c.contract = parse_contract(text); break;
      case Use::standard: c.tolerances[0].standard = text; break;
      case Use::tolerance: c.tolerances[0].parameters[name] = static_cast<double>(value().as_number()); break;
      default: break;
    }
  }

  // A file is found beside the table.
  std::string description_named(const std::filesystem::path& text) const {
    if (!text.has_extension()) return text;
    const std::filesystem::path beside = std::filesystem::absolute(table_.file).parent_path() / text;
    return !std::filesystem::exists(beside) && std::filesystem::exists(text) ? text : beside;
  }

  Table table_;
  std::vector<Use> uses_;
  std::vector<Row> rows_;
  std::size_t size_ = 0;
};

std::string parameter_text(const Value& value) {
  if (value.kind() == Value::Kind::text) return value.as_text();
  if (value.kind() != Value::Kind::real && value.kind() != Value::Kind::complex) return value.repr();
  const auto real = static_cast<double>(value.as_number());
  const bool finite = std::isfinite(real) && std::isfinite(value.imaginary());
  if (value.kind() == Value::Kind::complex)
    return finite ? fmt::format("({}{:+}j)", real, value.imaginary()) : "(" + value.repr() + ")";
  return finite ? value.repr() : std::isnan(real) ? "nan" : fmt::format("{}", real);
}

}  // namespace

bool is_api_table(const Table& table) {
  // cann-bench's tables have a case_id too.
  const bool numbers_cases = table.has("case_id") && !table.has("value_range");
  return !table.has("op_name") && !table.has("api_name") &&
         (table.has("function") || table.has("case_name") || numbers_cases);
}

Value api_cell_value(const std::string& text) { return parameter_value(text); }

std::unique_ptr<CaseFile> open_api_table(Table table) { return std::make_unique<ApiTable>(std::move(table)); }

std::string api_table_text(std::span<const Case> cases) {
  std::vector<SourceRow> rows;
  for (const Case& c : cases) {
    SourceRow& row = rows.emplace_back();
    const auto put = [&row](const std::string& column, std::string text) {
      if (!text.empty()) row.set(column_name(column), std::move(text));
    };
    row.set("name", c.name);
    put("function", c.op);
    put("api", c.options.api);
    for (const auto& [parameter, value] : c.attributes.as_fields()) put(parameter, parameter_text(*value));
    put("probe", c.options.probe);
    put("expect", c.expect);
    put("contract", contract_text(c.contract));
    if (c.data_seed) put("data_seed", std::to_string(*c.data_seed));
    if (c.tolerances.empty()) continue;
    put("standard", c.tolerances[0].standard);
    for (const auto& [key, value] : c.tolerances[0].parameters) put(key, fmt::format("{}", value));
  }
  return rows_text(rows, {"name", "function"});
}

}  // namespace opvet
