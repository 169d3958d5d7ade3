#include "explore/laboratory.h"

#include <algorithm>

#include "base/progress.h"
#include "host/process.h"
#include "run/case_parts.h"
#include "run/probes/probes.h"
#include "run/trial.h"

namespace opvet {
namespace {

// A table has to state the shapes that were left open. False when the target rejects the case.
bool infer_open_shapes(Worker& worker, Case& c) {
  const auto is_open = [](const TensorSpec& spec) { return spec.shape == Shape{-2}; };
  if (std::ranges::none_of(c.tensors, is_open) && !c.has_maker()) return true;
  const std::optional<BoundCase> bound = bind_case(worker, c);
  if (!bound) return false;
  if (c.has_maker()) std::tie(c.slots, c.attributes) = std::tie(bound->c.slots, bound->c.attributes);
  if (std::ranges::none_of(bound->c.tensors, is_open)) c.tensors = bound->c.tensors;
  return true;
}

}  // namespace

bool Attempt::raised() const {
  // A simulated operator declines a made case when it is bound. Any status after that is a broken rule.
  if (c.traits().from_source) return false;
  const auto is_refusal = [](const Finding& finding) { return finding.kind == FindingKind::status; };
  return failed() && std::ranges::all_of(record.findings, is_refusal);
}

std::string Attempt::step() const { return detail(record, kFailedProbeDetail); }

std::string Attempt::crash_site() const {
  return kind() == FindingKind::crash ? record.findings.front().site : "";
}

bool Attempt::ran_too_long() const {
  return failed() && kind() == FindingKind::timeout && seconds > 0.9 * kMostSecondsOfALaunch;
}

void Attempt::doubt(std::string_view guessed) {
  record.status = Status::skip;
  record.reason =
      fmt::format("add this case to the table if it is valid, since opvet guessed {}. On {}, it found {}: {}",
                  guessed, case_summary(c), name(kind()), record.findings.front().message);
  record.findings.clear();
  record.metrics.clear();
  record.values_checked = false;
  is_doubtful = true;
}

Laboratory::Laboratory(Worker& owner, const Family& members, double seconds)
    : worker(owner), family(members), seconds_(seconds) {}

Attempt Laboratory::run(const Point& point, const std::string& name, bool keep_failure) const {
  const auto start = std::chrono::steady_clock::now();
  Attempt attempt{family.make_case(point), {.status = Status::skip}};
  if (!name.empty()) attempt.c.name = name;
  if (infer_open_shapes(worker, attempt.c)) attempt.record = run_case(worker, attempt.c, keep_failure);
  // The same Ctrl-C may have ended a host, which is no fault of its case.
  if (interrupted()) throw Interrupted();
  if (worker.settings.fresh_process_per_case) worker.workspace.restart_hosts();
  attempt.seconds = seconds_since(start);
  return attempt;
}

Attempt Laboratory::run_afresh(const Point& point, const std::string& name, bool keep_failure) const {
  worker.workspace.restart_hosts();
  return run(point, name, keep_failure);
}

bool Laboratory::out_of_time() const { return seconds_since(started_) > allowed_seconds(); }

std::optional<BoundCase> bind_case(Worker& worker, Case c, bool with_path) {
  try {
    const Trial trial(worker, std::move(c));
    return BoundCase{trial.c.without_implicit_inputs(), with_path ? trial.call->path() : ""};
  } catch (const DeviceUnavailable&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const OverMemory&) {
    return std::nullopt;
  } catch (const Skip&) {
    return std::nullopt;
  }
}

}  // namespace opvet
