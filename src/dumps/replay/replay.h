#pragma once

#include <filesystem>

#include "dumps/session.h"

namespace opvet::dumps {

struct ReplaySettings : SessionSettings {
  std::filesystem::path dump;
  Contract contract;
  std::vector<std::string> plugins;
  std::filesystem::path emit;  // The case table to write, if any.
};

// Runs `opvet replay`, and returns its exit status. Throws Error.
int replay(const ReplaySettings& settings);

}  // namespace opvet::dumps
