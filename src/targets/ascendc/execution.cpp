#include "targets/ascendc/execution.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "opvet/warning_mark.h"
#include "record/prints.h"
#include "targets/ascendc/reported_shape.h"
#include "tensor/convert.h"

namespace opvet::ascendc {
namespace {

using nlohmann::json;

constexpr std::size_t kMostTilingWords = 256;

Host& kernel_host(Operator& op) { return op.workspace.native({{companion_path("opvet-kernel-host")}}); }

std::uint64_t device_bytes(const TensorSpec& spec) {
  return packed_bytes(info(spec.dtype).packed_bits, spec.shape);
}

// The arguments of one launch, with the memory that exists only for it.
class LaunchArguments {
 public:
  LaunchArguments(Operator& op, Node& node) : op_(op), host_(kernel_host(op)), node_(node) {
    for (NodeTensor* output : flatten(node.outputs)) {
      if (output->spec.shape_from_data) cut_.push_back(output);
    }
    add_side(op.definition.inputs, node.inputs, true);
    add_side(op.definition.outputs, node.outputs, false);
    if (cut_.empty()) return;
    NodeTensor words{{.dtype = DType::uint64, .shape = {kShapeWords * std::ssize(cut_)}}};
    shapes_ = words.memory = op.workspace.arena.tensor(DType::uint64, words.spec.shape);
    std::memset(shapes_.data, 0xff, shapes_.dense_bytes());
    all.push_back(
        {{"is_list", false},
         {"buffers", json::array({buffer("the outputs' shapes", sim::Role::partial_output, words)})}});
  }

  // Brings the results back into the node's own tensors.
  void collect() {
    for (const auto& [packed, own] : packed_) unpack(own.dtype, packed.data, own.data, own.elements());
    for (std::size_t index = 0; index < cut_.size(); ++index) {
      if (cut_[index]->memory.present())
        shrink(*cut_[index], shapes_.as<std::int64_t>() + kShapeWords * index);
    }
  }

  json all = json::array();

 private:
  void add_side(const std::vector<Parameter>& parameters, const Ports& ports, bool inputs) {
    for (std::size_t index = 0; index < ports.size(); ++index) {
      const Parameter& parameter = parameters[index];
      const char* kind = inputs ? "input" : parameter.optional ? "optional output" : "output";
      json buffers = json::array();
      for (const NodeTensor& tensor : ports[index]) {
        const std::string label = fmt::format("{} {}{}", kind, parameter.name,
                                              parameter.is_list ? fmt::format("[{}]", buffers.size()) : "");
        buffers.push_back(buffer(label, role_of(parameter, tensor, inputs), tensor));
      }
      all.push_back({{"is_list", parameter.is_list}, {"buffers", buffers}});
    }
  }

  sim::Role role_of(const Parameter& parameter, const NodeTensor& tensor, bool is_input) const {
    const std::vector<NodeTensor*> others = flatten(is_input ? node_.outputs : node_.inputs);
    const auto shares = [&](const NodeTensor* other) { return other->memory.data == tensor.memory.data; };
    if (tensor.memory.present() && std::any_of(others.begin(), others.end(), shares))
      return sim::Role::in_place;
    if (is_input) return tensor.updated ? sim::Role::in_place : sim::Role::input;
    if (!parameter.initial_value)
      return tensor.spec.shape_from_data ? sim::Role::partial_output : sim::Role::output;
    // The runtime fills such an output before the launch.
    const std::uint64_t word = *parameter.initial_value;
    const std::size_t bytes = tensor.memory.present() ? tensor.memory.dense_bytes() : 0;
    for (std::size_t done = 0; done < bytes; done += sizeof(word)) {
      std::memcpy(tensor.memory.data + done, &word, std::min(sizeof(word), bytes - done));
    }
    return sim::Role::in_place;
  }

