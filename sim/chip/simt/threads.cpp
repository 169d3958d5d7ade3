// The threads of a SIMT function run one after another, as plain calls. One that must wait for others keeps
// the stack that it is on, and the next starts on a new one.

#include <algorithm>
#include <bit>
#include <deque>

#include "chip/fibers.h"
#include "chip/mutation/planting.h"
#include "chip/simt/thread_memory.h"
#include "opvet/chip_threads.h"

namespace opvet::sim {
namespace {

constexpr std::int64_t kMostThreads = 2048;
// The rest of UB is the least that the threads need as their cache.
constexpr std::int64_t kMostUbBesideThreads = 216 << 10;

class ThreadStacks {
 public:
  static constexpr std::size_t kBytes = 1 << 20;

  Range addresses() const { return mapping_.addresses(); }
  std::uint8_t* stack(std::size_t number) {
    for (; opened_ <= number; ++opened_) mapping_.open(opened_ * kStride + kStride - kBytes, kBytes);
    return mapping_.start() + number * kStride + kStride - kBytes;
  }

 private:
  static constexpr std::size_t kStride = kBytes + (68 << 10);  // With a guard, and in another cache set.
  Mapping mapping_{kMostThreads * kStride};
  std::size_t opened_ = 0;
};

class ThreadBlock {
 public:
  ThreadBlock(Core& core, const ThreadFunction& function, std::uint32_t count)
      : core_(core), memory_(*core.machine.thread_memory), function_(function), count_(count) {
    memory_.begin(core);
    core_stack_ = std::exchange(core.stack, stacks().addresses());
    core.threads = &memory_;
    running = this;
  }
  ThreadBlock(const ThreadBlock&) = delete;
  ThreadBlock& operator=(const ThreadBlock&) = delete;
  ~ThreadBlock() {
    running = nullptr;
    core_.threads = nullptr;
    core_.stack = core_stack_;
  }

  static ThreadBlock& of(const Call& call) {
    if (running == nullptr) enter(call).reporter.stop(Kind::status, "{} is called outside a SIMT function");
    return *running;
  }
  static inline ThreadBlock* running = nullptr;

  std::uint32_t count() const { return count_; }
  std::uint32_t thread() const { return thread_; }

  void run() {
    while (started_ < count_) {
      fiber_ = &fibers_.emplace_back(stacks().stack(fibers_.size()), ThreadStacks::kBytes, [this] {
        while (started_ < count_) {
          begin_turn(started_++);
          function_.run(function_.arguments);
          memory_.end_turn();
        }
      });
      fiber_->resume();
    }
    while (!waits_.empty() && (release_warps() || release_barrier())) {
    }
  }

  void wait_at_barrier(const Call& call) {
    if (barrier_.name == nullptr) barrier_ = {call.name, current_site()};
    wait({});
  }

  std::uint32_t exchange(const void* place, std::uint64_t value, std::uint64_t* values) {
    std::uint32_t active = 0;
    wait({nullptr, place, value, values, &active});
    return active;
  }

 private:
  struct Wait {
    Fiber* fiber = nullptr;       // Null for a thread that is not waiting.
    const void* place = nullptr;  // Of a warp call. Null at a barrier.
    std::uint64_t value = 0;
    std::uint64_t* values = nullptr;
    std::uint32_t* active = nullptr;
  };

  static ThreadStacks& stacks() {
    static ThreadStacks shared;
    return shared;
  }

  void begin_turn(std::uint32_t thread) {
    thread_ = thread;
    const unsigned* const size = function_.size;
    unsigned* const index = function_.index;
    index[0] = thread < size[0] ? thread : thread % size[0];
    index[1] = thread < size[0] ? 0 : thread / size[0] % size[1];
    index[2] = thread < size[0] ? 0 : thread / size[0] / size[1];
    memory_.begin_turn({thread, time_, last_barrier_, last_warp_calls_[thread / kWarpThreads]});
  }

  void wait(Wait reason) {
    memory_.end_turn();
    waits_.resize(round_up(count_, kWarpThreads));
    reason.fiber = fiber_;
    waits_[thread_] = reason;
    fiber_->pause();
  }

  void resume(std::uint32_t thread) {
    fiber_ = std::exchange(waits_[thread], {}).fiber;
    begin_turn(thread);
    fiber_->resume();
  }

  std::uint32_t next_time() {
    if (time_ == ThreadMemory::kLastTime)
      throw Unsupported{"so many barriers and warp calls in one function"};
    return ++time_;
  }

