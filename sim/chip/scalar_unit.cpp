// Reads and writes of single elements, through tensors or pointers.

#include "chip/scalar_unit.h"

#include <algorithm>
#include <vector>

#include "chip/mutation/planting.h"
#include "chip/simt/thread_memory.h"

namespace opvet::sim {
namespace {

using ElementMask = std::array<std::uint8_t, 256>;

std::int64_t offset_of(std::int64_t index, Element element) {
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(index) * element.bytes);
}

// `bytes` are where they lie, if they lie in their buffer.
void require_defined(Core& core, const std::uint8_t* bytes, const std::uint8_t* undefined, std::int64_t size,
                     std::int64_t offset, const std::string& buffer) {
  if (bytes != nullptr && core.unset_values.follows_load(bytes, size, undefined)) return;
  if (!any_set(undefined, size)) return;
  const std::string where = describe(Range{offset, offset + size});
  if (std::find(undefined, undefined + size, kAllBits) != undefined + size) {
    core.reporter.report(Kind::uninitialized, "{} reads undefined data from {} of {}", where, buffer);
  } else {
    core.reporter.report(Kind::warning, "{} reads {} of {}, where some bits are undefined", where, buffer);
  }
}

const std::uint8_t* read_local(Core& core, const Local& tensor, std::int64_t offset, std::int64_t size) {
  const Bytes bytes = core.local.access(tensor, offset, size, Access::read);
  const LocalMemory::Buffer& buffer = core.local.buffer(tensor);
  require_defined(core, bytes.data, bytes.undefined, size, tensor.address + offset - buffer.bytes.begin,
                  buffer.name);
  return bytes.data;
}

void read_global(Core& core, const Global& tensor, std::int64_t offset, Bytes to, std::int64_t size) {
  core.global.read(tensor, offset, to, size);
  const GlobalMemory::Buffer& buffer = core.global.buffer(tensor);
  const auto start = static_cast<std::int64_t>(tensor.address - reinterpret_cast<std::uint64_t>(buffer.data));
  const bool is_inside = Range{0, buffer.size}.contains({start + offset, start + offset + size});
  require_defined(core, is_inside ? buffer.data + start + offset : nullptr, to.undefined, size,
                  start + offset, buffer.label);
}

Core& issue(const Call& call, Element element, bool compiler_sees = true) {
  Core& core = enter(call);
  core.pipes.issue(Pipe::scalar, element.bytes, compiler_sees);
  return core;
}

}  // namespace

std::int32_t global_buffer_at(const volatile void* address) {
  return running_core->machine.memory.buffer_at(reinterpret_cast<std::uint64_t>(address));
}

void get_value(const Call& call, const Local& tensor, std::int64_t index, void* value) {
  const std::int64_t size = tensor.element.bytes;
  if (on_cube_core() && tensor.space == Space::ub) return static_cast<void>(std::memset(value, 0, size));
  if (tensor.space != Space::ub) throw Unsupported{"scalar accesses to the memories of a cube core"};
  std::memcpy(value, read_local(issue(call, tensor.element), tensor, index * size, size), size);
}

void set_value(const Call& call, const Local& tensor, std::int64_t index, const void* value) {
  if (tensor.space != Space::ub) throw Unsupported{"scalar accesses to the memories of a cube core"};
  if (on_cube_core()) return;
  if (is_planted(call.name, Change::dropped)) return;
  const std::int64_t size = tensor.element.bytes;
  issue(call, tensor.element).local.access(tensor, index * size, size, Access::write).fill(value, size, size);
}

void get_value(const Call& call, const Global& tensor, std::int64_t index, void* value) {
  ElementMask undefined;
  read_global(issue(call, tensor.element), tensor, offset_of(index, tensor.element),
              {static_cast<std::uint8_t*>(value), undefined.data()}, tensor.element.bytes);
}

void set_value(const Call& call, const Global& tensor, std::int64_t index, const void* value) {
  if (is_planted(call.name, Change::dropped)) return;
  ElementMask data;
  ElementMask undefined;
  const Bytes bytes = {data.data(), undefined.data()};
  bytes.fill(value, tensor.element.bytes, tensor.element.bytes);
  issue(call, tensor.element)
      .global.write(tensor, offset_of(index, tensor.element), bytes, tensor.element.bytes);
}

