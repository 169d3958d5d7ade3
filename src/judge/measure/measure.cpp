#include "judge/measure/measure.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "judge/measure/pairs.h"
#include "judge/measure/pass_kernel.h"

namespace opvet {
namespace {

void merge(Measures& all, const Measures& later) {
  using M = Measures;
  if (later.max_abs_error > all.max_abs_error || all.finite_pairs == 0) {
    all.expected_at_max_error = later.expected_at_max_error;
  }
  for (const auto count : {&M::elements, &M::finite_pairs, &M::actual_nonfinite, &M::expected_nonfinite,
                           &M::nonfinite_mismatches, &M::within_thousandth, &M::within_five_thousandths,
                           &M::outside, &M::inexact, &M::halfway, &M::wrong_zero_signs}) {
    all.*count += later.*count;
  }
  for (const auto sum : {&M::sum_squared_error, &M::sum_squared_actual, &M::sum_squared_expected, &M::dot,
                         &M::sum_rel_error, &M::lean_outward, &M::lean_upward}) {
    all.*sum += later.*sum;
  }
  for (const auto extreme : {&M::max_abs_error, &M::max_rel_error, &M::max_abs_expected, &M::max_ulps}) {
    all.*extreme = std::max(all.*extreme, later.*extreme);
  }
}

// Each block goes to the quickest of three routes that can measure it faithfully.
class Pass {
 public:
  Pass(const Tensor& actual, const Tensor& expected, const MeasureOptions& options)
      : actual_(actual),
        expected_(expected),
        options_(options),
        grid_(actual.dtype),
        vectors_(!is_complex(actual.dtype) && !is_complex(expected.dtype) &&
                 !(options.in_ulps && grid_.uneven)),
        floats_(vectors_ && !options.detailed && options.relative_floor == 0 && size_of(actual.dtype) <= 4 &&
                (options.in_ulps || size_of(expected.dtype) <= 4)) {}

  Measures over(std::int64_t first, std::int64_t end) const {
    Measures all;
    for (; first < end; first += kBlock) {
      const std::int64_t count = std::min(kBlock, end - first);
      Measures block;
      if (vectors_ && by_vectors(first, count, all, block)) {
        block.elements = block.finite_pairs = count;
        block.within_thousandth = count - block.within_thousandth;
        block.within_five_thousandths = count - block.within_five_thousandths;
        merge(all, block);
      } else {
        merge(all, one_by_one(first, count));
      }
    }
    return all;
  }

 private:
  bool by_vectors(std::int64_t first, std::int64_t count, const Measures& so_far, Measures& block) const {
    alignas(64) std::array<double, kBlock> ours;
    alignas(64) std::array<double, kBlock> theirs;
    if (floats_ && count == kBlock &&
        measure_floats(actual_.dtype, dense_elements(actual_, first, count, ours.data()), expected_.dtype,
                       dense_elements(expected_, first, count, theirs.data()), count, options_, block)) {
      return true;
    }
    const std::size_t padded = (count + kLaneMultiple - 1) / kLaneMultiple * kLaneMultiple;
    read_values(actual_, first, count, ours.data());
    read_values(expected_, first, count, theirs.data());
    std::fill(ours.begin() + count, ours.begin() + padded, 0);
    std::fill(theirs.begin() + count, theirs.begin() + padded, 0);
    if (!measure_doubles(ours.data(), theirs.data(), padded, options_, block)) return false;
    const bool wide = is_wide_integer(actual_.dtype) || is_wide_integer(expected_.dtype);
    if (wide && block.max_abs_expected >= 0x1p53) return false;
    if (options_.in_ulps) measure_ulps(ours.data(), theirs.data(), padded, grid_, block);
    if (options_.detailed && (block.max_abs_error > so_far.max_abs_error || so_far.finite_pairs == 0)) {
      std::int64_t worst = 0;
      while (std::abs(ours[worst] - theirs[worst]) != block.max_abs_error) ++worst;
      block.expected_at_max_error = std::abs(theirs[worst]);
    }
    return true;
  }

