#include "targets/capi/binding/binding.h"

#include <algorithm>
#include <iterator>

#include "base/hash.h"
#include "base/text.h"
#include "inputs/generate.h"
#include "inputs/random.h"
#include "targets/capi/binding/sparse.h"
#include "targets/capi/binding/storage.h"
#include "targets/capi/binding/table_rules.h"
#include "targets/capi/description/document.h"

namespace opvet::capi {
namespace {

using Form = Operand::Form;

constexpr std::int64_t kMostGroups = 4096;

const Function& function_of(const Description& description, Case& c) {
  apply_table_rule(description, c);
  return description.function(c.op);
}

std::optional<Refusal> refusal_of(const Description& description, const std::string& cell) {
  if (to_lower(cell) == "singular")
    throw Skip("it expects a singular matrix, and opvet makes only solvable ones");
  const std::optional<Refusal> refusal =
      read_refusal(cell, description.success, [&](const std::string& word) {
        if (!description.status.enumeration)
          throw Error("expect is 'error' or a number here, not '{}'", word);
        return description.status.enumeration->at(word).number;
      });
  if (refusal && description.status.is_void() && !description.reads_error_hook)
    throw Error("`expect` needs a description with `status` or `error_hook`");
  return refusal;
}

// Some libraries take these and some refuse them, so a case must say which it expects. Empty when it has
// none.
std::string doubtful_argument(Scope& scope, const Cells& cells) {
  if (!cells.nulls.empty()) return *cells.nulls.begin() + " is null";
  for (const Parameter& parameter : scope.function.parameters) {
    const bool is_size = parameter.kind == Parameter::Kind::size;
    if (!is_size && parameter.kind != Parameter::Kind::increment) continue;
    const Value value = scope.passed(parameter.name);
    if (is_size ? value.as_number() < 0 : value.as_number() == 0)
      return fmt::format("{} is {}", parameter.name, value.repr());
  }
  return {};
}

bool same_strides(const Operand& operand, const Shape& strides) {
  for (std::size_t axis = operand.pointer_array ? 1 : 0; axis < strides.size(); ++axis) {
    if (operand.shape[axis] > 1 && operand.strides[axis] != strides[axis]) return false;
  }
  return true;
}

}  // namespace

Binding::Binding(const Description& description, Case& c, std::uint64_t run_seed, Patterns patterns)
    : function(function_of(description, c)),
      refusal(refusal_of(description, c.expect)),
      cells(read_cells(description, function, c)),
      scope(description, function, cells.values_of_group(function, 0), refusal.has_value()) {
  if (function.groups) make_groups();
  const std::uint64_t seed = substream(data_seed_of(c), run_seed);
  for (std::size_t group = 0; group < group_count(); ++group) lay_out_group(group, seed, patterns);
  c.op = function.name;
  c.attributes = cells.attributes();
  for (const Parameter& parameter : function.parameters) {
    if (parameter.kind == Parameter::Kind::fixed || parameter.kind == Parameter::Kind::spacing) continue;
    Value value = scope.passed(parameter.name);
    const bool as_written =
        (parameter.kind == Parameter::Kind::scalar || function.is_per_group(parameter.name)) &&
        scope.is_given(parameter.name);
    if (parameter.kind != Parameter::Kind::computed && !as_written)
      c.attributes.set(parameter.name, std::move(value));
  }
  std::string doubt = doubtful_argument(scope, cells);
  for (Scope& group : groups) doubt = doubt.empty() ? doubtful_argument(group, cells) : doubt;
  if (doubt.empty()) {
    if (!refusal) c.expect.clear();
  } else if (c.expect.empty() && !c.options.foreign_table) {
    throw Error("{}; a case that means it needs `expect`: a status, 'error' or 'success'", doubt);
  }
  for (const auto& [name, cell] : cells.fills) {
    const Value& written = cell;
    fillings_.emplace(name, at_place(name, [&] { return Filling(written); }));
  }
  c.slots.clear();
  c.tensors.clear();
  c.outputs_stated = true;
  for (Operand& operand : operands) add_tensors(operand, c);
  for (std::size_t index = 0; index < c.tensors.size(); ++index) labels.push_back(c.label(index));
  c.contract.merge(function.contract);
  const auto precision = [&](const Formula& formula, std::optional<DType>& declared) {
    const Value value = formula ? scope.evaluate(formula) : Value();
    if (!value.is_none() && !declared) declared = parse_dtype(value.as_text());
  };
  precision(function.intermediates, c.contract.intermediates);
  precision(function.accumulator, c.contract.accumulator);
  if (function.alignment) alignment = scope.evaluate(function.alignment).as_int64();
  if ((alignment & (alignment - 1)) != 0 || alignment > 4096)
    throw Error("{}: an alignment is a power of two up to 4096", function.alignment.place);
}

void Binding::make_groups() {
  const std::int64_t count = scope.evaluate(function.groups).as_int64();
  if (count > kMostGroups) throw Error("{} groups are over the limit of {}", count, kMostGroups);
  for (const auto& [name, value] : cells.values) {
    if (count > 0 && function.is_per_group(name) && value.is_sequence() && std::ssize(value.items()) != count)
      throw Error("{} has {} values for {} groups", name, value.items().size(), count);
  }
  for (std::int64_t group = 0; group < count; ++group)
    groups.emplace_back(scope.description, function, cells.values_of_group(function, group), scope.negative);
}

void Binding::lay_out_group(std::size_t group, std::uint64_t seed, Patterns patterns) {
  Scope& own = scope_of(group);
  const auto complete = [&](Operand& operand) {
    operand.group = group;
    const bool structured = operand.form > Form::matrix || operand.symmetry != Operand::Symmetry::general;
    const bool expanded = operand.rule->role != Role::input || function.formula_uses(operand.name());
    if (structured && expanded && element_count(operand.logical_shape()) > kMaxLogicalElements) {
      throw Skip("the reference needs {} as a full array, and {} is over the limit of 2^28 elements",
                 operand.name(), shape_text(operand.logical_shape()));
    }
    if (operand.form != Form::sparse) return;
    if (patterns == Patterns::estimated) return estimate_pattern(operand, own);
    draw_pattern(operand, own, hash64(operand.name(), seed));
  };
  std::ranges::move(lay_out(own, complete), std::back_inserter(operands));
}

void Binding::add_tensors(Operand& operand, Case& c) {
  Scope& own = scope_of(operand.group);
  const std::string label =
      function.groups ? fmt::format("{}_{}", operand.name(), operand.group) : operand.name();
  operand.tensor = c.tensors.size();
  const auto add_indices = [&](const char* member, Axis axis, Role role) {
    c.add_slot(operand.name() + member, Slot::Form::single, role,
               {{.dtype = index_array_type(operand, axis),
                 .shape = {index_array_size(operand, axis)},
                 .structural = true}});
  };
  if (operand.is_sized_by_run()) return add_indices(".row_array", Axis::rows, Role::output);
  TensorSpec spec{.dtype = operand.dtype,
                  .shape = operand.shape,
                  .layout = layout_for(operand.shape, operand.strides),
                  .unused = unused_elements(operand)};
  const Role role = operand.rule->role == Role::in_out && !operand.read ? Role::output : operand.rule->role;
  // Probes would undo what `condition` does.
  spec.structural =
      operand.fill != Operand::Fill::drawn || operand.rule->is_scratch || operand.rule->values ||
      (operand.symmetry == Operand::Symmetry::hermitian && role == Role::in_out && is_complex(operand.dtype));
  if (const std::optional<Value> range = own.option(operand.call(), "range")) {
    if (range->items().size() != 2) throw Error("{}: range= takes (low, high)", operand.rule->rule.place);
    spec.data = {.kind = DataSpec::Kind::uniform,
                 .stated = true,
                 .low = range->items()[0].as_number(),
                 .high = range->items()[1].as_number()};
  }
  if (fillings_.contains(operand.name())) fillings_.at(operand.name()).describe(spec);
  c.add_slot(label, Slot::Form::single, role, {std::move(spec)});
  if (operand.rule->may_be_destroyed) c.contract.merge(parse_contract("updates=" + label));
  if (operand.form != Form::sparse) return;
  add_indices(".row_array", Axis::rows, Role::input);
  add_indices(".column_array", Axis::columns, Role::input);
}

void Binding::customize(const Tensors& inputs) const {
  for (const Operand& operand : operands) {
    const Tensor& values = inputs[operand.tensor];
    if (!values.present()) continue;
    if (fillings_.contains(operand.name())) {
      at_place(operand.name(),
               [&] { fillings_.at(operand.name()).apply(values, operand.form == Form::matrix); });
    }
    condition(operand, values);
    if (operand.form != Form::sparse) continue;
    write_index_array(operand, Axis::rows, inputs[operand.tensor + 1]);
    write_index_array(operand, Axis::columns, inputs[operand.tensor + 2]);
  }
}

bool Binding::has_trivial_result() const {
  const auto is_operand = [&](const std::string& name) { return function.operand(name) != nullptr; };
  const auto is_empty = [](const Operand& operand) { return element_count(operand.logical_shape()) == 0; };
  return (function.reference && std::ranges::all_of(split(function.reference.text, ','), is_operand)) ||
         std::ranges::any_of(operands, is_empty);
}

bool Binding::is_empty() {
  const auto is_emptied = [&](const Operand& operand) {
    const auto is_zero_size = [&](const Parameter& parameter) {
      return parameter.kind == Parameter::Kind::size &&
             scope_of(operand.group).usable(parameter.name).as_number() == 0;
    };
    return element_count(operand.logical_shape()) == 0 &&
           std::ranges::any_of(function.parameters, is_zero_size);
  };
  return group_count() == 0 || std::ranges::any_of(operands, is_emptied);
}

bool Binding::takes_layout(std::size_t tensor, const Layout& layout) const {
  if (function.groups) return false;
  const auto owner = std::ranges::upper_bound(operands, tensor, {}, &Operand::tensor) - 1;
  if (scope.description.runtime != Runtime::host && layout.storage_elements > kMostProbedElements)
    return false;
  const auto aligned = [&](std::int64_t elements) {
    return alignment == 0 || elements * size_of(owner->dtype) % static_cast<std::int64_t>(alignment) == 0;
  };
  if (!aligned(layout.offset) || (owner->pointer_array && !aligned(layout.strides[0]))) return false;
  if (owner->form == Form::sparse) return layout.strides == Shape{1};
  if (owner->form == Form::tensor && passes_strides(*owner, function))
    return std::ranges::all_of(layout.strides,
                               [](std::int64_t stride) { return stride > 0 && stride <= INT32_MAX; }) &&
           layout.storage_elements <= INT32_MAX;
  std::map<std::string, Value> given = cells.values;
  for (const auto& [keyword, value] : spacings(*owner, layout.strides)) {
    const Parameter* parameter = spacing_parameter(*owner, keyword, function);
    if (parameter == nullptr) continue;
    const Prototype::Parameter* declared = function.prototype.find(parameter->name);
    const DType type = declared == nullptr ? DType::int32 : declared->type.base.value_or(DType::int32);
    // Few libraries allow an increment of 0, so only a case may ask for it.
    if ((value == 0 && keyword == "inc") || std::abs(value) > info(type).highest) return false;
    given[parameter->name] = Value::integer(value);
  }
  try {
    Scope other(scope.description, function, std::move(given), false);
    const auto count = [&](const Operand& now) {
      publish_counts(*std::ranges::find(operands, now.rule, &Operand::rule), other);
    };
    return std::ranges::equal(
        lay_out(other, count), operands, [&](const Operand& now, const Operand& before) {
          return now.form == Form::sparse ||
                 (now.shape == before.shape &&
                  same_strides(now, &before == &*owner ? layout.strides : before.strides));
        });
  } catch (const Error&) {
    return false;
  }
}

}  // namespace opvet::capi
