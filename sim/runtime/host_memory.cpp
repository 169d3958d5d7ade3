#include "runtime/host_memory.h"

#include <pthread.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>

#include "chip/bytes.h"
#include "chip/mapping.h"
#include "runtime/runtime.h"

namespace opvet::sim {
namespace {

// A large number in every floating-point type, so that it shows. No two of its bytes are the same.
constexpr std::array<std::uint8_t, 4> kUnwritten = {0xc9, 0xf6, 0xed, 0xf5};
constexpr std::int64_t kLeastUnwrittenAtAnEnd = 2;
constexpr std::int64_t kLeastUnwritten = 8;

std::uint8_t pattern_at(const std::uint8_t* address) {
  return kUnwritten[reinterpret_cast<std::uintptr_t>(address) % kUnwritten.size()];
}

// For each byte of the host, the width of the last store to it since it was new, or 0.
class StoreWidths {
 public:
  std::uint8_t at(std::int64_t address) const {
    const std::uint8_t* const region = regions_[index_of(address)];
    return region != nullptr ? region[address % kRegionBytes] : 0;
  }

  void note(Range store) {
    std::uint8_t* const region = regions_[index_of(store.begin)];
    const std::int64_t offset = store.begin % kRegionBytes;
    if (region != nullptr && store.begin > 0)
      std::memset(region + offset, static_cast<int>(store.size()),
                  std::min(store.size(), kRegionBytes - offset));
  }

  void clear(Range addresses) {
    for (std::int64_t at = addresses.begin; at < addresses.end; at = round_up(at + 1, kRegionBytes)) {
      std::uint8_t* const widths = opened(regions_[index_of(at)]) + at % kRegionBytes;
      const std::int64_t size = std::min(addresses.end, round_up(at + 1, kRegionBytes)) - at;
      // Pages that are only read take no memory.
      if (any_set(widths, size)) std::memset(widths, 0, size);
    }
  }

 private:
  static constexpr std::int64_t kRegionBytes = std::int64_t{1} << 30;
  static constexpr std::size_t kRegions = std::size_t{1} << 18;

  static std::size_t index_of(std::uint64_t address) { return address / kRegionBytes % kRegions; }

  // It is never unmapped, since the program's destructors may still store.
  static std::uint8_t* opened(std::atomic<std::uint8_t*>& region) {
    static std::mutex opening;
    if (region != nullptr) return region;
    const std::scoped_lock lock(opening);
    if (region == nullptr) region = (new Mapping(kRegionBytes))->open(0, kRegionBytes);
    return region;
  }

  std::array<std::atomic<std::uint8_t*>, kRegions> regions_ = {};
};
constinit StoreWidths store_widths;

bool is_on_stack(const void* address) {
  thread_local const Range stack = [] {
    pthread_attr_t attributes;
    void* start = nullptr;
    std::size_t bytes = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return Range();
    pthread_attr_getstack(&attributes, &start, &bytes);
    pthread_attr_destroy(&attributes);
    return addresses_of(start, bytes);
  }();
  return stack.contains(addresses_of(address, 1));
}

void* marked(void* start, std::size_t bytes) {
  if (start != nullptr) mark_unwritten(start, bytes);
  return start;
}

}  // namespace

void mark_unwritten(void* start, std::size_t bytes) {
  auto* const first = static_cast<std::uint8_t*>(start);
  const std::size_t size = std::min<std::size_t>(bytes, Allocator::kMostGarbage);
  std::size_t filled = 0;
  for (; filled < std::min(size, kUnwritten.size()); ++filled) first[filled] = pattern_at(first + filled);
  for (; filled < size; filled *= 2) std::memcpy(first + filled, first, std::min(filled, size - filled));
  store_widths.clear(addresses_of(start, size));
}

void note_host_store(Range addresses) {
  if (addresses.size() <= kLeastUnwritten) store_widths.note(addresses);
}

std::vector<Range> unwritten_parts(const void* start, std::size_t bytes) {
  const auto* const first = static_cast<const std::uint8_t*>(start);
  const auto size = static_cast<std::int64_t>(bytes);
  const auto width_at = [&](std::int64_t at) { return store_widths.at(addresses_of(first + at, 0).begin); };
  const auto is_fresh = [&](std::int64_t at) {
    return first[at] == pattern_at(first + at) && width_at(at) == 0;
  };
  // Padding is followed by a member that is wider than it.
  const auto is_gap = [&](Range part) {
    const std::int64_t next = part.end < size ? width_at(part.end) : width_at(part.begin - 1);
    return (part.begin == 0 || width_at(part.begin - 1) != 0) && next != 0 && next <= part.size();
  };
  // The compiler hides a store to the stack at a constant index, but so little data is there that chance is
  // no concern.
  const std::int64_t least = is_on_stack(start) ? std::ssize(kUnwritten) : kLeastUnwritten;
  std::vector<Range> parts;
  for (std::int64_t at = 0; at < size; ++at) {
    Range part = {at, at};
    while (part.end < size && is_fresh(part.end)) ++part.end;
    at = part.end;
    if (part.empty()) continue;
    if (part.size() < size && is_gap(part)) {
      parts.push_back(part);
      continue;
    }
    // A neighbour that was written unseen matches in one byte too often.
    part = {round_up(part.begin, 2), part.end == size ? size : part.end / 2 * 2};
    const bool is_at_an_end = part.begin == 0 || part.end == size;
    if (part.size() >= (is_at_an_end ? kLeastUnwrittenAtAnEnd : least)) parts.push_back(part);
  }
  return parts;
}

}  // namespace opvet::sim

using opvet::sim::marked;

extern "C" {

// See stack_arrays.h. A core has a stack of its own, so its arrays are left alone.
void opvet_new_array(void* start, std::size_t bytes) {
  if (opvet::sim::is_on_stack(start)) marked(start, bytes);
}

void* __wrap_malloc(std::size_t bytes) { return marked(std::malloc(bytes), bytes); }
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return marked(std::aligned_alloc(alignment, bytes), bytes);
}
int __wrap_posix_memalign(void** start, std::size_t alignment, std::size_t bytes) {
  const int error = posix_memalign(start, alignment, bytes);
  if (error == 0) marked(*start, bytes);
  return error;
}
// `new` and `new[]`.
void* __wrap__Znwm(std::size_t bytes) { return marked(::operator new(bytes), bytes); }
void* __wrap__Znam(std::size_t bytes) { return marked(::operator new[](bytes), bytes); }

}  // extern "C"
