#include "targets/python/declared_outputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/error.h"
#include "inputs/generate.h"
#include "inputs/random.h"
#include "tensor/convert.h"

namespace opvet::python {
namespace {

// The outputs that the case lists, in order; null for an optional one that is absent.
std::vector<const TensorSpec*> declared_outputs(const Case& c, bool with_in_place) {
  std::vector<const TensorSpec*> specs;
  for (const Slot& slot : c.slots) {
    if (slot.role == Role::input || (slot.role == Role::in_out && !with_in_place)) continue;
    if (slot.form == Slot::Form::absent) specs.push_back(nullptr);
    for (std::size_t i = 0; i < slot.count; ++i) specs.push_back(&c.tensors[slot.first + i]);
  }
  return specs;
}

void reshape_like(const TensorSpec& spec, Tensor& output) {
  if (!output.present() || !output.contiguous()) return;
  if (spec.dtype == DType::complex32 && output.dtype == DType::float16 && !output.shape.empty() &&
      output.shape.back() == 2) {
    output.dtype = DType::complex32;
    output.shape.pop_back();
  }
  // NumPy has no 8-bit floats of its own, so a golden may give their bits.
  if (is_floating(spec.dtype) && info(spec.dtype).packed_bits == 8 && output.dtype == DType::uint8)
    output.dtype = spec.dtype;
  // A golden packs bits as the device does.
  if (spec.dtype == DType::uint1 && output.dtype == DType::uint8 && is_known(spec.shape) &&
      element_count(spec.shape) > 1 && output.elements() == (element_count(spec.shape) + 7) / 8) {
    Tensor bits = Tensor::allocate(spec.dtype, spec.shape);
    unpack(spec.dtype, output.data, bits.data, bits.elements());
    output = std::move(bits);
  }
  if (!spec.shape_from_data && is_known(spec.shape) && output.elements() == element_count(spec.shape)) {
    output.shape = spec.shape;
  }
  output.strides = row_major_strides(output.shape);
}

}  // namespace

void fit_to_declared_outputs(const Case& c, Convention convention, const Binding* target, Tensors& outputs) {
  if (convention == Convention::atk) return;
  std::vector<const TensorSpec*> specs = declared_outputs(c, convention == Convention::aclnn);
  if (convention == Convention::e2e) {
    std::erase(specs, nullptr);
    for (std::size_t i = 0; i < specs.size() && specs.size() == outputs.size(); ++i) {
      if (outputs[i].present() && target->passes(specs[i]->slot) && outputs[i].shape != specs[i]->shape) {
        throw Error("the case gives output {} the shape {}, but the reference's result has {}", i,
                    shape_text(specs[i]->shape), shape_text(outputs[i].shape));
      }
    }
    return;
  }
  // A golden may or may not hold a place for an absent output.
  for (std::size_t i = specs.size(); outputs.size() >= specs.size() && i-- > 0;) {
    if (specs[i] != nullptr) continue;
    outputs.erase(outputs.begin() + static_cast<std::ptrdiff_t>(i));
    specs.erase(specs.begin() + static_cast<std::ptrdiff_t>(i));
  }
  std::erase(specs, nullptr);
  // What follows a kernel's outputs may be the inputs that it updates.
  const bool may_have_more = convention == Convention::kernel && !c.contract.updates.empty();
  if (outputs.size() > specs.size() && !specs.empty() && !may_have_more) outputs.resize(specs.size());
  for (std::size_t i = 0; i < std::min(specs.size(), outputs.size()); ++i)
    reshape_like(*specs[i], outputs[i]);
}

void narrow_limits(const Case& c, Tensors& outputs) {
  std::vector<const TensorSpec*> specs = declared_outputs(c, false);
  std::erase(specs, nullptr);
  for (std::size_t i = 0; i < std::min(specs.size(), outputs.size()); ++i) {
    const Tensor& output = outputs[i];
    if (!output.present() || output.dtype != DType::float64 || !output.contiguous() ||
        !is_floating(specs[i]->dtype))
      continue;
    const auto highest = static_cast<double>(info(specs[i]->dtype).highest);
    for (double& value : std::span(output.as<double>(), output.elements())) {
      if (std::abs(value) == std::numeric_limits<double>::max()) value = std::copysign(highest, value);
    }
  }
}

std::vector<Finding> check_declared_outputs(const Case& c, const Tensors& outputs) {
  std::vector<const TensorSpec*> specs = declared_outputs(c, false);
  std::erase(specs, nullptr);
  if (outputs.size() < specs.size()) {
    return {{FindingKind::shape, fmt::format("the call returned {} outputs, but the case lists {}",
                                             outputs.size(), specs.size())}};
  }
  std::vector<Finding> findings;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    if (!specs[i]->shape_from_data && outputs[i].shape != specs[i]->shape) {
      findings.push_back(
          {FindingKind::shape, fmt::format("output {}: its shape is {}, but the case says {}", i,
                                           shape_text(outputs[i].shape), shape_text(specs[i]->shape))});
    }
    if (outputs[i].dtype != specs[i]->dtype) {
      findings.push_back({FindingKind::dtype, fmt::format("output {}: its dtype is {}, but the case says {}",
                                                          i, name(outputs[i].dtype), name(specs[i]->dtype))});
    }
  }
  return findings;
}

std::uint32_t host_seed(const Case& c, const Workspace& workspace) {
  return static_cast<std::uint32_t>(substream(workspace.settings.seed, data_seed_of(c)));
}

}  // namespace opvet::python
