// Synchronisation between cores. A signal carries the clock of the pipe that gives it.

#include "chip/lanes/lanes.h"
#include "chip/mutation/planting.h"

namespace opvet::sim {
namespace {

// Channels from 0 are the ids of CrossCoreSetFlag, of which SyncAll uses one.
constexpr std::int32_t kCrossCoreIds = 16;
constexpr std::int32_t kHardwareBarrier = 14;
constexpr std::int32_t kSoftwareBarrier = -1;
constexpr std::int64_t kMostUnreadFlags = 15;

std::optional<Pipe> pipe_or_all(const Pipe* pipe) {
  return pipe != nullptr ? std::optional(*pipe) : std::nullopt;
}

// Only the first `cores` cores are waited for.
void arrive(Core& core, std::int32_t channel, std::optional<Pipe> pipe, std::int64_t cores) {
  Rounds& rounds = core.rounds[channel];
  rounds.last_arrival = core.reporter.call();
  Signals::Meeting& meeting = core.machine.signals.meetings[{channel, rounds.arrived++}];
  if (core.reporter.core() >= cores) return;
  ++meeting.arrived;
  meeting.clock.join(core.pipes.signal_to_cores(pipe));
}

void leave(Core& core, std::int32_t channel, std::optional<Pipe> pipe, std::int64_t cores) {
  const std::pair key = {channel, core.rounds[channel].left++};
  Signals::Meeting& meeting = core.machine.signals.meetings[key];
  wait_until(
      [&] { return meeting.arrived >= cores; },
      [&] { return fmt::format("it waits for {} cores, but only {} reach it", cores, meeting.arrived); });
  pipe ? core.pipes.wait(*pipe, meeting.clock) : core.pipes.wait_on_every_pipe(meeting.clock);
  if (++meeting.left == block_count()) core.machine.signals.meetings.erase(key);
}

// Calls that signal through global memory poll it through UB, and need it to start as zeros.
void require_zeros(Core& core, const Global& counters, const Local& scratch, std::int64_t bytes) {
  const Values found({Type::uint8, 1}, bytes);
  core.pipes.drain();
  core.pipes.issue(Pipe::load, bytes);
  core.global.read_counters(counters, found.bytes(), bytes);
  if (found.any_undefined() || any_set(found.bytes().data, bytes)) {
    core.reporter.report(found.any_undefined() ? Kind::uninitialized : Kind::status,
                         "{} needs {} bytes of zeros as its counters in {}", bytes,
                         core.global.buffer(counters).label);
  }
  clobber(core, scratch, bytes);
  core.pipes.drain();
}

void require_vector_mode(std::int32_t mode) {
  if (mode != 0) throw Unsupported{fmt::format("cross-core flags of mode {}, for cube cores", mode)};
}

}  // namespace

void sync_cores(const Call& call, const Pipe* trigger, const Pipe* waiter) {
  if (is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  if (trigger == nullptr) core.pipes.drain();
  arrive(core, kHardwareBarrier, pipe_or_all(trigger), block_count());
  leave(core, kHardwareBarrier, pipe_or_all(waiter), block_count());
}

void sync_cores(const Call& call, const Global& counters, const Local& scratch, std::int64_t cores) {
  if (is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  core.reporter.require("usedCores", cores, 0, block_count());
  const std::int64_t awaited = cores != 0 ? cores : block_count();
  require_zeros(core, counters, scratch, awaited * kBlock);
  arrive(core, kSoftwareBarrier, std::nullopt, awaited);
  leave(core, kSoftwareBarrier, std::nullopt, awaited);
}

void set_cross_core_flag(const Call& call, std::int32_t mode, const Pipe* pipe, std::int32_t id) {
  Core& core = enter(call);
  require_vector_mode(mode);
  if (pipe == nullptr || *pipe == Pipe::scalar) {
    core.reporter.report(Kind::status, "{} is not available for PIPE_S or PIPE_ALL");
  }
  const std::int32_t channel = id % kCrossCoreIds;
  arrive(core, channel, pipe_or_all(pipe), block_count());
  if (core.rounds[channel].arrived - core.rounds[channel].left > kMostUnreadFlags) {
    core.reporter.report(Kind::status, "{} sets id {} more than {} times with no CrossCoreWaitFlag", id,
                         kMostUnreadFlags);
  }
}

void wait_cross_core_flag(const Call& call, std::int32_t mode, const Pipe* pipe, std::int32_t id) {
  Core& core = enter(call);
  // Ascend910B ignores both the mode and the pipe. Nothing is issued while the scalar unit waits.
  if (core.is_950()) require_vector_mode(mode);
  leave(core, id % kCrossCoreIds, core.is_950() ? pipe_or_all(pipe) : std::nullopt, block_count());
}

void notify_core(const Call& call, const Global& counter, const Local& scratch) {
  Core& core = enter(call);
  require_zeros(core, counter, scratch, kBlock);
  core.machine.signals.notices[counter.address].push_back(core.pipes.signal_to_cores(std::nullopt));
}

void wait_for_notice(const Call& call, const Global& counter, const Local& scratch) {
  Core& core = enter(call);
  std::deque<Clock>& notices = core.machine.signals.notices[counter.address];
  wait_until([&] { return !notices.empty(); }, [] { return "no core gives the signal that it waits for"; });
  core.pipes.wait_on_every_pipe(notices.front());
  notices.pop_front();
  require_zeros(core, counter, scratch, kBlock);
}

void warn_of_signals_left(Core& core) {
  for (const auto& [channel, rounds] : core.rounds) {
    if (rounds.arrived <= rounds.left) continue;
    core.reporter.report_at(rounds.last_arrival, Kind::warning,
                            "{} has no CrossCoreWaitFlag, so the next kernel finds id {} set", channel);
  }
}

}  // namespace opvet::sim
