// DataCopy and DataCopyPad: bursts between global memory and UB.

#include "chip/cube/copies.h"

#include <algorithm>

#include "chip/core.h"
#include "chip/lanes/numbers.h"
#include "chip/mutation/mutated_calls.h"
#include "chip/mutation/planting.h"

namespace opvet::sim {
namespace {

constexpr std::int64_t kMostBursts = 4095;
constexpr std::int64_t kMostPaddedBurstsOn950 = 65535;
constexpr std::int64_t kMostBlocks = 65535;
constexpr std::int64_t kMostFillBytes = 255 * kBlock;
constexpr std::int64_t kMostPaddedBytes = (1 << 21) - 1;
constexpr std::int64_t kMostGlobalStride = (std::int64_t{1} << 40) - 1;

std::int64_t length_in_bytes(const Bursts& bursts) { return bursts.length * (bursts.padded ? 1 : kBlock); }

// Checks what every form has in common, and starts the instruction. Returns false if there is nothing to
// move.
bool start(Core& core, Pipe pipe, const Local& local, const Bursts& bursts) {
  Reporter& reporter = core.reporter;
  reporter.require("blockCount", bursts.count, 0,
                   bursts.padded && core.is_950() ? kMostPaddedBurstsOn950 : kMostBursts);
  reporter.require("blockLen", bursts.length, 0, bursts.padded ? kMostPaddedBytes : kMostBlocks);
  if (bursts.count == 0 || bursts.length == 0) return false;
  if (bursts.padded && bursts.length % local.element.bytes != 0) {
    reporter.report(Kind::misaligned,
                    "{} is given blockLen {}, which is not a multiple of its {}-byte elements", bursts.length,
                    local.element.bytes);
  }
  if (bursts.compact && !core.is_950()) reporter.report(Kind::status, "{} has no compact mode on Ascend910B");
  if (bursts.padded && bursts.count > 1 && core.is_950()) {
    const bool loads = pipe == Pipe::load;
    reporter.require(loads ? "srcStride" : "dstStride", loads ? bursts.source_gap : bursts.destination_gap,
                     loads ? -bursts.length : 0, kMostGlobalStride);
    if (!bursts.compact) {
      reporter.require(loads ? "dstStride" : "srcStride", loads ? bursts.destination_gap : bursts.source_gap,
                       0, kMostBlocks);
    }
  }
  core.memory(local.space).require_aligned(local);
  core.pipes.issue(pipe, bursts.count * length_in_bytes(bursts));
  return true;
}

void require_element_aligned(Core& core, const Global& tensor, const Bursts& bursts) {
  if (bursts.padded || tensor.address % std::min<std::uint64_t>(tensor.element.bytes, 8) == 0) return;
  core.reporter.report(Kind::misaligned, "{} starts in the middle of a {}-byte element of {}",
                       tensor.element.bytes, core.global.buffer(tensor).label);
}

// Calls move(source offset, destination offset) for each pass of the loop mode.
template <typename Move>
void each_pass(const std::array<CopyLoop, 2>& loops, Move move) {
  const auto& [inner, outer] = loops;
  for (std::int64_t slow = 0; slow < outer.size; ++slow) {
    for (std::int64_t fast = 0; fast < inner.size; ++fast) {
      move(slow * outer.source_stride + fast * inner.source_stride,
           slow * outer.destination_stride + fast * inner.destination_stride);
    }
  }
}

// `first` is the burst's first element, which fills the rest of the block when no padding is asked for.
void pad(Core& core, const Padding& padding, Element element, const Bytes* first, Bytes to,
         std::int64_t size) {
  if (size == 0) return;
  const std::optional<std::uint64_t> value = padding.has_value           ? padding.value
                                             : padding.ignores_set_value ? std::nullopt
                                                                         : core.copies.pad_value;
  // The device keeps 32 bits of the value, which are all of it only if its halves are the same.
  const bool is_cut = value && element.bytes == 8 && *value >> 32 != (*value & UINT32_MAX);
  const bool is_asked = padding.left != 0 || padding.right != 0;
  // With no padding asked for, only Ascend950 is documented to fill the rest of the block with the value.
  if (value && (is_asked || core.is_950())) {
    is_cut ? to.make_undefined(size)
           : to.fill(&*value, std::min<std::int64_t>(element.bytes, sizeof *value), size);
  } else if (!is_asked && first != nullptr && size % element.bytes == 0) {
    for (std::int64_t done = 0; done < size; done += element.bytes)
      (to + done).copy_from(*first, element.bytes);
  } else {
    to.make_undefined(size);
  }
}

}  // namespace

void copy(const Call& call, const Local& to, const Global& from, const Bursts& bursts,
          const Padding& padding) {
  if (!works_on(to.space)) return;
  if (Mutator::current != nullptr) return mutated::copy(call, to, from, bursts, padding);
  Core& core = enter(call);
  if (!start(core, Pipe::load, to, bursts)) return;
  require_element_aligned(core, from, bursts);
  const std::int64_t width = to.element.bytes;
  core.reporter.require("leftPadding", padding.left, 0, kBlock / width);
  core.reporter.require("rightPadding", padding.right, 0, kBlock / width);
  if (width == 8 && padding.has_value && padding.value != 0) {
    core.reporter.report(Kind::warning, "{} can pad 64-bit elements only with 0");
  }

  const std::int64_t length = length_in_bytes(bursts);
  const std::int64_t source_step = length + bursts.source_gap * (bursts.padded ? 1 : kBlock);
  // Compact mode lays all the bursts in one row, and pads only its end.
  const std::int64_t rows = bursts.compact ? 1 : bursts.count;
  const std::int64_t per_row = bursts.count / rows;
  const std::int64_t left = bursts.compact ? 0 : padding.left * width;
  const std::int64_t data_end = left + per_row * length;
  const std::int64_t row_size = round_up(data_end + (bursts.compact ? 0 : padding.right * width), kBlock);
  const std::int64_t row_step = row_size + bursts.destination_gap * kBlock;
  LocalMemory& memory = core.memory(to.space == Space::ub ? Space::ub : Space::l1);
  each_pass(core.copies.load_loops, [&](std::int64_t source, std::int64_t destination) {
    for (std::int64_t row = 0; row < rows; ++row) {
      const Bytes bytes = memory.access(to, destination + row * row_step, row_size, Access::write);
      for (std::int64_t burst = 0; burst < per_row; ++burst) {
        core.global.read(from, source + (row + burst) * source_step, bytes + (left + burst * length), length);
      }
      pad(core, padding, to.element, nullptr, bytes, left);
      pad(core, padding, to.element, bursts.compact ? nullptr : &bytes, bytes + data_end,
          row_size - data_end);
    }
  });
}

void store_burst(Core& core, const Global& to, std::int64_t offset, Bytes from, std::int64_t size) {
  if (core.copies.atomic == Combine::none) return core.global.write(to, offset, from, size);
  core.global.combine(to, offset, from, size, core.copies.atomic, core.copies.atomic_element);
}

void copy(const Call& call, const Global& to, const Local& from, const Bursts& bursts) {
  if (!works_on(from.space)) return;
  if (Mutator::current != nullptr) return mutated::copy(call, to, from, bursts);
  Core& core = enter(call);
  if (!start(core, Pipe::store, from, bursts)) return;
  require_element_aligned(core, to, bursts);
  const CopyState& state = core.copies;
  const std::int64_t length = length_in_bytes(bursts);
  const std::int64_t source_step =
      bursts.compact ? length : round_up(length, kBlock) + bursts.source_gap * kBlock;
  const std::int64_t destination_step = length + bursts.destination_gap * (bursts.padded ? 1 : kBlock);
  LocalMemory& memory = core.memory(from.space == Space::ub ? Space::ub : Space::l1);
  each_pass(state.store_loops, [&](std::int64_t source, std::int64_t destination) {
    for (std::int64_t burst = 0; burst < bursts.count; ++burst) {
      const Bytes bytes = memory.access(from, source + burst * source_step, length, Access::read);
      store_burst(core, to, destination + burst * destination_step, bytes, length);
    }
  });
}

void copy(const Call& call, const Local& to, const Local& from, const Bursts& bursts) {
  if (to.space != Space::ub || from.space != Space::ub) return copy_between_memories(call, to, from, bursts);
  if (on_cube_core()) return;
  if (Mutator::current != nullptr) return mutated::copy(call, to, from, bursts);
  Core& core = enter(call);
  if (!start(core, Pipe::vector, to, bursts)) return;
  core.local.require_aligned(from);
  const std::int64_t length = length_in_bytes(bursts);
  for (std::int64_t burst = 0; burst < bursts.count; ++burst) {
    const Bytes source =
        core.local.access(from, burst * (length + bursts.source_gap * kBlock), length, Access::read);
    core.local.access(to, burst * (length + bursts.destination_gap * kBlock), length, Access::write)
        .copy_from(source, length);
  }
}

// The device fills the start of the unallocated UB, and stores from there.
void fill_global(const Call& call, const Global& to, std::int64_t count, std::uint64_t value) {
  if (on_cube_core()) return;
  if (Mutator::current != nullptr) return mutated::fill_global(call, to, count, value);
  Core& core = enter(call);
  core.reporter.require("a size of", count, 0, kMostGlobalStride);
  if (count == 0) return;
  core.local.require_unallocated(kBlock, Kind::warning);
  const std::int64_t size = count * to.element.bytes;
  const Local scratch = unallocated_buffer(core.reporter.call());
  const std::int64_t used = std::min({size, scratch.bytes, kMostFillBytes});
  const Values tile(to.element, std::min<std::int64_t>(count, 1 << 16));
  tile.bytes().fill(&value, to.element.bytes, tile.size());
  // Writing the same value again cannot spoil a store that is still under way.
  const std::pair fill = {scratch.address, value};
  if (std::exchange(core.copies.last_fill, fill) != fill) {
    core.pipes.issue(Pipe::vector, used);
    core.local.access(scratch, 0, used, Access::write).make_undefined(used);
  }
  core.pipes.wait(Pipe::store, core.pipes.signal(Pipe::vector));
  core.pipes.issue(Pipe::store, size);
  core.local.access(scratch, 0, used, Access::read);
  for (std::int64_t offset = 0; offset < size; offset += tile.size()) {
    store_burst(core, to, offset, tile.bytes(), std::min(tile.size(), size - offset));
  }
}

void set_copy_loops(const Call& call, Pipe pipe, CopyLoop inner, CopyLoop outer) {
  Core& core = enter(call);
  if (!core.is_950()) core.reporter.report(Kind::status, "{} is not available on Ascend910B");
  const bool loads = pipe == Pipe::load;
  for (const CopyLoop& loop : {inner, outer}) {
    const std::int64_t on_chip = loads ? loop.destination_stride : loop.source_stride;
    core.reporter.require("a loop size of", loop.size, 0, kMostPaddedBytes);
    if (loop.size <= 1) continue;
    core.reporter.require("a UB stride of", on_chip, 0, kMostPaddedBytes);
    core.reporter.require("a global stride of", loads ? loop.source_stride : loop.destination_stride, 0,
                          kMostGlobalStride);
    if (on_chip % kBlock != 0) {
      core.reporter.report(Kind::misaligned, "{} is given a UB stride of {}, which is not a multiple of 32",
                           on_chip);
    }
  }
  (loads ? core.copies.load_loops : core.copies.store_loops) = {inner, outer};
}

void set_pad_value(std::uint64_t value) { running_core->copies.pad_value = value; }

void set_atomic(Combine how) {
  if (is_planted(how == Combine::none ? "SetAtomicNone" : "SetAtomic", Change::dropped)) return;
  running_core->copies.atomic = how;
}
void set_atomic_type(Element element) { running_core->copies.atomic_element = element; }

}  // namespace opvet::sim
