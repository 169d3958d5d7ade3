#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "targets/capi/aclnn/header.h"
#include "targets/capi/engine.h"

namespace opvet::aclnn {

struct Operator {
  capi::Session session;  // Loads the one file that defines it.
  Prototype prototype;
};

// The operator libraries and headers that the flags and CANN's environment variables point to.
class Installation {
 public:
  Installation(const TargetSettings& settings, capi::Engine& engine) : settings_(settings), engine_(engine) {}

  // Throws Error, Skip under `--allow-missing`, or DeviceUnavailable when there is no library at all.
  const Operator& find(const std::string& op);

 private:
  using Index = std::map<std::string, std::vector<Prototype>>;

  capi::Session session_with(const std::filesystem::path& library) const;
  bool may_define(const std::filesystem::path& library, const std::string& op);
  std::filesystem::path library_of(const std::string& op);
  const Prototype& prototype_of(const std::string& op, const std::filesystem::path& library);
  const Index& index_of(const std::filesystem::path& folder);

  const TargetSettings& settings_;
  capi::Engine& engine_;
  std::map<std::string, Operator> operators_;
  std::map<std::filesystem::path, Index> indexes_;
};

}  // namespace opvet::aclnn
