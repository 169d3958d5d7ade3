#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cases/literal/value.h"

namespace opvet::python {

struct Parameter {
  // `any` may be a tensor or not; `other` is not one, and its values pass as they were written.
  enum class Type : std::uint8_t {
    any,
    other,
    tensor,
    tensors,
    scalar,
    scalars,
    integer,
    integers,
    real,
    reals,
    boolean,
    text,
    dtype,
    generator,
  };
  std::string name;
  Type type = Type::any;
  bool required = true;
  bool nullable = false;
  bool positional_only = false;
  bool keyword_only = false;
  bool written = false;                // The call changes it.
  bool out = false;                    // It only receives a result.
  std::optional<Value> default_value;  // None also when the default is not a literal.

  bool is_tensor() const { return type == Type::tensor || type == Type::tensors; }
};

// One overload of a Python callable, as opvet.host.signatures describes it.
struct Signature {
  std::vector<Parameter> parameters;
  bool more_positional = false;  // *args
  bool more_keywords = false;    // **kwargs
  std::string text;
};

std::vector<Signature> signatures_from_json(const nlohmann::json& overloads);

// An attribute as its parameter's type wants it: '3/8' for a number, an ACL id for a dtype, 2 for [2].
// A dtype comes back as its canonical name. A value that does not fit comes back unchanged.
Value coerce(const Value& value, const Parameter& parameter);
// Whether the value, as it stands, is of that type.
bool has_type(const Value& value, Parameter::Type type);
// Whether a switch is on, or a number is not 0.
bool is_set(const Value& value);
// The dtype-valued parameters include untyped ones that are named so.
bool takes_dtype(const Parameter& parameter);

}  // namespace opvet::python
