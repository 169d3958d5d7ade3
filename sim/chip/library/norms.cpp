// LayerNorm, RmsNorm, Normalize, and Welford's running mean and variance.

#include <span>

#include "chip/library/library_call.h"

namespace opvet::sim {

void normalize(const Call& call, const Normalization& how, Scratch scratch, const Local& to,
               const Local& from) {
  if (on_cube_core()) return;
  const Rows rows = how.rows;
  LibraryCall library(call, scratch, rows, from);
  if (library.is_empty()) return;
  if (rows.count > 1) library.require_whole_blocks("a padded row of", rows.stride, from.element);
  const Rows statistics = one_row(rows.count);
  const auto read_or = [&](const Local* tensor, Rows shape, double otherwise, Aligned aligned) {
    return tensor != nullptr ? library.read_reals({*tensor}, shape, aligned) : Reals(shape.length, otherwise);
  };
  const bool are_given = how.statistics_are_given;
  Reals means = read_or(are_given ? how.mean : nullptr, statistics, 0, Aligned::to_element);
  Reals variances = read_or(are_given ? how.variance : nullptr, statistics, 0, Aligned::to_element);
  const Reals gamma = read_or(how.gamma, one_row(rows.length), 1, Aligned::to_block);
  const Reals beta = read_or(how.beta, one_row(rows.length), 0, Aligned::to_block);
  Reals values = library.read_reals({from}, rows);
  Reals reciprocals(rows.count);

  for (std::int64_t row = 0; row < rows.count; ++row) {
    const std::span numbers = std::span(values).subspan(row * rows.length, rows.length);
    Real& mean = means[row];
    if (!are_given) {
      for (const Real number : numbers.first(how.subtracts_mean ? rows.length : 0)) mean += number;
      // Tiling's reciprocal is a float, whose rounding would shift the mean of a constant row.
      const double exact = 1.0 / static_cast<double>(rows.length);
      const double reciprocal = std::abs(how.reciprocal / exact - 1) < 1e-6 ? exact : how.reciprocal;
      mean = as_float(mean * reciprocal);
      for (const Real number : numbers) variances[row] += as_float((number - mean) * (number - mean));
      variances[row] = variances[row] * reciprocal;
    }
    reciprocals[row] = 1.0 / square_root(variances[row] + how.epsilon);
    for (std::int64_t at = 0; at < rows.length; ++at) {
      numbers[at] = (numbers[at] - mean) * reciprocals[row] * gamma[at] + beta[at];
    }
  }

  library.use_scratch_on_910b(4 * rows.stride, kBlock);
  if (from.element.type == Type::float32) library.spoil_source(from, rows);
  library.write(to, rows, values);
  const auto write = [&](const Local* tensor, const Reals& reals) {
    if (tensor != nullptr) library.write(*tensor, statistics, reals, Aligned::to_element);
  };
  write(are_given ? nullptr : how.mean, means);
  write(are_given ? nullptr : how.variance, variances);
  write(how.reciprocal_deviation, reciprocals);
}

void welford_update(const Call& call, Scratch scratch, std::int64_t count, std::int64_t carried,
                    double reciprocal, Moments to, Moments from, const Local& sample) {
  if (on_cube_core()) return;
  const Rows all = one_row(std::max(count, carried));
  LibraryCall library(call, scratch, all, sample);
  if (library.is_empty()) return;
  Reals means = library.read_reals({from.mean}, all);
  Reals variances = library.read_reals({from.variance}, all);
  const Reals samples = library.read_reals({sample}, one_row(count));
  for (std::int64_t at = 0; at < count; ++at) {
    const Real distance = as_float(samples[at] - means[at]);
    means[at] = as_float(means[at] + as_float(distance * reciprocal));
    variances[at] += as_float(distance * as_float(samples[at] - means[at]));
  }
  library.use_scratch_on_910b(kRepeatBytes, kBlock);
  library.spoil_source(sample, one_row(count));
  library.write(to.mean, all, means);
  library.write(to.variance, all, variances);
}

void welford_finalize(const Call& call, Scratch scratch, const WelfordWeights& weights, Moments to,
                      Moments from) {
  if (on_cube_core()) return;
  const Rows all = one_row(weights.length);
  LibraryCall library(call, scratch, all, from.mean);
  if (library.is_empty()) return;
  const Reals means = library.read_reals({from.mean}, all);
  const Reals variances = library.read_reals({from.variance}, all);
  Reals counts(weights.length, weights.tail);
  std::fill_n(counts.begin(), std::min(weights.head_length, weights.length), weights.head);
  if (weights.counts != nullptr) counts = library.read_reals({*weights.counts}, all);

  Real mean;
  for (std::int64_t at = 0; at < weights.length; ++at) mean += counts[at] * means[at];
  mean = as_float(mean * weights.mean_factor);
  Real variance;
  for (std::int64_t at = 0; at < weights.length; ++at) {
    variance += variances[at] + counts[at] * (means[at] - mean) * (means[at] - mean);
  }
  // Ascend950 keeps a float for every part.
  const std::int64_t least = library.core().is_950() ? 4 * weights.length : 4 * kRepeatBytes;
  library.use_scratch(least, least, least);
  library.write(to.mean, one_row(1), Reals{mean}, Aligned::to_element);
  library.write(to.variance, one_row(1), Reals{variance * weights.variance_factor}, Aligned::to_element);
}

}  // namespace opvet::sim
