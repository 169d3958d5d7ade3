#include "targets/capi/aclnn/packages.h"

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "base/text.h"

namespace opvet::aclnn {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

std::vector<std::string> vendors_by_priority(const fs::path& config) {
  if (!fs::exists(config)) return {};
  for (const std::string& line : split(read_file(config), '\n')) {
    if (line.starts_with("load_priority")) return split(line.substr(line.find('=') + 1), ',');
  }
  return {};
}

}  // namespace

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

Paths sorted_entries(const fs::path& folder) {
  std::error_code absent;
  Paths entries(fs::directory_iterator(folder, absent), {});
  std::ranges::sort(entries);
  return entries;
}

Paths custom_packages() {
  Paths packages;
  for (const fs::path root : split(variable("ASCEND_CUSTOM_OPP_PATH"), ':')) {
    packages.push_back(root);
    std::ranges::copy(sorted_entries(root / "vendors"), std::back_inserter(packages));
  }
  if (const fs::path root = variable("ASCEND_OPP_PATH"); !root.empty()) {
    for (const std::string& vendor : vendors_by_priority(root / "vendors/config.ini"))
      packages.push_back(root / "vendors" / vendor);
  }
  return packages;
}

capi::Library support_library(std::initializer_list<std::string_view> names) {
  // An operator library that links its own runtime needs none of these.
  capi::Library library{.global = true, .optional = true};
  const std::string home = variable("ASCEND_HOME_PATH");
  for (const std::string_view name : names)
    library.candidates.push_back(home.empty() ? std::string(name) : fmt::format("{}/lib64/{}", home, name));
  return library;
}

capi::Session acl_session(const capi::Engine& engine, std::vector<capi::Library> libraries) {
  libraries.insert(libraries.begin(), support_library({"libacl_rt.so", "libascendcl.so"}));
  return {.runtime = capi::Runtime::acl,
          .device_index = engine.device_index(capi::Runtime::acl),
          .libraries = std::move(libraries),
          .error_text_symbol = "aclGetRecentErrMsg"};
}

}  // namespace opvet::aclnn
