#include "dumps/origin/recompute.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "operators/formulas/formula.h"
#include "judge/measure/distance.h"
#include "dumps/origin/operations.h"

namespace opvet::dumps {
namespace {

using Outcome = Recomputed::Outcome;

constexpr std::int64_t kBudget = 150'000;  // Multiply-adds for the sample of one output.
constexpr std::int64_t kFewestSampled = 64;
constexpr std::int64_t kMostSampled = 2048;
constexpr double kDiagnosisBudget = 3e8;
constexpr std::int64_t kMostDiagnosed = 1 << 22;
// Library functions in float32 are good to a few roundings, not to one.
constexpr double kFinestRounding = 0x1p-22;
constexpr double kAccumulatorRounding = 0x1p-24;
// The bench must fit with room to spare, so that a formula which is only nearly right is not believed.
constexpr double kBenchExcess = 0.8;
// Masks differ between precisions, but none of them is above this.
constexpr double kAboveAnyMask = -30000;

// A formula, with the errors that correct arithmetic in the call's dtypes can add to it.
class Check {
 public:
  Check(const CallOutput& side, int guess)
      : dtype_(*side.call.call->leaves[side.leaf].dtype),
        rounding_(std::max(kFinestRounding, coarsest_rounding(*side.call.call))),
        underflow_(4 * underflow_error(dtype_)),
        highest_(static_cast<double>(info(dtype_).highest)),
        output_(side.call.tensors[side.leaf]) {
    const DumpedCall& call = *side.call.call;
    const bool backward = call.direction == Direction::backward;
    const LoadedCall& forward = backward ? side.forward : side.call;
    const std::string operation = operation_name(call);
    FormulaRequest request{operation, Operands(forward.call, &forward.tensors)};
    if (backward) request.gradient = Operands(&call, &side.call.tensors).get(0, "");
    if (backward && (!request.gradient || forward.call == nullptr)) return;
    if (backward) rounding_ = std::max(rounding_, coarsest_rounding(*forward.call));
    const std::string_view path = call.leaves[side.leaf].path;
    if (std::from_chars(path.begin() + path.find('.') + 1, path.end(), request.output).ptr != path.end())
      return;
    request.shape = output_.shape();
    request.guess = guess;
    if (is_for_each(call.operation())) {
      if (backward) return;
      request.forward.take_member(std::exchange(request.output, 0));
    }
    if (is_integral(dtype_)) {
      formula_ = selection_formula(request);
      return;
    }
    for (const auto make : {elementwise_formula, row_formula, product_formula}) {
      if (!formula_.at) formula_ = make(request);
    }
    summing_ = kAccumulatorRounding * (4 + 2 * std::sqrt(static_cast<double>(formula_.terms)));
  }

  bool possible() const { return static_cast<bool>(formula_.at); }
  double rounding() const { return rounding_; }
  std::int64_t cost() const { return formula_.cost; }
  std::int64_t size() const { return output_.size(); }

  // The expected value and the allowed error. The latter is infinite where no finite value is expected.
  std::pair<double, double> expect(std::int64_t flat) const {
    const Prediction predicted = formula_.at(flat);
    if (is_integral(dtype_)) return {predicted.value, std::isnan(predicted.value) ? INFINITY : 0.5};
    const double size = std::abs(predicted.value);
    const double allowed = rounding_ * (2 * size + 3 * predicted.sensitivity) +
                           summing_ * (size + predicted.magnitude) + underflow_;
    const bool is_sure_mask = is_mask(predicted.value) && !(4 * allowed > size);
    if (is_sure_mask && output_[flat] > kAboveAnyMask) return {std::max(predicted.value, -highest_), 1};
    return {predicted.value, size + allowed < highest_ && !is_mask(predicted.value) ? allowed : INFINITY};
  }

  // Gives up once an error passes `give_up` times what is allowed. Outliers say nothing about the gain.
  Recomputed run(const std::vector<std::int64_t>& sample, const std::vector<std::int64_t>& outliers,
                 double give_up) const {
    Recomputed result;
    std::vector<Residual> residuals;
    residuals.reserve(sample.size());
    for (const auto* positions : {&sample, &outliers}) {
      for (const std::int64_t flat : *positions) {
        const auto [expected, allowed] = expect(flat);
        if (std::isinf(allowed)) continue;
        const double actual = output_[flat];
        const double excess = std::isfinite(actual) ? std::abs(actual - expected) / allowed : INFINITY;
        result.excess = std::max(result.excess, static_cast<float>(excess));
        result.outcome = result.excess > 1 ? Outcome::wrong_elements : Outcome::right;
        if (result.excess > give_up) return result;
        // Against the correctly rounded value, since rounding alone can lean one way, as tanh does near 1.
        if (positions == &sample && !is_integral(dtype_) && expected != 0 && std::isfinite(actual)) {
          residuals.push_back({expected / allowed, (actual - rounded(expected)) / allowed});
        }
      }
    }
    if (leans(residuals, result.gain) && result.outcome == Outcome::right)
      result.outcome = Outcome::wrong_gain;
    return result;
  }

