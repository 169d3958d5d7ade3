#include <fmt/ranges.h>

#include <pugixml.hpp>

#include "report/formats.h"

namespace opvet {
namespace {

// The totals come first in the file but last in the run, so this much is left blank for them.
constexpr std::size_t kTotalsWidth = 100;

class JunitReport : public Report {
 public:
  JunitReport(const std::filesystem::path& folder, bool allow_unchecked)
      : file_(folder / "junit.xml"), allow_unchecked_(allow_unchecked) {
    file_.stream << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n<testsuite name=\"opvet\"";
    totals_place_ = file_.stream.tellp();
    file_.stream << std::string(kTotalsWidth, ' ') << ">\n";
  }

  void add(const Record& record) override {
    pugi::xml_document document;
    pugi::xml_node test = document.append_child("testcase");
    test.append_attribute("classname") = printable(record.op).c_str();
    test.append_attribute("name") = printable(record.id).c_str();
    if (record.status != Status::pass) {
      const bool wrong = record.status == Status::fail;
      const std::string text = printable(explanation(record));
      pugi::xml_node outcome = test.append_child(wrong                            ? "failure"
                                                 : record.status == Status::error ? "error"
                                                                                  : "skipped");
      outcome.append_attribute("message") = text.substr(0, text.find('\n')).c_str();
      outcome.append_attribute("type") =
          std::string(wrong && !record.findings.empty() ? name(record.findings[0].kind) : name(record.status))
              .c_str();
      outcome.text() = (record.rerun.empty() ? text : text + "\nreplay: " + printable(record.rerun)).c_str();
    } else if (!record.values_checked && !allow_unchecked_) {
      // A CI server must not show as green what proved nothing.
      test.append_child("skipped").append_attribute("message") = "values are unchecked";
      ++unchecked_;
    }
    if (!record.warnings.empty()) {
      test.append_child("system-out").text() =
          printable(fmt::format("{}", fmt::join(record.warnings, "\n"))).c_str();
    }
    test.print(file_.stream, "  ");
  }

  void finish(const Totals& run) override {
    Totals totals = run;
    if (run.unfinished) {
      const Record rest{.id = "the rest", .status = Status::error, .reason = "the run did not finish"};
      add(rest);
      totals.add(rest);
    }
    file_.stream << "</testsuite>\n</testsuites>\n";
    file_.stream.seekp(totals_place_);
    file_.stream << fmt::format(R"( tests="{}" failures="{}" errors="{}" skipped="{}")", totals.all(),
                                totals[Status::fail], totals[Status::error],
                                totals[Status::skip] + totals[Status::xfail] + unchecked_);
    file_.close();
  }

 private:
  ReportFile file_;
  bool allow_unchecked_;
  std::streampos totals_place_;
  std::size_t unchecked_ = 0;
};

}  // namespace

std::unique_ptr<Report> make_junit_report(const std::filesystem::path& folder, const RunHeader& header) {
  return std::make_unique<JunitReport>(folder, header.allow_unchecked);
}

}  // namespace opvet