void begin_atomic(const Call& call, const volatile void* address, std::int64_t size, bool replaces) {
  if (running_core->threads != nullptr) {
    return running_core->threads->update(call.name, reinterpret_cast<std::int64_t>(address), size, replaces);
  }
  const Global tensor = {{}, global_buffer_at(address), reinterpret_cast<std::uint64_t>(address)};
  issue(call, {Type::other, static_cast<std::uint8_t>(size)}, false).global.update(tensor, size, replaces);
}

void write_back_cache(const Call& call, const Global& tensor, bool entire) {
  enter(call).global.write_back(tensor, entire);
}

void bypass_cache() { running_core->global.note_uncached_read(); }

void* element_reference(const Call& call, const Local& tensor, std::int64_t index) {
  LocalMemory& local = enter(call).local;
  local.buffer(tensor).has_reference = true;
  return local.locate(tensor, index * tensor.element.bytes, tensor.element.bytes, kRefers).data;
}

void* element_reference(const Call& call, const Global& tensor, std::int64_t index) {
  Core& core = enter(call);
  core.has_global_reference = true;
  return core.global.require_inside(tensor, offset_of(index, tensor.element), tensor.element.bytes,
                                    "refers to");
}

void set_user_tag(const Call& call, const Local& tensor, std::int32_t tag) {
  enter(call).memory(tensor.space).buffer(tensor).user_tag = tag;
}
std::int32_t user_tag(const Call& call, const Local& tensor) {
  return enter(call).memory(tensor.space).buffer(tensor).user_tag;
}

Local local_at(const volatile void* pointer) {
  const LocalMemory& local = running_core->local;
  const auto address = reinterpret_cast<std::int64_t>(pointer);
  // The device's UB starts at 0, so kernels also make pointers of plain numbers.
  const bool is_plain = address >= 0 && address < local.size();
  return local.view_at(is_plain ? address : address - reinterpret_cast<std::int64_t>(local.start()));
}

void* local_pointer(const Call& call, const Local& tensor) {
  LocalMemory& local = enter(call).memory(tensor.space);
  if (tensor.buffer == kNoBuffer) return local.start() + kAddressOfNoBuffer + tensor.address;
  local.buffer(tensor).has_pointer = true;
  return local.start() + tensor.address;
}

void* static_array(const void* key, Space space, const char* name, std::uint64_t bytes) {
  LocalMemory& memory = enter({space == Space::ub ? "a __ubuf__ array" : "an array"}).memory(space);
  return memory.start() + memory.static_array(key, name, static_cast<std::int64_t>(bytes)).address;
}

void access_by_pointer(Core& core, std::int64_t address, std::int64_t size, Access access) {
  core.reporter.enter({"a direct access"});
  const std::int64_t in_ub = address - reinterpret_cast<std::int64_t>(core.local.start());
  if (in_ub >= -kNearUb && in_ub < core.local.size() + kNearUb) {
    if (core.vector.is_in_function())
      return access_in_vector_function(core.local.start() + in_ub, size, access);
    const Local tensor = core.local.view_at(in_ub);
    core.pipes.issue(Pipe::scalar, size, !core.local.buffer(tensor).has_pointer);
    if (access == Access::read) {
      read_local(core, tensor, 0, size);
    } else {
      std::memset(core.local.access(tensor, 0, size, access).undefined, 0, size);
    }
    return;
  }

  const Global tensor = {{}, core.machine.memory.buffer_at(address), static_cast<std::uint64_t>(address)};
  std::uint8_t* data = core.global.require_inside(tensor, 0, size, verb(access));
  if (access == Access::read && core.global.buffer(tensor).given.role == Role::input) return;
  core.pipes.issue(Pipe::scalar, size, core.has_global_reference);
  std::vector<std::uint8_t> undefined(size);
  if (access == Access::read) {
    read_global(core, tensor, 0, {data, undefined.data()}, size);
  } else {
    core.global.write(tensor, 0, {data, undefined.data()}, size);
  }
}

}  // namespace opvet::sim
