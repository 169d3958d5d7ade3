#include "cases/json/whitebox_data.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "base/text.h"

namespace opvet::whitebox {
namespace {

using Interval = std::pair<long double, long double>;  // Without its upper end.

DataSpec uniform(Interval interval) {
  return {.kind = DataSpec::Kind::uniform, .stated = true, .low = interval.first, .high = interval.second};
}

DataSpec constant(long double value) { return uniform({value, value}); }

DataSpec unconstrained(DType dtype) {
  DataSpec data = is_integral(dtype) ? uniform({-10, 11}) : DataSpec{.kind = DataSpec::Kind::normal};
  data.stated = false;
  return data;
}

DataSpec without_zero(DType dtype) {
  if (info(dtype).lowest >= 0) return uniform({1, 11});
  const double deviation = is_integral(dtype) ? 5 : 1;
  return {.kind = DataSpec::Kind::normal,
          .stated = true,
          .deviation = {deviation, deviation},
          .least_magnitude = is_integral(dtype) ? 1 : 0.1};
}

DataSpec ordinary(const Domain& domain, DType dtype) {
  const bool integral = is_integral(dtype);
  switch (domain.kind) {
    case Domain::Kind::positive: return uniform(integral ? Interval(1, 11) : Interval(0.01, 10.01));
    case Domain::Kind::non_negative: return uniform({0, 10});
    case Domain::Kind::non_zero: return without_zero(dtype);
    case Domain::Kind::any: return unconstrained(dtype);
    case Domain::Kind::range: break;
  }
  // An open end lies at 10, or 10 beyond an end that is past that.
  const double low = domain.min.value_or(domain.max.value_or(0) > -10 ? -10 : domain.max.value_or(0) - 10);
  return uniform({low, domain.max.value_or(low < 10 ? 10 : low + 10)});
}

long double extreme_of(DType dtype) {
  if (is_integral(dtype)) return info(dtype).highest;
  return std::min<long double>(info(dtype).highest, dtype == DType::bfloat16 ? 3.3895e38 : 3.4e38);
}

// negative, tiny_pos and near_zero, which a `range` domain narrows.
DataSpec narrow(std::string_view range, const Domain& domain, DType dtype) {
  const bool integral = is_integral(dtype);
  const bool bounded = domain.kind == Domain::Kind::range;
  Interval own = {bounded ? -INFINITY : -10, 0};
  if (range == "near_zero") own = integral ? Interval(-1, 2) : Interval(-0.01, 0.01);
  if (range == "tiny_pos")
    own = integral ? Interval(1, 2) : bounded ? Interval(1e-7, 1e-5) : Interval(1e-6, 1e-6);
  if (!bounded) return uniform(own);
  DataSpec whole = ordinary(domain, dtype);
  const Interval both = {std::max(own.first, whole.low), std::min(own.second, whole.high)};
  return both.first < both.second ? uniform(both) : whole;
}

}  // namespace

bool Domain::allows(std::string_view data_range) const {
  const auto is = [data_range](auto... words) { return ((data_range == words) || ...); };
  switch (kind) {
    case Kind::positive: return !is("zero", "negative", "near_zero", "with_nan");
    case Kind::non_negative: return !is("negative", "near_zero", "with_nan");
    case Kind::non_zero: return !is("zero", "near_zero", "with_nan");
    case Kind::any: return true;
    case Kind::range: break;
  }
  const double low = min.value_or(-INFINITY);
  const double high = max.value_or(INFINITY);
  if (is("negative")) return low < 0;
  if (is("zero")) return low <= 0 && high >= 0;
  if (is("tiny_pos")) return high >= 1e-7;
  if (is("all_ones")) return low <= 1 && high >= 1;
  return !is("extreme", "with_inf", "with_nan");
}

Domain parse_domain(const Value& written) {
  if (written.is_none()) return {};
  const std::vector<std::string> words = {"positive", "non_negative", "non_zero", "range"};
  const std::string& word = written.at("type").as_text();
  const auto found = std::find(words.begin(), words.end(), word);
  if (found == words.end())
    throw Error("unknown type '{}'{}", excerpt(word), suggestion(excerpt(word), words));
  const auto end = [&written](std::string_view key) -> std::optional<double> {
    const Value& bound = written.get(key);
    if (bound.is_none() || std::isinf(bound.as_number())) return std::nullopt;
    return static_cast<double>(bound.as_number());
  };
  const Domain domain{static_cast<Domain::Kind>(found - words.begin()), end("min"), end("max")};
  if (!(domain.min.value_or(-INFINITY) <= domain.max.value_or(INFINITY))) throw Error("min is above max");
  return domain;
}

DataSpec data_for(std::string_view range, const Domain& domain, DType dtype) {
  if (range == "normal") return ordinary(domain, dtype);
  if (range == "zero") return constant(0);
  if (range == "all_ones") return constant(1);
  if (range == "extreme") return constant(extreme_of(dtype));
  if (range == "negative" || range == "tiny_pos" || range == "near_zero") return narrow(range, domain, dtype);
  if (range != "with_inf" && range != "with_nan") {
    const std::vector<std::string> words(kRanges.begin(), kRanges.end());
    throw Error("unknown data range '{}'{}", excerpt(range), suggestion(excerpt(range), words));
  }
  DataSpec data = unconstrained(dtype);
  if (is_integral(dtype) && range == "with_nan") return data;
  if (range == "with_inf") data.first_element = INFINITY;
  if (range == "with_nan") data.first_element = NAN;
  return data;
}

}  // namespace opvet::whitebox
