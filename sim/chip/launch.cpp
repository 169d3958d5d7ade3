// Cores take turns, each on its own stack, running until they end or reach a barrier.

#include "chip/launch.h"

#include <link.h>
#include <ucontext.h>

#include <exception>
#include <memory>
#include <utility>

#include "chip/core.h"
#include "chip/mapping.h"

namespace opvet::sim {

Core* running_core = nullptr;

namespace {

constexpr std::int64_t kLargestBlockDim = 65535;
constexpr std::uint64_t kLargestWorkspace = std::uint64_t{256} << 30;
constexpr std::size_t kStackBytes = 8 << 20;
constexpr std::size_t kGap = 1 << 20;

// A stack and a UB, used again by the next core once one has ended.
struct Room {
  explicit Room(std::size_t ub_bytes)
      : mapping(3 * kGap + kStackBytes + round_up(ub_bytes, kGap)),
        stack(mapping.open(kGap, kStackBytes)),
        ub(mapping.open(2 * kGap + kStackBytes, ub_bytes)),
        ub_undefined(ub_bytes) {}

  Mapping mapping;
  std::uint8_t* stack;
  std::uint8_t* ub;
  std::vector<std::uint8_t> ub_undefined;
};

struct Task : Core {
  enum class State : std::uint8_t { at_barrier, ended, stopped };

  Task(Machine& shared, std::int64_t index, std::unique_ptr<Room> lent)
      : Core(shared, index, {lent->ub, lent->ub_undefined.data()},
             {reinterpret_cast<std::int64_t>(lent->stack),
              reinterpret_cast<std::int64_t>(lent->stack + kStackBytes)}),
        room(std::move(lent)) {
    getcontext(&context);
    context.uc_stack = {.ss_sp = room->stack, .ss_size = kStackBytes};
    context.uc_link = &scheduler;
    makecontext(&context, run_kernel, 0);
  }

  static Task& running() { return *static_cast<Task*>(running_core); }

  static void run_kernel() {
    Task& task = running();
    try {
      // On the stack, since a kernel may read nothing of the simulator's.
      std::array<unsigned char*, kMostArguments> arguments = {};
      const std::vector<unsigned char*>& given = task.machine.memory.arguments();
      std::copy_n(given.begin(), std::min(given.size(), arguments.size()), arguments.begin());
      task.machine.request.entry(arguments.data(), given.size());
      task.pipes.warn_of_flags_left_set();
      if (task.copies.atomic != Combine::none) {
        task.reporter.report_at(kNoCall, Kind::warning,
                                "{} ends in atomic mode, which the next kernel inherits");
      }
      task.state = State::ended;
    } catch (const Stopped&) {
      task.state = State::stopped;
    } catch (const Unsupported& needed) {
      task.state = State::stopped;
      task.machine.unsupported = needed.what;
    } catch (...) {
      task.failure = std::current_exception();
    }
  }

  void take_turn() {
    running_core = this;
    swapcontext(&scheduler, &context);
    running_core = nullptr;
    if (failure) std::rethrow_exception(failure);
    global.end_turn();
    machine.used_tensors |= pipes.has_issued();
    machine.made_buffers |= local.has_buffers();
  }

  std::unique_ptr<Room> room;
  State state = State::stopped;
  std::int64_t awaited = 0;
  std::exception_ptr failure;
  ucontext_t context = {};
  ucontext_t scheduler = {};
};

Range image_holding(KernelEntry entry) {
  Range image = {reinterpret_cast<std::int64_t>(entry), reinterpret_cast<std::int64_t>(entry) + 1};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* sought) {
        Range segments = {kEverything.end, 0};
        for (int at = 0; at < object->dlpi_phnum; ++at) {
          const auto& segment = object->dlpi_phdr[at];
          if (segment.p_type != PT_LOAD) continue;
          const auto begin = static_cast<std::int64_t>(object->dlpi_addr + segment.p_vaddr);
          segments = {std::min(segments.begin, begin), begin + static_cast<std::int64_t>(segment.p_memsz)};
        }
        if (!segments.contains(*static_cast<Range*>(sought))) return 0;
        *static_cast<Range*>(sought) = segments;
        return 1;
      },
      &image);
  return image;
}

