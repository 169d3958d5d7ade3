#include "record/out_folder.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/error.h"
#include "record/coverage.h"
#include "record/prints.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMarkedBytes = 4096;

// Each with a text that every release writes near its start.
constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kReportMarks = {{
    {"results.csv", "median_us,spread_us,gigabytes_per_second,replay\n"},
    {"junit.xml", "<testsuite name=\"opvet\""},
    {"report.html", "<title>opvet report</title>"},
}};

// Empty for text that is no path.
fs::path true_path(const fs::path& path) {
  std::error_code invalid;
  return fs::weakly_canonical(fs::absolute(path, invalid), invalid);
}

bool has_mark(const fs::path& file, std::string_view mark) {
  std::error_code missing;
  if (!fs::is_regular_file(file, missing)) return false;
  std::string start(kMarkedBytes, '\0');
  start.resize(std::ifstream(file, std::ios::binary).read(start.data(), kMarkedBytes).gcount());
  return start.find(mark) != std::string::npos;
}

}  // namespace

CommandInputs::CommandInputs(const std::vector<std::string>& arguments) {
  for (const std::string& word : arguments)
    add(word.starts_with('-') ? word.substr(word.find('=') + 1) : word);
}

void CommandInputs::add(const fs::path& path) {
  if (!path.empty()) paths_.push_back(true_path(path));
}

bool CommandInputs::has(const fs::path& path) const {
  return std::ranges::count(paths_, true_path(path)) > 0;
}

bool CommandInputs::has_any_in(const fs::path& folder) const {
  const std::string start = true_path(folder) / "";
  return std::ranges::any_of(paths_,
                             [&](const fs::path& path) { return (path / "").native().starts_with(start); });
}

void require_own_file(const fs::path& file, std::string_view mark, std::string_view flag) {
  std::error_code missing;
  if (!fs::exists(file, missing) || fs::is_character_file(file, missing)) return;
  if (fs::file_size(file, missing) == 0 || has_mark(file, mark)) return;
  throw Error("{} would be overwritten, and opvet did not write it. Move it, or use another {}",
              file.string(), flag);
}

void remove_reports(const fs::path& folder, const CommandInputs& inputs) {
  for (const auto& [name, mark] : kReportMarks) {
    if (inputs.has(folder / name))
      throw Error("the command names {}, where one of its reports goes; use another --out",
                  (folder / name).string());
    require_own_file(folder / name, mark, "--out");
  }
  std::error_code missing;
  for (const auto& report : kReportMarks) fs::remove(folder / report.first, missing);
  // Only some runs write this one, so another of its name is not in the way.
  if (has_mark(folder / kCoverageFile, kCoverageFileMark)) fs::remove(folder / kCoverageFile, missing);
}

void remove_saved_tensors(const fs::path& case_folder) {
  std::error_code kept;
  if (fs::is_symlink(case_folder, kept)) return;
  for (const fs::path& file : fs::directory_iterator(case_folder, kept)) {
    if (fnmatch("@(input|output|reference)_+([0-9]).npy", file.filename().c_str(), FNM_EXTMATCH) == 0 ||
        file.filename() == kPrintedFile)
      fs::remove(file, kept);
  }
  if (fs::is_directory(case_folder, kept)) fs::remove(case_folder, kept);
}

}  // namespace opvet
