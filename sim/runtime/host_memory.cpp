#include "runtime/host_memory.h"

#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <new>
#include <ranges>
#include <utility>

#include "runtime/runtime.h"
#include "runtime/shadow.h"

namespace opvet::sim {
namespace {

// A shadow byte is the width of the store that wrote its byte, 0 if that is not known, or one of these.
constexpr std::uint8_t kMarked = 0x80;     // Plus the place in the pattern, which a copy may have shifted.
constexpr std::uint8_t kPastBlock = 0x40;  // Plus the place in kEndOfBlock.
constexpr std::array<std::uint8_t, 4> kMarks = {kMarked, kMarked + 1, kMarked + 2, kMarked + 3};

constexpr std::int64_t kWidestStore = 8;
constexpr std::int64_t kPageBytes = 4096;
constexpr std::size_t kMostUnsetWords = 4096;
// It follows each block of the heap. One that a library frees leaves its shadow behind, but seldom this too.
constexpr std::uint64_t kEndOfBlock = 0xf3e9d7f2c5f4e3d1;

constinit Shadow shadow;
std::mutex words_mutex;

// Never destroyed, since the program's destructors may still load.
UnsetWords& known_words() {
  static auto* const words = new UnsetWords;
  return *words;
}

std::uint8_t* byte_at(std::int64_t address) { return reinterpret_cast<std::uint8_t*>(address); }
bool is_marked(std::int64_t address) { return shadow.at(address) >= kMarked; }
bool is_unwritten(std::int64_t address) {
  const std::uint8_t mark = shadow.at(address);
  return mark >= kMarked && *byte_at(address) == kUnwritten[mark - kMarked];
}
// `neighbour` lies beside `known`, which is sure to be readable.
bool is_written_unseen(std::int64_t neighbour, std::int64_t known) {
  return neighbour / kPageBytes == known / kPageBytes && is_marked(neighbour) && !is_unwritten(neighbour);
}

// Beside data that a library wrote, more of that data may match the pattern by chance.
Range beyond_chance(Range run, Range whole, bool is_upload) {
  constexpr std::int64_t kSmallUpload = 64 << 10;
  if (!is_written_unseen(run.begin - 1, run.begin) && !is_written_unseen(run.end, run.end - 1)) return run;
  const bool is_at_an_end = is_upload && (run.begin == whole.begin || run.end == whole.end);
  if (is_written_unseen(run.begin - 1, run.begin)) run.begin = round_up(run.begin, 2);
  if (is_written_unseen(run.end, run.end - 1)) run.end = run.end / 2 * 2;
  const std::int64_t least = is_at_an_end ? 2 : is_upload && whole.size() <= kSmallUpload ? 4 : 8;
  return run.size() >= least ? run : Range();
}

std::vector<Range> unwritten_parts(Range whole, bool is_upload) {
  std::vector<Range> parts;
  for (std::int64_t at = shadow.first_with(kMarked, whole); at < whole.end;) {
    Range run = {at, at};
    while (run.end < whole.end && is_unwritten(run.end)) ++run.end;
    if (const Range part = run.empty() ? run : beyond_chance(run, whole, is_upload); !part.empty())
      parts.push_back(part);
    at = shadow.first_with(kMarked, {run.end + 1, whole.end});
  }
  return parts;
}

// Padding is followed by a member that is wider than it.
bool may_be_padding(Range part, Range whole) {
  const std::int64_t next = shadow.at(part.end);
  return part.begin > whole.begin && part.end < whole.end && next <= kWidestStore && next > part.size();
}

void remember_words(const std::vector<Range>& parts) {
  constexpr std::int64_t kWord = kUnwritten.size();
  const std::scoped_lock lock(words_mutex);
  const auto remember = [&](std::int64_t address) {
    std::uint32_t word = 0;
    std::memcpy(&word, byte_at(address / kWord * kWord), kWord);
    if (known_words().size() < kMostUnsetWords || known_words().contains(word))
      known_words()[word] |= 1 << address % kWord;
  };
  // The words in the middle of a part are all the same.
  for (const Range part : parts) {
    const std::int64_t middle = std::min(part.end, part.begin + 2 * kWord);
    for (std::int64_t at = part.begin; at < middle; ++at) remember(at);
    for (std::int64_t at = std::max(middle, part.end - kWord); at < part.end; ++at) remember(at);
  }
}

// The last load, if it was of unwritten bytes. The store that follows it may only copy them.
[[gnu::tls_model("initial-exec")]] constinit thread_local Range unwritten_load;

// Inlined, or given a Range, it would slow every other load down.
[[gnu::noinline]] void follow_load(std::int64_t begin, std::int64_t end) {
  const std::vector<Range> parts = unwritten_parts({begin, end}, false);
  if (parts.empty()) return;
  remember_words(parts);
  unwritten_load = {begin, end};
}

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

// A constructor has run, so only what the compiler put there first tells what that has left out. In a float
// that is 0xff, which cannot be told from a copy of -1.
void mark_leftovers(Range variable) {
  constexpr std::uint8_t kNeverSet = 0xaa;
  const auto is_left = [](std::int64_t at) { return shadow.at(at) == 0 && *byte_at(at) == kNeverSet; };
  for (std::int64_t word = variable.begin / 4 * 4; word < variable.end; word += 4) {
    const Range part = variable.within({word, word + 4});
    const auto bytes = std::views::iota(part.begin, part.end);
    // Anything else that no store has written is part of a number that was copied there.
    if (std::ranges::any_of(bytes, [&](std::int64_t at) { return shadow.at(at) == 0 && !is_left(at); }))
      continue;
    for (const std::int64_t at : bytes) {
      if (is_left(at)) mark_unwritten(byte_at(at), 1);
    }
  }
}

std::size_t with_end(std::size_t bytes) { return std::max(bytes, bytes + sizeof kEndOfBlock); }

void* new_block(void* start, std::size_t bytes, bool is_cleared = false) {
  if (start == nullptr) return start;
  const Range block = addresses_of(start, bytes);
  if (!is_cleared) mark_unwritten(start, bytes);
  std::memcpy(byte_at(block.end), &kEndOfBlock, sizeof kEndOfBlock);
  for (std::int64_t at = 0; at < kWidestStore; ++at)
    shadow.fill({block.end + at, block.end + at + 1}, kPastBlock + at);
  return start;
}

// Its end lies in the last two pages of what the allocator has set aside. A library may get these bytes next.
void* old_block(void* start) {
  const Range room = addresses_of(start, malloc_usable_size(start));
  shadow.fill(room.within({room.end - 2 * kPageBytes, room.end}), 0);
  return start;
}

}  // namespace

void mark_unwritten(void* start, std::size_t bytes) {
  const Range addresses = addresses_of(start, std::min<std::size_t>(bytes, Allocator::kMostGarbage));
  fill_by_address(byte_at(addresses.begin), addresses, kUnwritten);
  shadow.fill(addresses, kMarks);
}

void note_host_load(Range addresses) {
  // Most loads are of numbers, and these tell at once that they are written.
  bool may_be_unwritten = addresses.size() > kWidestStore;
  for (std::int64_t at = addresses.begin; !may_be_unwritten && at < addresses.end; ++at)
    may_be_unwritten = *byte_at(at) == kUnwritten[at & 3];
  if (may_be_unwritten) follow_load(addresses.begin, addresses.end);
}

void note_host_store(Range addresses) {
  if (const Range loaded = std::exchange(unwritten_load, {}); loaded.size() == addresses.size())
    return shadow.copy(addresses, loaded.begin);
  shadow.fill(addresses, static_cast<std::uint8_t>(addresses.size() <= kWidestStore ? addresses.size() : 0));
}

void note_host_fill(Range addresses) { shadow.fill(addresses, 0); }

void note_host_copy(Range to, std::int64_t from) {
  const Range source = {from, from + to.size()};
  if (to.size() <= kWidestStore && unwritten_parts(source, false).empty()) return note_host_fill(to);
  shadow.copy(to, from);
}

std::vector<Range> note_upload(const void* start, std::size_t bytes) {
  const Range whole = addresses_of(start, bytes);
  std::vector<Range> parts = unwritten_parts(whole, true);
  remember_words(parts);
  std::erase_if(parts, [&](Range part) { return may_be_padding(part, whole); });
  for (Range& part : parts) part = {part.begin - whole.begin, part.end - whole.begin};
  return parts;
}

const UnsetWords* unset_words() {
  static UnsetWords of_launch;
  const std::scoped_lock lock(words_mutex);
  of_launch = known_words();
  return of_launch.empty() ? nullptr : &of_launch;
}

bool may_pass_a_block(Range addresses) {
  return addresses.size() > kWidestStore ||
         ((shadow.at(addresses.begin) | shadow.at(addresses.end - 1)) & kPastBlock) != 0;
}

std::optional<std::int64_t> bytes_left_in_block(Range addresses) {
  for (std::int64_t at = addresses.begin;
       (at = shadow.first_with(kPastBlock, {at, addresses.end})) < addresses.end; ++at) {
    const std::int64_t end = at - (shadow.at(at) - kPastBlock);
    if (std::memcmp(byte_at(end), &kEndOfBlock, sizeof kEndOfBlock) == 0) return at - addresses.begin;
  }
  return std::nullopt;
}

}  // namespace opvet::sim

