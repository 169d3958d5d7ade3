#include "targets/ascendc/source/source_text.h"

#include <algorithm>

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;

int nesting(std::string_view token) {
  if (token == "(" || token == "{" || token == "[") return 1;
  return token == ")" || token == "}" || token == "]" ? -1 : 0;
}

}  // namespace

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
