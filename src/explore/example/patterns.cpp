#include "explore/example/patterns.h"

#include <cmath>

namespace opvet {
namespace {

// Fewer values show a pattern by chance.
constexpr std::int64_t kLeastForPattern = 8;
// An additive mask hides with this or less.
constexpr double kHidingScore = -9000;

bool is_causal(const Sample& sample, double masked, bool from_end) {
  const Shape& shape = sample.tensor.shape;
  if (shape.size() < 2) return false;
  const std::int64_t rows = shape[shape.size() - 2];
  const std::int64_t shift = from_end ? sample.columns - rows : 0;
  return rows > 1 && sample.columns > 1 && shift >= 0 && sample.all([&](std::int64_t flat) {
    return (sample[flat] == masked) == (flat % sample.columns > flat / sample.columns % rows + shift);
  });
}

// Each row is a run that is kept, and then padding.
bool is_padded(const Sample& sample, double masked, bool from_end) {
  const std::int64_t first = from_end ? sample.columns - 1 : 0;
  return sample.columns >= 4 && sample.all([&](std::int64_t flat) {
    return flat % sample.columns != first || sample[flat] != masked;
  }) && sample.all_steps([&](double before, double after) {
    return before == after || (from_end ? before : after) == masked;
  });
}

std::optional<Structure> shaped_mask(const Sample& sample, std::optional<double> kept, double masked) {
  if (sample.count < kLeastForPattern ||
      sample.all([&](std::int64_t flat) { return sample[flat] != masked; }))
    return std::nullopt;
  for (const Structure::Kind kind : {Structure::Kind::causal, Structure::Kind::padding}) {
    for (const bool from_end : {false, true}) {
      if (kind == Structure::Kind::causal ? is_causal(sample, masked, from_end)
                                          : kept && is_padded(sample, masked, from_end))
        return Structure{.kind = kind, .kept = kept, .masked = masked, .from_end = from_end};
    }
  }
  return std::nullopt;
}

bool rows_sum_to_one(const Sample& sample, bool logarithms) {
  const double allowed =
      std::max(1e-5, std::ldexp(logarithms ? 16 : 2, -info(sample.tensor.dtype).precision));
  double sum = 0;
  return sample.columns > 1 && sample.all([&](std::int64_t flat) {
    const double share = logarithms ? std::exp(sample[flat]) : sample[flat];
    sum += share;
    return share >= 0 && ((flat + 1) % sample.columns != 0 || std::abs(std::exchange(sum, 0) - 1) <= allowed);
  });
}

}  // namespace

std::optional<Structure> mask_pattern(const Sample& sample, const std::string& name) {
  double other = 0;
  const bool two_valued = sample.all([&](std::int64_t flat) {
    if (other == 0) other = sample[flat];
    return sample[flat] == 0 || sample[flat] == other;
  });
  const bool is_bool = sample.tensor.dtype == DType::boolean;
  if (two_valued && other <= kHidingScore && is_floating(sample.tensor.dtype))
    return shaped_mask(sample, 0, other)
        .value_or(Structure{.kind = Structure::Kind::mask, .kept = 0, .masked = other});
  if (two_valued && (other == 1 || is_bool)) {
    if (auto shaped = shaped_mask(sample, 1, 0)) return shaped;
    if (auto inverted = shaped_mask(sample, 0, 1)) return inverted;
    if (!mentions(name, {"mask"}))
      return is_bool ? std::optional(Structure{.kind = Structure::Kind::mask}) : std::nullopt;
    // A batch that needs no padding.
    const bool full = sample.all([&](std::int64_t flat) { return sample[flat] == 1; });
    return Structure{.kind = full && !is_bool ? Structure::Kind::padding : Structure::Kind::mask};
  }
  // A triangle of ordinary values.
  const double corner = sample[sample.columns - 1];
  if (!is_floating(sample.tensor.dtype) || (corner != 0 && corner > kHidingScore)) return std::nullopt;
  return shaped_mask(sample, std::nullopt, corner);
}

std::optional<Structure> real_pattern(const Sample& sample, const std::string& name) {
  using Kind = Structure::Kind;
  if (sample.count < kLeastForPattern || sample.all_steps(std::equal_to())) return std::nullopt;
  if (rows_sum_to_one(sample, false)) return Structure{.kind = Kind::probabilities};
  if (rows_sum_to_one(sample, true)) return Structure{.kind = Kind::log_probabilities};
  const std::int64_t half = sample.columns / 2;
  if (sample.columns % 2 == 0) {
    if (sample.all([&](std::int64_t flat) {
          return flat % sample.columns < half || sample[flat] == sample[flat - half];
        }))
      return Structure{.kind = Kind::equal_halves};
    if (sample.all([&](std::int64_t flat) { return sample[flat] == sample[flat - flat % 2]; }))
      return Structure{.kind = Kind::equal_pairs};
  }
  // Many an example is a plain count, which says nothing of what the operator needs.
  if (mentions(name, {"sorted", "bound", "edges", "bins"}) && sample.all_steps(std::less_equal()))
    return Structure{.kind = Kind::sorted};
  return std::nullopt;
}

}  // namespace opvet
