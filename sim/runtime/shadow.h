#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <mutex>

#include "chip/bytes.h"
#include "chip/mapping.h"

namespace opvet::sim {

// Gives each of these addresses the byte of `pattern` for its place in an aligned word.
inline void fill_by_address(std::uint8_t* to, Range addresses, const std::array<std::uint8_t, 4>& pattern) {
  const std::int64_t size = addresses.size();
  std::int64_t filled = 0;
  for (; filled < std::min(size, std::ssize(pattern)); ++filled)
    to[filled] = pattern[(addresses.begin + filled) % pattern.size()];
  for (; filled < size; filled *= 2) std::memcpy(to + filled, to, std::min(filled, size - filled));
}

// A byte for each byte of the process. All start as 0, and take no memory until they change.
class Shadow {
 public:
  std::uint8_t at(std::uint64_t address) const {
    const std::uint8_t* const region = regions_[index_of(address)];
    return region != nullptr ? region[address % kRegionBytes] : 0;
  }

  // The first address whose shadow has this bit, or the end.
  std::int64_t first_with(std::uint8_t bit, Range addresses) const {
    std::int64_t found = addresses.end;
    each_part(addresses, [&](Range part) {
      const std::uint8_t* const first = find(part.begin);
      if (first == nullptr || found < part.begin || !any_set(first, part.size())) return;
      const auto* const one =
          std::find_if(first, first + part.size(), [&](auto byte) { return (byte & bit) != 0; });
      if (one != first + part.size()) found = part.begin + (one - first);
    });
    return found;
  }

  void fill(Range addresses, std::uint8_t value) {
    each_part(addresses, [&](Range part) {
      if (value != 0 || has_any(part)) std::memset(opened(part.begin), value, part.size());
    });
  }
  void fill(Range addresses, const std::array<std::uint8_t, 4>& pattern) {
    each_part(addresses, [&](Range part) { fill_by_address(opened(part.begin), part, pattern); });
  }

  void copy(Range to, std::int64_t from) {
    const std::int64_t distance = to.begin - from;
    each_part({from, from + to.size()}, [&](Range source) {
      if (!has_any(source)) return fill({source.begin + distance, source.end + distance}, 0);
      each_part({source.begin + distance, source.end + distance}, [&](Range part) {
        std::memmove(opened(part.begin), find(part.begin - distance), part.size());
      });
    });
  }

 private:
  static constexpr std::int64_t kRegionBytes = std::int64_t{1} << 30;
  static constexpr std::size_t kRegions = std::size_t{1} << 18;

  static std::size_t index_of(std::uint64_t address) { return address / kRegionBytes % kRegions; }

  template <typename Visit>
  static void each_part(Range addresses, Visit visit) {
    for (std::int64_t at = std::max<std::int64_t>(0, addresses.begin); at < addresses.end;) {
      const std::int64_t end = std::min(addresses.end, round_up(at + 1, kRegionBytes));
      visit(Range{std::exchange(at, end), end});
    }
  }

  std::uint8_t* find(std::uint64_t address) const {
    std::uint8_t* const region = regions_[index_of(address)];
    return region != nullptr ? region + address % kRegionBytes : nullptr;
  }
  bool has_any(Range part) const {
    const std::uint8_t* const first = find(part.begin);
    return first != nullptr && any_set(first, part.size());
  }

  // A region is never unmapped, since the program's destructors may still store.
  std::uint8_t* opened(std::uint64_t address) {
    static std::mutex opening;
    if (std::uint8_t* const known = find(address)) return known;
    const std::scoped_lock lock(opening);
    std::atomic<std::uint8_t*>& region = regions_[index_of(address)];
    if (region == nullptr) region = (new Mapping(kRegionBytes))->open(0, kRegionBytes);
    return find(address);
  }

  std::array<std::atomic<std::uint8_t*>, kRegions> regions_ = {};
};

// Its byte is the width of the store that wrote the host's byte, 0 if that is not known, or one of these.
inline constinit Shadow host_shadow;

inline constexpr std::uint8_t kWidestStore = 8;
inline constexpr std::uint8_t kBeforeBlock = 0x0e;
inline constexpr std::uint8_t kBeforeFreedBlock = 0x0f;
inline constexpr std::uint8_t kPreset = 0x10;     // By the compiler, in a new variable. Plus 1 in a float.
inline constexpr std::uint8_t kPastBlock = 0x40;  // Plus the place among the bytes that end the block.
inline constexpr std::uint8_t kFreed = kPastBlock + 0x20;
inline constexpr std::uint8_t kMarked =
    0x80;  // Plus the place in the pattern, which a copy may have shifted.

inline std::uint8_t* byte_at(std::int64_t address) { return reinterpret_cast<std::uint8_t*>(address); }

}  // namespace opvet::sim
