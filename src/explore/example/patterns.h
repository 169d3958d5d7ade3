#pragma once

#include <algorithm>
#include <optional>
#include <ranges>
#include <string>

#include "base/spelling.h"
#include "cases/structure.h"
#include "tensor/convert.h"

// What one tensor's values show by themselves.
namespace opvet {

// A tensor read as rows of numbers. Nothing is copied, so a test that fails early is cheap on a vast one.
struct Sample {
  explicit Sample(const Tensor& example)
      : tensor(example),
        count(example.elements()),
        columns(example.shape.empty() ? 1 : example.shape.back()) {}

  double operator[](std::int64_t flat) const {
    return static_cast<double>(load_element(tensor.dtype, tensor.at(flat)));
  }
  // Whether the test holds for every flat index.
  template <class Test>
  bool all(Test test) const {
    for (std::int64_t flat = 0; flat < count; ++flat) {
      if (!test(flat)) return false;
    }
    return true;
  }
  // Whether it holds for each element and the one before it in its row.
  template <class Test>
  bool all_steps(Test test) const {
    return all(
        [&](std::int64_t flat) { return flat % columns == 0 || test((*this)[flat - 1], (*this)[flat]); });
  }

  Tensor tensor;
  std::int64_t count;
  std::int64_t columns;
};

// For a tensor with elements. `name` is its parameter's.
std::optional<Structure> mask_pattern(const Sample& sample, const std::string& name);
std::optional<Structure> real_pattern(const Sample& sample, const std::string& name);

}  // namespace opvet
