#include "targets/ascendc/definition.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/text.h"
#include "cases/literal/literal.h"
#include "opvet/codes.h"

namespace opvet::ascendc {
namespace {

using nlohmann::json;
using Codes = std::vector<int>;

constexpr std::size_t kMostColumns = 4096;

const std::vector<std::string>& format_names() {
#define OPVET_FORMAT_NAME(name) #name,
  static const std::vector<std::string> kNames = {OPVET_FORMATS(OPVET_FORMAT_NAME)};
  return kNames;
}

Parameter read_parameter(const json& described) {
  Parameter parameter{described.at("name"),         described.at("optional"), described.at("is_list"),
                      described.at("value_needed"), described.at("scalar"),   described.at("shape_from_data"),
                      described.at("shape_follows")};
  const Codes formats = described.at("formats");
  if (!formats.empty() && std::count(formats.begin(), formats.end(), format_code("ND")) == 0) {
    parameter.format = format_names().at(formats.front());
  }
  if (!described.at("initial_value").is_null()) parameter.initial_value = described["initial_value"];
  return parameter;
}

// The parallel lists give a column each, and a free list multiplies them.
std::vector<Codes> column_codes(const json& parameters, const std::string& type) {
  std::size_t count = 1;
  for (const json& parameter : parameters) {
    if (parameter["types_free"] == false) count = std::max(count, parameter["types"].size());
  }
  std::vector<Codes> columns(count);
  for (const json& parameter : parameters) {
    const Codes types = parameter["types"];
    const auto leader = std::find_if(parameters.begin(), parameters.end(), [&](const json& other) {
      return other["name"] == parameter["types_follow"];
    });
    const auto followed = static_cast<std::size_t>(leader - parameters.begin());
    const bool follows = followed < columns[0].size();
    const bool is_free = parameter["types_free"] == true && !follows;
    if (!follows && (types.empty() || (!is_free && types.size() != count && types.size() != 1))) {
      throw Error("{} lists {} dtypes for '{}', and {} for another parameter", type, types.size(),
                  parameter["name"].get<std::string>(), count);
    }
    const std::size_t before = columns.size();
    for (std::size_t copy = 1; is_free && copy < types.size() && columns.size() < kMostColumns; ++copy) {
      for (std::size_t index = 0; index < before; ++index) columns.push_back(columns[index]);
    }
    for (std::size_t index = 0; index < columns.size(); ++index) {
      Codes& column = columns[index];
      column.push_back(follows ? column[followed]
                               : types[is_free ? index / before : index % count % types.size()]);
    }
  }
  return columns;
}

// Columns with a type that no tensor can have, such as a string, are left out.
std::vector<Column> read_columns(const json& parameters, const std::string& type) {
  std::vector<Column> columns;
  for (const Codes& codes : column_codes(parameters, type)) {
    Column column;
    for (const int code : codes) {
      if (const std::optional<DType> dtype = dtype_from_acl_id(code)) column.push_back(*dtype);
    }
    if (column.size() == codes.size() && std::find(columns.begin(), columns.end(), column) == columns.end()) {
      columns.push_back(std::move(column));
    }
  }
  return columns;
}

const json& config_for(const json& chips, const OperatorSource& source, const ChipModel& chip) {
  if (const auto exact = chips.find(to_lower(chip.name)); exact != chips.end()) return *exact;
  for (const auto& [soc, config] : chips.items()) {
    if (find_chip(soc) == &chip) return chips.at(soc);
  }
  if (source.is_for_other_chips() && !chips.empty()) return chips.front();
  throw Skip("{} has no configuration for {}; choose its chip with --soc", source.type, chip.name);
}

}  // namespace

Definition read_definition(const json& described, const OperatorSource& source, const ChipModel& chip) {
  const std::string& type = source.type;
  const json& config = config_for(described.at("chips"), source, chip);
  Definition definition;
  definition.type = type;
  json parameters = config.at("inputs");
  parameters.insert(parameters.end(), config.at("outputs").begin(), config.at("outputs").end());
  for (const json& input : config.at("inputs")) definition.inputs.push_back(read_parameter(input));
  for (const json& output : config.at("outputs")) definition.outputs.push_back(read_parameter(output));
  definition.columns = read_columns(parameters, type);
  for (const json& attribute : described.at("attributes")) {
    const std::string literal = attribute.at("default");
    definition.attributes.push_back({attribute.at("name"), attribute.at("kind"), attribute.at("required"),
                                     literal.empty() ? Value() : parse_literal(literal)});
  }
  for (const auto& [owner, declared] : described.at("tiling_structs").items()) {
    definition.tiling_structs[owner] = {declared.at("name"), declared.at("declaration")};
  }
  definition.kernel_file = config.at("kernel_file");
  definition.kernel_function = config.at("kernel_function");
  definition.infers_shapes = described.at("infers_shapes");
  definition.infers_ranges = described.at("infers_ranges");
  definition.infers_types = described.at("infers_types");
  definition.tiles = described.at("tiles");
  return definition;
}

int format_code(const std::string& format) {
  const std::vector<std::string>& names = format_names();
  const std::string wanted = to_lower(format) == "nz" ? "fractal_nz" : to_lower(format);
  const auto found = std::find_if(names.begin(), names.end(),
                                  [&](const std::string& name) { return to_lower(name) == wanted; });
  if (found == names.end()) throw Error("'{}' is not a format{}", format, suggestion(format, names));
  return static_cast<int>(found - names.begin());
}

}  // namespace opvet::ascendc
