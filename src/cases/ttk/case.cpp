// From one row to a case: the columns that every kind of TTK table has.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "base/text.h"
#include "cases/core_count.h"
#include "cases/literal/arithmetic.h"
#include "cases/literal/literal.h"
#include "cases/ttk/columns.h"
#include "cases/ttk/details.h"
#include "cases/ttk/table.h"
#include "cases/ttk/tensors.h"

namespace opvet {
namespace ttk {
namespace {

bool read_flag(const Row& row, std::string_view column, bool otherwise) {
  if (!row.filled(column)) return otherwise;
  try {
    if (const Value flag = parse_literal(row.text(column)); flag.is_number()) return is_true(flag);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the message below fits this column better.
  }
  throw RowProblem{std::string(column), std::string(kUnparsable), "write True or False"};
}

Value::Integer read_integer(const Row& row, std::string_view column, Value::Integer least,
                            Value::Integer most) {
  return row.blame(column, kUnparsable, [&] {
    const Value value = without_fraction(row.value(column));
    if (value.as_integer() < least || value.as_integer() > most)
      throw Error("it must lie in {}..{}", least, most);
    return value.as_integer();
  });
}

const char* operator_column(const Case& c) { return is_node(c.kind) ? "op_name" : "api_name"; }

void read_heading(const Row& row, Case& c) {
  using Limits = std::numeric_limits<std::int64_t>;
  c.name = c.source.cell("testcase_name");
  c.op = row.text(operator_column(c));
  c.enabled = read_flag(row, "is_enabled", true);
  if (row.filled("priority")) c.priority = read_integer(row, "priority", Limits::min(), Limits::max());
  row.blame("soc_series", kUnparsable, [&] {
    for (const Value& entry : entries(row.names("soc_series"), Leaf::plain)) {
      for (std::string& chip : split(entry.as_text(), ',')) c.soc_series.push_back(std::move(chip));
    }
  });
  c.device_ids = row.text("device_ids");
}

void read_attributes(const Row& row, Case& c) {
  static const std::vector<std::string> columns = split(
      "other_compilation_params other_runtime_params attributes attributes1 attributes2 attributes3 "
      "attributes4 attributes5 attributes6 attributes7 attributes8 attributes9",
      ' ');
  for (const std::string& column : columns) {
    const Value cell = row.value(column);
    if (cell.is_none()) continue;
    row.blame(column, kUnparsable, [&] {
      if (cell.kind() != Value::Kind::dict) throw Error("expected a dict, such as {{'axis': 1}}");
      for (const auto& [key, value] : cell.as_fields()) c.attributes.set(key, *value);
    });
  }
}

void read_options(const Row& row, Case& c) {
  for (const auto& [column, member] : kEvaluatedColumns) {
    if (row.filled(column)) c.options.*member = row.value(column);
  }
  if (row.filled("op_dir")) c.options.op_dir = row.text("op_dir");
  if (row.filled("probe")) c.options.probe = row.text("probe");
  if (c.traits().node && row.filled(kCoresColumn))
    c.source.set(kCoresColumn, fmt::format("{}", read_integer(row, kCoresColumn, 1, kMostStatedCores)));
  const bool batched = row.filled("batch_axis");
  if (row.filled("batch_slice_info") != batched || row.filled("batch_seed") != batched) {
    throw RowProblem{"batch_axis", std::string(kAmbiguous),
                     "batch_axis, batch_slice_info and batch_seed go together"};
  }
  if (const std::string stage = to_lower(row.text("host_only")); stage == "inference" || stage == "tiling") {
    c.options.set("host_only", Value::text(stage));
  } else if (read_flag(row, "host_only", false)) {
    c.options.host_only = HostOnly::all;
  }
  c.expect = row.text("expect");
  c.contract = row.blame("contract", kUnparsable, [&] { return parse_contract(row.text("contract")); });
  if (row.filled("data_seed")) {
    c.data_seed = read_integer(row, "data_seed", 0, std::numeric_limits<std::uint64_t>::max());
  }
}

double to_bound(const Value& value) {
  const auto bound = static_cast<double>(value.as_number());
  if (!std::isfinite(bound) || bound < 0)
    throw Error("a tolerance must be finite and at least 0, not {}", bound);
  return bound;
}

void read_tolerances(const Row& row, Case& c) {
  const Value pairs = row.value("precision_tolerances");
  const Value absolutes = row.value("absolute_precision");
  std::vector<std::size_t> counts;
  for (const Slot& slot : c.slots) {
    // An e2e output that the call returns has an absent slot.
    if (slot.role != Role::input)
      counts.push_back(is_node(c.kind) ? slot.count : std::max<std::size_t>(slot.count, 1));
  }
  if (!c.outputs_stated || counts.empty()) {
    // Only the call can tell how many outputs there are.
    const std::size_t named =
        std::max(entries(pairs, Leaf::tuple).size(), entries(absolutes, Leaf::plain).size());
    counts.assign(std::max<std::size_t>(named, 1), 1);
  }
  const auto spread_column = [&](std::string_view column, const Value& cell, Leaf leaf) {
    return row.blame(column, kAmbiguous, [&] { return spread(cell, leaf, counts, Padding::defaults); });
  };
  const std::vector<Value> pair_of = spread_column("precision_tolerances", pairs, Leaf::tuple);
  const std::vector<Value> absolute_of = spread_column("absolute_precision", absolutes, Leaf::plain);
  for (std::size_t output = 0; output < pair_of.size(); ++output) {
    Tolerance& tolerance =
        c.tolerances.emplace_back(Tolerance{.standard = std::string(row.text("standard"))});
    row.blame("precision_tolerances", kUnparsable, [&] {
      const Value& pair = pair_of[output];
      if (pair.is_none() || (pair.is_sequence() && pair.items().empty())) return;
      if (!pair.is_sequence() || pair.items().size() < 2)
        throw Error("expected (rtol, ptol), found {}", pair.brief());
      tolerance.parameters = {{"rtol", to_bound(pair.items()[0])}, {"ptol", to_bound(pair.items()[1])}};
    });
    row.blame("absolute_precision", kUnparsable, [&] {
      if (!absolute_of[output].is_none()) tolerance.parameters["atol"] = to_bound(absolute_of[output]);
    });
  }
  const auto like_first = [&c](const Tolerance& other) {
    return other.parameters == c.tolerances[0].parameters;
  };
  if (!c.tolerances.empty() && std::all_of(c.tolerances.begin(), c.tolerances.end(), like_first)) {
    c.tolerances.resize(c.tolerances[0].stated() ? 1 : 0);
  }
}

// The unknown columns that are filled, when the row leaves its shapes or dtypes to a plugin.
Value describe_parameters(const Row& row, const Case& c) {
  Value parameters = Value::dict();
  const bool complete = is_node(c.kind) ? row.filled("input_shapes") && row.filled("input_dtypes")
                                        : row.filled("tensor_view_shapes") && row.filled("tensor_dtypes");
  if (complete) return parameters;
  const std::vector<std::string>& known = known_columns(is_node(c.kind));
  for (const std::string& column : *c.source.columns) {
    if (!row.filled(column) || is_ignored_column(column)) continue;
    if (std::find(known.begin(), known.end(), column) != known.end()) continue;
    try {
      parameters.set(column, row.value(column));
    } catch (const RowProblem&) {
      parameters.set(column, Value::text(std::string(row.text(column))));
    }
  }
  return parameters;
}

// Old columns are first rewritten as today's, in a copy of the row.
void read_tensors(SourceRow source, Case& c) {
  modernize(source, is_node(c.kind));
  const Row row(source);
  (is_node(c.kind) ? read_kernel_tensors : read_call_tensors)(row, c);
  read_tolerances(row, c);
  if (row.filled("details"))
    row.blame("details", kUnparsable, [&] { apply_details(row.value("details"), c); });
}

void read_row(const Row& row, Case& c) {
  // A table with no api_name column at all is one for --target.
  if (c.op.empty() && !row.filled("details") &&
      (c.kind != CaseKind::framework || std::ranges::count(*c.source.columns, operator_column(c)) > 0)) {
    throw RowProblem{operator_column(c), is_node(c.kind) ? "OP_NAME_MISSING" : "API_NAME_MISSING",
                     "name the operator"};
  }
  read_attributes(row, c);
  read_options(row, c);
  if (Value parameters = describe_parameters(row, c); !parameters.keys().empty()) {
    c.options.describe = std::move(parameters);
    return;
  }
  read_tensors(c.source, c);
}

std::string problem_text(const SourceRow& source, const RowProblem& problem) {
  const std::string_view cell = source.cell(problem.column);
  std::string text =
      fmt::format("{}: column {}, {}: {}", source.place(), problem.column,
                  cell.empty() ? "empty" : fmt::format("\"{}\"", excerpt(cell)), problem.cause);
  if (source.cells.size() > source.columns->size()) {
    text +=
        fmt::format(" (the row has {} cells for {} columns; a cell that holds a comma needs double quotes)",
                    source.cells.size(), source.columns->size());
  }
  return text;
}

}  // namespace
}  // namespace ttk

CaseKind kind_of_row(const SourceRow& source, bool kernel_table) {
  if (kernel_table)
    return source.cell("graph_ops").find_first_of("'\"") == std::string_view::npos ? CaseKind::kernel
                                                                                   : CaseKind::graph;
  return source.cell("api_name").starts_with("aclnn") ? CaseKind::aclnn : CaseKind::framework;
}

Case case_from_row(CaseKind kind, SourceRow source, RowPart part) {
  Case c{.kind = kind, .source = std::move(source)};
  try {
    const ttk::Row row(c.source);
    ttk::read_heading(row, c);
    // Details may change the kind.
    if (part == RowPart::whole || row.filled("details")) ttk::read_row(row, c);
  } catch (const ttk::RowProblem& problem) {
    c.problem = ttk::problem_text(c.source, problem);
    c.problem_word = problem.word;
    c.slots.clear();
    c.tensors.clear();
  }
  return c;
}

}  // namespace opvet
