#include "explore/covering/loose_integers.h"

#include <algorithm>

#include "host/process.h"
#include "run/case_parts.h"
#include "run/trial.h"

namespace opvet {
namespace {

bool has_input_shapes_of(const Case& c, const Case& row) {
  return std::ranges::all_of(free_inputs(c), [&](std::size_t input) {
    return input < row.tensors.size() && row.tensors[input].shape == c.tensors[input].shape;
  });
}

// The range of indices ends at a dim of the data, and moves with it.
bool is_loose_in(const Case& row, std::size_t slot) {
  if (slot >= row.slots.size() || row.slots[slot].count == 0) return false;
  const TensorSpec& own = row.tensors[row.slots[slot].first];
  bool has_data = false;
  for (const std::size_t input : free_inputs(row)) {
    const TensorSpec& other = row.tensors[input];
    if (other.dtype == own.dtype) continue;
    has_data = true;
    const auto ends_range = [&](std::int64_t dim) {
      return own.data.high == dim || own.data.high == dim - 1;
    };
    if (std::ranges::any_of(other.shape, ends_range)) return false;
  }
  return has_data && own.data.stated;
}

}  // namespace

std::optional<std::string> loose_integers_behind(Worker& worker, const Attempt& failure,
                                                 const std::vector<Case>& rows) {
  if ((failure.kind() != FindingKind::out_of_bounds && failure.kind() != FindingKind::uninitialized) ||
      std::ranges::any_of(rows, [&](const Case& row) { return has_input_shapes_of(failure.c, row); }))
    return std::nullopt;
  Case zeroed = failure.c;
  std::optional<std::string> name;
  for (const std::size_t input : free_inputs(zeroed)) {
    TensorSpec& spec = zeroed.tensors[input];
    if (!is_integral(spec.dtype) || size_of(spec.dtype) < 4 || has_given_values(zeroed, input) ||
        std::ranges::none_of(rows, [&](const Case& row) { return is_loose_in(row, spec.slot); }))
      continue;
    spec.data = {.stated = true, .low = 0, .high = 0};
    name = zeroed.slots[spec.slot].name;
  }
  if (!name) return std::nullopt;
  const Attempt again{zeroed, run_case(worker, zeroed, false)};
  if (interrupted()) return std::nullopt;
  const bool remains = std::ranges::any_of(again.record.findings, [&](const Finding& finding) {
    return finding.kind == failure.kind() && finding.site == failure.record.findings.front().site;
  });
  return remains || again.rejected() ? std::nullopt : name;
}

}  // namespace opvet
