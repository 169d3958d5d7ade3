#include "chip/global_port.h"

#include <algorithm>
#include <vector>

#include "chip/device_memory.h"
#include "chip/lanes/numbers.h"

namespace opvet::sim {
namespace {

using Author = GlobalMemory::Author;
using CoreUse = GlobalMemory::CoreUse;

constexpr std::int64_t kMostPolls = 1'000'000;
// Far outside any buffer, yet safe to add to.
constexpr std::int64_t kFarthest = std::int64_t{1} << 62;

Range bytes_in(const GlobalMemory::Buffer& buffer, const Global& tensor, std::int64_t offset,
               std::int64_t size) {
  const auto distance =
      static_cast<std::int64_t>(tensor.address + offset - reinterpret_cast<std::uint64_t>(buffer.data));
  const std::int64_t begin = std::clamp(distance, -kFarthest, kFarthest);
  return {begin, begin + size};
}

}  // namespace

GlobalMemory::Buffer& GlobalPort::buffer(const Global& tensor) {
  GlobalMemory::Buffer* found = memory_.find(tensor.buffer);
  if (found != nullptr && found->has_memory) return *found;
  if (memory_.lacks_tensors()) throw Stopped();
  if (request_.device != nullptr)
    reporter_.stop(Kind::out_of_bounds, "{} uses {}", describe_stray(*request_.device, tensor.address));
  if (tensor.address < 1 << 20) {
    reporter_.stop(Kind::out_of_bounds,
                   "{} uses a null address: an absent optional tensor, or a missing SetGlobalBuffer");
  }
  reporter_.stop(Kind::out_of_bounds, "{} uses an address that is far from every tensor");
}

// Only a copy can read bytes without using them.
bool GlobalPort::is_padding(const GlobalMemory::Buffer& owner, Range bytes) const {
  const Range allocated = {0, round_up(owner.size, kBlock) + request_.chip.model().allocation_slack};
  return pipes_.current() == Pipe::load && owner.size > 0 && allocated.contains(bytes);
}

GlobalPort::Place GlobalPort::locate(const Global& tensor, std::int64_t offset, std::int64_t size,
                                     const char* action, bool may_read_padding) {
  GlobalMemory::Buffer& owner = buffer(tensor);
  const Range wanted = bytes_in(owner, tensor, offset, size);
  const Range inside = wanted.within({0, owner.size});
  if (inside != wanted) {
    if (memory_.lacks_tensors()) throw Stopped();
    if (may_read_padding && is_padding(owner, wanted)) {
      reporter_.report(Kind::warning, "{} reads {} of {}, counting on the allocator's padding",
                       describe(wanted), owner.label);
    } else {
      reporter_.report(Kind::out_of_bounds, "{} {} {} of {}", action, describe(wanted), owner.label);
    }
  } else if (memory_.is_in_reserve(owner, wanted)) {
    reporter_.report(Kind::warning, "{} {} {} of {}, counting on the system's reserve", action,
                     describe(wanted), owner.label);
  } else if (memory_.is_workspace_without_reserve(owner)) {
    reporter_.report(Kind::warning, "{} uses {}, to which tiling has not added GetLibApiWorkSpaceSize()",
                     owner.label);
  }
  return inside.empty() ? Place{owner, {}, 0} : Place{owner, inside, inside.begin - wanted.begin};
}

std::uint8_t* GlobalPort::require_inside(const Global& tensor, std::int64_t offset, std::int64_t size,
                                         const char* action) {
  const Place place = locate(tensor, offset, size, action);
  if (place.bytes.size() != size) throw Stopped();
  return place.buffer.data + place.bytes.begin;
}

void GlobalPort::use(const Global& tensor, const Place& place, Access access, Author author) {
  GlobalMemory::Buffer& owner = place.buffer;
  if (place.bytes.empty()) return;
  if (owner.given.role == Role::input) {
    owner.is_read |= access == Access::read;
    if (access == Access::read) return;
    reporter_.report(Kind::input_changed, "{} writes {} of {}", describe(place.bytes), owner.label);
    return;
  }
  if (access != Access::write) ++shared_reads_;
  History& history = histories_[tensor.buffer];
  history.memory = owner.data;
  pipes_.use(history, place.bytes, access, owner.label, 0);
  if (request_.core_count() > 1) {
    const CoreUse mine = own_use(access, author);
    check_other_cores(owner, place.bytes, mine);
    if (!polling_.is_in_poll()) tell_other_cores(owner, place.bytes, mine);
    if (access != Access::read && author == Author::call) polling_.note_write(owner, place.bytes, mine);
  } else if (request_.device != nullptr) {
    // The runtime orders launches by what they touch.
    tell_other_cores(owner, place.bytes, own_use(access, author));
  }

  const bool through_cache = pipes_.current() == Pipe::scalar && access != Access::atomic;
  owner.cached.each(place.bytes, [&](Range shared, const CoreUse& store) {
    if (through_cache && store.core == reporter_.core()) return;
    reporter_.report(Kind::warning,
                     "{} {} {} of {}, which {} may have left in {}'s cache: add DataCacheCleanAndInvalid",
                     verb(access), describe(shared), owner.label, describe(store.call),
                     reporter_.findings().core_name(store.core));
  });
  if (through_cache && access == Access::write) {
    owner.cached.assign(place.bytes, {reporter_.call(), reporter_.core(), access});
  }

  // Polling does not know a loop that counts its rounds, and cores take turns here, so it would spin for
  // ever.
  const std::uint8_t* address = access == Access::read ? owner.data + place.bytes.begin : nullptr;
  polls_ = address != nullptr && address == polled_ ? polls_ + 1 : 0;
  polled_ = address;
  if (polls_ > kMostPolls) {
    throw Unsupported{
        fmt::format("polling global memory on one core, or in a loop that changes a variable ({})",
                    describe(reporter_.call()))};
  }
}

void GlobalPort::load(const GlobalMemory::Buffer& buffer, Range bytes, Bytes to) {
  std::memmove(to.data, buffer.data + bytes.begin, bytes.size());
  const bool is_input = buffer.given.role == Role::input;
  std::memset(to.undefined, is_input ? 0 : kAllBits, bytes.size());
  if (is_input) return;
  buffer.contents.each(bytes, [&](Range part, const CoreUse& undefined_store) {
    if (undefined_store.core < 0) std::memset(to.undefined + (part.begin - bytes.begin), 0, part.size());
  });
}

void GlobalPort::store(const Place& place, Bytes from) {
  const std::int64_t size = place.bytes.size();
  std::memmove(place.buffer.data + place.bytes.begin, from.data, size);
  place.buffer.contents.assign(place.bytes, {});
  if (!any_set(from.undefined, size)) return;
  const std::uint8_t* const begin = from.undefined;
  for (const std::uint8_t* at = begin; at != begin + size;) {
    const std::uint8_t* first = std::find_if(at, begin + size, [](std::uint8_t bits) { return bits != 0; });
    at = std::find(first, begin + size, 0);
    place.buffer.contents.assign({place.bytes.begin + (first - begin), place.bytes.begin + (at - begin)},
                                 {reporter_.call(), reporter_.core(), Access::write});
  }
}

void GlobalPort::read(const Global& tensor, std::int64_t offset, Bytes to, std::int64_t size) {
  const Place place = locate(tensor, offset, size, "reads", true);
  if (request_.core_count() > 1 && place.buffer.given.role != Role::input)
    polling_.begin_read(place.buffer, place.bytes);
  use(tensor, place, Access::read);
  if (place.bytes.size() != size) {
    // What has been reported as a fault should not be reported again as undefined.
    is_padding(place.buffer, bytes_in(place.buffer, tensor, offset, size)) ? to.make_undefined(size)
                                                                           : to.fill("", 1, size);
  }
  load(place.buffer, place.bytes, to + place.skipped);
  polling_.end_read(to + place.skipped);
}

void GlobalPort::write(const Global& tensor, std::int64_t offset, Bytes from, std::int64_t size) {
  const Place place = locate(tensor, offset, size, "writes");
  use(tensor, place, Access::write);
  store(place, from + place.skipped);
}

void GlobalPort::combine(const Global& tensor, std::int64_t offset, Bytes from, std::int64_t size,
                         Combine how, Element element) {
  const Place place = locate(tensor, offset, size, "writes");
  use(tensor, place, Access::atomic);
  const std::int64_t count = place.bytes.size() / element.bytes;
  const Place whole = {place.buffer, {place.bytes.begin, place.bytes.begin + count * element.bytes}, 0};
  Values held(element, count);
  Values given(element, count);
  load(whole.buffer, whole.bytes, held.bytes());
  given.bytes().copy_from(from + place.skipped, given.size());
  Values result = compute(operation_of(how), element, {&held, &given});
  store(whole, result.bytes());
}

void GlobalPort::update(const Global& tensor, std::int64_t size, bool replaces) {
  const Place place = locate(tensor, 0, size, "writes");
  if (place.bytes.size() != size) throw Stopped();
  // It is an instruction of its own, so that a core that has polled for it has not seen its neighbours.
  pipes_.signal(Pipe::scalar);
  use(tensor, place, Access::atomic);
  pipes_.signal(Pipe::scalar);
  const Values held({Type::uint8, 1}, size);
  load(place.buffer, place.bytes, held.bytes());
  if (replaces) held.mark_all_defined();
  store(place, held.bytes());
}

void GlobalPort::apply(const Global& tensor, Bytes from, std::int64_t size, Access access, Author author) {
  const Place place = locate(tensor, 0, size, verb(access));
  use(tensor, place, access, author);
  if (access != Access::read) store(place, from);
}

void GlobalPort::read_counters(const Global& tensor, Bytes to, std::int64_t size) {
  const Place place = locate(tensor, 0, size, "reads");
  // It is not recorded, or a later core's clearing would clash with it.
  check_other_cores(place.buffer, place.bytes, own_use(Access::read, Author::call));
  to.fill("", 1, size);
  load(place.buffer, place.bytes, to + place.skipped);
}

void GlobalPort::write_back(const Global& tensor, bool entire_cache) {
  const auto address = static_cast<std::int64_t>(tensor.address & INT64_MAX / 2);
  polling_.note_write_back(entire_cache ? std::nullopt
                                        : std::optional(cache_lines_of({address, address + 1})));
  for (const auto& [id, history] : histories_) {
    if (!entire_cache && id != tensor.buffer) continue;
    GlobalMemory::Buffer& owner = *memory_.find(id);
    std::vector<Range> own;
    owner.cached.each(entire_cache ? kEverything : cache_lines_of(bytes_in(owner, tensor, 0, 1)),
                      [&](Range bytes, const CoreUse& store) {
                        if (store.core == reporter_.core()) own.push_back(bytes);
                      });
    for (const Range bytes : own) owner.cached.erase(bytes);
  }
}

}  // namespace opvet::sim
