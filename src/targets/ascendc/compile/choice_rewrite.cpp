#include "targets/ascendc/compile/choice_rewrite.h"

#include <algorithm>
#include <ranges>
#include <regex>

#include "base/text.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

// Assignment binds as loosely as a choice does, so the side's end need not be found.
constexpr const char* kWidening = " ::opvet::sim::Widened{} = ";

// The colon that belongs to the question mark at `mark`, or the end.
std::size_t colon_of(Tokens tokens, std::size_t mark) {
  int open_choices = 0;
  for (std::size_t at = mark; at + 1 < tokens.size() && tokens[at] != ";"; ++at) {
    if (tokens[at] == "?") ++open_choices;
    if (tokens[at] != ":") continue;
    if (tokens[at].end() == tokens[at + 1].begin() && tokens[at + 1] == ":") {
      ++at;
    } else if (--open_choices == 0) {
      return at;
    }
  }
  return tokens.size();
}

}  // namespace

std::set<LineAndColumn> ambiguous_choices(std::string_view messages, const std::filesystem::path& file) {
  static const std::regex kError(
      R"((.+):(\d+):(\d+): error: conditional expression is ambiguous.*Float16<.*)");
  std::set<LineAndColumn> places;
  for (const std::string& line : split(messages, '\n')) {
    std::smatch parts;
    std::error_code unreadable;
    if (std::regex_match(line, parts, kError) && std::filesystem::equivalent(parts.str(1), file, unreadable))
      places.emplace(std::stoul(parts.str(2)), std::stoul(parts.str(3)));
  }
  return places;
}

std::string with_widened_choices(std::string source, const std::set<LineAndColumn>& places) {
  const std::vector<std::string_view> tokens = tokenize(source);
  std::set<std::size_t> sides;
  for (std::size_t mark = 0; mark < tokens.size(); ++mark) {
    if (tokens[mark] != "?") continue;
    const std::string_view earlier(source.data(), tokens[mark].data() - source.data());
    const LineAndColumn place(std::ranges::count(earlier, '\n') + 1, earlier.size() - earlier.rfind('\n'));
    const std::size_t colon = colon_of(tokens, mark);
    if (!places.contains(place) || colon == tokens.size()) continue;
    sides.insert({earlier.size() + 1, static_cast<std::size_t>(tokens[colon].end() - source.data())});
  }
  for (const std::size_t side : sides | std::views::reverse) source.insert(side, kWidening);
  return source;
}

}  // namespace opvet::ascendc
