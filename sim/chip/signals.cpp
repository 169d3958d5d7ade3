// Synchronisation between cores. A signal carries the clock of the pipe that gives it.

#include "chip/lanes/lanes.h"
#include "chip/mutation/planting.h"

namespace opvet::sim {
namespace {

// The ids from 0 are those of CrossCoreSetFlag, of which SyncAll uses two. The software barrier's are
// negative.
constexpr std::int32_t kCrossCoreIds = 16;
constexpr std::int32_t kBarrierOfOneKind = 14;
constexpr std::int32_t kBarrierOfBothKinds = 13;
constexpr std::size_t kMostUnreadFlags = 15;

std::optional<Pipe> pipe_or_all(const Pipe* pipe) {
  return pipe != nullptr ? std::optional(*pipe) : std::nullopt;
}

Range only(std::int64_t core) { return {core, core + 1}; }

Range cores_of_its_kind(const Core& core) {
  const Launch& request = core.machine.request;
  return core.is_cube() ? Range{request.vector_core_count(), request.core_count()}
                        : Range{0, request.vector_core_count()};
}

Range vectors_of_block(const Core& core) {
  const std::int64_t count = core.machine.request.vectors_in_block;
  return {core.block * count, (core.block + 1) * count};
}

Range cube_of_block(const Core& core) { return only(core.machine.request.vector_core_count() + core.block); }

Channel channel_of(Core& core, std::int32_t mode, std::int32_t id) {
  const std::int32_t low = id % kCrossCoreIds;
  const Range vectors = vectors_of_block(core);
  if (mode == 0) return {cores_of_its_kind(core), cores_of_its_kind(core), low};
  if (mode == 1 && !core.is_cube()) return {vectors, vectors, low};
  if (mode == 2) {
    return core.is_cube() ? Channel{cube_of_block(core), vectors, low}
                          : Channel{vectors, cube_of_block(core), low};
  }
  if (mode != 4 || !core.is_950()) {
    core.reporter.stop(Kind::status, "{} has no mode {} on a {} core of {}", mode,
                       core.is_cube() ? "cube" : "vector", core.chip_name());
  }
  if (core.is_cube())
    return {cube_of_block(core), only(vectors.begin + id / kCrossCoreIds % 2).within(vectors), low};
  return {only(core.reporter.core()), cube_of_block(core),
          low + kCrossCoreIds * static_cast<std::int32_t>(core.place_in_block)};
}

void arrive(Core& core, const Channel& channel, std::optional<Pipe> pipe) {
  Signals& signals = core.machine.signals;
  const std::pair key = {channel, core.rounds[channel]++};
  Signals::Flag& flag = signals.gathering[key];
  flag.clock.join(core.pipes.signal_to_cores(pipe));
  flag.set_by = core.reporter.call();
  flag.setter = core.reporter.core();
  if (++flag.arrived < channel.setters.size()) return;
  for (std::int64_t receiver = channel.receivers.begin; receiver < channel.receivers.end; ++receiver) {
    std::deque<Signals::Flag>& counter = signals.counters[{receiver, channel.id}];
    counter.push_back(flag);
    if (counter.size() <= kMostUnreadFlags || channel.id < 0 || channel.setters == channel.receivers)
      continue;
    core.reporter.report(Kind::warning,
                         "{} may set id {} more than {} times before {} waits, and overflow it", channel.id,
                         kMostUnreadFlags, core.machine.findings.core_name(receiver));
  }
  signals.gathering.erase(key);
}

std::string why_unset(const Core& core, std::int32_t id) {
  for (const auto& [key, flag] : core.machine.signals.gathering) {
    const Channel& channel = key.first;
    if (channel.id != id || !channel.receivers.contains(only(core.reporter.core()))) continue;
    if (channel.setters == channel.receivers || id < 0)
      return fmt::format("it waits for {} cores, but only {} reach it", channel.setters.size(), flag.arrived);
    return fmt::format("it waits for id {} from both vector cores of its block, but only {} sets it", id,
                       core.machine.findings.core_name(flag.setter));
  }
  const char* partners = core.is_cube() ? "its block's vector cores" : "its block's cube core";
  const bool is_mixed = core.machine.request.entry != nullptr && core.machine.request.cube_entry != nullptr;
  return is_mixed
             ? fmt::format("it waits for id {}, which neither {} nor its own kind will set", id, partners)
             : fmt::format("it waits for id {}, which no core will set", id);
}

void leave(Core& core, std::int32_t id, std::optional<Pipe> pipe) {
  std::deque<Signals::Flag>& counter = core.machine.signals.counters[{core.reporter.core(), id}];
  wait_until([&] { return !counter.empty(); }, [&] { return why_unset(core, id); },
             pipe && *pipe != Pipe::scalar);
  // A flag also tells a core of its own work, where its setters had waited for that.
  Clock clock = counter.front().clock;
  if (core.reporter.core() < std::ssize(*clock.cores)) clock.finished = (*clock.cores)[core.reporter.core()];
  pipe ? core.pipes.wait(*pipe, clock) : core.pipes.wait_on_every_pipe(clock);
  counter.pop_front();
  ++core.flags_taken[id];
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

void require_cube_core(const Core& core, std::int32_t mode) {
  if (mode == 0 || core.machine.request.cube_entry != nullptr) return;
  throw Unsupported{fmt::format("cross-core flags of mode {} in a kernel that has no cube core", mode)};
}

constexpr const char* kTakenByMatmul = "{} uses id {}, but this kernel's Matmul objects use ids 0 to {}";

// A flag that is set and taken before REGIST_MATMUL_OBJ meets none of Matmul's.
void require_own_id(Core& core, std::int32_t mode, std::int32_t id) {
  const std::int32_t taken = core.machine.signals.matmul_ids;
  if (core.is_matmul_client && mode != 4 && id % kCrossCoreIds < taken)
    core.reporter.report(Kind::race, kTakenByMatmul, id, taken - 1);
}

}  // namespace

void sync_cores(const Call& call, bool both_kinds, const Pipe* trigger, const Pipe* waiter) {
  if (is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  if (trigger == nullptr) core.pipes.drain();
  const Range cores = both_kinds ? Range{0, core.machine.request.core_count()} : cores_of_its_kind(core);
  const std::int32_t id = cores == cores_of_its_kind(core) ? kBarrierOfOneKind : kBarrierOfBothKinds;
  arrive(core, {cores, cores, id}, pipe_or_all(trigger));
  leave(core, id, pipe_or_all(waiter));
}

void sync_cores(const Call& call, const Global& counters, const Local& scratch, std::int64_t cores) {
  if (on_cube_core() || is_planted(call.name, Change::dropped)) return;
  Core& core = enter(call);
  const Range all = cores_of_its_kind(core);
  core.reporter.require("usedCores", cores, 0, all.size());
  const Range awaited = cores != 0 ? Range{0, cores} : all;
  const auto id = static_cast<std::int32_t>(-awaited.size());
  require_zeros(core, counters, scratch, awaited.size() * kBlock);
  if (core.reporter.core() < awaited.end) arrive(core, {awaited, all, id}, std::nullopt);
  leave(core, id, std::nullopt);
}

void set_cross_core_flag(const Call& call, std::int32_t mode, const Pipe* pipe, std::int32_t id) {
  Core& core = enter(call);
  require_cube_core(core, mode);
  if (pipe != nullptr && !core.pipes.has(*pipe)) return;
  if (pipe == nullptr || (*pipe == Pipe::scalar && mode != 4)) {
    core.reporter.report(Kind::status, "{} is not available for PIPE_S or PIPE_ALL");
  }
  if (mode != 0 && core.machine.request.entry == nullptr) {
    core.reporter.report(Kind::warning, "{} uses mode {} in a kernel that has no vector core", mode);
    return;
  }
  require_own_id(core, mode, id);
  const Channel channel = channel_of(core, mode, id);
  arrive(core, channel, pipe_or_all(pipe));
  // A core that also receives the flag cannot have been waiting meanwhile.
  const bool is_own = channel.setters == channel.receivers;
  if (is_own && core.rounds[channel] - core.flags_taken[channel.id] > std::int64_t{kMostUnreadFlags}) {
    core.reporter.stop(Kind::status, "{} sets id {} more than {} times with no CrossCoreWaitFlag", id,
                       kMostUnreadFlags);
  }
}

void wait_cross_core_flag(const Call& call, std::int32_t mode, const Pipe* pipe, std::int32_t id) {
  Core& core = enter(call);
  require_own_id(core, mode, id);
  // Ascend910B ignores both the mode and the pipe. Nothing is issued while the scalar unit waits.
  if (!core.is_950()) return leave(core, id % kCrossCoreIds, std::nullopt);
  require_cube_core(core, mode);
  if (pipe != nullptr && !core.pipes.has(*pipe)) return;
  leave(core, id % (mode == 4 && core.is_cube() ? 2 * kCrossCoreIds : kCrossCoreIds), pipe_or_all(pipe));
}

void notify_core(const Call& call, const Global& counter, const Local& scratch) {
  if (on_cube_core()) return;
  Core& core = enter(call);
  require_zeros(core, counter, scratch, kBlock);
  core.machine.signals.notices[counter.address].push_back(core.pipes.signal_to_cores(std::nullopt));
}

void wait_for_notice(const Call& call, const Global& counter, const Local& scratch) {
  if (on_cube_core()) return;
  Core& core = enter(call);
  std::deque<Clock>& notices = core.machine.signals.notices[counter.address];
  wait_until([&] { return !notices.empty(); }, [] { return "no core gives the signal that it waits for"; });
  core.pipes.wait_on_every_pipe(notices.front());
  notices.pop_front();
  require_zeros(core, counter, scratch, kBlock);
}

void report_signals_left(Machine& machine) {
  for (const auto& [owner, counter] : machine.signals.counters) {
    const std::int32_t id = owner.second;
    if (counter.empty() || id < 0) continue;
    const Signals::Flag& last = counter.back();
    if (const std::int32_t highest = machine.signals.matmul_ids - 1; id <= highest) {
      machine.findings.add(Kind::race, last.set_by.site, last.setter, kTakenByMatmul,
                           fmt::make_format_args(last.set_by.name, id, highest));
      continue;
    }
    machine.findings.add(
        counter.size() > kMostUnreadFlags ? Kind::status : Kind::warning, last.set_by.site, last.setter,
        counter.size() > kMostUnreadFlags ? "{} sets id {} more than 15 times with no CrossCoreWaitFlag"
                                          : "{} has no CrossCoreWaitFlag, so the next kernel finds id {} set",
        fmt::make_format_args(last.set_by.name, id));
  }
  for (const auto& [key, flag] : machine.signals.gathering) {
    if (key.first.id < 0) continue;
    machine.findings.add(Kind::warning, flag.set_by.site, flag.setter,
                         "{} is not matched by the other cores, so the next kernel finds id {} partly set",
                         fmt::make_format_args(flag.set_by.name, key.first.id));
  }
}

}  // namespace opvet::sim