// Whether the cores at a barrier can leave it. If not, says why.
bool barrier_opens(const std::vector<std::unique_ptr<Task>>& waiting, const Launch& request) {
  Task& first = *waiting.front();
  if (request.block_dim > request.chip.vector_cores) {
    first.reporter.report(Kind::timeout, "{} never ends: the block dim is {}, but only {} cores run at once",
                          request.block_dim, request.chip.vector_cores);
    return false;
  }
  if (static_cast<std::int64_t>(waiting.size()) < first.awaited) {
    first.reporter.report(Kind::timeout, "{} never ends: it waits for {} cores, but only {} reach it",
                          first.awaited, waiting.size());
    return false;
  }
  return true;
}

// Returns whether every core ran to its end.
bool run_cores(Machine& machine) {
  const Launch& request = machine.request;
  std::vector<std::unique_ptr<Task>> waiting;
  std::unique_ptr<Room> spare;
  bool stopped = false;
  const auto run = [&](std::unique_ptr<Task> task) {
    task->take_turn();
    stopped |= task->state == Task::State::stopped;
    if (task->state == Task::State::at_barrier) {
      waiting.push_back(std::move(task));
    } else {
      spare = std::move(task->room);
    }
  };

  for (std::int64_t index = 0; index < request.block_dim && waiting.size() < request.chip.vector_cores;
       ++index) {
    if (!spare) spare = std::make_unique<Room>(request.chip.ub_bytes);
    run(std::make_unique<Task>(machine, index, std::exchange(spare, nullptr)));
    if (!machine.unsupported.empty()) return false;
  }
  while (!waiting.empty()) {
    if (stopped || !barrier_opens(waiting, request)) return false;
    std::vector<bool> met(request.block_dim);
    std::int64_t time = 0;
    for (const auto& task : waiting) {
      met[task->reporter.core()] = true;
      time = task->pipes.drain(time);
    }
    machine.memory.pass_barrier(met);
    for (auto& task : std::exchange(waiting, {})) {
      task->pipes.drain(time);
      run(std::move(task));
    }
  }
  return !stopped;
}

}  // namespace

void wait_for_cores(std::int64_t cores) {
  Task& task = Task::running();
  task.awaited = cores;
  task.state = Task::State::at_barrier;
  swapcontext(&task.context, &task.scheduler);
}

Outcome launch(const Launch& request) {
  Outcome outcome;
  if (request.block_dim == 0 || request.block_dim > kLargestBlockDim) {
    outcome.findings.push_back({"status", fmt::format("the block dim is {}, but a launch needs from 1 to {}",
                                                      request.block_dim, kLargestBlockDim)});
    return outcome;
  }
  if (request.workspace_bytes > kLargestWorkspace && has_every_tensor(request)) {
    outcome.findings.push_back(
        {"status", fmt::format("tiling asks for a workspace of {} bytes, which no device has",
                               request.workspace_bytes)});
    return outcome;
  }
  Machine machine(request);
  machine.kernel_image = image_holding(request.entry);
  begin_sites(machine.kernel_image, request.operator_folder);
  if (!request.trace_path.empty()) machine.trace.emplace();

  outcome.completed = run_cores(machine);
  outcome.unsupported = machine.unsupported;
  // A plain `else` may serve the key, and has nothing more to do than make buffers when no output has bytes.
  const bool served = machine.used_tensors || (machine.made_buffers && !machine.memory.has_output_to_write());
  if (machine.key_tested && !machine.key_matched && !served) {
    machine.findings.add(Kind::status, *machine.key_tested, -1,
                         "tiling key {} has no kernel: no TILING_KEY_IS matches it",
                         fmt::make_format_args(request.tiling_key));
    outcome.completed = false;
  }
  if (machine.memory.lacks_tensors()) outcome.completed = false;
  machine.memory.copy_back();
  if (outcome.completed) machine.memory.report_outputs(machine.findings);

  if (machine.trace && !machine.trace->write(request.trace_path, request.block_dim)) {
    machine.findings.add(Kind::warning, "cannot write the trace to {}", request.trace_path);
  } else if (machine.trace && machine.trace->left_out() != 0) {
    machine.findings.add(Kind::warning, "the trace leaves out the last {} instructions",
                         machine.trace->left_out());
  }
  machine.findings.write_to(outcome);
  return outcome;
}

}  // namespace opvet::sim
