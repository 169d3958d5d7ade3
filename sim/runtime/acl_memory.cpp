// Allocations, and copies between them.

#include <cstring>

#include "chip/host_code.h"
#include "runtime/host_memory.h"
#include "runtime/runtime.h"

namespace opvet::sim {
namespace {

using Place = Allocation::Place;

aclError allocate(const char* name, Place place, void** address, std::size_t bytes) {
  const RuntimeCall call(name);
  if (!call.has_device()) return ACL_ERROR_UNINITIALIZE;
  if (address == nullptr || bytes == 0)
    return call.report("warning", "refuses a size of 0, or a null pointer");
  const std::string line = calling_line();
  const Allocation* const made =
      call.runtime.allocator.allocate(fmt::format("the {}allocation{}{}", place == Place::host ? "host " : "",
                                                  line.empty() ? "" : " at ", line),
                                      place, bytes);
  if (made == nullptr) {
    call.report("warning", "has no room for {} bytes", bytes);
    return ACL_ERROR_BAD_ALLOC;
  }
  *address = made->data;
  return ACL_SUCCESS;
}

aclError release(const char* name, Place place, void* address) {
  const RuntimeCall call(name);
  if (address == nullptr) return ACL_ERROR_INVALID_PARAM;
  Allocation* const owner = call.runtime.allocator.memory.at(reinterpret_cast<std::uint64_t>(address));
  if (owner == nullptr || owner->data != address || owner->place != place || owner->is_lent) {
    return call.report("status", "is given an address that {} did not return",
                       place == Place::host ? "aclrtMallocHost" : "aclrtMalloc");
  }
  if (!owner->freed_by.empty())
    return call.report("status", "frees {}, which {} has freed", owner->label(), owner->freed_by);
  call.use({}, owner->addresses(), Access::write, "frees");
  call.runtime.ordering.forget(owner->addresses());
  call.runtime.allocator.release(*owner, call.placed());
  return ACL_SUCCESS;
}

// One side of a copy.
class Side {
 public:
  Side(const RuntimeCall& call, const void* start, std::size_t bytes)
      : addresses(addresses_of(start, bytes)), owner(call.runtime.allocator.memory.at(addresses.begin)) {}

  bool is_on_device() const { return owner != nullptr && owner->place == Place::device; }
  Range offsets() const {
    return {addresses.begin - owner->addresses().begin, addresses.end - owner->addresses().begin};
  }
  void set_reachable(bool is_reachable) const {
    if (is_on_device()) sim::set_reachable(addresses, is_reachable);
  }

