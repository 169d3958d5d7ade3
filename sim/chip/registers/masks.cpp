#include "chip/registers/masks.h"

#include <algorithm>

#include "chip/mutation/mutated_calls.h"
#include "chip/registers/origins.h"

namespace opvet::sim {
namespace {

void copy_bit(Predicate& to, int to_bit, const Predicate& from, int from_bit) {
  set_bit(to.bits, to_bit, bit_at(from.bits, from_bit));
  set_bit(to.undefined, to_bit, bit_at(from.undefined, from_bit));
}

Values words_of(Predicate& mask) { return {{Type::uint64, 8}, 4, bytes_of(mask)}; }

}  // namespace

Predicate mask_from_bytes(Bytes bytes, int size) {
  Predicate mask = empty_mask();
  for (int bit = 0; bit < kRegisterBytes; ++bit) {
    const int from = bit * size / kMaskBytes;
    set_bit(mask.bits, bit, ((bytes.data[from / 8] >> (from % 8)) & 1) != 0);
    set_bit(mask.undefined, bit, ((bytes.undefined[from / 8] >> (from % 8)) & 1) != 0);
  }
  return mask;
}

Predicate thinned(const Predicate& mask, int step) {
  if (step == 1) return mask;
  Predicate kept = empty_mask();
  for (int bit = 0; bit * step < kRegisterBytes; ++bit) copy_bit(kept, bit, mask, bit * step);
  return kept;
}

void make_mask(Predicate& to, int width, std::uint32_t lanes, int step) {
  const std::int64_t end = std::min<std::int64_t>(std::int64_t{lanes} * width, kRegisterBytes);
  to = empty_mask();
  if (step != 1) {
    for (std::int64_t bit = 0; bit < end; bit += std::int64_t{width} * step) set_bit(to.bits, bit, true);
    return;
  }
  const std::uint64_t all = lane_bits(width);
  for (std::int64_t bit = 0; bit < end; bit += 64) {
    to.bits[bit / 64] = end - bit >= 64 ? all : all & ((std::uint64_t{1} << (end - bit)) - 1);
  }
}

void update_mask(Predicate& to, int width, std::uint32_t& left) {
  if (Mutator::current != nullptr) return mutated::update_mask(to, width, left);
  make_mask(to, width, left);
  left -= std::min<std::uint32_t>(left, kRegisterBytes / width);
}

void mask_from_vector_mask(Predicate& to, int width) {
  const VectorState& state = running_core->vector;
  if (state.mask_counts || state.mask.form == Extent::Form::first_lanes) {
    return make_mask(to, 1, std::min<std::uint64_t>(state.mask.low, kRegisterBytes) * width);
  }
  Predicate lanes = {{state.mask.low, state.mask.high}, {}};
  to = mask_from_bytes(bytes_of(lanes), kMaskBytes / width);
}

void mask_from_register(Predicate& to, const Vector& from, int piece) {
  const int size = kMaskBytes / from.element.bytes;
  consume(from, (piece + 1) * size);
  to = mask_from_bytes(bytes_of(*from.registers) + std::int64_t{piece} * size, size);
}

void combine_masks(Operation operation, Predicate& to, const Predicate& a, const Predicate& b,
                   const Predicate& mask, const Predicate* others) {
  const auto combined = [](Operation how, Predicate left, Predicate right) {
    Predicate result;
    const Values first = words_of(left);
    const Values second = words_of(right);
    compute(how, words_of(result), {&first, source_count(how) == 2 ? &second : nullptr});
    return result;
  };
  Predicate result = combined(Operation::bit_and, combined(operation, a, b), mask);
  if (others != nullptr) {
    result = combined(Operation::bit_or, result,
                      combined(Operation::bit_and, *others, combined(Operation::bit_not, mask, mask)));
  }
  to = result;
}

void pack_mask(Predicate& to, const Predicate& from, bool high) {
  Predicate even = thinned(from, 2);
  to = empty_mask();
  (bytes_of(to) + (high ? kMaskBytes / 2 : 0)).copy_from(bytes_of(even), kMaskBytes / 2);
}

void unpack_mask(Predicate& to, const Predicate& from, bool high) {
  constexpr int kHalf = kRegisterBytes / 2;
  Predicate spread = empty_mask();
  for (int bit = 0; bit < kHalf; ++bit) copy_bit(spread, 2 * bit, from, high ? kHalf + bit : bit);
  to = spread;
}

void interleave_masks(bool undoes, int width, Predicate& first, Predicate& second, const Predicate& a,
                      const Predicate& b) {
  const std::array sources = {a, b};
  std::array results = {empty_mask(), empty_mask()};
  for (int bit = 0; bit < 2 * kRegisterBytes; ++bit) {
    // Bit `bit` of the interleaved pair is bit `apart` of mask `side`.
    const int side = bit / width % 2;
    const int apart = bit / width / 2 * width + bit % width;
    if (undoes) {
      copy_bit(results[side], apart, sources[bit / kRegisterBytes], bit % kRegisterBytes);
    } else {
      copy_bit(results[bit / kRegisterBytes], bit % kRegisterBytes, sources[side], apart);
    }
  }
  first = results[0];
  second = results[1];
}

}  // namespace opvet::sim
