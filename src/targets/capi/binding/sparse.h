#pragma once

#include <cstdint>

#include "record/record.h"
#include "targets/capi/binding/operand.h"

namespace opvet::capi {

// Draws where a sparse operand has entries, and sets its shape and its counts. Throws Error or Skip.
void draw_pattern(Operand& operand, Scope& scope, std::uint64_t seed);
// Gives it likely counts, and no entries.
void estimate_pattern(Operand& operand, Scope& scope);
// Sets `A.nnz` and the other counts.
void publish_counts(const Operand& operand, Scope& scope);

// What the library gets for one axis: offsets where the format compresses that axis, else indices.
// Sliced ELL has its slices' offsets for the rows.
enum class Axis : std::uint8_t { rows, columns };
DType index_array_type(const Operand& operand, Axis axis);
std::int64_t index_array_size(const Operand& operand, Axis axis);
void write_index_array(const Operand& operand, Axis axis, const Tensor& to);

// A CSR matrix that the library made, as a full array; absent, with a finding, when it is not valid.
Tensor assemble(const Operand& operand, const Tensor& offsets, const Tensor& columns, const Tensor& values,
                std::vector<Finding>& findings);

}  // namespace opvet::capi
