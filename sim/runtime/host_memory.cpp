#include "runtime/host_memory.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>
#include <utility>

#include "runtime/host_stack.h"
#include "runtime/runtime.h"
#include "runtime/shadow.h"

namespace opvet::sim {
namespace {

constexpr std::array<std::uint8_t, 4> kMarks = {kMarked, kMarked + 1, kMarked + 2, kMarked + 3};

constexpr std::int64_t kLargestNarrowStruct = 256;
constexpr std::int64_t kPageBytes = 4096;
constexpr std::size_t kMostUnsetWords = 4096;

std::mutex words_mutex;

// Never destroyed, since the program's destructors may still load.
UnsetWords& known_words() {
  static auto* const words = new UnsetWords;
  return *words;
}

bool is_marked(std::int64_t address) { return host_shadow.at(address) >= kMarked; }
bool is_unwritten(std::int64_t address) {
  const std::uint8_t mark = host_shadow.at(address);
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
  for (std::int64_t at = host_shadow.first_with(kMarked, whole); at < whole.end;) {
    Range run = {at, at};
    while (run.end < whole.end && is_unwritten(run.end)) ++run.end;
    if (const Range part = run.empty() ? run : beyond_chance(run, whole, is_upload); !part.empty())
      parts.push_back(part);
    at = host_shadow.first_with(kMarked, {run.end + 1, whole.end});
  }
  return parts;
}

// Padding is followed by a member that is wider than it, and that it has aligned.
bool may_be_padding(Range part, Range whole) {
  const std::int64_t next = host_shadow.at(part.end);
  return part.begin > whole.begin && part.end < whole.end && next <= kWidestStore && next > part.size() &&
         (part.end % next == 0 || (part.end - whole.begin) % next == 0);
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

// What a copy makes of the compiler's pattern is data like any other.
void copy_shadow(Range to, std::int64_t from) {
  host_shadow.copy(to, from);
  if (!is_on_host_stack(byte_at(to.begin))) return;
  for (std::int64_t at = to.begin; (at = host_shadow.first_with(kPreset, {at, to.end})) < to.end;) {
    const std::int64_t first = at;
    while (at < to.end && (host_shadow.at(at) & kPreset) != 0) ++at;
    host_shadow.fill({first, at}, 0);
  }
}

}  // namespace

void mark_unwritten(void* start, std::size_t bytes) {
  const Range addresses = addresses_of(start, std::min<std::size_t>(bytes, Allocator::kMostGarbage));
  fill_by_address(byte_at(addresses.begin), addresses, kUnwritten);
  host_shadow.fill(addresses, kMarks);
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
    return copy_shadow(addresses, loaded.begin);
  host_shadow.fill(addresses,
                   static_cast<std::uint8_t>(addresses.size() <= kWidestStore ? addresses.size() : 0));
}

void note_host_fill(Range addresses) { host_shadow.fill(addresses, 0); }

void note_host_copy(Range to, std::int64_t from) {
  const Range source = {from, from + to.size()};
  // A struct of 2-byte fields may move by half a word, where no load knows its pattern.
  if (to.size() <= kLargestNarrowStruct && ((to.begin - from) & 3) == 2)
    remember_words(unwritten_parts(source, false));
  if (to.size() <= kWidestStore && unwritten_parts(source, false).empty()) return note_host_fill(to);
  copy_shadow(to, from);
}

std::vector<Range> note_upload(const void* start, std::size_t bytes) {
  const Range whole = addresses_of(start, bytes);
  std::vector<Range> parts = unwritten_parts(whole, true);
  remember_words(parts);
  std::erase_if(parts, [&](Range part) { return may_be_padding(part, whole); });
  for (Range& part : parts) part = {part.begin - whole.begin, part.end - whole.begin};
  return parts;
}

void note_loose_halves() {
  const std::scoped_lock lock(words_mutex);
  known_words().has_loose_halves = true;
}

const UnsetWords* unset_words() {
  static UnsetWords of_launch;
  const std::scoped_lock lock(words_mutex);
  of_launch = known_words();
  return of_launch.empty() ? nullptr : &of_launch;
}

}  // namespace opvet::sim
