#include "operators/tuning.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace opvet {

bool is_vendor_switch(std::string_view name) {
  constexpr std::string_view kSwitches[] = {"implmode", "cubemathtype", "batchdeterministiclevel"};
  return std::ranges::count(kSwitches, loose_name(name)) > 0;
}

bool is_tuning_argument(std::string_view name) {
  constexpr std::string_view kWords[] = {"block", "tile", "warps", "stages", "impl"};
  const std::string lower = to_lower(name);
  // Only at the start of a word: `quantile` is none.
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool starts_word =
        at == 0 || name[at - 1] == '_' || std::isupper(static_cast<unsigned char>(name[at])) != 0;
    const auto is_here = [&](std::string_view word) { return lower.compare(at, word.size(), word) == 0; };
    const bool in_capitals = at > 0 && std::isupper(static_cast<unsigned char>(name[at - 1])) != 0;
    if (starts_word && !in_capitals && std::ranges::any_of(kWords, is_here)) return true;
  }
  return is_vendor_switch(name);
}

}  // namespace opvet
