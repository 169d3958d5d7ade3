// Register calls that combine or count lanes.

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "chip/mutation/planting.h"
#include "chip/registers/operands.h"
#include "chip/registers/origins.h"

namespace opvet::sim {
namespace {

// What a lane that is off counts as.
template <typename Number>
Number neutral_of(Combine how, Element element) {
  if (how == Combine::sum) return 0;
  if constexpr (std::is_floating_point_v<Number>) {
    return (how == Combine::maximum ? -1 : 1) * std::numeric_limits<Number>::infinity();
  } else {
    const bool is_signed = is_signed_integer(element.type);
    const std::uint64_t largest = ~std::uint64_t{0} >> (64 - 8 * element.bytes + is_signed);
    return how == Combine::minimum ? largest : is_signed ? ~largest : 0;
  }
}

template <typename Number>
bool beats(Combine how, Number challenger, Number best) {
  if constexpr (std::is_floating_point_v<Number>) {
    if (std::isnan(best) || std::isnan(challenger)) return !std::isnan(best);
    if (challenger == best)
      return std::signbit(challenger) != std::signbit(best) &&
             std::signbit(best) == (how == Combine::maximum);
  }
  return how == Combine::maximum ? challenger > best : challenger < best;
}

// Adds neighbours until each group is one number, rounding every sum to the type of `scratch`.
template <typename Number>
void sum_by_tree(Number* numbers, std::int64_t count, std::int64_t groups, const Values& scratch) {
  using Sum = std::conditional_t<std::is_floating_point_v<Number>, double, std::uint64_t>;
  for (count /= 2; count >= groups; count /= 2) {
    for (std::int64_t at = 0; at < count; ++at)
      numbers[at] = static_cast<Sum>(numbers[2 * at]) + numbers[2 * at + 1];
    if constexpr (std::is_floating_point_v<Number>) {
      scratch.put(0, count, numbers);
      scratch.get(0, count, numbers);
    }
  }
}

template <typename Number>
void reduce_groups(Combine how, std::int64_t groups, const LaneMask& lanes, const Values& source,
                   const Values& result) {
  const std::int64_t size = source.count() / groups;
  std::array<Number, kChunk> numbers;
  source.get(0, source.count(), numbers.data());
  lanes.each_run(false, [&](Range run) {
    std::fill_n(&numbers[run.begin], run.size(), neutral_of<Number>(how, source.element()));
  });
  if (how == Combine::sum) {
    sum_by_tree(numbers.data(), source.count(), groups, Dense(source.element(), source.size()));
    return result.put(0, groups, numbers.data());
  }
  for (std::int64_t group = 0; group < groups; ++group) {
    std::int64_t best = group * size;
    for (std::int64_t lane = best + 1; lane < (group + 1) * size; ++lane) {
      if (lanes.has(lane) && (!lanes.has(best) || beats(how, numbers[lane], numbers[best]))) best = lane;
    }
    result.put(group, numbers[best]);
    if (groups == 1) result.as(unsigned_element(result.element().bytes)).put(1, best);
  }
}

}  // namespace

void reduce_lanes(const char* name, Combine how, int group, const Predicate& mask, const Vector& to,
                  const Vector& from) {
  if (is_planted(name, Change::dropped)) return;
  const Type type = from.element.type;
  if (type > Type::float64 || is_float(type) != is_float(to.element.type)) {
    enter_within(name).reporter.stop(Kind::status, "{} does not take {}", sim::name(type));
  }
  const LaneMask lanes(&mask, stride_of(from));
  const Dense source(from);
  const Dense result(to.element, size_of(to));
  const std::int64_t groups = std::max<std::int64_t>(source.size() / group, 1);
  make_zero(result.bytes(), result.size());
  with_number_type(type,
                   [&](auto zero) { reduce_groups<decltype(zero)>(how, groups, lanes, source, result); });
  const bool is_tainted = source.any_undefined() || lanes.any_unsure();
  for (std::int64_t lane = 0; is_tainted && lane < source.count(); ++lane) {
    if (!lanes.has(lane) || !(source.is_undefined(lane) || lanes.is_unsure(lane))) continue;
    result.mark_undefined(lane * groups / source.count());
    if (groups == 1 && how != Combine::sum) result.mark_undefined(1);
  }
  Origins origins = {};
  absorb(origins, from, lanes.extent());
  write_register(to, result.bytes(), origins);
}

void count_values(bool cumulative, int first_bin, const Predicate& mask, const Vector& counts,
                  const Vector& from) {
  const LaneMask lanes(&mask, 1);
  const Register& source = *from.registers;
  std::array<std::uint64_t, 256> found = {};
  bool is_unknown = lanes.any_unsure();
  lanes.each_run(true, [&](Range run) {
    for (std::int64_t lane = run.begin; lane < run.end; ++lane) ++found[source.data[lane]];
    is_unknown |= any_set(source.undefined + run.begin, run.size());
  });
  if (cumulative) std::partial_sum(found.begin(), found.end(), found.begin());
  const Dense before(counts);
  const Dense added(counts.element, kRegisterBytes);
  const Dense result(counts.element, kRegisterBytes);
  added.put(0, added.count(), &found[first_bin]);
  is_unknown ? added.bytes().make_undefined(kRegisterBytes) : added.mark_all_defined();
  compute(Operation::add, result, {&before, &added});
  Origins origins = {};
  inherit(origins, counts);
  absorb(origins, from, lanes.extent());
  write_register(counts, result.bytes(), origins);
}

void count_enabled_lanes(const Predicate& mask, const Vector& to) {
  const LaneMask lanes(&mask, stride_of(to));
  const Dense result(to.element, size_of(to));
  result.mark_all_defined();
  std::int64_t enabled = 0;
  bool is_unknown = false;
  for (std::int64_t lane = 0; lane < result.count(); ++lane) {
    result.put(lane, enabled);
    if (is_unknown) result.mark_undefined(lane);
    enabled += lanes.has(lane);
    is_unknown |= lanes.is_unsure(lane);
  }
  write_register(to, result.bytes(), {});
}

}  // namespace opvet::sim
