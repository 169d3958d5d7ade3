#include "runtime/runtime.h"

#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>
#include <nlohmann/json.hpp>

#include "chip/host_code.h"
#include "node.h"
#include "runtime/controls.h"
#include "runtime/host_heap.h"
#include "runtime/host_memory.h"
#include "runtime/host_stack.h"

namespace opvet::sim {
namespace {

constexpr std::size_t kMostTold = 40;

// Never destroyed, since the program's own destructors may still call.
Runtime& the_runtime() {
  static auto* const runtime = new Runtime;
  return *runtime;
}

std::recursive_mutex calls_mutex;
Range allocated_addresses;  // All that the runtime may give out.

const char* action_of(Access access) { return access == Access::read ? "reads" : "writes"; }

void check_host_access(Range addresses, bool writes) {
  const bool is_suspect = allocated_addresses.overlaps(addresses) ||
                          (may_leave_a_block(addresses) &&
                           (is_in_freed_block(addresses.begin) || bytes_left_in_block(addresses)));
  if (addresses.empty() || !is_suspect) return;
  const RuntimeCall call("the host code");
  const Access access = writes ? Access::write : Access::read;
  const Allocation* const owner = call.runtime.allocator.memory.at(addresses.begin);
  if (owner == nullptr) return void(call.is_inside(addresses, access));
  if (owner->is_on_device()) {
    call.report("crash", "{} {}, which is on the device: copy it with aclrtMemcpy", action_of(access),
                describe_part(*owner, addresses));
  } else if (call.is_inside(addresses, access)) {
    return call.use({}, addresses, access);
  }
  // So that it lives to be told of.
  set_reachable(addresses, true);
}

// Little of this is safe in a handler, but the program is lost anyway, and only here is its line known.
void tell_crash(int signal) {
  std::signal(signal, SIG_DFL);
  if (const RuntimeCall call("the program"); !call.runtime.has_findings())
    call.report("crash", "gets signal {} ({})", signal, strsignal(signal));
  std::raise(signal);
}

}  // namespace

std::string describe_part(const Allocation& owner, Range addresses) {
  const std::int64_t first = addresses.begin - owner.addresses().begin;
  if (addresses.size() == 1) return fmt::format("byte {} of {}", first, owner.label());
  return fmt::format("bytes {} to {} of {}", first, first + addresses.size() - 1, owner.label());
}

void Runtime::tell(Outcome outcome) {
  const auto is_new = [&](const std::string& site, std::string text) {
    std::erase_if(text, [](char letter) { return letter >= '0' && letter <= '9'; });
    return told_.insert(site + text.substr(0, text.find(" ( times"))).second;
  };
  for (Finding& finding : outcome.findings) {
    if (is_new(finding.site, finding.message) && (told_.size() <= kMostTold || !has_findings_)) {
      if (finding.kind == "uninitialized" && !unwritten_upload.empty())
        finding.callers += "\n  " + unwritten_upload;
      news_.findings.push_back(std::move(finding));
      has_findings_ = true;
    }
  }
  for (std::string& warning : outcome.warnings) {
    if (is_new(warning.substr(0, warning.find(' ')), warning) && told_.size() <= kMostTold)
      news_.warnings.push_back(std::move(warning));
  }
  if (news_.unsupported.empty()) news_.unsupported = outcome.unsupported;
  if (!has_main) {
    news_.printed += outcome.printed;
    return;
  }
  std::fputs(outcome.printed.c_str(), stdout);
  if (!news_.findings.empty() || !news_.warnings.empty() || !news_.unsupported.empty() || launches > 0) {
    const std::string line = take_news() + '\n';
    if (write(kNewsDescriptor, line.data(), line.size()) < 0) std::fputs(line.c_str(), stderr);
  }
  if (!is_spoilt) return;
  std::fflush(nullptr);
  _exit(1);
}

std::string Runtime::take_news() {
  nlohmann::json findings = nlohmann::json::array();
  for (const Finding& finding : news_.findings) {
    findings.push_back({{"kind", finding.kind},
                        {"message", finding.message + finding.callers},
                        {"site", finding.site},
                        {"overruns_buffer", finding.overruns_buffer}});
  }
  const nlohmann::json all = {{"findings", findings},     {"warnings", news_.warnings},
                              {"printed", news_.printed}, {"unsupported", news_.unsupported},
                              {"spoilt", is_spoilt},      {"launches", std::exchange(launches, 0)}};
  news_ = {};
  if (!has_main) {
    told_.clear();
    unwritten_upload.clear();
    has_findings_ = is_spoilt = false;
  }
  return all.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

RuntimeCall::RuntimeCall(std::string name)
    : runtime(the_runtime()), lock_(calls_mutex), name_(std::move(name)) {}

std::string RuntimeCall::placed() const {
  const std::string line = calling_line();
  return line.empty() ? name_ : fmt::format("{} at {}", name_, line);
}

aclError RuntimeCall::tell(const char* kind, const std::string& text) const {
  if (runtime.is_spoilt) return ACL_ERROR_INVALID_PARAM;
  const std::string line = calling_line();
  std::string message = line.empty() ? text : fmt::format("{}: {}", line, text);
  if (std::string_view(kind) == "warning") {
    runtime.tell({.warnings = {std::move(message)}});
  } else {
    runtime.tell({.findings = {{kind, std::move(message), line}}});
  }
  return ACL_ERROR_INVALID_PARAM;
}

bool RuntimeCall::has_device() const {
  if (runtime.device_users == 0) report("status", "comes before aclrtSetDevice, or after aclrtResetDevice");
  return runtime.device_users > 0;
}

bool RuntimeCall::has_stream(aclrtStream stream) const {
  if (!runtime.streams.contains(stream))
    report("status", "is given a stream that is destroyed, or was never made");
  return runtime.streams.contains(stream);
}

bool RuntimeCall::has_event(aclrtEvent event) const {
  if (!runtime.events.contains(event))
    report("status", "is given an event that is destroyed, or was never made");
  return runtime.events.contains(event);
}

bool RuntimeCall::is_inside(Range addresses, Access access) const {
  const Allocation* const owner = runtime.allocator.memory.at(addresses.begin);
  if (owner != nullptr && !owner->freed_by.empty()) {
    report("out_of_bounds", "{} {}, which {} has freed", action_of(access), owner->label(), owner->freed_by);
  } else if (owner != nullptr && !owner->addresses().contains(addresses)) {
    report("out_of_bounds", "{} {}", action_of(access), describe_part(*owner, addresses));
  } else if (owner == nullptr && is_in_freed_block(addresses.begin)) {
    report("out_of_bounds", "{} {} bytes of host memory from malloc or new that is freed", action_of(access),
           addresses.size());
  } else if (const auto left = owner == nullptr ? bytes_left_in_block(addresses) : std::nullopt) {
    report("out_of_bounds", "{} {} bytes of host memory from malloc or new that has {} left",
           action_of(access), addresses.size(), *left);
  } else {
    return true;
  }
  return false;
}

void RuntimeCall::use(const Ordering::Work& work, Range addresses, Access access, const char* action) const {
  const Allocation* const owner = runtime.allocator.memory.at(addresses.begin);
  if (owner == nullptr) return;
  const std::optional<Ordering::Clash> clash = runtime.ordering.use(work, addresses, access);
  if (!clash) return;
  report("race", "{} {}, which {} may still be {}{}", action != nullptr ? action : action_of(access),
         describe_part(*owner, clash->addresses), *clash->work.name,
         clash->access == Access::read ? "reading" : "writing",
         work.number == 0 ? ": call aclrtSynchronizeStream first"
                          : " on another stream: order the two with an event");
}

void start_runtime(const Program& program) {
  const RuntimeCall call("the program");
  Runtime& runtime = call.runtime;
  runtime.chip = {static_cast<Soc>(program.soc), program.vector_cores, program.ub_bytes};
  runtime.has_main = program.has_main;
  op::ambient().errors.clear();
  // Source may register its tiling structs, though nothing here asks for them.
  static op::Registry registry;
  op::ambient().registry = &registry;
  op::ambient().platform = {static_cast<NpuArch>(runtime.chip.model().architecture), program.vector_cores,
                            program.ub_bytes};
  allocated_addresses = runtime.allocator.memory.mapping.addresses();
  host_watch = {[](const char* kind, const std::string& text) {
                  const RuntimeCall faulty("");
                  faulty.tell(kind, text);
                  // The process may not live to give its news.
                  if (!faulty.runtime.has_main && std::string_view(kind) == "crash")
                    fmt::print(stderr, "{}: {}\n", calling_line(), text);
                },
                check_host_access,
                note_host_load,
                note_host_store,
                note_host_fill,
                note_host_copy,
                note_host_preset};
  if (!program.has_main) return;
  // Its output goes through a pipe, and should still be whole when it crashes.
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV}) std::signal(signal, tell_crash);
}

}  // namespace opvet::sim
