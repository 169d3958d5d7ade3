#pragma once

// An operator's definition: its parameters, their supported types, and its chips.

#include <deque>
#include <map>

#include "opvet/graph.h"

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope { ALL, TILING };
enum class InitValueType { INIT_VALUE_UINT64_T };

enum class FormatCheckOption { DEFAULT, STRICT };
enum class CommentSection { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum class ScalarType { UINT64, INT64, UINT32, INT32, UINT16, INT16, UINT8, INT8, FLOAT32, FLOAT16 };

struct ScalarVar {
  template <class Number>
  ScalarVar(ScalarType type, Number number) : word(repeated(type, number)) {}
  // The number as that type, as often as it fits in 64 bits.
  static uint64_t repeated(ScalarType type, long double number);
  uint64_t word;
};

class OpParamDef {
 public:
  explicit OpParamDef(const char* parameter_name);
  OpParamDef& ParamType(Option option);
  OpParamDef& DataType(const std::vector<ge::DataType>& column_types);
  OpParamDef& DataTypeList(const std::vector<ge::DataType>& free_types);
  OpParamDef& Format(const std::vector<ge::Format>& column_formats);
  OpParamDef& FormatList(const std::vector<ge::Format>& free_formats);
  OpParamDef& UnknownShapeFormat(const std::vector<ge::Format>& /*formats*/) { return *this; }
  OpParamDef& ValueDepend(Option option, DependScope scope = DependScope::ALL);
  OpParamDef& Follow(const char* input, FollowType what = FollowType::ALL);
  OpParamDef& Scalar();
  OpParamDef& InitValue(uint64_t value);
  OpParamDef& InitValue(const ScalarVar& value) { return InitValue(value.word); }
  OpParamDef& DataTypeForBinQuery(const std::vector<ge::DataType>& /*types*/) { return *this; }
  OpParamDef& FormatForBinQuery(const std::vector<ge::Format>& /*formats*/) { return *this; }
  OpParamDef& OutputShapeDependOnCompute();
  OPVET_IGNORED_SETTING(OpParamDef, AutoContiguous)
  OPVET_IGNORED_SETTING(OpParamDef, IgnoreContiguous)
  OPVET_IGNORED_SETTING(OpParamDef, ScalarList)
  OPVET_IGNORED_SETTING(OpParamDef, To)
  OPVET_IGNORED_SETTING(OpParamDef, Version)
  OPVET_IGNORED_SETTING(OpParamDef, Comment)

  std::string name;
  Option presence = REQUIRED;
  std::vector<ge::DataType> types;
  std::vector<ge::Format> formats;
  bool types_free = false;   // They combine with every column, instead of making one each.
  std::string types_follow;  // The input that it takes these from.
  std::string shape_follows;
  bool value_needed = false;
  bool scalar = false;
  bool shape_from_data = false;
  bool initialised = false;
  uint64_t initial_value = 0;
};

class OpAttrDef {
 public:
  explicit OpAttrDef(const char* attribute_name);
  OpAttrDef& AttrType(Option option);
  OpAttrDef& Int();
  OpAttrDef& Int(int64_t value);
  OpAttrDef& Bool();
  OpAttrDef& Bool(bool value);
  OpAttrDef& Float();
  OpAttrDef& Float(float value);
  OpAttrDef& String();
  OpAttrDef& String(const char* value);
  OpAttrDef& ListInt();
  OpAttrDef& ListInt(const std::vector<int64_t>& values);
  OpAttrDef& ListBool();
  OpAttrDef& ListBool(const std::vector<bool>& values);
  OpAttrDef& ListFloat();
  OpAttrDef& ListFloat(const std::vector<float>& values);
  OpAttrDef& ListListInt();
  OpAttrDef& ListListInt(const std::vector<std::vector<int64_t>>& values);
  OPVET_IGNORED_SETTING(OpAttrDef, Version)
  OPVET_IGNORED_SETTING(OpAttrDef, Comment)

  std::string name;
  std::string kind;
  bool required = true;
  std::string default_literal;  // In Python's notation; empty when there is no default.

