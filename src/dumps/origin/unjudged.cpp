#include "dumps/origin/unjudged.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>
#include <tuple>

#include "base/error.h"
#include "dumps/replay/replayed_call.h"

namespace opvet::dumps {
namespace {

// Tells a tensor again after a reshape or a transpose.
using Likeness = std::tuple<double, double, std::int64_t>;

std::optional<Likeness> likeness_of(const Leaf& leaf) {
  const double highest = leaf.statistics[kMax].value;
  const double lowest = leaf.statistics[kMin].value;
  // Many tensors have the range of a constant, a mask or a set of indices.
  if (!leaf.is_tensor() || leaf.holds_integers() || !(highest > lowest) || is_mask(lowest))
    return std::nullopt;
  return Likeness{highest, lowest, element_count(leaf.shape)};
}

// For each call without a partner: whether its output is held against the bench where it arrives, at once or
// by way of other such calls.
std::vector<bool> judged_on_arrival(const Comparison& comparison, const RankFaults& judgement) {
  std::vector<bool> arrives(comparison.calls.size());
  const auto has_no_partner = [](const CallPair& pair) { return pair.bench == kNone || pair.other_steps; };
  if (comparison.target.filtered || std::ranges::none_of(comparison.calls, has_no_partner)) return arrives;
  std::set<Likeness> watched;
  for (std::size_t index = comparison.calls.size(); index-- > 0;) {
    const CallPair& pair = comparison.calls[index];
    if (pair.target == kNone) continue;
    const DumpedCall& call = comparison.call(pair);
    arrives[index] = has_no_partner(pair) && std::ranges::any_of(call.leaves, [&](const Leaf& leaf) {
                       const auto likeness = likeness_of(leaf);
                       return leaf.is_output() && likeness && watched.contains(*likeness);
                     });
    const bool watches = !call.in_backward && !judgement.unjudged[index];
    for (const Row& row : pair.rows) {
      const Leaf& leaf = comparison.leaf(pair, row);
      const bool judged = row.compared() ? watches && !comparison.may_be_garbage(pair, row)
                                         : arrives[index] && !leaf.is_output();
      if (const auto likeness = likeness_of(leaf); judged && likeness) watched.insert(*likeness);
    }
  }
  return arrives;
}

bool lacks_verdict(const Comparison& comparison, const RankFaults& judgement, std::size_t index,
                   const Row& row) {
  const CallPair& pair = comparison.calls[index];
  const Leaf& leaf = comparison.leaf(pair, row);
  if (row.target == kNone || !leaf.is_output() || !leaf.is_tensor() || !row.problem.empty() ||
      row.recomputed.outcome != Recomputed::Outcome::unknown)
    return false;
  if (row.match == Row::Match::unpaired) return !pair.paired() || pair.other_steps;
  return !row.compared() || (!row.distance.zero() && (judgement.unjudged[index] || leaf.holds_integers() ||
                                                      comparison.may_be_garbage(pair, row)));
}

std::vector<std::size_t> unjudged_calls(const Comparison& comparison, const RankFaults& judgement,
                                        const Session& session) {
  const std::vector<bool> arrives = judged_on_arrival(comparison, judgement);
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < std::min(judgement.tainted_from, comparison.calls.size()); ++index) {
    const CallPair& pair = comparison.calls[index];
    const DumpedCall& call = comparison.call(pair);
    const auto is_owed = [&](const Row& row) {
      return lacks_verdict(comparison, judgement, index, row) &&
             needs_no_verdict(comparison, pair, row).empty() &&
             session.selects(call.row_name(comparison.leaf(pair, row)), call.name);
    };
    if (!arrives[index] && std::ranges::any_of(pair.rows, is_owed)) found.push_back(index);
  }
  return found;
}

void note_outcomes(const Comparison& comparison, const Verdict& verdict, CallPair& pair) {
  for (Row& row : pair.rows) {
    if (row.target == kNone) continue;
    const auto output = output_position(comparison.call(pair), comparison.leaf(pair, row));
    if (!output) continue;
    const bool wrong = std::ranges::count(verdict.findings, output, &Finding::output) > 0;
    row.recomputed.outcome = wrong ? Recomputed::Outcome::wrong_elements : Recomputed::Outcome::right;
  }
}

}  // namespace

std::string_view needs_no_verdict(const Comparison& comparison, const CallPair& pair, const Row& row) {
  const DumpedCall& call = comparison.call(pair);
  const Leaf& leaf = comparison.leaf(pair, row);
  if (!leaf.is_output()) {
    return row.compared() ? "the call overwrites this input, or takes only its shape"
                          : "an input of another shape or type cannot be compared";
  }
  if (element_count(leaf.shape) == 0) return "it is empty";
  if (const std::string_view reason = has_nothing_to_judge(comparison.target, call); !reason.empty())
    return reason;
  if (is_made_of_recorded_calls(comparison.target, call)) return "the records of its operators stand for it";
  if (!pair.paired() && (comparison.bench.filtered || !comparison.bench.has_operators))
    return "the bench was dumped without such calls";
  return "";
}

bool replay_unjudged(Comparison& comparison, const RankFaults& judgement, Session& session) {
  if (comparison.mode != Dump::Mode::tensor) return false;
  const ReplaySettings settings{session.settings};
  std::string broken;  // Why Python cannot be used.
  bool wrong = false;
  for (const std::size_t index : unjudged_calls(comparison, judgement, session)) {
    CallPair& pair = comparison.calls[index];
    Verdict& verdict = comparison.replayed[index];
    verdict.unchecked_reason = broken;
    try {
      if (broken.empty()) verdict = replay_call(comparison.target, pair.target, false, settings, session);
    } catch (const Skip& skip) {
      verdict.unchecked_reason = skip.what();
    } catch (const Error& error) {
      verdict.unchecked_reason = broken = error.what();
    } catch (const HostDied& death) {
      verdict.unchecked_reason = broken = fmt::format("its reference did not finish: {}", death.what());
    }
    if (verdict.unchecked_reason.empty()) note_outcomes(comparison, verdict, pair);
    wrong = wrong || !verdict.findings.empty();
  }
  return wrong;
}

}  // namespace opvet::dumps
