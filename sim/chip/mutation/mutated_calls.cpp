#include "chip/mutation/mutated_calls.h"

#include <algorithm>
#include <vector>

#include "chip/core.h"
#include "chip/lanes/numbers.h"

namespace opvet::sim::mutated {
namespace {

// `step` is one element and `block` one block, both in the unit of `length`.
template <typename Length>
void change_length(Planting& at, Length& length, std::int64_t step, std::int64_t block) {
  auto changed = static_cast<std::int64_t>(length);
  if (changed <= 0) return;
  const std::int64_t tail = changed % std::max<std::int64_t>(block, 1);
  if (at.makes(Change::longer)) changed += step;
  if (at.makes(Change::shorter)) changed -= step;
  if (tail != 0 && at.makes(Change::rounded_up)) changed += block - tail;
  if (tail != 0 && at.makes(Change::rounded_down)) changed -= tail;
  length = static_cast<Length>(changed);
}

void change_extent(Planting& at, Extent& extent, Element element) {
  if (extent.form == Extent::Form::count || extent.form == Extent::Form::first_lanes) {
    change_length(at, extent.low, 1, kBlock / element.bytes);
  } else if (!running_core->vector.mask_counts) {
    change_length(at, extent.repeats, 1, 1);
  }
}

bool has_lanes(const Extent& extent) {
  if (extent.form == Extent::Form::count) return extent.low != 0;
  return extent.repeats != 0 || running_core->vector.mask_counts;
}

template <typename Tensor>
void move_on(Planting& at, Change change, Tensor& tensor) {
  if (tensor.buffer != kNoBuffer && at.makes(change)) tensor.address += kBlock;
}

Address moved_on(Planting& at, Change change, Address address) {
  return static_cast<const volatile std::uint8_t*>(address) + (at.makes(change) ? kBlock : 0);
}

void change_scalar(Planting& at, Element element, std::uint64_t& bits) {
  if (element.type > Type::float64 || !at.makes(Change::constant)) return;
  std::uint64_t undefined = 0;
  const Values value(element, 1,
                     {reinterpret_cast<std::uint8_t*>(&bits), reinterpret_cast<std::uint8_t*>(&undefined)});
  if (!is_float(element.type)) return value.put(0, value.get<std::uint64_t>(0) + 1);
  const std::uint64_t before = bits;
  value.put(0, value.get<double>(0) + 1);
  // Adding one does nothing to an infinity or a huge number.
  if (bits == before) value.put(0, 1.0);
}

void change_scalar(Planting& at, Operand& operand) {
  if (operand.is_scalar && operand.tensor.buffer == kNoBuffer)
    change_scalar(at, operand.tensor.element, operand.scalar);
}

void change_scalar(Planting& at, Vector& operand) {
  if (operand.parts != 0 && operand.registers == nullptr) change_scalar(at, operand.element, operand.scalar);
}

// Returns whether the call is still made.
template <typename To, typename From>
bool change_copy(Planting& at, To& to, From& from, Bursts& bursts) {
  if (bursts.count == 0 || bursts.length == 0) return true;
  change_length(at, bursts.length, bursts.padded ? to.element.bytes : 1, bursts.padded ? kBlock : 1);
  move_on(at, Change::source_moved, from);
  move_on(at, Change::destination_moved, to);
  return !at.makes(Change::dropped);
}

bool change_vector_call(Planting& at, Extent& extent, Local& to, Operand& from) {
  if (!has_lanes(extent)) return true;
  change_extent(at, extent, from.tensor.element);
  if (!from.is_scalar) move_on(at, Change::source_moved, from.tensor);
  move_on(at, Change::destination_moved, to);
  return !at.makes(Change::dropped);
}

bool has_ordered_operands(Operation operation) {
  using enum Operation;
  return operation == subtract || operation == divide || operation == subtract_relu ||
         operation == exp_difference;
}

int significant_bits(Element element) {
  switch (element.type) {
    case Type::float16: return 11;
    case Type::bfloat16: return 8;
    case Type::float32: return 24;
    case Type::float64: return 53;
    default: return is_float(element.type) || is_packed(element.type) ? 4 : 8 * element.bytes;
  }
}

// Only where the conversion has something to round.
void change_rounding(Planting& at, Rounding& rounding, Element from, Element to) {
  const auto is_real = [](Element element) {
    return is_float(element.type) || element.type == Type::float4_e2m1 || element.type == Type::float4_e1m2;
  };
  const bool to_whole = is_real(from) && (!is_real(to) || from.type == to.type);
  const bool narrows = is_real(to) && significant_bits(to) < significant_bits(from);
  if ((!to_whole && !narrows) || !at.makes(Change::rounding)) return;
  rounding = rounding == Rounding::toward_zero || rounding == Rounding::down ? Rounding::nearest_even
                                                                             : Rounding::down;
}

// By Comparison: the opposite one, and the one that differs only between equal values.
constexpr std::array kOpposites = {Comparison::greater_equal, Comparison::less_equal, Comparison::not_equal,
                                   Comparison::greater,       Comparison::less,       Comparison::equal};
constexpr std::array kAcrossBoundary = {Comparison::less_equal, Comparison::greater_equal,
                                        Comparison::equal,      Comparison::less,
                                        Comparison::greater,    Comparison::not_equal};

bool has_any_lane(const Predicate& mask) {
  return std::ranges::any_of(mask.bits, [](std::uint64_t word) { return word != 0; });
}

}  // namespace

void copy(const Call& call, Local to, Global from, Bursts bursts, const Padding& padding) {
  Planting at(call.name);
  if (change_copy(at, to, from, bursts)) sim::copy(call, to, from, bursts, padding);
}

void copy(const Call& call, Global to, Local from, Bursts bursts) {
  Planting at(call.name);
  if (change_copy(at, to, from, bursts)) sim::copy(call, to, from, bursts);
}

void copy(const Call& call, Local to, Local from, Bursts bursts) {
  Planting at(call.name);
  if (change_copy(at, to, from, bursts)) sim::copy(call, to, from, bursts);
}

void copy_nd(const Call& call, Local to, Global from, const NdLoop* loops, int rank, bool pad_with_nearest,
             std::uint64_t constant) {
  Planting at(call.name);
  std::vector<NdLoop> changed(loops, loops + rank);
  change_length(at, changed.front().size, 1, kBlock / to.element.bytes);
  move_on(at, Change::source_moved, from);
  move_on(at, Change::destination_moved, to);
  if (!at.makes(Change::dropped))
    sim::copy_nd(call, to, from, changed.data(), rank, pad_with_nearest, constant);
}

void fill_global(const Call& call, Global to, std::int64_t count, std::uint64_t value) {
  Planting at(call.name);
  if (count == 0) return sim::fill_global(call, to, count, value);
  change_length(at, count, 1, kBlock / to.element.bytes);
  change_scalar(at, to.element, value);
  move_on(at, Change::destination_moved, to);
  if (!at.makes(Change::dropped)) sim::fill_global(call, to, count, value);
}

void elementwise(const Call& call, Operation operation, Extent extent, Operand to, Operand first,
                 Operand second, Operand third) {
  Planting at(call.name);
  for (Operand* source : {&first, &second, &third}) change_scalar(at, *source);
  if (has_ordered_operands(operation) && at.makes(Change::swapped)) std::swap(first, second);
  if (change_vector_call(at, extent, to.tensor, first))
    sim::elementwise(call, operation, extent, to, first, second, third);
}

void cast(const Call& call, Rounding rounding, Extent extent, Operand to, Operand from) {
  Planting at(call.name);
  change_rounding(at, rounding, from.tensor.element, to.tensor.element);
  if (change_vector_call(at, extent, to.tensor, from)) sim::cast(call, rounding, extent, to, from);
}

void compare(const Call& call, Comparison comparison, Extent extent, const Local* bits, Operand left,
             Operand right) {
  Planting at(call.name);
  if (at.makes(Change::negated)) comparison = kOpposites[static_cast<std::size_t>(comparison)];
  change_scalar(at, right);
  Local to = bits != nullptr ? *bits : Local();
  if (change_vector_call(at, extent, to, left))
    sim::compare(call, comparison, extent, bits != nullptr ? &to : nullptr, left, right);
}

void select(const Call& call, bool same_bits_each_repeat, Extent extent, Operand to, const Local* bits,
            Operand if_set, Operand if_clear) {
  Planting at(call.name);
  change_scalar(at, if_clear);
  if (at.makes(Change::swapped)) std::swap(if_set, if_clear);
  if (change_vector_call(at, extent, to.tensor, if_set))
    sim::select(call, same_bits_each_repeat, extent, to, bits, if_set, if_clear);
}

void reduce(const Call& call, const Reduction& reduction, Extent extent, Local to, Operand from) {
  Planting at(call.name);
  if (change_vector_call(at, extent, to, from)) sim::reduce(call, reduction, extent, to, from);
}

void apply_function(const Call& call, Function function, Scratch scratch, std::int64_t count, Local to,
                    Operand first, Operand second, Operand third) {
  Planting at(call.name);
  for (Operand* source : {&first, &second, &third}) change_scalar(at, *source);
  Extent extent = {Extent::Form::count, static_cast<std::uint64_t>(count)};
  if (change_vector_call(at, extent, to, first))
    sim::apply_function(call, function, scratch, static_cast<std::int64_t>(extent.low), to, first, second,
                        third);
}

// Only the last mask of a length changes with it.
void update_mask(Predicate& to, int width, std::uint32_t& left) {
  Planting at("UpdateMask");
  std::uint32_t changed = left;
  if (std::cmp_less_equal(left, kRegisterBytes / width)) change_length(at, changed, 1, kBlock / width);
  sim::update_mask(to, width, left);
  make_mask(to, width, changed);
}

void compute_lanes(const char* name, Operation operation, const Predicate* mask, bool merges,
                   const Vector& to, Vector a, Vector b, Vector c) {
  Planting at(name);
  // With no lane on, as in a tail of no elements, a case says nothing about this call.
  if (mask != nullptr && !has_any_lane(*mask))
    return sim::compute_lanes(name, operation, mask, merges, to, a, b, c);
  for (Vector* source : {&a, &b, &c}) change_scalar(at, *source);
  if (has_ordered_operands(operation) && at.makes(Change::swapped)) std::swap(a, b);
  if (!at.makes(Change::dropped)) sim::compute_lanes(name, operation, mask, merges, to, a, b, c);
}

void compare_lanes(const char* name, Comparison comparison, const Predicate& mask, Predicate& to,
                   const Vector& a, Vector b) {
  Planting at(name);
  const auto index = static_cast<std::size_t>(comparison);
  if (kAcrossBoundary[index] != comparison) {
    Predicate ties;
    sim::compare_lanes(name, Comparison::equal, mask, ties, a, b);
    if (has_any_lane(ties) && at.makes(Change::boundary)) comparison = kAcrossBoundary[index];
  }
  if (at.makes(Change::negated)) comparison = kOpposites[index];
  change_scalar(at, b);
  sim::compare_lanes(name, comparison, mask, to, a, b);
}

void cast_lanes(const char* name, CastMode mode, const Predicate& mask, const Vector& to,
                const Vector& from) {
  Planting at(name);
  if (!has_any_lane(mask)) return sim::cast_lanes(name, mode, mask, to, from);
  change_rounding(at, mode.rounding, from.element, to.element);
  if (!at.makes(Change::dropped)) sim::cast_lanes(name, mode, mask, to, from);
}

void load_lanes(const char* name, unsigned distribution, Address from, const Vector& to,
                const Vector& second) {
  Planting at(name);
  from = moved_on(at, Change::source_moved, from);
  if (!at.makes(Change::dropped)) sim::load_lanes(name, distribution, from, to, second);
}

void store_lanes(const char* name, unsigned distribution, Address to, const Predicate& mask,
                 const Vector& from, const Vector& second) {
  Planting at(name);
  if (!has_any_lane(mask)) return sim::store_lanes(name, distribution, to, mask, from, second);
  to = moved_on(at, Change::destination_moved, to);
  if (!at.makes(Change::dropped)) sim::store_lanes(name, distribution, to, mask, from, second);
}

void select_lanes(const Predicate& mask, const Vector& to, const Vector& if_set, const Vector& if_clear) {
  Planting at("Select");
  const bool swaps = at.makes(Change::swapped);
  sim::select_lanes(mask, to, swaps ? if_clear : if_set, swaps ? if_set : if_clear);
}

}  // namespace opvet::sim::mutated
