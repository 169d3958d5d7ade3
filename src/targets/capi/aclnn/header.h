#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cases/literal/value.h"
#include "tensor/dtype.h"

namespace opvet::aclnn {

inline constexpr std::string_view kFirstPhase = "GetWorkspaceSize";

struct Parameter {
  enum class Kind : std::uint8_t { tensor, tensor_list, scalar, scalar_list, array, number, text };

  std::string name;
  Kind kind = Kind::number;
  DType type = DType::int64;  // Of a number, or of an array's elements.
  bool is_const = false;
  std::optional<Value> default_value;

  bool is_tensor() const { return kind == Kind::tensor || kind == Kind::tensor_list; }
  bool is_scalar() const { return kind == Kind::scalar || kind == Kind::scalar_list; }
  bool is_list() const { return kind == Kind::tensor_list || kind == Kind::scalar_list; }
  bool is_optional() const { return name.ends_with("Optional"); }
};

// The first phase of one operator.
struct Prototype {
  std::string op;                     // "aclnnAdd"
  std::string place;                  // "aclnn_add.h:52"
  std::vector<Parameter> parameters;  // Without the workspace size and the executor.
  std::string problem;                // Why it cannot be called; empty when it can.

  // "aclnnAdd(self, other, alpha, out)"
  std::string text() const;
};

// Every aclnnXxxGetWorkspaceSize that a header declares. Macros are not expanded. Never throws: a declaration
// that cannot be used has a `problem`, so that it fails only its own cases.
std::vector<Prototype> parse_header(std::string_view text, const std::string& file);

}  // namespace opvet::aclnn