  const Range addresses;
  Allocation* const owner;
};

bool may_write(const RuntimeCall& call, const Side& to, std::size_t room) {
  if (!call.is_inside(to.addresses, Access::write)) return false;
  if (static_cast<std::size_t>(to.addresses.size()) > room) {
    call.report("out_of_bounds", "is to write {} bytes, but is told that there is room for {}",
                to.addresses.size(), room);
    return false;
  }
  return true;
}

// That is no fault yet: programs upload their outputs too, and the padding of their inputs.
void leave_out_unwritten(const RuntimeCall& call, const Side& from,
                         IntervalMap<GlobalMemory::CoreUse>& carried) {
  constexpr std::size_t kMostNamed = 4;
  const std::vector<Range> parts =
      note_upload(reinterpret_cast<const void*>(from.addresses.begin), from.addresses.size());
  for (const Range part : parts) carried.erase(part);
  if (parts.empty() || !call.runtime.unwritten_upload.empty()) return;
  std::string& text = call.runtime.unwritten_upload;
  text = fmt::format("{} uploads host memory of which nothing has written bytes", call.placed());
  for (std::size_t at = 0; at < std::min(parts.size(), kMostNamed); ++at)
    text += fmt::format("{} {} to {}", at == 0 ? "" : ",", parts[at].begin, parts[at].end - 1);
}

void carry_contents(const RuntimeCall& call, const Side& to, const Side& from) {
  IntervalMap<GlobalMemory::CoreUse> carried;
  const std::int64_t bytes = to.addresses.size();
  std::int64_t garbage = 0;
  std::int64_t defined = from.is_on_device() ? 0 : bytes;
  if (from.is_on_device()) {
    const Range source = from.offsets();
    from.owner->contents.each(source, [&](Range part, const GlobalMemory::CoreUse& store) {
      carried.assign({part.begin - source.begin, part.end - source.begin}, store);
      (store.core < 0 ? defined : garbage) += part.size();
    });
  } else {
    carried.assign({0, bytes}, {});
    if (to.is_on_device()) leave_out_unwritten(call, from, carried);
  }
  if (to.is_on_device()) {
    const Range target = to.offsets();
    to.owner->contents.erase(target);
    carried.each(kEverything, [&](Range part, const GlobalMemory::CoreUse& store) {
      to.owner->contents.assign({target.begin + part.begin, target.begin + part.end}, store);
      if (store.core >= 0) to.owner->undefined_store = from.owner->undefined_store;
    });
  } else if (garbage > 0) {
    call.report("uninitialized",
                "copies {} undefined bytes to the host from {}: {} stored undefined data there", garbage,
                from.owner->label(), from.owner->undefined_store);
  } else if (defined < bytes) {
    call.report("warning", "copies {} undefined bytes to the host from {}: nothing has written them",
                bytes - defined, from.owner->label());
  }
}

// `stream` is null for a copy that is done when it returns.
aclError transfer(const RuntimeCall& call, void* target, std::size_t room, const void* source,
                  std::size_t bytes, aclrtMemcpyKind kind, const aclrtStream* stream) {
  if (bytes == 0) return ACL_SUCCESS;
  if (target == nullptr || source == nullptr) return call.report("status", "is given a null address");
  const Side to(call, target, bytes);
  const Side from(call, source, bytes);
  if (!may_write(call, to, room) || !call.is_inside(from.addresses, Access::read))
    return ACL_ERROR_INVALID_PARAM;
  // Only a queued copy goes by its kind.
  if (stream != nullptr && kind < ACL_MEMCPY_DEFAULT && kind != 2 * from.is_on_device() + to.is_on_device()) {
    return call.report("status", "copies from the {} to the {}, which is not the kind that it is given",
                       from.is_on_device() ? "device" : "host", to.is_on_device() ? "device" : "host");
  }
  const Ordering::Work work = stream != nullptr ? call.queue(*stream) : Ordering::Work();
  call.use(work, from.addresses, Access::read);
  call.use(work, to.addresses, Access::write);
  // With memory that is not the runtime's, a queued copy too is done when it returns.
  if (stream != nullptr && (to.owner == nullptr || from.owner == nullptr))
    call.runtime.ordering.wait_for(call.runtime.ordering.progress(*stream));
  for (const Side* side : {&to, &from}) side->set_reachable(true);
  if (!to.is_on_device())
    from.is_on_device() ? note_host_fill(to.addresses) : note_host_copy(to.addresses, from.addresses.begin);
  std::memmove(target, source, bytes);
  for (const Side* side : {&to, &from}) side->set_reachable(false);
  carry_contents(call, to, from);
  return ACL_SUCCESS;
}

aclError fill(const RuntimeCall& call, void* target, std::size_t room, int value, std::size_t bytes,
              const aclrtStream* stream) {
  if (bytes == 0) return ACL_SUCCESS;
  if (target == nullptr) return call.report("status", "is given a null address");
  const Side to(call, target, bytes);
  if (!may_write(call, to, room)) return ACL_ERROR_INVALID_PARAM;
  call.use(stream != nullptr ? call.queue(*stream) : Ordering::Work(), to.addresses, Access::write);
  to.set_reachable(true);
  std::memset(target, value, bytes);
  to.set_reachable(false);
  to.is_on_device() ? to.owner->contents.assign(to.offsets(), {}) : note_host_fill(to.addresses);
  return ACL_SUCCESS;
}

}  // namespace
}  // namespace opvet::sim

using opvet::sim::Allocation, opvet::sim::RuntimeCall;