 private:
  OpAttrDef& declare(const char* attribute_kind, std::string literal = {});
};

// The tensors of a definition, or those that one chip declares differently.
class OpParameters {
 public:
  OpParameters();
  OpParameters(const OpParameters& other);
  OpParameters& operator=(const OpParameters& other);
  ~OpParameters();
  OpParamDef& Input(const char* name);
  OpParamDef& Output(const char* name);

  // Deques, since callers keep references while they add more.
  std::deque<OpParamDef> inputs;
  std::deque<OpParamDef> outputs;
};

class OpAICoreConfig : public OpParameters {
 public:
  explicit OpAICoreConfig(const char* soc = nullptr);
  OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);
  OpAICoreConfig& DynamicCompileStaticFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& DynamicFormatFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& DynamicRankSupportFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& DynamicShapeSupportFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& NeedCheckSupportFlag(bool /*on*/) { return *this; }
  OpAICoreConfig& PrecisionReduceFlag(bool /*on*/) { return *this; }

  std::string kernel_file;
  std::string kernel_function;
};

class OpAICoreDef {
 public:
  explicit OpAICoreDef(const char* type) : functions_(type) {}
  OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function);
  OpAICoreDef& AddConfig(const char* soc);
  OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config);
  optiling::OP_CHECK_FUNC GetCheckSupport() const { return nullptr; }
  optiling::OP_CHECK_FUNC GetOpSelectFormat() const { return nullptr; }
  OPVET_IGNORED_SETTING(OpAICoreDef, SetCheckSupport)
  OPVET_IGNORED_SETTING(OpAICoreDef, SetOpSelectFormat)
  OPVET_IGNORED_SETTING(OpAICoreDef, SetOpSupportInfo)
  OPVET_IGNORED_SETTING(OpAICoreDef, SetOpSpecInfo)
  OPVET_IGNORED_SETTING(OpAICoreDef, SetParamGeneralize)
  OPVET_IGNORED_SETTING(OpAICoreDef, LaunchWithZeroEleOutputTensors)

  std::map<std::string, OpAICoreConfig> configs;

 private:
  gert::OpImplRegisterV2 functions_;
};

// The same operator on a CPU, which is other code than the kernel.
class OpAICPUDef {
 public:
  OPVET_IGNORED_SETTING(OpAICPUDef, Engine)
  OPVET_IGNORED_SETTING(OpAICPUDef, FlagPartial)
  OPVET_IGNORED_SETTING(OpAICPUDef, ComputeCost)
  OPVET_IGNORED_SETTING(OpAICPUDef, FlagAsync)
  OPVET_IGNORED_SETTING(OpAICPUDef, OpKernelLib)
  OPVET_IGNORED_SETTING(OpAICPUDef, KernelSo)
  OPVET_IGNORED_SETTING(OpAICPUDef, FunctionName)
  OPVET_IGNORED_SETTING(OpAICPUDef, UserDefined)
  OPVET_IGNORED_SETTING(OpAICPUDef, ExtendCfgInfo)
};

class OpDef : public OpParameters {
 public:
  explicit OpDef(const char* type);
  OpDef(const OpDef& other);
  ~OpDef();
  OpAttrDef& Attr(const char* name);
  OpAICoreDef& AICore() { return core; }
  OpAICPUDef& AICPU() { return cpu_; }
  OpAICPUDef& HostCPU() { return cpu_; }
  OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function);
  OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc function);
  OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function);
  OPVET_IGNORED_SETTING(OpDef, Comment)
  OPVET_IGNORED_SETTING(OpDef, FormatMatchMode)
  OPVET_IGNORED_SETTING(OpDef, EnableFallBack)

  std::deque<OpAttrDef> attributes;
  OpAICoreDef core;

 private:
  OpAICPUDef cpu_;
  gert::OpImplRegisterV2 functions_;
};

}  // namespace ops

namespace opvet::op {
// `make` runs once the whole library is loaded, since a definition may read constants of any of its files.
bool add_definition(const char* type, ops::OpDef (*make)(const char* type));
}  // namespace opvet::op

#define OP_ADD(type, ...)                                 \
  [[maybe_unused]] static const bool OPVET_REGISTRATION = \
      opvet::op::add_definition(#type, [](const char* name) -> ops::OpDef { return type(name); })