  Measures one_by_one(std::int64_t first, std::int64_t count) const {
    const PairReader reader(actual_, expected_, options_.imitate_overflow);
    std::array<Pair, 256> pairs;
    Measures block;
    block.elements = count;
    for (std::int64_t done = 0; done < count; done += std::ssize(pairs)) {
      const std::span<Pair> run(pairs.data(), std::min(std::ssize(pairs), count - done));
      reader.read(first + done, run);
      for (const Pair& pair : run) {
        if (pair.finite()) {
          add(pair, block);
          continue;
        }
        block.actual_nonfinite += pair.actual_finite() ? 0 : 1;
        block.expected_nonfinite += pair.expected_finite() ? 0 : 1;
        block.nonfinite_mismatches += pair.error == 0 ? 0 : 1;
      }
    }
    return block;
  }

  void add(const Pair& pair, Measures& block) const {
    const double divisor = pair.magnitude + options_.relative_floor;
    const double relative = pair.error == 0 ? 0 : pair.error / (divisor == 0 ? options_.zero_floor : divisor);
    if (pair.error > block.max_abs_error || block.finite_pairs == 0)
      block.expected_at_max_error = pair.magnitude;
    ++block.finite_pairs;
    block.max_abs_error = std::max(block.max_abs_error, pair.error);
    block.max_rel_error = std::max(block.max_rel_error, relative);
    block.max_abs_expected = std::max(block.max_abs_expected, pair.magnitude);
    block.sum_rel_error += relative;
    block.sum_squared_error += pair.error * pair.error;
    block.sum_squared_actual += pair.actual * pair.actual + pair.actual_imag * pair.actual_imag;
    block.sum_squared_expected += pair.expected * pair.expected + pair.expected_imag * pair.expected_imag;
    block.dot += pair.actual * pair.expected + pair.actual_imag * pair.expected_imag;
    block.within_thousandth += relative < 0.001 ? 1 : 0;
    block.within_five_thousandths += relative < 0.005 ? 1 : 0;
    block.outside += pair.error > options_.atol + options_.rtol * pair.magnitude ? 1 : 0;
    if (!options_.in_ulps) return;
    const double ulps = pair.error / grid_.ulp(pair.magnitude);
    const double cut = std::copysign(std::min(ulps, 2.0), pair.actual - pair.expected);
    block.max_ulps = std::max(block.max_ulps, ulps);
    block.inexact += ulps > 0 ? 1 : 0;
    block.halfway += ulps == 0.5 ? 1 : 0;
    block.lean_upward += cut;
    block.lean_outward += std::signbit(pair.expected) ? -cut : cut;
    block.wrong_zero_signs +=
        pair.error == 0 && std::signbit(pair.actual) != std::signbit(pair.expected) ? 1 : 0;
  }

  const Tensor& actual_;
  const Tensor& expected_;
  const MeasureOptions& options_;
  Grid grid_;
  bool vectors_;
  bool floats_;
};

Measures measure_in_order(const Tensor& actual, const Tensor& expected, const MeasureOptions& options) {
  const Pass pass(actual, expected, options);
  const std::int64_t total = actual.elements();
  if (total <= kChunk) return pass.over(0, total);
  std::vector<Measures> chunks(chunk_count(total));
  for_each_chunk(total, options.threads, [&](std::size_t chunk, std::int64_t first, std::int64_t end) {
    chunks[chunk] = pass.over(first, end);
  });
  Measures all;
  for (const Measures& chunk : chunks) merge(all, chunk);
  return all;
}

// The same elements with the axes sorted by stride, so that a transposed view is read front to back.
Tensor in_memory_order(const Tensor& tensor) {
  std::vector<std::size_t> axes(tensor.shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_sort(axes.begin(), axes.end(), [&](std::size_t left, std::size_t right) {
    return tensor.strides[left] > tensor.strides[right];
  });
  Tensor sorted = tensor;
  for (std::size_t axis = 0; axis < axes.size(); ++axis) {
    sorted.shape[axis] = tensor.shape[axes[axis]];
    sorted.strides[axis] = tensor.strides[axes[axis]];
  }
  return sorted;
}

}  // namespace

Measures measure(const Tensor& actual, const Tensor& expected, const MeasureOptions& options) {
  if (!options.detailed && !actual.contiguous() && actual.shape == expected.shape &&
      actual.strides == expected.strides) {
    return measure_in_order(in_memory_order(actual), in_memory_order(expected), options);
  }
  return measure_in_order(actual, expected, options);
}

}  // namespace opvet
