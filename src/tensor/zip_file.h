#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensor/file_bytes.h"

struct zip;

namespace opvet {

// A zip file whose members are read by name. Throws Error, also once what is read passes `most_bytes`.
class Archive {
 public:
  Archive(const std::filesystem::path& file, std::size_t most_bytes);

  std::vector<std::string> members() const;
  std::string read(const std::string& member);

 private:
  std::string file_;
  std::shared_ptr<zip> archive_;
  std::size_t most_bytes_;
  std::size_t expanded_ = 0;
};

struct ZipEntry {
  std::string_view name;  // Lies in the archive's bytes.
  FileBytes content;
};

// Stored entries stay where they are, which libzip cannot offer; compressed ones are inflated. Throws Error.
std::vector<ZipEntry> read_zip(const FileBytes& archive);

std::uint32_t crc32_of(std::string_view bytes);

// Stores a few (name, content) pairs without compression, aligned so that they can be mapped. Throws Error.
void write_zip(const std::filesystem::path& file,
               const std::vector<std::pair<std::string, std::string_view>>& entries);

}  // namespace opvet
