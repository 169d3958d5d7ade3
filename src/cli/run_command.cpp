#include "base/error.h"
#include "cli/commands.h"
#include "cli/debug_case.h"
#include "cli/run_flags.h"

namespace opvet {
namespace {

// What `run`, `bench` and `check` have in common: case files in, a journal out.
class FilesCommand : public Subcommand {
 protected:
  void declare_files(Flags& flags) {
    flags.value("files", "FILE", files_,
                "TTK tables (csv, xlsx, zip), white-box or ATK JSON, C API tables, benchmark tasks");
    shared_.declare_reading(flags);
  }

  Plan plan(const Flags& flags) {
    const TargetSettings& targets = shared_.settings.targets;
    if (files_.empty() && targets.op_dirs.empty()) throw Error("name at least one case file");
    shared_.finish(flags);
    return shared_.plan(files_);
  }

  RunFlags shared_;

 private:
  std::vector<std::string> files_;
};

class RunCommand : public FilesCommand {
 public:
  void declare(Flags& flags) override {
    declare_files(flags);
    shared_.declare_running(flags);
    shared_.declare_scale(flags);
    shared_.declare_data(flags);
    flags.heading("Options");
    flags.value(
        "--priority", "LIST",
        [this](const std::string& list) { shared_.selection.priorities = NumberList(list); },
        "Only rows of these priorities, such as 0-1");
    flags.value("--smallest", "N", shared_.selection.smallest,
                "Only each operator's N smallest non-empty rows");
    flags.toggle("--gdb", debugs_,
                 "Ascend C: then run the one selected case under gdb, stopped at its finding");
  }

  int run(const Flags& flags, const std::vector<std::string>& arguments) override {
    const Plan planned = plan(flags);
    if (debugs_) prepare_debugging(planned, shared_.settings);
    const int status = shared_.run(planned, arguments);
    if (debugs_) debug_case(planned.load(0), shared_.settings);
    return status;
  }

 private:
  bool debugs_ = false;
};

class BenchCommand : public RunCommand {
 public:
  void declare(Flags& flags) override {
    RunCommand::declare(flags);
    BenchSettings& bench = shared_.settings.bench;
    bench.enabled = bench.exclusive = bench.third_party = true;
    shared_.settings.command = "bench";
    flags.heading(kVerdictFlags);
    flags.value("--baseline", "DIR", bench.baseline,
                "An earlier bench's --out; a slowdown beyond the noise fails");
    flags.toggle("--cold-cache", bench.cold_cache, "Empty the caches before each timed call");
    flags.value("--repeats", "N", bench.repeats, "Timed calls (until the median is stable)");
  }
};

class CheckCommand : public FilesCommand {
 public:
  void declare(Flags& flags) override { declare_files(flags); }

  int run(const Flags& flags, const std::vector<std::string>& arguments) override {
    shared_.settings.command = "check";
    shared_.selection.disabled_too = true;
    return shared_.check(plan(flags), arguments);
  }
};

}  // namespace

std::unique_ptr<Subcommand> make_run_command() { return std::make_unique<RunCommand>(); }
std::unique_ptr<Subcommand> make_bench_command() { return std::make_unique<BenchCommand>(); }
std::unique_ptr<Subcommand> make_check_command() { return std::make_unique<CheckCommand>(); }

}  // namespace opvet
