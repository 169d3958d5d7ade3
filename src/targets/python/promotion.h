#pragma once

#include <optional>

#include "targets/python/binding.h"
#include "targets/reference.h"

namespace opvet::python {

// The type in which a reference gets values of this dtype.
DType widened(DType dtype, Precision precision);
// The same for a kernel's golden, which reads the bits of a float8_e8m0 scale.
DType widened_for_kernel(DType dtype, Precision precision);

// The widest floating or complex dtype of the inputs. As in PyTorch, rank-0 ones count only when alone.
std::optional<DType> working_dtype(const Case& c);

// Whether a dtype argument asks for less precision than the inputs have, which makes the call a cast.
bool narrows(const Case& c, const Binding& binding);

// Whether a dtype argument asks for float64 or complex128.
bool asks_for_float64(const Binding& binding);

// The arguments of the wider call: dtypes are widened, and scalars are rounded to `scalar_dtype` first, as
// the operator rounds them. `only_scalar_typed` leaves parameters that are declared double as they are.
void widen_arguments(const Case& c, Binding& binding, Precision precision, std::optional<DType> scalar_dtype,
                     bool only_scalar_typed);

}  // namespace opvet::python
