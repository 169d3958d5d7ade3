#include "runtime/host_heap.h"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>

#include "runtime/host_memory.h"
#include "runtime/runtime.h"
#include "runtime/shadow.h"

namespace opvet::sim {
namespace {

// It follows each block of the heap. One that a library frees leaves its shadow behind, but seldom this too.
constexpr std::uint64_t kEndOfBlock = 0xf3e9d7f2c5f4e3d1;

struct FreedBlock {
  Range marked_part() const { return room.within({room.begin, room.begin + Allocator::kMostGarbage}); }
  // The block's end lies in these.
  Range last_pages() const { return room.within({room.end - 2 * 4096L, room.end}); }

  Range room;
  void (*release)(void* start) = nullptr;
};

// It allocates nothing, since the program may have an `operator new` of its own that calls `malloc`.
class HeldBlocks {
 public:
  void hold(const FreedBlock& block) {
    std::unique_lock lock(mutex_);
    while (next_ - oldest_ == blocks_.size()) release_oldest(lock);
    at(next_++) = block;
    bytes_ += block.room.size();
    while (bytes_ - at(oldest_).room.size() > kMostBytes) release_oldest(lock);
  }

  bool has(std::int64_t address) {
    const std::scoped_lock lock(mutex_);
    const auto is_in = [&](std::size_t number) { return at(number).room.contains({address, address + 1}); };
    if (oldest_ <= last_found_ && last_found_ < next_ && is_in(last_found_)) return true;
    for (last_found_ = next_; last_found_ > oldest_;) {
      if (is_in(--last_found_)) return true;
    }
    return false;
  }

 private:
  static constexpr std::int64_t kMostBytes = 256 << 20;

  FreedBlock& at(std::size_t number) { return blocks_[number % blocks_.size()]; }

  void release_oldest(std::unique_lock<std::mutex>& lock) {
    const FreedBlock block = at(oldest_++);
    bytes_ -= block.room.size();
    lock.unlock();
    // A library may get these bytes next.
    host_shadow.fill({block.room.begin - 1, block.marked_part().end}, 0);
    host_shadow.fill(block.last_pages(), 0);
    block.release(byte_at(block.room.begin));
    lock.lock();
  }

  std::mutex mutex_;
  std::array<FreedBlock, 1 << 18> blocks_ = {};
  std::size_t oldest_ = 0;
  std::size_t next_ = 0;
  std::size_t last_found_ = 0;
  std::int64_t bytes_ = 0;
};

constinit HeldBlocks held_blocks;

std::size_t with_end(std::size_t bytes) { return std::max(bytes, bytes + sizeof kEndOfBlock); }

void* new_block(void* start, std::size_t bytes, bool is_cleared = false) {
  if (start == nullptr) return start;
  const Range block = addresses_of(start, bytes);
  if (!is_cleared) mark_unwritten(start, bytes);
  host_shadow.fill({block.begin - 1, block.begin}, kBeforeBlock);
  std::memcpy(byte_at(block.end), &kEndOfBlock, sizeof kEndOfBlock);
  for (std::int64_t at = 0; at < kWidestStore; ++at)
    host_shadow.fill({block.end + at, block.end + at + 1}, kPastBlock + at);
  return start;
}

void free_block(void* start, void (*release)(void*)) {
  const auto address = reinterpret_cast<std::int64_t>(start);
  const std::uint8_t before = host_shadow.at(address - 1);
  if (before == kBeforeFreedBlock) {
    RuntimeCall("the host code").report("crash", "frees a block from malloc or new a second time");
    return;
  }
  // It is a library's block, or no block at all, which the allocator will tell.
  if (before != kBeforeBlock) return release(start);
  const FreedBlock block = {addresses_of(start, malloc_usable_size(start)), release};
  host_shadow.fill({address - 1, address}, kBeforeFreedBlock);
  host_shadow.fill(block.marked_part(), kFreed);
  held_blocks.hold(block);
}

void* resized_block(void* start, std::size_t bytes) {
  const Range before = addresses_of(start, malloc_usable_size(start));
  const std::size_t kept = std::min<std::size_t>(bytes_left_in_block(before).value_or(before.size()), bytes);
  void* const moved =
      start != nullptr && bytes == 0 ? nullptr : new_block(std::malloc(with_end(bytes)), bytes);
  if (moved == nullptr && bytes != 0) return moved;
  if (kept != 0) std::memcpy(moved, start, kept);
  host_shadow.copy(addresses_of(moved, kept), before.begin);
  free_block(start, std::free);
  return moved;
}

}  // namespace

bool may_leave_a_block(Range addresses) {
  return addresses.size() > kWidestStore ||
         ((host_shadow.at(addresses.begin) | host_shadow.at(addresses.end - 1)) & kPastBlock) != 0;
}

std::optional<std::int64_t> bytes_left_in_block(Range addresses) {
  for (std::int64_t at = addresses.begin;
       (at = host_shadow.first_with(kPastBlock, {at, addresses.end})) < addresses.end; ++at) {
    if (host_shadow.at(at) == kFreed) continue;
    const std::int64_t end = at - (host_shadow.at(at) - kPastBlock);
    if (std::memcmp(byte_at(end), &kEndOfBlock, sizeof kEndOfBlock) == 0) return at - addresses.begin;
  }
  return std::nullopt;
}

bool is_in_freed_block(std::int64_t address) {
  if (host_shadow.at(address) != kFreed) return false;
  if (held_blocks.has(address)) return true;
  // The mark has come with a copy out of such a block.
  host_shadow.fill({address, address + 1}, 0);
  return false;
}

}  // namespace opvet::sim

