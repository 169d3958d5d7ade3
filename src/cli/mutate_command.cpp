#include "base/error.h"
#include "cli/commands.h"
#include "cli/run_flags.h"
#include "host/process.h"
#include "mutate/mutate.h"

namespace opvet {
namespace {

class MutateCommand : public Subcommand {
 public:
  void declare(Flags& flags) override {
    shared_.settings.command = "mutate";
    flags.value("files", "FILE", request_.files, "The tables to score; none for those in --op's tests");
    flags.heading("Options");
    flags.toggle("--explore", request_.writes_rows, "Write rows that catch the survivors to catching.csv");
    flags.value("--mutant", "GLOB", request_.patterns,
                "Only mutants whose name matches, such as 'add.h:42:*'");
    flags.value("--sample", "N", request_.sample, "Only N of each operator's mutants, at random");
    flags.value("--cases", "N", cases_,
                "Made cases for each operator, which tell survivors from equivalents (200)");
    flags.value("--time", "SECONDS", request_.search.seconds,
                "The most to spend on each of making them, trying them, and pursuing survivors");
    shared_.declare_reading(flags);
    shared_.declare_running(flags);
  }

  int run(const Flags& flags, const std::vector<std::string>& arguments) override {
    if (request_.files.empty() && shared_.settings.targets.op_dirs.empty())
      throw Error("name a table, or an operator's folder with --op");
    if (!(request_.search.seconds >= 0)) throw Error("--time must be a number of seconds");
    if (cases_ == 0 && request_.writes_rows)
      throw Error("--explore needs made cases, so --cases cannot be 0");
    shared_.finish(flags);
    catch_interrupts();
    request_.arguments = arguments;
    request_.rows = shared_.selection.patterns;
    request_.search.cases = cases_;
    request_.searches = cases_ > 0;
    mutate(shared_.load_rows(request_.files), shared_.settings, request_);
    return report_run(shared_.settings.out, true);
  }

 private:
  RunFlags shared_;
  MutateRequest request_;
  std::uint64_t cases_ = 200;
};

}  // namespace

std::unique_ptr<Subcommand> make_mutate_command() { return std::make_unique<MutateCommand>(); }

}  // namespace opvet
