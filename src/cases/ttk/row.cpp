#include "cases/ttk/row.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "cases/literal/literal.h"

namespace opvet::ttk {

std::string_view Row::text(std::string_view column) const {
  const std::string_view cell = source_.cell(column);
  return cell == "None" ? std::string_view() : cell;
}

Value Row::value(std::string_view column) const {
  const std::string_view cell = text(column);
  if (cell.empty()) return {};
  const bool holds_data = column.ends_with("_data_ranges") || column.starts_with("attributes");
  return blame(column, kUnparsable,
               [&] { return parse_literal(cell, holds_data ? MinusZero::real : MinusZero::integer); });
}

Value Row::names(std::string_view column) const {
  const std::string_view cell = text(column);
  const auto opens = [cell](std::string_view mark) { return cell.starts_with(mark); };
  const bool bare = !cell.empty() && cell.find_first_of("([{'\"") == std::string_view::npos &&
                    std::ranges::none_of(std::array{"（", "【", "‘", "’", "“"}, opens);
  return bare ? Value::text(std::string(cell)) : value(column);
}

std::vector<std::optional<std::int64_t>> Row::integers(std::string_view column) const {
  return blame(column, kUnparsable, [&] {
    std::vector<std::optional<std::int64_t>> numbers;
    for (const Value& entry : entries(without_fraction(value(column)), Leaf::plain)) {
      numbers.push_back(entry.is_none() ? std::nullopt : std::optional(entry.as_int64()));
    }
    return numbers;
  });
}

Value without_fraction(const Value& value) {
  const bool whole = value.kind() == Value::Kind::real && std::abs(value.as_number()) < 1e15 &&
                     value.as_number() == std::trunc(value.as_number());
  return whole ? Value::integer(static_cast<std::int64_t>(value.as_number())) : value;
}

std::vector<Value> entries(const Value& column, Leaf leaf) {
  if (column.is_none() || (column.kind() == Value::Kind::dict && column.items().empty())) return {};
  if (!column.is_sequence()) return {column};
  const auto& items = column.items();
  const bool bare = leaf == Leaf::tuple && !is_group(column, leaf) &&
                    std::ranges::any_of(items, [](const Value& item) { return !item.is_none(); });
  return bare ? std::vector{column} : items;
}

bool is_group(const Value& entry, Leaf leaf) {
  if (!entry.is_sequence()) return false;
  return leaf == Leaf::plain || std::any_of(entry.items().begin(), entry.items().end(),
                                            [](const Value& item) { return item.is_sequence(); });
}

std::vector<Value> flattened(const Value& column, Leaf leaf) {
  std::vector<Value> values;
  for (const Value& entry : entries(column, leaf)) {
    if (is_group(entry, leaf)) {
      values.insert(values.end(), entry.items().begin(), entry.items().end());
    } else {
      values.push_back(entry);
    }
  }
  return values;
}

namespace {

// A column that lists the members of tensor lists without nesting them, nested. An absent slot counts once.
std::vector<Value> nested(std::vector<Value> flat, Leaf leaf, const std::vector<std::size_t>& counts) {
  std::size_t total = 0;
  for (const std::size_t count : counts) total += std::max<std::size_t>(count, 1);
  if (flat.size() != total ||
      std::ranges::any_of(flat, [&](const Value& one) { return is_group(one, leaf); }))
    return flat;
  std::vector<Value> slots;
  auto next = flat.begin();
  for (const std::size_t count : counts) {
    const auto end = next + static_cast<std::ptrdiff_t>(std::max<std::size_t>(count, 1));
    slots.push_back(count > 1 ? Value::sequence(Value::Kind::tuple, {next, end}) : *next);
    next = end;
  }
  return slots;
}

}  // namespace

std::vector<Value> spread(const Value& column, Leaf leaf, const std::vector<std::size_t>& counts,
                          Padding padding) {
  std::vector<Value> given = entries(column, leaf);
  const std::size_t slots = counts.size();
  if (given.size() > slots) given = nested(std::move(given), leaf, counts);
  // Too many dtypes suggest that a shape is missing, but one format or tolerance too often says nothing else.
  const bool repeated = given.size() > slots && padding == Padding::defaults &&
                        std::ranges::count(given, given[0]) == std::ssize(given);
  if (given.size() <= 1 || repeated) given.resize(1);
  const bool shared = given.size() == 1;
  if (!shared && (given.size() > slots || (given.size() < slots && padding == Padding::none))) {
    throw Error(
        "it has {} entries for {} slot{}; give one for all, or one for each (nested, for a tensor list)",
        given.size(), slots, slots == 1 ? "" : "s");
  }
  if (!shared) given.resize(slots);
  std::vector<Value> values;
  for (std::size_t slot = 0; slot < slots; ++slot) {
    const Value& entry = given[shared ? 0 : slot];
    const bool group = is_group(entry, leaf);
    if (counts[slot] == 0) continue;
    if (!group || entry.items().size() == 1) {
      const Value& each = group ? entry.items()[0] : entry;
      if ((values.size() + counts[slot]) * each.items().size() > kMaxCellValues) {
        throw Error("spread over the tensors, it makes more than the limit of {} values", kMaxCellValues);
      }
      values.insert(values.end(), counts[slot], each);
    } else if (shared && slots > 1) {
      throw Error("one group of {} cannot serve {} slots", entry.items().size(), slots);
    } else if (entry.items().size() == counts[slot]) {
      values.insert(values.end(), entry.items().begin(), entry.items().end());
    } else {
      throw Error("slot {} has {} tensor(s), but its group has {} entries", slot, counts[slot],
                  entry.items().size());
    }
  }
  return values;
}

}  // namespace opvet::ttk
