#include "judge/standard.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/text.h"
#include "judge/measure/sieve.h"

namespace opvet {
namespace {

constexpr Standard kStandards[] = {
    {"auto", "", apply_auto},
    {"mix_tolerance", "mixed", apply_mix_tolerance, true},
    {"stat_rel_err", "", apply_stat_rel_err, true},
    {"isclose", "close", apply_isclose, true},
    {"binary_equal", "binary,bin,md5", apply_binary_equal},
    {"cosine", "", apply_cosine},
    {"requant", "", apply_requant},
    {"quant", "", apply_quant},
    {"cross_check", "", apply_cross_check},
    {"whitebox", "", apply_whitebox},
    {"equal", "", apply_equal},
    {"single_bm", "default", apply_single_bm},
    {"double_benchmark", "cv_fused_double_benchmark", apply_double_benchmark},
    {"mixed_tolerance_bm", "", apply_mixed_tolerance_bm, true},
    {"random_bm", "", apply_distribution},
};

// combine_tolerances marks the parameters that came from a table's cells with this.
constexpr std::string_view kCellPrefix = "cell_";

const Standard& ttk_standard(DType output, const Tolerance& tolerance, const std::string& flag) {
  const std::string_view flagged = flag.empty() ? "" : find_standard(flag).name;
  const std::string_view of_plugin = tolerance.standard.empty() ? "" : find_standard(tolerance.standard).name;
  if (flagged == "auto") return find_standard("auto");
  if (is_integral(output)) {
    if (of_plugin != "quant") return find_standard("binary_equal");
    return find_standard(flagged == "binary_equal" || flagged == "requant" ? flagged : "quant");
  }
  if (info(output).packed_bits < 8 || output == DType::float8_e8m0) return find_standard("binary_equal");
  if (is_complex(output) || output == DType::hifloat8) {
    return find_standard(flagged == "binary_equal" ? flagged : is_complex(output) ? "isclose" : "requant");
  }
  return find_standard(!flagged.empty() ? flagged : !of_plugin.empty() ? of_plugin : "mix_tolerance");
}

// The standard that parameters stated without a name were written for.
std::string_view implied_standard(const Tolerance& tolerance) {
  const auto has = [&](const char* parameter) { return tolerance.parameters.contains(parameter); };
  if (has("required_matched_ratio") || has("max_abs_error_limit")) return "mix_tolerance";
  if (has("threshold")) return "stat_rel_err";
  return tolerance.parameters.empty() ? "auto" : "isclose";
}

}  // namespace

const Standard& find_standard(std::string_view name) {
  for (const Standard& standard : kStandards) {
    if (standard.name == name) return standard;
  }
  const std::string wanted = to_lower(trim(name));
  std::vector<std::string> names;
  for (const Standard& standard : kStandards) {
    names.emplace_back(standard.name);
    for (std::string& other : split(standard.other_names, ',')) names.push_back(std::move(other));
    if (std::find(names.begin(), names.end(), wanted) != names.end()) return standard;
  }
  throw Error("unknown standard '{}'{}", name, suggestion(wanted, names));
}

const Standard& choose_standard(DType output, const Tolerance& tolerance, const JudgeSettings& settings) {
  if (settings.ttk_rules) return ttk_standard(output, tolerance, settings.standard);
  const Standard& requested = find_standard(!settings.standard.empty()    ? settings.standard
                                            : !tolerance.standard.empty() ? tolerance.standard
                                                                          : implied_standard(tolerance));
  // A tolerance for floats must not let a wrong integer through.
  constexpr std::string_view kForIntegers[] = {"binary_equal", "quant",     "requant",  "whitebox",
                                               "equal",        "single_bm", "random_bm"};
  const bool suits = !is_integral(output) || std::find(std::begin(kForIntegers), std::end(kForIntegers),
                                                       requested.name) != std::end(kForIntegers);
  return suits ? requested : find_standard("auto");
}

void check_standard_name(const std::string& standard) { find_standard(standard); }

bool ttk_promotes(DType output, const Tolerance& tolerance, const std::string& standard) {
  const std::string_view chosen = ttk_standard(output, tolerance, standard).name;
  return chosen == "mix_tolerance" || chosen == "cross_check" || chosen == "auto";
}

Tolerance combine_tolerances(const Tolerance& of_case, const Tolerance& of_plugin) {
  if (!of_case.standard.empty()) return of_case;
  Tolerance combined = of_plugin;
  for (const auto& [parameter, value] : of_case.parameters) {
    combined.parameters[std::string(kCellPrefix) + parameter] = value;
  }
  return combined;
}

Measures Subject::measure(MeasureOptions options) const {
  options.imitate_overflow = true;
  options.threads = settings.threads;
  return opvet::measure(actual, output.expected, options);
}

std::optional<double> Subject::stated(const std::string& parameter, bool cell) const {
  const auto& parameters = output.tolerance.parameters;
  auto found = cell ? parameters.find(std::string(kCellPrefix) + parameter) : parameters.end();
  if (found == parameters.end()) found = parameters.find(parameter);
  if (found == parameters.end()) return std::nullopt;
  if (!(found->second >= 0)) throw Error("{} must be 0 or more, not {}", parameter, found->second);
  return found->second;
}

Allowance linear_allowance(double atol, double rtol) {
  return LinearAllowance{[=](const Pair& pair) { return pair.finite() ? atol + rtol * pair.magnitude : 0.0; },
                         {atol, rtol}};
}

void require_every_element(const Subject& subject, Ruling& ruling) {
  const std::int64_t wrong = subject.pairs().count_beyond(ruling.allowed);
  ruling.pass = wrong == 0;
  ruling.precision =
      percent_text(1 - static_cast<double>(wrong) / static_cast<double>(subject.actual.elements()));
}

bool rounds_to_actual(const Pair& pair, DType dtype) {
  if (pair.error == 0) return true;
  if (is_integral(dtype)) return false;
  const auto same = [&](double actual, double expected) {
    const double rounded = round_to(dtype, expected);
    return actual == rounded || (std::isnan(actual) && std::isnan(expected));
  };
  return same(pair.actual, pair.expected) && same(pair.actual_imag, pair.expected_imag);
}

std::string percent_text(double share) {
  const double percent = share * 100;
  return percent == std::floor(percent) ? fmt::format("{:.1f}%", percent) : fmt::format("{}%", percent);
}

}  // namespace opvet
