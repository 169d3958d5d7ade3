#include "targets/capi/engine_call.h"

#include <utility>

#include "base/text.h"
#include "record/prints.h"
#include "targets/ascendc/direct/library_source.h"
#include "targets/ascendc/direct/runtime_news.h"

namespace opvet::capi {
namespace {

void add_news(Report& report, Outcome& outcome) {
  ascendc::RuntimeNews news;
  for (const std::string& line : report.news) news.add(line);
  news.require_support();
  outcome.findings.insert(outcome.findings.begin(), news.findings.begin(), news.findings.end());
  outcome.warnings = news.warnings;
  if (!news.printed.empty()) outcome.details[kPrintedDetail] = news.printed;
  report.faulted |= news.is_spoilt;
}

}  // namespace

EngineCall::EngineCall(Engine& engine, Session session, std::string function, std::optional<Refusal> refusal)
    : engine_(engine), session_(std::move(session)), function_(std::move(function)), refusal_(refusal) {}

Outcome EngineCall::run(const Tensors& staged, FillKind fill) {
  Program program = make_program(staged);
  program.other_fill = fill == FillKind::other;
  Report report;
  try {
    report = engine_.run(session_, program);
  } catch (const std::runtime_error& failure) {
    if (session_.runtime == Runtime::simulator) ascendc::skip_if_left_open(failure.what());
    throw;
  }
  Outcome outcome{.findings = report.findings};
  if (!report.library.empty()) outcome.details["library"] = report.library;
  add_news(report, outcome);
  review(report, outcome);
  if (report.faulted) return outcome;
  if (refusal_) {
    check_refusal(report.failure, outcome);
  } else if (report.failure) {
    outcome.refusal = failure_text(*report.failure);
  } else {
    collect_outputs(staged, report, outcome);
  }
  return outcome;
}

std::vector<double> EngineCall::time(const Tensors& staged, const TimingRequest& request) {
  Program program = make_program(staged);
  program.warmup = request.warmup;
  program.repeats = request.repeats;
  program.cold_cache = request.cold_cache;
  const Report report = engine_.run(session_, program);
  if (report.faulted) throw Error("while it was timed: {}", report.findings.at(0).message);
  if (report.failure) throw Error("while it was timed: {}", failure_text(*report.failure));
  return report.microseconds;
}

std::string EngineCall::status_text(std::int64_t status) const {
  const std::string known = status_name(status);
  return known.empty() ? fmt::format("status {}", status) : fmt::format("{} ({})", known, status);
}

std::string EngineCall::failure_text(const Failure& failure) const {
  const std::string_view text = trim(failure.text);
  if (failure.from_hook)
    return fmt::format("{} reported argument {} of {} as illegal", failure.symbol, failure.status, text);
  return fmt::format("{} gave {}{}{}", failure.symbol, status_text(failure.status), text.empty() ? "" : ": ",
                     text);
}

void EngineCall::check_refusal(const std::optional<Failure>& failure, Outcome& outcome) const {
  const std::optional<std::int64_t>& wanted = refusal_->status;
  const std::string got = failure ? failure_text(*failure) : function_ + " accepted its arguments";
  outcome.details["status"] = got;
  if (failure && wanted.value_or(failure->status) == failure->status) return;
  outcome.findings.push_back(
      {FindingKind::status,
       fmt::format("expected {}, but {}", wanted ? status_text(*wanted) : "an error", got)});
}

}  // namespace opvet::capi