using opvet::sim::free_block, opvet::sim::new_block, opvet::sim::with_end;

extern "C" {

void* __wrap_malloc(std::size_t bytes) { return new_block(std::malloc(with_end(bytes)), bytes); }
void* __wrap_calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return nullptr;
  return new_block(std::calloc(1, with_end(bytes)), bytes, /*is_cleared=*/true);
}
void* __wrap_realloc(void* start, std::size_t bytes) { return opvet::sim::resized_block(start, bytes); }
void __wrap_free(void* start) { free_block(start, std::free); }
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return new_block(std::aligned_alloc(alignment, with_end(bytes)), bytes);
}
int __wrap_posix_memalign(void** start, std::size_t alignment, std::size_t bytes) {
  const int error = posix_memalign(start, alignment, with_end(bytes));
  if (error == 0) new_block(*start, bytes);
  return error;
}
// `new` and `new[]`, without and with `std::nothrow`.
void* __wrap__Znwm(std::size_t bytes) { return new_block(::operator new(with_end(bytes)), bytes); }
void* __wrap__Znam(std::size_t bytes) { return new_block(::operator new[](with_end(bytes)), bytes); }
void* __wrap__ZnwmRKSt9nothrow_t(std::size_t bytes, const std::nothrow_t& tag) {
  return new_block(::operator new(with_end(bytes), tag), bytes);
}
void* __wrap__ZnamRKSt9nothrow_t(std::size_t bytes, const std::nothrow_t& tag) {
  return new_block(::operator new[](with_end(bytes), tag), bytes);
}
// `delete` and `delete[]`, without and with a size.
void __wrap__ZdlPv(void* start) { free_block(start, ::operator delete); }
void __wrap__ZdaPv(void* start) { free_block(start, ::operator delete[]); }
void __wrap__ZdlPvm(void* start, std::size_t /*bytes*/) { __wrap__ZdlPv(start); }
void __wrap__ZdaPvm(void* start, std::size_t /*bytes*/) { __wrap__ZdaPv(start); }
// The same for a type with a wide alignment. Its block is from the C library, as libstdc++'s is.
void* __wrap__ZnwmSt11align_val_t(std::size_t bytes, std::align_val_t alignment) {
  void* start = nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof start);
  if (__wrap_posix_memalign(&start, boundary, bytes) != 0) throw std::bad_alloc();
  return start;
}
[[gnu::alias("__wrap__ZnwmSt11align_val_t")]] void* __wrap__ZnamSt11align_val_t(std::size_t bytes,
                                                                                std::align_val_t alignment);
void __wrap__ZdlPvSt11align_val_t(void* start, std::align_val_t /*alignment*/) { __wrap_free(start); }
void __wrap__ZdaPvSt11align_val_t(void* start, std::align_val_t /*alignment*/) { __wrap_free(start); }
void __wrap__ZdlPvmSt11align_val_t(void* start, std::size_t /*bytes*/, std::align_val_t /*alignment*/) {
  __wrap_free(start);
}
void __wrap__ZdaPvmSt11align_val_t(void* start, std::size_t /*bytes*/, std::align_val_t /*alignment*/) {
  __wrap_free(start);
}

}  // extern "C"
