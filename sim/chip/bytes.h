#pragma once

#include <cstdint>
#include <cstring>

namespace opvet::sim {

inline constexpr std::int64_t kBlock = 32;
inline constexpr std::int64_t kRepeatBytes = 256;
inline constexpr std::uint8_t kAllBits = 0xff;
// What undefined memory holds: a large number in every type, so that it shows.
inline constexpr std::uint8_t kGarbage = 0xed;

constexpr std::int64_t round_up(std::int64_t value, std::int64_t unit) {
  return (value + unit - 1) / unit * unit;
}

inline bool any_set(const std::uint8_t* bytes, std::int64_t size) {
  return size > 0 && (bytes[0] != 0 || std::memcmp(bytes, bytes + 1, size - 1) != 0);
}

// Some bytes, and beside each one a mask of its bits that are undefined.
struct Bytes {
  std::uint8_t* data;
  std::uint8_t* undefined;

  Bytes operator+(std::int64_t offset) const { return {data + offset, undefined + offset}; }

  void copy_from(Bytes from, std::int64_t size) const {
    std::memmove(data, from.data, size);
    std::memmove(undefined, from.undefined, size);
  }
  void make_undefined(std::int64_t size) const {
    std::memset(data, kGarbage, size);
    std::memset(undefined, kAllBits, size);
  }
  // Repeats an element of `width` bytes.
  void fill(const void* element, std::int64_t width, std::int64_t size) const {
    std::int64_t filled = width < size ? width : size;
    std::memmove(data, element, filled);
    for (; filled < size; filled *= 2)
      std::memcpy(data + filled, data, filled < size - filled ? filled : size - filled);
    std::memset(undefined, 0, size);
  }
};

}  // namespace opvet::sim
