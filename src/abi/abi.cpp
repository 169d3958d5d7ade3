// What python/opvet/_native.py calls. The two ship together, so this is not a public interface.
// Each function returns null, or words that last until the thread's next call.
#include <cmath>
#include <cstdint>
#include <string>

#include "base/parallel.h"
#include "judge/diagnose/diagnose.h"
#include "judge/measure/measure.h"
#include "tensor/tensor_file.h"

struct OpvetTensor {
  const char* dtype;
  const void* data;
  std::int64_t rank;
  const std::int64_t* shape;
  const std::int64_t* strides;  // In elements.
};

namespace opvet {
namespace {

Tensor borrowed(const OpvetTensor& view) {
  Tensor tensor =
      Tensor::borrow(parse_dtype(view.dtype), Shape(view.shape, view.shape + view.rank), view.data);
  tensor.strides.assign(view.strides, view.strides + view.rank);
  return tensor;
}

std::string differences(const Tensor& actual, const Tensor& expected, double rtol, double atol,
                        bool equal_nan) {
  const Measures measures = measure(actual, expected, {.atol = atol, .rtol = rtol, .threads = core_count()});
  const bool may_hold_nan = !equal_nan && measures.actual_nonfinite > 0;
  if (measures.outside + measures.nonfinite_mismatches == 0 && !may_hold_nan) return "";
  bool shared_nan = false;
  const Allowance allowed = [&](const Pair& pair) -> double {
    if (pair.finite()) return atol + rtol * pair.magnitude;
    if (equal_nan || !(std::isnan(pair.actual) || std::isnan(pair.actual_imag))) return 0;
    shared_nan = shared_nan || pair.error == 0;
    return -1;
  };
  const PairReader pairs(actual, expected, /*imitate_overflow=*/false);
  const Diagnosis diagnosis = diagnose(pairs, allowed);
  if (diagnosis.wrong == 0) return "";
  return summary(diagnosis, pairs) + (shared_nan ? ". NaN differs from NaN unless equal_nan=True" : "");
}

template <class Work>
const char* answer(bool* failed, const Work& work) {
  thread_local std::string words;
  try {
    words = work();
  } catch (const std::exception& error) {
    *failed = true;
    words = error.what();
  }
  return words.empty() ? nullptr : words.c_str();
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
