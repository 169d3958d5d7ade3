#pragma once

#include <cstdint>
#include <vector>

#include "cases/case.h"
#include "tensor/tensor.h"

namespace opvet::capi {

// What a cell asks an operand to hold: a number, a tuple of all its elements, or a fill word such as
// RANDOM_UPPER_2_3 (docs/c-libraries.md).
class Filling {
 public:
  // Throws Error.
  explicit Filling(const Value& cell);

  void describe(TensorSpec& spec) const;
  // Over the drawn values. Triangles and bands are cut out only of a `full_matrix`. Throws Error.
  void apply(const Tensor& tensor, bool full_matrix) const;

 private:
  enum class Method : std::uint8_t { index, random, value, listed };
  enum class Pattern : std::uint8_t {
    plain,
    upper,
    lower,
    diagonal,
    banded,
    alternating,
    extreme,
    ill_conditioned,
    special
  };

  void parse(const std::string& word);
  double element(std::int64_t flat, double drawn, DType dtype) const;
  double weight(std::int64_t row, std::int64_t column, std::int64_t columns) const;

  Method method_ = Method::index;
  Pattern pattern_ = Pattern::plain;
  double first_ = 1;
  double second_ = 1;
  double below_ = 0;
  double above_ = 0;
  std::vector<Value> listed_;
};

}  // namespace opvet::capi
