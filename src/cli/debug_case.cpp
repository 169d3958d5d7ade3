#include "cli/debug_case.h"

#include "host/process.h"
#include "record/journal.h"
#include "run/trial.h"

namespace opvet {

void prepare_debugging(const Plan& plan, RunSettings& settings) {
  if (plan.size() != 1)
    throw Error("--gdb takes one case, and {} are selected; choose one with -k", plan.size());
  const Case c = plan.load(0);
  const bool on_npu = !settings.devices.empty() && settings.devices[0].starts_with("npu");
  if (!c.traits().from_source || is_blank(c) || on_npu || !settings.targets.target.empty())
    throw Error("--gdb takes a row of an Ascend C kernel on the simulator");
  settings.targets.compile_options.emplace_back("-g");
}

void debug_case(const Case& c, RunSettings settings) {
  constexpr double kAYearOfSeconds = 365 * 24 * 3600;
  Record first;
  JournalReader(settings.out).for_each([&](const Record& record) { first = record; });
  if (interrupted()) return;
  if (!first.details.contains("kernel_name")) {
    fmt::print(stderr, "opvet: the case ends before its kernel starts, so gdb has nothing to show\n");
    return;
  }
  // A site in host code has its folder, or no line.
  const auto is_in_a_core = [](const Finding& one) {
    return one.site.find(':') != std::string::npos && one.site.find('/') == std::string::npos;
  };
  settings.targets.timeout_seconds = kAYearOfSeconds;
  run_on_workers(settings, 1, [&](Worker& worker, std::size_t) {
    worker.workspace.white_box.debugger =
        std::ranges::any_of(first.findings, is_in_a_core) ? Debugger::at_finding : Debugger::at_entry;
    const Record again = run_case(worker, c, false);
    if (again.status == Status::error) throw Error("{}", again.reason);
  });
}

}  // namespace opvet
