#pragma once

// Inside a vector function, loads and stores may overtake each other unless a barrier or a shared register
// keeps them in order. This remembers the last load and the last store of each block.

#include <cstdint>
#include <vector>

#include "chip/pipes.h"
#include "opvet/chip_registers.h"

namespace opvet::sim {

class Ordering {
 public:
  struct Stamp {
    Call call;
    const Register* owner;
    std::uint64_t time;   // Counts barriers.
    std::uint32_t load;   // Of a store, the newest load that its data come from.
    std::uint32_t bytes;  // One bit for each byte of the block.
  };

  // The first byte that an earlier access shares, with nothing to order the two.
  struct Conflict {
    std::int64_t address = -1;
    Call call = kNoCall;
    Access access = Access::write;

    explicit operator bool() const { return address >= 0; }
  };

  void order(Accesses earlier, Accesses later);

  Stamp stamp(const Call& call, const Register* owner, std::uint32_t load) const {
    return {call, owner, time_, load};
  }
  Conflict conflict_of_load(Range bytes, const Stamp& stamp) const;
  void record_load(Range bytes, const Stamp& stamp);
  Conflict record_store(Range bytes, const Stamp& stamp);

 private:
  static constexpr std::size_t kBlocks = (256 << 10) / 32;

  std::vector<Stamp> loads_ = std::vector<Stamp>(kBlocks);
  std::vector<Stamp> stores_ = std::vector<Stamp>(kBlocks);
  std::uint64_t time_ = 0;
  // Accesses from before these times are ordered.
  std::uint64_t store_then_load_ = 0;
  std::uint64_t store_then_store_ = 0;
  std::uint64_t load_then_store_ = 0;
};

}  // namespace opvet::sim
