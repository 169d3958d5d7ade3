#include "cases/ttk/columns.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "cases/ttk/row.h"

namespace opvet::ttk {
namespace {

constexpr std::string_view kCommonColumns =
    "testcase_name input_data_ranges precision_tolerances absolute_precision attributes attributes1 "
    "attributes2 "
    "attributes3 attributes4 attributes5 attributes6 attributes7 attributes8 attributes9 is_enabled priority "
    "soc_series device_ids batch_axis batch_slice_info batch_seed remark dump_file_prefix "
    "output_inplace_indexes "
    "manual_golden_binaries manual_xpu_binaries input_structures data_seed contract standard expect probe "
    "op_dir details ";
constexpr std::string_view kKernelColumns =
    "op_name input_shapes input_dtypes input_formats input_ori_shapes input_ori_formats output_shapes "
    "output_dtypes "
    "output_ori_shapes output_formats output_ori_formats output_shape_unknown_indexes manual_input_binaries "
    "dyn_input_shapes graph_ops graph_edges graph_outputs host_only expect_tiling input_shape_ranges "
    "output_shape_ranges other_compilation_params other_runtime_params const_input_indexes "
    "input_as_list_distribution sim_cores";
constexpr std::string_view kCallColumns =
    "api_name tensor_view_shapes tensor_dtypes tensor_formats tensor_storage_shapes tensor_view_strides "
    "tensor_view_offsets output_tensor_indexes scalar_dtypes scalar_data_ranges my_rank "
    "manual_tensor_binaries "
    "inplace_input_indexes golden_api tensor_list_distribution";

constexpr std::array<std::string_view, 8> kIgnored = {"network_name",
                                                      "stc_op_name",
                                                      "shape_check",
                                                      "strict_precision_mode",
                                                      "dump_input_data_name",
                                                      "dump_output_data_name",
                                                      "manual_dyn_build_config",
                                                      "manual_stc_build_config"};

constexpr std::array<std::pair<std::string_view, std::string_view>, 10> kRenamed = {{
    {"stc_inputs", "input_shapes"},
    {"stc_outputs", "output_shapes"},
    {"stc_ori_inputs", "input_ori_shapes"},
    {"stc_ori_outputs", "output_ori_shapes"},
    {"stc_input_dtypes", "input_dtypes"},
    {"stc_input_formats", "input_formats"},
    {"stc_input_ori_formats", "input_ori_formats"},
    {"stc_input_as_list_distribution", "input_as_list_distribution"},
    {"manual_input_data_binaries", "manual_input_binaries"},
    {"manual_output_data_binaries", "manual_golden_binaries"},
}};

// A column with a value for each input, and the old column that also lists the constant inputs.
struct InputColumn {
  std::string_view name;
  Leaf leaf;
  std::string_view with_constants;
};
constexpr std::array<InputColumn, 9> kInputColumns = {{
    {"input_shapes", Leaf::tuple, "dyn_inputs"},
    {"input_ori_shapes", Leaf::tuple, "dyn_ori_inputs"},
    {"input_dtypes", Leaf::plain, "dyn_input_dtypes"},
    {"input_formats", Leaf::plain, "dyn_input_formats"},
    {"input_ori_formats", Leaf::plain, "dyn_input_ori_formats"},
    {"input_data_ranges", Leaf::tuple, ""},
    {"tensor_view_shapes", Leaf::tuple, ""},
    {"tensor_dtypes", Leaf::plain, ""},
    {"tensor_formats", Leaf::plain, ""},
}};

std::vector<Value> column_entries(const Row& row, std::string_view column, Leaf leaf) {
  return entries(leaf == Leaf::plain ? row.names(column) : row.value(column), leaf);
}

void rewrite(SourceRow& source, std::string_view column, std::vector<Value> values) {
  source.set(column, Value::sequence(Value::Kind::tuple, std::move(values)).repr());
}

void add_constant_inputs(SourceRow& source) {
  const Row row(source);
  if (!row.filled("dyn_inputs") || !row.filled("const_input_indexes")) return;
  auto constants = row.integers("const_input_indexes");
  std::sort(constants.begin(), constants.end());
  for (const InputColumn& column : kInputColumns) {
    if (column.with_constants.empty()) continue;
    std::vector<Value> values = column_entries(row, column.name, column.leaf);
    const std::vector<Value> all = column_entries(row, column.with_constants, column.leaf);
    if (values.empty() || values.size() + constants.size() != all.size()) continue;
    for (const auto& index : constants) {
      if (!index || static_cast<std::size_t>(*index) > values.size()) {
        throw RowProblem{"const_input_indexes", std::string(kAmbiguous),
                         "it names an input that does not exist"};
      }
      values.insert(values.begin() + *index, all[*index]);
    }
    rewrite(source, column.name, std::move(values));
  }
}

// A count of 0 is a plain tensor.
void nest_lists(SourceRow& source, std::string_view counts_column) {
  const Row row(source);
  const auto counts = row.integers(counts_column);
  if (counts.empty()) return;
  Value::Integer total = 0;
  for (const auto& count : counts) total += std::max<std::int64_t>(count.value_or(0), 1);
  for (const InputColumn& column : kInputColumns) {
    const std::vector<Value> flat = column_entries(row, column.name, column.leaf);
    const auto nested = [&column](const Value& entry) { return is_group(entry, column.leaf); };
    if (flat.size() != total || std::ranges::any_of(flat, nested)) continue;
    std::vector<Value> slots;
    auto next = flat.begin();
    for (const auto& count : counts) {
      const std::int64_t members = count.value_or(0);
      slots.push_back(members > 0 ? Value::sequence(Value::Kind::tuple, {next, next + members}) : *next);
      next += std::max<std::int64_t>(members, 1);
    }
    rewrite(source, column.name, std::move(slots));
  }
}

}  // namespace

const std::vector<std::string>& known_columns(bool kernel) {
  static const auto kernel_columns = split(std::string(kCommonColumns).append(kKernelColumns), ' ');
  static const auto call_columns = split(std::string(kCommonColumns).append(kCallColumns), ' ');
  return kernel ? kernel_columns : call_columns;
}

bool is_ignored_column(std::string_view column) {
  return column.empty() || column.starts_with("dyn_") || std::ranges::count(kIgnored, column) > 0;
}

std::string_view modern_column(std::string_view column) {
  for (const auto& [old, modern] : kRenamed) {
    if (old == column) return modern;
  }
  return column;
}

void modernize(SourceRow& source, bool kernel) {
  if (kernel) add_constant_inputs(source);
  nest_lists(source, kernel ? "input_as_list_distribution" : "tensor_list_distribution");
}

}  // namespace opvet::ttk
