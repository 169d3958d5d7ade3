#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "run/trial.h"

namespace opvet {

// One case's reference, asked without running the operator.
class Oracle {
 public:
  Oracle(Worker& worker, const Case& c);

  // False when the case cannot be bound, or its inputs cannot be made.
  bool ready() const { return trial_ != nullptr; }
  // Its results in float64; nothing when it rejects these values, or there is no reference.
  std::optional<Tensors> answer(const Tensors& values) const;
  std::optional<Tensors> answer() const { return answer(inputs); }
  // The inputs, with the elements of one replaced where `value_at` gives a value for their flat position.
  Tensors inputs_with(std::size_t tensor,
                      const std::function<std::optional<double>(std::int64_t)>& value_at) const;
  // What it raises on the case's own dtypes, in which it does not otherwise run. Empty when it takes them.
  std::string objection_to_dtypes() const;

  Tensors inputs;

 private:
  std::unique_ptr<Trial> trial_;
};

// Whether two results of Oracle::answer agree, to within `share` of the largest magnitude.
bool agree(const Tensor& one, const Tensor& other, double share = 0);
bool agree(const Tensors& one, const Tensors& other);
bool all_finite(const Tensors& answer);

}  // namespace opvet
