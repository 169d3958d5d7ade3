#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "record/out_folder.h"

namespace opvet {

// The tables that explore writes in its folder. They look like anyone's, so a list of their hashes tells
// which are still as it left them.
class TableFiles {
 public:
  // Removes the last exploration's, but for those that were edited or are inputs of this one.
  // Another command keeps a `list` of its own.
  TableFiles(std::filesystem::path folder, const CommandInputs& inputs, std::string_view list = ".tables");

  // The first of STEM.csv, STEM-2.csv, ... that is neither there nor reserved.
  std::string reserve(std::string_view stem, std::string_view extension = ".csv");
  void write(const std::string& file, std::string_view text);

 private:
  void write_list() const;

  std::filesystem::path folder_;
  std::filesystem::path list_;
  std::map<std::string, std::string> hashes_;  // By file name.
  std::set<std::string> reserved_;
};

}  // namespace opvet