using opvet::sim::new_block, opvet::sim::old_block, opvet::sim::with_end;

extern "C" {

// See host_variables.h. A core has a stack of its own, so its variables are left alone.
bool opvet_new_variable(void* start, std::size_t bytes, bool is_constructed) {
  using namespace opvet::sim;
  if (!is_on_stack(start)) return false;
  is_constructed ? mark_leftovers(addresses_of(start, bytes)) : mark_unwritten(start, bytes);
  return true;
}

void* __wrap_malloc(std::size_t bytes) { return new_block(std::malloc(with_end(bytes)), bytes); }
void* __wrap_calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) return nullptr;
  return new_block(std::calloc(1, with_end(bytes)), bytes, /*is_cleared=*/true);
}
void* __wrap_realloc(void* start, std::size_t bytes) {
  using namespace opvet::sim;
  const Range before = addresses_of(start, malloc_usable_size(start));
  const std::size_t kept = std::min<std::size_t>(bytes_left_in_block(before).value_or(before.size()), bytes);
  void* const moved = start != nullptr && bytes == 0 ? nullptr : __wrap_malloc(bytes);
  if (moved == nullptr && bytes != 0) return moved;
  if (kept != 0) std::memcpy(moved, start, kept);
  shadow.copy(addresses_of(moved, kept), before.begin);
  std::free(old_block(start));
  return moved;
}
void __wrap_free(void* start) { std::free(old_block(start)); }
void* __wrap_aligned_alloc(std::size_t alignment, std::size_t bytes) {
  return new_block(std::aligned_alloc(alignment, with_end(bytes)), bytes);
}
int __wrap_posix_memalign(void** start, std::size_t alignment, std::size_t bytes) {
  const int error = posix_memalign(start, alignment, with_end(bytes));
  if (error == 0) new_block(*start, bytes);
  return error;
}
// `new` and `new[]`.
void* __wrap__Znwm(std::size_t bytes) { return new_block(::operator new(with_end(bytes)), bytes); }
void* __wrap__Znam(std::size_t bytes) { return new_block(::operator new[](with_end(bytes)), bytes); }
// `delete` and `delete[]`, without and with a size.
void __wrap__ZdlPv(void* start) { ::operator delete(old_block(start)); }
void __wrap__ZdaPv(void* start) { ::operator delete[](old_block(start)); }
void __wrap__ZdlPvm(void* start, std::size_t /*bytes*/) { __wrap__ZdlPv(start); }
void __wrap__ZdaPvm(void* start, std::size_t /*bytes*/) { __wrap__ZdaPv(start); }

}  // extern "C"
