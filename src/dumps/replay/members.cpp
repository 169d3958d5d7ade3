#include "dumps/replay/members.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "dumps/origin/operations.h"

namespace opvet::dumps {
namespace {

// "input.2.7" is member 7 of the list "input.2".
std::optional<std::size_t> member_at(const std::string& path) {
  const std::vector<std::string> parts = split(path, '.');
  return parts.size() == (path.starts_with("output") ? 2 : 3) ? parse_number<std::size_t>(parts.back())
                                                              : std::nullopt;
}

std::string as_first_member(const std::string& path) { return path.substr(0, path.rfind('.')) + ".0"; }

}  // namespace

std::vector<MemberCall> member_calls(const DumpedCall& call) {
  const bool takes_lists =
      is_for_each(call.api) || (call.api.starts_with("_fused_") && call.api.ends_with('_'));
  if (!takes_lists || call.direction != Direction::forward || !is_stock(call)) return {};
  const auto count = static_cast<std::size_t>(
      std::ranges::count_if(call.leaves, [](const Leaf& leaf) { return leaf.path.starts_with("input.0."); }));
  if (count < 2) return {};
  std::vector<MemberCall> members(count, {{.name = call.name, .kind = call.kind, .api = call.api}});
  std::size_t outputs = 0;
  for (Leaf leaf : call.leaves) {
    if (leaf.is_output() && !leaf.is_tensor()) continue;
    const auto member = member_at(leaf.argument.empty() ? leaf.path : leaf.argument);
    if (!member && !leaf.is_output()) {
      // A tensor may hold a scalar for each member.
      if (leaf.is_tensor() && element_count(leaf.shape) > 1) return {};
      for (MemberCall& each : members) each.call.leaves.push_back(leaf);
      continue;
    }
    if (!member || *member >= count) return {};
    MemberCall& owner = members[*member];
    leaf.path =
        leaf.is_output() ? fmt::format("output.{}", owner.outputs.size()) : as_first_member(leaf.path);
    if (!leaf.argument.empty()) leaf.argument = as_first_member(leaf.argument);
    if (leaf.is_output()) owner.outputs.push_back(outputs++);
    owner.call.leaves.push_back(std::move(leaf));
  }
  std::erase_if(members, [](const MemberCall& member) { return member.outputs.empty(); });
  return members;
}

}  // namespace opvet::dumps
