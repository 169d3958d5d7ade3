#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "targets/capi/binding/scope.h"

namespace opvet::capi {

// Where a sparse matrix has entries, in the order of its values. Indices count from 0.
struct Pattern {
  enum class Format : std::uint8_t { csr, csc, coo, sliced_ell };
  Format format = Format::csr;
  int base = 0;
  DType index = DType::int32;
  DType offset = DType::int32;
  std::vector<std::int64_t> rows;  // Both are -1 where a slice is padded.
  std::vector<std::int64_t> columns;
  std::map<std::string, std::int64_t> counts;  // `nnz`, `size`, and `slices` or `blocks` where it has them.
};

// A logical array of one case, and the physical tensor that stores it.
struct Operand {
  enum class Form : std::uint8_t { number, vector, tensor, matrix, packed, band, sparse };
  enum class Symmetry : std::uint8_t { general, symmetric, hermitian, triangular };
  // Each but the first makes a matrix well-conditioned.
  enum class Fill : std::uint8_t { drawn, dominant, definite, conditioned };

  const std::string& name() const { return rule->name; }
  const Expression& call() const { return rule->rule.expression; }
  // Before `op` is applied.
  Shape logical_shape() const;
  // Its arrays are allocated during the run, once the library has counted the entries.
  bool is_sized_by_run() const { return form == Form::sparse && rule->role == Role::output; }

  const OperandRule* rule = nullptr;
  Form form = Form::number;
  DType dtype = DType::float32;
  Place place = Place::device;
  bool read = true;
  bool padded = false;  // The call may leave undefined data where no residual looks.

  std::int64_t rows = 1;  // As stored; a vector's length.
  std::int64_t columns = 1;
  bool transposed = false;
  bool conjugated = false;
  bool row_major = false;
  Symmetry symmetry = Symmetry::general;
  bool upper = false;
  bool unit = false;
  Fill fill = Fill::drawn;
  std::int64_t below = 0;  // A band's diagonals.
  std::int64_t above = 0;
  std::optional<std::int64_t> batch;
  bool pointer_array = false;
  Place pointers_place = Place::device;
  std::size_t group = 0;
  Pattern pattern;

  Shape shape;
  Shape strides;
  // Its values' place in Case::tensors. A sparse operand's row array and column array come next.
  // One that the run sizes has only its row offsets.
  std::size_t tensor = 0;
};

// Works out each operand and checks the function's requirements. Sets the default leading dimensions and
// strides in `scope`, and members such as `A.rows`. `complete` gets each operand before the next is
// worked out, so that it can count a sparse one's entries. Throws Error.
std::vector<Operand> lay_out(Scope& scope, const std::function<void(Operand&)>& complete);

// Sets a tensor's `.strides`, and `.stride0` and so on.
void publish_strides(const Operand& operand, const Shape& strides, Scope& scope);
// Whether the steps pass those on, so that it can have any layout.
bool passes_strides(const Operand& operand, const Function& function);

// The `ld`, `inc` and `stride` that these strides stand for, by keyword.
std::map<std::string, std::int64_t> spacings(const Operand& operand, const Shape& strides);
// The parameter that an operand's keyword names, if a case may set it; else null.
const Parameter* spacing_parameter(const Operand& operand, const std::string& keyword,
                                   const Function& function);

}  // namespace opvet::capi
