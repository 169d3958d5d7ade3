// Register calls in which each lane of the result comes from the same lane of the sources.

#include <algorithm>
#include <optional>

#include "chip/lanes/conversion.h"
#include "chip/lanes/lanes.h"
#include "chip/mutation/mutated_calls.h"
#include "chip/registers/function.h"
#include "chip/registers/masks.h"
#include "chip/registers/operands.h"
#include "chip/registers/origins.h"

namespace opvet::sim {
namespace {

// For each comparison, a bit for each outcome under which it holds: unordered, less, equal and greater.
constexpr std::array kHoldsUnder = {0b0010, 0b1000, 0b0100, 0b0110, 0b1100, 0b1011};

// The bytes that a cast moves as one: with a 4-bit type, two numbers.
std::int64_t unit_of(const Vector& vector, const Vector& other) {
  return vector.element.bytes * (is_packed(other.element.type) && !is_packed(vector.element.type) ? 2 : 1);
}

}  // namespace

void compute_lanes(const char* name, Operation operation, const Predicate* mask, bool merges,
                   const Vector& to, const Vector& a, const Vector& b, const Vector& c) {
  if (Mutator::current != nullptr) return mutated::compute_lanes(name, operation, mask, merges, to, a, b, c);
  const Type type = to.element.type;
  if (!is_defined_for(operation, type))
    enter_within(name).reporter.stop(Kind::status, "{} does not take {}", sim::name(type));
  const LaneMask lanes(mask, stride_of(to));
  const Dense first(a), second(b), third(c);
  const Sources sources = {&first, b.parts != 0 ? &second : nullptr, c.parts != 0 ? &third : nullptr};
  Origins origins = {};
  for (const Vector* source : {&a, &b, &c}) inherit(origins, *source, lanes.extent());
  const Dense result(to.element, size_of(to));
  compute(operation, result, sources, saturation_of_arithmetic(*running_core));
  // Kernels clear a register by taking it from itself. That fails for floats, which may be NaN.
  if (a.registers == b.registers &&
      (operation == Operation::bit_xor || (operation == Operation::subtract && type <= Type::uint64))) {
    result.mark_all_defined();
  }
  write_register(to, result, origins, lanes, merges);
}

void magnitudes_of_lanes(const Predicate& mask, const Vector& to, const Vector& complex) {
  const LaneMask lanes(&mask, stride_of(complex));
  const Dense source(complex);
  const Dense result(to.element, kRegisterBytes);
  make_zero(result.bytes(), kRegisterBytes);
  const Values magnitudes(to.element, source.count(), result.bytes());
  compute(Operation::absolute, magnitudes, {&source});
  lanes.apply(magnitudes);
  Origins origins = {};
  absorb(origins, complex, lanes.extent());
  write_register(to, result.bytes(), origins);
}

void add_with_carry(bool subtracts, const Predicate& mask, Predicate& carry, const Vector& to,
                    const Vector& a, const Vector& b, const Predicate* carry_in) {
  constexpr Element kWord = unsigned_element(4);
  const LaneMask lanes(&mask, kWord.bytes);
  const LaneMask carried(carry_in, kWord.bytes);
  const Values left(kWord, lanes.lanes(), bytes_of(*a.registers));
  const Values right(kWord, lanes.lanes(), bytes_of(*b.registers));
  const Dense result(kWord, kRegisterBytes);
  result.mark_all_defined();
  Predicate carries = empty_mask();
  for (std::int64_t lane = 0; lane < lanes.lanes(); ++lane) {
    // A subtraction adds the complement, so its carry means that nothing was borrowed.
    const std::uint64_t addend = right.get<std::uint64_t>(lane) ^ (subtracts ? 0xffffffff : 0);
    const std::uint64_t sum =
        left.get<std::uint64_t>(lane) + addend + (carry_in != nullptr ? carried.has(lane) : subtracts);
    result.put(lane, sum);
    const bool is_unknown = left.is_undefined(lane) || right.is_undefined(lane) || carried.is_unsure(lane) ||
                            lanes.is_unsure(lane);
    if (is_unknown) result.mark_undefined(lane);
    set_bit(is_unknown ? carries.undefined : carries.bits, lane * kWord.bytes,
            lanes.has(lane) && (is_unknown || sum >> 32 != 0));
  }
  Origins origins = {};
  absorb(origins, a, lanes.extent());
  absorb(origins, b, lanes.extent());
  write_register(to, result, origins, lanes, false);
  carry = carries;
}

void compare_lanes(const char* name, Comparison comparison, const Predicate& mask, Predicate& to,
                   const Vector& a, const Vector& b) {
  if (Mutator::current != nullptr) return mutated::compare_lanes(name, comparison, mask, to, a, b);
  if (a.element.type > Type::float64)
    enter_within(name).reporter.stop(Kind::status, "{} does not take {}", sim::name(a.element.type));
  const int stride = stride_of(a);
  const LaneMask lanes(&mask, stride);
  const Dense left(a);
  const Dense right(b);
  const int holds_under = kHoldsUnder[static_cast<std::size_t>(comparison)];
  const std::int64_t in_word = 64 / stride;
  Predicate result = empty_mask();
  with_number_type(a.element.type, [&](auto zero) {
    std::array<decltype(zero), kChunk> x, y;
    left.get(0, left.count(), x.data());
    right.get(0, right.count(), y.data());
    for (int word = 0; word < 4; ++word) {
      std::uint64_t bits = 0;
      for (std::int64_t lane = (word + 1) * in_word - 1; lane >= word * in_word; --lane) {
        const int outcome = (x[lane] <= y[lane]) + (x[lane] == y[lane]) + 3 * (x[lane] > y[lane]);
        bits = bits << stride | ((holds_under >> outcome) & 1);
      }
      result.bits[word] = bits & mask.bits[word];
    }
  });
  const bool is_tainted = left.any_undefined() || right.any_undefined() || lanes.any_unsure();
  for (std::int64_t lane = 0; is_tainted && lane < left.count(); ++lane) {
    set_bit(
        result.undefined, lane * stride,
        lanes.has(lane) && (left.is_undefined(lane) || right.is_undefined(lane) || lanes.is_unsure(lane)));
  }
  Origins origins = {};
  absorb(origins, a, lanes.extent());
  absorb(origins, b, lanes.extent());
  note_mask_from(origins);
  to = result;
}

void select_lanes(const Predicate& mask, const Vector& to, const Vector& if_set, const Vector& if_clear) {
  if (Mutator::current != nullptr) return mutated::select_lanes(mask, to, if_set, if_clear);
  const LaneMask lanes(&mask, stride_of(to));
  const Dense result(to.element, size_of(to));
  const Dense others(if_clear);
  result.bytes().copy_from(Dense(if_set).bytes(), result.size());
  lanes.apply(result, &others);
  Origins origins = {};
  inherit(origins, if_set, lanes.extent());
  if (!lanes.has_all()) inherit(origins, if_clear);
  write_register(to, result.bytes(), origins);
}

void cast_lanes(const char* name, const CastMode& mode, const Predicate& mask, const Vector& to,
                const Vector& from) {
  if (Mutator::current != nullptr) return mutated::cast_lanes(name, mode, mask, to, from);
  if (std::max(from.element.type, to.element.type) >= Type::complex32) {
    enter_within(name).reporter.stop(Kind::status, "{} from {} to {} does not exist for registers",
                                     sim::name(from.element.type), sim::name(to.element.type));
  }
  const std::int64_t from_unit = unit_of(from, to);
  const std::int64_t to_unit = unit_of(to, from);
  const std::int64_t count = std::min(size_of(from) / from_unit, size_of(to) / to_unit);
  const std::int64_t from_step = size_of(from) / from_unit / count;
  const std::int64_t to_step = size_of(to) / to_unit / count;
  const std::int64_t from_offset = std::max(mode.layout, 0) % from_step * from_unit;
  const std::int64_t to_offset = std::max(mode.layout, 0) % to_step * to_unit;
  const LaneMask lanes(&mask, static_cast<int>(kRegisterBytes / count), static_cast<int>(from_offset));

  const Dense chosen(from.element, count * from_unit);
  const Dense converted(to.element, count * to_unit);
  copy_elements(chosen.bytes(), 1, Dense(from).bytes() + from_offset, from_step, from_unit, count);
  const std::optional<bool> saturates =
      mode.saturates < 0 ? std::nullopt : std::optional(mode.saturates != 0);
  convert(chosen, converted, mode.rounding, saturation_of_casts(*running_core, saturates));

  const Dense result(to.element, size_of(to));
  if (to_step != 1) make_zero(result.bytes(), result.size());
  copy_elements(result.bytes() + to_offset, to_step, converted.bytes(), 1, to_unit, count);
  Origins origins = {};
  inherit(origins, from, lanes.extent());
  write_register(to, result, origins, lanes, mode.merges);
}

void number_lanes(const Vector& to, const Vector& start, bool descending) {
  const Dense result(to.element, size_of(to));
  const Dense offsets(to.element, size_of(to));
  const Dense first(start);
  with_number_type(to.element.type, [&](auto zero) {
    std::array<decltype(zero), kChunk> numbers;
    for (std::int64_t lane = 0; lane < result.count(); ++lane)
      numbers[lane] = descending ? result.count() - 1 - lane : lane;
    offsets.put(0, offsets.count(), numbers.data());
  });
  offsets.mark_all_defined();
  compute(Operation::add, result, {&first, &offsets});
  write_register(to, result.bytes(), {});
}

}  // namespace opvet::sim
