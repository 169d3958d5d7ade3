#pragma once

// The shape inference that many operators share.

#include "opvet/base/shapes.h"
#include "opvet/base/text.h"

namespace Ops::Base {

bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result);
bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result);

ge::graphStatus InferShape4Elewise(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context);
ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs);
// Input 1 holds the axes, and attribute 0 says whether they are kept.
ge::graphStatus InferShape4Reduce(gert::InferShapeContext* context);

ge::graphStatus reduce_dims(const gert::Shape& input, std::vector<int64_t> axes, bool keep_dims,
                            gert::Shape& output);

}  // namespace Ops::Base
