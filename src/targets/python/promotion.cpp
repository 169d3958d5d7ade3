#include "targets/python/promotion.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "tensor/convert.h"

namespace opvet::python {
namespace {

std::optional<DType> dtype_argument(const Argument& argument) {
  if (!argument.given || argument.value.kind() != Value::Kind::text) return std::nullopt;
  const std::string& text = argument.value.as_text();
  return takes_dtype(argument.parameter) || text.starts_with("torch.") ? find_dtype(text) : std::nullopt;
}

bool is_narrower(DType dtype, std::optional<DType> working) {
  return working && !is_integral(dtype) && dtype != *working &&
         size_of(real_part(dtype)) <= size_of(real_part(*working));
}

void round_scalar(const std::string& name, DType dtype, Value& value) {
  // These decide a shape, and operators keep them in double.
  if (value.kind() != Value::Kind::real || name == "scale_factor" || name.starts_with("scales")) return;
  const double rounded = round_to(dtype, static_cast<double>(value.as_number()));
  if (std::isfinite(rounded)) value = Value::real(rounded);
}

}  // namespace

DType widened(DType dtype, Precision precision) {
  if (precision == Precision::declared || is_integral(dtype) || info(dtype).packed_bits < 8) return dtype;
  const bool one_step = precision == Precision::promoted && size_of(real_part(dtype)) < 4;
  if (is_complex(dtype)) return one_step ? DType::complex64 : DType::complex128;
  return one_step ? DType::float32 : DType::float64;
}

DType widened_for_kernel(DType dtype, Precision precision) {
  return dtype == DType::float8_e8m0 && precision == Precision::widest ? dtype : widened(dtype, precision);
}

std::optional<DType> working_dtype(const Case& c) {
  std::optional<DType> widest;
  std::tuple<bool, bool, int> best{false, false, 0};
  for (std::size_t i = 0; i < c.tensors.size(); ++i) {
    const TensorSpec& tensor = c.tensors[i];
    const std::tuple rank{!tensor.is_implicit(), !tensor.shape.empty(), info(tensor.dtype).precision};
    if (c.role(i) == Role::output || is_integral(tensor.dtype) || rank <= best) continue;
    best = rank;
    widest = tensor.dtype;
  }
  return widest;
}

bool narrows(const Case& c, const Binding& binding) {
  return std::any_of(binding.arguments.begin(), binding.arguments.end(), [&](const Argument& argument) {
    const std::optional<DType> dtype = dtype_argument(argument);
    return dtype && is_narrower(*dtype, working_dtype(c));
  });
}

bool asks_for_float64(const Binding& binding) {
  return std::ranges::any_of(binding.arguments, [](const Argument& argument) {
    const std::optional<DType> dtype = dtype_argument(argument);
    return dtype && real_part(*dtype) == DType::float64;
  });
}

void widen_arguments(const Case& c, Binding& binding, Precision precision, std::optional<DType> scalar_dtype,
                     bool only_scalar_typed) {
  using Type = Parameter::Type;
  for (Argument& argument : binding.arguments) {
    if (!argument.given) continue;
    const std::optional<DType> dtype = dtype_argument(argument);
    if (dtype && !is_narrower(*dtype, working_dtype(c))) {
      const char* prefix = takes_dtype(argument.parameter) ? "" : "torch.";
      argument.value = Value::text(prefix + std::string(name(widened(*dtype, precision))));
    }
    if (argument.scalar_dtype) argument.scalar_dtype = widened(*argument.scalar_dtype, precision);
    if (scalar_dtype && !(only_scalar_typed && argument.parameter.type == Type::real)) {
      round_scalar(argument.parameter.name, *scalar_dtype, argument.value);
    }
  }
  if (!scalar_dtype) return;
  for (Offer& offer : binding.unmatched) round_scalar(offer.name, *scalar_dtype, offer.value);
}

}  // namespace opvet::python
