#include "targets/python/call_replies.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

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

bool read_ending(const nlohmann::json& reply, FillKind fill, Outcome& outcome) {
  if (reply.contains("fault")) {
    outcome.findings.push_back({FindingKind::crash, reply["fault"]});
    return false;
  }
  if (reply.contains("refusal")) {
    outcome.refusal = reply["refusal"];
    return false;
  }
  outcome.own_memory_fill = Fill{0x0101010101010101} * allocator_byte(fill);
  return true;
}

}  // namespace opvet::python
