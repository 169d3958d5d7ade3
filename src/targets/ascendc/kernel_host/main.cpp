// Runs compiled kernels on the simulated chip, and the units that read fields of their tiling data.

#include <link.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "chip/launch.h"
#include "host/serve.h"
#include "targets/ascendc/comparisons/comparisons.h"
#include "targets/ascendc/load_library.h"
#include "targets/ascendc/reported_shape.h"

namespace opvet::ascendc {
namespace {

using nlohmann::json;

template <class Function>
Function exported(const json& request, const char* symbol) {
  return reinterpret_cast<Function>(dlsym(load_library(request.at("library")), symbol));
}

// The shapes are the last argument. One that does not fit its output is the parent's to report.
std::uint64_t used_bytes(const sim::Launch& launch, const json& buffer) {
  const auto* words = static_cast<const std::int64_t*>(launch.arguments.back().buffers.front().data);
  const std::optional<Shape> shape =
      reported_shape(words + kShapeWords * buffer.at("shape_index").get<std::int64_t>());
  const std::uint64_t bytes = shape ? packed_bytes(buffer.at("element_bits"), *shape) : 0;
  return bytes <= buffer.at("bytes").get<std::uint64_t>() ? bytes : 0;
}

sim::Argument read_argument(const sim::Launch& launch, const json& argument) {
  sim::Argument read{{}, argument.at("is_list")};
  for (const json& buffer : argument.at("buffers")) {
    read.buffers.push_back({buffer.at("name"), buffer.at("role").get<sim::Role>(),
                            received_tensor(buffer.at("tensor")).data, buffer.at("bytes"),
                            buffer.at("shape")});
    if (buffer.at("shape_index").is_null()) continue;
    read.buffers.back().used_bytes = [&launch, &buffer] { return used_bytes(launch, buffer); };
  }
  return read;
}

// Set to 0.
std::span<std::uint64_t> coverage_counters(const json& request) {
  if (!request.contains("counters")) return {};
  link_map* library = nullptr;
  dlinfo(load_library(request.at("library")), RTLD_DI_LINKMAP, static_cast<void*>(&library));
  const std::span counters(
      reinterpret_cast<std::uint64_t*>(library->l_addr + request["counters"][0].get<std::uint64_t>()),
      request["counters"][1].get<std::size_t>());
  std::ranges::fill(counters, 0);
  return counters;
}

// Throws Skip unless the launch found something else.
void excuse_slowness(sim::Outcome& outcome) {
  const auto late = std::ranges::find(outcome.findings, std::string("timeout"), &sim::Finding::kind);
  if (late == outcome.findings.end()) return;
  const std::string advice = fmt::format(
      "raise --timeout: the kernel was still writing new results when it was stopped, at {}", late->site);
  outcome.findings.erase(late);
  if (outcome.findings.empty()) throw Skip("{}", advice);
  outcome.warnings.push_back(advice);
}

json launch(const json& request) {
  sim::Launch launch;
  if (request.contains("vector")) {
    launch.entry = exported<sim::KernelEntry>(request["vector"], sim::kKernelSymbol);
    launch.counters = coverage_counters(request["vector"]);
  }
  if (request.contains("cube")) {
    launch.cube_entry = exported<sim::KernelEntry>(request["cube"], sim::kKernelSymbol);
    launch.cube_counters = coverage_counters(request["cube"]);
  }
  launch.vectors_in_block = request.at("vectors_in_block");
  launch.chip = {request.at("soc").get<sim::Soc>(), request.at("cores"), request.at("ub_bytes")};
  launch.auto_sync = request.at("auto_sync");
  launch.block_dim = request.at("block_dim");
  launch.tiling_key = request.at("key");
  request.at("data").get_to(launch.tiling);
  launch.workspace_bytes = request.at("workspace");
  launch.declared_ub_bytes = request.at("declared_ub_bytes");
  launch.operator_folder = request.at("operator_folder");
  launch.limit_seconds = request.at("limit_seconds");
  launch.trace_path = request.at("trace");
  launch.lists_mutants = request.at("lists_mutants");
  request.at("planted").get_to(launch.planted);
  for (const json& argument : request.at("arguments"))
    launch.arguments.push_back(read_argument(launch, argument));

  sim::Outcome outcome = sim::launch(launch);
  if (!outcome.unsupported.empty()) throw Skip("it needs {}, which is not simulated", outcome.unsupported);
  if (outcome.was_getting_on && launch.planted.empty()) excuse_slowness(outcome);
  json reply = {{"findings", json::array()},          {"warnings", outcome.warnings},
                {"completed", outcome.completed},     {"printed", outcome.printed},
                {"vector_counters", launch.counters}, {"cube_counters", launch.cube_counters},
                {"comparisons", take_comparisons()},  {"mutants", json::array()}};
  for (const sim::Mutant& mutant : outcome.mutants)
    reply["mutants"].push_back(
        {mutant.name, mutant.change, mutant.site, mutant.path, mutant.line, mutant.most_on_a_core});
  for (const sim::Finding& finding : outcome.findings) {
    reply["findings"].push_back({{"kind", finding.kind},
                                 {"message", finding.message + finding.callers},
                                 {"site", finding.site},
                                 {"untouched", finding.untouched},
                                 {"overruns_buffer", finding.overruns_buffer},
                                 {"lacks_event", finding.lacks_event}});
  }
  return reply;
}

// Each field comes back as the text of its numbers, since JSON has no NaN.
json read_fields(const json& request) {
  using Emit = void (*)(void* fields, const char* name, long double number);
  using Reader = std::size_t (*)(const void* data, std::size_t size, void* fields, Emit emit);
  const auto data = request.at("data").get<std::vector<unsigned char>>();
  json fields = json::object();
  const std::size_t size = exported<Reader>(request, "opvet_read_fields")(
      data.data(), data.size(), &fields, [](void* all, const char* name, long double number) {
        (*static_cast<json*>(all))[name].push_back(fmt::format("{:.21g}", number));
      });
  return {{"fields", fields}, {"size", size}};
}

}  // namespace
}  // namespace opvet::ascendc

int main() {
  opvet::serve([](const nlohmann::json& request) {
    if (request.at("call") == "leave") _exit(0);
    if (request.at("call") == "allow_debugger") {
      // gdb is our parent's child, and many systems let only an ancestor trace a process.
      prctl(PR_SET_PTRACER, getppid());
      return nlohmann::json{{"pid", getpid()}};
    }
    return request.at("call") == "launch" ? opvet::ascendc::launch(request)
                                          : opvet::ascendc::read_fields(request);
  });
}
