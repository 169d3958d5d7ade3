#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "columns/columns.h"
#include "dumps/pair/mapping.h"
#include "dumps/session.h"

namespace opvet::dumps {

// What msprobe's flags ask for.
struct TableSettings {
  std::filesystem::path folder = "output";
  bool xlsx = false;
  bool fuzzy = false;
  bool first_difference = false;
};

struct CompareSettings : SessionSettings {
  std::filesystem::path actual;
  std::filesystem::path expected;  // Empty: look for the first overflow.
  std::string algorithms;
  std::vector<std::string> requirements;
  MappingFiles mappings;
  std::optional<TableSettings> table;

  // Only for tensor files.
  Contract contract;
  std::vector<DType> raw_dtypes;  // One for both sides, or one each.
  std::optional<Shape> raw_shape;
};

// Runs `opvet compare`, and returns its exit status. Throws Error.
int compare(const CompareSettings& settings);

// Its parts that need no pairing of calls.
void compare_tensor_files(const CompareSettings& settings, const Columns& columns, Session& session);
void find_overflow(const std::vector<DumpFile>& files, Session& session);

}  // namespace opvet::dumps
