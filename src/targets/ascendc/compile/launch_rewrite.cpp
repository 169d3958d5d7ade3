#include "targets/ascendc/compile/launch_rewrite.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <utility>
#include <vector>

#include "base/hash.h"
#include "base/text.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

class LaunchFinder {
 public:
  explicit LaunchFinder(const std::string& text) : tokens(tokenize(text)) { std::erase(tokens, "\\"); }

  // Formatters put a space before the third sign.
  bool has_three(std::size_t at, std::string_view sign) const {
    return at + 2 < tokens.size() && tokens[at] == sign && tokens[at + 1] == sign && tokens[at + 2] == sign &&
           tokens[at].data() + 1 == tokens[at + 1].data();
  }

  // Where the >>> that closes the settings starts; 0 if there is none.
  std::size_t end_of_settings(std::size_t open) const {
    for (std::size_t at = open + 3; at + 3 < tokens.size() && tokens[at] != ";"; ++at) {
      if (tokens[at] == "(") at += bracketed(tokens, at).size() + 1;
      if (has_three(at, ">") && (at + 3 == tokens.size() || tokens[at + 3] == "(")) return at;
    }
    return 0;
  }

  // The first token of the expression that ends before `end`: a::b<c>, a##b, a.b[c], A(b) or (*a).
  std::size_t start_of_kernel(std::size_t end) const {
    std::size_t at = end;
    while (at > 0) {
      const std::string_view last = tokens[at - 1];
      if (last == ">" || last == "]" || last == ")") {
        at = opening(at - 1);
        if (last != ")" || (at > 0 && is_name(tokens[at - 1]))) continue;
        break;
      }
      if (!is_name(last)) break;
      --at;
      if (at > 0 && tokens[at - 1] == "template") --at;
      const std::size_t joint = joint_before(at);
      if (joint == 0) break;
      at -= joint;
      if (tokens[at] == ":" && (at == 0 || (!is_name(tokens[at - 1]) && tokens[at - 1] != ">"))) break;
    }
    return at;
  }

  std::vector<std::string_view> tokens;

 private:
  static bool is_name(std::string_view token) {
    return in_identifier(token[0]) && token != "return" && token != "else" && token != "do";
  }

  std::size_t joint_before(std::size_t at) const {
    if (at > 0 && tokens[at - 1] == ".") return 1;
    if (at < 2 || tokens[at - 2].data() + 1 != tokens[at - 1].data()) return 0;
    const std::string_view pair(tokens[at - 2].begin(), tokens[at - 1].end());
    return pair == "::" || pair == "##" || pair == "->" ? 2 : 0;
  }

  std::size_t opening(std::size_t close) const {
    const std::string_view wanted = tokens[close] == ">" ? "<" : tokens[close] == "]" ? "[" : "(";
    for (std::size_t at = close; at-- > 0;) {
      if (tokens[at] == wanted) return at;
      if (tokens[at] == tokens[close] || tokens[at] == ")") at = opening(at);
    }
    return 0;
  }
};

// The call that sets the system workspace, if one of these parameters is marked as it.
std::string workspace_setting(Tokens parameters) {
  for (const Tokens parameter : split_arguments(parameters)) {
    if (std::ranges::count(parameter, "__kfc_workspace__") == 0) continue;
    const auto end = std::ranges::find(parameter, "=");
    if (end == parameter.begin()) continue;
    const std::string_view name = end[-1];
    // A parameter that only the compiler uses may have no name, and is then taken on trust.
    const bool has_name = in_identifier(name[0]) && name != "GM_ADDR" && name != "__kfc_workspace__";
    return has_name ? fmt::format("::opvet::sim::set_system_workspace({});", name)
                    : "::opvet::sim::trust_system_workspace();";
  }
  return {};
}

bool is_device_word(std::string_view word) {
  return word == "__aicore__" || word.starts_with("__simd_") || word.starts_with("__simt_");
}

}  // namespace

void Qualifiers::learn(const std::string& text) {
  for (const std::string& line : split(text, '\n')) {
    if (!trim(line).starts_with('#') || line.find("define") == std::string::npos) continue;
    const std::vector<std::string_view> words = tokenize(line);
    const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
    // One that takes arguments stands for more than a qualifier.
    if (words.size() < 4 || words[1] != "define" || words[3] == "(" || has("{")) continue;
    if (has("__global__")) of_kernels.emplace(words[2]);
    if ((has("aicore") || std::ranges::any_of(words, is_device_word)) && !has("host") && !has("__host__"))
      of_devices.emplace(words[2]);
  }
}

bool Qualifiers::marks_the_devices(Tokens head) const {
  const auto is_the_devices = [&](std::string_view word) {
    return is_device_word(word) || of_devices.contains(word) || of_kernels.contains(word);
  };
  return std::ranges::any_of(head, is_the_devices) && std::ranges::count(head, "__host__") == 0 &&
         std::ranges::count(head, "define") == 0;
}

