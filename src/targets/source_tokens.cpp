#include "targets/source_tokens.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace opvet {
namespace {

bool in_word(char letter, Language language) {
  if (language == Language::cmake)
    return std::string_view(" \t\r\n()#\"").find(letter) == std::string_view::npos;
  return in_identifier(letter);
}

std::size_t after(std::string_view text, std::string_view ending, std::size_t from) {
  const std::size_t place = text.find(ending, from);
  return place == std::string_view::npos ? text.size() : place + ending.size();
}

// A quote that is never closed ends with its line.
std::size_t after_quoted(std::string_view text, std::size_t start) {
  std::size_t end = start + 1;
  while (end < text.size() && text[end] != text[start] && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
  return std::min(end + 1, text.size());
}

}  // namespace

std::vector<std::string_view> tokenize(std::string_view text, Language language) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  const bool cpp = language == Language::cpp;
  std::vector<std::string_view> tokens;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    const char first = text[start];
    end = start + 1;
    if (std::isspace(static_cast<unsigned char>(first)) != 0) continue;
    if (cpp ? text.substr(start, 2) == "//" : first == '#') {
      end = after(text, "\n", start);
    } else if (cpp && text.substr(start, 2) == "/*") {
      end = after(text, "*/", start + 2);
    } else {
      if (first == '"' || (cpp && first == '\'')) end = after_quoted(text, start);
      while (in_word(first, language) && end < text.size() && in_word(text[end], language)) ++end;
      tokens.push_back(text.substr(start, end - start));
    }
  }
  return tokens;
}

}  // namespace opvet
