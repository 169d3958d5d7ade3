#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "targets/capi/binding/operand.h"
#include "tensor/arena.h"

// Between an operand's physical tensor and the logical array that a reference sees.
namespace opvet::capi {

// A reference sees structured operands as full arrays, so this limits their size.
inline constexpr std::int64_t kMaxLogicalElements = std::int64_t{1} << 28;

// For TensorSpec::unused; null when every element is used.
std::shared_ptr<const std::vector<std::uint8_t>> unused_elements(const Operand& operand);

// The full array, with `op` applied. An operand that is not read gives zeros.
Tensor expand(const Operand& operand, const Tensor& physical, Arena& arena);
// The stored elements of a full array, with zeros in the unused places.
Tensor contract(const Operand& operand, const Tensor& logical);

// Gives a matrix its `fill`, and the diagonal of a Hermitian one that is updated real.
void condition(const Operand& operand, const Tensor& physical);

}  // namespace opvet::capi
