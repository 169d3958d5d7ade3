#include "judge/auto/sums.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <optional>
#include <span>

#include "judge/auto/pooling.h"
#include "judge/measure/pairs.h"
#include "judge/rerun.h"

namespace opvet {
namespace {

// Shorter sums cannot stray past what every output is allowed anyway.
constexpr std::int64_t kShortSum = 32;
// About how many values are tried along each axis.
constexpr std::int64_t kEffort = 1 << 20;

// Veltkamp's split rounds a double to fewer bits.
class Rounder {
 public:
  explicit Rounder(int precision) : splitter_(precision >= 53 ? 0 : std::ldexp(1.0, 53 - precision) + 1) {}
  double operator()(double value) const {
    const double spread = value * splitter_;
    return splitter_ == 0 ? value : spread - (spread - value);
  }

 private:
  double splitter_;
};

// `term(i)` gives the terms of one sum.
template <class Term>
double running_drift(std::int64_t length, int precision, const Term& term) {
  const Rounder rounded(precision);
  double sum = 0;
  double lost = 0;
  double magnitudes = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    const double value = rounded(term(i));
    if (!std::isfinite(value)) continue;
    const double next = rounded(sum + value);
    lost += (next - sum) - value;
    sum = next;
    magnitudes += std::abs(value);
  }
  const double drift = std::ldexp(std::abs(lost) / magnitudes, precision);
  return std::isfinite(drift) ? drift : 0;
}

// The operator's real terms are unknown, so three functions of the values stand in for them.
double stand_in_drift(const double* values, std::int64_t length, std::int64_t stride, int precision) {
  double largest = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    if (std::isfinite(values[i * stride])) largest = std::max(largest, std::abs(values[i * stride]));
  }
  const double scale = largest > 1e-300 ? std::ldexp(1.0, -std::ilogb(largest)) : 1;
  const auto value = [&](std::int64_t i) { return values[i * stride] * scale; };
  return std::max(
      {running_drift(length, precision, value),
       running_drift(length, precision, [&](std::int64_t i) { return 0.9 * value(i) * value(i); }),
       running_drift(length, precision, [&](std::int64_t i) { return 0.7 * std::abs(value(i)) + 0.1; })});
}

// Vector lanes take every other value, so alternating signs count as well.
double line_wander(const double* values, std::int64_t length, std::int64_t stride) {
  const auto value = [&](std::int64_t i) {
    return std::isfinite(values[i * stride]) ? values[i * stride] : 0;
  };
  double total = 0;
  double magnitudes = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    total += value(i);
    magnitudes += std::abs(value(i));
  }
  const double mean = total / static_cast<double>(length);
  std::array<double, 2> lanes{};
  double furthest = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    lanes[i % 2] += value(i) - mean;
    furthest = std::max(furthest, std::abs(lanes[0]) + std::abs(lanes[1]));
  }
  return furthest < magnitudes ? furthest / magnitudes : magnitudes > 0 ? 1 : 0;
}

struct LineShape {
  std::int64_t length;
  std::int64_t stride;
};

std::vector<LineShape> line_shapes(const Tensor& input, std::int64_t terms) {
  const Shape shape = parts_of(input).shape;
  const Shape strides = row_major_strides(shape);
  std::vector<LineShape> lines;
  lines.reserve(shape.size() + 1);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) lines.push_back({shape[axis], strides[axis]});
  // A sum over several axes.
  if (!shape.empty() && terms > shape.back()) lines.push_back({std::min(terms, element_count(shape)), 1});
  std::erase_if(lines, [](const LineShape& line) { return line.length < kShortSum; });
  return lines;
}

// An output whose terms are known: values[at] times factors[at], along each line.
struct PlainSum {
  std::span<const double> values;
  std::span<const double> factors;  // They repeat when there are fewer.
  bool absolute = false;
  LineShape line{};

  double term(std::int64_t first, std::int64_t i) const {
    const std::size_t at = first + i * line.stride;
    const double factor = factors[at < factors.size() ? at : at % factors.size()];
    return absolute ? std::abs(values[at]) : values[at] * factor;
  }
  template <class Visit>
  void each_line(const Visit& visit) const {
    for_each_line(std::ssize(values), line.length, line.stride, 1 + std::ssize(values) / kEffort / 4, visit);
  }
  bool gives(const std::vector<double>& sums, double tolerance) const {
    bool same = true;
    each_line([&](std::int64_t first) {
      double sum = 0;
      double magnitudes = 0;
      for (std::int64_t i = 0; same && i < line.length; ++i) {
        sum += term(first, i);
        magnitudes += std::abs(term(first, i));
      }
      const std::int64_t number = first / (line.stride * line.length) * line.stride + first % line.stride;
      same = same && std::abs(sum - sums[number]) <= tolerance * std::abs(sum) + 1e-12 * magnitudes;
    });
    return same;
  }
};

