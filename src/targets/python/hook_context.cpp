#include "targets/python/hook_context.h"

#include <algorithm>
#include <array>
#include <functional>

#include "targets/python/promotion.h"

namespace opvet::python {
namespace {

using Describe = std::function<Value(const TensorSpec&)>;
enum class Which : std::uint8_t { all, inputs, outputs };

constexpr std::array<std::string_view, 3> kBatchCells = {"batch_axis", "batch_slice_info", "batch_seed"};

Value tuple_of(std::vector<Value> items) { return Value::sequence(Value::Kind::tuple, std::move(items)); }

// One entry per slot, nested for a list.
Value per_slot(const std::vector<Slot>& slots, const std::vector<TensorSpec>& specs, Which which,
               const Describe& describe) {
  std::vector<Value> entries;
  for (const Slot& slot : slots) {
    if (which != Which::all && (slot.role == Role::output) != (which == Which::outputs)) continue;
    std::vector<Value> members;
    members.reserve(slot.count);
    for (std::size_t i = 0; i < slot.count; ++i) members.push_back(describe(specs[slot.first + i]));
    if (slot.form == Slot::Form::list) {
      entries.push_back(tuple_of(std::move(members)));
    } else {
      entries.push_back(members.empty() ? Value() : members[0]);
    }
  }
  return tuple_of(std::move(entries));
}

Describe dtype_at(Precision precision) {
  return [precision](const TensorSpec& spec) {
    return Value::text(std::string(name(widened(spec.dtype, precision))));
  };
}

Value format_of(const TensorSpec& spec) { return Value::text(spec.format); }
Value original_format_of(const TensorSpec& spec) { return Value::text(spec.original_format); }

Value original_shape_of(const TensorSpec& spec) {
  std::vector<Value> dims;
  for (const std::int64_t dim : spec.original_shape.value_or(spec.shape)) dims.push_back(Value::integer(dim));
  return tuple_of(std::move(dims));
}

Value range_of(const TensorSpec& spec) {
  const auto number = [&](long double value) {
    const bool whole = is_integral(spec.dtype) && value > -0x1p64L && value < 0x1p64L;
    return whole ? Value::integer(static_cast<Value::Integer>(value))
                 : Value::real(static_cast<double>(value));
  };
  std::vector<Value> range = {number(spec.data.low), number(spec.data.high)};
  for (const long double extra : spec.data.extras) range.push_back(number(extra));
  return tuple_of(std::move(range));
}

// "Ascend910B2" belongs to "Ascend910B", and "Ascend950PR_9599" to "Ascend950".
std::string short_soc(const std::string& soc) {
  for (const std::string_view family :
       {"Ascend910_93", "Ascend910_95", "Ascend910B", "Ascend310P", "Ascend310B", "Ascend950"}) {
    if (soc.starts_with(family)) return std::string(family);
  }
  return soc;
}

void add_kernel_columns(const Case& c, Precision precision, Value& context) {
  const auto add = [&](std::string_view key, Which which, const Describe& describe) {
    context.set(key, per_slot(c.slots, c.tensors, which, describe));
  };
  const std::optional<DType> working = working_dtype(c);
  const bool widens = precision == Precision::widest || (working && widened(*working, precision) != *working);
  add("input_dtypes", Which::inputs, [&](const TensorSpec& spec) {
    return Value::text(std::string(name(widened_for_kernel(spec.dtype, precision))));
  });
  add("output_dtypes", Which::outputs, [&](const TensorSpec& spec) {
    // A golden that quantises reads its limits off an 8-bit output type.
    const bool kept =
        spec.dtype == DType::float8_e8m0 || (precision == Precision::widest && size_of(spec.dtype) == 1);
    return dtype_at(widens && !kept ? precision : Precision::declared)(spec);
  });
  add("input_formats", Which::inputs, format_of);
  add("output_formats", Which::outputs, format_of);
  add("input_ori_formats", Which::inputs, original_format_of);
  add("output_ori_formats", Which::outputs, original_format_of);
  add("input_ori_shapes", Which::inputs, original_shape_of);
  add("output_ori_shapes", Which::outputs, original_shape_of);
}

Value common_context(const Case& c, const Subject& subject, const Workspace& workspace, Precision precision) {
  Value context = Value::dict();
  context.set("testcase_name", Value::text(c.name));
  context.set("short_soc_version", Value::text(short_soc(subject.soc)));
  if (subject.convention == Convention::kernel) {
    context.set("full_soc_version", Value::text(subject.soc));
    add_kernel_columns(c, precision, context);
    return context;
  }
  context.set("use_numpy", Value::boolean(false));  // The host knows, and corrects it.
  context.set("tensor_dtypes", per_slot(c.slots, c.tensors, Which::all, dtype_at(precision)));
  context.set("tensor_formats", per_slot(c.slots, c.tensors, Which::all, format_of));
  if (subject.convention == Convention::e2e) {
    context.set("backend", Value::text(workspace.device.empty()
                                           ? "cpu"
                                           : workspace.device.substr(0, workspace.device.find(':'))));
  } else {
    context.set("scalar_dtypes", per_slot(c.scalar_slots, c.scalars, Which::all, dtype_at(precision)));
  }
  add_batch_cells(c, context);
  return context;
}

}  // namespace

void add_batch_cells(const Case& c, Value& context) {
  if (std::ranges::any_of(kBatchCells, [&](auto cell) { return c.options.cell(cell).is_none(); })) return;
  for (const std::string_view cell : kBatchCells) context.set(cell, c.options.cell(cell));
}

Value golden_context(const Case& c, const Subject& subject, const Workspace& workspace, Precision precision) {
  Value context = common_context(c, subject, workspace, precision);
  context.set("golden_mode", Value::text(precision == Precision::declared ? "Enable" : "Promote"));
  context.set("device", Value::text("cpu"));
  return context;
}

Value input_context(const Case& c, const Subject& subject, const Workspace& workspace) {
  Value context = common_context(c, subject, workspace, Precision::declared);
  const Which which = subject.convention == Convention::kernel ? Which::inputs : Which::all;
  context.set("input_ranges", per_slot(c.slots, c.tensors, which, range_of));
  add_batch_cells(c, context);
  context.set("batch_applied", Value::boolean(context.find("batch_axis") != nullptr));
  return context;
}

}  // namespace opvet::python
