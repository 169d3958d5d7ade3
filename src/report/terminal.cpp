#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "record/prints.h"
#include "report/coverage_report.h"
#include "report/formats.h"
#include "report/operator_counts.h"

namespace opvet {
namespace {

constexpr std::size_t kMostFailures = 25;
constexpr std::size_t kMostNotes = 8;
constexpr std::size_t kMostTimings = 200;

std::string indented(std::string_view text) {
  std::string result = "  ";
  for (const char letter : text) result += letter == '\n' ? "\n  " : std::string(1, letter);
  return printable(result) + '\n';
}

// The first few distinct texts, each with the first case that has it and how many do.
class Digest {
 public:
  void add(const std::string& text, const Record& record) {
    const auto known = std::find_if(entries_.begin(), entries_.end(),
                                    [&](const Entry& entry) { return entry.text == text; });
    if (known != entries_.end()) {
      ++known->others;
    } else if (entries_.size() < kMostNotes) {
      entries_.push_back({text, record.case_name});
    } else {
      ++left_out_;
    }
  }

  void print(const std::string& label) const {
    for (const Entry& entry : entries_) {
      fmt::print("{} {}{}\n{}", label, printable(entry.first_case),
                 entry.others > 0 ? fmt::format(" and {} more", entry.others) : "", indented(entry.text));
    }
    if (left_out_ > 0) fmt::print("{} {} more in results.csv\n", label, left_out_);
    if (!entries_.empty()) fmt::print("\n");
  }

 private:
  struct Entry {
    std::string text;
    std::string first_case;
    std::size_t others = 0;
  };
  std::vector<Entry> entries_;
  std::size_t left_out_ = 0;
};

class TerminalReport : public Report {
 public:
  TerminalReport(std::filesystem::path folder, bool show_times)
      : folder_(std::move(folder)), show_times_(show_times) {}

  void add(const Record& record) override {
    operators_.add(record);
    if (const std::string printed = detail(record, kPrintedDetail); !printed.empty())
      fmt::print("{} printed:\n{}\n", printable(record.case_name), indented(printed));
    if (show_times_ && record.timing && ++timed_ <= kMostTimings) timings_ += timing_line(record);
    if (record.status == Status::skip) skips_.add(record.reason, record);
    if (record.status != Status::fail && record.status != Status::error) {
      for (const std::string& warning : record.warnings) warnings_.add(warning, record);
      return;
    }
    // Faults come last, where they are seen, and errors must not crowd them out.
    Section& section = record.status == Status::fail ? failures_ : errors_;
    if (++section.count <= kMostFailures) section.text += failure_text(record);
  }

  void finish(const Totals& totals) override {
    if (timed_ > 0) {
      fmt::print("{:>12} {:>10} {:>9} {:>12} {:>15}  case\n{}", "median us", "spread", "GB/s", "x baseline",
                 "x third party", timings_);
      fmt::print("{}\n",
                 timed_ > kMostTimings ? fmt::format("{} more in results.csv\n", timed_ - kMostTimings) : "");
    }
    skips_.print(coloured("SKIP", kYellow));
    warnings_.print(coloured("WARNING", kYellow));
    for (const Section* section : {&errors_, &failures_}) {
      fmt::print("{}", section->text);
      if (section->count > kMostFailures)
        fmt::print("... and {} more like these in results.csv\n\n", section->count - kMostFailures);
    }

    fmt::print("{}{}", coverage_summary(totals.coverage), operators_.text());
    std::string counts = fmt::format("{} passed", totals[Status::pass]);
    if (totals.unchecked > 0) counts += fmt::format(" ({} with values unchecked)", totals.unchecked);
    counts += fmt::format(", {} failed", totals[Status::fail]);
    const std::pair<std::size_t, std::string_view> others[] = {{totals[Status::error], "in error"},
                                                               {totals[Status::skip], "skipped"},
                                                               {totals[Status::xfail], "xfail"},
                                                               {totals.warned, "with warnings"},
                                                               {totals.missing, "missing"}};
    for (const auto& [count, label] : others) {
      if (count > 0) counts += fmt::format(", {} {}", count, label);
    }
    if (totals.unfinished && totals.missing == 0) counts += ", and the run did not finish";
    fmt::print("{}. Report: {}\n",
               coloured(counts, exit_status(totals, true) != 0 ? kRed
                                : totals.unchecked > 0         ? kYellow
                                                               : kGreen),
               (folder_ / "report.html").string());
    std::fflush(stdout);
  }

 private:
  static constexpr int kRed = 31;
  static constexpr int kGreen = 32;
  static constexpr int kYellow = 33;

  struct Section {
    std::string text;
    std::size_t count = 0;
  };

  std::string coloured(const std::string& text, int colour) const {
    return use_colour_ ? fmt::format("\033[1;{}m{}\033[0m", colour, text) : text;
  }

  std::string failure_text(const Record& record) const {
    std::string text = fmt::format(
        "{} {}{}\n", coloured(record.status == Status::fail ? "FAIL" : "ERROR", kRed), printable(record.id),
        record.op.empty() ? "" : fmt::format(" ({})", printable(record.op)));
    text += indented(explanation(record));
    for (const std::string& warning : record.warnings) text += indented("warning: " + warning);
    if (record.shrunk)
      text += indented(fmt::format("smallest: {} (in {})", record.shrunk->summary, record.shrunk->table));
    if (const std::string saved = detail(record, "tensors"); !saved.empty())
      text += indented("tensors: " + saved);
    if (const std::string saved = detail(record, "prints"); !saved.empty())
      text += indented("the kernel's prints: " + saved);
    if (!record.rerun.empty()) text += indented("replay: " + record.rerun);
    return text + '\n';
  }

  static std::string timing_line(const Record& record) {
    const Timing& timing = *record.timing;
    const auto ratio = [&](const std::optional<double>& other) {
      return other ? fmt::format("{:.2f}", timing.median_us / *other) : "-";
    };
    const std::string variant = detail(record, "variant");
    return fmt::format("{:12.2f} {:10.2f} {:9.2f} {:>12} {:>15}  {} {}\n", timing.median_us, timing.spread_us,
                       timing.gigabytes_per_second, ratio(timing.baseline_us), ratio(timing.third_party_us),
                       printable(record.case_name), variant);
  }

  std::filesystem::path folder_;
  bool show_times_;
  bool use_colour_ = isatty(STDOUT_FILENO) == 1 && std::getenv("NO_COLOR") == nullptr;
  std::string timings_;
  std::size_t timed_ = 0;
  OperatorCounts operators_;
  Digest skips_;
  Digest warnings_;
  Section errors_;
  Section failures_;
};

}  // namespace

std::unique_ptr<Report> make_terminal_report(const std::filesystem::path& folder, bool show_times) {
  return std::make_unique<TerminalReport>(folder, show_times);
}

}  // namespace opvet
