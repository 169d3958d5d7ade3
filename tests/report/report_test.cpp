#include "report/report.h"

#include "base/files.h"
#include "report/csv.h"
#include "report/report_files.h"
#include "report/ttk_csv.h"
#include "support/scratch.h"

namespace opvet {
namespace {

TEST(Csv, TextStaysTextAndNumbersStayNumbers) {
  const std::vector<std::string> cells = {"=1+1", "-2+3", "@x", "-1.5e3", "-inf", "-3%", "----", "a,\"b\""};
  EXPECT_EQ(csv_line(cells), "'=1+1,'-2+3,'@x,-1.5e3,-inf,-3%,----,\"a,\"\"b\"\"\"\n");
}

TEST(ExitStatus, IsZeroOnlyWhenSomethingWasJudgedAndNothingFailed) {
  const auto status_of = [](const std::vector<Record>& records, bool allow_unchecked = false) {
    Totals totals;
    for (const Record& record : records) totals.add(record);
    return exit_status(totals, allow_unchecked);
  };
  const Record good{.values_checked = true};
  EXPECT_EQ(status_of({good, {.status = Status::skip}, {.status = Status::xfail}}), 0);
  EXPECT_EQ(status_of({good, {.status = Status::fail}}), 1);
  EXPECT_EQ(status_of({good, {.status = Status::error}}), 1);
  EXPECT_EQ(status_of({{.status = Status::skip}}), 1);
  EXPECT_EQ(status_of({good, {}}), 1);
  EXPECT_EQ(status_of({good, {}}, true), 0);
}

TEST(ReportFiles, KeepEveryRecordInOrderAcrossBatches) {
  const Scratch scratch;
  constexpr int kRecords = 1300;
  ReportFiles files(scratch.path, make_header("compare", {}));
  Totals totals;
  for (int i = 0; i < kRecords; ++i) {
    const Record record{.id = fmt::format("case_{}_", i)};
    totals.add(record);
    files.add(record);
  }
  files.finish(totals);
  for (const char* file : {"results.csv", "junit.xml"}) {
    const std::string text = read_file(scratch.path / file);
    std::size_t place = 0;
    for (int i = 0; i < kRecords; ++i) place = text.find(fmt::format("case_{}_", i), place);
    EXPECT_NE(place, std::string::npos) << file;
  }
}

TEST(TtkCsv, TheDefaultPathFollowsTheTableAndSheet) {
  EXPECT_EQ(default_ttk_result_path("st/add.csv", ""), "st/add_result.csv");
  EXPECT_EQ(default_ttk_result_path("add.xlsx", "a b/c"), "add_a%20b%2Fc_result.csv");
}

}  // namespace
}  // namespace opvet
