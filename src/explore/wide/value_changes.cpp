#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "explore/family.h"
#include "explore/wide/changes.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

constexpr std::array kPlainReals = {0.0, 0.0, 1.0, 1.0, 2.0, 3.0, 0.5, 0.3, 7.0};

DataSpec between(long double low, long double high) { return {.stated = true, .low = low, .high = high}; }

// Anywhere from the least subnormal number to the greatest, and often near an end.
long double any_magnitude(const DTypeInfo& type, Random& random) {
  const int least = type.min_exponent - type.precision + 1;
  const int most = std::ilogb(type.highest) - 1;
  const std::int64_t span = random.chance(0.5) ? type.precision : most - least;
  return std::ldexp(1.0L, least + static_cast<int>(random.below(std::max<std::int64_t>(span, 1))));
}

DataSpec other_real_range(const TensorSpec& spec, const ChangeSources& sources) {
  Random& random = sources.random;
  const DTypeInfo& type = info(real_part(spec.dtype));
  std::vector<long double> specials = {0, type.highest, type.lowest, any_magnitude(type, random)};
  if (type.has_infinity) specials.insert(specials.end(), {INFINITY, -INFINITY});
  if (type.has_nan) specials.push_back(NAN);
  const std::int64_t way = random.below(element_count(spec.shape) == 1 ? 12 : 5);
  if (way == 0) {
    const long double magnitude = any_magnitude(type, random);
    return between(random.chance(0.5) ? -magnitude : 0, magnitude);
  }
  if (way == 1) {
    const long double bound = std::min<long double>(std::exp2(random.below(24)), type.highest);
    return between(random.chance(0.7) ? -bound : 0, bound);
  }
  if (way == 2) {
    DataSpec data = between(spec.data.low, spec.data.high);
    data.extras = specials;
    for (int more = 0; more < 8; ++more) data.extras.push_back(drawn_real(sources));
    return data;
  }
  const long double constant = way == 3 ? random.pick(specials) : drawn_real(sources);
  return between(constant, constant);
}

DataSpec other_integer_range(const Case& c, const TensorSpec& spec, const ChangeSources& sources) {
  Random& random = sources.random;
  const DTypeInfo& type = info(spec.dtype);
  const auto within = [&](long double low, long double high) {
    return between(std::clamp(low, type.lowest, type.highest), std::clamp(high, type.lowest, type.highest));
  };
  const Shape& shape = random.pick(c.tensors).shape;
  const std::int64_t way = random.below(6);
  if (way < 2 && !shape.empty()) return within(-way, std::max<std::int64_t>(random.pick(shape) - 1, 0));
  if (way == 2) return random.chance(0.5) ? within(type.lowest, type.highest) : within(-3, 3);
  if (way == 3 && !sources.open_comparisons.empty()) {
    const ComparedValues& met = random.pick(sources.open_comparisons);
    const std::int64_t compared = random.chance(0.5) ? met.left : met.right;
    return within(compared - random.below(2), compared + random.below(2));
  }
  const std::int64_t constant = random.below(4) - 1;
  return within(constant, constant);
}

}  // namespace

double drawn_real(const ChangeSources& sources) {
  Random& random = sources.random;
  const std::vector<double>& reals = sources.vocabulary.reals;
  const double real = reals.empty() || random.chance(0.35) ? random.pick(kPlainReals) : random.pick(reals);
  return real != 0 && random.chance(0.45) ? -real : real;
}

bool change_values(Variant& variant, const ChangeSources& sources) {
  Case& c = variant.c;
  std::vector<std::size_t> inputs = free_inputs(c);
  std::erase_if(inputs, [&](std::size_t input) { return has_given_values(c, input); });
  if (inputs.empty()) return false;
  const auto guess_of = [&](std::size_t input) {
    return fmt::format("the values of '{}'", c.slots[c.tensors[input].slot].name);
  };
  // A kernel mostly asks about its scalars, and one that has asked for a value may ask for others.
  std::vector<std::size_t> lots;
  for (const std::size_t input : inputs) {
    const std::size_t weight = element_count(c.tensors[input].shape) == 1 ? 3 : 1;
    lots.insert(lots.end(), weight * (variant.guesses.contains(guess_of(input)) ? 6 : 1), input);
  }
  const std::size_t chosen = sources.random.pick(lots);
  const bool takes_more = sources.random.chance(0.2);
  for (const std::size_t input : inputs) {
    if (input != chosen && !(takes_more && sources.random.chance(0.6))) continue;
    TensorSpec& spec = c.tensors[input];
    spec.data =
        is_integral(spec.dtype) ? other_integer_range(c, spec, sources) : other_real_range(spec, sources);
    variant.guesses.insert(guess_of(input));
  }
  return true;
}

}  // namespace opvet
