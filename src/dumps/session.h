#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "dumps/read/dump.h"
#include "dumps/read/dump_tree.h"
#include "host/python.h"
#include "judge/judge.h"
#include "record/journal.h"
#include "report/report_files.h"

namespace opvet::dumps {

// What `compare` and `replay` are both told.
struct SessionSettings {
  std::string command;
  std::vector<std::string> arguments;  // As typed.
  std::string rerun_command;           // Reaches the same verdicts, given `-k` and `--out`.
  std::filesystem::path out = "opvet-out";
  std::vector<std::string> patterns;
  JudgeSettings judge;
  std::string python;
  double timeout_seconds = 300;
  bool allow_unchecked = false;
};

// One run of either command: its journal, its Python host, and what it says at the end.
class Session {
 public:
  explicit Session(const SessionSettings& given);

  // Whether `-k` takes a tensor or call of one of these names.
  bool selects(const std::string& name, const std::string& call) const;
  void add(Record record);
  // A `skip` of something that computes. Like an unchecked record, it keeps the command from passing.
  void add_unjudged(Record record);
  // What became of a whole step or rank. `-k` does not hide an error, since the tensors it asks for may be
  // lost.
  void add(const DumpFile& place, Status status, std::string reason);
  // A line for the terminal. Each is shown once.
  void note(const std::string& text);
  // For the records that follow. Dumps without tensors are judged by what they hold, which their user chose.
  void expect_values(bool expected) { expects_values_ = expected; }
  // Writes the reports, prints the outcome, and returns the exit status.
  int finish();

  // Starts at its first call.
  Host& python();

  const SessionSettings& settings;
  Arena arena;

 private:
  // The reports get each record as the journal does, since reading it back would take as long as comparing.
  struct Results {
    Results(const std::filesystem::path& folder, const RunHeader& header);

    Journal journal;
    ReportFiles files;
    std::unique_ptr<Report> summary;
    Totals totals;
  };

  struct Unjudged {
    std::set<std::string> calls;
    std::string reason;  // Of the first.
  };

  void write(Record record);
  void count_unjudged(const Record& record);
  void note_unjudged();
  void refuse_unchecked_pass();

  std::optional<Results> results_;  // Opened late, so that a refused command leaves earlier results alone.
  std::unordered_map<std::uint64_t, int> uses_of_ids_;  // By their hashes.
  std::vector<std::string> notes_;
  std::map<std::string, Unjudged> unjudged_;  // By operator.
  bool expects_values_ = true;
  std::unique_ptr<PythonLauncher> launcher_;
  std::unique_ptr<Host> host_;
};

// The record of a whole step or rank.
Record dump_record(const DumpFile& place, Status status, std::string reason);
// A passing record that names a dumped call, or one of its leaves. `position` is the call's in its step.
Record dump_record(const DumpFile& place, const Dump& dump, const DumpedCall& call, const Leaf* leaf,
                   std::size_t position);
void add_verdict(Verdict verdict, Record& record);
// Adds the call's inputs, one to a line.
void add_arguments(const DumpedCall& call, Record& record);
// Adds the call's frames outside the framework.
void add_stack(const Dump& dump, const DumpedCall& call, Record& record);

}  // namespace opvet::dumps