aclError aclrtMalloc(void** address, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return opvet::sim::allocate("aclrtMalloc", Allocation::Place::device, address, bytes);
}
aclError aclrtMallocAlign32(void** address, size_t bytes, aclrtMemMallocPolicy /*policy*/) {
  return opvet::sim::allocate("aclrtMallocAlign32", Allocation::Place::device, address, bytes);
}
aclError aclrtMallocHost(void** address, size_t bytes) {
  return opvet::sim::allocate("aclrtMallocHost", Allocation::Place::host, address, bytes);
}

aclError aclrtFree(void* address) {
  return opvet::sim::release("aclrtFree", Allocation::Place::device, address);
}
aclError aclrtFreeWithDevSync(void* address) {
  aclrtSynchronizeDevice();
  return aclrtFree(address);
}
aclError aclrtFreeHost(void* address) {
  return opvet::sim::release("aclrtFreeHost", Allocation::Place::host, address);
}

bool opvet_copy_fits(const char* call, size_t to_size, size_t from_size, size_t bytes) {
  if (bytes <= std::min(to_size, from_size)) return true;
  RuntimeCall(call).report("out_of_bounds", "{} {} bytes of a host variable that has {}",
                           bytes > to_size ? "writes" : "reads", bytes,
                           bytes > to_size ? to_size : from_size);
  return false;
}

aclError aclrtMemcpy(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind) {
  return opvet::sim::transfer(RuntimeCall("aclrtMemcpy"), to, room, from, bytes, kind, nullptr);
}
aclError aclrtMemcpyAsync(void* to, size_t room, const void* from, size_t bytes, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  const RuntimeCall call("aclrtMemcpyAsync");
  if (!call.has_stream(stream)) return ACL_ERROR_INVALID_PARAM;
  return opvet::sim::transfer(call, to, room, from, bytes, kind, &stream);
}
aclError aclrtMemcpy2d(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                       size_t height, aclrtMemcpyKind kind) {
  const RuntimeCall call("aclrtMemcpy2d");
  if (width > to_pitch || width > from_pitch) return call.report("status", "is given a width above a pitch");
  aclError status = ACL_SUCCESS;
  for (size_t row = 0; row < height && status == ACL_SUCCESS; ++row) {
    status = opvet::sim::transfer(call, static_cast<char*>(to) + row * to_pitch, width,
                                  static_cast<const char*>(from) + row * from_pitch, width, kind, nullptr);
  }
  return status;
}

aclError aclrtMemset(void* to, size_t room, int32_t value, size_t bytes) {
  return opvet::sim::fill(RuntimeCall("aclrtMemset"), to, room, value, bytes, nullptr);
}
aclError aclrtMemsetAsync(void* to, size_t room, int32_t value, size_t bytes, aclrtStream stream) {
  const RuntimeCall call("aclrtMemsetAsync");
  if (!call.has_stream(stream)) return ACL_ERROR_INVALID_PARAM;
  return opvet::sim::fill(call, to, room, value, bytes, &stream);
}

aclError aclrtPointerGetAttributes(const void* address, aclrtPtrAttributes* attributes) {
  const RuntimeCall call("aclrtPointerGetAttributes");
  if (address == nullptr || attributes == nullptr) return ACL_ERROR_INVALID_PARAM;
  const Allocation* const owner = call.runtime.allocator.memory.at(reinterpret_cast<uint64_t>(address));
  *attributes = {{static_cast<uint32_t>(call.runtime.device), ACL_MEM_LOCATION_TYPE_UNREGISTERED}, 4096};
  if (owner != nullptr && owner->freed_by.empty())
    attributes->location.type =
        owner->is_on_device() ? ACL_MEM_LOCATION_TYPE_DEVICE : ACL_MEM_LOCATION_TYPE_HOST;
  return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr /*kind*/, size_t* free, size_t* total) {
  *total = opvet::sim::Allocator::kCapacity;
  *free = *total - RuntimeCall("aclrtGetMemInfo").runtime.allocator.used_bytes();
  return ACL_SUCCESS;
}
