#include "run/probes/invariance.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "run/probes/siblings.h"
#include "tensor/convert.h"

namespace opvet {
namespace {

// It is given a value, brought to a magnitude near 1, and its place.
using Change = std::function<double(double, std::size_t)>;

std::optional<Expected> expect_changed(Trial& trial, Tensors inputs, std::size_t input,
                                       const Change& change) {
  Tensor& tensor = inputs[input];
  std::vector<double> parts = dense_parts(tensor);
  double largest = 0;
  for (const double part : parts) largest = std::isfinite(part) ? std::max(largest, std::abs(part)) : largest;
  for (std::size_t at = 0; at < parts.size(); ++at)
    parts[at] = change(largest > 0 ? 2 * parts[at] / largest : 0, at);
  tensor = Tensor::allocate(is_complex(tensor.dtype) ? DType::complex128 : DType::float64, tensor.shape);
  encode(DType::float64, parts.data(), tensor.data, parts.size());
  std::optional<Expected> expected;
  return try_expect(trial, inputs, expected) ? expected : std::nullopt;
}

// For each output, the share of its elements that the change moves by more than `tolerance` of their size.
std::vector<double> moved_shares(Trial& trial, const Tensors& plain, std::size_t input, const Change& change,
                                 double tolerance) {
  const auto before = expect_changed(trial, plain, input, [](double value, std::size_t) { return value; });
  const auto after = expect_changed(trial, plain, input, change);
  if (!before || !after || before->outputs.size() != after->outputs.size()) return {};
  std::vector<double> shares;
  for (std::size_t output = 0; output < before->outputs.size(); ++output) {
    const std::vector<double> one = dense_parts(before->outputs[output].values);
    const std::vector<double> other = dense_parts(after->outputs[output].values);
    double moved = 0;
    for (std::size_t at = 0; at < one.size(); ++at) {
      const bool same = at < other.size() && (one[at] == other[at] ||
                                              std::abs(one[at] - other[at]) <= tolerance * std::abs(one[at]));
      moved += same ? 0 : 1;
    }
    shares.push_back(one.empty() ? 0 : moved / static_cast<double>(one.size()));
  }
  return shares;
}

// An epsilon moves a few elements of a normalisation.
std::vector<bool> mostly_unmoved(const std::vector<double>& shares) {
  std::vector<bool> unmoved(shares.size());
  std::transform(shares.begin(), shares.end(), unmoved.begin(), [](double share) { return share <= 0.25; });
  return unmoved;
}

}  // namespace

std::vector<double> dense_parts(const Tensor& tensor) {
  if (!tensor.present()) return {};
  const Tensor dense = densify(tensor);
  std::vector<double> parts(dense.elements() * (is_complex(dense.dtype) ? 2 : 1));
  decode(real_part(dense.dtype), dense.data, parts.data(), parts.size());
  return parts;
}

std::vector<bool> ignores_scale(Trial& trial, const Tensors& plain, std::size_t input) {
  return mostly_unmoved(
      moved_shares(trial, plain, input, [](double value, std::size_t) { return value * 0x1p12; }, 0x1p-6));
}

std::vector<bool> ignores_shift(Trial& trial, const Tensors& plain, std::size_t input) {
  return mostly_unmoved(
      moved_shares(trial, plain, input, [](double value, std::size_t) { return value + 3; }, 0x1p-6));
}

std::vector<bool> depends_on(Trial& trial, const Tensors& plain, std::size_t input) {
  const Change scramble = [](double value, std::size_t at) {
    return value / 2 + (at % 3 == 0 ? 1.5 : -0.25);
  };
  const std::vector<double> shares = moved_shares(trial, plain, input, scramble, 0);
  std::vector<bool> depends(shares.size());
  std::transform(shares.begin(), shares.end(), depends.begin(), [](double share) { return share > 0; });
  return depends;
}

}  // namespace opvet