  json buffer(const std::string& label, sim::Role role, const NodeTensor& tensor) {
    const std::uint64_t bytes = device_bytes(tensor.spec);
    Tensor memory = tensor.memory;
    if (memory.present() && info(memory.dtype).packed_bits < 8) {
      memory = op_.workspace.arena.tensor(DType::uint8, {static_cast<std::int64_t>(bytes)});
      pack(tensor.memory.dtype, tensor.memory.data, memory.data, tensor.memory.elements());
      if (role != sim::Role::input) packed_.emplace_back(memory, tensor.memory);
    }
    const auto cut = std::find(cut_.begin(), cut_.end(), &tensor);
    return {{"name", label},
            {"role", role},
            {"tensor", host_.send(memory)},
            {"bytes", bytes},
            {"element_bits", info(tensor.spec.dtype).packed_bits},
            {"shape_index", cut == cut_.end() ? json() : json(cut - cut_.begin())},
            {"shape", tensor.spec.shape}};
  }

  static void shrink(NodeTensor& output, const std::int64_t* words) {
    const std::optional<Shape> reported = reported_shape(words);
    if (!reported)
      throw Fault({FindingKind::shape, "the kernel reported no shape for an output that depends on data"});
    const Shape& shape = *reported;
    if (!is_known(shape) ||
        device_bytes({.dtype = output.spec.dtype, .shape = shape}) > device_bytes(output.spec)) {
      throw Fault(
          {FindingKind::shape, fmt::format("the kernel reported the shape {} for an output with room for {}",
                                           shape_text(shape), shape_text(output.spec.shape))});
    }
    output.set_shape(shape);
    output.memory.shape = shape;
    output.memory.strides = row_major_strides(shape);
  }

