#pragma once

// What inference and tiling functions are called with. A plain index counts the tensors that are present; an
// `ir_index` counts the parameters of the definition. Whatever does not exist is a null pointer.

#include "opvet/platform.h"
#include "opvet/tensor.h"

namespace opvet::op {
struct Node;
}

namespace gert {

// Steps that only the vendor's graph engine runs.
class KernelContext;
class OpExecuteContext;
class OpCheckContext;
class InferFormatContext;
class ExeResGenerationContext;

class AnchorInstanceInfo {
 public:
  AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}
  size_t GetInstanceStart() const { return start_; }
  size_t GetInstanceNum() const { return count_; }

 private:
  size_t start_;
  size_t count_;
};

class TilingData {
 public:
  TilingData(void* data, size_t capacity) : data_(data), capacity_(capacity) {}
  size_t GetCapacity() const { return capacity_; }
  size_t GetDataSize() const { return size_; }
  void SetDataSize(size_t size) { size_ = size; }
  void* GetData() { return data_; }
  const void* GetData() const { return data_; }
  void* Expand(size_t count);
  template <class T>
  ge::graphStatus Append(const T& value) {
    return append_bytes(&value, sizeof(T));
  }
  template <class T>
  ge::graphStatus Append(const T* values, size_t count) {
    return append_bytes(values, sizeof(T) * count);
  }

 private:
  ge::graphStatus append_bytes(const void* bytes, size_t count);

  void* data_;
  size_t capacity_;
  size_t size_ = 0;
};

class ComputeNodeInfo {
 public:
  explicit ComputeNodeInfo(opvet::op::Node& node) : node_(&node) {}
  const char* GetNodeName() const;
  const char* GetNodeType() const;
  const RuntimeAttrs* GetAttrs() const;
  size_t GetInputsNum() const;
  size_t GetOutputsNum() const;
  size_t GetIrInputsNum() const;
  size_t GetIrOutputsNum() const;
  const AnchorInstanceInfo* GetInputInstanceInfo(size_t ir_index) const;
  const AnchorInstanceInfo* GetOutputInstanceInfo(size_t ir_index) const;
  const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const;
  const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const;
  CompileTimeTensorDesc* MutableInputTdInfo(size_t index) const {
    return const_cast<CompileTimeTensorDesc*>(GetInputTdInfo(index));
  }
  CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const {
    return const_cast<CompileTimeTensorDesc*>(GetOutputTdInfo(index));
  }

 protected:
  // The plain index of a member of a parameter; out of range when there is none.
  size_t input_index(size_t ir_index, size_t member) const;

  opvet::op::Node* node_;
};

// An input's getter under the three names that take an ir_index.
#define OPVET_BY_IR_INDEX(What)                                                                     \
  auto GetDynamicInput##What(size_t ir_index, size_t member) const {                                \
    return GetInput##What(input_index(ir_index, member));                                           \
  }                                                                                                 \
  auto GetOptionalInput##What(size_t ir_index) const { return GetDynamicInput##What(ir_index, 0); } \
  auto GetRequiredInput##What(size_t ir_index) const { return GetDynamicInput##What(ir_index, 0); }

class ExtendedKernelContext : public ComputeNodeInfo {
 public:
  using ComputeNodeInfo::ComputeNodeInfo;
  const ComputeNodeInfo* GetComputeNodeInfo() const { return this; }
  size_t GetComputeNodeInputNum() const { return GetInputsNum(); }
  size_t GetComputeNodeOutputNum() const { return GetOutputsNum(); }
  const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t index) const { return GetInputInstanceInfo(index); }
  const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t index) const {
    return GetOutputInstanceInfo(index);
  }
  const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return GetInputTdInfo(index); }
  const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return GetOutputTdInfo(index); }
  OPVET_BY_IR_INDEX(Desc)
};

class InferShapeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;
  const Shape* GetInputShape(size_t index) const;
  const Tensor* GetInputTensor(size_t index) const;
  Shape* GetOutputShape(size_t index);
  OPVET_BY_IR_INDEX(Shape)
  OPVET_BY_IR_INDEX(Tensor)
};

class InferShapeRangeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;
  const Range<Shape>* GetInputShapeRange(size_t index) const;
  const TensorRange* GetInputTensorRange(size_t index) const;
  Range<Shape>* GetOutputShapeRange(size_t index);
  OPVET_BY_IR_INDEX(ShapeRange)
  OPVET_BY_IR_INDEX(TensorRange)
};

class InferDataTypeContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;
  ge::DataType GetInputDataType(size_t index) const;
  ge::DataType GetOutputDataType(size_t index) const;
  ge::graphStatus SetOutputDataType(size_t index, ge::DataType type);
  OPVET_BY_IR_INDEX(DataType)
};

class TilingParseContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;
  fe::PlatFormInfos* GetPlatformInfo() const;
  const char* GetCompiledJson() const { return "{}"; }
  template <class T>
  T* GetCompiledInfo() {
    return static_cast<T*>(compile_info());
  }

 private:
  void* compile_info() const;
};

struct Dim3 {
  Dim3(uint32_t first, uint32_t second = 1, uint32_t third = 1) : x(first), y(second), z(third) {}
  uint32_t x, y, z;
};

class TilingContext : public ExtendedKernelContext {
 public:
  using ExtendedKernelContext::ExtendedKernelContext;
  const StorageShape* GetInputShape(size_t index) const;
  const Tensor* GetInputTensor(size_t index) const;
  const StorageShape* GetOutputShape(size_t index) const;
  OPVET_BY_IR_INDEX(Shape)
  OPVET_BY_IR_INDEX(Tensor)

  // A kernel case's tensors are dense, so none is a view.
  const Stride* GetInputStride(size_t /*index*/) const { return nullptr; }
  const Stride* GetOutputStride(size_t /*index*/) const { return nullptr; }
  int64_t GetInputOffset(size_t /*index*/) const { return -1; }
  int64_t GetOutputOffset(size_t /*index*/) const { return -1; }
  OPVET_BY_IR_INDEX(Stride)
  OPVET_BY_IR_INDEX(Offset)
  bool InputIsView(size_t /*index*/) const { return false; }
  bool OutputIsView(size_t /*index*/) const { return false; }
  bool OptionalInputIsView(size_t /*ir_index*/) const { return false; }
  bool RequiredInputIsView(size_t /*ir_index*/) const { return false; }
  bool DynamicInputIsView(size_t /*ir_index*/, size_t /*member*/) const { return false; }

  fe::PlatFormInfos* GetPlatformInfo() const;
  const void* GetCompileInfo() const;
  template <class T>
  const T* GetCompileInfo() const {
    return static_cast<const T*>(GetCompileInfo());
  }
  int32_t GetDeterministic() const;
  int32_t GetDeterministicLevel() const { return GetDeterministic(); }

  TilingData* GetRawTilingData();
  template <class T>
  T* GetTilingData() {
    return static_cast<T*>(claim_tiling_data(sizeof(T)));
  }
  ge::graphStatus SetTilingKey(uint64_t key);
  uint64_t GetTilingKey() const;
  ge::graphStatus SetBlockDim(uint32_t blocks);
  uint32_t GetBlockDim() const;
  ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
  size_t* GetWorkspaceSizes(size_t count);
  size_t GetWorkspaceNum() const;
  uint32_t GetSimdNumBlocks() const { return GetBlockDim(); }

  // These steer the device's scheduler and caches, which are not simulated.
#define OPVET_KEPT_SETTING(Type, Name)           \
  ge::graphStatus Set##Name(Type value) {        \
    kept_##Name = value;                         \
    return ge::GRAPH_SUCCESS;                    \
  }                                              \
  Type Get##Name() const { return kept_##Name; } \
  Type kept_##Name = {};
  OPVET_KEPT_SETTING(uint32_t, ScheduleMode)
  OPVET_KEPT_SETTING(uint32_t, LocalMemorySize)
  OPVET_KEPT_SETTING(uint32_t, AicpuBlockDim)
  OPVET_KEPT_SETTING(uint32_t, AicpuNumBlocks)
  OPVET_KEPT_SETTING(int32_t, TilingCond)
  OPVET_KEPT_SETTING(bool, NeedAtomic)
  bool NeedAtomic() const { return GetNeedAtomic(); }
  ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }
  uint32_t GetDynUBufSize() const { return GetLocalMemorySize(); }
  ge::graphStatus SetSimtGridDim(const Dim3& grid) { return SetBlockDim(grid.x * grid.y * grid.z); }
  ge::graphStatus SetSimtBlockDim(const Dim3& /*threads*/) { return ge::GRAPH_SUCCESS; }

 private:
  void* claim_tiling_data(size_t size);
};

}  // namespace gert
