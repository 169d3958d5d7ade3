#include "report/report.h"

#include <numeric>

#include "report/coverage_report.h"
#include "report/report_files.h"

namespace opvet {

void Totals::add(const Record& record) {
  ++by_status[static_cast<std::size_t>(record.status)];
  if (record.status == Status::pass && !record.values_checked) ++unchecked;
  if (!record.warnings.empty()) ++warned;
  if (const auto own = record.details.find(kCoverageDetail); own != record.details.end())
    add_coverage(coverage, read_coverage(own->second));
}

std::size_t Totals::all() const {
  return std::accumulate(by_status.begin(), by_status.end(), std::size_t{0});
}

Totals write_reports(const std::filesystem::path& folder, const std::vector<Report*>& extra) {
  const JournalReader journal(folder);
  ReportFiles files(folder, journal.header());
  Totals totals;
  journal.for_each([&](const Record& record) {
    totals.add(record);
    files.add(record);
    for (Report* report : extra) report->add(record);
  });
  totals.missing = std::max(journal.header().planned.value_or(0), journal.size()) - journal.size();
  totals.unfinished = !journal.finished();
  // `check` runs nothing, so it has no values to check.
  if (journal.header().command == "check") totals.unchecked = 0;
  files.finish(totals);
  if (!totals.coverage.empty()) write_lcov(folder, totals.coverage);
  for (Report* report : extra) report->finish(totals);
  return totals;
}

int exit_status(const Totals& totals, bool allow_unchecked) {
  const bool judged = totals[Status::pass] + totals[Status::xfail] > 0;
  const bool failed = totals[Status::fail] + totals[Status::error] > 0 || totals.unfinished;
  return judged && !failed && (allow_unchecked || totals.unchecked == 0) ? 0 : 1;
}

}  // namespace opvet
