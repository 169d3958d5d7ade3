#include "operators/terms.h"

#include <algorithm>

namespace opvet {

std::int64_t summed_terms(const OperatorFacts& facts, std::span<const Shape> inputs, const Shape& output) {
  if (facts.adds_to_product && !inputs.empty()) inputs = inputs.subspan(1);
  const auto is_scalar = [](const Shape& shape) { return element_count(shape) <= 1; };
  if (inputs.empty() || is_scalar(inputs[0]) || element_count(output) == 0) return 0;
  if (facts.adds_up) return inputs.size() == 1 ? element_count(inputs[0]) / element_count(output) : 0;
  if (inputs.size() < 2 || is_scalar(inputs[1])) return 0;
  const Shape& second = inputs[1];
  if (facts.convolves) return element_count(second) / second[0];
  // A causal mask leaves half of the keys.
  if (facts.attends) return second.size() >= 2 ? second.end()[-2] / 2 : 0;
  const std::int64_t inner = inputs[0].back();
  return facts.multiplies_matrices && std::ranges::count(second, inner) > 0 ? inner : 0;
}

}  // namespace opvet