  Operator& op_;
  Host& host_;
  Node& node_;
  std::vector<NodeTensor*> cut_;
  Tensor shapes_;
  std::vector<std::pair<Tensor, Tensor>> packed_;
};

bool auto_sync(const Operator& op) {
  const std::vector<std::string>& options = op.workspace.settings.compile_options;
  return op.project.auto_sync && std::count(options.begin(), options.end(), "--cce-auto-sync=off") == 0;
}

std::string trace_file(const TargetSettings& settings, const std::string& run_name) {
  if (settings.sim_report_dir.empty()) return {};
  std::filesystem::create_directories(settings.sim_report_dir);
  return std::filesystem::absolute(settings.sim_report_dir) / (safe_file_name(run_name) + ".trace.json");
}

std::vector<long double> numbers_of(const Value& value) {
  if (!value.is_sequence()) return {value.as_number()};
  std::vector<long double> numbers;
  for (const Value& item : value.items()) {
    for (const long double number : numbers_of(item)) numbers.push_back(number);
  }
  return numbers;
}

// A table writes a float field in decimal, so it is equal once rounded.
bool same_number(long double stated, long double actual) {
  return stated == actual || (stated != std::trunc(stated) && static_cast<float>(stated) == actual);
}

void record_tiling(const Operator& op, const Tiling& tiling, Outcome& outcome) {
  std::vector<std::int32_t> words((tiling.data.size() + 3) / 4);
  if (!words.empty()) std::memcpy(words.data(), tiling.data.data(), tiling.data.size());
  const char* more = words.size() > kMostTilingWords ? ", ..." : "";
  words.resize(std::min(words.size(), kMostTilingWords));
  outcome.details["soc"] = op.chip.name;
  outcome.details["tiling_key"] = std::to_string(tiling.key);
  outcome.details["tiling_data"] = fmt::format("[{}{}]", fmt::join(words, ", "), more);
  outcome.details["block_dim"] = std::to_string(tiling.block_dim);
  outcome.details["workspaces"] = fmt::format("{}", tiling.workspaces);
}

// No standard tells -0 from 0.
std::string judged_bytes(const Tensor& result) {
  std::string bytes(reinterpret_cast<const char*>(result.data), result.present() ? result.dense_bytes() : 0);
  const std::size_t width = size_of(result.dtype);
  if (!is_floating(result.dtype) || width < 2) return bytes;
  const std::string negative_zero = std::string(width - 1, '\0') + '\x80';
  for (std::size_t last = width - 1; last < bytes.size(); last += width) {
    if (bytes[last] == '\x80' && bytes.compare(last + 1 - width, width, negative_zero) == 0) bytes[last] = 0;
  }
  return bytes;
}

void note_mutants(const Node& node, const json& reply, WhiteBox::Seen& seen) {
  for (const json& mutant : reply.at("mutants")) {
    MutantSite& known =
        seen.mutants.try_emplace(mutant[0], MutantSite{mutant[1], mutant[2], mutant[3], mutant[4]})
            .first->second;
    known.most_on_a_core = std::max(known.most_on_a_core, mutant[5].get<std::int64_t>());
  }
  // An input that is updated by design is a result, even where no reference judges it.
  for (const NodeTensor* input : flatten(node.inputs)) {
    if (input->updated) seen.digest = hash64(judged_bytes(input->memory), seen.digest);
  }
  for (const NodeTensor* output : flatten(node.outputs))
    seen.digest = hash64(judged_bytes(output->memory), seen.digest);
}

}  // namespace

Tiling tile_node(Operator& op, const Node& node, Outcome& outcome) {
  const auto keep_log = [&] {
    for (const std::string& line : split(op.printed, '\n')) {
      if (!line.starts_with(op::kWarningMark)) {
        outcome.details[kPrintedDetail] += "tiling: " + line + '\n';
        continue;
      }
      const std::string warning = line.substr(std::strlen(op::kWarningMark));
      if (std::ranges::count(outcome.warnings, warning) == 0) outcome.warnings.push_back(warning);
    }
  };
  Tiling tiling;
  try {
    tiling = op.tile(node);
  } catch (const Refusal&) {
    keep_log();
    throw;
  }
  keep_log();
  if (const int forced = op.workspace.settings.force_block_dim; forced > 0) tiling.block_dim = forced;
  record_tiling(op, tiling, outcome);
  return tiling;
}

bool launch_kernel(Operator& op, Node& node, const Tiling& tiling, const std::string& run_name,
                   Outcome& outcome) {
  const BuiltKernel kernel = op.kernels().kernel(node, tiling.key);
  outcome.details["kernel_name"] = op.kernels().entry(node, tiling.key);
  const std::string trace = trace_file(op.workspace.settings, run_name);
  if (!trace.empty()) outcome.details["trace"] = trace;
  const sim::Chip chip = op.part();
  WhiteBox& white_box = op.workspace.white_box;
  if (white_box.debugger != Debugger::none && !op.debug_session)
    op.debug_session.emplace(kernel_host(op), white_box.debugger, outcome.details["kernel_name"]);
  LaunchArguments arguments(op, node);
  // The simulator gives up a little before its process is ended, since it can name the line.
  const double limit = std::min(op.workspace.settings.timeout_seconds,
                                white_box.limit_seconds > 0 ? white_box.limit_seconds : INFINITY);
  json request = {{"call", "launch"},
                  {"vectors_in_block", kernel.vectors_in_block},
                  {"soc", chip.soc},
                  {"cores", chip.vector_cores},
                  {"ub_bytes", chip.ub_bytes},
                  {"auto_sync", auto_sync(op)},
                  {"block_dim", tiling.block_dim},
                  {"key", tiling.key},
                  {"data", tiling.data},
                  {"workspace", tiling.workspaces.empty() ? 0 : tiling.workspaces[0]},
                  {"limit_seconds", limit - std::min(1.0, limit / 8)},
                  {"trace", trace},
                  {"declared_ub_bytes", tiling.declared_ub_bytes},
                  {"operator_folder", op.source.folder},
                  {"lists_mutants", white_box.lists_mutants},
                  {"planted", white_box.planted},
                  {"arguments", arguments.all}};
  std::map<std::string, std::string> libraries = {{"vector", kernel.for_vector}, {"cube", kernel.for_cube}};
  std::erase_if(libraries, [](const auto& built) { return built.second.empty(); });
  for (const auto& [kind, library] : libraries) {
    request[kind]["library"] = library;
    if (!op.meter) continue;
    const KernelCounters& counters = op.meter->counters_of(library);
    request[kind]["counters"] = {counters.address, counters.count};
  }
  json reply = kernel_host(op).call(std::move(request));
  for (const auto& [kind, library] : libraries) {
    if (!op.meter || !white_box.planted.empty()) continue;
    reply["counters"] = reply.at(kind + "_counters");
    op.meter->add_launch(library, op.kernels().outline(node, tiling.key), tiling.key, reply);
  }
  for (const json& finding : reply.at("findings")) {
    const std::string kind = finding.at("kind");
    outcome.findings.push_back({.kind = find_finding_kind(kind).value_or(FindingKind::status),
                                .message = finding.at("message"),
                                .site = finding.at("site"),
                                .untouched = finding.at("untouched"),
                                .overruns_buffer = finding.at("overruns_buffer"),
                                .lacks_event = finding.at("lacks_event")});
  }
  for (const json& warning : reply.at("warnings")) outcome.warnings.push_back(warning);
  if (const std::string printed = reply.at("printed"); !printed.empty())
    outcome.details[kPrintedDetail] += printed;
  const bool completed = reply.at("completed");
  if (completed) arguments.collect();
  if (completed && (white_box.lists_mutants || !white_box.planted.empty()))
    note_mutants(node, reply, white_box.seen);
  return completed;
}

void check_expected_tiling(Operator& op, const Node& node, const Tiling& tiling, const Case& c,
                           Outcome& outcome) {
  const Value& expected = c.options.expect_tiling;
  if (expected.is_none()) return;
  if (expected.kind() != Value::Kind::dict)
    throw Error("expect_tiling must be a dict, not {}", expected.repr());
  std::map<std::string, std::vector<long double>> actual = {
      {"tiling_key", {static_cast<long double>(tiling.key)}},
      {"block_dim", {static_cast<long double>(tiling.block_dim)}},
      {"workspaces", {tiling.workspaces.begin(), tiling.workspaces.end()}}};
  std::vector<std::string> fields;
  for (const Value& key : expected.keys()) {
    if (!actual.contains(key.as_text())) fields.push_back(key.as_text());
  }
  if (!fields.empty()) {
    std::sort(fields.begin(), fields.end());
    const std::string library = op.kernels().field_reader(node, tiling.key, fields);
    const json reply =
        kernel_host(op).call({{"call", "fields"}, {"library", library}, {"data", tiling.data}});
    if (reply.at("size") > tiling.data.size()) {
      throw Fault(
          {FindingKind::out_of_bounds, fmt::format("tiling wrote {} bytes, and the kernel's struct has {}",
                                                   tiling.data.size(), reply["size"].get<std::size_t>())});
    }
    for (const auto& [field, numbers] : reply.at("fields").items()) {
      for (const json& number : numbers) actual[field].push_back(std::stold(number.get<std::string>()));
    }
  }
  for (const Value& key : expected.keys()) {
    const Value& stated = *expected.find(key.as_text());
    const std::vector<long double> wanted = numbers_of(stated);
    const std::vector<long double>& got = actual[key.as_text()];
    if (std::equal(wanted.begin(), wanted.end(), got.begin(), got.end(), same_number)) continue;
    outcome.findings.push_back(
        {FindingKind::value,
         fmt::format("tiling: {} is {:.20g}, not {}", key.as_text(), fmt::join(got, ", "), stated.repr())});
  }
}

}  // namespace opvet::ascendc
