#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "cases/case_file.h"
#include "targets/ascendc/operator_tree.h"
#include "targets/settings.h"

namespace opvet {

// Whole numbers as in "4,10-12", "3-" or "0-7,^2".
class NumberList {
 public:
  NumberList() = default;
  // Throws Error.
  explicit NumberList(std::string_view text);

  bool empty() const { return included_.empty() && excluded_.empty(); }
  // Which of the listed items has the number; -1 for none. A list with no items to include has every number.
  int position(std::int64_t number) const;
  bool contains(std::int64_t number) const { return position(number) >= 0; }

 private:
  std::vector<std::pair<std::int64_t, std::int64_t>> included_;
  std::vector<std::pair<std::int64_t, std::int64_t>> excluded_;
};

// Does `-k PATTERN` take this case?
bool matches_pattern(const Case& c, const std::string& pattern);

// Which rows of the files to take. All of these must hold.
struct Selection {
  std::vector<std::string> patterns;  // `-k`.
  std::vector<std::string> names;     // In the order to run them.
  NumberList rows;
  std::vector<std::string> ops;
  std::vector<std::string> excluded_ops;
  NumberList priorities;
  std::vector<std::string> rerun_columns;  // Rows of a result file where one of these shows a failure.
  std::string soc;
  bool disabled_too = false;
  std::size_t smallest = 0;  // Then this many of each operator's non-empty rows; 0 for all.
  TargetSettings targets;    // For `smallest`, since a C call gets its size from its description.
  std::size_t sample = 0;    // Then this many of them at random; 0 for all.
  std::uint64_t sample_seed = 0;
  std::vector<std::string> variants = {""};  // Of each framework or graph case.
};

// The cases of a run, in order. It holds a few words for each, and builds one when asked.
class Plan {
 public:
  // Prints the files' warnings. Throws Error when a file cannot be used or nothing is selected.
  Plan(const std::vector<std::string>& files, const ReadOptions& options, const Selection& selection);
  // Each operator's own tables, or its blank case where they have no row to run. A table that cannot be used
  // is an error of that operator alone.
  Plan(const std::vector<ListedOperator>& operators, const ReadOptions& options, const Selection& selection);

  std::size_t size() const { return entries_.size(); }
  Case load(std::size_t item) const;
  const std::string& name(std::size_t item) const { return entries_[item].name; }
  // The hash of the case's id.
  std::uint64_t key(std::size_t item) const { return entries_[item].key; }
  bool names_device(std::size_t item) const { return entries_[item].names_device; }
  // Neighbours with the same number are best run by one worker, since they share a build.
  std::uint32_t group(std::size_t item) const { return entries_[item].group; }
  // Of the selected rows' tables, in order of first appearance.
  const std::vector<std::string>& columns() const { return columns_; }
  // Changes with the files' content and with the selection.
  std::string fingerprint() const;
  // The items of each shard, balanced by size and the same on every machine.
  std::vector<std::vector<std::size_t>> shards(std::size_t count) const;

 private:
  struct Entry {
    std::uint64_t key;
    std::string name;
    std::size_t row;
    std::uint32_t file;
    int order;
    std::uint8_t variant;
    bool exact_name;
    bool names_device;
    std::uint32_t group = 0;  // 0 for none.
  };

  // Drops from `unused` the patterns and names that took a row. `path` is empty for cases that no file holds.
  void add_rows(const std::string& path, std::unique_ptr<CaseFile> opened, const Selection& selection,
                Selection& unused);
  void narrow(const Selection& selection, const Selection& unused);
  void keep_smallest(std::size_t count, const TargetSettings& targets);
  void sample(std::size_t count, std::uint64_t seed);

  std::vector<std::string> paths_;
  std::vector<std::unique_ptr<CaseFile>> files_;
  std::vector<std::string> variants_;
  std::vector<std::string> columns_;
  std::vector<Entry> entries_;
};

}  // namespace opvet
