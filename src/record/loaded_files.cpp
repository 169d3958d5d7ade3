#include "record/loaded_files.h"

#include <sys/stat.h>

#include <cstring>
#include <fstream>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace opvet {
namespace {

// A framework's libraries take gigabytes, which no run should have to read.
constexpr off_t kMostHashedBytes = 1 << 20;

// One word; empty for what is not a file.
std::string stamp_of(const std::string& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  if (status.st_size <= kMostHashedBytes && std::ifstream(file)) return file_hash(file);
  return fmt::format("{}@{}.{}", status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

// Compilers such as torch.compile load what they generate from there, and may remove it at any time.
bool may_be_generated(const std::string& file) {
  std::error_code none;
  return file.starts_with((std::filesystem::temp_directory_path(none) / "").native()) ||
         to_lower(file).find("cache") != std::string::npos;
}

}  // namespace

std::string LoadedFiles::resume() {
  std::ifstream list(file_);
  for (std::string stamp, file; std::getline(list, stamp, ' ') && std::getline(list, file) && !list.eof();) {
    const std::string now = stamp_of(file);
    if (now != stamp && !(now.empty() && may_be_generated(file))) return file;
    listed_.insert(file);
  }
  return {};
}

void LoadedFiles::forget() { std::filesystem::remove(file_); }

void LoadedFiles::add(const std::vector<std::string>& files) {
  if (files.empty()) return;
  const std::lock_guard lock(mutex_);
  std::string lines;
  for (const std::string& named : files) {
    const std::string file = std::filesystem::absolute(named);
    if (file.find('\n') != std::string::npos || !listed_.insert(file).second) continue;
    if (const std::string stamp = stamp_of(file); !stamp.empty())
      lines += fmt::format("{} {}\n", stamp, file);
  }
  if (!lines.empty() && !(std::ofstream(file_, std::ios::app) << lines << std::flush))
    throw Error("cannot write {}: {}. --resume continues from the records so far", file_.string(),
                std::strerror(errno));
}

}  // namespace opvet
