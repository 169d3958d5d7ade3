#pragma once

#include <mutex>

#include "explore/table_files.h"
#include "mutate/mutant_trials.h"
#include "mutate/mutate.h"
#include "record/journal.h"

namespace opvet {

// The journal, the scores and the table of catching rows. Thread-safe.
class MutateResults {
 public:
  MutateResults(const RunSettings& settings, const MutateRequest& request);

  // A row that judges no mutant.
  void add_row(const Case& row, Record record);
  // `row` is any of the operator's.
  void add_operator(const Case& row, const Mutants& mutants);
  void finish();

 private:
  std::string rerun(const std::string& mutant) const;

  const RunSettings& settings_;
  const MutateRequest& request_;
  Journal journal_;
  TableFiles files_;
  std::string table_;
  std::map<CaseKind, std::vector<Case>> catching_;
  std::string scores_;
  std::mutex mutex_;
};

}  // namespace opvet
