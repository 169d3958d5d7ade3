#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "dumps/read/dump.h"

namespace opvet::dumps {

// What alignment knows about a call.
struct CallKey {
  std::uint64_t operation = 0;  // Only equal ones pair.
  std::uint64_t signature = 0;  // Its tensors' shapes. Equal ones are preferred.
  float size = 0;               // The norm of its tensors, which settles what is still ambiguous.
};

// Indices into the two sequences. kNone where a call is only in one of them.
struct Aligned {
  std::size_t target = kNone;
  std::size_t bench = kNone;

  bool paired() const { return target != kNone && bench != kNone; }
  bool operator==(const Aligned&) const = default;
};

// Every call of both sequences once, in order. Time and memory are linear in their length.
std::vector<Aligned> align(const std::vector<CallKey>& target, const std::vector<CallKey>& bench);

}  // namespace opvet::dumps
