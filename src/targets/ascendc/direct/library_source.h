#pragma once

// Libraries that launch directly, built for the simulated runtime. All of this is thread-safe.

#include <filesystem>
#include <set>
#include <string>
#include <vector>

#include "cases/case.h"
#include "chip/chips.h"
#include "targets/settings.h"

namespace opvet::ascendc {

// The chip of `--soc`, else of the table's folder, else the newest; null if `--source` has no such function
// for it.
const sim::ChipModel* chip_with(const TargetSettings& settings, const std::string& symbol, const Case& c);

// A library of only those files of `--source` that these functions need. So a run waits for few files, and
// one that the simulator cannot build stops only the calls that reach it. Throws Error or Skip.
std::string library_with(const TargetSettings& settings, const sim::ChipModel& chip,
                         const std::string& symbol, const std::set<std::string>& others);

// Throws Skip if `failure` names a symbol that a library was linked without.
void skip_if_left_open(const std::string& failure);

// A library of one file. `flags` may have -D, -I and --soc=.
std::string library_of(const TargetSettings& settings, const std::filesystem::path& source,
                       const std::vector<std::string>& flags);

}  // namespace opvet::ascendc
