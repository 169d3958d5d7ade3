// Cores take turns, each on its own stack, running until they end or must wait for another.

#include "chip/launch.h"

#include <link.h>

#include <deque>
#include <map>
#include <memory>
#include <set>
#include <utility>

#include "chip/core.h"
#include "chip/cube/matmul_tiling.h"
#include "chip/debugging/debugger.h"
#include "chip/fibers.h"
#include "chip/mapping.h"
#include "chip/mutation/planting.h"
#include "chip/zero_divisors.h"

namespace opvet::sim {

constinit thread_local Core* running_core = nullptr;

namespace {

constexpr std::size_t kInlineTilingBytes = 4096;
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
  Task(Machine& shared, std::int64_t index, std::unique_ptr<Room> lent, Range code)
      : Core(shared, index, {lent->ub, lent->ub_undefined.data()},
             {reinterpret_cast<std::int64_t>(lent->stack),
              reinterpret_cast<std::int64_t>(lent->stack + kStackBytes)},
             code),
        room(std::move(lent)),
        fiber(room->stack, kStackBytes, [this] { run_kernel(); }) {}

  void run_kernel() {
    // On the stack, since a kernel may read nothing of the simulator's.
    std::array<unsigned char*, kMostArguments + kInlineTilingBytes / sizeof(void*)> copied = {};
    const std::vector<unsigned char*>& given = machine.memory.arguments();
    auto* const end =
        std::copy_n(given.begin(), std::min<std::size_t>(given.size(), kMostArguments), copied.data());
    // The runtime puts the tiling data behind the arguments, where get_para_base() reaches it.
    const std::vector<unsigned char>& tiling = machine.request.tiling;
    std::copy_n(tiling.begin(), std::min(tiling.size(), kInlineTilingBytes),
                reinterpret_cast<unsigned char*>(end));
    arguments = copied.data();
    (is_cube() ? machine.request.cube_entry : machine.request.entry)(arguments, given.size());
    pipes.warn_of_flags_left_set();
    if (copies.atomic != Combine::none) {
      reporter.report_at(kNoCall, Kind::warning, "{} ends in atomic mode, which the next kernel inherits");
    }
  }

  // Returns false if the core was stopped.
  bool take_turn() {
    running_core = this;
    opvet_running_ub = {room->ub, room->ub_undefined.data(), room->ub_undefined.size()};
    bool goes_on = false;
    swap_own_data();
    try {
      fiber.resume();
      goes_on = true;
    } catch (const Stopped&) {
      goes_on = false;
    } catch (const Unsupported& needed) {
      machine.unsupported = needed.what;
    } catch (...) {
      running_core = nullptr;
      throw;
    }
    running_core = nullptr;
    swap_own_data();
    pipes.finish_writes();
    if (machine.unsupported.empty()) global.report_deferred_races();
    if (fiber.has_ended()) unset_values.report_uses();
    machine.used_tensors |= pipes.has_issued();
    machine.made_buffers |= local.has_buffers();
    return goes_on;
  }

  // Between turns, the image has the first values of these variables, and the core keeps its own.
  void swap_own_data() {
    for (auto& [in_image, own] : own_data) std::swap_ranges(own.begin(), own.end(), in_image);
  }

  std::unique_ptr<Room> room;
  std::vector<std::pair<unsigned char*, std::vector<unsigned char>>> own_data;
  const std::function<bool()>* is_over = nullptr;  // Of its wait.
  const std::function<std::string()>* obstacle = nullptr;
  bool stops_one_pipe = false;
  Fiber fiber;
};

struct Image {
  Range whole;
  Range static_data;
};

Image image_holding(KernelEntry entry) {
  if (entry == nullptr) return {};
  Image image = {{reinterpret_cast<std::int64_t>(entry), reinterpret_cast<std::int64_t>(entry) + 1}};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* sought) {
        Image found = {{kEverything.end, 0}};
        for (int at = 0; at < object->dlpi_phnum; ++at) {
          const auto& segment = object->dlpi_phdr[at];
          if (segment.p_type != PT_LOAD) continue;
          const auto begin = static_cast<std::int64_t>(object->dlpi_addr + segment.p_vaddr);
          const std::int64_t end = begin + static_cast<std::int64_t>(segment.p_memsz);
          found.whole = {std::min(found.whole.begin, begin), end};
          if ((segment.p_flags & PF_W) != 0) found.static_data = {begin, end};
        }
        if (!found.whole.contains(static_cast<Image*>(sought)->whole)) return 0;
        *static_cast<Image*>(sought) = found;
        return 1;
      },
      &image);
  return image;
}

// The cores of a block start together, and keep their memories until the last of them has ended.
class Scheduler {
 public:
  Scheduler(Machine& machine, const Image& image, const Image& cube_image)
      : machine_(machine),
        request_(machine.request),
        image_(image.whole),
        cube_image_(cube_image.whole),
        most_blocks_(request_.cube_entry != nullptr ? request_.chip.cube_cores()
                                                    : request_.chip.vector_cores),
        watchdog_(request_.limit_seconds) {
    watchdog_.watch(image.static_data, request_.counters);
    watchdog_.watch(cube_image.static_data, request_.cube_counters);
  }

  // Returns whether every core ran to its end.
  bool run() {
    bool stopped = false;
    while (machine_.unsupported.empty() && !machine_.is_given_up) {
      Task* const task = next();
      if (task == nullptr) break;
      stopped |= !task->take_turn();
      task->fiber.has_ended() ? retire(task->block) : waiting_.push_back(task);
    }
    if (stopped || waiting_.empty()) return !stopped;
    report_deadlock();
    return false;
  }

