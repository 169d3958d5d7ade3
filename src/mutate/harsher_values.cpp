#include "mutate/harsher_values.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "run/probes/probes.h"

namespace opvet {
namespace {

constexpr double kBytesThatShowABias = 1 << 14;
constexpr double kOrdinaryFactor = 0.75;
constexpr double kBytesForSpecialValues = 1 << 12;
constexpr double kMostBytesForSpecialValues = 1 << 20;
// One step for each kind of value that a kernel may treat apart. Each costs a run for every input and group.
constexpr std::array kSpecialSteps = {"negative", "ties",     "zeros",         "halfway",       "sweep",
                                      "huge_all", "tiny",     "limit",         "subnormal_all", "nan_rows",
                                      "inf_rows", "integers", "wide_integers", "integer_limits"};

// Few cases of about this size that together reach the survivors which are due.
std::vector<Case> cases_reaching(const Witnesses& witnesses, const std::function<bool(const Mutant&)>& is_due,
                                 double bytes) {
  std::set<std::string> due;
  for (const auto& [name, mutant] : witnesses.mutants) {
    if (mutant.catcher == nullptr && is_due(mutant)) due.insert(name);
  }
  const auto promise = [&](const Witness& one) {
    const auto reached =
        std::ranges::count_if(due, [&](const auto& name) { return one.reached.contains(name); });
    const double excess = std::log((one.c.tensor_bytes() + 1) / bytes);
    return one.can_vary() ? static_cast<double>(reached) / (1 + excess * excess) : 0;
  };
  std::vector<Case> cases;
  while (!due.empty()) {
    const Witness& best = *std::ranges::max_element(witnesses.all, {}, promise);
    if (promise(best) == 0) break;
    std::erase_if(due, [&](const std::string& name) { return best.reached.contains(name); });
    cases.push_back(best.c);
  }
  return cases;
}

// Integers keep theirs, since they may be indices. Returns whether there was any.
bool drop_ranges(Case& c) {
  bool had_range = false;
  for (TensorSpec& spec : c.tensors) {
    if (is_floating(spec.dtype)) had_range |= std::exchange(spec.data, {}).stated;
  }
  return had_range;
}

// A kernel compares its inputs with its attributes, and random values seldom equal one. Returns whether any
// was planted.
bool plant_attributes(Case& c) {
  bool planted = false;
  for (const std::size_t input : free_inputs(c)) {
    TensorSpec& spec = c.tensors[input];
    for (const Value& value : c.attributes.items()) {
      const bool is_whole = value.kind() == Value::Kind::integer;
      if (spec.structure || !(is_whole || (value.kind() == Value::Kind::real && is_floating(spec.dtype))))
        continue;
      for (const long double near : {value.as_number(), value.as_number() - (is_whole ? 1 : 0)}) {
        if (!is_floating(spec.dtype) && (near < spec.data.low || near > spec.data.high)) continue;
        spec.data.extras.push_back(near);
        spec.data.stated = planted = true;
      }
    }
  }
  return planted;
}

// Many an operator is wrong on some special values with no fault planted. The others can still judge.
void try_special_values(Witnesses& witnesses, Case c) {
  const auto run_with = [&](const std::vector<std::string>& steps) {
    c.options.probe = fmt::format("{}", fmt::join(steps, " "));
    return witnesses.run(c);
  };
  std::vector<std::string> left;
  left.reserve(kSpecialSteps.size());
  for (const char* step : kSpecialSteps) left.push_back(fmt::format("special:{}", step));
  left = probe_steps(left);
  Attempt attempt = run_with(left);
  std::vector<std::string> passing;
  while (attempt.failed()) {
    const auto failed = std::ranges::find(left, attempt.step());
    if (failed == left.end()) return;
    passing.insert(passing.end(), left.begin(), failed);
    left.erase(left.begin(), failed + 1);
    attempt = run_with(left);
    if (attempt.failed()) continue;
    passing.insert(passing.end(), left.begin(), left.end());
    attempt = run_with(passing);
    break;
  }
  witnesses.try_mutants_on(attempt);
}

void try_other_values(Witnesses& witnesses, const Case& c) {
  if (Case equal = c; plant_attributes(equal)) witnesses.try_strictly(equal);
  // In its row's ranges the operator may do next to nothing.
  Case free = c;
  const Witness* plain = drop_ranges(free) ? witnesses.try_strictly(free) : nullptr;
  if (plain == nullptr) plain = witnesses.try_strictly(c);
  const auto is_open = [&](const Mutants::value_type& entry) {
    return entry.second.catcher == nullptr && entry.second.depends_on_values &&
           plain->reached.contains(entry.first);
  };
  // A clamp or a test for NaN does nothing on ordinary values.
  if (plain != nullptr && c.tensor_bytes() <= kMostBytesForSpecialValues &&
      std::ranges::any_of(witnesses.mutants, is_open))
    try_special_values(witnesses, plain->c);
}

}  // namespace

bool loosen_factors(Case& c) {
  const Value stated = c.attributes;
  for (const auto& [attribute, value] : stated.as_fields()) {
    if (value->kind() == Value::Kind::real && (value->as_number() == 0 || value->as_number() == 1))
      c.attributes.set(attribute, Value::real(kOrdinaryFactor));
  }
  return c.attributes != stated;
}

void try_stricter_standard(Witnesses& witnesses) {
  for (const Case& c : cases_reaching(witnesses, &Mutant::changes_results, kBytesThatShowABias))
    witnesses.try_strictly(c);
}

void try_harsher_values(Witnesses& witnesses) {
  for (Case& c : cases_reaching(witnesses, &Mutant::depends_on_values, kBytesForSpecialValues)) {
    try_other_values(witnesses, c);
    if (loosen_factors(c)) try_other_values(witnesses, c);
  }
}

}  // namespace opvet
