#include "explore/example/oracle.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "tensor/convert.h"

namespace opvet {
namespace {

std::span<const double> numbers_of(const Tensor& wide) {
  return {wide.as<double>(), static_cast<std::size_t>(wide.elements())};
}

// Why the step could not be taken; empty when it was.
std::string trouble_of(const std::function<void()>& step) {
  Record record;
  record_trouble(record, step);
  return record.reason;
}

}  // namespace

Oracle::Oracle(Worker& worker, const Case& c) {
  trouble_of([&] {
    auto trial = std::make_unique<Trial>(worker, c);
    inputs = trial->make_inputs();
    trial_ = std::move(trial);
  });
}

std::optional<Tensors> Oracle::answer(const Tensors& values) const {
  std::optional<Expected> expected;
  if (ready()) trouble_of([&] { expected = trial_->expect(values); });
  if (!expected) return std::nullopt;
  Tensors results;
  for (const Expected::Output& output : expected->outputs) {
    if (output.values.present()) results.push_back(cast(output.values, DType::float64));
  }
  return results;
}

Tensors Oracle::inputs_with(std::size_t tensor,
                            const std::function<std::optional<double>(std::int64_t)>& value_at) const {
  Tensors changed = inputs;
  const Tensor& own = changed[tensor] = cast(inputs[tensor], inputs[tensor].dtype);
  for (std::int64_t flat = 0; flat < own.elements(); ++flat) {
    if (const std::optional<double> value = value_at(flat)) store_element(own.dtype, *value, own.at(flat));
  }
  return changed;
}

std::string Oracle::objection_to_dtypes() const {
  if (!ready()) return {};
  std::string objection = trouble_of([&] { trial_->call->reference().compute(inputs, Precision::declared); });
  // These are how PyTorch and NumPy say that they lack a kernel, which is no word of the reference's author.
  for (const char* lack :
       {"not implemented for '", "is unsupported in linalg", "Low precision dtypes not supported"}) {
    if (objection.find(lack) != std::string::npos) return {};
  }
  return objection;
}

bool agree(const Tensor& one, const Tensor& other, double share) {
  if (one.shape != other.shape) return false;
  double largest = 0;
  for (const double value : numbers_of(one))
    largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  return std::ranges::equal(numbers_of(one), numbers_of(other), [&](double left, double right) {
    return left == right || std::abs(left - right) <= share * largest ||
           (std::isnan(left) && std::isnan(right));
  });
}

bool agree(const Tensors& one, const Tensors& other) {
  return std::ranges::equal(one, other,
                            [](const Tensor& left, const Tensor& right) { return agree(left, right); });
}

bool all_finite(const Tensors& answer) {
  return std::ranges::all_of(answer, [](const Tensor& result) {
    return std::ranges::all_of(numbers_of(result), [](double value) { return std::isfinite(value); });
  });
}

}  // namespace opvet
