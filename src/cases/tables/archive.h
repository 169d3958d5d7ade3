#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

struct zip;

namespace opvet {

// A zip file, which a workbook is too. Throws Error, also once what is read from it passes kMaxCaseFileBytes.
class Archive {
 public:
  explicit Archive(const std::filesystem::path& file);

  std::vector<std::string> members() const;
  std::string read(const std::string& member);

 private:
  std::string file_;
  std::shared_ptr<zip> archive_;
  std::size_t expanded_ = 0;
};

}  // namespace opvet
