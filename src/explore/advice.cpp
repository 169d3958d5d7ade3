#include "explore/advice.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace opvet {
namespace {

std::string way_out(const Family& family, const Knob& knob) {
  if (knob.aspect == Aspect::attributes)
    return fmt::format("vary=\"-{}\"", knob.argument.substr(knob.argument.starts_with(kMakerPrefix) ? 1 : 0));
  if (knob.aspect == Aspect::dtypes) return fmt::format("dtypes=\"{}\"", name(main_dtype(family.row)));
  return fmt::format("vary=\"-{}\"", word_of(knob.aspect));
}

// The quotes stay, since an axis has brackets that a shell would expand.
std::string as_flag(const std::string& keyword) { return "--" + keyword; }

}  // namespace

std::string place_name(const Case& row, const SizePlace& place) {
  if (!place.attribute.empty())
    return place.attribute.substr(place.attribute.starts_with(kMakerPrefix) ? 1 : 0);
  const std::size_t slot = row.tensors[place.tensor].slot;
  return fmt::format("{}[{}]", row.slots[slot].name.empty() ? std::to_string(slot) : row.slots[slot].name,
                     place.position);
}

std::string advice_on(const Family& family, const Fault& fault) {
  const Point& point = fault.point;
  const bool refused = fault.smallest.refused();
  const char* plain = refused ? "; if such a case is not valid, have the reference reject it" : "";
  if (family.row.traits().described) return plain;
  std::vector<std::string> needs;
  std::vector<std::string> keywords;
  for (std::size_t i = 0; i < point.options.size(); ++i) {
    if (point.options[i] == 0) continue;
    needs.push_back(family.knobs[i].options[point.options[i]].text);
    keywords.push_back(way_out(family, family.knobs[i]));
  }
  if (std::ranges::count(point.sizes, 0) > 0) {
    needs.emplace_back("a size of 0");
    keywords.emplace_back("vary=\"-empty\"");
  } else if (needs.empty()) {
    for (const std::size_t size : fault.refused_sizes) {
      const std::string axis = place_name(family.row, family.sizes[size].places.at(0));
      needs.push_back(fmt::format("another {} than {}", axis, family.sizes[size].stated));
      keywords.push_back(fmt::format("vary=\"-{}\"", axis));
    }
  }
  if (needs.empty()) return plain;
  std::vector<std::string> flags(keywords.size());
  std::ranges::transform(keywords, flags.begin(), as_flag);
  return fmt::format(
      "; it needs {}, which the example does not have. If that is not offered, {}pass {} to check, or {} to "
      "explore",
      fmt::join(needs, " and "), refused ? "have the reference reject it, or " : "",
      fmt::join(keywords, " or "), fmt::join(flags, " or "));
}

}  // namespace opvet