 private:
  struct Residual {
    double expected;
    double error;
  };

  double rounded(double value) const {
    return dtype_ == DType::float32 ? static_cast<float>(value) : round_to(dtype_, value);
  }

  bool leans(const std::vector<Residual>& residuals, float& gain) const {
    double products = 0;
    double squares = 0;
    for (const Residual& residual : residuals) {
      products += residual.error * residual.expected;
      squares += residual.expected * residual.expected;
    }
    if (residuals.size() < 16 || squares == 0) return false;
    gain = static_cast<float>(products / squares);
    const double natural = rounding_ * (0.4 + formula_.shared_roundings) + summing_;
    if (std::abs(gain) <= natural) return false;
    // Repeated values repeat their errors, and are no further evidence.
    std::vector<double> distinct;
    distinct.reserve(residuals.size());
    double scatter = 0;
    for (const Residual& residual : residuals) {
      distinct.push_back(std::abs(residual.error));
      scatter += std::pow((residual.error - gain * residual.expected) * residual.expected, 2);
    }
    std::sort(distinct.begin(), distinct.end());
    return std::unique(distinct.begin(), distinct.end()) - distinct.begin() >= 12 &&
           std::abs(gain) > natural + 5 * std::sqrt(scatter) / squares;
  }

  DType dtype_;
  double rounding_;
  double underflow_;
  double highest_;
  Values output_;
  Formula formula_;
  double summing_ = 0;
};

bool recomputable(const CallOutput& side) {
  const Leaf& leaf = side.call.call->leaves[side.leaf];
  return leaf.dtype && !is_complex(*leaf.dtype) && leaf.path.starts_with("output.");
}

}  // namespace

Recomputed recompute(const CallOutput& target, const CallOutput& bench, const Suspicion& suspicion) {
  const Tensor& actual = target.call.tensors[target.leaf];
  // The formulas are no more precise than float64 itself.
  if (!recomputable(target) || !recomputable(bench) || actual.dtype == DType::float64) return {};
  for (int guess = 0; guess < (target.call.call->is_module() ? kModuleGuesses : 1); ++guess) {
    const Check trusted(bench, guess);
    if (!trusted.possible()) return {};
    // Most formulas that do not fit fail on the first few elements.
    if (trusted.run(sample_positions(trusted.size(), 0), {}, kBenchExcess).excess > kBenchExcess) continue;
    const Check suspect(target, guess);
    // A coarser bench could not tell a formula that is nearly right from one that is.
    if (!suspect.possible() || suspect.rounding() < trusted.rounding()) return {};
    const auto sample =
        sample_positions(suspect.size(), std::clamp(kBudget / suspect.cost(), kFewestSampled, kMostSampled));
    std::vector<std::int64_t> outliers;
    if (suspicion.outliers && std::ssize(sample) < suspect.size()) {
      outliers = worst_elements(actual, bench.call.tensors[bench.leaf], suspicion.scale);
    }
    Recomputed result = suspect.run(sample, outliers, INFINITY);
    result.guess = static_cast<std::int8_t>(guess);
    // The formula must fit the bench's whole sample to blame an output, or to excuse one.
    if (result.outcome == Outcome::right && !suspicion.grown) return result;
    const Recomputed control = trusted.run(sample, outliers, kBenchExcess);
    if (control.outcome == Outcome::right && control.excess <= kBenchExcess) return result;
  }
  return {};
}

std::optional<Diagnosis> diagnose_recomputed(const CallOutput& target, const Recomputed& recomputed) {
  const Check check(target, recomputed.guess);
  if (!check.possible() || check.size() > kMostDiagnosed ||
      static_cast<double>(check.size()) * static_cast<double>(check.cost()) > kDiagnosisBudget) {
    return std::nullopt;
  }
  const Tensor& actual = target.call.tensors[target.leaf];
  const Values values(actual);
  const Tensor expected = Tensor::allocate(DType::float64, actual.shape);
  std::vector<float> allowed(check.size());
  for (std::int64_t flat = 0; flat < check.size(); ++flat) {
    const auto [value, limit] = check.expect(flat);
    expected.as<double>()[flat] = std::isinf(limit) ? values[flat] : value;
    // For a common factor, show every element that is not the nearest number.
    allowed[flat] =
        static_cast<float>(recomputed.outcome == Outcome::wrong_gain ? ulp(actual.dtype, value) / 2 : limit);
  }
  return diagnose(actual, expected, [&](std::int64_t flat, double /*expected*/) { return allowed[flat]; });
}

}  // namespace opvet::dumps
