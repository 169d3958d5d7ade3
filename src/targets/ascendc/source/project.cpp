#include "targets/ascendc/source/project.h"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "base/files.h"
#include "base/text.h"
#include "targets/ascendc/source/source_text.h"
#include "targets/ascendc/source/updated_inputs.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct CMakeCall {
  std::string name;
  Words arguments;  // With variables expanded.

  // The arguments from `keyword` to the next word in capitals.
  Words after(std::string_view keyword) const {
    auto first = std::find(arguments.begin(), arguments.end(), keyword);
    if (first == arguments.end()) return {};
    const auto is_keyword = [](const std::string& word) {
      return word.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos && word != "FALSE" &&
             word != "OFF";
    };
    ++first;
    return {first, std::find_if(first, arguments.end(), is_keyword)};
  }
};

std::vector<CMakeCall> read_cmake(const fs::path& folder) {
  std::vector<CMakeCall> calls;
  std::map<std::string, Words> variables;
  for (const char* place : {".", "op_host", "op_kernel"}) {
    const fs::path file = folder / place / "CMakeLists.txt";
    const std::string text = fs::exists(file) ? read_file(file) : "";
    const std::vector<std::string_view> tokens = tokenize(text, Language::cmake);
    for (std::size_t index = 0; index + 1 < tokens.size(); ++index) {
      if (tokens[index + 1] != "(") continue;
      CMakeCall& call = calls.emplace_back(CMakeCall{to_lower(tokens[index]), {}});
      for (const std::string_view token : bracketed(tokens, index + 1)) {
        const std::string_view word = unquoted(token);
        const bool is_variable = word.starts_with("${") && word.ends_with('}');
        const Words words =
            is_variable ? variables[std::string(word.substr(2, word.size() - 3))] : split(word, ';');
        call.arguments.insert(call.arguments.end(), words.begin(), words.end());
      }
      if (call.name == "set" && !call.arguments.empty()) {
        variables[call.arguments[0]] = {call.arguments.begin() + 1, call.arguments.end()};
      }
    }
  }
  return calls;
}

std::size_t place_of(const ChipModel& chip, const Words& socs) {
  const auto is_chip = [&](const std::string& soc) { return find_chip(soc) == &chip; };
  return std::find_if(socs.begin(), socs.end(), is_chip) - socs.begin();
}

// The repository's table of compiler settings, where auto_sync is one switch or a switch per chip.
bool configured_auto_sync(const fs::path& repository, const std::string& type, const ChipModel& chip) {
  const fs::path file = repository / "scripts/kernel/binary_config/ascendc_config.json";
  if (!fs::exists(file)) return true;
  const std::string text = read_file(file);
  // The vendor's build reads it by the line, and so it need not be valid as a whole.
  for (const std::string& line : split(text, '\n')) {
    if (line.find('"' + type + '"') == std::string::npos) continue;
    const auto entry = nlohmann::json::parse(line.substr(0, line.rfind('}') + 1), nullptr, false);
    if (!entry.is_object() || entry.value("name", "") != type || !entry.contains("auto_sync")) continue;
    const Words socs = entry.value("compute_units", Words());
    if (place_of(chip, socs) == socs.size()) continue;
    if (entry["auto_sync"].is_boolean()) return entry["auto_sync"];
    for (const auto& [soc, on] : entry["auto_sync"].items()) {
      if (find_chip(soc) == &chip) return on != false;
    }
  }
  return true;
}

// Other files of op_host/ are linked only if these need them.
bool may_register(const fs::path& file) {
  const std::string name = file.stem();
  if (name.starts_with("aclnn_")) return false;
  if (name == home_of(file).filename() || name.ends_with("_def")) return true;
  const std::string text = read_file(file);
  const auto has = [](const std::string& whole, const char* part) {
    return whole.find(part) != std::string::npos;
  };
  if (only_serves_graphs(text)) return false;
  return has(name, "tiling") || has(name, "infershape") || has(text, "OP_ADD") || has(text, "IMPL_OP") ||
         has(text, "REGISTER_");
}

Paths host_files(const fs::path& folder, const std::string& tiling_folder, const ChipModel& chip) {
  Paths files = files_in(folder / "op_host", {".cpp", ".cc"});
  for (fs::path& file : files_in(folder / "op_host/op_tiling", {".cpp", ".cc"}, true)) {
    if (!is_for_another_chip(file, chip)) files.push_back(std::move(file));
  }
  // Last, so that what a chip's own files register replaces the general.
  for (fs::path& file :
       files_in(folder / "op_host" / tiling_folder, {".cpp", ".cc"}, !tiling_folder.empty())) {
    if (std::ranges::count(files, file) == 0) files.push_back(std::move(file));
  }
  std::erase_if(files, std::not_fn(may_register));
  for (fs::path& file : files_in(folder / "op_graph", {".cpp"})) {
    const std::string text = read_file(file);
    if (text.find("IMPL_OP") != std::string::npos && text.find(".Infer") != std::string::npos)
      files.push_back(std::move(file));
  }
  return files;
}

}  // namespace

bool only_serves_graphs(const std::string& text) {
  const auto has = [&](const char* part) { return text.find(part) != std::string::npos; };
  return has(".OpExecuteFunc(") && !has(".Infer") && !has(".Tiling");
}

bool is_for_another_chip(const fs::path& file, const ChipModel& chip, const fs::path& root) {
  return std::ranges::any_of(file.lexically_relative(root.empty() ? home_of(file) : root).parent_path(),
                             [&](const std::string& folder) {
                               return folder.starts_with("arch") &&
                                      folder.size() == chip.source_folder.size() &&
                                      folder != chip.source_folder;
                             });
}

Project read_project(const OperatorSource& source, const ChipModel& chip, const TargetSettings& settings) {
  Project project{Repository(source.folder, settings.dependencies)};
  project.auto_sync = configured_auto_sync(project.repository.root, source.type, chip);
  std::string tiling_folder(chip.source_folder);
  for (const CMakeCall& call : read_cmake(source.folder)) {
    const Words tiling_folders = call.after("TILING_DIR");
    const Words paired = call.after("COMPUTE_UNIT");
    if (const std::size_t place = place_of(chip, paired);
        place < std::min(paired.size(), tiling_folders.size())) {
      tiling_folder = tiling_folders[place];
    }
    for (const std::string& sibling : call.after("DEPENDENCIES"))
      project.siblings.push_back(fs::path(sibling).filename());
    const Words socs = call.after("COMPUTE_UNITS");
    if (call.name == "set" || (!socs.empty() && place_of(chip, socs) == socs.size())) continue;
    for (const std::string& file : call.after("KERNEL_SRC")) project.kernel_file = file;
    for (const std::string& on : call.after("AUTO_SYNC"))
      project.auto_sync = to_lower(on) != "false" && to_lower(on) != "off";
    if (std::count(call.arguments.begin(), call.arguments.end(), "--cce-auto-sync=off") > 0)
      project.auto_sync = false;
  }
  project.host_files = host_files(source.folder, tiling_folder, chip);
  project.mutable_inputs = mutable_inputs(source.folder);
  project.documented_outputs = documented_outputs(source.folder);
  return project;
}

}  // namespace opvet::ascendc
