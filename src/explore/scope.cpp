#include "explore/scope.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opvet {
namespace {

const std::vector<std::string> kAspectWords =
    split("sizes empty dtypes ranks broadcasts attributes optional edges", ' ');

std::vector<std::string> listed_words(std::string list) {
  std::ranges::replace_if(list, [](char letter) { return letter == ' ' || letter == ';'; }, ',');
  return split(list, ',');
}

std::optional<Aspect> find_aspect(const std::string& word) {
  const auto found = std::ranges::find(kAspectWords, to_lower(word));
  if (found == kAspectWords.end()) return std::nullopt;
  return static_cast<Aspect>(found - kAspectWords.begin());
}

}  // namespace

const std::string& word_of(Aspect aspect) { return kAspectWords.at(static_cast<std::size_t>(aspect)); }

void Scope::read_vary(const std::string& list) {
  std::set<Aspect> named;
  bool only_named = false;
  for (const std::string& word : listed_words(list)) {
    if (word.starts_with('-')) {
      const std::optional<Aspect> aspect = find_aspect(word.substr(1));
      if (aspect) left_out.insert(*aspect);
      if (!aspect) held.insert(word.substr(1));
    } else if (const std::optional<Aspect> aspect = find_aspect(word)) {
      named.insert(*aspect);
      only_named = true;
    } else if (to_lower(word) == "none") {
      only_named = true;
    } else if (to_lower(word) != "all") {
      throw Error("what can vary is {}, not '{}'{}", fmt::join(kAspectWords, ", "), word,
                  suggestion(word, kAspectWords));
    }
  }
  if (named.contains(Aspect::sizes)) named.insert(Aspect::empty);
  for (std::size_t i = 0; i < kAspectWords.size() && only_named; ++i) {
    if (!named.contains(static_cast<Aspect>(i))) left_out.insert(static_cast<Aspect>(i));
  }
}

void Scope::read_dtypes(const std::string& list) {
  for (const std::string& word : listed_words(list)) dtypes.push_back(parse_dtype(word));
}

}  // namespace opvet
