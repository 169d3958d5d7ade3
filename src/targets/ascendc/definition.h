#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cases/literal/value.h"
#include "targets/ascendc/source/catalog.h"
#include "tensor/dtype.h"

namespace opvet::ascendc {

struct Parameter {
  std::string name;
  bool optional = false;
  bool is_list = false;
  bool value_needed = false;  // Inference or tiling reads its values.
  bool scalar = false;
  bool shape_from_data = false;
  std::string shape_follows;
  std::string format = "ND";  // ND where the operator takes it, else the first that it declares.
  std::optional<std::uint64_t> initial_value;
};

struct Attribute {
  std::string name;
  std::string kind;  // "int", "float", "bool" or "string", after any number of "list of ".
  bool required = false;
  Value fallback;  // None when it has no default.
};

struct TilingStruct {
  std::string name;
  std::string declaration;
};

// One dtype for each input and then each output.
using Column = std::vector<DType>;

// What an operator declares for one chip.
struct Definition {
  std::string type;
  std::vector<Parameter> inputs;
  std::vector<Parameter> outputs;
  std::vector<Attribute> attributes;
  std::vector<Column> columns;
  std::string kernel_file;
  std::string kernel_function;
  std::map<std::string, TilingStruct> tiling_structs;  // By "Type" or "Type_KEY".
  bool infers_shapes = false;
  bool infers_ranges = false;
  bool infers_types = false;
  bool tiles = false;
};

// From the host process's reply. Throws Skip when the operator is not for this chip.
Definition read_definition(const nlohmann::json& described, const OperatorSource& source,
                           const ChipModel& chip);

// The vendor's number for a format. Throws Error.
int format_code(const std::string& format);

}  // namespace opvet::ascendc
