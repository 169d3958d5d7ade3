#include "targets/python/call_replies.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "targets/python/python_target.h"

namespace opvet::python {

// All ones is a NaN in every floating type; the other is large and finite.
int allocator_byte(FillKind fill) { return fill == FillKind::poison ? 0xFF : 0x7B; }

void require_device(const nlohmann::json& reply, const Workspace& workspace, Host& host) {
  if (reply.contains("unavailable")) throw DeviceUnavailable("{}", reply["unavailable"].get<std::string>());
  if (workspace.device.empty() || workspace.device == "cpu") return;
  for (const std::string& line : split(host.last_output(), '\n')) {
    const std::size_t start = line.find("The operator '");
    if (start == std::string::npos || line.find("fall back to run on the CPU") == std::string::npos) continue;
    // A backend only warns of this, and once for each operator, so the next case needs a new process.
    host.restart();
    throw Error("it did not run on {}: {}", workspace.device, line.substr(start));
  }
}

void read_steps(const nlohmann::json& reply, InterpretedSteps& steps) {
  steps.last = reply.value("steps", std::int64_t{0});
  if (!reply.contains("too_slow")) return;
  steps.exceeded = true;
  throw Skip("it would be slow in Triton's interpreter");
}

bool read_ending(const nlohmann::json& reply, FillKind fill, Outcome& outcome) {
  if (reply.contains("fault")) {
    outcome.findings.push_back({FindingKind::crash, reply["fault"]});
    return false;
  }
  if (reply.contains("refusal")) {
    outcome.refusal = reply["refusal"];
    if (reply.contains("deliberate"))
      outcome.details[kExceptionDetail] = reply["deliberate"] == true ? kDeliberateException : "incidental";
    return false;
  }
  outcome.own_memory_fill = Fill{0x0101010101010101} * allocator_byte(fill);
  for (const nlohmann::json& breach : reply.value("breaches", nlohmann::json::array()))
    outcome.findings.push_back({FindingKind::out_of_bounds, breach});
  for (const nlohmann::json& warning : reply.value("warnings", nlohmann::json::array()))
    outcome.warnings.push_back(warning);
  return true;
}

void check_held_results(const nlohmann::json& reply, const Host& host, Outcome& outcome) {
  for (const nlohmann::json& held : reply.value("held", nlohmann::json::array())) {
    const Tensor before = host.receive(held.at("before"));
    const Tensor after = host.receive(held.at("after"));
    if (before.shape == after.shape && first_difference(before, after) < 0) continue;
    outcome.findings.push_back(
        {FindingKind::nondeterministic,
         fmt::format("it overwrote output {} of the first call, which the caller still held",
                     held.at("output").get<int>())});
  }
}

}  // namespace opvet::python
