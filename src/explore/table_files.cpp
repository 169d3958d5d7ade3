#include "explore/table_files.h"

#include <fmt/format.h>

#include <fstream>

#include "base/files.h"
#include "base/hash.h"

namespace opvet {

TableFiles::TableFiles(std::filesystem::path folder, const CommandInputs& inputs, std::string_view list)
    : folder_(std::move(folder)), list_(folder_ / list) {
  std::ifstream entries(list_);
  for (std::string hash, name; entries >> hash >> name;) {
    const std::filesystem::path file = folder_ / std::filesystem::path(name).filename();
    if (!is_regular_file(file) || file_hash(file) != hash) continue;
    if (inputs.has(file)) {
      hashes_[name] = hash;
    } else {
      remove(file);
    }
  }
  write_list();
}

std::string TableFiles::reserve(std::string_view stem, std::string_view extension) {
  for (int number = 1;; ++number) {
    std::string file = folder_ / (number == 1 ? fmt::format("{}{}", stem, extension)
                                              : fmt::format("{}-{}{}", stem, number, extension));
    if (!reserved_.insert(file).second) continue;
    if (!std::filesystem::exists(file)) return file;
    fmt::print(stderr, "opvet: {} is kept as it is, and new cases go to the next number\n", file);
  }
}

void TableFiles::write(const std::string& file, std::string_view text) {
  write_file(file, text);
  hashes_[std::filesystem::path(file).filename()] = content_hash(text);
  write_list();
}

void TableFiles::write_list() const {
  std::string lines;
  for (const auto& [name, hash] : hashes_) lines += fmt::format("{} {}\n", hash, name);
  write_file(list_, lines);
}

}  // namespace opvet
