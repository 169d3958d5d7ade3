#include "targets/ascendc/op_host/describe.h"

#include <nlohmann/json.hpp>

namespace opvet::op {
namespace {

using nlohmann::json;
using Parameters = std::deque<ops::OpParamDef>;

json describe_parameter(const ops::OpParamDef& parameter) {
  return {{"name", parameter.name},
          {"optional", parameter.presence == ops::OPTIONAL},
          {"is_list", parameter.presence == ops::DYNAMIC},
          {"types", std::vector<int>(parameter.types.begin(), parameter.types.end())},
          {"types_free", parameter.types_free},
          {"types_follow", parameter.types_follow},
          {"formats", std::vector<int>(parameter.formats.begin(), parameter.formats.end())},
          {"shape_follows", parameter.shape_follows},
          {"value_needed", parameter.value_needed},
          {"scalar", parameter.scalar},
          {"shape_from_data", parameter.shape_from_data},
          {"initial_value", parameter.initialised ? json(parameter.initial_value) : json()}};
}

// A chip's configuration may declare a parameter again, with other types, or declare all of them itself.
json describe_parameters(const Parameters& general, const Parameters& for_chip, const char* flag,
                         const std::set<int>& flagged) {
  json all = json::array();
  for (ops::OpParamDef parameter : general.empty() ? for_chip : general) {
    for (const ops::OpParamDef& own : for_chip) {
      if (own.name != parameter.name || own.types.empty()) continue;
      parameter.types = own.types;
      parameter.types_free = own.types_free;
      parameter.types_follow = own.types_follow;
      parameter.formats = own.formats;
    }
    json described = describe_parameter(parameter);
    if (flagged.contains(static_cast<int>(all.size()))) described[flag] = true;
    all.push_back(std::move(described));
  }
  return all;
}

}  // namespace

json describe(const Registry& registry, const std::string& type) {
  const Implementation& functions = registry.operators.at(type);
  const ops::OpDef definition = functions.define(type.c_str());
  json reply = {{"chips", json::object()},
                {"attributes", json::array()},
                {"tiling_structs", json::object()},
                {"infers_shapes", functions.infer_shape != nullptr},
                {"infers_ranges", functions.infer_range != nullptr},
                {"infers_types", functions.infer_type != nullptr},
                {"tiles", functions.tile != nullptr}};
  for (const auto& [soc, config] : definition.core.configs) {
    reply["chips"][soc] = {{"kernel_file", config.kernel_file},
                           {"kernel_function", config.kernel_function},
                           {"inputs", describe_parameters(definition.inputs, config.inputs, "value_needed",
                                                          functions.values_needed)},
                           {"outputs", describe_parameters(definition.outputs, config.outputs,
                                                           "shape_from_data", functions.shapes_from_data)}};
  }
  std::deque<ops::OpAttrDef> attributes = definition.attributes;
  attributes.insert(attributes.end(), functions.private_attributes.begin(),
                    functions.private_attributes.end());
  for (const ops::OpAttrDef& attribute : attributes) {
    reply["attributes"].push_back({{"name", attribute.name},
                                   {"kind", attribute.kind},
                                   {"required", attribute.required},
                                   {"default", attribute.default_literal}});
  }
  for (const auto& [owner, declared] : registry.tiling_structs) {
    reply["tiling_structs"][owner] = {{"name", declared.name}, {"declaration", declared.declaration}};
  }
  return reply;
}

}  // namespace opvet::op
