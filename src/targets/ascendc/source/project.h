#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "targets/ascendc/source/catalog.h"
#include "targets/ascendc/source/repository.h"

namespace opvet::ascendc {

// What an operator's own build files say about compiling it for one chip.
struct Project {
  Repository repository;
  Paths host_files;
  std::vector<std::string> siblings;  // The names of the folders that it depends on.
  std::string kernel_file;            // Relative to op_kernel/; empty when the build does not name it.
  bool auto_sync = true;
  // Loose names: what its prototype calls mutable, and what its README lists as an output.
  std::vector<std::string> mutable_inputs;
  std::vector<std::string> documented_outputs;
};

Project read_project(const OperatorSource& source, const ChipModel& chip, const TargetSettings& settings);

// Whether all that this host file registers is a way for a graph to call the operator's aclnn function.
bool only_serves_graphs(const std::string& text);

// Whether the file lies in a folder such as "arch22" that is not this chip's.
bool is_for_another_chip(const std::filesystem::path& file, const ChipModel& chip,
                         const std::filesystem::path& root = {});

}  // namespace opvet::ascendc