  // Where a warp has diverged, the threads at the earliest call go first, as they would to meet the others.
  bool release_warp(std::uint32_t first) {
    Wait* const lanes = &waits_[first];
    const void* place = nullptr;
    for (std::uint32_t lane = 0; lane < kWarpThreads; ++lane) {
      const void* const own = lanes[lane].place;
      if (own != nullptr && (place == nullptr || std::less()(own, place))) place = own;
    }
    if (place == nullptr) return false;
    std::uint32_t active = 0;
    std::array<std::uint64_t, kWarpThreads> values;
    std::memset(values.data(), kGarbage, sizeof values);
    for (std::uint32_t lane = 0; lane < kWarpThreads; ++lane) {
      if (lanes[lane].place != place) continue;
      active |= 1U << lane;
      values[lane] = lanes[lane].value;
    }
    last_warp_calls_[first / kWarpThreads] = next_time();
    for (std::uint32_t rest = active; rest != 0; rest &= rest - 1) {
      const std::uint32_t lane = std::countr_zero(rest);
      std::copy(values.begin(), values.end(), lanes[lane].values);
      *lanes[lane].active = active;
      resume(first + lane);
    }
    return true;
  }

  bool release_warps() {
    bool released = false;
    for (std::uint32_t first = 0; first < count_; first += kWarpThreads) {
      while (release_warp(first)) released = true;
    }
    return released;
  }

  bool release_barrier() {
    const std::int64_t waiting =
        std::count_if(waits_.begin(), waits_.end(), [](const Wait& wait) { return wait.fiber != nullptr; });
    if (waiting == 0) return false;
    if (waiting < count_) {
      core_.reporter.report_at(barrier_, Kind::warning,
                               "{} is reached by only {} of {} threads, and may wait for those that returned",
                               waiting, count_);
    }
    barrier_ = {};
    last_barrier_ = next_time();
    for (std::uint32_t thread = 0; thread < count_; ++thread) {
      if (waits_[thread].fiber != nullptr) resume(thread);
    }
    return true;
  }

  Core& core_;
  ThreadMemory& memory_;
  const ThreadFunction& function_;
  std::uint32_t count_;
  Range core_stack_;
  std::uint32_t started_ = 0;
  std::uint32_t thread_ = 0;
  std::uint32_t time_ = 1;
  std::uint32_t last_barrier_ = 1;
  std::array<std::uint32_t, kMostThreads / kWarpThreads> last_warp_calls_ = {};
  Call barrier_ = {};
  std::vector<Wait> waits_;  // By thread. Empty until one waits.
  Fiber* fiber_ = nullptr;
  std::deque<Fiber> fibers_;
};

void require_room_for_cache(Core& core) {
  const auto declared = static_cast<std::int64_t>(core.machine.request.declared_ub_bytes);
  const std::int64_t most = declared != 0 ? std::min(declared, kMostUbBesideThreads) : kMostUbBesideThreads;
  const std::int64_t allocated = core.local.unallocated().begin;
  if (allocated <= most) return;
  core.reporter.report(Kind::warning,
                       "{} runs with {} bytes of UB allocated, but the threads' cache starts at {}",
                       allocated, most);
}

}  // namespace

void run_threads(const Call& call, const ThreadFunction& function) {
  if (on_cube_core()) return;
  Core& core = enter(call);
  const Call launched = core.reporter.call();
  if (core.threads != nullptr) core.reporter.stop(Kind::status, "{} is called inside a SIMT function");
  std::int64_t count = 1;
  for (int axis = 0; axis < 3; ++axis) count = std::min<std::int64_t>(count * function.size[axis], INT32_MAX);
  core.reporter.require("a thread count of", count, 0, kMostThreads);
  if (count == 0) {
    core.reporter.report(Kind::warning, "{} starts no threads");
    return;
  }
  require_room_for_cache(core);
  if (!core.machine.thread_memory) core.machine.thread_memory = std::make_shared<ThreadMemory>(core.machine);
  core.pipes.finish_writes();
  ThreadBlock(core, function, count).run();
  core.machine.thread_memory->end(launched);
}

void require_launch_bound(std::int64_t most) {
  const ThreadBlock* const block = ThreadBlock::running;
  if (block == nullptr || block->thread() != 0 || block->count() <= most) return;
  enter({"a SIMT function"})
      .reporter.report(Kind::status, "{} with a launch bound of {} is started on {} threads", most,
                       block->count());
}

void sync_threads(const Call& call) {
  if (is_planted(call.name, Change::dropped)) return;
  ThreadBlock::of(call).wait_at_barrier(call);
}

void fence_threads() {
  if (running_core->threads != nullptr) running_core->threads->fence();
}

std::uint32_t lane_in_warp(const Call& call) { return ThreadBlock::of(call).thread() % kWarpThreads; }

std::uint32_t exchange_in_warp(const Call& call, const void* place, std::uint64_t value,
                               std::uint64_t* values) {
  return ThreadBlock::of(call).exchange(place, value, values);
}

}  // namespace opvet::sim
