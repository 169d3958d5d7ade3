#include "record/journal.h"

#include <cmath>
#include <fstream>
#include <thread>

#include "record/lines.h"
#include "record/merge.h"
#include "support/scratch.h"

namespace opvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

RunHeader header(std::size_t planned, const std::string& seed = "0") {
  RunHeader made = make_header("run", {});
  made.inputs["seed"] = seed;
  made.planned = planned;
  return made;
}

std::vector<std::string> listing(const std::filesystem::path& folder) {
  std::vector<std::string> lines;
  JournalReader(folder).for_each(
      [&](const Record& record) { lines.push_back(fmt::format("{} {}", record.id, name(record.status))); });
  return lines;
}

// As format 1 was first written. Every later version must read this line whole.
constexpr std::string_view kFormat1 =
    R"({"id":"a.csv::\"x\"","case":"x","op":"torch.add","dtype":"float16","status":"fail","values":"checked",)"
    R"("findings":[{"kind":"unwritten","message":"m"}],"warnings":["w"],"replay":"opvet run","reason":"r","origin":true,)"
    R"("metrics":[{"dtype":"float16","shape":[2,3],"standard":"auto","pass":false,"precision":"50%","numbers":{"z":"inf","a":0.5},)"
    R"("picture":{"rows":1,"columns":2,"cells":[0,255],"ulp_histogram":[3,1],)"
    R"("worst":[{"index":[1,2],"actual":"nan","expected":1.0,"allowed":0.25}]}}],)"
    R"("timing":{"median_us":2.0,"spread_us":0.5,"samples":9,"gigabytes_per_second":1.5,"third_party_us":4.0,"baseline_us":1.0},)"
    R"("shrunk":{"case":"s","summary":"[1]","table":"t.csv","shapes":[[1]]},"details":{"library":"l.so"}})";

TEST(Journal, Format1ReadsWhole) {
  const Record record = parse_record_line(kFormat1).value();
  EXPECT_EQ(record_line(record), kFormat1);
  EXPECT_EQ(record_id(kFormat1), "a.csv::\"x\"");
  EXPECT_TRUE(std::isnan(record.metrics.at(0).picture->worst.at(0).actual));
}

TEST(Journal, AFindingKeepsItsOutputAndSite) {
  const Record record{.findings = {of_output(0, {.message = "m", .site = "add.h:42"}), {}}};
  const std::vector<Finding> read = parse_record_line(record_line(record)).value().findings;
  EXPECT_EQ(read.at(0).output, 0);
  EXPECT_EQ(read.at(0).site, "add.h:42");
  EXPECT_EQ(read.at(1).output, std::nullopt);
}

TEST(Journal, TheLastRecordWinsAndUnknownLinesAreIgnored) {
  const Scratch scratch;
  scratch.write("results.jsonl", R"({"format": 1, "new": 1}
{"id": "a", "status": "fail"}
{"note": "from a later version"}
{"status": "pass", "id": "b", "extra": []}
{"id":"a","status":"pass"}
{"id":"c","status":"pa)");
  EXPECT_THAT(listing(scratch.path), ElementsAre("b pass", "a pass"));
  scratch.write("results.jsonl", "{\"format\": 2}\n");
  EXPECT_THAT([&] { listing(scratch.path); }, FailsWith("needs a later opvet"));
}

TEST(Journal, ResumesPastATornLineButNotPastAChange) {
  const Scratch scratch;
  Journal(scratch.path, header(2)).append({.id = "a"});
  std::ofstream(scratch.path / kJournalName, std::ios::app) << R"({"id":"b","sta)";
  EXPECT_FALSE(JournalReader(scratch.path).finished());
  EXPECT_THAT([&] { Journal(scratch.path, header(2, "1"), Journal::Mode::resume); },
              FailsWith("the seed changed"));

  Journal resumed(scratch.path, header(2), Journal::Mode::resume);
  resumed.append({.id = "b"});
  resumed.finish();
  EXPECT_THAT(listing(scratch.path), ElementsAre("a pass", "b pass"));
  EXPECT_TRUE(JournalReader(scratch.path).finished());
}

TEST(Journal, KeepsAnUnfinishedRunAndExcludesASecondWriter) {
  const Scratch scratch;
  Journal(scratch.path, header(2)).append({.id = "old"});
  const Journal fresh(scratch.path, header(2));
  EXPECT_THAT(read_file(scratch.path / "results.unfinished-1.jsonl"), HasSubstr("old"));
  EXPECT_THAT([&] { Journal(scratch.path, header(2)); }, FailsWith("another run is writing"));
}

TEST(Journal, LeavesAnotherProgramsFileAlone) {
  const Scratch scratch;
  const auto file = scratch.write("results.jsonl", "{\"loss\": 0.5}\n");
  EXPECT_THAT([&] { Journal(scratch.path, header(2)); }, FailsWith("use another --out"));
  EXPECT_EQ(read_file(file), "{\"loss\": 0.5}\n");
}

TEST(Journal, ThreadsDoNotMixTheirLines) {
  const Scratch scratch;
  Journal journal(scratch.path, header(400));
  const auto write_200 = [&](char prefix) {
    for (int i = 0; i < 200; ++i) journal.append({.id = fmt::format("{}{}", prefix, i)});
  };
  std::thread other(write_200, 'a');
  write_200('b');
  other.join();
  EXPECT_EQ(listing(scratch.path).size(), 400U);
}

TEST(Merge, NamesMissingAndDoubledCases) {
  const Scratch scratch;
  const auto shard = [&](const std::string& folder, std::size_t index, const std::vector<std::string>& ids) {
    RunHeader part = header(2);
    part.shard = index;
    part.shards = 2;
    Journal journal(scratch.path / folder, part);
    for (const std::string& id : ids) journal.append({.id = id});
    return scratch.path / folder;
  };
  const auto merge = [&](const std::vector<std::filesystem::path>& folders) {
    Journal merged(scratch.path / "merged", merged_header(folders));
    return merge_journals(folders, merged);
  };
  const auto first = shard("first", 0, {"a", "b"});
  EXPECT_THAT(merge({first, shard("second", 1, {"c", "d"})}), ElementsAre());
  EXPECT_THAT(merge({first}), ElementsAre("shard 1/2 is missing"));
  EXPECT_THAT(merge({first, shard("short", 1, {"c"})}), ElementsAre(HasSubstr("1 of the 2 cases")));
  EXPECT_THAT(merge({first, shard("twice", 1, {"c", "a"})}), ElementsAre(HasSubstr("a is doubled")));
}

}  // namespace
}  // namespace opvet
