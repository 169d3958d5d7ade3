#include <algorithm>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/run_flags.h"
#include "record/merge.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

class ReportCommand : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.value("folders", "DIR", folders_, "The --out folders of earlier runs");
    flags.value("--out", "DIR", folder_into(out_),
                "For the merged journal and reports (opvet-out; for one folder, itself)");
  }

  int run(const Flags& /*flags*/, const std::vector<std::string>& /*arguments*/) override {
    if (folders_.empty()) throw Error("name at least one folder that holds a results.jsonl");
    std::vector<fs::path> folders;
    folders.reserve(folders_.size());
    for (const fs::path given : folders_)
      folders.push_back(given.filename() == kJournalName ? fs::absolute(given).parent_path() : given);
    const fs::path out = !out_.empty() ? out_ : folders.size() == 1 ? folders[0] : "opvet-out";
    const RunHeader header = merged_header(folders);

    std::vector<std::string> problems;
    const auto is_out = [&](const fs::path& folder) {
      return fs::exists(out) && fs::equivalent(folder, out);
    };
    if (std::none_of(folders.begin(), folders.end(), is_out)) {
      Journal merged(out, header);
      problems = merge_journals(folders, merged);
      check_batches_across_cases(out, merged);
      merged.finish();
    } else if (folders.size() > 1) {
      throw Error("the merge would overwrite {}, one of its parts; give it another --out", out.string());
    } else if (const RunHeader own = JournalReader(out).header(); own.shards > 1) {
      problems.push_back(
          fmt::format("this is only shard {}/{}; the others are missing", own.shard, own.shards));
    }
    const int status = report_run(out, header.allow_unchecked, {}, header.command == "bench");
    for (const std::string& problem : problems) fmt::print(stderr, "opvet: {}\n", problem);
    return problems.empty() ? status : 1;
  }

 private:
  std::vector<std::string> folders_;
  fs::path out_;
};

}  // namespace

std::unique_ptr<Subcommand> make_report_command() { return std::make_unique<ReportCommand>(); }

}  // namespace opvet