 private:
  Task* next() {
    if (fresh_.empty() && started_ < request_.block_dim && blocks_.size() < most_blocks_) start_block();
    std::deque<Task*>& line = fresh_.empty() ? waiting_ : fresh_;
    const auto ready = std::ranges::find_if(
        line, [](const Task* task) { return task->is_over == nullptr || (*task->is_over)(); });
    if (ready == line.end()) return nullptr;
    Task* const task = *ready;
    line.erase(ready);
    return task;
  }

  Task* add_task(std::int64_t core, Range image) {
    if (spare_rooms_.empty()) spare_rooms_.push_back(std::make_unique<Room>(request_.chip.ub_bytes));
    Task& task = *blocks_[started_].emplace_back(
        std::make_unique<Task>(machine_, core, std::move(spare_rooms_.back()), image));
    spare_rooms_.pop_back();
    task.block = started_;
    return fresh_.emplace_back(&task);
  }

  void start_block() {
    Task* const cube = request_.cube_entry != nullptr
                           ? add_task(request_.vector_core_count() + started_, cube_image_)
                           : nullptr;
    for (std::int64_t place = 0; request_.entry != nullptr && place < request_.vectors_in_block; ++place) {
      Task* const task = add_task(started_ * request_.vectors_in_block + place, image_);
      task->place_in_block = place;
      task->cube_partner = cube;
      if (cube != nullptr) cube->vector_partners.at(place) = task;
    }
    ++started_;
  }

  void retire(std::int64_t block) {
    if (!std::ranges::all_of(blocks_[block], [](const auto& task) { return task->fiber.has_ended(); }))
      return;
    for (const auto& task : blocks_[block]) spare_rooms_.push_back(std::move(task->room));
    blocks_.erase(block);
  }

  void report_deadlock() {
    // The device would go on past a wait that stops one pipe, and might then answer the other kind of core.
    const auto is_cube = [](const Task* task) { return task->is_cube(); };
    if (std::ranges::any_of(waiting_, &Task::stops_one_pipe) && std::ranges::any_of(waiting_, is_cube) &&
        !std::ranges::all_of(waiting_, is_cube)) {
      machine_.unsupported =
          fmt::format("going on past a CrossCoreWaitFlag that stops one pipe, or else is in a deadlock ({})",
                      describe((*std::ranges::find_if(waiting_, &Task::stops_one_pipe))->reporter.call()));
      return;
    }
    // Each line is told once, however many cores wait there.
    std::set<std::uint64_t> told;
    for (Task* task : waiting_) {
      if (!told.insert(task->reporter.call().site.id).second) continue;
      task->reporter.report(
          Kind::timeout, "{} never ends: {}",
          started_ < request_.block_dim
              ? fmt::format("the block dim is {}, but only {} {}cores run at once", request_.block_dim,
                            most_blocks_, cube_image_.empty() ? "" : "cube ")
              : (*task->obstacle)());
    }
  }

  Machine& machine_;
  const Launch& request_;
  Range image_;
  Range cube_image_;
  std::size_t most_blocks_;
  Watchdog watchdog_;
  std::vector<std::unique_ptr<Room>> spare_rooms_;
  std::map<std::int64_t, std::vector<std::unique_ptr<Task>>> blocks_;
  std::deque<Task*> fresh_;
  std::deque<Task*> waiting_;
  std::int64_t started_ = 0;
};

}  // namespace

void wait_until(const std::function<bool()>& is_over, const std::function<std::string()>& obstacle,
                bool stops_one_pipe) {
  // Also when it is over already, so that cores leave a barrier in the order of their numbers.
  Task& task = *static_cast<Task*>(running_core);
  task.is_over = &is_over;
  task.obstacle = &obstacle;
  task.stops_one_pipe = stops_one_pipe;
  task.fiber.pause();
}

void give_core_a_copy(void* start, void* end) {
  auto* const first = static_cast<unsigned char*>(start);
  static_cast<Task*>(running_core)
      ->own_data.emplace_back(first, std::vector(first, static_cast<unsigned char*>(end)));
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
  const Image image = image_holding(request.entry);
  const Image cube_image = image_holding(request.cube_entry);
  begin_sites(image.whole, cube_image.whole, request.operator_folder);
  if (!request.trace_path.empty()) machine.trace.emplace();

  const Mutator mutator(request);
  outcome.completed = Scheduler(machine, image, cube_image).run();
  forget_division_by_zero();
  if (outcome.completed) {
    report_signals_left(machine);
    report_bias_left_out(machine);
  }
  if (request.lists_mutants) outcome.mutants = mutator.reached();
  outcome.printed = std::move(machine.printed);
  outcome.unsupported = machine.unsupported;
  outcome.was_getting_on = machine.was_getting_on;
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
  if (outcome.completed && request.device == nullptr) machine.memory.report_outputs(machine.findings);

  if (machine.trace && !machine.trace->write(request.trace_path, machine.findings, request.core_count())) {
    machine.findings.add(Kind::warning, "cannot write the trace to {}", request.trace_path);
  } else if (machine.trace && machine.trace->left_out() != 0) {
    machine.findings.add(Kind::warning, "the trace leaves out the last {} instructions",
                         machine.trace->left_out());
  }
  machine.findings.write_to(outcome);
  return outcome;
}

}  // namespace opvet::sim
