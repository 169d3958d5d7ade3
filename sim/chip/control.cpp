// The launch's parameters, flags and barriers.

#include "chip/lanes.h"

namespace opvet::sim {

std::int64_t block_index() { return running_core->reporter.core(); }
std::int64_t block_count() { return running_core->machine.request.block_dim; }
unsigned char* user_workspace() { return running_core->machine.memory.user_workspace(); }

bool tiling_key_is(std::uint64_t key) {
  Machine& machine = running_core->machine;
  if (!machine.key_tested) machine.key_tested = current_site();
  machine.key_matched |= key == machine.request.tiling_key;
  return key == machine.request.tiling_key;
}

void load_tiling(const Call& call, void* to, const volatile void* from, std::uint64_t bytes) {
  Core& core = enter(call);
  const std::vector<unsigned char>& tiling = core.machine.request.tiling;
  if (from != core.machine.memory.arguments().back()) {
    const Global tensor = {{}, global_buffer_at(from), reinterpret_cast<std::uint64_t>(from)};
    std::memcpy(to, core.global.require_inside(tensor, 0, static_cast<std::int64_t>(bytes), "reads"), bytes);
    return;
  }
  // The device's copy of the tiling data is padded to whole 64-bit words.
  if (static_cast<std::int64_t>(bytes) > round_up(static_cast<std::int64_t>(tiling.size()), 8)) {
    core.reporter.report(Kind::out_of_bounds, "{} reads {} bytes of tiling data, but the host wrote {}",
                         bytes, tiling.size());
  }
  std::memset(to, 0, bytes);
  std::copy_n(tiling.begin(), std::min<std::size_t>(bytes, tiling.size()), static_cast<unsigned char*>(to));
}

void wrong_argument_count(unsigned wanted, unsigned given) {
  running_core->reporter.stop(
      Kind::status, "{} takes {} arguments, but the definition's tensors, workspace and tiling make {}",
      wanted, given);
}

void trap(const Call& call, const char* reason) {
  enter(call).reporter.stop(Kind::crash, "{}({}) stops the kernel", reason);
}

void set_flag(const Call& call, Route event, std::int32_t id) { enter(call).pipes.set_flag(event, id); }
void wait_flag(const Call& call, Route event, std::int32_t id) { enter(call).pipes.wait_flag(event, id); }

std::int32_t free_event_id(const Call& call, Route event, bool reserve) {
  return enter(call).pipes.free_id(event, reserve);
}
void release_event_id(const Call& call, Route event, std::int32_t id) {
  enter(call).pipes.release_id(event, id);
}

void pipe_barrier(const Call& call, Pipe pipe) {
  Core& core = enter(call);
  if (pipe == Pipe::scalar) core.reporter.report(Kind::status, "{} is not available for PIPE_S");
  core.pipes.barrier(pipe);
}
void all_pipes_barrier(const Call& call) { enter(call).pipes.drain(); }

void sync_cores(const Call& call) {
  enter(call);
  wait_for_cores(block_count());
}

// On the device each core marks its own block of `counters`, and polls them all through `scratch`.
void sync_cores(const Call& call, const Global& counters, const Local& scratch, std::int64_t cores) {
  Core& core = enter(call);
  core.reporter.require("usedCores", cores, 0, block_count());
  const std::int64_t awaited = cores != 0 ? cores : block_count();
  const Values found({Type::uint8, 1}, awaited * kBlock);
  core.pipes.drain();
  core.pipes.issue(Pipe::load, found.size());
  core.global.read_counters(counters, found.bytes(), found.size());
  if (found.any_undefined() || any_set(found.bytes().data, found.size())) {
    core.reporter.report(found.any_undefined() ? Kind::uninitialized : Kind::status,
                         "{} needs {} bytes of zeros as its counters in {}", found.size(),
                         core.global.buffer(counters).label);
  }
  clobber(core, scratch, found.size());
  wait_for_cores(awaited);
}

}  // namespace opvet::sim
