#include "targets/ascendc/source/source_text.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;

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

int nesting(std::string_view token) {
  if (token == "(" || token == "{" || token == "[") return 1;
  return token == ")" || token == "}" || token == "]" ? -1 : 0;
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

Tokens bracketed(Tokens tokens, std::size_t open) {
  std::size_t end = open + 1;
  for (int depth = 1; end < tokens.size(); ++end) {
    depth += nesting(tokens[end]);
    if (depth == 0) break;
  }
  return tokens.subspan(open + 1, end - open - 1);
}

std::vector<Tokens> split_arguments(Tokens tokens) {
  std::vector<Tokens> arguments;
  int depth = 0;
  for (std::size_t start = 0, end = 0; end <= tokens.size(); ++end) {
    if (end < tokens.size() && (depth > 0 || tokens[end] != ",")) {
      depth += nesting(tokens[end]);
      continue;
    }
    if (end > start) arguments.push_back(tokens.subspan(start, end - start));
    start = end + 1;
  }
  return arguments;
}

std::vector<std::vector<Tokens>> calls_of(Tokens tokens, std::string_view name) {
  std::vector<std::vector<Tokens>> calls;
  for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
    if (tokens[index] != name || tokens[index + 1] != "(") continue;
    std::vector<Tokens> arguments = split_arguments(bracketed(tokens, index + 1));
    if (!arguments.empty()) calls.push_back(std::move(arguments));
  }
  return calls;
}

std::string_view unquoted(std::string_view token) {
  return token.size() >= 2 && token.front() == '"' ? token.substr(1, token.size() - 2) : token;
}

std::string include_line(const fs::path& file) {
  const bool has_quote = file.native().find('"') != std::string::npos;
  return has_quote ? "#include <" + file.string() + ">\n" : "#include \"" + file.string() + "\"\n";
}

std::vector<fs::path> files_in(const fs::path& folder, std::initializer_list<std::string_view> extensions,
                               bool recursive) {
  std::vector<fs::path> files;
  std::error_code missing;
  for (fs::recursive_directory_iterator entry(folder, missing), end; entry != end; entry.increment(missing)) {
    if (!recursive) entry.disable_recursion_pending();
    const fs::path& file = entry->path();
    // Editors and macOS leave hidden files with the same extension.
    if (file.filename().string().starts_with('.')) continue;
    if (std::find(extensions.begin(), extensions.end(), file.extension().string()) != extensions.end()) {
      files.push_back(file);
    }
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace opvet::ascendc
