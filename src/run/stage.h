#pragma once

#include <optional>
#include <vector>

#include "run/trial.h"

namespace opvet {

// The tensors of one execution, in guarded memory: inputs filled, pure outputs poisoned.
class Stage {
 public:
  Stage(Workspace& workspace, const Case& c, const CallTraits& traits, const Tensors& inputs,
        const Staging& staging);

  const Tensors& tensors() const { return tensors_; }
  // After the call: adds a finding for each broken guard and each tensor that should not have changed, and
  // tells the execution what its outputs held.
  void inspect(Execution& execution) const;

 private:
  Tensor in_place_of(std::size_t input, const TensorSpec& output) const;
  std::optional<Finding> check_unused(std::size_t tensor) const;
  std::optional<Finding> check_unchanged(std::size_t tensor) const;

  const Case& case_;
  FillKind fill_;
  bool must_refuse_;
  Tensors tensors_;
  Tensors before_;  // What each tensor that must stay as it is held; absent for the others.
  std::vector<std::optional<GuardedTensor>> guards_;
};

// Sets the elements that `mask` marks.
void fill_marked(const Tensor& tensor, const std::vector<std::uint8_t>& mask, Fill fill);

// For outputs that no reference will judge: a finding for each that still holds its poison somewhere.
std::vector<Finding> find_unwritten(const Execution& execution);

}  // namespace opvet
