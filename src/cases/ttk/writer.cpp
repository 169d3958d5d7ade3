// From cases to a TTK table. Each row is read back, and what its columns lost goes into `details`.
#include <algorithm>
#include <filesystem>
#include <functional>
#include <utility>

#include "cases/core_count.h"
#include "cases/ttk/columns.h"
#include "cases/ttk/details.h"
#include "cases/ttk/table.h"
#include "cases/ttk/tensors.h"

namespace opvet {
namespace ttk {
namespace {

using TensorValue = std::function<Value(const TensorSpec&)>;

bool all_none(const std::vector<Value>& values) {
  return std::all_of(values.begin(), values.end(), std::mem_fn(&Value::is_none));
}

Value tuple_unless_all_none(std::vector<Value> values) {
  return all_none(values) ? Value() : Value::sequence(Value::Kind::tuple, std::move(values));
}

Value text_unless(const std::string& text, std::string_view usual) {
  return text == usual ? Value() : Value::text(text);
}

Value optional_shape(const std::optional<Shape>& shape) { return shape ? shape_value(*shape) : Value(); }

Value range_cell(const TensorSpec& tensor) {
  const DataSpec& data = tensor.data;
  if (!data.stated || data.kind != DataSpec::Kind::range) return {};
  std::vector<Value> items = {bound_value(data.low), bound_value(data.high)};
  for (const long double extra : data.extras) items.push_back(bound_value(extra));
  return Value::sequence(Value::Kind::tuple, std::move(items));
}

Value structure_cell(const TensorSpec& tensor) {
  return tensor.structure ? structure_value(*tensor.structure) : Value();
}

// TTK's columns cannot hold a negative stride.
TensorValue of_view(Value (*value)(const TensorSpec&)) {
  return [value](const TensorSpec& tensor) {
    const auto negative = [](std::int64_t stride) { return stride < 0; };
    return !tensor.layout || std::ranges::any_of(tensor.layout->strides, negative) ? Value() : value(tensor);
  };
}

Value storage_cell(const TensorSpec& tensor) {
  const std::int64_t elements = tensor.layout->storage_elements;
  const bool as_written = !tensor.storage_shape.empty() && element_count(tensor.storage_shape) == elements;
  return shape_value(as_written ? tensor.storage_shape : Shape{elements});
}

// Writes the columns that have an entry for each of some slots.
class SlotWriter {
 public:
  SlotWriter(SourceRow& row, std::span<const Slot> slots, const std::vector<TensorSpec>& tensors)
      : row_(row), slots_(slots), tensors_(tensors) {}

  // With `keep_absent`, the column is written even if every slot is absent.
  void put(std::string_view column, const TensorValue& value, bool keep_absent = false) const {
    std::vector<Value> entries;
    for (const Slot& slot : slots_) {
      std::vector<Value> members;
      members.reserve(slot.count);
      for (std::size_t member = 0; member < slot.count; ++member)
        members.push_back(value(tensors_[slot.first + member]));
      entries.push_back(slot.form == Slot::Form::single && slot.count == 1
                            ? std::move(members[0])
                            : tuple_unless_all_none(std::move(members)));
    }
    if (keep_absent ? !entries.empty() : !all_none(entries))
      row_.set(column, Value::sequence(Value::Kind::tuple, std::move(entries)).repr());
  }

  void put_shapes(std::string_view column) const {
    put(column, [](const TensorSpec& tensor) { return shape_value(tensor.shape); }, true);
  }

  void put_dtypes(std::string_view column) const {
    put(column, [](const TensorSpec& tensor) { return Value::text(std::string(name(tensor.dtype))); }, true);
  }

  void put_kernel_side(const std::string& side) const {
    put_shapes(side + "_shapes");
    put_dtypes(side + "_dtypes");
    const auto is_labelled = [this](const Slot& slot) {
      return std::ranges::any_of(std::span(tensors_).subspan(slot.first, slot.count), [](const auto& tensor) {
        return tensor.format != "ND" || tensor.original_format != "ND";
      });
    };
    if (std::ranges::any_of(slots_, is_labelled)) {
      put(side + "_formats", [](const TensorSpec& tensor) { return Value::text(tensor.format); });
      put(side + "_ori_formats",
          [](const TensorSpec& tensor) { return Value::text(tensor.original_format); });
    }
    put(side + "_ori_shapes", [](const TensorSpec& tensor) { return optional_shape(tensor.original_shape); });
  }

