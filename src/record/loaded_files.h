#pragma once

#include <filesystem>
#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace opvet {

// The modules, libraries and data files that a run has loaded, so that its verdicts are not taken over once
// one of them has changed. The list lies beside the journal.
class LoadedFiles {
 public:
  static constexpr std::string_view kName = ".loaded";

  explicit LoadedFiles(const std::filesystem::path& folder) : file_(folder / kName) {}

  // Goes on from the list on disk. Returns a file that is no longer as listed; empty when there is none.
  std::string resume();
  void forget();
  // Thread-safe. Throws Error when the disk is full.
  void add(const std::vector<std::string>& files);

 private:
  std::filesystem::path file_;
  std::set<std::string> listed_;
  std::mutex mutex_;
};

}  // namespace opvet
