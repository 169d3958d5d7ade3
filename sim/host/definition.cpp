#include "opvet/definition.h"

#include <fmt/format.h>

#include <bit>

#include "node.h"

namespace {

template <class Definition>
Definition& find_or_add(std::deque<Definition>& definitions, const char* name) {
  for (Definition& definition : definitions) {
    if (definition.name == name) return definition;
  }
  return definitions.emplace_back(name);
}

}  // namespace

namespace gert {

OpImplRegisterV2::OpImplRegisterV2(const char* type)
    : implementation_(&opvet::op::ambient().registry->operators[type]) {}

OpImplRegisterV2& OpImplRegisterV2::InferShape(InferShapeKernelFunc function) {
  implementation_->infer_shape = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferShapeRange(InferShapeRangeKernelFunc function) {
  implementation_->infer_range = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferDataType(InferDataTypeKernelFunc function) {
  implementation_->infer_type = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InferOutDataTypeSameWithFirstInput() {
  return InferDataType([](InferDataTypeContext* context) {
    for (size_t index = 0; index < context->GetOutputsNum(); ++index) {
      context->SetOutputDataType(index, context->GetInputDataType(0));
    }
    return ge::GRAPH_SUCCESS;
  });
}

OpImplRegisterV2& OpImplRegisterV2::Tiling(TilingKernelFunc function, size_t /*data_size*/) {
  implementation_->tile = function;
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::InputsDataDependency(std::initializer_list<int32_t> inputs) {
  implementation_->values_needed.insert(inputs);
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::OutputShapeDependOnCompute(std::initializer_list<int32_t> outputs) {
  implementation_->shapes_from_data.insert(outputs);
  return *this;
}

OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char* name) {
  find_or_add(implementation_->private_attributes, name).AttrType(ops::OPTIONAL);
  return *this;
}

#define OPVET_PRIVATE_ATTRIBUTE(Type, Declare)                                    \
  OpImplRegisterV2& OpImplRegisterV2::PrivateAttr(const char* name, Type value) { \
    find_or_add(implementation_->private_attributes, name).Declare(value);        \
    return PrivateAttr(name);                                                     \
  }
OPVET_PRIVATE_ATTRIBUTE(int64_t, Int)
OPVET_PRIVATE_ATTRIBUTE(bool, Bool)
OPVET_PRIVATE_ATTRIBUTE(float, Float)
OPVET_PRIVATE_ATTRIBUTE(const char*, String)
OPVET_PRIVATE_ATTRIBUTE(const std::vector<int64_t>&, ListInt)
OPVET_PRIVATE_ATTRIBUTE(const std::vector<float>&, ListFloat)

OpImplRegisterV2& OpImplRegisterV2::parse_with(TilingParseFunc function, void* (*create)(),
                                               void (*destroy)(void*)) {
  implementation_->parse = function;
  implementation_->create_compile_info = create;
  implementation_->destroy_compile_info = destroy;
  return *this;
}

}  // namespace gert

bool opvet::op::add_definition(const char* type, ops::OpDef (*make)(const char*)) {
  ambient().registry->operators[type].define = make;
  return true;
}

namespace ops {
namespace {

std::string literal(int64_t value) { return std::to_string(value); }
std::string literal(bool value) { return value ? "True" : "False"; }
std::string literal(float value) { return fmt::format("float('{}')", value); }

template <class Item>
std::string literal(const std::vector<Item>& values) {
  std::string text = "[";
  for (const auto& value : values) text += literal(value) + ",";
  return text + "]";
}

}  // namespace

uint64_t ScalarVar::repeated(ScalarType type, long double number) {
  constexpr int kBits[] = {64, 64, 32, 32, 16, 16, 8, 8, 32, 16};
  const int bits = kBits[static_cast<int>(type)];
  auto word = static_cast<uint64_t>(static_cast<__int128_t>(number));
  if (type == ScalarType::FLOAT32) word = std::bit_cast<uint32_t>(static_cast<float>(number));
  if (type == ScalarType::FLOAT16)
    word = std::bit_cast<uint16_t>(static_cast<_Float16>(static_cast<float>(number)));
  const uint64_t mask = ~uint64_t{0} >> (64 - bits);
  return (word & mask) * (~uint64_t{0} / mask);
}

OpParamDef::OpParamDef(const char* parameter_name) : name(parameter_name) {}

OpParamDef& OpParamDef::ParamType(Option option) {
  presence = option;
  return *this;
}

OpParamDef& OpParamDef::DataType(const std::vector<ge::DataType>& column_types) {
  types = column_types;
  return *this;
}

OpParamDef& OpParamDef::DataTypeList(const std::vector<ge::DataType>& free_types) {
  types_free = true;
  return DataType(free_types);
}

OpParamDef& OpParamDef::Format(const std::vector<ge::Format>& column_formats) {
  formats = column_formats;
  return *this;
}

OpParamDef& OpParamDef::FormatList(const std::vector<ge::Format>& free_formats) {
  return Format(free_formats);
}

OpParamDef& OpParamDef::ValueDepend(Option /*option*/, DependScope /*scope*/) {
  value_needed = true;
  return *this;
}

OpParamDef& OpParamDef::Follow(const char* input, FollowType what) {
  if (what == FollowType::ALL || what == FollowType::DTYPE) types_follow = input;
  if (what == FollowType::ALL || what == FollowType::SHAPE) shape_follows = input;
  return *this;
}

OpParamDef& OpParamDef::Scalar() {
  scalar = true;
  return *this;
}

OpParamDef& OpParamDef::InitValue(uint64_t value) {
  initialised = true;
  initial_value = value;
  return *this;
}

OpParamDef& OpParamDef::OutputShapeDependOnCompute() {
  shape_from_data = true;
  return *this;
}

OpAttrDef::OpAttrDef(const char* attribute_name) : name(attribute_name) {}

OpAttrDef& OpAttrDef::AttrType(Option option) {
  required = option == REQUIRED;
  return *this;
}

OpAttrDef& OpAttrDef::declare(const char* attribute_kind, std::string literal) {
  kind = attribute_kind;
  default_literal = std::move(literal);
  return *this;
}

OpAttrDef& OpAttrDef::Int() { return declare("int"); }
OpAttrDef& OpAttrDef::Int(int64_t value) { return declare("int", literal(value)); }
OpAttrDef& OpAttrDef::Bool() { return declare("bool"); }
OpAttrDef& OpAttrDef::Bool(bool value) { return declare("bool", literal(value)); }
OpAttrDef& OpAttrDef::Float() { return declare("float"); }
OpAttrDef& OpAttrDef::Float(float value) { return declare("float", literal(value)); }
OpAttrDef& OpAttrDef::String() { return declare("string"); }
OpAttrDef& OpAttrDef::String(const char* value) { return declare("string", fmt::format("{:?}", value)); }
OpAttrDef& OpAttrDef::ListInt() { return declare("list of int"); }
OpAttrDef& OpAttrDef::ListInt(const std::vector<int64_t>& values) {
  return declare("list of int", literal(values));
}
OpAttrDef& OpAttrDef::ListBool() { return declare("list of bool"); }
OpAttrDef& OpAttrDef::ListBool(const std::vector<bool>& values) {
  return declare("list of bool", literal(values));
}
OpAttrDef& OpAttrDef::ListFloat() { return declare("list of float"); }
OpAttrDef& OpAttrDef::ListFloat(const std::vector<float>& values) {
  return declare("list of float", literal(values));
}
OpAttrDef& OpAttrDef::ListListInt() { return declare("list of list of int"); }
OpAttrDef& OpAttrDef::ListListInt(const std::vector<std::vector<int64_t>>& values) {
  return declare("list of list of int", literal(values));
}

// Out of line, so that no operator has to compile them.
OpParameters::OpParameters() = default;
OpParameters::OpParameters(const OpParameters& other) = default;
OpParameters& OpParameters::operator=(const OpParameters& other) = default;
OpParameters::~OpParameters() = default;
OpDef::OpDef(const OpDef& other) = default;
OpDef::~OpDef() = default;

OpParamDef& OpParameters::Input(const char* name) { return find_or_add(inputs, name); }
OpParamDef& OpParameters::Output(const char* name) { return find_or_add(outputs, name); }

OpAICoreConfig::OpAICoreConfig(const char* /*soc*/) {}

OpAICoreConfig& OpAICoreConfig::ExtendCfgInfo(const char* key, const char* value) {
  if (std::string_view(key) == "opFile.value") kernel_file = value;
  if (std::string_view(key) == "opInterface.value") kernel_function = value;
  return *this;
}

OpAICoreDef& OpAICoreDef::SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function) {
  functions_.Tiling(function);
  return *this;
}

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc) { return AddConfig(soc, OpAICoreConfig()); }

OpAICoreDef& OpAICoreDef::AddConfig(const char* soc, const OpAICoreConfig& config) {
  configs.insert_or_assign(soc, config);
  return *this;
}

OpDef::OpDef(const char* type) : core(type), functions_(type) {}

OpAttrDef& OpDef::Attr(const char* name) { return find_or_add(attributes, name); }

OpDef& OpDef::SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function) {
  functions_.InferShape(function);
  return *this;
}

OpDef& OpDef::SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc function) {
  functions_.InferShapeRange(function);
  return *this;
}

OpDef& OpDef::SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function) {
  functions_.InferDataType(function);
  return *this;
}

}  // namespace ops
