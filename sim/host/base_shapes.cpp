#include <algorithm>

#include "opvet/base/constants.h"
#include "opvet/base/inference.h"
#include "opvet/base/text.h"
#include "opvet/base/tiling_shapes.h"
#include "opvet/log.h"

namespace Ops::Base {
namespace {

template <class T>
bool widen(const gert::Tensor& tensor, std::vector<int64_t>& values) {
  values.assign(tensor.GetData<T>(), tensor.GetData<T>() + tensor.GetShapeSize());
  return true;
}

// The dim that lines up with `index` of a shape of `rank`, both ending together.
int64_t aligned_dim(const gert::Shape& shape, size_t rank, size_t index) {
  return index + shape.GetDimNum() < rank ? 1 : shape[index + shape.GetDimNum() - rank];
}

}  // namespace

const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
  static const gert::Shape kOneElement{1};
  return shape.IsScalar() ? kOneElement : shape;
}

bool IsUnknownRank(const gert::Shape& shape) { return shape == gert::Shape{ge::UNKNOWN_DIM_NUM}; }
void SetUnknownRank(gert::Shape& shape) { shape = {ge::UNKNOWN_DIM_NUM}; }

bool IsUnknownShape(const gert::Shape& shape) {
  for (size_t index = 0; index < shape.GetDimNum(); ++index) {
    if (shape.GetDim(index) == ge::UNKNOWN_DIM) return true;
  }
  return false;
}

void SetUnknownShape(int64_t rank, gert::Shape& shape) {
  shape.SetScalar();
  for (int64_t index = 0; index < rank; ++index) shape.AppendDim(ge::UNKNOWN_DIM);
}

bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result) {
  if (IsUnknownRank(*left) || IsUnknownRank(*right)) {
    SetUnknownRank(*result);
    return true;
  }
  const size_t rank = std::max(left->GetDimNum(), right->GetDimNum());
  gert::Shape joined;
  for (size_t index = 0; index < rank; ++index) {
    const int64_t first = aligned_dim(*left, rank, index);
    const int64_t second = aligned_dim(*right, rank, index);
    if (first == second || second == 1 || (second == ge::UNKNOWN_DIM && first != 1)) {
      joined.AppendDim(first);
    } else if (first == 1 || first == ge::UNKNOWN_DIM) {
      joined.AppendDim(second);
    } else {
      OP_LOGE("", "%s and %s do not broadcast", ToString(*left).c_str(), ToString(*right).c_str());
      return false;
    }
  }
  *result = joined;
  return true;
}

bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
  gert::Shape joined;
  for (const gert::Shape* shape : shapes) {
    if (shape == nullptr || !BroadcastShape(&joined, shape, &joined)) return false;
  }
  *result = joined;
  return true;
}

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 1);
}
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
  return InferShape4Broadcast(context, 2);
}

ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
  std::vector<const gert::Shape*> shapes;
  shapes.reserve(inputs);
  for (size_t index = 0; index < inputs; ++index) shapes.push_back(context->GetInputShape(index));
  gert::Shape* output = context->GetOutputShape(0);
  return output != nullptr && BroadcastShape(shapes, output) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context) {
  const gert::Shape* input = context->GetInputShape(0);
  gert::Shape* output = context->GetOutputShape(0);
  OP_CHECK_NULL_WITH_CONTEXT(context, input);
  OP_CHECK_NULL_WITH_CONTEXT(context, output);
  std::vector<int64_t> axes;
  if (!read_integers(context->GetInputTensor(1), axes)) {
    SetUnknownRank(*output);
    return ge::GRAPH_SUCCESS;
  }
  const bool* keep_dims = context->GetAttrs()->GetBool(0);
  return reduce_dims(*input, axes, keep_dims != nullptr && *keep_dims, *output);
}

ge::graphStatus reduce_dims(const gert::Shape& input, std::vector<int64_t> axes, bool keep_dims,
                            gert::Shape& output) {
  if (IsUnknownRank(input)) {
    SetUnknownRank(output);
    return ge::GRAPH_SUCCESS;
  }
  const auto rank = static_cast<int64_t>(input.GetDimNum());
  const int64_t limit = std::max<int64_t>(rank, 1);
  for (int64_t& axis : axes) {
    OP_CHECK_IF(axis < -limit || axis >= limit, OP_LOGE("", "axis %ld is out of range", axis),
                return ge::GRAPH_FAILED);
    if (axis < 0) axis += limit;
  }
  gert::Shape reduced;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (std::find(axes.begin(), axes.end(), axis) == axes.end()) {
      reduced.AppendDim(input.GetDim(axis));
    } else if (keep_dims) {
      reduced.AppendDim(1);
    }
  }
  output = reduced;
  return ge::GRAPH_SUCCESS;
}

bool read_integers(const gert::Tensor* tensor, std::vector<int64_t>& values) {
  if (tensor == nullptr || tensor->GetAddr() == nullptr) return false;
  switch (tensor->GetDataType()) {
    case ge::DT_INT32: return widen<int32_t>(*tensor, values);
    case ge::DT_UINT32: return widen<uint32_t>(*tensor, values);
    case ge::DT_INT64: return widen<int64_t>(*tensor, values);
    case ge::DT_UINT64: return widen<uint64_t>(*tensor, values);
    default: return false;
  }
}

bool read_integers(const gert::Tensor* tensor, gert::Shape& values) {
  std::vector<int64_t> numbers;
  if (!read_integers(tensor, numbers) || numbers.size() > gert::Shape::kMaxDimNum) return false;
  values.SetScalar();
  for (const int64_t number : numbers) values.AppendDim(number);
  return true;
}

std::string ToString(ge::DataType type) { return ge::TypeUtils::DataTypeToSerialString(type); }
std::string ToString(ge::Format format) { return ge::TypeUtils::FormatToSerialString(format); }

std::string ToString(const gert::Shape& shape) {
  std::string text = "[";
  for (size_t index = 0; index < shape.GetDimNum(); ++index) {
    text += (index > 0 ? ", " : "") + std::to_string(shape.GetDim(index));
  }
  return text + "]";
}

std::string ToString(const std::vector<const gert::Shape*>& shapes) {
  std::string text;
  for (const gert::Shape* shape : shapes) text += (text.empty() ? "" : ", ") + ToString(*shape);
  return "[" + text + "]";
}

}  // namespace Ops::Base
