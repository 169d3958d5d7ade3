#include "cases/json/atk_range.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "cases/literal/arithmetic.h"
#include "cases/literal/literal.h"
#include "cases/ttk/tensors.h"
#include "tensor/convert.h"

namespace opvet::atk {
namespace {

// The value of the dtype that is just beyond an open end. `direction` is 1 or -1.
long double just_inside(long double end, int direction, DType dtype) {
  if (std::isinf(end)) return end > 0 ? info(dtype).highest : info(dtype).lowest;
  if (is_integral(dtype)) return direction > 0 ? std::floor(end) + 1 : std::ceil(end) - 1;
  // A subnormal would be flushed to the zero that the interval leaves out.
  if (end == 0) return std::ldexp(direction, info(dtype).min_exponent);
  const double rounded = round_to(dtype, static_cast<double>(end));
  return (rounded - end) * direction > 0 ? rounded : rounded + direction * ulp(dtype, rounded);
}

// Text such as "(0, 1]", as the closed interval of the same values. Any other range stays as it is.
Value closed_range(const Value& range, DType dtype) {
  if (range.kind() != Value::Kind::text) return range;
  const std::string_view text = trim(range.as_text());
  if (text.find_first_of("([") != 0 || text.find(',') == std::string_view::npos) return range;
  if (!text.ends_with(')') && !text.ends_with(']'))
    throw Error("{} is not closed by a bracket", range.brief());
  Value listed = parse_literal(fmt::format("[{}]", text.substr(1, text.size() - 2)));
  if (listed.items().size() != 2) return listed;
  long double low = number_in(listed.items()[0]).as_number();
  long double high = number_in(listed.items()[1]).as_number();
  if (text.starts_with('(')) low = just_inside(low, 1, real_part(dtype));
  if (text.ends_with(')')) high = just_inside(high, -1, real_part(dtype));
  if (!(low <= high)) throw Error("no {} lies in {}", name(dtype), range.brief());
  return Value::sequence(Value::Kind::list, {ttk::bound_value(low), ttk::bound_value(high)});
}

// In rising order.
std::vector<long double> numbers_in(const Value& range) {
  std::vector<long double> numbers;
  for (const Value& item : range.is_sequence() ? range.items() : std::vector{range})
    numbers.push_back(number_in(item).as_number());
  if (numbers.empty()) throw Error("expected a value or [low, high], found {}", range.brief());
  if (std::ranges::none_of(numbers, [](long double number) { return std::isnan(number); }))
    std::ranges::sort(numbers);
  return numbers;
}

std::pair<double, double> ends_of(const Value& range) {
  const std::vector<long double> numbers = numbers_in(closed_range(range, DType::float64));
  return {numbers.front(), numbers.back()};
}

Value drawn_number(const Value& range, bool integral, double lot) {
  if (!range.is_sequence()) return number_in(range);
  const std::vector<long double> numbers = numbers_in(range);
  if (numbers.size() != 2)
    return number_in(range.items()[static_cast<std::size_t>(lot * static_cast<double>(numbers.size()))]);
  const long double low = numbers[0];
  const long double high = numbers[1];
  const long double drawn = integral
                                ? std::floor(std::ceil(low) + (std::floor(high) - std::ceil(low) + 1) * lot)
                                : low + (high - low) * lot;
  if (!std::isfinite(drawn)) throw Error("no value can be drawn from {}", range.brief());
  return integral ? ttk::bound_value(drawn) : Value::real(static_cast<double>(drawn));
}

}  // namespace

Value number_in(const Value& value) {
  if (value.kind() != Value::Kind::text) return value;
  try {
    if (Value number = parse_literal(value.as_text(), MinusZero::real); number.is_number()) return number;
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the message below fits both.
  }
  throw Error("{} is not a number", value.brief());
}

DataSpec data_in(const Value& range, DType dtype) {
  if (range.kind() == Value::Kind::dict) {
    if (range.at("name") != Value::text("nd"))
      throw Error("unknown distribution {}", range.at("name").brief());
    return {.kind = DataSpec::Kind::normal,
            .mean = ends_of(range.at("mean")),
            .deviation = ends_of(range.at("std"))};
  }
  const std::vector<long double> numbers = numbers_in(closed_range(range, dtype));
  DataSpec data{.stated = true, .low = numbers.front(), .high = numbers.back()};
  if (numbers.size() > 2) {
    data.extras.assign(numbers.begin() + 1, numbers.end() - 1);
  } else if (!is_integral(dtype) && std::isfinite(data.high - data.low) && data.low != data.high) {
    data.kind = DataSpec::Kind::uniform;
  }
  return data;
}

Value drawn_value(const Value& range, DType dtype, double lot) {
  const Value number = drawn_number(closed_range(range, dtype), is_integral(dtype), lot);
  if (dtype == DType::boolean) return apply_conversion("bool", {number});
  if (!is_integral(dtype)) return apply_conversion("float", {number});
  if (std::isnan(number.as_number())) return Value::integer(0);
  if (std::isinf(number.as_number())) return ttk::bound_value(just_inside(number.as_number(), 1, dtype));
  return apply_conversion("int", {number});
}

}  // namespace opvet::atk
