#include "base/error.h"
#include "cli/commands.h"
#include "cli/run_flags.h"
#include "explore/covering/search.h"
#include "explore/explore.h"
#include "host/process.h"
#include "run/probes/probes.h"

namespace opvet {
namespace {

constexpr std::size_t kDefaultCases = 200;
constexpr std::uint64_t kCasesUnset = UINT64_MAX;

class ExploreCommand : public Subcommand {
 public:
  void declare(Flags& flags) override {
    shared_.settings.command = "explore";
    shared_.settings.probes = parse_probes("all");
    flags.value("files", "FILE", files_, "Case files whose rows to start from; none with --api or --op");
    flags.heading("Options");
    flags.value("--cases", "N", cases_, "For each operator (200; no limit with --time)");
    flags.value("--time", "SECONDS", seconds_, "For each operator; a failure is still shrunk after it");
    flags.value(
        "--vary", "LIST", [this](const std::string& list) { scope_.read_vary(list); },
        "Only these, or all but those after a minus: sizes, empty, dtypes, ranks, broadcasts, attributes, "
        "optional, edges");
    flags.value(
        "--dtypes", "LIST", [this](const std::string& list) { scope_.read_dtypes(list); },
        "The dtypes to try beside each row's own");
    shared_.declare_reading(flags);
    shared_.declare_running(flags);
  }

  int run(const Flags& flags, const std::vector<std::string>& arguments) override {
    shared_.finish(flags);
    if (cases_ == 0) throw Error("--cases must be at least 1");
    if (!(seconds_ >= 0)) throw Error("--time must be a number of seconds");
    catch_interrupts();
    if (cases_ == kCasesUnset) cases_ = seconds_ > 0 ? 0 : kDefaultCases;
    const auto search = shared_.settings.targets.coverage ? explore_for_coverage : explore;
    search(rows(), shared_.settings, {cases_, seconds_, scope_}, arguments);
    return report_run(shared_.settings.out, shared_.settings.allow_unchecked);
  }

 private:
  std::vector<Case> rows() const {
    const TargetSettings& targets = shared_.settings.targets;
    if (files_.empty()) {
      if (targets.api.empty() == targets.op_dirs.empty())
        throw Error("name a case file, or give one of --api and --op");
      if (!targets.coverage || targets.op_dirs.empty())
        return starting_rows(shared_.settings, shared_.selection.patterns);
    }
    return shared_.load_rows(files_);
  }

  RunFlags shared_;
  std::vector<std::string> files_;
  std::uint64_t cases_ = kCasesUnset;
  double seconds_ = 0;
  Scope scope_;
};

}  // namespace

std::unique_ptr<Subcommand> make_explore_command() { return std::make_unique<ExploreCommand>(); }

}  // namespace opvet
