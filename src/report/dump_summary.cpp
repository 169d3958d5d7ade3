#include "report/dump_summary.h"

#include <fmt/format.h>

#include "base/text.h"
#include "report/formats.h"

namespace opvet {
namespace {

class DumpSummary : public Report {
 public:
  explicit DumpSummary(const std::filesystem::path& folder) : terminal_(make_terminal_report(folder)) {}

  void add(const Record& record) override {
    if (record.origin) add_to_origin(record);
    if (record.details.contains("inherited")) {
      ++inherited_;
    } else if (record.origin && record.status != Status::error) {
      return;
    } else if (record.status == Status::error) {
      // A folder of missing files would otherwise fill the screen.
      if (++errors_ <= kMostShown) terminal_->add(record);
    } else if (record.status != Status::fail || ++failures_ <= kMostShown || origin_.empty()) {
      terminal_->add(record);
    }
  }

  void finish(const Totals& totals) override {
    terminal_->finish(totals);
    if (origin_.empty()) return;
    fmt::print("\n{}", printable(origin_));
    if (inherited_ > 0) fmt::print("  {} later tensors only inherit an error.\n", inherited_);
    if (failures_ > 0) fmt::print("  {} more fail for reasons of their own.\n", failures_);
  }

 private:
  static constexpr std::size_t kMostShown = 3;

  void add_to_origin(const Record& record) {
    if (origin_.empty()) {
      const std::string place = detail(record, "place");
      const std::string module = detail(record, "module");
      const std::string owner = detail(record, "gradient_of");
      origin_ = fmt::format("ORIGIN {}{}{}{}\n", record.op, owner.empty() ? "" : " for " + owner,
                            module.empty() ? "" : " in " + module, place.empty() ? "" : " (" + place + ")");
      const std::vector<std::string> frames = split(detail(record, "stack"), '\n');
      if (!frames.empty()) origin_ += fmt::format("  at {}\n", frames[0]);
    }
    const auto add_line = [&](const std::string& line) {
      if (++lines_ <= 2 * kMostShown) origin_ += fmt::format("  {}\n", line);
    };
    for (const Finding& finding : record.findings)
      add_line(fmt::format("{}: {}", name(finding.kind), finding.message));
    for (const std::string& warning : record.warnings) add_line("warning: " + warning);
  }

  std::unique_ptr<Report> terminal_;
  std::string origin_;
  std::size_t lines_ = 0;
  std::size_t inherited_ = 0;
  std::size_t errors_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace

std::unique_ptr<Report> make_dump_summary(const std::filesystem::path& folder) {
  return std::make_unique<DumpSummary>(folder);
}

}  // namespace opvet
