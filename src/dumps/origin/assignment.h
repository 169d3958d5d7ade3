#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "dumps/origin/recompute.h"

namespace opvet::dumps {

// The output of `tensor[index] = value` in both runs. Only the elements that a run changed are the call's
// own; the rest may be whatever was in a fresh buffer.
class Assignment {
 public:
  // Nothing for another call, or where a tensor is lacking.
  static std::optional<Assignment> find(const LoadedCall& target, std::size_t target_leaf,
                                        const LoadedCall& bench, std::size_t bench_leaf);

  // The target's and the bench's values of the changed elements, as vectors.
  std::pair<Tensor, Tensor> changed_elements() const;
  // The target's output, with the bench's values in the changed elements.
  Tensor expected() const;

 private:
  struct Side {
    Tensor before;  // Both are dense.
    Tensor after;

    bool changed(std::int64_t flat) const;
  };

  static std::optional<Side> side_of(const LoadedCall& loaded, std::size_t output);
  bool changed(std::int64_t flat) const { return target_.changed(flat) || bench_.changed(flat); }

  Side target_;
  Side bench_;
};

}  // namespace opvet::dumps
