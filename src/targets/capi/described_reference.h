#pragma once

#include <nlohmann/json_fwd.hpp>

#include "targets/capi/binding/binding.h"
#include "targets/reference.h"
#include "targets/workspace.h"

namespace opvet::capi {

// A description's NumPy expression, evaluated on the logical operands.
class DescribedReference : public Reference {
 public:
  DescribedReference(Workspace& workspace, Binding& binding) : workspace_(workspace), binding_(binding) {}

  void customize(Tensors& inputs) override { binding_.customize(inputs); }
  std::optional<Expected> compute(const Tensors& inputs, Precision precision) override;
  bool transform(const Tensors& inputs, Tensors& actual, Expected& expected) override;
  // The outputs that no residual uses, once `compute` has run.
  const std::vector<std::string>& left_out() const { return left_out_; }

 private:
  // `solution` has the call's outputs when a residual is wanted.
  nlohmann::json evaluate(const Tensors& inputs, const Tensors& solution);
  std::vector<const Operand*> outputs() const;
  std::int64_t terms();

  Workspace& workspace_;
  Binding& binding_;
  std::vector<std::string> left_out_;
};

}  // namespace opvet::capi
