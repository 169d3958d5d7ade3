#include "judge/judge.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.h"
#include "judge/auto/automatic.h"
#include "judge/auto/budget.h"
#include "judge/auto/excuses.h"
#include "judge/auto/noise.h"
#include "judge/choices/choices.h"
#include "judge/standard.h"
#include "judge/weak.h"

namespace opvet {
namespace {

struct Explained {
  Finding finding;
  std::string advice;
};

void add_sentence(std::string& text, const std::string& sentence) {
  if (!sentence.empty()) text += (text.empty() ? "" : ". ") + sentence;
}

// Whether no computation gives this fill: a signalling NaN, or a boolean that is neither 0 nor 1.
bool unmistakable(DType dtype, Fill fill) {
  const DType part = real_part(dtype);
  if (part == DType::boolean) return (fill & 0xFF) > 1;
  return is_floating(part) && size_of(part) > 1 && std::isnan(load_element(part, &fill)) &&
         (fill >> (info(part).precision - 2) & 1) == 0;
}

// Adds the verdict on one output.
class OutputJudge {
 public:
  OutputJudge(const Subject& subject, Verdict& verdict)
      : subject_(subject),
        output_(subject.output),
        standard_(choose_standard(subject.actual.dtype, output_.tolerance, subject.settings)),
        verdict_(verdict),
        metrics_(verdict.metrics.emplace_back()) {}

  void run() {
    metrics_.dtype = name(output_.actual.dtype);
    metrics_.shape = output_.actual.shape;
    metrics_.standard = standard_.name;
    if (!comparable()) return;
    if (output_.actual.elements() == 0) {
      metrics_.precision = "100%";
      return;
    }
    Ruling ruling = apply(standard_);
    if (!ruling.decided_by.empty()) metrics_.standard = ruling.decided_by;
    if (!ruling.pass && standard_.takes_tolerances) forgive_rounding(ruling);
    condemn_fill(ruling);
    std::optional<Ruling> second_opinion;
    if (ruling.pass && standard_.name != "auto" && ruling.decided_by.empty()) {
      second_opinion = apply(find_standard("auto"));
      if (!second_opinion->pass) condemn_likely_fill(second_opinion->allowed, ruling);
    }
    if (ruling.pass && metrics_.standard != "random_bm") {
      if (std::optional<Ruling> blank = condemn_blank(subject_)) {
        record(ruling);
        metrics_.precision = ruling.precision == "PASS" ? "FAIL" : blank->precision;
        return fail_with(explain(*blank, "auto", &metrics_));
      }
    }
    record(ruling);
    if (!ruling.pass) return fail_with(explain(ruling, metrics_.standard, &metrics_));
    if (second_opinion && !second_opinion->pass) {
      Explained other = explain(*second_opinion, "auto", nullptr);
      add_sentence(other.finding.message, other.advice);
      warn(fmt::format("it passes {}, but auto would fail it: {}", standard_.name, other.finding.message));
    }
    const bool one_sign_errs = (standard_.name == "auto" || metrics_.standard == "auto") &&
                               sum_of_one_sign_errs(subject_, ruling.measures);
    if (metrics_.standard == "auto") note_doubts(ruling.measures, one_sign_errs);
    if (!subject_.settings.weak_case_warnings) return;
    if (const std::string words = weakness(subject_, standard_, ruling, one_sign_errs); !words.empty())
      warn("weak case: " + words);
  }

 private:
  void fail(Finding finding) {
    metrics_.pass = false;
    verdict_.findings.push_back(of_output(subject_.index, std::move(finding)));
  }

  void warn(const std::string& words) {
    verdict_.warnings.push_back(fmt::format("output {}: {}", subject_.index, words));
  }

  void note_doubts(const Measures& measures, bool one_sign_errs) {
    if (!subject_.evidence.rerun || !holds_floats(output_.actual)) return;
    const std::int64_t terms = std::max(terms_of(subject_), shrinkage(subject_.evidence, output_.actual));
    if (terms >= kFewestTerms && may_hide_terms(measures.max_abs_error, measures.max_abs_expected,
                                                output_.actual.dtype, static_cast<double>(terms)))
      verdict_.doubts.sums.push_back({subject_.index, terms});
    verdict_.doubts.weights |= one_sign_errs;
  }

