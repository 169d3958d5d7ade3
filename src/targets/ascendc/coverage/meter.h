#pragma once

#include <nlohmann/json_fwd.hpp>

#include "targets/ascendc/compile/kernel_outline.h"
#include "targets/ascendc/coverage/clang_mapping.h"
#include "targets/ascendc/coverage/gcc_notes.h"
#include "targets/ascendc/source/catalog.h"
#include "targets/white_box.h"

namespace opvet::ascendc {

// Turns the counters in the hosts' replies into one operator's coverage, and adds that to the worker's case.
class CoverageMeter {
 public:
  CoverageMeter(WhiteBox& white_box, const OperatorSource& source);

  void read_host_objects(const std::vector<std::filesystem::path>& objects);
  // What registers and defines the operator runs once, whatever the cases, and so is not measured.
  void leave_out_definition(const nlohmann::json& reply);
  void add_host_step(const nlohmann::json& reply);

  const KernelCounters& counters_of(const std::string& library);
  void add_launch(const std::string& library, const KernelOutline& outline, std::uint64_t key,
                  const nlohmann::json& reply);

 private:
  FileCoverage& file_in(OperatorCoverage& op, const std::string& path);
  void count(OperatorCoverage& op, const std::vector<CountedPlace>& places,
             const std::vector<std::int64_t>& counters);
  void add(OperatorCoverage op, const nlohmann::json& reply, std::uint64_t code);

  WhiteBox& white_box_;
  const OperatorSource& source_;
  OwnSources sources_;
  HostFunctions host_functions_;
  OperatorCoverage idle_host_;  // Every place of the host code, with counts of 0.
  std::map<std::string, KernelCounters> kernels_;
};

}  // namespace opvet::ascendc
