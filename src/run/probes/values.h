#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "cases/case.h"
#include "tensor/tensor.h"

namespace opvet {

class Canvas;

// One way to make an input harsh.
struct Recipe {
  // How far its values lie from ordinary ones, which decides what a correct kernel is excused.
  enum class Reach : std::uint8_t { ordinary, large, wide, huge, tiny, subnormal, nonfinite, integer };
  enum class Operands : std::uint8_t { each, all };

  std::string_view name;
  std::string_view description;  // Follows "input 0 with".
  Reach reach;
  Operands operands;
  void (*paint)(Canvas&);
};

std::span<const Recipe> recipes();

// Overwrites a dense tensor's values, staying inside the range that `data` states. Returns whether the recipe
// suits its dtype.
bool apply_recipe(const Recipe& recipe, const DataSpec& data, std::uint64_t seed, const Tensor& dense);

}  // namespace opvet
