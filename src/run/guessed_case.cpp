#include "run/guessed_case.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "run/case_parts.h"
#include "run/kernel_goldens.h"
#include "run/trial.h"

namespace opvet {
namespace {

// A case that the reference takes is a valid one, and its outputs have the reference's shapes.
// Gives the reference's complaint if it rejects the case.
std::string confirm_with_reference(Worker& worker, Guess& guess) {
  Trial trial(worker, guess.c);
  std::optional<Expected> expected;
  Record trouble;
  record_trouble(trouble, [&] { expected = trial.expect(trial.make_inputs()); });
  if (!expected) return trouble.reason;
  Case confirmed = guess.c;
  std::size_t output = 0;
  for (const std::size_t tensor : confirmed.output_tensors()) {
    if (output == expected->outputs.size() || !expected->outputs[output].values.present()) return {};
    TensorSpec& spec = confirmed.tensors[tensor];
    const Shape& shape = expected->outputs[output++].values.shape;
    if (guess.assumes_outputs && !spec.shape_from_data && !spec.reuses) spec.shape = shape;
    // The two read a guessed size or count differently, and so the guess may be invalid.
    if (!spec.shape_from_data && spec.shape != shape) return {};
  }
  guess.c = std::move(confirmed);
  guess.assumes_outputs = guess.relates_shapes = false;
  guess.chosen.clear();
  return {};
}

// A gradient that takes both the forward call's input and its result may compute from either.
bool takes_forward_result(const Case& c) {
  const auto has_input = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(c.slots, [&](const Slot& slot) {
      const std::vector<std::string> own = split(to_lower(slot.name), '_');
      return slot.role == Role::input && slot.count > 0 && std::ranges::count(own, "grad") == 0 &&
             std::ranges::find_first_of(own, words) != own.end();
    });
  };
  const std::string op = to_lower(c.op);
  return (op.find("grad") != op.npos || op.find("backward") != op.npos) &&
         has_input({"x", "input", "self"}) && has_input({"y", "out", "output", "result"});
}

// Indices that repeat can make two writes meet, and ones out of range can make anything meet. Neither
// explains a read of UB that no event orders.
bool lacks_an_event(const Finding& finding, const Record& record) {
  return finding.lacks_event &&
         std::ranges::count(record.findings, FindingKind::out_of_bounds, &Finding::kind) == 0;
}

// Such an output may be the gradient of an input that should be smaller than the others, as one number for
// each channel is.
bool fills_some_outputs_only_in_part(const Finding& finding, const Record& record, const Case& c) {
  const std::size_t outputs = c.output_tensors().size();
  const auto unfilled = std::ranges::count(record.findings, FindingKind::unwritten, &Finding::kind);
  return finding.kind == FindingKind::unwritten && finding.untouched.empty() && !record.values_checked &&
         std::cmp_less(unfilled, outputs) && c.tensors.size() > outputs + 1;
}

std::vector<std::string> doubts_about(const Finding& finding, const Record& record, const Guess& guess) {
  std::vector<std::string> doubts;
  if (lacks_an_event(finding, record)) return doubts;
  if (guess.has_indices) doubts.emplace_back("the values of integer inputs");
  // Pipes are ordered, or not, whatever the tensors are.
  if (finding.kind == FindingKind::race) return doubts;
  // A kernel may assert what its data must be like, and tiling may refuse a variant of a guess.
  const bool ran = record.details.contains("kernel_name");
  const bool is_refusal = finding.kind == FindingKind::status && !record.details.contains("tiling_key");
  if (((finding.kind == FindingKind::crash && ran) || is_refusal) && !guess.has_indices)
    doubts.emplace_back("the inputs' values");
  if (finding.kind == FindingKind::input_changed) doubts.emplace_back("that no input is updated by design");
  if (may_be_switched_off(finding, record, guess.c)) doubts.emplace_back("that every output is in use");
  if (finding.kind == FindingKind::value && takes_forward_result(guess.c))
    doubts.emplace_back("the forward call's result");
  if (guess.assumes_outputs) doubts.emplace_back("the outputs' shapes");
  if (guess.relates_shapes || fills_some_outputs_only_in_part(finding, record, guess.c))
    doubts.emplace_back("how the inputs' shapes go together");
  doubts.insert(doubts.end(), guess.chosen.begin(), guess.chosen.end());
  return doubts;
}

bool hangs(const Record& record) {
  return std::ranges::count(record.findings, FindingKind::timeout, &Finding::kind) > 0;
}

// The kernel wrote just the outputs that the operator's author stated, and inference gives others.
bool only_inference_disagrees(const Record& record, const Guess& guess) {
  const auto is_of_shape = [](const Finding& finding) { return finding.kind == FindingKind::shape; };
  const auto has_a_room = [](const TensorSpec& spec) { return spec.shape_from_data || spec.reuses; };
  return guess.assumes_outputs && record.details.contains("kernel_name") &&
         std::ranges::all_of(record.findings, is_of_shape) &&
         std::ranges::none_of(guess.c.tensors, has_a_room);
}

// What hangs on the guess would only distract from a finding that stands.
void demote_doubtful_findings(Record& record, const Guess& guess) {
  if (only_inference_disagrees(record, guess)) return;
  std::vector<Finding> standing;
  for (const Finding& finding : record.findings) {
    if (doubts_about(finding, record, guess).empty()) {
      standing.push_back(finding);
    } else {
      record.warnings.push_back(
          fmt::format("the guess may be why it also found {}: {}", name(finding.kind), finding.message));
    }
  }
  record.findings = std::move(standing);
}

// A case that passes tells the author how far a fault reaches. Gives its summary, or nothing.
std::string first_that_passes(Worker& worker, std::span<const Guess> guesses) {
  for (const Guess& guess : guesses) {
    const Record record = run_case(worker, guess.c, false);
    if (record.status == Status::pass) return case_summary(guess.c);
    if (hangs(record)) break;
  }
  return {};
}

GuessedRun first_that_tells(Worker& worker, std::vector<Guess> guesses) {
  std::optional<GuessedRun> inconclusive;
  std::string set_aside;
  std::vector<Guess> rejected;
  std::string complaint;
  for (std::size_t index = 0; index < guesses.size() + rejected.size(); ++index) {
    Guess guess = index < guesses.size() ? guesses[index] : rejected[index - guesses.size()];
    if (index < guesses.size() && !guess.is_certain()) {
      std::string said;
      // The run itself reports a case that cannot be bound.
      Record unused;
      record_trouble(unused, [&] { said = confirm_with_reference(worker, guess); });
      if (!said.empty()) {
        // If the reference takes no guess, every other check is still worth running.
        if (complaint.empty()) complaint = said;
        rejected.emplace_back(guess).c.reference = "disable";
        continue;
      }
    }
    GuessedRun run{guess, run_case(worker, guess.c)};
    Record& record = run.record;
    if (index >= guesses.size())
      record.warnings.push_back("give a table with a valid row; on a guessed one, " + complaint);
    record.details[kGuessedDetail] = case_summary(guess.c);
    const bool hung = hangs(record);
    const bool doubtful = record.status == Status::fail && skip_if_doubtful(record, guess);
    if (record.status == Status::pass && !set_aside.empty())
      record.warnings.push_back("another guessed case did not pass: " + set_aside);
    if (record.status == Status::fail) {
      demote_doubtful_findings(record, guess);
      const std::size_t next = hung ? guesses.size() : std::min(index + 1, guesses.size());
      if (const std::string passing = first_that_passes(worker, std::span(guesses).subspan(next));
          !passing.empty())
        record.warnings.push_back("another guessed case passes: " + passing);
    }
    if (record.status != Status::skip && record.status != Status::error) return run;
    if (doubtful && set_aside.empty()) set_aside = record.reason;
    if (!inconclusive) inconclusive = std::move(run);
    if (hung) break;
  }
  return std::move(*inconclusive);
}

}  // namespace

bool skip_if_doubtful(Record& record, const Guess& guess) {
  const auto stands = [&](const Finding& finding) { return doubts_about(finding, record, guess).empty(); };
  if (std::ranges::any_of(record.findings, stands) || only_inference_disagrees(record, guess)) return false;
  const Finding& first = record.findings.front();
  record.status = Status::skip;
  record.reason = fmt::format("give a table with a valid row, since opvet guessed {}. On {}, it found {}: {}",
                              fmt::join(doubts_about(first, record, guess), ", "), case_summary(guess.c),
                              name(first.kind), first.message);
  for (const Finding& finding : std::span(record.findings).subspan(1))
    record.warnings.push_back(fmt::format("it also found {}: {}", name(finding.kind), finding.message));
  record.findings.clear();
  record.metrics.clear();
  record.values_checked = false;
  return true;
}

GuessedRun run_guessed_case(Worker& worker, const Case& blank) {
  GuessedRun run{{blank}, blank_record(blank)};
  if (run.record.status == Status::error) return run;
  record_trouble(run.record,
                 [&] { run = first_that_tells(worker, worker.target(blank.kind).guesses(blank)); });
  return run;
}

}  // namespace opvet
