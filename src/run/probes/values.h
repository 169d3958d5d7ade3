#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "cases/case.h"
#include "judge/auto/harsh_inputs.h"

namespace opvet {

class Canvas;

// One way to make an input harsh.
struct Recipe {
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
