#pragma once

// The graph engine's view of an operator. Host files often hold its format checks and its prototype beside
// the definition. They must compile, and only the engine calls them.

#include "opvet/registry.h"

namespace ge {

class TensorDesc {
 public:
  Shape GetShape() const { return {}; }
  Shape GetOriginShape() const { return {}; }
  Format GetFormat() const { return FORMAT_ND; }
  Format GetOriginFormat() const { return FORMAT_ND; }
  DataType GetDataType() const { return DT_UNDEFINED; }
};

class Operator {
 public:
  template <class... Arguments>
  graphStatus GetAttr(const Arguments&... /*arguments*/) const {
    return GRAPH_FAILED;
  }
  graphStatus GetName(AscendString& /*name*/) const { return GRAPH_FAILED; }
  graphStatus GetOpType(AscendString& /*type*/) const { return GRAPH_FAILED; }
  std::string GetName() const { return {}; }
  size_t GetInputsSize() const { return 0; }
  size_t GetOutputsSize() const { return 0; }

#define OPVET_DESCRIPTION(Getter)                              \
  template <class... Arguments>                                \
  TensorDesc Getter(const Arguments&... /*arguments*/) const { \
    return {};                                                 \
  }
  OPVET_DESCRIPTION(GetInputDesc)
  OPVET_DESCRIPTION(GetInputDescByName)
  OPVET_DESCRIPTION(GetDynamicInputDesc)
  OPVET_DESCRIPTION(GetOutputDesc)
  OPVET_DESCRIPTION(GetOutputDescByName)
};

}  // namespace ge

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator& op, ge::AscendString& result);

struct OpCheckFuncHelper {
  OpCheckFuncHelper(const char* /*check*/, const char* /*type*/, OP_CHECK_FUNC /*function*/) {}
};

}  // namespace optiling
