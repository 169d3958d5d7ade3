// Gross faults in long computations, under every declaration and standard. --gtest_random_seed draws others.
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <random>

#include "trials.h"

namespace opvet {
namespace {

using enum DType;

enum class Operation : std::uint8_t { sum, dot, product, norm, rms_norm, attention };
enum class Fault : std::uint8_t { lost_block, scale, zeroed_tail, one_nan, all_nan, all_zero };

// One row of x, and of y where there is one, of which only `kept` terms are used.
void append_row(Operation operation, const double* x, const double* y, std::int64_t terms, std::int64_t kept,
                Values& out) {
  double sum = operation == Operation::product ? 1 : 0;
  double weights = 0;
  for (std::int64_t i = 0; i < kept; ++i) {
    switch (operation) {
      case Operation::sum: sum += x[i]; break;
      case Operation::dot: sum += x[i] * y[i]; break;
      case Operation::product: sum *= x[i]; break;
      case Operation::attention: {
        const double weight = std::exp(x[i]);
        sum += weight * y[i];
        weights += weight;
        break;
      }
      default: sum += x[i] * x[i];
    }
  }
  if (operation != Operation::rms_norm) {
    out.push_back(operation == Operation::norm        ? std::sqrt(sum)
                  : operation == Operation::attention ? sum / weights
                                                      : sum);
    return;
  }
  for (std::int64_t i = 0; i < terms; ++i) out.push_back(x[i] / std::sqrt(sum / static_cast<double>(terms)));
}

struct Planting {
  Operation operation;
  DType dtype;
  std::int64_t rows;
  std::int64_t terms;
  std::array<double, 2> range;
  std::string contract;
  std::string standard;
  Fault fault;

  Tensor computed(const Tensors& inputs, DType result, std::int64_t kept) const {
    const Values x = values_of(inputs[0]);
    const Values y = inputs.size() > 1 ? values_of(inputs[1]) : Values();
    Values out;
    for (std::int64_t row = 0; row < rows; ++row)
      append_row(operation, &x[row * terms], y.empty() ? nullptr : &y[row * terms], terms, kept, out);
    return tensor_of(result, out, operation == Operation::rms_norm ? Shape{rows, terms} : Shape{rows});
  }

  Tensors drawn(std::uint64_t seed) const {
    Values x = uniform(rows * terms, range[0], range[1], seed);
    if (operation == Operation::product)
      x = mapped(x, [&](double value) {
        return std::exp(value / (range[0] < 0 ? std::sqrt(terms) : static_cast<double>(terms)));
      });
    Tensors inputs = {tensor_of(dtype, x, {rows, terms})};
    if (operation == Operation::dot || operation == Operation::attention)
      inputs.push_back(tensor_of(dtype, uniform(rows * terms, range[0], range[1], ~seed), {rows, terms}));
    return inputs;
  }

  Tensor faulty(const Tensors& inputs) const {
    const Tensor whole = computed(inputs, float64, fault == Fault::lost_block ? terms - terms / 8 : terms);
    Values values = values_of(whole);
    const auto tail = values.end() - (std::ssize(values) + 15) / 16;
    switch (fault) {
      case Fault::lost_block: break;
      case Fault::scale: values = mapped(values, [](double value) { return 1.02 * value; }); break;
      case Fault::zeroed_tail: std::fill(tail, values.end(), 0); break;
      case Fault::one_nan: *tail = NAN; break;
      case Fault::all_nan: std::ranges::fill(values, NAN); break;
      case Fault::all_zero: std::ranges::fill(values, 0); break;
    }
    return tensor_of(dtype, values, whole.shape);
  }
};

// The standards' formulas, written again from the manual.
bool formula_allows(const Planting& planting, const Values& actual, const Values& expected) {
  const auto by_dtype = [&](double single, double half, double brain) {
    return planting.dtype == float32 ? single : planting.dtype == float16 ? half : brain;
  };
  const auto share_beyond = [&](double atol, double rtol) {
    double beyond = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      const double allowed =
          std::max(atol + rtol * std::abs(expected[i]), 0.52 * ulp(planting.dtype, expected[i]));
      beyond += std::abs(actual[i] - expected[i]) <= allowed ? 0 : 1;
    }
    return beyond / static_cast<double>(actual.size());
  };
  const std::string& standard = planting.standard;
  if (standard.starts_with("mix"))
    return share_beyond(by_dtype(0x1p-16, 0x1p-9, 0x1p-6), by_dtype(0x1p-10, 0x1p-9, 0x1p-6)) <= 0.01;
  if (standard == "isclose")
    return share_beyond(1e-8, by_dtype(1e-4, 1e-3, 1e-3)) <= by_dtype(1e-4, 1e-3, 1e-3);
  if (standard == "stat_rel_err") return share_beyond(1e-7, 10 * by_dtype(0x1p-13, 0x1p-10, 0x1p-7)) == 0;
  if (standard == "whitebox")
    return share_beyond(by_dtype(1e-4, 2e-3, 2e-3), by_dtype(1e-4, 2e-3, 5e-3)) == 0;
  if (standard == "single_bm")
    return share_beyond(by_dtype(0x1p-11, 0x1p-8, 0x1p-7), by_dtype(0x1p-11, 0x1p-8, 0x1p-7)) == 0;
  if (standard == "binary_equal") return share_beyond(0, 0) == 0;

