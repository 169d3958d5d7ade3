#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "cases/case.h"

namespace opvet::ttk {

// TTK's word for a column that does not fit the slots, and ours for a cell that TTK could not parse at all.
inline constexpr std::string_view kAmbiguous = "CASE_FIELD_AMBIGUOUS";
inline constexpr std::string_view kUnparsable = "CASE_FIELD_INVALID";

// Why a row cannot be used.
struct RowProblem {
  std::string column;
  std::string word;
  std::string cause;
};

// The cells of one row, by column. Every member throws RowProblem.
class Row {
 public:
  explicit Row(const SourceRow& source) : source_(source) {}

  // Empty for an empty cell, and for `None`.
  std::string_view text(std::string_view column) const;
  bool filled(std::string_view column) const { return !text(column).empty(); }
  // None for an empty cell.
  Value value(std::string_view column) const;
  // The same, but one name or path needs no quotes.
  Value names(std::string_view column) const;
  std::vector<std::optional<std::int64_t>> integers(std::string_view column) const;

  // Blames `column` for an Error that `work` throws.
  template <class Work>
  auto blame(std::string_view column, std::string_view word, Work work) const {
    try {
      return work();
    } catch (const Error& error) {
      throw RowProblem{std::string(column), std::string(word), error.what()};
    }
  }

 private:
  const SourceRow& source_;
};

// 2 for 2.0, as a spreadsheet or a data frame may have saved it; any other value itself.
Value without_fraction(const Value& value);

// What one tensor's value looks like in a column: a word or number, or a tuple such as a shape or a range.
enum class Leaf : std::uint8_t { plain, tuple };

// A column's top-level entries. One bare value is one entry.
std::vector<Value> entries(const Value& column, Leaf leaf);
// Whether an entry holds a value for each member of a list.
bool is_group(const Value& entry, Leaf leaf);
// Every value, groups opened.
std::vector<Value> flattened(const Value& column, Leaf leaf);

enum class Padding : std::uint8_t { none, defaults };

// One value for each tensor, given the number of tensors in each slot. None stands for the default.
// Throws Error when the column does not fit.
std::vector<Value> spread(const Value& column, Leaf leaf, const std::vector<std::size_t>& counts,
                          Padding padding);

}  // namespace opvet::ttk
