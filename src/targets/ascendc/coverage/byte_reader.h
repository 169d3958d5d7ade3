#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace opvet::ascendc {

// Reads what a compiler wrote for this machine. Throws Error at the end of the bytes.
struct ByteReader {
  std::string_view take(std::size_t count) {
    if (count > rest.size()) throw Error("the compiler's coverage data is not in a form that opvet knows");
    const std::string_view taken = rest.substr(0, count);
    rest.remove_prefix(count);
    return taken;
  }

  template <class Integer>
  Integer number() {
    Integer value;
    take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    return value;
  }
  std::uint32_t word() { return number<std::uint32_t>(); }

  std::uint64_t leb128() {
    std::uint64_t value = 0;
    for (int shift = 0;; shift = (shift + 7) % 64) {
      const auto byte = number<std::uint8_t>();
      value |= std::uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
  }

  std::string_view rest;
};

}  // namespace opvet::ascendc
