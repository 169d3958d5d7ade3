#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "targets/ascendc/compile/kernel_builder.h"
#include "targets/ascendc/coverage/meter.h"
#include "targets/ascendc/debugger/debug_session.h"
#include "targets/workspace.h"

namespace opvet::ascendc {

struct Tiling {
  std::uint64_t key = 0;
  std::uint32_t block_dim = 0;
  std::vector<std::uint64_t> workspaces;
  std::vector<unsigned char> data;
  std::uint64_t declared_ub_bytes = 0;
};

// One operator, built for one chip. Its steps run in a host process under the sanitizers, and throw Refusal
// or Fault. Results are one per output tensor.
class Operator {
 public:
  // Throws Error or Skip.
  Operator(Workspace& worker, Compiler& compiler, const OperatorSource& sources, const ChipModel& model);

  // For an operator with no inference: the shape of the input that an output follows, else the largest one.
  std::vector<Shape> infer_shapes(const Node& node);
  // Whether inference leaves the output alone. Only for one that infer_shapes() gives as a scalar.
  bool leaves_unset(const Node& node, std::size_t output);
  std::vector<ShapeRange> infer_ranges(const Node& node);
  // Nothing for an output whose dtype the operator does not infer.
  std::vector<std::optional<DType>> infer_dtypes(const Node& node);
  Tiling tile(const Node& node);

  // Gives the next step a fresh process, without what earlier steps have left in the operator's globals.
  void forget_steps();

  KernelBuilder& kernels();
  // The chip as the run and the case set it up.
  sim::Chip part() const;

  Workspace& workspace;
  const OperatorSource& source;
  const ChipModel& chip;
  const Project project;
  Definition definition;
  std::optional<CoverageMeter> meter;
  std::optional<DebugSession> debug_session;
  int case_cores = 0;  // Those that the last case to be bound states.
  bool case_is_deterministic = false;
  std::string printed;  // By the last step of its host code.

 private:
  nlohmann::json ask(nlohmann::json request, const char* call, std::string_view step);
  nlohmann::json run_step(const Node& node, const char* call, std::string_view step);

  Compiler& compiler_;
  std::filesystem::path library_;
  std::unique_ptr<KernelBuilder> kernels_;
};

// The operators that one worker has built.
class Operators {
 public:
  explicit Operators(Workspace& worker) : workspace(worker), catalog(worker.settings) {}
  // Both throw Error or Skip.
  Operator& find(const std::string& name, const Case& c) { return build(catalog.find(name, c), c); }
  Operator& build(const OperatorSource& source, const Case& c);

  Workspace& workspace;
  Catalog catalog;

 private:
  std::unique_ptr<Compiler> compiler_;
  struct Built {
    std::unique_ptr<Operator> op;
    std::exception_ptr failure;
  };
  std::map<std::pair<const OperatorSource*, const ChipModel*>, Built> built_;
};

}  // namespace opvet::ascendc
