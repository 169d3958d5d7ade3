#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace opvet::dumps {

// A table that is written row by row. Every member throws Error.
class Sheet {
 public:
  enum class Colour : std::uint8_t { none, yellow, red };

  virtual ~Sheet() = default;
  virtual void add(const std::vector<std::string>& cells, Colour colour) = 0;
  virtual void close() = 0;
};

// A workbook when the name ends in .xlsx, else CSV.
std::unique_ptr<Sheet> open_sheet(const std::filesystem::path& file, const std::vector<std::string>& header);

}  // namespace opvet::dumps
