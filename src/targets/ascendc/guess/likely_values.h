#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "cases/literal/value.h"
#include "targets/ascendc/definition.h"
#include "tensor/shape.h"

// What operators' parameters usually hold, going by their names.
namespace opvet::ascendc {

// How an input that holds positions or sizes is laid out.
enum class Spread : std::uint8_t { per_axis, single, spatial };

// Whether an attribute that must agree with the tensors, such as a list's length, may lose its default.
enum class Defaults : std::uint8_t { kept, fitted };

inline constexpr std::int64_t kListLength = 2;

// For an input that steers the operator; nothing for one that holds data. `main` is the data's shape.
std::optional<Value> likely_constant(const Parameter& input, const Shape& main, Spread spread);
// `first_dtype` is that of the first output.
Value likely_attribute(const Attribute& attribute, const Shape& main, DType first_dtype, Defaults defaults);

bool names_a_scalar(std::string_view name);
bool names_an_index(std::string_view name);
bool names_an_axis(std::string_view name);
bool names_a_dtype(std::string_view name);
// A count, an extent or a position: what is worth trying at many magnitudes.
bool names_a_size(std::string_view name);

}  // namespace opvet::ascendc
