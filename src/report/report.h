#pragma once

#include <array>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <vector>

#include "record/coverage.h"
#include "record/journal.h"

namespace opvet {

struct Totals {
  std::array<std::size_t, 5> by_status{};
  std::size_t unchecked = 0;  // Passed, but with values unchecked.
  std::size_t warned = 0;
  std::size_t missing = 0;  // Planned, but without a record.
  bool unfinished = false;  // Records are missing, whether or not their number is known.
  Coverage coverage;

  void add(const Record& record);
  std::size_t operator[](Status status) const { return by_status[static_cast<std::size_t>(status)]; }
  std::size_t all() const;
};

// One output format. It sees each record once.
class Report {
 public:
  virtual ~Report() = default;
  virtual void add(const Record& record) = 0;
  virtual void finish(const Totals& totals) = 0;
};

// Writes every report file of the journal in `folder` beside it, and feeds `extra` in the same pass.
Totals write_reports(const std::filesystem::path& folder, const std::vector<Report*>& extra = {});

// Failures, each with its replay command, then the totals.
std::unique_ptr<Report> make_terminal_report(const std::filesystem::path& folder, bool show_times = false);

// 0 when something was judged and nothing failed, else 1.
int exit_status(const Totals& totals, bool allow_unchecked);

}  // namespace opvet
