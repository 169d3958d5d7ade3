#pragma once

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "targets/ascendc/definition.h"

namespace opvet::aclop {

struct InstalledOperator {
  ascendc::Definition definition;
  std::string file;
};

// The definitions in the `aic-*-ops-info*.json` files of custom packages, and then of CANN's own.
class InstalledOperators {
 public:
  // `soc` chooses among a package's files for several chips; it may be empty.
  explicit InstalledOperators(const std::string& soc);

  // `name` is as a row writes it: `mat_mul_v3` for MatMulV3. Null when no package has it.
  // Throws Error for a damaged file, and DeviceUnavailable when there is no file at all.
  const InstalledOperator* find(const std::string& name);

 private:
  const nlohmann::json& content(const std::filesystem::path& file);

  std::vector<std::filesystem::path> files_;
  std::map<std::filesystem::path, nlohmann::json> contents_;
  std::map<std::string, InstalledOperator> found_;
};

}  // namespace opvet::aclop
