#pragma once

#include <memory>
#include <optional>

#include "run/trial.h"

namespace opvet {

// False when the reference rejects these inputs.
bool try_expect(Trial& trial, const Tensors& inputs, std::optional<Expected>& expected);

// A case made from another, bound and with its inputs and reference values.
struct Sibling {
  // Nothing when the target or the reference rejects it.
  static std::optional<Sibling> of(Worker& worker, Case c);

  std::unique_ptr<Trial> trial;
  Tensors inputs;
  std::optional<Expected> expected;
};

}  // namespace opvet