  // TTK compares neither shapes nor dtypes, so under its rules a difference is only a warning.
  bool comparable() {
    const Tensor& actual = output_.actual;
    const Tensor& expected = output_.expected;
    const bool strict = !subject_.settings.ttk_rules || standard_.name == "auto";
    if (output_.expected_dtype && *output_.expected_dtype != actual.dtype) {
      std::string words =
          fmt::format("its dtype is {}, expected {}", name(actual.dtype), name(*output_.expected_dtype));
      strict ? fail({FindingKind::dtype, std::move(words)}) : warn(words);
    }
    if (actual.shape != expected.shape) {
      std::string words =
          fmt::format("its shape is {}, expected {}", shape_text(actual.shape), shape_text(expected.shape));
      strict || actual.elements() != expected.elements() ? fail({FindingKind::shape, std::move(words)})
                                                         : warn(words);
    }
    if (metrics_.pass) return true;
    const bool one_empty = (actual.elements() == 0) != (expected.elements() == 0);
    metrics_.precision = actual.elements() == expected.elements() || one_empty
                             ? "0%"
                             : fmt::format("{} vs {}", actual.elements(), expected.elements());
    return false;
  }

  Ruling apply(const Standard& standard) const {
    Ruling ruling = standard.apply(subject_);
    if (!ruling.pass && subject_.evidence.contract.any_tie_order && is_integral(output_.actual.dtype) &&
        differs_only_in_ties(subject_)) {
      ruling.pass = true;
      ruling.precision = percent_text(1);
    }
    return ruling;
  }

  // An element that was never written fails under every standard, even where NaN is expected.
  void condemn_fill(Ruling& ruling) const {
    const Tensor& actual = output_.actual;
    const bool suspect = ruling.measures.actual_nonfinite > 0 || actual.dtype == DType::boolean;
    if (!output_.fill || !suspect || !unmistakable(actual.dtype, *output_.fill)) return;
    const auto unwritten = [&actual, fill = *output_.fill](const Pair& pair) {
      return (!pair.actual_finite() || pair.actual > 1) &&
             holds_fill(actual.dtype, actual.at(pair.flat), fill);
    };
    if (subject_.pairs().all([&](const Pair& pair) { return !unwritten(pair); })) return;
    condemn(unwritten, ruling);
  }

  // Other fills could be results. One is not where it is wrong under both the standard and `auto`.
  void condemn_likely_fill(const Allowance& by_auto, Ruling& ruling) const {
    if (!output_.fill || !by_auto || !ruling.allowed) return;
    const auto wrong = [by_auto, by_standard = ruling.allowed](const Pair& pair) {
      return pair.error > by_auto(pair) && (pair.error > by_standard(pair) || !pair.actual_finite());
    };
    const auto unwritten = [&actual = output_.actual, fill = *output_.fill, wrong](const Pair& pair) {
      return holds_fill(actual.dtype, actual.at(pair.flat), fill) && wrong(pair);
    };
    std::int64_t all_wrong = 0;
    std::int64_t filled = 0;
    subject_.pairs().each([&](const Pair& pair) {
      if (!wrong(pair)) return;
      ++all_wrong;
      filled += unwritten(pair) ? 1 : 0;
    });
    // A wrong byte is the fill by chance once in 256 times.
    if (filled > 0 && (size_of(output_.actual.dtype) > 1 || 8 * filled > all_wrong))
      condemn(unwritten, ruling);
  }

  static void condemn(const std::function<bool(const Pair&)>& unwritten, Ruling& ruling) {
    ruling.allowed = [unwritten,
                      others = ruling.pass ? nullptr : ruling.allowed](const Pair& pair) -> double {
      return unwritten(pair) ? -1 : others ? others(pair) : INFINITY;
    };
    if (ruling.pass) ruling.reason.clear();
    ruling.pass = false;
    ruling.kind = FindingKind::unwritten;
  }

