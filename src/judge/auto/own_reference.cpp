#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "judge/auto/budget.h"
#include "judge/auto/excuses.h"
#include "judge/auto/lean.h"
#include "judge/auto/noise.h"

namespace opvet {
namespace {

// The sums of squared errors of both, each in the element's `scale` and at most 1, so that no outlier
// decides.
struct Contest {
  double ours = 0;
  double theirs = 0;
  double entries = 0;       // Elements where either is inexact.
  double their_errors = 0;  // These two are plain sums of squares.
  double results = 0;
  bool each_allowed = true;
  bool each_explained = true;

  // A reference whose 16-bit sums stall is no yardstick. A few elements may be no worse by luck.
  bool is_fair(DType dtype, bool integral) const {
    constexpr double kFewElements = 16;
    const double most_error = std::min(16 * Grid(dtype).roundoff(), 0x1p-5);
    return (their_errors <= most_error * most_error * results || (integral && their_errors <= entries)) &&
           (each_allowed || entries >= kFewElements);
  }
};

Contest hold_contest(const PairReader& ours, const PairReader& theirs, const Allowance& scale,
                     const Allowance& allowed) {
  Contest contest;
  ours.all_beside(theirs, [&](const Pair& our, const Pair& their) {
    const bool no_worse = our.finite() && their.finite() && our.error <= their.error;
    const bool is_allowed = our.error <= allowed(our);
    contest.each_allowed = contest.each_allowed && is_allowed;
    contest.each_explained = contest.each_explained && (is_allowed || no_worse);
    if (!our.finite() || !their.finite()) return contest.each_explained;
    contest.results += their.magnitude * their.magnitude;
    contest.their_errors += their.error * their.error;
    if (our.error + their.error == 0) return contest.each_explained;
    ++contest.entries;
    const double unit = scale(our);
    contest.ours += our.error == 0 ? 0 : std::pow(std::min(our.error / unit, 1.0), 2);
    contest.theirs += their.error == 0 ? 0 : std::pow(std::min(their.error / unit, 1.0), 2);
    return contest.each_explained;
  });
  return contest;
}

// Absent where the reference cannot run in the case's own dtypes.
Tensor unpromoted_result(const Subject& subject) {
  const Evidence& evidence = subject.evidence;
  if (!evidence.unpromoted || !evidence.reference_promoted || evidence.contract.exact) return {};
  const std::optional<Tensors> results = evidence.unpromoted();
  if (!results || results->size() <= subject.index) return {};
  const Tensor& result = (*results)[subject.index];
  return result.present() && result.shape == subject.actual.shape ? cast(result, subject.actual.dtype)
                                                                  : Tensor();
}

}  // namespace

bool cancels_as_its_reference(const Subject& subject, const Allowance& allowed) {
  // What is left of a result after it was added to 1 in float32, as in log(1 + x).
  constexpr double kMostLost = 0x1p-22;
  const PairReader ours = subject.pairs();
  const auto is_near = [&](const Pair& pair) { return pair.error <= allowed(pair) + kMostLost; };
  if (!is_floating(subject.actual.dtype) || size_of(subject.actual.dtype) > 4 || !ours.all(is_near))
    return false;
  const Tensor own = unpromoted_result(subject);
  if (!own.present()) return false;
  const PairReader theirs(own, subject.output.expected);
  return ours.all([&](const Pair& our) {
    if (our.error <= allowed(our)) return true;
    const Pair their = theirs.at(our.flat);
    return their.finite() && std::abs(our.actual - their.actual) <= allowed(our) &&
           our.actual_imag == their.actual_imag;
  });
}

std::string as_precise_as_its_reference(const Subject& subject,
                                        const std::function<Allowance(const Contract&)>& allowance_under,
                                        Slopes slopes) {
  const Evidence& evidence = subject.evidence;
  const std::optional<DType> dtype = sixteen_bit_input(evidence);
  const Tensor own = dtype ? unpromoted_result(subject) : Tensor();
  if (!dtype || !own.present()) return "";
  // This spares a plain fault the runs that measure noise.
  const double own_squares = measure(own, subject.output.expected).sum_squared_error;
  if (!(subject.measure({}).sum_squared_error <= 16 * own_squares) || own_squares == 0) return "";

  if (slopes == Slopes::measured) subject.noise.learn_all();
  Contract narrow = evidence.contract;
  narrow.intermediates = dtype;
  const bool integral = is_integral(subject.actual.dtype);
  const Allowance scale = integral ? linear_allowance(1, 0) : error_budget(subject, narrow);
  const PairReader theirs(own, subject.output.expected);
  const Contest contest = hold_contest(subject.pairs(), theirs, scale, allowance_under(narrow));
  if (!contest.is_fair(*dtype, integral)) return "";
  const double ratio = std::sqrt(contest.ours / contest.theirs);
  // Two equally precise codes differ this much by chance.
  if (!contest.each_explained || !(ratio <= 1.05 + std::min(3 / std::sqrt(contest.entries), 1.0))) return "";
  if (!integral) {
    const GainFit fit = fit_gain(subject.pairs(), scale);
    const double limit = std::abs(fit_gain(theirs, scale).gain()) +
                         (1 + shared_roundings(subject.actual, 1)) * Grid(*dtype).roundoff();
    if (std::abs(fit.gain()) > limit + 4 * fit.even_doubt() || !find_gain(subject, narrow).empty()) return "";
  }
  return fmt::format(
      "it passes as a {0} kernel: its errors are beyond float32 arithmetic's, but do not lean, and are "
      "{1:.2g} "
      "times those of its reference run in {0}",
      name(*dtype), ratio);
}

}  // namespace opvet
