#pragma once

// Registration of inference and tiling functions.

#include "opvet/context.h"

namespace opvet::op {
struct Implementation;
}

// A setting that matters only to the vendor's build or runtime.
#define OPVET_IGNORED_SETTING(Class, Name)   \
  template <class... Arguments>              \
  auto Name(const Arguments&...) -> Class& { \
    return *this;                            \
  }

namespace gert {

class OpImplRegisterV2 {
 public:
  using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
  using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
  using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
  using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
  using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);

  explicit OpImplRegisterV2(const char* type);
  OpImplRegisterV2& InferShape(InferShapeKernelFunc function);
  OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc function);
  OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function);
  OpImplRegisterV2& InferOutDataTypeSameWithFirstInput();
  OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t data_size = 0);
  OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs);
  OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                               std::initializer_list<TilingPlacement> /*places*/ = {}) {
    return InputsDataDependency(inputs);
  }
  // Attributes that come after those of the definition.
  OpImplRegisterV2& PrivateAttr(const char* name);
  OpImplRegisterV2& PrivateAttr(const char* name, int64_t value);
  OpImplRegisterV2& PrivateAttr(const char* name, bool value);
  OpImplRegisterV2& PrivateAttr(const char* name, float value);
  OpImplRegisterV2& PrivateAttr(const char* name, const char* value);
  OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<int64_t>& values);
  OpImplRegisterV2& PrivateAttr(const char* name, const std::vector<float>& values);
  OpImplRegisterV2& HostInputs(std::initializer_list<int32_t> /*inputs*/) { return *this; }
  OpImplRegisterV2& NullableOutputs(std::initializer_list<int32_t> /*outputs*/) { return *this; }
  OPVET_IGNORED_SETTING(OpImplRegisterV2, GenSimplifiedKey)
  OPVET_IGNORED_SETTING(OpImplRegisterV2, OpExecuteFunc)
  OPVET_IGNORED_SETTING(OpImplRegisterV2, Op2StageExecuteFuncs)
  OPVET_IGNORED_SETTING(OpImplRegisterV2, InferFormat)
  OPVET_IGNORED_SETTING(OpImplRegisterV2, CalcOpParam)
  OPVET_IGNORED_SETTING(OpImplRegisterV2, GenerateTask)
  OPVET_IGNORED_SETTING(OpImplRegisterV2, CheckSupport)
  OPVET_IGNORED_SETTING(OpImplRegisterV2, OpSelectFormat)
  OPVET_IGNORED_SETTING(OpImplRegisterV2, ExceptionDumpParseFunc)
  OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t> outputs);
  template <class CompileInfo>
  OpImplRegisterV2& TilingParse(TilingParseFunc function) {
    return parse_with(
        function, []() -> void* { return new CompileInfo(); },
        [](void* info) { delete static_cast<CompileInfo*>(info); });
  }

 private:
  OpImplRegisterV2& parse_with(TilingParseFunc function, void* (*create)(), void (*destroy)(void*));

  opvet::op::Implementation* implementation_;
};

}  // namespace gert

#define OPVET_JOIN_NOW(left, right) left##right
#define OPVET_JOIN(left, right) OPVET_JOIN_NOW(left, right)
#define OPVET_REGISTRATION OPVET_JOIN(opvet_registration_, __COUNTER__)

#define IMPL_OP(type) \
  [[maybe_unused]] static const gert::OpImplRegisterV2 OPVET_REGISTRATION = gert::OpImplRegisterV2(#type)
#define IMPL_OP_INFERSHAPE IMPL_OP
#define IMPL_OP_OPTILING IMPL_OP
#define DEVICE_IMPL_OP_OPTILING IMPL_OP
