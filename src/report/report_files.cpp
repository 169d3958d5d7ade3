#include "report/report_files.h"

#include "report/formats.h"

namespace opvet {
namespace {

constexpr std::array kReportFiles = {
    make_csv_report,
    make_junit_report,
    make_html_report,
};

constexpr std::size_t kBatchRecords = 512;

}  // namespace

ReportFiles::ReportFiles(const std::filesystem::path& folder, const RunHeader& header) {
  remove_reports(folder);
  for (const auto& make : kReportFiles) files_.push_back(make(folder, header));
}

void ReportFiles::add(Record record) {
  record.details.erase(kCoverageDetail);  // The totals have it.
  batch_.push_back(std::move(record));
  if (batch_.size() == kBatchRecords) write_batch();
}

void ReportFiles::finish(const Totals& totals) {
  write_batch();
  writing_.get();
  for (const auto& file : files_) file->finish(totals);
}

void ReportFiles::write_batch() {
  if (writing_.valid()) writing_.get();
  writing_ = std::async(std::launch::async, [this, batch = std::exchange(batch_, {})] {
    for (const Record& record : batch) {
      for (const auto& file : files_) file->add(record);
    }
  });
}

}  // namespace opvet
