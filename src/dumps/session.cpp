#include "dumps/session.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <ranges>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "report/dump_summary.h"
#include "report/formats.h"

namespace opvet::dumps {
namespace {

constexpr const char* kCoverage = "coverage";

}  // namespace

Session::Results::Results(const std::filesystem::path& folder, const RunHeader& header)
    : journal(folder, header), files(folder, header), summary(make_dump_summary(folder)) {}

Session::Session(const SessionSettings& given) : settings(given) {}

bool Session::selects(const std::string& name, const std::string& call) const {
  const auto matches = [&](const std::string& pattern) {
    return pattern == name || fnmatch(pattern.c_str(), name.c_str(), 0) == 0 ||
           fnmatch(pattern.c_str(), call.c_str(), 0) == 0;
  };
  return settings.patterns.empty() ||
         std::any_of(settings.patterns.begin(), settings.patterns.end(), matches);
}

void Session::add(Record record) {
  if (!selects(record.case_name, record.op)) return;
  if (expects_values_ && record.status == Status::pass && !record.values_checked) count_unjudged(record);
  write(std::move(record));
}

void Session::add_unjudged(Record record) {
  if (selects(record.case_name, record.op)) count_unjudged(record);
  add(std::move(record));
}

void Session::count_unjudged(const Record& record) {
  DumpedCall call{.name = record.op};
  std::string label = record.case_name;
  if (parse_call_name(call))
    label = fmt::format("{}.{}{}", call.kind, call.is_module() ? call.operation() : call.api,
                        call.is_gradient() ? " (backward)" : "");
  Unjudged& unjudged = unjudged_[label];
  if (unjudged.calls.empty())
    unjudged.reason =
        record.reason.empty() && !record.warnings.empty() ? record.warnings.back() : record.reason;
  unjudged.calls.insert(detail(record, "place") + "/" + record.op);
}

void Session::add(const DumpFile& place, Status status, std::string reason) {
  Record record = dump_record(place, status, std::move(reason));
  if (status == Status::error || selects(record.case_name, "")) write(std::move(record));
}

void Session::write(Record record) {
  if (!results_) results_.emplace(settings.out, make_header(settings.command, settings.arguments));
  // Two leaves may name one file, and in the journal the later record of an id would hide the earlier.
  if (const int uses = ++uses_of_ids_[hash64(record.id)]; uses > 1) record.id += fmt::format(" ({})", uses);
  if ((record.status == Status::fail || record.status == Status::error) && record.id != kCoverage) {
    record.rerun = fmt::format("{} -k {} --out {}", settings.rerun_command, shell_word(record.case_name),
                               shell_word((settings.out / "replay").string()));
  }
  results_->journal.append(record);
  results_->totals.add(record);
  results_->summary->add(record);
  results_->files.add(std::move(record));
}

void Session::note(const std::string& text) {
  if (std::find(notes_.begin(), notes_.end(), text) == notes_.end()) notes_.push_back(text);
}

void Session::note_unjudged() {
  constexpr std::size_t kMostListed = 40;
  if (unjudged_.empty()) return;
  std::vector<std::pair<std::string, Unjudged>> operators(unjudged_.begin(), unjudged_.end());
  std::ranges::stable_sort(operators, std::greater(),
                           [](const auto& entry) { return entry.second.calls.size(); });
  note("Not judged:");
  for (const auto& [name, unjudged] : operators | std::views::take(kMostListed))
    note(fmt::format("{:>6} x {}: {}", unjudged.calls.size(), name, unjudged.reason));
  if (operators.size() > kMostListed) note(fmt::format("and {} more", operators.size() - kMostListed));
}

// As a record, so that every report agrees.
void Session::refuse_unchecked_pass() {
  if (exit_status(results_->totals, true) != 0 || unjudged_.empty()) return;
  write({.id = kCoverage,
         .case_name = kCoverage,
         .status = Status::error,
         .reason = fmt::format(
             "nothing judged the values of {}{}; --allow-unchecked accepts that", unjudged_.begin()->first,
             unjudged_.size() > 1 ? fmt::format(" and {} more", unjudged_.size() - 1) : "")});
}

int Session::finish() {
  if (!results_) {
    if (settings.patterns.empty()) throw Error("there is no tensor to judge");
    throw Error("no tensor or call matches -k {}", fmt::join(settings.patterns, ", "));
  }
  note_unjudged();
  if (!settings.allow_unchecked) refuse_unchecked_pass();
  results_->journal.finish();
  results_->files.finish(results_->totals);
  results_->summary->finish(results_->totals);
  for (const std::string& text : notes_) fmt::print("{}\n", printable(text));
  return exit_status(results_->totals, true);
}

Host& Session::python() {
  if (!host_) {
    launcher_ = std::make_unique<PythonLauncher>(settings.python, settings.judge.threads);
    host_ = std::make_unique<Host>(arena, launcher_->launcher("torch"),
                                   std::chrono::duration<double>(settings.timeout_seconds));
  }
  return *host_;
}

Record dump_record(const DumpFile& place, Status status, std::string reason) {
  const std::string name = place.prefix() + "dump.json";
  return {.id = name, .case_name = name, .status = status, .reason = std::move(reason)};
}

Record dump_record(const DumpFile& place, const Dump& dump, const DumpedCall& call, const Leaf* leaf,
                   std::size_t position) {
  const std::string prefix = place.prefix();
  Record record{.case_name = leaf != nullptr ? call.row_name(*leaf) : call.name, .op = call.name};
  record.id = prefix + record.case_name;
  record.details["call"] = std::to_string(position);
  if (!prefix.empty()) record.details["place"] = prefix.substr(0, prefix.size() - 1);
  if (const std::string_view module = dump.module_of(call); !module.empty())
    record.details["module"] = module;
  if (call.gradient_of != kNone) record.details["gradient_of"] = dump.calls[call.gradient_of].name;
  if (leaf != nullptr) {
    record.dtype = leaf->dtype ? name(*leaf->dtype) : leaf->type;
    record.details["role"] = leaf->is_output() ? "output" : "input";
  }
  return record;
}

void add_verdict(Verdict verdict, Record& record) {
  record.status = verdict.findings.empty() ? Status::pass : Status::fail;
  record.values_checked = verdict.unchecked_reason.empty();
  record.dtype = verdict.metrics[0].dtype;
  record.findings = std::move(verdict.findings);
  record.warnings = std::move(verdict.warnings);
  if (!record.values_checked) record.warnings.push_back("values are unchecked: " + verdict.unchecked_reason);
  record.metrics = std::move(verdict.metrics);
}

void add_arguments(const DumpedCall& call, Record& record) {
  constexpr std::size_t kMostListed = 40;
  std::vector<std::string> lines;
  for (const Leaf& leaf : call.leaves) {
    if (leaf.is_output()) break;
    if (lines.size() == kMostListed) {
      lines.emplace_back("...");
      break;
    }
    std::string& line = lines.emplace_back(leaf.path + ": " + leaf_text(leaf));
    if (leaf.is_tensor() && leaf.statistics[kMax].present()) line += " in " + range_text(leaf);
  }
  if (!lines.empty()) record.details["arguments"] = fmt::to_string(fmt::join(lines, "\n"));
}

void add_stack(const Dump& dump, const DumpedCall& call, Record& record) {
  const std::vector<std::string> frames = dump.user_frames(call);
  if (!frames.empty()) record.details["stack"] = fmt::to_string(fmt::join(frames, "\n"));
}

}  // namespace opvet::dumps
