// Gathers and scatters between registers and UB.

#include <algorithm>

#include "chip/mutation/planting.h"
#include "chip/registers/function.h"
#include "chip/registers/origins.h"

namespace opvet::sim {
namespace {

// Calls visit(lane, its offset from the base in bytes) for each lane that is on.
template <typename Visit>
void each_place(const Window& window, const Vector& indices, const LaneMask& lanes, std::int64_t width,
                Visit visit) {
  if (lanes.extent() == 0) return;
  // The documents ask for a whole block, but the vendor's own operators start at any element.
  window.require_aligned(width);
  const Dense places(indices);
  const bool is_tainted = places.any_undefined();
  std::array<std::uint64_t, kChunk> numbers;
  places.as(unsigned_element(indices.element.bytes)).get(0, places.count(), numbers.data());
  lanes.each_run(true, [&](Range run) {
    for (std::int64_t lane = run.begin; lane < std::min(run.end, places.count()); ++lane) {
      if (lanes.is_unsure(lane) || (is_tainted && places.is_undefined(lane))) {
        window.reporter().report(Kind::uninitialized, "{} is given an undefined {} in lane {}",
                                 lanes.is_unsure(lane) ? "mask bit" : "index", lane);
        return;
      }
      // Addresses have 32 bits, so a negative index leads backwards.
      visit(lane, std::int64_t{static_cast<std::int32_t>(numbers[lane] * width)});
    }
  });
  consume(indices, static_cast<int>(std::min<std::int64_t>(lanes.extent() * lanes.lanes() / places.count(),
                                                           kRegisterBytes)));
}

// Bytes go in lanes of 16 bits, as their indices do.
std::int64_t lane_width(std::int64_t width) { return std::max<std::int64_t>(width, 2); }

}  // namespace

void gather_lanes(const char* name, Address from, int width, const Vector& indices, const Predicate& mask,
                  const Vector& to) {
  const Window window(name, from, to.registers);
  const LaneMask lanes(&mask, static_cast<int>(lane_width(width)) / to.parts);
  if (lanes.extent() > 0 && is_planted(name, Change::dropped)) return;
  const Dense result(to.element, size_of(to));
  Origins origins = {};
  make_zero(result.bytes(), result.size());
  each_place(window, indices, lanes, width, [&](std::int64_t lane, std::int64_t offset) {
    window.read(offset, result.bytes() + lane * lane_width(width), width, origins);
  });
  write_register(to, result.bytes(), origins);
}

void scatter_lanes(const char* name, Address to, const Vector& indices, const Predicate& mask,
                   const Vector& from) {
  const Window window(name, to, from.registers);
  const std::int64_t width = from.element.bytes;
  const LaneMask lanes(&mask, static_cast<int>(lane_width(width)) / from.parts);
  if (lanes.extent() > 0 && is_planted(name, Change::dropped)) return;
  const Dense source(from);
  consume(from, lanes.extent());
  each_place(window, indices, lanes, width, [&](std::int64_t lane, std::int64_t offset) {
    window.write(offset, source.bytes() + lane * lane_width(width), width);
  });
}

}  // namespace opvet::sim
