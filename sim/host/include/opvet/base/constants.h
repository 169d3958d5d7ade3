#pragma once

// The values of inputs that inference or tiling depends on.

#include "opvet/base/text.h"

// The vendor's header does the same, and sources lean on it.
using namespace ge;

namespace Ops::Base {

// The values of an integer tensor; false when it is null, has no data or is of another type.
bool read_integers(const gert::Tensor* tensor, std::vector<int64_t>& values);
bool read_integers(const gert::Tensor* tensor, gert::Shape& values);

template <class Context>
bool GetConstIntToShape(const Context* context, int64_t index, gert::Shape& shape) {
  return read_integers(context->GetInputTensor(index), shape);
}

template <class Context, class T>
bool GetConstInt(const Context* context, int64_t index, T& value) {
  std::vector<int64_t> values;
  if (!read_integers(context->GetInputTensor(index), values) || values.empty()) return false;
  value = static_cast<T>(values[0]);
  return true;
}

template <class Stored, class T>
bool GetValueToInteger(const gert::Tensor* tensor, T& value) {
  if (tensor->GetData<Stored>() == nullptr || tensor->GetSize() == 0) return false;
  value = static_cast<T>(*tensor->GetData<Stored>());
  return true;
}

template <class T>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
  if (tensor->GetData<T>() == nullptr) return false;
  shape.SetScalar();
  for (int64_t index = 0; index < tensor->GetShapeSize(); ++index)
    shape.AppendDim(tensor->GetData<T>()[index]);
  return true;
}

}  // namespace Ops::Base
