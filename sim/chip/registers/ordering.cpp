#include "chip/registers/ordering.h"

#include <bit>

#include "chip/bytes.h"

namespace opvet::sim {
namespace {

// Calls visit(block, a bit for each of its bytes in the range).
template <typename Visit>
void each_block(Range bytes, Visit visit) {
  if (bytes.empty()) return;
  const std::int64_t last = (bytes.end - 1) / kBlock;
  std::uint32_t bits = ~0U << (bytes.begin % kBlock);
  for (std::int64_t block = bytes.begin / kBlock; block < last; ++block, bits = ~0U) visit(block, bits);
  visit(last, bits & (~0U >> (kBlock - 1 - (bytes.end - 1) % kBlock)));
}

void restamp(Ordering::Stamp& known, const Ordering::Stamp& stamp, std::uint32_t bits) {
  const std::uint32_t kept = known.time == stamp.time ? known.bytes : 0;
  known = stamp;
  known.bytes = kept | bits;
}

// Notes the conflict, if it is the first.
void find_conflict(Ordering::Conflict& first, const Ordering::Stamp& earlier, Access access,
                   const Ordering::Stamp& later, std::int64_t block, std::uint32_t bits) {
  if (first || earlier.owner == later.owner || (earlier.bytes & bits) == 0) return;
  first = {block * kBlock + std::countr_zero(earlier.bytes & bits), earlier.call, access};
}

}  // namespace

void Ordering::order(Accesses earlier, Accesses later) {
  ++time_;
  if (earlier.stores && later.loads) store_then_load_ = time_;
  if (earlier.stores && later.stores) store_then_store_ = time_;
  if (earlier.loads && later.stores) load_then_store_ = time_;
}

Ordering::Conflict Ordering::conflict_of_load(Range bytes, const Stamp& stamp) const {
  Conflict conflict;
  each_block(bytes, [&](std::int64_t block, std::uint32_t bits) {
    if (stores_[block].time >= store_then_load_)
      find_conflict(conflict, stores_[block], Access::write, stamp, block, bits);
  });
  return conflict;
}

void Ordering::record_load(Range bytes, const Stamp& stamp) {
  each_block(bytes, [&](std::int64_t block, std::uint32_t bits) { restamp(loads_[block], stamp, bits); });
}

Ordering::Conflict Ordering::record_store(Range bytes, const Stamp& stamp) {
  Conflict conflict;
  each_block(bytes, [&](std::int64_t block, std::uint32_t bits) {
    const Stamp& load = loads_[block];
    Stamp& store = stores_[block];
    // A store waits for the loads that its data come from, and so for whatever those waited for.
    if (load.time >= load_then_store_ && load.load > stamp.load)
      find_conflict(conflict, load, Access::read, stamp, block, bits);
    const bool follows_through_load =
        load.time >= store.time && load.load > store.load && load.load <= stamp.load;
    if (store.time >= store_then_store_ && !follows_through_load)
      find_conflict(conflict, store, Access::write, stamp, block, bits);
    restamp(store, stamp, bits);
  });
  return conflict;
}

}  // namespace opvet::sim
