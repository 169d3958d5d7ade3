#pragma once

#include <functional>
#include <map>
#include <memory>

#include "columns/columns.h"
#include "run/files/failure_files.h"
#include "run/memory_budget.h"
#include "run/settings.h"
#include "run/timing.h"
#include "targets/target.h"

namespace opvet {

// What the workers of one run share.
struct RunState {
  RunState(const RunSettings& settings, int threads);

  PythonLauncher python;
  MemoryBudget memory;
  HostMemory host_memory;
  FailureFiles failures;
  Baseline baseline;
  std::optional<Columns> columns;  // Only with `--algorithms` or `--require`.
};

// The tensors of one execution.
struct ExecutionTensors {
  Tensors inputs;
  Tensors outputs;
  std::optional<Expected> expected;
};

// What a probe step has executed, in whichever trial, so that its failure can keep its tensors.
struct ProbeTrail {
  ExecutionTensors last;
  std::optional<ExecutionTensors> last_faulty;
};

// One thread's means of running cases. Users' code runs in its host processes, never in the thread.
class Worker {
 public:
  Worker(const RunSettings& run_settings, RunState& run_state, std::string device, int threads);

  Target& target(CaseKind kind);
  // In place of the one that make_target gives.
  void use_target(CaseKind kind, std::unique_ptr<Target> target) { targets_[kind] = std::move(target); }

  const RunSettings& settings;
  RunState& run;
  Workspace workspace;
  std::optional<ProbeTrail> trail;  // Only while one is wanted.

 private:
  std::map<CaseKind, std::unique_ptr<Target>> targets_;
};

// Calls work(worker, 0) ... work(worker, count - 1), spread over the run's workers and devices. An item that
// throws DeviceUnavailable goes to another device. Returns early after an interrupt; rethrows anything else.
// `pinned` maps items to the device that they should run on while it works.
void run_on_workers(const RunSettings& settings, std::size_t count,
                    const std::function<void(Worker&, std::size_t)>& work,
                    const std::map<std::size_t, std::string>& pinned = {});

}  // namespace opvet
