#pragma once

#include <functional>
#include <set>

#include "targets/ascendc/compile/compiler.h"

namespace opvet::ascendc {

// Of these symbols, the ones that the process which loads the library does not have.
using Unprovided = std::function<std::set<std::string>(const std::set<std::string>&)>;

struct HostLibrary {
  std::filesystem::path file;
  Paths objects;
};

// The definition, inference and tiling as one shared library. The vendor builds a whole repository into one,
// so an operator may lean on any other code in it: the files that it needs are found and linked too.
HostLibrary build_host_library(Compiler& compiler, const OperatorSource& source, const Project& project,
                               const ChipModel& chip, const Unprovided& unprovided);

}  // namespace opvet::ascendc
