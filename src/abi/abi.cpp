#include "abi/abi.h"

#include <atomic>
#include <cmath>
#include <cstring>

#include "base/parallel.h"
#include "judge/diagnose/diagnose.h"
#include "judge/measure/measure.h"
#include "judge/measure/sieve.h"
#include "tensor/tensor_file.h"

namespace opvet {

Tensor borrowed(const OpvetTensor& view) {
  const auto* shape = reinterpret_cast<const std::int64_t*>(&view + 1);
  Tensor tensor = Tensor::borrow(parse_dtype(view.dtype.data()), Shape(shape, shape + view.rank), view.data);
  tensor.strides.assign(shape + view.rank, shape + 2 * view.rank);
  return tensor;
}

namespace {

bool has_same_bytes(const Tensor& actual, const Tensor& expected) {
  if (!actual.contiguous() || !expected.contiguous()) return first_difference(actual, expected) < 0;
  const std::int64_t size = size_of(actual.dtype);
  std::atomic<bool> same = true;
  for_each_chunk(actual.elements(), core_count(), [&](std::size_t, std::int64_t first, std::int64_t end) {
    if (same &&
        std::memcmp(actual.data + first * size, expected.data + first * size, (end - first) * size) != 0)
      same = false;
  });
  return same;
}

// A quicker test for the dtypes that the fused pass is slow on. False leaves the question open.
bool is_surely_close(const Tensor& actual, const Tensor& expected, double rtol, double atol) {
  if (actual.dtype != expected.dtype) return false;
  if (is_integral(actual.dtype)) return has_same_bytes(actual, expected);
  if (!is_complex(actual.dtype)) return false;
  // Two parts that are each this close have a modulus within the tolerance.
  const Measures parts = measure(parts_of(actual), parts_of(expected),
                                 {.atol = 0.7 * atol, .rtol = 0.999 * rtol, .threads = core_count()});
  return parts.outside + parts.actual_nonfinite + parts.expected_nonfinite == 0;
}

std::string differences(const Tensor& actual, const Tensor& expected, double rtol, double atol,
                        bool equal_nan) {
  if (is_surely_close(actual, expected, rtol, atol)) return "";
  const Measures measures = measure(actual, expected, {.atol = atol, .rtol = rtol, .threads = core_count()});
  const bool may_hold_nan = !equal_nan && measures.actual_nonfinite > 0;
  if (measures.outside + measures.nonfinite_mismatches == 0 && !may_hold_nan) return "";
  std::atomic<bool> shared_nan = false;
  const Allowance each = [&](const Pair& pair) -> double {
    if (pair.finite()) return atol + rtol * pair.magnitude;
    if (equal_nan || !(std::isnan(pair.actual) || std::isnan(pair.actual_imag))) return 0;
    if (pair.error == 0 && !shared_nan) shared_nan = true;
    return -1;
  };
  const PairReader pairs(actual, expected, /*imitate_overflow=*/false, core_count());
  const Diagnosis diagnosis = diagnose(pairs, LinearAllowance{each, {atol, rtol}});
  if (diagnosis.wrong == 0) return "";
  return summary(diagnosis, pairs) + (shared_nan ? ". NaN differs from NaN unless equal_nan=True" : "");
}

}  // namespace
}  // namespace opvet

// Says what is wrong with the elements that are off by more than atol + rtol * |expected|.
extern "C" const char* opvet_compare(const OpvetTensor* actual, const OpvetTensor* expected, double rtol,
                                     double atol, bool equal_nan, bool* failed) {
  return opvet::answer(failed, [&] {
    return opvet::differences(opvet::borrowed(*actual), opvet::borrowed(*expected), rtol, atol, equal_nan);
  });
}

extern "C" const char* opvet_save(const OpvetTensor* tensor, const char* file, bool* failed) {
  return opvet::answer(failed, [&] {
    opvet::write_tensor_file(file, opvet::borrowed(*tensor));
    return std::string();
  });
}
