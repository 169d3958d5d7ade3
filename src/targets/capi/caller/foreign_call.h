#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <optional>
#include <vector>

#include "targets/capi/program/program.h"

namespace opvet::capi {

// One C value.
struct Cell {
  static Cell of(const void* pointer);
  void* pointer() const;
  std::int64_t integer() const;
  Cell as(DType wanted) const;

  DType type = kPointer;
  alignas(16) std::array<std::byte, 16> bytes{};
  bool points_to_struct = false;  // The variable is that struct, so this is its address.
  std::vector<DType> fields;      // It points to a struct of these, which goes by value.
};

// Calls a C function of any signature. The result means nothing when `returns` is empty.
Cell foreign_call(void* function, std::vector<Cell>& arguments, std::optional<DType> returns);

// What the library has reported through xerbla_ or cblas_xerbla since this was last called.
std::optional<Failure> take_hook_report();

}  // namespace opvet::capi