  // No tolerance asks more of an element than to be correctly rounded.
  void forgive_rounding(Ruling& ruling) const {
    const Tensor& expected = output_.expected;
    if (!is_floating(output_.actual.dtype) || !is_floating(expected.dtype) ||
        size_of(expected.dtype) <= size_of(output_.actual.dtype))
      return;
    // A little over half, for the roundings of the wider type.
    const auto rounded = [grid = Grid(output_.actual.dtype)](const Pair& pair) {
      return pair.finite() && pair.error <= 0.52 * grid.ulp(pair.magnitude);
    };
    std::vector<double> values;
    values.reserve(expected.elements());
    subject_.pairs().each(
        [&](const Pair& pair) { values.push_back(rounded(pair) ? pair.actual : pair.expected); });
    OutputEvidence settled = output_;
    settled.expected = Tensor::borrow(DType::float64, expected.shape, values.data());
    Ruling second = standard_.apply(
        {subject_.evidence, subject_.index, settled, settled.actual, subject_.settings, subject_.noise});
    // A failure keeps the figures of the standard's own formula.
    if (second.pass) {
      second.measures = ruling.measures;
      ruling = std::move(second);
    }
    ruling.allowed = [rounded, others = ruling.allowed](const Pair& pair) {
      return rounded(pair) ? std::max(pair.error, others(pair)) : others(pair);
    };
  }

  void record(const Ruling& ruling) {
    metrics_.precision = ruling.precision;
    metrics_.numbers = ruling.numbers;
    const auto add = [&](const char* key, double value) {
      const auto has_key = [&](const auto& number) { return number.first == key; };
      if (std::none_of(metrics_.numbers.begin(), metrics_.numbers.end(), has_key))
        metrics_.numbers.emplace_back(key, value);
    };
    add("max_abs_error", ruling.measures.max_abs_error);
    add("max_rel_error", ruling.measures.max_rel_error);
    for (const std::string& words : ruling.warnings) warn(words);
    if (ruling.undeclared_zero_signs == 0 || output_.is_gradient) return;
    warn(
        fmt::format("{} of its zeros have the wrong sign; if that is by design, add `any_zero_sign` to the "
                    "case's contract",
                    ruling.undeclared_zero_signs));
    if (verdict_.zero_sign_warning.empty()) verdict_.zero_sign_warning = verdict_.warnings.back();
  }

  Explained explain(const Ruling& ruling, std::string_view standard, OutputMetrics* metrics) const {
    Diagnosis diagnosis =
        ruling.allowed ? diagnose(subject_.pairs(), ruling.allowed, output_.fill) : Diagnosis{};
    // A wrong integer, or a narrow float, can equal the fill by chance.
    const bool telling = size_of(output_.actual.dtype) >= 4 && !is_integral(output_.actual.dtype);
    const bool unwritten = diagnosis.unwritten > 0 && (2 * diagnosis.unwritten > diagnosis.wrong || telling);
    const FindingKind kind = ruling.kind.value_or(unwritten                 ? FindingKind::unwritten
                                                  : diagnosis.nonfinite > 0 ? FindingKind::nonfinite
                                                                            : FindingKind::value);
    std::string message = diagnosis.wrong > 0 ? summary(diagnosis, subject_.pairs()) : "";
    if (standard == "auto" && !ruling.reason.empty()) {
      message = ruling.reason + (message.empty() ? "" : ": ") + message;
    } else if (!ruling.reason.empty()) {
      add_sentence(message,
                   fmt::format("{} {}: {}", message.empty() ? "under" : "Under", standard, ruling.reason));
    }
    const Advice advice =
        ruling.advice && kind != FindingKind::unwritten ? ruling.advice(diagnosis) : Advice{};
    if (metrics != nullptr && metrics->precision.empty())
      metrics->precision = percent_text(1 - static_cast<double>(diagnosis.wrong) /
                                                static_cast<double>(output_.actual.elements()));
    if (metrics != nullptr && ruling.allowed) metrics->picture = std::move(diagnosis.picture);
    return {{.kind = kind, .message = std::move(message), .declaration = advice.declaration}, advice.text};
  }

  void fail_with(Explained explained) {
    if (explained.finding.message.empty()) explained.finding.message = std::exchange(explained.advice, {});
    verdict_.advice[verdict_.findings.size()] = std::move(explained.advice);
    fail(std::move(explained.finding));
  }

