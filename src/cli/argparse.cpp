#include "cli/argparse.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"

namespace opvet {
namespace {

std::string whole_name(const std::string& flag, const ArgparseRules& rules) {
  if (!flag.starts_with("--") || std::ranges::count(rules.names, flag) > 0) return flag;
  std::vector<std::string> fits;
  std::copy_if(rules.names.begin(), rules.names.end(), std::back_inserter(fits),
               [&](const std::string& name) { return name.starts_with(flag); });
  const auto added = [&](const std::string& name) { return rules.added.contains(name); };
  if (!std::ranges::all_of(fits, added)) std::erase_if(fits, added);
  if (fits.size() > 1) throw Error("{} could be {}", flag, fmt::join(fits, " or "));
  return fits.empty() ? flag : fits[0];
}

}  // namespace

std::vector<std::string> from_argparse(const std::vector<std::string>& arguments,
                                       const ArgparseRules& rules) {
  std::vector<std::string> plain;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (!word.starts_with('-') || word == "--") {
      plain.push_back(word);
      continue;
    }
    const auto value_follows = [&] { return i + 1 < arguments.size() && !arguments[i + 1].starts_with('-'); };
    const std::size_t equals = word.find('=');
    const std::string flag = whole_name(word.substr(0, equals), rules);
    plain.push_back(flag);
    if (equals != std::string::npos) {
      plain.push_back(word.substr(equals + 1));
    } else if (rules.optional_values.contains(flag) && !value_follows()) {
      plain.push_back(rules.optional_values.at(flag));
    } else if (rules.lists.contains(flag) && value_follows()) {
      plain.push_back(arguments[++i]);
      while (value_follows()) plain.insert(plain.end(), {flag, arguments[++i]});
    }
  }
  return plain;
}

}  // namespace opvet
