#include "explore/example/example.h"

#include "explore/example/integer_roles.h"
#include "explore/example/patterns.h"
#include "explore/family.h"
#include "inputs/overrides.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

constexpr std::int64_t kLeastForSign = 16;

std::pair<double, double> span_of(const Sample& sample) {
  std::pair<double, double> span = {sample[0], sample[0]};
  for (std::int64_t flat = 1; flat < sample.count; ++flat)
    span = {std::min(span.first, sample[flat]), std::max(span.second, sample[flat])};
  return span;
}

// A range that is merely the example's own span says nothing more than the example does.
bool has_own_range(const DataSpec& data, const Sample& sample) {
  return data.stated && (is_floating(sample.tensor.dtype) ||
                         span_of(sample) != std::pair<double, double>(data.low, data.high));
}

std::optional<Structure> structure_of(const Case& row, std::size_t tensor, const Oracle& example) {
  const Sample sample(example.inputs[tensor]);
  const std::string& name = row.slots[row.tensors[tensor].slot].name;
  const DType dtype = sample.tensor.dtype;
  if (is_floating(dtype)) {
    if (auto mask = mask_pattern(sample, name)) return mask;
    return real_pattern(sample, name);
  }
  // Zeros and then ones may as well be sorted labels.
  if (dtype == DType::boolean || size_of(dtype) < 4 || mentions(name, {"mask"}))
    return mask_pattern(sample, name);
  if (auto role = integer_role(row, tensor, example)) return role;
  return mask_pattern(sample, name);
}

// Equal offsets for queries and keys have to stay equal.
void tie_to_equal_input(const Tensors& inputs, std::size_t tensor, Case& row) {
  std::optional<Structure>& own = row.tensors[tensor].structure;
  for (std::size_t earlier = 0; earlier < tensor && own && !own->like && is_integral(inputs[tensor].dtype);
       ++earlier) {
    const std::optional<Structure>& other = row.tensors[earlier].structure;
    if (other && other->kind == own->kind && inputs[earlier].dtype == inputs[tensor].dtype &&
        inputs[earlier].shape == inputs[tensor].shape &&
        first_difference(inputs[earlier], inputs[tensor]) < 0) {
      own->like = row.tensors[earlier].slot;
    }
  }
}

}  // namespace

const Case* example_for(const Case& row, const std::vector<const Case*>& with_files) {
  const auto alike = [](const TensorSpec& one, const TensorSpec& other) {
    return one.shape == other.shape && one.dtype == other.dtype;
  };
  const auto found = std::ranges::find_if(with_files, [&](const Case* other) {
    return other->kind == row.kind && other->op == row.op &&
           std::ranges::equal(row.tensors, other->tensors, alike);
  });
  return found == with_files.end() || has_input_files(row) ? nullptr : *found;
}

Adoption adopt_structures(Worker& worker, const Case& example, Case& row) {
  const Oracle oracle(worker, example);
  Adoption adoption;
  for (std::size_t i = 0; i < std::min(oracle.inputs.size(), row.tensors.size()); ++i) {
    TensorSpec& spec = row.tensors[i];
    if (!oracle.inputs[i].present() || oracle.inputs[i].elements() == 0 || is_complex(spec.dtype) ||
        has_given_values(row, i))
      continue;
    const Sample sample(oracle.inputs[i]);
    if (has_own_range(spec.data, sample)) continue;
    spec.structure = structure_of(row, i, oracle);
    tie_to_equal_input(oracle.inputs, i, row);
    if (spec.structure) {
      spec.data = {};
      adoption.changed_row = true;
    } else if (is_integral(spec.dtype)) {
      adoption.plain_integers.push_back(i);
    } else if (sample.count >= kLeastForSign &&
               sample.all([&](std::int64_t flat) { return sample[flat] < 0; })) {
      // Values that are all positive may come of `rand`. Nothing makes them all negative but need, as a
      // decay's logarithm.
      const auto [low, high] = span_of(sample);
      spec.data = {.stated = true, .low = low, .high = high};
      adoption.changed_row = true;
    }
  }
  if (adoption.changed_row) keep_ceilings(row);
  return adoption;
}

bool free_spelt_out_inputs(Worker& worker, Case& row) {
  const auto is_spelt_out = [&](const Slot& slot) {
    return slot.form == Slot::Form::single && is_integral(row.tensors[slot.first].dtype) &&
           find_override(row, slot) != nullptr && mentions(slot.name, {"cu_", "offset", "ptr", "len"});
  };
  if (!row.traits().names_python || std::ranges::none_of(row.slots, is_spelt_out)) return false;
  const Oracle oracle(worker, row);
  bool changed = false;
  for (const Slot& slot : row.slots) {
    if (!oracle.ready() || !is_spelt_out(slot) || !oracle.inputs[slot.first].present() ||
        oracle.inputs[slot.first].elements() == 0)
      continue;
    row.tensors[slot.first].structure = integer_role(row, slot.first, oracle);
    if (!row.tensors[slot.first].structure) continue;
    tie_to_equal_input(oracle.inputs, slot.first, row);
    row.attributes.erase(slot.name);
    changed = true;
  }
  if (changed) keep_ceilings(row);
  return changed;
}

}  // namespace opvet
