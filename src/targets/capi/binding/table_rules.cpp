#include "targets/capi/binding/table_rules.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "cases/tables/api_table.h"
#include "targets/capi/description/function_reader.h"

namespace opvet::capi {
namespace {

// Adds the cells that the word stands for.
const TableRule::Meaning& read_word(const std::map<std::string, TableRule::Meaning>& words,
                                    const std::string& column, const Value& cell,
                                    std::vector<std::pair<std::string, std::string>>& meant) {
  const std::string word = cell.kind() == Value::Kind::text ? cell.as_text() : cell.repr();
  auto found = words.find(to_lower(word));
  if (found == words.end()) found = words.find(std::string(kOtherWords));
  if (found == words.end()) {
    throw Error("column {}: the description has no meaning for '{}', only for {}", column, word,
                fmt::join(keys_of(words), ", "));
  }
  if (found->second.is_skipped) throw Skip("opvet cannot make a case whose {} is {}", column, word);
  for (const auto& [name, text] : found->second.cells)
    meant.emplace_back(name, text == kSameCell ? word : text);
  return found->second;
}

}  // namespace

void apply_table_rule(const Description& description, Case& c) {
  const auto found = description.tables.find(loose_name(c.op));
  if (!c.options.foreign_table || found == description.tables.end()) return;
  const TableRule& rule = found->second;
  if (!rule.function.empty()) c.op = rule.function;
  Value attributes = Value::dict();
  std::vector<std::pair<std::string, std::string>> meant;
  for (const auto& [column, cell] : c.attributes.as_fields()) {
    const auto words = rule.columns.find(loose_name(column));
    if (words == rule.columns.end() || read_word(words->second, column, *cell, meant).keeps_cell)
      attributes.set(column, *cell);
  }
  // Some drivers look for words in a row's description.
  const std::string note(c.source.cell("description"));
  if (const auto words = rule.columns.find("description"); words != rule.columns.end() && !note.empty())
    read_word(words->second, "description", Value::text(note), meant);
  for (const auto& [column, text] : meant) {
    if (column == "function") {
      c.op = text;
    } else if (column == "expect") {
      c.expect = text;
    } else if (column == "probe") {
      c.options.probe = text;
    } else {
      attributes.set(column, api_cell_value(text));
    }
  }
  c.attributes = std::move(attributes);
}

}  // namespace opvet::capi
