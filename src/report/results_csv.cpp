#include <fmt/ranges.h>

#include "report/csv.h"
#include "report/formats.h"

namespace opvet {
namespace {

class CsvReport : public Report {
 public:
  explicit CsvReport(const std::filesystem::path& folder) : file_(folder / "results.csv") {
    // Without a byte-order mark, Excel reads the file in the system's own encoding.
    file_.stream << "\ufeff";
    write({"id", "case", "op", "dtype", "status", "values", "findings", "message", "warnings", "metrics",
           "median_us", "spread_us", "gigabytes_per_second", "replay"});
  }

  void add(const Record& record) override {
    std::vector<std::string_view> kinds;
    kinds.reserve(record.findings.size());
    for (const Finding& finding : record.findings) kinds.push_back(name(finding.kind));
    std::string metrics;
    for (const OutputMetrics& output : record.metrics) {
      metrics += (metrics.empty() ? "" : "\n") + output.standard;
      for (const auto& [key, value] : output.numbers)
        metrics.append(" ").append(key).append("=").append(number_text(value, 6));
    }
    const auto timed = [&](double Timing::* figure) {
      return record.timing ? number_text(*record.timing.*figure, 6) : "";
    };
    write({record.id, record.case_name, record.op, record.dtype, std::string(name(record.status)),
           record.values_checked ? "checked" : "unchecked", fmt::format("{}", fmt::join(kinds, " ")),
           explanation(record), fmt::format("{}", fmt::join(record.warnings, "\n")), metrics,
           timed(&Timing::median_us), timed(&Timing::spread_us), timed(&Timing::gigabytes_per_second),
           record.rerun});
  }

  void finish(const Totals& /*totals*/) override { file_.close(); }

 private:
  void write(std::initializer_list<std::string> cells) { file_.stream << valid_utf8(csv_line(cells)); }

  ReportFile file_;
};

}  // namespace

std::unique_ptr<Report> make_csv_report(const std::filesystem::path& folder, const RunHeader& /*header*/) {
  return std::make_unique<CsvReport>(folder);
}

}  // namespace opvet