  // A column of paths, which is written only when every input has one.
  void put_files(std::string_view column) const {
    for (const Slot& slot : slots_) {
      if (slot.role != Role::output && slot.count > 0 &&
          std::ranges::any_of(std::span(tensors_).subspan(slot.first, slot.count), &std::string::empty,
                              &TensorSpec::manual_file)) {
        return;
      }
    }
    std::vector<Value> paths;
    for (const auto& index : flat_order(slots_))
      paths.push_back(index ? text_unless(tensors_[*index].manual_file, "") : Value());
    if (!all_none(paths)) row_.set(column, tuple_unless_all_none(std::move(paths)).repr());
  }

 private:
  SourceRow& row_;
  std::span<const Slot> slots_;
  const std::vector<TensorSpec>& tensors_;
};

void put_values(SourceRow& row, std::string_view column, std::vector<Value> values) {
  if (!all_none(values)) row.set(column, tuple_unless_all_none(std::move(values)).repr());
}

void put_text(SourceRow& row, std::string_view column, std::string_view text) {
  if (!text.empty()) row.set(column, std::string(text));
}

void write_kernel_tensors(const Case& c, SourceRow& row) {
  const auto first_output = std::ranges::find(c.slots, Role::output, &Slot::role);
  const std::span<const Slot> input_slots(c.slots.begin(), first_output);
  const std::span<const Slot> output_slots(first_output, c.slots.end());
  const SlotWriter inputs(row, input_slots, c.tensors);
  inputs.put_kernel_side("input");
  inputs.put("input_data_ranges", range_cell);
  inputs.put("input_structures", structure_cell);
  inputs.put("dyn_input_shapes",
             [](const TensorSpec& tensor) { return optional_shape(tensor.dynamic_shape); });
  inputs.put_files("manual_input_binaries");
  SlotWriter(row, output_slots, c.tensors).put_kernel_side("output");

  const auto input_order = flat_order(input_slots);
  std::vector<Value> reused;
  std::vector<Value> unknown;
  for (const auto& index : flat_order(output_slots)) {
    if (index && c.tensors[*index].shape_from_data) unknown.push_back(Value::integer(reused.size()));
    const std::optional<std::size_t> input = index ? c.tensors[*index].reuses : std::nullopt;
    reused.push_back(input ? Value::integer(std::ranges::find(input_order, input) - input_order.begin())
                           : Value());
  }
  put_values(row, "output_inplace_indexes", std::move(reused));
  put_values(row, "output_shape_unknown_indexes", std::move(unknown));
}

void put_paths(SourceRow& row, std::string_view column, const std::vector<std::string>& files) {
  std::vector<Value> paths(files.size());
  std::ranges::transform(files, paths.begin(), [](const std::string& file) { return text_unless(file, ""); });
  put_values(row, column, std::move(paths));
}

void write_call_tensors(const Case& c, SourceRow& row) {
  const SlotWriter call(row, c.slots, c.tensors);
  call.put_shapes("tensor_view_shapes");
  call.put_dtypes("tensor_dtypes");
  call.put("tensor_formats", [](const TensorSpec& tensor) { return text_unless(tensor.format, "ND"); });
  call.put("input_data_ranges", range_cell);
  call.put("input_structures", structure_cell);
  call.put("tensor_storage_shapes", of_view(storage_cell));
  call.put("tensor_view_strides",
           of_view([](const TensorSpec& tensor) { return shape_value(tensor.layout->strides); }));
  call.put("tensor_view_offsets",
           of_view([](const TensorSpec& tensor) { return Value::integer(tensor.layout->offset); }));
  call.put_files("manual_tensor_binaries");

  const bool aclnn = c.kind == CaseKind::aclnn;
  std::vector<Value> outputs;
  std::vector<Value> in_place;
  for (std::size_t slot = 0; slot < c.slots.size(); ++slot) {
    const Role role = c.slots[slot].role;
    if (role == Role::in_out) in_place.push_back(Value::integer(slot));
    if (role == Role::output || (role == Role::in_out && aclnn)) outputs.push_back(Value::integer(slot));
  }
  if (c.outputs_stated) put_values(row, "output_tensor_indexes", std::move(outputs));
  put_values(row, aclnn ? "output_inplace_indexes" : "inplace_input_indexes", std::move(in_place));

  const SlotWriter scalars(row, c.scalar_slots, c.scalars);
  scalars.put_dtypes("scalar_dtypes");
  scalars.put("scalar_data_ranges", range_cell);
  put_text(row, "golden_api", c.reference);
  put_paths(row, "manual_golden_binaries", c.golden_files);
  put_paths(row, "manual_xpu_binaries", c.third_party_files);
}

void put_tolerance(const Tolerance& tolerance, SourceRow& row) {
  const auto& stated = tolerance.parameters;
  put_text(row, "standard", tolerance.standard);
  if (stated.contains("rtol") && stated.contains("ptol"))
    row.set("precision_tolerances", fmt::format("(({}, {}),)", stated.at("rtol"), stated.at("ptol")));
  if (stated.contains("atol")) row.set("absolute_precision", fmt::format("{}", stated.at("atol")));
}

void write_common_columns(const Case& c, SourceRow& row) {
  if (!c.attributes.keys().empty()) row.set("attributes", c.attributes.repr());
  if (c.tolerances.size() == 1) put_tolerance(c.tolerances[0], row);
  const std::vector<std::string>& known = known_columns(is_node(c.kind));
  for (const auto& [column, member] : kEvaluatedColumns) {
    const Value& cell = c.options.*member;
    if (!cell.is_none() && std::ranges::count(known, column) > 0) row.set(column, cell.repr());
  }
  put_text(row, "op_dir", c.options.op_dir);
  put_text(row, "probe", c.options.probe);
  if (stated_cores(c) > 0) row.set(kCoresColumn, std::to_string(stated_cores(c)));
  constexpr std::array kHostOnlyCells = {"", "True", "inference", "tiling"};
  if (is_node(c.kind))
    put_text(row, "host_only", kHostOnlyCells.at(static_cast<std::size_t>(c.options.host_only)));
  put_text(row, "contract", contract_text(c.contract));
  put_text(row, "expect", c.expect);
  if (c.data_seed) row.set("data_seed", std::to_string(*c.data_seed));
  if (!c.enabled) row.set("is_enabled", "False");
  if (c.priority != 0) row.set("priority", std::to_string(c.priority));
  put_paths(row, "soc_series", c.soc_series);
  put_text(row, "device_ids", c.device_ids);
  put_text(row, "remark", c.source.cell("remark"));
}

// A file beside the case's own table will not be beside the new one.
void anchor_files(Case& c) {
  const auto anchor = [folder = std::filesystem::path(c.source.file).parent_path()](std::string& file) {
    std::error_code unknown;
    if (!file.empty() && !std::filesystem::exists(file, unknown) &&
        std::filesystem::exists(folder / file, unknown)) {
      file = std::filesystem::absolute(folder / file);
    }
  };
  for (TensorSpec& tensor : c.tensors) anchor(tensor.manual_file);
  std::ranges::for_each(c.golden_files, anchor);
  std::ranges::for_each(c.third_party_files, anchor);
}

SourceRow row_of(Case c) {
  anchor_files(c);
  const bool kernel = is_node(c.kind);
  SourceRow row;
  row.set("testcase_name", c.name);
  row.set(kernel ? "op_name" : "api_name", c.op);
  (kernel ? write_kernel_tensors : write_call_tensors)(c, row);
  write_common_columns(c, row);

  // A row may name no operator only if it has details.
  SourceRow plain = row;
  plain.set("details", details_of(c, c).repr());
  const Value details = details_of(c, case_from_row(kind_of_row(plain, kernel), plain));
  if (details.keys().size() > 1 || c.op.empty()) row.set("details", details.repr());
  return row;
}

}  // namespace
}  // namespace ttk

std::string ttk_table_text(std::span<const Case> cases) {
  std::vector<SourceRow> rows;
  rows.reserve(cases.size());
  for (const Case& c : cases) rows.push_back(ttk::row_of(c));
  return rows_text(rows, {"testcase_name", rows.empty() ? "api_name" : rows[0].columns->at(1)});
}

}  // namespace opvet
