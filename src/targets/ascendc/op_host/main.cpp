// Runs operators' definitions, inference and tiling. It is started with the sanitizers' libraries preloaded.

#include <sys/time.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "host/serve.h"
#include "targets/ascendc/comparisons/comparisons.h"
#include "targets/ascendc/load_library.h"
#include "targets/ascendc/op_host/describe.h"
#include "targets/ascendc/op_host/host_counters.h"
#include "targets/ascendc/op_host/received_node.h"

namespace opvet::op {
namespace {

using nlohmann::json;

json dims_of(const gert::Shape* shape) {
  json dims = json::array();
  const size_t rank = shape == nullptr ? 0 : std::min(shape->GetDimNum(), gert::Shape::kMaxDimNum + 1);
  for (size_t index = 0; index < rank; ++index) dims.push_back(shape->GetDim(index));
  return dims;
}

json infer_shapes(const Implementation& functions, Node& node) {
  for (gert::Tensor& output : node.outputs.tensors) output.GetShape() = {};
  gert::InferShapeContext context(node);
  json reply = {{"status", functions.infer_shape(&context)}};
  for (const gert::Tensor& output : node.outputs.tensors)
    reply["outputs"].push_back(dims_of(&output.GetOriginShape()));
  return reply;
}

// An output starts as a scalar, so only a run from another shape tells whether inference sets one.
json find_unset_shapes(const Implementation& functions, Node& node) {
  const gert::Shape mark{1};
  for (gert::Tensor& output : node.outputs.tensors) output.GetShape().MutableOriginShape() = mark;
  gert::InferShapeContext context(node);
  json reply = {{"status", functions.infer_shape(&context)}};
  for (const gert::Tensor& output : node.outputs.tensors)
    reply["outputs"].push_back(output.GetOriginShape() == mark);
  return reply;
}

json infer_ranges(const Implementation& functions, Node& node) {
  for (const auto& bounds : node.outputs.bounds) bounds->least = bounds->most = {};
  gert::InferShapeRangeContext context(node);
  json reply = {{"status", functions.infer_range(&context)}};
  for (const auto& bounds : node.outputs.bounds) {
    reply["outputs"].push_back(
        json::array({dims_of(bounds->shapes.GetMin()), dims_of(bounds->shapes.GetMax())}));
  }
  return reply;
}

json infer_types(const Implementation& functions, Node& node) {
  for (gert::Tensor& output : node.outputs.tensors) output.SetDataType(ge::DT_UNDEFINED);
  gert::InferDataTypeContext context(node);
  json reply = {{"status", functions.infer_type(&context)}};
  for (const gert::Tensor& output : node.outputs.tensors) reply["outputs"].push_back(output.GetDataType());
  return reply;
}

json tile(const Implementation& functions, Node& node) {
  std::shared_ptr<void> compile_info;
  if (functions.parse != nullptr) {
    compile_info.reset(functions.create_compile_info(), functions.destroy_compile_info);
    node.compile_info = compile_info.get();
    gert::TilingParseContext context(node);
    if (const ge::graphStatus status = functions.parse(&context); status != ge::GRAPH_SUCCESS) {
      return {{"status", status}};
    }
  }
  gert::TilingContext context(node);
  const ge::graphStatus status = functions.tile(&context);
  if (node.tiling.GetDataSize() > kTilingCapacity)
    throw std::length_error("the tiling data exceeds its capacity");
  node.tiling_bytes.resize(node.tiling.GetDataSize());
  return {{"status", status},
          {"key", node.key},
          {"block_dim", node.block_dim},
          {"workspaces", node.workspaces},
          {"declared_ub_bytes", context.GetLocalMemorySize()},
          {"data", node.tiling_bytes}};
}

// The signal ends the process.
void limit_processor_time(int seconds) {
  const itimerval limit{{}, {seconds, 0}};
  setitimer(ITIMER_VIRTUAL, &limit, nullptr);
}

json unprovided(std::set<std::string> symbols) {
  std::erase_if(symbols, [](const std::string& symbol) {
    // The linker supplies these two.
    return symbol == "_GLOBAL_OFFSET_TABLE_" || symbol == "__dso_handle" ||
           dlsym(RTLD_DEFAULT, symbol.c_str()) != nullptr;
  });
  return {{"symbols", symbols}};
}

class Operators {
 public:
  json handle(const json& request) {
    if (request.at("call") == "unprovided") return unprovided(request.at("symbols"));
    json reply = run_step(request);
    if (!request.at("counts")) return reply;
    reply["counters"] =
        counters_[request.at("library")].take(ascendc::load_library(request.at("library"), RTLD_LAZY));
    reply["comparisons"] = ascendc::take_comparisons();
    return reply;
  }

 private:
  json run_step(const json& request) {
    const Registry& registry = load(request.at("library"));
    const std::string type = request.at("type");
    const auto found = registry.operators.find(type);
    if (found == registry.operators.end() || found->second.define == nullptr) {
      throw Error("OP_ADD({}) is not in the code that is compiled for this chip", type);
    }
    // A definition may register its own inference and tiling, so a replaced process must construct it too.
    const bool is_new = constructed_.insert(&found->second).second;
    if (request.at("call") == "describe") return describe(registry, type);
    if (is_new) describe(registry, type);

    static const std::map<std::string, json (*)(const Implementation&, Node&)> kSteps = {
        {"shapes", infer_shapes},
        {"unset", find_unset_shapes},
        {"ranges", infer_ranges},
        {"types", infer_types},
        {"tiling", tile}};
    ambient().platform = {request.at("architecture").get<NpuArch>(), request.at("cores"),
                          request.at("ub_bytes")};
    ambient().errors.clear();
    ReceivedNode node(request);
    json reply;
    limit_processor_time(request.at("seconds"));
    try {
      reply = kSteps.at(request.at("call"))(found->second, node);
    } catch (const std::exception& thrown) {
      reply = {{"thrown", thrown.what()}};
    }
    limit_processor_time(0);
    reply["messages"] = ambient().errors;
    return reply;
  }

  // Type names recur between operators' folders, so each library has a registry of its own.
  const Registry& load(const std::string& library) {
    const auto [entry, is_new] = registries_.try_emplace(library);
    ambient().registry = &entry->second;
    try {
      if (is_new) ascendc::load_library(library, RTLD_LAZY);
    } catch (...) {
      registries_.erase(entry);
      throw;
    }
    return entry->second;
  }

  std::map<std::string, Registry> registries_;
  std::map<std::string, HostCounters> counters_;
  std::set<const Implementation*> constructed_;
};

}  // namespace
}  // namespace opvet::op

int main() {
  opvet::op::Operators operators;
  opvet::serve([&](const nlohmann::json& request) { return operators.handle(request); });
}