std::string with_kernel_prologues(std::string text, const Qualifiers& qualifiers) {
  const std::string original = text;
  const std::vector<std::string_view> tokens = LaunchFinder(original).tokens;
  std::size_t last_body = tokens.size();
  for (std::size_t at = tokens.size(); at-- > 0;) {
    if (!qualifiers.of_kernels.contains(tokens[at])) continue;
    // Attributes have brackets too, so the parameters are the last before the body.
    std::size_t open = 0;
    std::size_t body = at + 1;
    for (; body < last_body && std::string_view("{};#").find(tokens[body]) == std::string_view::npos;
         ++body) {
      if (tokens[body] != "(") continue;
      open = body;
      body += bracketed(tokens, open).size() + 1;
    }
    if (open == 0 || body >= last_body || tokens[body] != "{") continue;
    // `#define KERNEL __global__` says nothing of what follows it.
    const std::size_t start = tokens[at].data() - original.data();
    const std::size_t end = tokens[body].data() - original.data();
    const std::string_view line = std::string_view(original).substr(original.rfind('\n', start) + 1);
    if (trim(line).starts_with('#') && original.find('\n', start) < end) continue;
    text.insert(end + 1,
                "::opvet::sim::require_launch(__func__);" + workspace_setting(bracketed(tokens, open)));
    last_body = body;
  }
  return text;
}

bool has_unread_workspace_mark(const std::string& text) {
  const std::vector<std::string_view> tokens = tokenize(text);
  return std::ranges::count(tokens, "__kfc_workspace__") >
         std::ranges::count(tokens, "set_system_workspace") +
             std::ranges::count(tokens, "trust_system_workspace");
}

std::string with_launches_as_calls(const std::string& text, const std::filesystem::path& file) {
  const LaunchFinder finder(text);
  const std::vector<std::string_view>& tokens = finder.tokens;
  std::string result;
  const char* copied = text.data();
  const auto copy_to = [&](std::size_t token) {
    const char* const from = std::exchange(copied, tokens[token].data());
    result.append(from, copied);
  };
  const auto replace_three = [&](std::size_t first, const char* code) {
    for (std::size_t sign = first; sign < first + 3; ++sign, ++copied) copy_to(sign);
    result += code;
  };
  for (std::size_t open = 1; open < tokens.size(); ++open) {
    if (!finder.has_three(open, "<") || tokens[open - 1] == "operator") continue;
    const std::size_t close = finder.end_of_settings(open);
    const std::size_t kernel = finder.start_of_kernel(open);
    // What is left as it is gets the compiler's message.
    if (close == 0 || kernel == open || tokens[kernel].data() < copied) continue;
    copy_to(kernel);
    result += fmt::format(" OPVET_LAUNCH(opvet_{:x}_{}, ", hash64(file.native()), open);
    replace_three(open, ")(");
    replace_three(close, ")");
    open = close + 2;
  }
  return result.append(copied, text.data() + text.size());
}

std::string without_device_bodies(std::string text, const Qualifiers& qualifiers) {
  const std::string original = text;
  const std::vector<std::string_view> tokens = tokenize(original);
  const auto offset = [&](std::size_t token) {
    return static_cast<std::size_t>(tokens[token].data() - original.data());
  };
  std::vector<std::size_t> bodies;
  bool is_devices = false;
  bool serves_host = false;
  for (std::size_t at = 0; at < tokens.size(); ++at) {
    const std::string_view token = tokens[at];
    is_devices |= is_device_word(token) || qualifiers.of_kernels.contains(token) ||
                  qualifiers.of_devices.contains(token);
    serves_host |= token == "constexpr" || token == "auto" || token == "__host__" || token == "define";
    if (token == "{" && is_devices && !serves_host && (tokens[at - 1] == ")" || tokens[at - 1] == "const")) {
      const std::size_t close = at + bracketed(tokens, at).size() + 1;
      if (close == tokens.size()) break;
      bodies.push_back(offset(at) + 1);
      // Directives stay, since a condition may end outside.
      for (std::size_t letter = offset(at) + 1; letter < offset(close); ++letter) {
        if (text[letter] == '#') letter = std::min(text.find('\n', letter), text.size() - 1);
        const bool joins_lines =
            text[letter] == '\\' && (text[letter + 1] == '\n' || text[letter + 1] == '\r');
        if (text[letter] != '\n' && !joins_lines) text[letter] = ' ';
      }
      at = close;
    }
    if (token == "{" || token == "}" || token == ";") is_devices = serves_host = false;
  }
  for (const std::size_t body : std::views::reverse(bodies)) text.insert(body, "__builtin_trap();");
  return text;
}

}  // namespace opvet::ascendc
