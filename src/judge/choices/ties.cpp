#include <algorithm>
#include <cmath>

#include "judge/choices/choices.h"
#include "judge/rerun.h"

namespace opvet {
namespace {

// One way to read an output as indices: the input is [outer, length, inner] and the output [outer, picks,
// inner].
struct Reading {
  std::int64_t length;
  std::int64_t picks;
  std::int64_t inner;
  bool windows;  // Neighbouring picks may be the same element, as in pooling.

  std::int64_t source(std::int64_t flat, double index) const {
    return (flat / (picks * inner) * length + static_cast<std::int64_t>(index)) * inner + flat % inner;
  }
};

std::int64_t product(const Shape& shape, std::size_t first, std::size_t end) {
  return element_count(Shape(shape.begin() + first, shape.begin() + end));
}

std::vector<Reading> readings(const Shape& input, const Shape& output) {
  std::vector<Reading> found;
  const std::int64_t outputs = element_count(output);
  for (std::size_t axis = 0; axis < input.size(); ++axis) {
    const std::int64_t outer = product(input, 0, axis);
    const std::int64_t inner = product(input, axis + 1, input.size());
    Shape kept = input;
    kept[axis] = axis < output.size() ? output[axis] : 0;
    Shape dropped = input;
    dropped.erase(dropped.begin() + axis);
    if (output == kept || output == dropped)
      found.push_back({input[axis], outputs / (outer * inner), inner, false});
    const bool same_front =
        axis <= output.size() && std::equal(input.begin(), input.begin() + axis, output.begin());
    if (same_front) found.push_back({input[axis] * inner, outputs / outer, 1, true});
  }
  return found;
}

// The values that the indices point at; nothing when one is out of range or repeated.
std::optional<std::vector<double>> pointed_at(const std::vector<double>& input,
                                              const std::vector<double>& indices, const Reading& reading) {
  std::vector<double> values;
  std::vector<bool> taken(input.size());
  for (std::int64_t flat = 0; flat < std::ssize(indices); ++flat) {
    if (!(indices[flat] >= 0 && indices[flat] < static_cast<double>(reading.length))) return std::nullopt;
    const std::int64_t source = reading.source(flat, indices[flat]);
    if (taken[source] && !reading.windows) return std::nullopt;
    taken[source] = true;
    values.push_back(input[source]);
  }
  return values;
}

// Whether the picks are each line's extreme, or are sorted: what an operator that returns only indices picks.
bool in_order(const std::vector<double>& input, const std::vector<double>& picked, const Reading& reading) {
  if (reading.windows && reading.picks > 1) return false;
  bool rising = true;
  bool falling = true;
  for (std::int64_t flat = 0; flat < std::ssize(picked); ++flat) {
    const auto compare = [&](double other) {
      rising = rising && !(other < picked[flat]);
      falling = falling && !(other > picked[flat]);
    };
    if (reading.picks == 1) {
      for (std::int64_t index = 0; index < reading.length; ++index)
        compare(input[reading.source(flat, index)]);
    } else if (flat / reading.inner % reading.picks + 1 < reading.picks) {
      compare(picked[flat + reading.inner]);
    }
  }
  return rising || falling;
}

// For each element of an input, how much the operator preferred it to its equals; at most 1 in magnitude.
using Favour = std::vector<double>;

// What an output shows of that: as indices under each reading that fits, or as a mask or a scatter.
std::vector<Favour> shown_favours(const Tensor& source, const OutputEvidence& output) {
  const std::vector<double> ours = values_of(output.actual);
  const std::vector<double> theirs = values_of(output.expected);
  if (std::ranges::equal(ours, theirs, same_value)) return {};
  std::vector<Favour> favours;
  if (is_integral(output.actual.dtype)) {
    const std::vector<double> input = values_of(source);
    for (const Reading& reading : readings(source.shape, output.actual.shape)) {
      const auto got = pointed_at(input, ours, reading);
      const auto wanted = pointed_at(input, theirs, reading);
      if (!got || !wanted || !std::ranges::equal(*got, *wanted, same_value)) continue;
      Favour& favour = favours.emplace_back(input.size());
      for (std::int64_t flat = 0; flat < std::ssize(ours); ++flat) {
        const std::int64_t rank = flat / reading.inner % reading.picks;
        favour[reading.source(flat, ours[flat])] =
            1 - static_cast<double>(rank) / static_cast<double>(reading.picks);
      }
    }
  }
  if (favours.empty() && output.actual.shape == source.shape) {
    Favour& favour = favours.emplace_back(ours.size());
    for (std::size_t at = 0; at < ours.size(); ++at) {
      if ((ours[at] == 0) != (theirs[at] == 0)) favour[at] = ours[at] == 0 ? -1 : 1;
    }
    if (std::ranges::count(favour, 0.0) == std::ssize(favour)) favours.clear();
  }
  return favours;
}

// Many references narrow their inputs to float32, which swallows the finest step.
std::vector<double> tie_breaking_steps(DType dtype, const Favour& favour) {
  if (size_of(dtype) >= 4) return {0x1p-26, -0x1p-26};
  double least = 1;
  for (const double share : favour) least = share > 0 ? std::min(least, share) : least;
  const double coarse = std::min(0x1p-22 / least, 0x1p-13);
  return {0x1p-26, -0x1p-26, coarse, -coarse};
}

// `step` is a share of each value, too small to reach the next one of its dtype.
std::optional<Evidence> with_ties_broken(Evidence evidence, std::size_t source, const Favour& favour,
                                         double step) {
  double least = 1;
  for (const double value : values_of(evidence.inputs[source])) {
    if (value != 0) least = std::min(least, std::abs(value));
  }
  const auto results =
      rerun_edited(evidence, [&](std::size_t input, std::int64_t first, std::span<double> values) {
        for (std::size_t at = 0; input == source && at < values.size(); ++at) {
          if (std::isfinite(values[at]))
            values[at] += step * favour[first + at] * std::max(std::abs(values[at]), least);
        }
      });
  if (!results) return std::nullopt;
  for (std::size_t index = 0; index < evidence.outputs.size(); ++index) {
    Tensor& expected = evidence.outputs[index].expected;
    if (!expected.present() || is_complex(expected.dtype)) continue;
    const Tensor chosen = cast((*results)[index], expected.dtype);
    // What merely moved with the nudge keeps its true value.
    PairReader(chosen, expected).each([&](const Pair& pair) {
      if (!is_integral(expected.dtype) && pair.error <= 64 * std::abs(step) * std::max(pair.magnitude, least))
        store_element(chosen.dtype, pair.expected, chosen.at(pair.flat));
    });
    expected = chosen;
  }
  return evidence;
}

}  // namespace

bool follow_tied_choices(const Evidence& evidence, const std::function<bool(const Evidence&)>& accepts) {
  for (std::size_t source = 0; evidence.rerun && source < evidence.inputs.size(); ++source) {
    const Tensor& input = evidence.inputs[source];
    if (!holds_floats(input) || is_complex(input.dtype) || size_of(input.dtype) > 4) continue;
    for (const OutputEvidence& output : evidence.outputs) {
      if (!output.actual.present() || output.actual.shape != output.expected.shape ||
          is_complex(output.actual.dtype))
        continue;
      for (const Favour& favour : shown_favours(input, output)) {
        for (const double step : tie_breaking_steps(input.dtype, favour)) {
          const std::optional<Evidence> other = with_ties_broken(evidence, source, favour, step);
          if (other && accepts(*other)) return true;
        }
      }
    }
  }
  return false;
}

bool differs_only_in_ties(const Subject& subject) {
  const Evidence& evidence = subject.evidence;
  if (evidence.inputs.empty() || subject.actual.dtype == DType::boolean) return false;
  const Tensor& source = evidence.inputs.front();
  if (!source.present() || source.elements() == 0 || is_complex(source.dtype)) return false;
  const std::vector<double> input = values_of(source);
  const std::vector<double> ours = values_of(subject.actual);
  const std::vector<double> theirs = values_of(subject.output.expected);
  const auto returned = [&](const std::vector<double>& picked) {
    return std::any_of(evidence.outputs.begin(), evidence.outputs.end(), [&](const OutputEvidence& other) {
      return &other != &subject.output && other.expected.present() &&
             std::ranges::equal(values_of(other.expected), picked, same_value);
    });
  };
  // The axis is not known. Every reading under which the reference's indices make sense must accept these
  // too.
  bool any = false;
  for (const Reading& reading : readings(source.shape, subject.actual.shape)) {
    const auto wanted = pointed_at(input, theirs, reading);
    if (!wanted || !(returned(*wanted) || in_order(input, *wanted, reading))) continue;
    const auto got = pointed_at(input, ours, reading);
    if (!got || !std::ranges::equal(*got, *wanted, same_value)) return false;
    any = true;
  }
  return any;
}

}  // namespace opvet
