#include "targets/ascendc/compile/kernel_rewrites.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "host/build_cache.h"
#include "targets/ascendc/compile/choice_rewrite.h"
#include "targets/ascendc/compile/launch_rewrite.h"
#include "targets/ascendc/compile/source_rewrite.h"
#include "targets/ascendc/compile/stack_variables.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

constexpr std::string_view kKeyTest = "TILING_KEY_IS";

// The condition on one line and as a constant; empty unless it tests nothing but the key.
std::string constant_condition(Tokens condition) {
  std::string text;
  for (std::size_t index = 0; index < condition.size(); ++index) {
    const std::string_view token = condition[index];
    if (token == kKeyTest && index + 2 < condition.size()) {
      const std::string_view last = condition[index + bracketed(condition, index + 1).size() + 2];
      const std::string arguments(condition[index + 1].begin(), last.end());
      if (arguments.find('\n') != std::string::npos) return {};
      text += "OPVET_KEY_IS" + arguments;
      index += bracketed(condition, index + 1).size() + 2;
    } else if (std::string_view("()|&!").find(token) != std::string_view::npos) {
      text += token;
    } else if (token != "\\") {
      return {};
    }
  }
  return text;
}

// The code of other keys is then neither instantiated nor compiled. The original test stays, since the
// simulator reports a key that nothing tests for. An entry loses `extern "C"`, as one named `abs` would clash
// with the C library's.
std::string with_constant_keys(const std::string& text) {
  const std::vector<std::string_view> tokens = tokenize(text);
  std::string result;
  const char* copied = text.data();
  const auto copy_to = [&](const char* place) { result.append(std::exchange(copied, place), place); };
  for (std::size_t index = 0; index + 2 < tokens.size(); ++index) {
    if (tokens[index] == "extern" && tokens[index + 1] == "\"C\"" && tokens[index + 2] == "__global__") {
      copy_to(tokens[index].data());
      copied = tokens[index + 1].data() + tokens[index + 1].size();
    }
    const std::size_t open = index + (tokens[index + 1] == "constexpr" ? 2 : 1);
    if (tokens[index] != "if" || tokens[open] != "(") continue;
    const Tokens condition = bracketed(tokens, open);
    const std::string constant = constant_condition(condition);
    if (constant.empty() || open + condition.size() + 1 >= tokens.size()) continue;
    copy_to(tokens[open].data());
    if (open == index + 1) result += " constexpr ";
    copy_to(tokens[open + condition.size() + 1].data());
    result += "; " + constant;
  }
  copy_to(text.data() + text.size());
  return result;
}

// A launch in a host function beside the kernel is never made. It loses its settings, and a plain name too,
// which may clash with the C library's.
void blank_launch_settings(std::string& text) {
  const std::vector<std::string_view> tokens = tokenize(text);
  for (std::size_t index = 2; index < tokens.size(); ++index) {
    const auto first = static_cast<std::size_t>(tokens[index].data() - text.data());
    if (text.compare(first, 3, "<<<") != 0 || tokens[index - 1] == "operator") continue;
    const std::size_t last = text.find(">>>", first);
    if (last == std::string::npos) return;
    const bool plain_name = tokens[index - 1] != ">" && tokens[index - 2] != ":";
    std::replace_if(
        text.data() +
            (plain_name ? tokens[index - 1].data() - text.data() : static_cast<std::ptrdiff_t>(first)),
        text.data() + last + 3, [](char c) { return c != '\n'; }, ' ');
  }
}

void note_absence_tests(const std::string& text, std::set<std::string>& macros) {
  const std::vector<std::string_view> tokens = tokenize(text);
  for (std::size_t index = 1; index + 2 < tokens.size(); ++index) {
    if (tokens[index] == "ifndef" || (tokens[index] == "defined" && tokens[index - 1] == "!"))
      macros.emplace(tokens[index + (tokens[index + 1] == "(" ? 2 : 1)]);
  }
}

bool mentions(const std::string& text, std::string_view word) { return text.find(word) != std::string::npos; }

}  // namespace

KernelRewrites::KernelRewrites(const Includes& includes, bool drops_device_bodies) {
  Qualifiers qualifiers;
  for (const std::filesystem::path& file : includes.files()) {
    if (includes.side == Side::direct) qualifiers.learn(read_file(file));
  }
  for (const std::filesystem::path& file : includes.files()) {
    const std::string original = read_file(file);
    std::string text = rewritten_for_simulator(original).value_or(original);
    if (includes.side == Side::direct) {
      text = with_launches_as_calls(with_stack_variables_marked(text, qualifiers), file);
      if (drops_device_bodies) text = without_device_bodies(text, qualifiers);
      text = with_kernel_prologues(text, qualifiers);
      has_workspace_ |= has_unread_workspace_mark(text);
    } else {
      if (mentions(text, "<<<")) blank_launch_settings(text);
      if (mentions(text, kKeyTest) || mentions(text, "__global__")) text = with_constant_keys(text);
    }
    depends_on_key |= mentions(text, "OPVET_KEY_IS") || mentions(text, "TILING_KEY_VAR");
    if (mentions(text, "ORIG_DTYPE_")) note_absence_tests(text, tested_for_absence);
    if (text != original) rewritten_[file] = std::move(text);
  }
}

std::vector<std::string> KernelRewrites::flags() const {
  std::vector<std::string> flags;
  if (has_workspace_) flags.emplace_back("-DOPVET_HAS_WORKSPACE");
  if (rewritten_.empty()) return flags;
  nlohmann::json overlay = {{"version", 0}, {"use-external-names", false}};
  for (const auto& [file, text] : rewritten_) {
    overlay["roots"].push_back(
        {{"type", "file"}, {"name", file}, {"external-contents", cached_source(text, file.filename())}});
  }
  flags.insert(flags.end(), {"-ivfsoverlay", cached_source(overlay.dump(), "overlay.json")});
  return flags;
}

bool KernelRewrites::mend(const Includes& includes, std::string_view messages) {
  bool changed = false;
  for (const std::filesystem::path& file : includes.files()) {
    const std::set<LineAndColumn> places = ambiguous_choices(messages, file);
    if (places.empty()) continue;
    const std::string text = rewritten_.contains(file) ? rewritten_[file] : read_file(file);
    changed |= (rewritten_[file] = with_widened_choices(text, places)) != text;
  }
  return changed;
}

}  // namespace opvet::ascendc
