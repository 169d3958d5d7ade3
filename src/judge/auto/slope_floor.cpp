#include "judge/auto/slope_floor.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <numbers>
#include <numeric>

#include "base/parallel.h"
#include "judge/auto/noise.h"
#include "judge/auto/noise_kernel.h"
#include "judge/auto/pooling.h"
#include "judge/measure/measure.h"
#include "judge/measure/pairs.h"

namespace opvet {
namespace {

// Fewer values than these say little about a row or a column.
constexpr std::int64_t kNarrowestRow = 32;
constexpr std::int64_t kShortestColumn = 16;
// The rows are split into this many bands, whatever the number of threads.
constexpr std::int64_t kBands = 8;
// With a smaller input, all the runs that measure noise cost little.
constexpr std::int64_t kLargeInput = 1 << 17;

std::int64_t row_width(const Shape& shape) {
  std::int64_t width = 1;
  for (std::size_t axis = shape.size(); axis-- > 0 && width < kNarrowestRow;) width *= shape[axis];
  return width;
}

// Calls visit(band, row, first column, count) for each run of at most kBlock elements.
template <class Visit>
void each_run_of_rows(std::int64_t rows, std::int64_t width, int threads, const Visit& visit) {
  parallel_for(kBands, rows * width > kChunk ? threads : 1, [&](std::size_t number) {
    const auto band = static_cast<std::int64_t>(number);
    for (std::int64_t row = rows * band / kBands; row < rows * (band + 1) / kBands; ++row) {
      for (std::int64_t column = 0; column < width; column += kBlock)
        visit(band, row, column, std::min(kBlock, width - column));
    }
  });
}

// A sum of terms that were all drawn alike differs from its neighbours by about its slope.
std::optional<SlopeFloor> floor_from_spread(const Evidence& evidence, const Tensor& expected, int threads) {
  const std::int64_t width = row_width(expected.shape);
  const std::int64_t rows = expected.elements() / width;
  const auto operands = static_cast<double>(std::ranges::count_if(evidence.inputs, holds_floats));
  // A bias spreads the values too, which only long columns can show.
  const bool has_columns = rows >= kShortestColumn;
  if (!has_columns && operands > 2) return std::nullopt;

  SlopeFloor floor{evidence.drawn_terms, std::vector<double>(rows), std::vector<double>(width, 1)};
  std::vector<double> sizes(has_columns ? kBands * width : 0);
  each_run_of_rows(rows, width, threads,
                   [&](std::int64_t band, std::int64_t row, std::int64_t column, std::int64_t count) {
                     std::array<double, kBlock> values;
                     read_values(expected, row * width + column, count, values.data());
                     floor.rows[row] += sum_of_steps(std::span(values).first(count));
                     if (has_columns)
                       add_sizes(std::span(values).first(count), &sizes[band * width + column]);
                   });
  const double all_steps = std::reduce(floor.rows.begin(), floor.rows.end()) / static_cast<double>(width);
  if (!std::isfinite(all_steps) || all_steps == 0) return std::nullopt;
  for (std::int64_t column = 0; has_columns && column < width; ++column) {
    double size = 0;
    for (std::int64_t band = 0; band < kBands; ++band) size += sizes[band * width + column];
    floor.columns[column] = std::min(1.0, std::numbers::sqrt2 * size / all_steps);
  }
  // Measured slopes come to more than twice this.
  for (double& row : floor.rows) row *= 0.45 * std::sqrt(operands) / static_cast<double>(width);
  return floor;
}

// How many elements moved by more than `limit`, if they are many and have an index in common.
std::int64_t count_reached(const PairReader& moved, double limit) {
  const Shape& shape = moved.expected().shape;
  const Shape strides = row_major_strides(shape);
  std::vector<std::vector<std::int64_t>> found(chunk_count(element_count(shape)));
  for_each_chunk(element_count(shape), moved.threads(),
                 [&](std::size_t chunk, std::int64_t first, std::int64_t end) {
                   moved.all_between(first, end, [&](const Pair& pair) {
                     if (pair.error > limit) found[chunk].push_back(pair.flat);
                     return true;
                   });
                 });
  std::vector<std::int64_t> reached;
  for (const auto& more : found) reached.insert(reached.end(), more.begin(), more.end());
  for (std::size_t axis = 0; std::ssize(reached) >= kShortestColumn && axis < shape.size(); ++axis) {
    const auto index = [&](std::int64_t flat) { return flat / strides[axis] % shape[axis]; };
    const auto is_alike = [&](std::int64_t flat) { return index(flat) == index(reached[0]); };
    if (shape[axis] > 1 && std::ranges::all_of(reached, is_alike)) return std::ssize(reached);
  }
  return 0;
}

// One run does two jobs. All inputs move a little, which shows slopes. One value moves far, which shows how
// many elements share it.
std::optional<SlopeFloor> floor_from_one_run(const Evidence& evidence, std::size_t output, int threads) {
  constexpr double kStep = 0x1p-30;
  const Tensor& expected = evidence.outputs[output].expected;
  const std::int64_t width = row_width(expected.shape);
  const std::int64_t rows = expected.elements() / width;
  const std::vector<std::size_t> largest = largest_float_inputs(evidence);
  if (rows < kShortestColumn || largest.empty() || evidence.inputs[largest[0]].elements() < kLargeInput ||
      rerun_precision(evidence) < info(DType::float64).precision)
    return std::nullopt;

  const Tensor& traced = evidence.inputs[largest[0]];
  const std::int64_t middle = middle_element(traced.shape);
  const auto results =
      rerun_edited(evidence, [&](std::size_t input, std::int64_t first, std::span<double> values) {
        nudge_values(values, jitters((input << 44) + first), kStep, 0);
        if (input == largest[0] && middle >= first && middle < first + std::ssize(values))
          values[middle - first] = 1.25 * largest_finite(values) + 1;
      });
  if (!results) return std::nullopt;
  const PairReader moved((*results)[output], expected, /*imitate_overflow=*/false, threads);
  const double far = 0x1p-18 * measure(expected, expected, {.threads = threads}).max_abs_expected;
  SlopeFloor floor{count_reached(moved, far) * traced.elements() / expected.elements(),
                   std::vector<double>(rows), std::vector<double>(width)};
  if (floor.terms <= 1) return std::nullopt;

  const auto median_slope = [&](std::int64_t first, std::int64_t length, std::int64_t stride) {
    const std::int64_t samples = std::min<std::int64_t>(length, 32);
    std::vector<double> slopes;
    for (std::int64_t sample = 0; sample < samples; ++sample) {
      const double move = moved.at(first + sample * length / samples * stride).error;
      if (move <= far) slopes.push_back(move / kStep);
    }
    return 2 * std::ssize(slopes) > samples ? median(slopes) : NAN;
  };
  parallel_for(rows, threads,
               [&](std::size_t row) { floor.rows[row] = median_slope(row * width, width, 1); });
  // The far move hides the slopes of some rows. They get the least of the others'.
  std::vector<double> known;
  std::ranges::copy_if(floor.rows, std::back_inserter(known), [](double slope) { return slope >= 0; });
  const double usual = median(known);
  if (usual == 0) return std::nullopt;
  std::ranges::replace_if(
      floor.rows, [](double slope) { return std::isnan(slope); }, std::ranges::min(known));
  parallel_for(width, threads, [&](std::size_t column) {
    const double share = median_slope(static_cast<std::int64_t>(column), rows, width) / usual;
    floor.columns[column] = share >= 0 ? std::min(share, 1.0) : 0;
  });
  return floor;
}

}  // namespace

bool SlopeFloor::bounds_errors(const OutputEvidence& output, double of_result, double of_slope,
                               int threads) const {
  const auto width = std::ssize(columns);
  std::atomic<bool> within = true;
  each_run_of_rows(std::ssize(rows), width, threads,
                   [&](std::int64_t, std::int64_t row, std::int64_t column, std::int64_t count) {
                     if (!within) return;
                     std::array<double, kBlock> actual;
                     std::array<double, kBlock> expected;
                     read_values(output.actual, row * width + column, count, actual.data());
                     read_values(output.expected, row * width + column, count, expected.data());
                     if (!errors_are_within(std::span(actual).first(count), expected.data(), of_result,
                                            &columns[column], of_slope * rows[row]))
                       within = false;
                   });
  return within;
}

std::optional<SlopeFloor> find_slope_floor(const Evidence& evidence, std::size_t output, int threads) {
  const Tensor& expected = evidence.outputs[output].expected;
  const auto is_complex_input = [](const Tensor& input) {
    return input.present() && is_complex(input.dtype);
  };
  if (!evidence.rerun || !is_floating(expected.dtype) || row_width(expected.shape) < kNarrowestRow ||
      std::ranges::any_of(evidence.inputs, is_complex_input))
    return std::nullopt;
  return evidence.drawn_terms > 1 ? floor_from_spread(evidence, expected, threads)
                                  : floor_from_one_run(evidence, output, threads);
}

}  // namespace opvet
