#include "targets/ascendc/source/literals.h"

#include <algorithm>
#include <cctype>
#include <charconv>

#include "base/text.h"

namespace opvet::ascendc {
namespace {

constexpr std::size_t kLongestWord = 24;

bool starts_with_digit(std::string_view text) {
  return std::isdigit(static_cast<unsigned char>(text[0])) != 0;
}

}  // namespace

void Literals::read(std::string_view source) {
  for (const std::string& whole_line : split(source, '\n')) {
    for (std::string_view line = whole_line; !line.empty() && !line.starts_with("//");) {
      std::size_t length = std::ranges::find_if_not(line, in_identifier) - line.begin();
      if (line[0] == '"' || line[0] == '\'') {
        length = std::min(line.find(line[0], 1), line.size() - 1) + 1;
        const std::string_view word = line.substr(1, std::max<std::size_t>(length, 2) - 2);
        if (!word.empty() && word.size() <= kLongestWord && std::ranges::all_of(word, in_identifier))
          words.emplace(word);
      } else if (starts_with_digit(line)) {
        double real = 0;
        const auto [end, problem] = std::from_chars(line.data(), line.data() + line.size(), real);
        const std::string_view number = line.substr(0, end - line.data());
        if (problem == std::errc() && number.find_first_of(".eE") != std::string_view::npos)
          reals.insert(real);
        length = std::max(length, number.size());
      }
      line.remove_prefix(std::max<std::size_t>(length, 1));
    }
  }
}

}  // namespace opvet::ascendc
