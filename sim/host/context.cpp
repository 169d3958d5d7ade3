#include "opvet/context.h"

#include <cstring>

#include "chip/bytes.h"
#include "chip/chips.h"
#include "node.h"

namespace opvet::op {

Ambient& ambient() {
  static Ambient state;
  return state;
}

}  // namespace opvet::op

namespace gert {
namespace {

constexpr size_t kMaxWorkspaces = 16;

template <class Item>
Item* find(std::vector<Item>& items, size_t index) {
  return index < items.size() ? &items[index] : nullptr;
}

StorageShape* shape_of(Tensor* tensor) { return tensor == nullptr ? nullptr : &tensor->GetShape(); }
Shape* origin_of(Tensor* tensor) {
  return tensor == nullptr ? nullptr : &shape_of(tensor)->MutableOriginShape();
}
ge::DataType type_of(const Tensor* tensor) {
  return tensor == nullptr ? ge::DT_UNDEFINED : tensor->GetDataType();
}

Range<Shape>* range_of(opvet::op::Side& side, size_t index) {
  return index < side.bounds.size() ? &side.bounds[index]->shapes : nullptr;
}

}  // namespace

void* TilingData::Expand(size_t count) {
  if (size_ > capacity_ || count > capacity_ - size_) return nullptr;
  size_ += count;
  return static_cast<char*>(data_) + size_ - count;
}

ge::graphStatus TilingData::append_bytes(const void* bytes, size_t count) {
  void* place = Expand(count);
  if (place == nullptr) return ge::GRAPH_FAILED;
  std::memcpy(place, bytes, count);
  return ge::GRAPH_SUCCESS;
}

const char* ComputeNodeInfo::GetNodeName() const { return GetNodeType(); }
const char* ComputeNodeInfo::GetNodeType() const { return node_->type.c_str(); }
const RuntimeAttrs* ComputeNodeInfo::GetAttrs() const { return &node_->attributes; }
size_t ComputeNodeInfo::GetInputsNum() const { return node_->inputs.tensors.size(); }
size_t ComputeNodeInfo::GetOutputsNum() const { return node_->outputs.tensors.size(); }
size_t ComputeNodeInfo::GetIrInputsNum() const { return node_->inputs.parameters.size(); }
size_t ComputeNodeInfo::GetIrOutputsNum() const { return node_->outputs.parameters.size(); }

const AnchorInstanceInfo* ComputeNodeInfo::GetInputInstanceInfo(size_t ir_index) const {
  return find(node_->inputs.parameters, ir_index);
}
const AnchorInstanceInfo* ComputeNodeInfo::GetOutputInstanceInfo(size_t ir_index) const {
  return find(node_->outputs.parameters, ir_index);
}
const CompileTimeTensorDesc* ComputeNodeInfo::GetInputTdInfo(size_t index) const {
  return find(node_->inputs.tensors, index);
}
const CompileTimeTensorDesc* ComputeNodeInfo::GetOutputTdInfo(size_t index) const {
  return find(node_->outputs.tensors, index);
}

size_t ComputeNodeInfo::input_index(size_t ir_index, size_t member) const {
  const AnchorInstanceInfo* parameter = GetInputInstanceInfo(ir_index);
  if (parameter == nullptr || member >= parameter->GetInstanceNum()) return GetInputsNum();
  return parameter->GetInstanceStart() + member;
}

const Shape* InferShapeContext::GetInputShape(size_t index) const {
  return origin_of(find(node_->inputs.tensors, index));
}
const Tensor* InferShapeContext::GetInputTensor(size_t index) const {
  return find(node_->inputs.tensors, index);
}
Shape* InferShapeContext::GetOutputShape(size_t index) {
  return origin_of(find(node_->outputs.tensors, index));
}

const Range<Shape>* InferShapeRangeContext::GetInputShapeRange(size_t index) const {
  return range_of(node_->inputs, index);
}
const TensorRange* InferShapeRangeContext::GetInputTensorRange(size_t index) const {
  return index < node_->inputs.bounds.size() ? &node_->inputs.bounds[index]->tensors : nullptr;
}
Range<Shape>* InferShapeRangeContext::GetOutputShapeRange(size_t index) {
  return range_of(node_->outputs, index);
}

ge::DataType InferDataTypeContext::GetInputDataType(size_t index) const {
  return type_of(find(node_->inputs.tensors, index));
}
ge::DataType InferDataTypeContext::GetOutputDataType(size_t index) const {
  return type_of(find(node_->outputs.tensors, index));
}
ge::graphStatus InferDataTypeContext::SetOutputDataType(size_t index, ge::DataType type) {
  Tensor* output = find(node_->outputs.tensors, index);
  if (output == nullptr) return ge::GRAPH_PARAM_INVALID;
  output->SetDataType(type);
  return ge::GRAPH_SUCCESS;
}

fe::PlatFormInfos* TilingParseContext::GetPlatformInfo() const { return &opvet::op::ambient().platform; }
void* TilingParseContext::compile_info() const { return node_->compile_info; }

const StorageShape* TilingContext::GetInputShape(size_t index) const {
  return shape_of(find(node_->inputs.tensors, index));
}
const Tensor* TilingContext::GetInputTensor(size_t index) const { return find(node_->inputs.tensors, index); }
const StorageShape* TilingContext::GetOutputShape(size_t index) const {
  return shape_of(find(node_->outputs.tensors, index));
}
fe::PlatFormInfos* TilingContext::GetPlatformInfo() const { return &opvet::op::ambient().platform; }
const void* TilingContext::GetCompileInfo() const { return node_->compile_info; }
int32_t TilingContext::GetDeterministic() const { return node_->deterministic ? 1 : 0; }
TilingData* TilingContext::GetRawTilingData() { return &node_->tiling; }
uint64_t TilingContext::GetTilingKey() const { return node_->key; }
uint32_t TilingContext::GetBlockDim() const { return node_->block_dim; }
size_t TilingContext::GetWorkspaceNum() const { return node_->workspaces.size(); }

ge::graphStatus TilingContext::SetTilingKey(uint64_t key) {
  node_->key = key;
  return ge::GRAPH_SUCCESS;
}

ge::graphStatus TilingContext::SetBlockDim(uint32_t blocks) {
  node_->block_dim = blocks;
  return ge::GRAPH_SUCCESS;
}

size_t* TilingContext::GetWorkspaceSizes(size_t count) {
  if (count > kMaxWorkspaces) return nullptr;
  node_->workspaces.reserve(kMaxWorkspaces);  // Pointers from earlier calls stay valid.
  node_->workspaces.resize(count);
  return node_->workspaces.data();
}

void* TilingContext::claim_tiling_data(size_t size) {
  if (size > node_->tiling.GetCapacity()) return nullptr;
  // The device's buffer is not cleared, so a field that is never set must not read as zero.
  if (node_->tiling.GetDataSize() == 0) std::memset(node_->tiling.GetData(), opvet::sim::kGarbage, size);
  node_->tiling.SetDataSize(size);
  return node_->tiling.GetData();
}

}  // namespace gert
