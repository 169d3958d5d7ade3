#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "dumps/compare.h"
#include "dumps/records.h"

namespace opvet::dumps {

struct TableSources {
  const Comparison& comparison;
  const RecordMaker& records;
  const Meter& meter;
  const Mapping& mapping;
};

// Writes one rank's table, with opvet's verdict in its last columns, and on request the file that names the
// first difference. `label` goes before the time in the table's name. Returns the files. Throws Error.
std::vector<std::filesystem::path> write_msprobe_files(const TableSources& sources,
                                                       const TableSettings& settings,
                                                       const std::string& label);

}  // namespace opvet::dumps
