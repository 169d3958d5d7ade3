#pragma once

#include <map>
#include <mutex>

#include "explore/faults.h"
#include "explore/table_files.h"
#include "record/journal.h"

namespace opvet {

// The journal of an exploration, and the tables that rerun it: `shrunk.csv` has the smallest case of each
// failure, and `explored.csv` the cases that passed. `doubtful.csv` has failures that may not be valid cases.
// Thread-safe.
class ExploreResults {
 public:
  ExploreResults(const RunSettings& settings, const std::vector<Case>& rows,
                 const std::vector<std::string>& arguments);

  // Unique among the rows, whatever files they came from.
  const std::string& row_name(std::size_t row) const { return names_[row]; }
  void add(std::size_t row, Attempt attempt);
  void add(Worker& worker, std::size_t row, Fault fault);
  TableFiles& files() { return files_; }
  void finish(bool complete);

 private:
  // By file, then by row.
  using Tables = std::map<std::string, std::multimap<std::size_t, Case>>;

  void write_table(const std::string& file, const Tables& tables);
  std::string rerun(Case c, const std::string& table) const;

  void count_key(const Record& record);

  RunSettings settings_;
  std::vector<std::string> names_;
  Journal journal_;
  TableFiles files_;
  // A table holds one kind of case.
  std::map<CaseKind, std::string> shrunk_files_;
  std::map<CaseKind, std::string> explored_files_;
  std::map<CaseKind, std::string> doubtful_files_;
  Tables shrunk_;
  Tables explored_;
  std::map<std::string, std::string> shrunk_names_;  // By operator, finding and summary.
  std::map<std::string, std::map<std::uint64_t, std::size_t>> tiling_keys_;  // Cases by operator and key.
  std::mutex mutex_;
};

}  // namespace opvet
