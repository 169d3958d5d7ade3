#include "targets/ascendc/direct/cmake_program.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <regex>
#include <set>
#include <span>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Variables = std::map<std::string, Words>;

std::string value_of(const Variables& variables, const std::string& name, const std::string& otherwise) {
  const auto found = variables.find(name);
  return found == variables.end() ? otherwise : fmt::format("{}", fmt::join(found->second, ";"));
}

Words expand(Tokens tokens, const Variables& variables) {
  Words words;
  for (const std::string_view token : tokens) {
    std::string text(unquoted(token));
    for (std::size_t open = text.size(); open > 0 && (open = text.rfind("${", open - 1)) != text.npos;) {
      const std::size_t close = text.find('}', open);
      if (close != text.npos)
        text.replace(open, close + 1 - open,
                     value_of(variables, text.substr(open + 2, close - open - 2), ""));
    }
    std::ranges::copy(token.starts_with('"') ? Words{text} : split(text, ';'), std::back_inserter(words));
  }
  return words;
}

bool is_true(const std::string& value) {
  static const std::set<std::string> kFalse = {"", "0", "off", "no", "false", "n"};
  return !kFalse.contains(to_lower(value));
}

// Nothing for a test that is not followed here.
std::optional<bool> evaluate(std::span<const std::string> words, const Variables& variables) {
  for (const std::string joint : {"OR", "AND"}) {
    int depth = 0;
    for (std::size_t at = 0; at < words.size(); ++at) {
      depth += words[at] == "(" ? 1 : words[at] == ")" ? -1 : 0;
      if (depth > 0 || words[at] != joint) continue;
      const std::optional<bool> left = evaluate(words.first(at), variables);
      const std::optional<bool> right = evaluate(words.subspan(at + 1), variables);
      const bool decisive = joint == "OR";
      return left == decisive || right == decisive ? decisive : left ? right : std::nullopt;
    }
  }
  if (words.empty()) return false;
  if (words[0] == "NOT") {
    const std::optional<bool> rest = evaluate(words.subspan(1), variables);
    return rest ? std::optional(!*rest) : std::nullopt;
  }
  if (words[0] == "(" && words.back() == ")") return evaluate(words.subspan(1, words.size() - 2), variables);
  if (words.size() == 2 && words[0] == "DEFINED") return variables.contains(words[1]);
  if (words.size() == 1) {
    static const std::set<std::string> kTrue = {"1", "on", "yes", "true", "y"};
    return kTrue.contains(to_lower(words[0])) || is_true(value_of(variables, words[0], ""));
  }
  if (words.size() != 3 || (words[1] != "STREQUAL" && words[1] != "EQUAL")) return std::nullopt;
  return value_of(variables, words[0], words[0]) == value_of(variables, words[2], words[2]);
}

// Which parts of the nested if() blocks count.
class Branches {
 public:
  bool is_live() const { return std::ranges::all_of(open_, &Block::is_live); }

  // Returns whether the command was one of theirs.
  bool follow(const std::string& command, const Words& arguments, const Variables& variables) {
    if (command == "if") open_.emplace_back();
    if (command == "function" || command == "macro") {
      open_.emplace_back();
    } else if (!open_.empty() && (command == "endif" || command == "endfunction" || command == "endmacro")) {
      open_.pop_back();
    } else if (!open_.empty() && (command == "if" || command == "elseif" || command == "else")) {
      Block& block = open_.back();
      block.is_live = !block.was_taken && (command == "else" || evaluate(arguments, variables) == true);
      block.was_taken |= block.is_live;
    } else {
      return false;
    }
    return true;
  }

 private:
  struct Block {
    bool is_live = false;
    bool was_taken = false;
  };
  std::vector<Block> open_;
};

void set_variable(Variables& variables, const std::string& command, const Words& arguments) {
  const auto cache = std::ranges::find(arguments, "CACHE");
  const bool is_default = command == "option" || (cache != arguments.end() && arguments.back() != "FORCE");
  if (is_default && variables.contains(arguments[0])) return;
  if (command == "option") {
    variables[arguments[0]] = {arguments.size() > 2 ? arguments[2] : "OFF"};
  } else {
    variables[arguments[0]] = {arguments.begin() + 1, std::max(cache, arguments.begin() + 1)};
  }
}

