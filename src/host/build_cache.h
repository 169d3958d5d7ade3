#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace opvet {

struct BuildResult {
  std::filesystem::path product;  // Empty when the compiler failed.
  std::string messages;
  bool compiled = false;  // False: it came from the cache, or this run has already reported the failure.
};

// Runs a compiler that takes `-MD -MF FILE` and `-o FILE`, which are added here, unless the cache has the
// product of this command from the same content: that of every file it names and every header it read.
// A product that has been damaged is built again. Safe between threads and processes.
BuildResult build_cached(const std::vector<std::string>& command, const std::string& product_name);

// Puts generated text into the cache under its hash, so that commands that name it stay the same.
std::filesystem::path cached_source(const std::string& text, const std::string& file_name);
// The same for several files, by their paths in the folder that it returns.
std::filesystem::path cached_sources(const std::map<std::filesystem::path, std::string>& files);

}  // namespace opvet