  std::array<double, 4> sums{};
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const std::array parts = {actual[i] * expected[i], actual[i] * actual[i], expected[i] * expected[i],
                              std::pow(actual[i] - expected[i], 2)};
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += parts[k];
  }
  if (standard == "cosine") return sums[0] / std::sqrt(sums[1] * sums[2]) >= 0.99;
  // Under `auto`, only a fault that hardly shows may pass. A declared narrow type hides more of one: a
  // sixteenth of a sum, and more where its terms cancel or few or equal results cannot show a common factor.
  const bool cancels = planting.range[0] < 0;
  double hidden = 0.015;
  if (planting.contract.starts_with("intermediates") && planting.dtype == bfloat16 &&
      (cancels || actual.size() < 4 || planting.range[0] == planting.range[1]))
    hidden = 0.05;
  if (planting.contract.starts_with("accumulator") && planting.dtype != float32)
    hidden = cancels || planting.operation == Operation::product ? 0.3 : 0.1;
  if (planting.operation == Operation::product && planting.contract.starts_with("intermediates") &&
      planting.dtype != float32)
    hidden = 0.16;
  return std::sqrt(sums[3] / sums[2]) < hidden || share_beyond(2 * ulp(planting.dtype, 0), 0) == 0;
}

// Returns whether the fault was one that had to fail.
bool expect_no_wrong_pass(const Planting& planting, std::uint64_t seed) {
  SCOPED_TRACE(fmt::format("operation {}, {} x {} {} in {}, fault {}, '{}' under {}, seed {}",
                           static_cast<int>(planting.operation), planting.rows, planting.terms,
                           name(planting.dtype), planting.range, static_cast<int>(planting.fault),
                           planting.contract, planting.standard, seed));
  const Tensors inputs = planting.drawn(seed);
  const Tensor expected = planting.computed(inputs, float64, planting.terms);
  const auto judged = [&](const Tensor& actual) {
    Evidence evidence = evidence_of(actual, expected);
    evidence.inputs = inputs;
    evidence.contract = parse_contract(planting.contract);
    evidence.rerun = [&](const Tensors& moved) {
      return Tensors{planting.computed(moved, float64, planting.terms)};
    };
    return judge(evidence, {.standard = planting.standard, .weak_case_warnings = false});
  };
  const Tensor rounded = cast(expected, planting.dtype);
  if (!std::ranges::all_of(values_of(rounded), [](double value) { return std::isfinite(value); }))
    return false;
  EXPECT_EQ(said({judged(rounded).findings}), "");
  const Tensor faulty = planting.faulty(inputs);
  if (formula_allows(planting, values_of(faulty), values_of(expected))) return false;
  EXPECT_FALSE(judged(faulty).findings.empty());
  return true;
}

TEST(GrossFaults, NonePassesThatTheStandardsFormulaDoesNotAllow) {
  std::mt19937_64 random(GTEST_FLAG_GET(random_seed));
  const auto pick = [&](const auto& choices) { return choices[random() % choices.size()]; };
  int gross = 0;
  constexpr int kPlantings = 1500;
  for (int number = 0; number < kPlantings; ++number) {
    const DType dtype = pick(std::array{float32, float16, bfloat16});
    const std::string own(name(dtype));
    const std::array<std::string, 8> contracts = {"",
                                                  "intermediates=" + own,
                                                  "accumulator=" + own,
                                                  "ulps=1",
                                                  "finite_only",
                                                  "flushes_subnormals",
                                                  "any_tie_order",
                                                  "nondeterministic, any_zero_sign"};
    constexpr std::array kStandards = {"mix_tolerance", "stat_rel_err", "isclose",   "binary_equal",
                                       "cosine",        "whitebox",     "single_bm", "mixed_tolerance_bm"};
    const auto bits = static_cast<int>(4 + random() % (number % 100 == 0 ? 13 : 7));
    const Planting planting{static_cast<Operation>(random() % 6),
                            dtype,
                            8,
                            (1 << bits) + static_cast<std::int64_t>(random() % 8),
                            pick(std::array<std::array<double, 2>, 3>{{{-2, 2}, {0, 2}, {1, 1}}}),
                            pick(contracts),
                            random() % 3 == 0 ? pick(kStandards) : "auto",
                            static_cast<Fault>(random() % 6)};
    gross += expect_no_wrong_pass(planting, random()) ? 1 : 0;
  }
  EXPECT_GT(gross, kPlantings * 2 / 3);
}

TEST(GrossFaults, NorInTheLongestSums) {
  const std::uint64_t seed = GTEST_FLAG_GET(random_seed);
  const Planting plantings[] = {
      {Operation::sum, float32, 1, 1 << 24, {0, 2}, "", "auto", Fault::scale},
      {Operation::sum, float32, 1, 1 << 22, {0.1, 0.1}, "", "auto", Fault::lost_block},
      {Operation::product, float32, 1, 1 << 20, {-2, 2}, "", "auto", Fault::scale},
      {Operation::norm, bfloat16, 1, 1 << 20, {-2, 2}, "intermediates=bfloat16", "auto", Fault::lost_block},
      {Operation::dot, bfloat16, 1, 1 << 20, {0, 2}, "accumulator=bfloat16", "auto", Fault::lost_block},
      {Operation::attention, float16, 4, 1 << 18, {-2, 2}, "intermediates=float16", "auto", Fault::scale},
  };
  for (const Planting& planting : plantings) EXPECT_TRUE(expect_no_wrong_pass(planting, seed));
}

}  // namespace
}  // namespace opvet
