#include "targets/ascendc/operator.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "cases/core_count.h"
#include "targets/ascendc/compile/diagnostics.h"
#include "targets/ascendc/compile/host_builder.h"
#include "targets/determinism.h"

namespace opvet::ascendc {
namespace {

using nlohmann::json;

Shape assumed_shape(const Definition& definition, const Parameter& output, const Node& node) {
  Shape largest;
  for (std::size_t index = 0; index < node.inputs.size(); ++index) {
    if (node.inputs[index].empty()) continue;
    const Shape& shape = node.inputs[index][0].logical_shape();
    const std::string& name = definition.inputs[index].name;
    if (name == output.shape_follows || name == output.name) return shape;
    if (shape.size() > largest.size()) largest = shape;
  }
  return largest;
}

}  // namespace

Operator::Operator(Workspace& worker, Compiler& compiler, const OperatorSource& sources,
                   const ChipModel& model)
    : workspace(worker),
      source(sources),
      chip(model),
      project(read_project(sources, model, worker.settings)),
      compiler_(compiler) {
  const HostLibrary built =
      build_host_library(compiler, sources, project, model, [&](const std::set<std::string>& symbols) {
        Host& host = workspace.native(compiler.host_process());
        return host.call({{"call", "unprovided"}, {"symbols", symbols}})
            .at("symbols")
            .get<std::set<std::string>>();
      });
  library_ = built.file;
  if (compiler.counts) meter.emplace(worker.white_box, sources).read_host_objects(built.objects);
  try {
    const json reply = ask(json::object(), "describe", "the definition");
    if (meter) meter->leave_out_definition(reply);
    definition = read_definition(reply, source, chip);
  } catch (const Fault& fault) {
    throw Error("{}", fault.what());
  }
}

json Operator::ask(json request, const char* call, std::string_view step) {
  request.update({{"call", call},
                  {"library", library_},
                  {"type", source.type},
                  {"counts", meter && workspace.white_box.planted.empty()}});
  Host& host = workspace.native(compiler_.host_process());
  try {
    json reply = host.call(std::move(request));
    printed = host.last_output();
    return reply;
  } catch (const HostDied& death) {
    printed.clear();
    workspace.white_box.seen.host_failed = true;
    throw Fault(host_death(step, source.folder, death, host.last_output()));
  }
}

json Operator::run_step(const Node& node, const char* call, std::string_view step) {
  const sim::Chip configured = part();
  json request = node_request(definition, node, workspace.native(compiler_.host_process()));
  request.update({{"architecture", chip.architecture},
                  {"cores", configured.vector_cores},
                  {"ub_bytes", configured.ub_bytes},
                  {"deterministic", case_is_deterministic},
                  {"seconds", kHostStepSeconds}});
  json reply = ask(std::move(request), call, step);
  if (meter && workspace.white_box.planted.empty()) meter->add_host_step(reply);
  if (reply.contains("thrown")) {
    throw Fault({FindingKind::crash,
                 fmt::format("{} threw an exception: {}", step, reply["thrown"].get<std::string>()),
                 std::nullopt, std::string(step)});
  }
  if (reply.at("status") != 0) {
    const std::vector<std::string> messages = reply.at("messages");
    throw Refusal(
        fmt::format("{} refused it{}{}", step, messages.empty() ? "" : ": ", fmt::join(messages, "; ")));
  }
  if (!reply.contains("outputs")) reply["outputs"] = json::array();
  return reply;
}

std::vector<Shape> Operator::infer_shapes(const Node& node) {
  if (definition.infers_shapes) return run_step(node, "shapes", "shape inference")["outputs"];
  std::vector<Shape> shapes;
  for (std::size_t index = 0; index < node.outputs.size(); ++index) {
    shapes.insert(shapes.end(), node.outputs[index].size(),
                  assumed_shape(definition, definition.outputs[index], node));
  }
  return shapes;
}

bool Operator::leaves_unset(const Node& node, std::size_t output) {
  return run_step(node, "unset", "shape inference")["outputs"].at(output);
}

std::vector<ShapeRange> Operator::infer_ranges(const Node& node) {
  if (!definition.infers_ranges) {
    throw Fault({FindingKind::shape,
                 fmt::format("{} registers no InferShapeRange, so it gives no ranges", source.type)});
  }
  return run_step(node, "ranges", "range inference")["outputs"];
}

std::vector<std::optional<DType>> Operator::infer_dtypes(const Node& node) {
  std::vector<std::optional<DType>> dtypes(flatten(node.outputs).size());
  if (!definition.infers_types) return dtypes;
  const std::vector<int> codes = run_step(node, "types", "dtype inference")["outputs"];
  std::transform(codes.begin(), codes.end(), dtypes.begin(), dtype_from_acl_id);
  return dtypes;
}

Tiling Operator::tile(const Node& node) {
  if (!definition.tiles) throw Skip("{} registers no tiling function for {}", source.type, chip.name);
  const json reply = run_step(node, "tiling", "tiling");
  Tiling tiling{reply.at("key"), reply.at("block_dim"), reply.at("workspaces"), reply.at("data"),
                reply.at("declared_ub_bytes")};
  if (meter) workspace.white_box.seen.tiling = {tiling.key, tiling.block_dim, tiling.data};
  return tiling;
}

void Operator::forget_steps() { workspace.native(compiler_.host_process()).restart(); }

sim::Chip Operator::part() const {
  sim::Chip configured = configured_chip(chip, workspace.settings);
  if (case_cores > 0) configured.vector_cores = case_cores;
  return configured;
}

KernelBuilder& Operator::kernels() {
  if (!kernels_) kernels_ = std::make_unique<KernelBuilder>(compiler_, source, project, definition, chip);
  return *kernels_;
}

Operator& Operators::build(const OperatorSource& source, const Case& c) {
  const ChipModel& chip = catalog.chip_for(source, c);
  if (!compiler_) compiler_ = std::make_unique<Compiler>(workspace.settings, workspace.threads);
  auto& [built, failure] = built_[{&source, &chip}];
  if (failure) std::rethrow_exception(failure);
  try {
    if (!built) built = std::make_unique<Operator>(workspace, *compiler_, source, chip);
  } catch (const std::runtime_error&) {
    failure = std::current_exception();
    throw;
  }
  built->case_cores = stated_cores(c);
  built->case_is_deterministic = deterministic_level(workspace.settings, c) > 0;
  return *built;
}

}  // namespace opvet::ascendc
