#include "chip/debugging/watchdog.h"

#include <sys/time.h>
#include <ucontext.h>

#include <algorithm>
#include <string_view>

#include "chip/core.h"

namespace opvet::sim {
namespace {

constexpr suseconds_t kTickMicroseconds = 10'000;
// A queue's state is not looked at, so a loop that empties one comes round a few times and ends.
constexpr int kSightingsOfAnEndlessLoop = 32;
// A function that calls nothing may keep its variables this far below the stack pointer.
constexpr std::int64_t kRedZoneBytes = 128;

std::size_t hash_with(std::size_t hash, const void* start, std::int64_t bytes) {
  return 31 * hash +
         std::hash<std::string_view>()({static_cast<const char*>(start), static_cast<std::size_t>(bytes)});
}
std::size_t hash_with(std::size_t hash, Range addresses) {
  return hash_with(hash, reinterpret_cast<const void*>(addresses.begin), addresses.size());
}

std::size_t hash_with_tensors(std::size_t hash, Core& core) {
  GlobalMemory& memory = core.machine.memory;
  for (std::int32_t id = 0; const GlobalMemory::Buffer* buffer = memory.find(id); ++id) {
    // Only what has been written, since a workspace may be vast.
    if (!buffer->has_memory || buffer->given.role == Role::input) continue;
    buffer->contents.each({0, buffer->size}, [&](Range bytes, const GlobalMemory::CoreUse& /*store*/) {
      hash = hash_with(hash, buffer->data + bytes.begin, bytes.size());
    });
  }
  return hash_with(hash, core.local.start(), core.local.size());
}

std::int64_t bytes_written(GlobalMemory& memory) {
  std::int64_t written = 0;
  for (std::int32_t id = 0; const GlobalMemory::Buffer* buffer = memory.find(id); ++id) {
    buffer->contents.each({0, buffer->size}, [&](Range bytes, const GlobalMemory::CoreUse& /*store*/) {
      written += bytes.size();
    });
  }
  return written;
}

const Frame* frame_called_by_kernel(const Core& core, const void* innermost) {
  const auto* frame = static_cast<const Frame*>(innermost);
  while (!core.image.contains({frame->return_address, frame->return_address + 1})) {
    if (frame->caller <= frame) return nullptr;
    frame = frame->caller;
  }
  return frame;
}

struct Registers {
  std::int64_t instruction;
  std::int64_t frame;
  std::int64_t stack;
};

Registers registers_of(const void* context) {
  const mcontext_t& saved = static_cast<const ucontext_t*>(context)->uc_mcontext;
#ifdef __x86_64__
  return {saved.gregs[REG_RIP], saved.gregs[REG_RBP], saved.gregs[REG_RSP]};
#else
  return {static_cast<std::int64_t>(saved.pc), static_cast<std::int64_t>(saved.regs[29]),
          static_cast<std::int64_t>(saved.sp)};
#endif
}

}  // namespace

void Watchdog::watch(Range static_data, std::span<std::uint64_t> counters) {
  if (!counters.empty()) {
    static_data_.push_back({static_data.begin, reinterpret_cast<std::int64_t>(counters.data())});
    static_data.begin = reinterpret_cast<std::int64_t>(counters.data() + counters.size());
  }
  static_data_.push_back(static_data);
}

Watchdog::Watchdog(double limit_seconds) : limit_seconds_(limit_seconds) {
  current_ = this;
  struct sigaction action = {};
  action.sa_sigaction = on_tick;
  // The handler may throw, and then nothing would unblock the signal.
  action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
  sigaction(SIGVTALRM, &action, &earlier_action_);
  const itimerval timer = {.it_interval = {0, kTickMicroseconds}, .it_value = {1, 0}};
  setitimer(ITIMER_VIRTUAL, &timer, nullptr);
}

Watchdog::~Watchdog() {
  const itimerval off = {};
  setitimer(ITIMER_VIRTUAL, &off, nullptr);
  sigaction(SIGVTALRM, &earlier_action_, nullptr);
  is_due = false;
  current_ = nullptr;
}

// In the kernel's own code no lock is held and no state of the simulator is half changed.
void Watchdog::on_tick(int /*signal*/, siginfo_t* /*info*/, void* context) {
  const Registers at = registers_of(context);
  Core* const core = running_core;
  if (core == nullptr || !core->image.contains({at.instruction, at.instruction + 1})) {
    is_due = true;
    return;
  }
  // A site is made of return addresses, which lie just past their instruction.
  current_->look(*core, at.instruction + 1, reinterpret_cast<const Frame*>(at.frame),
                 at.stack - kRedZoneBytes);
}

void Watchdog::look_at_caller(Core& core) {
  if (const Frame* const frame = frame_called_by_kernel(core, __builtin_frame_address(0)))
    current_->look(core, frame->return_address, frame->caller, reinterpret_cast<std::int64_t>(frame + 1));
}

std::size_t Watchdog::hash_of_stack(Core& core) {
  const Frame* const frame = frame_called_by_kernel(core, __builtin_frame_address(0));
  return frame != nullptr ? hash_with(0, Range{reinterpret_cast<std::int64_t>(frame + 1), core.stack.end})
                          : 0;
}

std::size_t Watchdog::hash_of_memories(Core& core) {
  std::size_t hash = hash_with(0, core.local.start(), core.local.size());
  for (const Range memory : current_->static_data_) hash = hash_with(hash, memory);
  return hash;
}

void Watchdog::look(Core& core, std::int64_t address, const Frame* frame, std::int64_t stack_top) {
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started_;
  const bool is_late = limit_seconds_ > 0 && taken.count() > limit_seconds_;
  const bool is_endless = !is_late && has_come_round(core, address, stack_top);
  if (!written_near_limit_ && limit_seconds_ > 0 && taken.count() > limit_seconds_ * 3 / 4)
    written_near_limit_ = bytes_written(core.machine.memory);
  // Only now, so that a slow look is not followed at once by the next.
  is_due = false;
  if (!is_late && !is_endless) return;
  core.machine.is_given_up = true;
  core.machine.was_getting_on = is_late && bytes_written(core.machine.memory) > written_near_limit_;
  core.reporter.enter({kNoCall.name, site_of(address, frame)});
  if (is_late) core.reporter.stop(Kind::timeout, "{} is still running here after {:.3g} s", limit_seconds_);
  core.reporter.stop(Kind::timeout, "{} is in an endless loop: it comes back here with nothing changed");
}

// Kernels are not optimised, so every variable is in memory. The same bytes at the same place lead the same
// way.
bool Watchdog::has_come_round(Core& core, std::int64_t address, std::int64_t stack_top) {
  // What waits for another core or thread goes round unchanged too.
  if (core.threads != nullptr || !core.stack.contains({stack_top, stack_top + 1})) return false;
  const std::int64_t shared_reads = core.machine.request.core_count() > 1 ? core.global.shared_reads() : 0;
  const std::array place = {address, core.reporter.core(), shared_reads};
  std::size_t variables = hash_with(0, place.data(), sizeof place);
  variables = hash_with(variables, Range{stack_top, core.stack.end});
  for (const Range memory : static_data_) variables = hash_with(variables, memory);
  return ++sightings_[variables] > 1 &&
         ++sightings_[hash_with_tensors(variables, core)] >= kSightingsOfAnEndlessLoop;
}

}  // namespace opvet::sim
