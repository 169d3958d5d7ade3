#include "targets/capi/aclnn/values.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "opvet/codes.h"
#include "tensor/convert.h"

namespace opvet::aclnn {
namespace {

struct Constant {
  std::string_view name;
  int number;
};

// Those of Ascend's formats that aclFormat has.
constexpr std::string_view kAclFormats =
    "NCHW NHWC ND NC1HWC0 FRACTAL_Z NC1HWC0_C04 HWCN NDHWC FRACTAL_NZ NZ NCDHW NDC1HWC0 FRACTAL_Z_3D NC NCL "
    "FRACTAL_NZ_C0_16 FRACTAL_NZ_C0_32 FRACTAL_NZ_C0_2 FRACTAL_NZ_C0_4 FRACTAL_NZ_C0_8";

constexpr auto kStatuses = std::to_array<Constant>({
    {"ACLNN_SUCCESS", 0},
    {"ACLNN_ERR_PARAM_NULLPTR", 161001},
    {"ACLNN_ERR_PARAM_INVALID", 161002},
    {"ACLNN_ERR_RUNTIME_ERROR", 361001},
    {"ACLNN_ERR_INNER", 561000},
    {"ACLNN_ERR_INNER_INFERSHAPE_ERROR", 561001},
    {"ACLNN_ERR_INNER_TILING_ERROR", 561002},
    {"ACLNN_ERR_INNER_FIND_KERNEL_ERROR", 561003},
    {"ACLNN_ERR_INNER_CREATE_EXECUTOR", 561101},
    {"ACLNN_ERR_INNER_NOT_TRANS_EXECUTOR", 561102},
    {"ACLNN_ERR_INNER_NULLPTR", 561103},
    {"ACLNN_ERR_INNER_WRONG_ATTR_INFO_SIZE", 561104},
    {"ACLNN_ERR_INNER_KEY_CONFLICT", 561105},
    {"ACLNN_ERR_INNER_INVALID_IMPL_MODE", 561106},
    {"ACLNN_ERR_INNER_OPP_PATH_NOT_FOUND", 561107},
    {"ACLNN_ERR_INNER_LOAD_JSON_FAILED", 561108},
    {"ACLNN_ERR_INNER_JSON_VALUE_NOT_FOUND", 561109},
    {"ACLNN_ERR_INNER_JSON_FORMAT_INVALID", 561110},
    {"ACLNN_ERR_INNER_JSON_DTYPE_INVALID", 561111},
    {"ACLNN_ERR_INNER_OPP_KERNEL_PKG_NOT_FOUND", 561112},
    {"ACLNN_ERR_INNER_OP_FILE_INVALID", 561113},
    {"ACLNN_ERR_INNER_ATTR_NUM_OUT_OF_BOUND", 561114},
    {"ACLNN_ERR_INNER_ATTR_LEN_NOT_ENOUGH", 561115},
    {"ACLNN_ERR_INNER_INPUT_NUM_IN_JSON_TOO_LARGE", 561116},
    {"ACLNN_ERR_INNER_INPUT_JSON_IS_NULL", 561117},
    {"ACLNN_ERR_INNER_STATIC_WORKSPACE_INVALID", 561118},
    {"ACLNN_ERR_INNER_STATIC_BLOCK_DIM_INVALID", 561119},
    {"ACLNN_ERR_INNER_KEY_CONFILICT", 561105},  // CANN has this spelling too.
});

std::size_t index_named(const std::vector<std::string>& names, const std::string& name,
                        std::string_view what) {
  const auto found = std::ranges::find(names, to_lower(name), to_lower);
  if (found != names.end()) return found - names.begin();
  throw Error("aclnn has no {} '{}'{}", what, excerpt(name), suggestion(name, names));
}

Value as_c_number(const Value& value, DType type) {
  if (value.kind() == Value::Kind::text && is_integral(type) && type != DType::boolean)
    return Value::integer(info(parse_dtype(value.as_text())).acl_id);
  if (!value.is_number()) throw Error("{} is not a number", value.brief());
  const long double number = value.as_number();
  if (type == DType::boolean) return Value::boolean(number != 0);
  if (is_floating(type)) return Value::real(round_to(type, static_cast<double>(number)));
  if (number != std::trunc(number) || number < info(type).lowest || number > info(type).highest)
    throw Error("{} does not fit its type, {}", value.brief(), name(type));
  return Value::integer(static_cast<Value::Integer>(number));
}

}  // namespace

Value as_passed(const Value& value, const Parameter& parameter) {
  if (parameter.kind == Parameter::Kind::number) {
    const bool wrapped = value.is_sequence() && value.items().size() == 1;
    return as_c_number(wrapped ? value.items()[0] : value, parameter.type);
  }
  if (value.is_none()) return value;
  if (parameter.kind == Parameter::Kind::text) return Value::text(value.as_text());
  std::vector<Value> items = value.is_sequence() ? value.items() : std::vector{value};
  for (Value& item : items) item = as_c_number(item, parameter.type);
  return Value::sequence(value.is_sequence() ? value.kind() : Value::Kind::list, std::move(items));
}

DType natural_dtype(const Value& value) {
  switch (value.kind()) {
    case Value::Kind::boolean: return DType::boolean;
    case Value::Kind::integer: return DType::int64;
    case Value::Kind::real: return DType::float64;
    case Value::Kind::complex: return DType::complex128;
    default: throw Error("{} is not a number", value.brief());
  }
}

int format_id(const std::string& format) {
#define OPVET_FORMAT_TEXT(name) #name,
  constexpr auto kByCode = std::to_array<std::string_view>({OPVET_FORMATS(OPVET_FORMAT_TEXT)});
  static const std::vector<std::string> names = split(kAclFormats, ' ');
  const std::string& name = names[index_named(names, format, "format")];
  return static_cast<int>(std::ranges::find(kByCode, name == "NZ" ? "FRACTAL_NZ" : name) - kByCode.begin());
}

int status_named(const std::string& name) {
  std::vector<std::string> names(kStatuses.size());
  std::ranges::transform(kStatuses, names.begin(), &Constant::name);
  return kStatuses.at(index_named(names, name, "status")).number;
}

std::string name_of_status(std::int64_t status) {
  const auto* known = std::ranges::find(kStatuses, status, &Constant::number);
  return known == kStatuses.end() ? "" : std::string(known->name);
}

bool blames_installation(std::int64_t status) {
  // A package or its JSON is missing or damaged. Those between are about the call's own attributes.
  return status == 561105 || (status >= 561107 && status <= 561113) || (status >= 561116 && status <= 561119);
}

}  // namespace opvet::aclnn
