#pragma once

// What opvet may remove or overwrite: only what it wrote, and nothing that the command reads.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace opvet {

inline constexpr std::string_view kFailuresFolder = "failures";

// The paths that a command may read.
class CommandInputs {
 public:
  CommandInputs() = default;
  // Every word that may be a path counts as one.
  explicit CommandInputs(const std::vector<std::string>& arguments);

  void add(const std::filesystem::path& path);
  bool has(const std::filesystem::path& path) const;
  bool has_any_in(const std::filesystem::path& folder) const;

 private:
  std::vector<std::filesystem::path> paths_;  // Canonical.
};

// Throws Error unless `file` is missing or empty, or has `mark` near its start. `flag` names another place.
void require_own_file(const std::filesystem::path& file, std::string_view mark, std::string_view flag);

// Removes the files that are drawn from a journal. Throws Error, with none removed, when one of them is the
// user's own or an input.
void remove_reports(const std::filesystem::path& folder, const CommandInputs& inputs = {});

// Removes the tensors in one failure's folder, and the folder if it holds nothing else.
void remove_saved_tensors(const std::filesystem::path& case_folder);

}  // namespace opvet
