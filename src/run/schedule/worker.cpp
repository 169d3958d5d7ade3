#include "run/schedule/worker.h"

#include <algorithm>

#include "base/parallel.h"
#include "run/schedule/work_queue.h"

namespace opvet {
namespace {

// The device of each worker.
std::vector<std::string> worker_devices(const RunSettings& settings, std::size_t items) {
  const std::vector<std::string> devices =
      settings.devices.empty() ? std::vector<std::string>{""} : settings.devices;
  const std::size_t cores = core_count();
  std::size_t workers = settings.jobs > 0 ? settings.jobs : cores;
  // Each worker on a card holds a context of its own, and more than a few only queue there.
  const bool on_cores = devices[0].empty() || devices[0] == "cpu" || devices[0] == "sim";
  if (settings.jobs == 0 && !on_cores) workers = std::min(workers, 4 * devices.size());
  if (settings.workers_per_device > 0) workers = settings.workers_per_device * devices.size();
  if (settings.bench.exclusive) workers = 1;
  workers = std::max(std::min(workers, items), devices.size());

  std::vector<std::string> assigned(workers);
  for (std::size_t worker = 0; worker < workers; ++worker)
    assigned[worker] = devices[worker % devices.size()];
  return assigned;
}

}  // namespace

RunState::RunState(const RunSettings& settings, int threads)
    : python(settings.targets.python, threads),
      memory(settings.memory_limit_bytes),
      failures(settings.out),
      baseline(settings.bench.baseline) {
  if (settings.algorithms.empty() && settings.requirements.empty()) return;
  Workspace loader(settings.targets, python, "", threads);
  columns.emplace(settings.algorithms, settings.requirements,
                  [&]() -> Host& { return loader.python("torch"); });
}

Worker::Worker(const RunSettings& run_settings, RunState& run_state, std::string device, int threads)
    : settings(run_settings),
      run(run_state),
      workspace(settings.targets, run.python, std::move(device), threads, &run.host_memory) {}

Target& Worker::target(CaseKind kind) {
  auto& target = targets_[kind];
  if (!target) target = make_target(kind, workspace);
  return *target;
}

void run_on_workers(const RunSettings& settings, std::size_t count,
                    const std::function<void(Worker&, std::size_t)>& work,
                    const std::map<std::size_t, std::string>& pinned) {
  const std::vector<std::string> devices = worker_devices(settings, count);
  const int workers = static_cast<int>(devices.size());
  const int threads = std::max(1, core_count() / workers);
  RunState state(settings, threads);
  state.host_memory.limit = state.memory.limit();
  state.host_memory.workers = workers;
  WorkQueue queue(count, devices, pinned);
  // Free slots wait for the next case, within the part of the memory that the limit leaves over.
  const auto kept_bytes = static_cast<std::size_t>(std::min(state.memory.limit() / 8 / workers, 4e9));

  const auto work_through = [&](const std::string& device) {
    Worker worker(settings, state, device, threads);
    while (const auto item = queue.take(device)) {
      if (interrupted()) throw Interrupted();
      try {
        work(worker, *item);
        queue.done(device);
      } catch (const DeviceUnavailable& failure) {
        worker.workspace.restart_hosts();
        const WorkQueue::Fate fate = queue.give_back(device, *item);
        if (fate == WorkQueue::Fate::last_dropped)
          throw Error("no device is left to run on: {}", failure.what());
        if (fate == WorkQueue::Fate::dropped) {
          fmt::print(stderr, "opvet: {} is dropped, and its cases go to the others: {}\n", device,
                     failure.what());
        }
      }
      if (settings.fresh_process_per_case) worker.workspace.restart_hosts();
      worker.workspace.arena.trim(kept_bytes);
    }
  };
  parallel_for(devices.size(), workers, [&](std::size_t number) {
    try {
      work_through(devices[number]);
    } catch (const Interrupted&) {
      queue.stop();
    } catch (...) {
      queue.stop();
      throw;
    }
  });
}

}  // namespace opvet
