#pragma once

#include "opvet/base/inference.h"

namespace Ops::Base {

template <class T>
ge::graphStatus ReduceDimsWithKeepDims(const gert::Shape* input, const T* axes, int32_t count,
                                       gert::Shape* output) {
  return reduce_dims(*input, {axes, axes + count}, true, *output);
}

template <class T>
ge::graphStatus ReduceDimsWithoutKeepDims(const gert::Shape* input, const T* axes, int32_t count,
                                          gert::Shape* output) {
  return reduce_dims(*input, {axes, axes + count}, false, *output);
}

template <class T>
ge::graphStatus ReduceDims(const gert::Shape* input, const gert::Tensor* axes, int32_t count, bool keep_dims,
                           gert::Shape* output) {
  return reduce_dims(*input, {axes->GetData<T>(), axes->GetData<T>() + count}, keep_dims, *output);
}

}  // namespace Ops::Base