// string(REGEX MATCH pattern variable text...), or with REPLACE a replacement before the variable.
void set_by_pattern(Variables& variables, const Words& arguments) {
  const bool replaces = arguments.size() > 1 && arguments[1] == "REPLACE";
  const std::size_t name = replaces ? 4 : 3;
  if (arguments.size() <= name || arguments[0] != "REGEX" || (!replaces && arguments[1] != "MATCH")) return;
  const std::string text = fmt::format("{}", fmt::join(std::span(arguments).subspan(name + 1), ""));
  const auto unescaped = [](const std::string& word) {
    return std::regex_replace(word, std::regex(R"(\\(.))"), "$1");
  };
  try {
    const std::regex pattern(unescaped(arguments[2]));
    std::smatch found;
    std::regex_search(text, found, pattern);
    variables[arguments[name]] = {replaces ? std::regex_replace(text, pattern, unescaped(arguments[3]),
                                                                std::regex_constants::format_sed)
                                           : found.str()};
  } catch (const std::regex_error&) {
    throw Error("CMakeLists.txt has a regular expression that cannot be read: {}", arguments[2]);
  }
}

// What $<name:rest> stands for. One that is not followed here counts as false.
std::string generated(const std::string& name, const std::string& rest) {
  if (name == "1" || name == "BUILD_INTERFACE") return rest;
  if (name == "0") return "";
  const Words parts = split(rest, ',');
  const bool holds = name == "COMPILE_LANGUAGE" || (name == "BOOL" && is_true(rest)) ||
                     (name == "NOT" && rest == "0") ||
                     (name == "STREQUAL" && parts.size() == 2 && parts[0] == parts[1]);
  return holds ? "1" : "0";
}

// Without the target and the keywords.
Words values_of(const std::string& command, const Words& arguments) {
  static const std::set<std::string> kKeywords = {"PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE"};
  const bool has_target = command.starts_with("target_") || command == "add_executable";
  std::string text = fmt::format("{}", fmt::join(std::span(arguments).subspan(has_target ? 1 : 0), ";"));
  for (std::size_t open = text.size(); open > 0 && (open = text.rfind("$<", open - 1)) != text.npos;) {
    const std::size_t close = text.find('>', open);
    if (close == text.npos) continue;
    const std::string inside = text.substr(open + 2, close - open - 2);
    const std::size_t colon = inside.find(':');
    text.replace(open, close + 1 - open, generated(inside.substr(0, colon), inside.substr(colon + 1)));
  }
  Words values = split(text, ';');
  std::erase_if(values, [](const std::string& word) { return kKeywords.contains(word); });
  return values;
}

}  // namespace

CMakeProgram::CMakeProgram(const fs::path& folder, const std::map<std::string, std::string>& given) {
  if (!fs::is_regular_file(folder / "CMakeLists.txt")) return;
  for (const auto& [name, value] : given) variables[name] = {value};
  for (const char* name :
       {"CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR", "CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"})
    variables[name] = {folder};
  const std::string text = read_file(folder / "CMakeLists.txt");
  const std::vector<std::string_view> tokens = tokenize(text, Language::cmake);
  Branches branches;
  bool knows_sources = true;
  for (std::size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at + 1] != "(") continue;
    const std::string command = to_lower(tokens[at]);
    const Tokens written = bracketed(tokens, at + 1);
    at += written.size() + 2;
    const Words arguments = expand(written, variables);
    if (branches.follow(command, arguments, variables) || !branches.is_live() || arguments.empty()) continue;
    if (command == "set" || command == "option") set_variable(variables, command, arguments);
    if (command == "string") set_by_pattern(variables, arguments);
    executables += command == "add_executable" ? 1 : 0;
    knows_sources &= command != "add_subdirectory" && command != "file";
    for (const std::string& value : values_of(command, arguments)) {
      if (command == "add_executable" || command == "target_sources" ||
          (command == "add_library" && fs::is_regular_file(folder / value))) {
        sources.push_back((folder / value).lexically_normal());
      } else if (command.ends_with("include_directories") && fs::is_directory(folder / value)) {
        include_folders.push_back((folder / value).lexically_normal());
      } else if (command.ends_with("_definitions")) {
        options.push_back(value.starts_with('-') ? value : "-D" + value);
      } else if (command.ends_with("compile_options")) {
        std::ranges::copy(split(value, ' '), std::back_inserter(options));
      }
    }
  }
  std::erase_if(sources,
                [](const fs::path& file) { return file.extension() == ".h" || file.extension() == ".hpp"; });
  if (!knows_sources || !std::ranges::all_of(sources, [](const fs::path& file) { return fs::exists(file); }))
    sources.clear();
}

}  // namespace opvet::ascendc
