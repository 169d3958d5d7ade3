#include "targets/capi/aclnn/acl_calls.h"

#include <cmath>
#include <utility>

namespace opvet::aclnn {

using capi::Argument;
using capi::Step;

Argument enum_of(std::int64_t number) { return Argument::number(DType::int32, number); }
Argument count_of(std::size_t count) { return Argument::number(DType::uint64, count); }
Argument dims_of(const Shape& dims) {
  return Argument::data(dims.data(), dims.size() * sizeof(std::int64_t));
}
Argument text_of(const std::string& text) { return Argument::data(text.c_str(), text.size() + 1); }

Step status_call(std::string symbol, std::vector<Argument> arguments) {
  return {.symbol = std::move(symbol),
          .arguments = std::move(arguments),
          .type = DType::int32,
          .check = Step::Check::returned_status};
}

std::vector<Step> determinism_steps(int level) {
  constexpr int kDeterministicOption = 0;
  std::vector<Step> steps;
  if (level == 0) return steps;
  // Operator libraries read the process's setting, and older ones the context's.
  for (const char* symbol : {"aclrtSetSysParamOpt", "aclrtCtxSetSysParamOpt"}) {
    for (const int value : {level, 0}) {
      steps.push_back(
          status_call(symbol, {enum_of(kDeterministicOption), Argument::number(DType::int64, value)}));
      steps.back().deferred = value == 0;
    }
  }
  return steps;
}

void skip_packed_tensors(const Case& c) {
  for (const TensorSpec& spec : c.tensors) {
    if (info(spec.dtype).packed_bits < 8)
      throw Skip("opvet does not pass packed {} tensors to an NPU", name(spec.dtype));
  }
}

bool cut_to_shape(const Shape& shape, Case& c, std::size_t tensor, Tensor& output,
                  std::vector<Finding>& findings) {
  if (shape == output.shape) return true;
  double count = 1;
  for (const std::int64_t dim : shape) count *= dim < 0 ? HUGE_VAL : static_cast<double>(dim);
  // The same elements under another shape are still the output that the case declares.
  if (count == static_cast<double>(output.elements())) return true;
  if (!(count < static_cast<double>(output.elements()))) {
    findings.push_back(
        {FindingKind::shape, fmt::format("{}: the call set its shape to {}, past the {} that it was given",
                                         c.label(tensor), shape_text(shape), shape_text(output.shape))});
    return false;
  }
  c.tensors[tensor].shape_from_data = true;
  if (shape.size() != 1 || output.shape.size() != 1) {
    if (!output.contiguous())
      throw Error("{}: its size depends on the data, so it cannot be a strided view", c.label(tensor));
    output.strides = row_major_strides(shape);
  }
  output.shape = shape;
  return true;
}

}  // namespace opvet::aclnn
