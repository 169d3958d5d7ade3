#include "mutate/mutate_results.h"

#include "base/text.h"
#include "cases/case_file.h"
#include "host/process.h"
#include "mutate/mutant_record.h"
#include "run/schedule/run_files.h"

namespace opvet {

MutateResults::MutateResults(const RunSettings& settings, const MutateRequest& request)
    : settings_(settings),
      request_(request),
      journal_(settings.out, make_header("mutate", request.arguments)),
      files_(settings.out, CommandInputs(request.arguments), ".catching"),
      table_(request.writes_rows ? files_.reserve("catching") : "") {}

void MutateResults::add_row(const Case& row, Record record) {
  RunSettings of_a_run = settings_;
  of_a_run.command = "run";
  record.rerun = rerun_command(row, of_a_run);
  journal_.append(record);
}

void MutateResults::add_operator(const Case& row, const Mutants& mutants) {
  const std::lock_guard lock(mutex_);
  std::map<Status, std::size_t> counts;
  std::size_t found = 0;
  std::set<const Witness*> written;
  for (const auto& [name, mutant] : mutants) {
    Record record = mutant_record(name, mutant, table_);
    record.id = fmt::format("{}::{}", row.options.op_dir.empty() ? row.op : row.options.op_dir, name);
    record.op = row.op;
    record.rerun = rerun(name);
    journal_.append(record);
    ++counts[record.status];
    if (!mutant.has_catching_row()) continue;
    ++found;
    if (written.insert(mutant.catcher).second) catching_[row.kind].push_back(mutant.catcher->c);
  }
  if (mutants.empty()) {
    scores_ += fmt::format("{}: no mutant was planted, since no passing case reaches one\n", row.op);
    return;
  }
  scores_ += fmt::format(
      "{}: the table catches {} of {} mutants, and made cases {} more; {} others are equivalent\n", row.op,
      counts[Status::pass], counts[Status::pass] + counts[Status::fail], found, counts[Status::skip]);
}

void MutateResults::finish() {
  fmt::print("{}", scores_);
  for (const auto& [kind, cases] : catching_) {
    if (table_.empty()) break;
    const std::string file = kind == catching_.begin()->first ? table_ : files_.reserve("catching");
    files_.write(file, case_table_text(cases));
    fmt::print("The rows that catch those: {}\n", file);
  }
  fmt::print("\n");
  if (!interrupted()) journal_.finish();
}

std::string MutateResults::rerun(const std::string& mutant) const {
  std::string command = "opvet mutate";
  for (const std::string& file : request_.files)
    command += ' ' + shell_word(file.starts_with('-') ? "./" + file : file);
  for (const std::string& pattern : request_.rows) command += " -k " + shell_word(pattern);
  command += fmt::format(" --cases {}", request_.search.cases);
  for (const std::string& flag : settings_.rerun_flags) command += ' ' + shell_word(flag);
  return fmt::format("{} --mutant {} --seed {} --out {}", command, shell_word(mutant), settings_.targets.seed,
                     shell_word((settings_.out / "replay").string()));
}

}  // namespace opvet
