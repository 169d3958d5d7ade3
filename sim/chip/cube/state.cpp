#include "chip/cube/state.h"

#include "chip/cube/sparse.h"

namespace opvet::sim {
namespace {

std::int64_t bytes_in(const ChipModel& chip, Space space) {
  switch (space) {
    case Space::l1: return chip.l1_bytes;
    case Space::l0a: return chip.l0a_bytes;
    case Space::l0b: return chip.l0b_bytes;
    case Space::l0c: return chip.l0c_bytes;
    case Space::l0a_scales: return chip.l0a_bytes / kBytesForAScaleByte;
    case Space::l0b_scales: return chip.l0b_bytes / kBytesForAScaleByte;
    case Space::l0b_indices: return chip.l0b_bytes / kKeptForAnIndexByte;
    case Space::bias: return chip.bias_bytes;
    // The platform's figure is only that of the scales, which the buffer's other parts follow.
    default: return std::int64_t{4} * chip.fixpipe_bytes;
  }
}

}  // namespace

CubeState& cube_state(Core& core) {
  if (!core.cube) core.cube = std::make_shared<CubeState>();
  return *core.cube;
}

LocalMemory& Core::cube_memory(Space space) {
  const std::int64_t size = bytes_in(machine.request.chip.model(), space);
  return cube_state(*this).memories.try_emplace(space, *this, space, size).first->second.buffers;
}

void Core::release_memories() {
  local.release_all();
  if (!cube) return;
  for (auto& [space, made] : cube->memories) made.buffers.release_all();
}

bool works_on(Space space) {
  if (running_core->has(space)) return true;
  if (space != Space::ub && running_core->machine.request.cube_entry == nullptr)
    throw Unsupported{"cube calls in a kernel whose type gives it no cube core"};
  return false;
}

Place place_at(const volatile void* pointer, Element element, const Space* in) {
  Core& core = *running_core;
  const auto address = reinterpret_cast<std::int64_t>(pointer);
  const auto view = [&](Space space, std::int64_t offset) {
    Local local = core.memory(space).view_at(offset);
    local.element = element;
    local.space = space;
    return place_of(local);
  };
  const auto offset_in = [&](const LocalMemory& memory) {
    return address - reinterpret_cast<std::int64_t>(memory.start());
  };
  for (const auto& [space, made] : cube_state(core).memories) {
    const std::int64_t offset = offset_in(made.buffers);
    if (offset >= 0 && offset <= made.buffers.size()) return view(space, offset);
  }
  if (const std::int64_t offset = offset_in(core.local);
      offset >= -kNearUb && offset < core.local.size() + kNearUb)
    return view(Space::ub, offset);
  if (in == nullptr) return {true, {element, global_buffer_at(pointer), static_cast<std::uint64_t>(address)}};
  return view(*in, address >= 0 && address < kNearUb ? address : offset_in(core.memory(*in)));
}

void require_operand(Core& core, const Local& tensor, Space space, std::int64_t alignment) {
  core.memory(space).buffer(tensor);
  core.memory(space).require_aligned(tensor, alignment);
}

}  // namespace opvet::sim