// The values of the floating inputs, and the plain sum of them that an output is, if any.
class Summands {
 public:
  explicit Summands(const Tensors& inputs) {
    for (const Tensor& input : inputs) {
      if (holds_floats(input)) held.emplace_back(input, values_of(input));
    }
  }

  std::optional<PlainSum> plain_sum(const Tensor& expected, std::int64_t terms) const {
    static constexpr double kOne = 1;
    if (is_complex(expected.dtype)) return std::nullopt;
    const double tolerance = std::max(1e-9, 8 * Grid(expected.dtype).roundoff());
    for (const auto& [input, values] : held) {
      for (const LineShape& line : line_shapes(input, terms)) {
        if (line.length * expected.elements() != std::ssize(values)) continue;
        std::vector<PlainSum> guesses = {{values, {&kOne, 1}, false, line}, {values, {&kOne, 1}, true, line}};
        for (const auto& [other, factors] : held) {
          if (factors.size() == values.size() || (line.stride == 1 && std::ssize(factors) == line.length))
            guesses.push_back({values, factors, false, line});
        }
        const std::vector<double> sums = values_of(expected);
        const auto found = std::ranges::find_if(
            guesses, [&](const PlainSum& guess) { return guess.gives(sums, tolerance); });
        if (found != guesses.end()) return *found;
      }
    }
    return std::nullopt;
  }

  std::vector<std::pair<Tensor, std::vector<double>>> held;
};

// Whether the magnitudes add up to at most 2^precision of the finest step among the terms.
template <class Term>
bool fits_precision(std::int64_t length, double repeats, int precision, const Term& term) {
  double magnitudes = 0;
  double step = INFINITY;
  for (std::int64_t i = 0; i < length; ++i) {
    const double size = std::abs(term(i));
    if (!std::isfinite(size)) return false;
    magnitudes += size;
    if (size == 0 || (size >= step && size / step == std::floor(size / step))) continue;
    const int zeros = std::countr_zero(std::bit_cast<std::uint64_t>(size) | 1ULL << 52);
    step = std::min(step, std::ldexp(1.0, std::ilogb(size) - 52 + zeros));
  }
  return magnitudes * repeats <= std::ldexp(step, precision);
}

}  // namespace

SumHabits sum_habits(const Tensors& inputs, const Tensor& expected, std::int64_t terms, DType accumulator) {
  SumHabits habits;
  if (terms < kShortSum) return habits;
  const int precision = info(accumulator).precision;
  const Summands summands(inputs);
  const std::optional<PlainSum> plain = summands.plain_sum(expected, terms);
  if (plain) {
    plain->each_line([&](std::int64_t first) {
      const auto term = [&](std::int64_t i) { return plain->term(first, i); };
      habits.drift = std::max(habits.drift, running_drift(plain->line.length, precision, term));
    });
  }
  for (const auto& [input, values] : summands.held) {
    const auto total = std::ssize(values);
    for (const LineShape& line : line_shapes(input, terms)) {
      const std::int64_t summed = std::min(line.length, 2 * terms);
      for_each_line(total, line.length, line.stride, 1 + total / kEffort, [&](std::int64_t first) {
        if (!plain)
          habits.drift =
              std::max(habits.drift, stand_in_drift(&values[first], summed, line.stride, precision));
        if (4 * summed >= terms)
          habits.wander = std::max(habits.wander, line_wander(&values[first], summed, line.stride));
      });
    }
  }
  return habits;
}

bool sums_are_exact(const Tensors& inputs, const Tensor& expected, std::int64_t terms, DType accumulator) {
  const int precision = info(accumulator).precision;
  // The first few values rule out nearly every case.
  const auto may_fit = [&](const Tensor& input) {
    if (!holds_floats(input)) return true;
    std::array<double, kShortSum> values{};
    const std::int64_t count = std::min(kShortSum, input.elements());
    read_values(parts_of(input), 0, count, values.data());
    return fits_precision(count, static_cast<double>(terms) / kShortSum / 4, precision,
                          [&](std::int64_t i) { return values[i]; });
  };
  if (terms < kShortSum || !std::ranges::all_of(inputs, may_fit)) return false;
  const Summands summands(inputs);
  const std::optional<PlainSum> plain = summands.plain_sum(expected, terms);
  if (!plain) return false;
  bool exact = true;
  for_each_line(std::ssize(plain->values), plain->line.length, plain->line.stride, 1,
                [&](std::int64_t first) {
                  exact = exact && fits_precision(plain->line.length, 1, precision,
                                                  [&](std::int64_t i) { return plain->term(first, i); });
                });
  return exact;
}

bool may_hide_terms(double error, double size, DType output, double terms) {
  const double roundings = Grid(output).roundoff() * (size_of(real_part(output)) >= 4 ? 32 : 2);
  // Terms differ in size, so a quarter of the average one counts.
  return error > size * std::max(roundings, 0.25 / terms);
}

}  // namespace opvet
