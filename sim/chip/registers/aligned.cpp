// Loads and stores of whole registers and masks, at aligned addresses.

#include <algorithm>

#include "chip/mutation/mutated_calls.h"
#include "chip/registers/function.h"
#include "chip/registers/masks.h"
#include "chip/registers/origins.h"

namespace opvet::sim {
namespace {

struct Distribution {
  Distribution(unsigned code, const Vector& vector)
      : spread(static_cast<Spread>(code >> 8)),
        width((code & 0xff) != 0 ? code & 0xff : vector.element.bytes) {
    switch (spread) {
      case Spread::plain: bytes = size_of(vector); break;
      case Spread::one: bytes = width; break;
      case Spread::twice:
      case Spread::in_double_lanes: bytes = kRegisterBytes / 2; break;
      case Spread::in_quadruple_lanes: bytes = kRegisterBytes / 4; break;
      case Spread::each_fills_block: bytes = width * kRegisterBytes / kBlock; break;
      default: bytes = kMostVectorBytes;
    }
  }

  std::int64_t alignment() const { return std::min(bytes, kBlock); }
  std::int64_t count() const { return over_width(bytes, width); }

  Spread spread;
  std::int64_t width;
  std::int64_t bytes;  // In UB.
};

// The first register of an operand, as an operand.
Vector first_part(const Vector& vector) { return {vector.registers, unsigned_element(1), 1}; }

void store_runs(const Window& window, std::int64_t offset, Bytes from, std::int64_t width,
                const LaneMask& lanes, Range wanted) {
  lanes.each_run(true, [&](Range run) {
    run = run.within(wanted);
    if (!run.empty())
      window.write(offset + (run.begin - wanted.begin) * width, from + run.begin * width, run.size() * width);
  });
}

// A lane that may or may not be stored leaves UB undefined.
void spoil_unsure(const Values& values, const LaneMask& lanes) {
  if (lanes.any_unsure()) lanes.apply(values);
}

}  // namespace

void load_lanes(const char* name, unsigned distribution, Address from, const Vector& to,
                const Vector& second) {
  if (Mutator::current != nullptr) return mutated::load_lanes(name, distribution, from, to, second);
  const Distribution how(distribution, to);
  const Window window(name, from, to.registers);
  window.require_aligned(how.alignment());
  const Dense loaded(unsigned_element(1), how.bytes);
  const Bytes source = loaded.bytes();
  Origins origins = window.load(source, how.bytes, how.width);
  if (how.spread == Spread::plain) return write_register(to, source, origins);

  const Bytes result = bytes_of(*to.registers);
  switch (how.spread) {
    case Spread::one:
      repeat_element(result, source, how.width, kRegisterBytes);
      origins.traces[0].offset = kRegisterBytes;  // Any lane needs all of it.
      break;
    case Spread::twice:
      copy_elements(result, 2, source, 1, how.width, how.count());
      copy_elements(result + how.width, 2, source, 1, how.width, how.count());
      break;
    case Spread::each_fills_block:
      for (std::int64_t at = 0; at < how.count(); ++at)
        repeat_element(result + at * kBlock, source + at * how.width, how.width, kBlock);
      break;
    case Spread::in_double_lanes:
    case Spread::in_quadruple_lanes:
      make_zero(result, kRegisterBytes);
      copy_elements(result, kRegisterBytes / how.bytes, source, 1, how.width, how.count());
      break;
    default: copy_elements(result, 1, source, 2, how.width, how.count() / 2);
  }
  to.registers->origins = origins;
  if (second.registers == nullptr) return;
  copy_elements(bytes_of(*second.registers), 1, source + how.width, 2, how.width, how.count() / 2);
  second.registers->origins = origins;
}

void store_lanes(const char* name, unsigned distribution, Address to, const Predicate& mask,
                 const Vector& from, const Vector& second) {
  if (Mutator::current != nullptr) return mutated::store_lanes(name, distribution, to, mask, from, second);
  const Distribution how(distribution, from);
  const Window window(name, to, from.registers);
  const bool is_masked = how.spread != Spread::one && how.spread != Spread::two_registers;
  const LaneMask lanes(is_masked ? &mask : nullptr,
                       is_masked ? static_cast<int>(kRegisterBytes / how.count()) : 1);
  if (lanes.extent() == 0) return;
  window.require_aligned(how.alignment());
  consume(from, how.spread == Spread::one ? static_cast<int>(how.width) : lanes.extent());
  const Dense source(how.spread == Spread::plain ? from : first_part(from));
  if (how.spread == Spread::one) return window.write(0, source.bytes(), how.width);

  const Dense stored(unsigned_element(1), how.bytes);
  if (how.spread == Spread::two_registers) {
    consume(second);
    copy_elements(stored.bytes(), 2, source.bytes(), 1, how.width, how.count() / 2);
    copy_elements(stored.bytes() + how.width, 2, bytes_of(*second.registers), 1, how.width, how.count() / 2);
    return window.write(0, stored.bytes(), how.bytes);
  }
  copy_elements(stored.bytes(), 1, source.bytes(), source.size() / how.bytes, how.width, how.count());
  spoil_unsure(stored, lanes);
  store_runs(window, 0, stored.bytes(), how.width, lanes, {0, how.count()});
}

void load_blocks(const char* name, Address from, std::int64_t stride, const Vector& offsets,
                 const Predicate& mask, const Vector& to) {
  const Window window(name, from, to.registers);
  const Dense result(to.element, kRegisterBytes);
  Origins origins = {};
  make_zero(result.bytes(), kRegisterBytes);
  for (std::int64_t block = 0; block < kRegisterBytes / kBlock; ++block) {
    std::int64_t offset = block * static_cast<std::int16_t>(stride) * kBlock;
    const std::int64_t first = block * kBlock;
    if (static_cast<std::uint32_t>((mask.bits[first / 64] | mask.undefined[first / 64]) >> (first % 64)) == 0)
      continue;
    if (offsets.registers != nullptr) {
      const Dense places(offsets);
      if (places.is_undefined(block))
        window.reporter().stop(Kind::uninitialized, "{} is given an undefined offset for block {}", block);
      offset = places.get<std::int64_t>(block);
    }
    window.require_aligned(kBlock, offset);
    window.read(offset, result.bytes() + first, kBlock, origins);
  }
  absorb(origins, offsets, kBlock);
  write_register(to, result.bytes(), origins);
}

void store_blocks(const char* name, Address to, std::int64_t stride, const Predicate& mask,
                  const Vector& from) {
  const Window window(name, to, from.registers);
  const std::int64_t width = from.element.bytes;
  const LaneMask lanes(&mask, stride_of(from));
  if (lanes.extent() == 0) return;
  window.require_aligned(kBlock);
  consume(from, lanes.extent());
  const Dense stored(from.element, kRegisterBytes);
  stored.bytes().copy_from(bytes_of(*from.registers), kRegisterBytes);
  spoil_unsure(stored, lanes);
  for (std::int64_t block = 0; block < kRegisterBytes / kBlock; ++block) {
    store_runs(window, block * static_cast<std::int16_t>(stride) * kBlock, stored.bytes(), width, lanes,
               {block * kBlock / width, (block + 1) * kBlock / width});
  }
}

void load_mask(const char* name, Address from, int bytes, Predicate& to) {
  const Window window(name, from);
  const Dense loaded(unsigned_element(1), bytes);
  Origins origins = {};
  window.require_aligned(std::min<std::int64_t>(bytes, kBlock));
  window.read(0, loaded.bytes(), bytes, origins);
  to = mask_from_bytes(loaded.bytes(), bytes);
}

void store_mask(const char* name, Address to, int bytes, const Predicate& from) {
  const Window window(name, to);
  Predicate kept = thinned(from, kMaskBytes / bytes);
  window.require_aligned(bytes);
  window.write(0, bytes_of(kept), bytes);
}

}  // namespace opvet::sim
