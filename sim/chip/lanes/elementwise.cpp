// The rules of the lane-by-lane calls. arithmetic.cpp has their formulas.

#include "chip/lanes/conversion.h"
#include "chip/lanes/lanes.h"
#include "chip/mutation/mutated_calls.h"

namespace opvet::sim {
namespace {

void check_type(Core& core, Operation operation, Type type) {
  if (type == Type::other && operation != Operation::copy) require_number(core, type);
  const bool is_on_bits =
      operation == Operation::bit_and || operation == Operation::bit_or || operation == Operation::bit_not;
  if (!is_defined_for(operation, type) || (is_on_bits && is_float(type) && !core.is_950())) {
    core.reporter.stop(Kind::status, "{} does not take {}", name(type));
  }
  if (!is_documented_on_910b(operation, type)) require_on_910b(core, type, {});
}

// These may carry a result from one repeat to the next in their last source.
bool accumulates(Operation operation) {
  using enum Operation;
  return operation == add || operation == subtract || operation == multiply || operation == maximum ||
         operation == minimum || operation == multiply_add;
}

bool are_same_lanes(const Operand& left, const Operand& right) {
  return !left.is_scalar && !right.is_scalar && left.tensor.address == right.tensor.address &&
         left.block_stride == right.block_stride && left.repeat_stride == right.repeat_stride;
}

void run(Core& core, Operation operation, const Lanes& lanes, const Operand& to,
         const std::array<const Operand*, 3>& given) {
  check_type(core, operation, given[0]->tensor.element.type);
  const std::vector<const Operand*> sources(given.begin(), given.begin() + source_count(operation));
  const bool may_accumulate =
      accumulates(operation) && (to.repeat_stride == 0 || sources.back()->repeat_stride == 0);
  // Kernels clear a buffer by taking it from itself. That fails for floats, which may be NaN.
  const bool clears = operation == Operation::subtract && to.tensor.element.type <= Type::uint64 &&
                      are_same_lanes(*given[0], *given[1]);
  const auto formula = [&](const Lanes&, const std::vector<Values>& values) {
    Sources operands = {};
    for (std::size_t at = 0; at < values.size(); ++at) operands[at] = &values[at];
    Values result(to.tensor.element, values[0].count());
    compute(operation, result, operands, saturation_of_arithmetic(core));
    if (clears) result.mark_all_defined();
    return result;
  };
  transform(core, lanes, to, sources, formula, may_accumulate ? sources.back() : nullptr);
}

}  // namespace

void elementwise(const Call& call, Operation operation, const Extent& extent, const Operand& to,
                 const Operand& first, const Operand& second, const Operand& third) {
  if (on_cube_core()) return;
  if (Mutator::current != nullptr)
    return mutated::elementwise(call, operation, extent, to, first, second, third);
  Core& core = enter(call);
  const Element element = to.tensor.element;
  const bool shifts = operation == Operation::shift_left || operation == Operation::shift_right ||
                      operation == Operation::shift_right_rounding;
  if (shifts && second.is_scalar && !core.is_950() && second.scalar > 8U * element.bytes) {
    core.reporter.report(Kind::status, "{} is given a shift that is not from 0 to {}", 8 * element.bytes);
  }
  const std::int64_t width = std::max(element.bytes, first.tensor.element.bytes);
  const bool is_copy = operation == Operation::copy && !first.is_scalar;
  const Lanes lanes = is_copy ? issue_copy(core, extent, width) : issue_vector(core, extent, width);
  run(core, operation, lanes, to, {&first, &second, &third});
}

void multiply_long(const Call& call, const Extent& extent, const Local& low, const Local& high,
                   const Local& left, const Local& right) {
  if (on_cube_core()) return;
  Core& core = enter(call);
  check_type(core, Operation::multiply_high, low.element.type);
  const Lanes lanes = issue_vector(core, extent, low.element.bytes);
  const Values a = load(core, {left}, lanes);
  const Values b = load(core, {right}, lanes);
  store(core, {low}, lanes, compute(Operation::multiply, low.element, {&a, &b}));
  store(core, {high}, lanes, compute(Operation::multiply_high, low.element, {&a, &b}));
}

void elementwise_cast(const Call& call, Operation operation, Rounding rounding, const Extent& extent,
                      const Operand& to, const Operand& first, const Operand& second) {
  if (on_cube_core()) return;
  Core& core = enter(call);
  const Element element = first.tensor.element;
  check_type(core, operation, element.type);
  require_number(core, to.tensor.element.type);
  const Lanes lanes = issue_vector(core, extent, std::max(element.bytes, to.tensor.element.bytes));
  transform(core, lanes, to, {&first, &second}, [&](const Lanes&, const std::vector<Values>& values) {
    Values result(to.tensor.element, values[0].count());
    convert(compute(operation, element, {values.data(), &values[1]}), result, rounding,
            saturation_of_casts(core));
    return result;
  });
}

}  // namespace opvet::sim