  const Subject& subject_;
  const OutputEvidence& output_;
  const Standard& standard_;
  Verdict& verdict_;
  OutputMetrics& metrics_;
};

Verdict judge_outputs(const Evidence& evidence, const JudgeSettings& settings) {
  Verdict verdict;
  Noise noise(evidence, settings.threads);
  for (std::size_t index = 0; index < evidence.outputs.size(); ++index) {
    const OutputEvidence& output = evidence.outputs[index];
    if (!output.actual.present() && !output.expected.present()) {
      verdict.metrics.emplace_back().precision = "SUPPRESSED";
    } else if (!output.expected.present()) {
      throw Error("the reference gave nothing for output {}", index);
    } else if (!output.actual.present()) {
      verdict.metrics.push_back({.pass = false, .precision = "NO_OUTPUT"});
      verdict.findings.push_back(of_output(
          index, {FindingKind::shape, "it is missing, expected shape " + shape_text(output.expected.shape)}));
    } else {
      const Subject subject{evidence, index, output, output.actual, settings, noise};
      OutputJudge(subject, verdict).run();
    }
  }
  return verdict;
}

// An exact operator may be meant to give infinities, as a cast or a mask is.
bool only_overflows(const Evidence& evidence) {
  bool overflowed = false;
  const auto out_of_range = [&](const OutputEvidence& output) {
    if (!output.actual.present() || !output.expected.present() || output.expected.elements() == 0)
      return true;
    const Grid grid(output.actual.dtype);
    return is_floating(grid.dtype) && PairReader(output.expected, output.expected).all([&](const Pair& pair) {
      overflowed = overflowed || pair.magnitude >= grid.overflow;
      return !(pair.magnitude < grid.overflow);
    });
  };
  return !evidence.contract.exact && std::ranges::all_of(evidence.outputs, out_of_range) && overflowed &&
         std::ranges::any_of(evidence.inputs, holds_floats) && !has_nonfinite_input(evidence);
}

bool chose_other_indices(const Evidence& evidence) {
  return std::ranges::any_of(evidence.outputs, [](const OutputEvidence& output) {
    return output.actual.present() && is_integral(output.actual.dtype) &&
           output.actual.shape == output.expected.shape &&
           measure(output.actual, output.expected).max_abs_error > 0;
  });
}

// Whatever the operator chose among equal values, all of its outputs must follow from that choice.
void reconsider_ties(const Evidence& evidence, const JudgeSettings& settings, Verdict& verdict) {
  const bool declared = evidence.contract.any_tie_order;
  const bool wrong = std::ranges::count(verdict.findings, FindingKind::value, &Finding::kind) > 0;
  if (!wrong && !(declared && evidence.outputs.size() > 1)) return;
  const bool other_indices = chose_other_indices(evidence);
  if (!other_indices && !(declared && wrong)) return;
  const bool explained = follow_tied_choices(evidence, [&](const Evidence& other) {
    if (chose_other_indices(other)) return false;
    Verdict with_its_choices = judge_outputs(other, settings);
    const bool right = with_its_choices.findings.empty();
    if (declared && (right || other_indices)) verdict = std::move(with_its_choices);
    return right;
  });
  if (!explained || declared) return;
  const Advice advice = tie_advice();
  if (std::ranges::count(verdict.findings, advice.declaration, &Finding::declaration) > 0) return;
  add_sentence(verdict.advice[verdict.findings.size() - 1], advice.text);
  verdict.findings.back().declaration = advice.declaration;
}

}  // namespace

Verdict judge(const Evidence& evidence, const JudgeSettings& settings) {
  Verdict verdict =
      judge_outputs(evidence.free_vector_signs ? with_vectors_aligned(evidence) : evidence, settings);
  reconsider_ties(evidence, settings, verdict);
  withdraw_lone_advice(evidence, verdict);
  for (const auto& [place, advice] : std::exchange(verdict.advice, {}))
    add_sentence(verdict.findings[place].message, advice);
  if (verdict.findings.empty() && only_overflows(evidence))
    verdict.unchecked_reason = "the whole reference overflows on these finite inputs; narrow their range";
  return verdict;
}

}  // namespace opvet
