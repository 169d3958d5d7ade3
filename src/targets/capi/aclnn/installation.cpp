#include "targets/capi/aclnn/installation.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/files.h"
#include "targets/capi/aclnn/packages.h"
#include "tensor/file_bytes.h"

namespace opvet::aclnn {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::string_view kVendorLibrary = "op_api/lib/libcust_opapi.so";

// CANN's own order. An operator that has moved to a newer file may still be in the last two.
Paths built_in_libraries(const fs::path& folder) {
  constexpr std::array kFirst = {"libopapi_math.so", "libopapi_nn.so", "libopapi_cv.so",
                                 "libopapi_transformer.so"};
  constexpr std::string_view kLegacy = "libopapi_legacy.so";
  Paths files;
  for (const char* name : kFirst) files.push_back(folder / name);
  for (const fs::path& file : sorted_entries(folder)) {
    const std::string name = file.filename();
    if (name.starts_with("libopapi_") && name.ends_with(".so") && name != kLegacy &&
        std::ranges::count(files, file) == 0)
      files.push_back(file);
  }
  files.insert(files.end(), {folder / kLegacy, folder / "libopapi.so"});
  return files;
}

Paths installed_libraries() {
  Paths files = {variable("ATK_CUSTOM_OPP_PATH")};
  for (const fs::path& package : custom_packages()) files.push_back(package / kVendorLibrary);
  if (const fs::path home = variable("ASCEND_HOME_PATH"); !home.empty())
    std::ranges::copy(built_in_libraries(home / "lib64"), std::back_inserter(files));
  std::erase_if(files, [](const fs::path& file) { return !fs::is_regular_file(file); });
  return files;
}

bool mentions(const fs::path& library, const std::string& symbol) {
  const FileBytes bytes = FileBytes::open(library);
  // With its terminator, as a table of symbols has it.
  return memmem(bytes.data(), bytes.size(), symbol.c_str(), symbol.size() + 1) != nullptr;
}

bool same_types(const Prototype& one, const Prototype& other) {
  return std::ranges::equal(one.parameters, other.parameters, [](const Parameter& a, const Parameter& b) {
    return a.kind == b.kind && a.type == b.type;
  });
}

}  // namespace

capi::Session Installation::session_with(const fs::path& library) const {
  // The last has the `delete[]` that frees what aclGetViewShape returns.
  return acl_session(engine_, {support_library({"libnnopbase.so"}),
                               {.candidates = {library.string()}},
                               {.candidates = {"libstdc++.so.6"}}});
}

// An unrelated package is never loaded, so it does not matter whether it can be. One that should have the
// operator must load: a built-in namesake would otherwise pass in its place.
bool Installation::may_define(const fs::path& library, const std::string& op) {
  if (!settings_.library.empty() || mentions(library, op + std::string(kFirstPhase)) || mentions(library, op))
    return true;
  return library.filename() == fs::path(kVendorLibrary).filename() &&
         index_of(library.parent_path().parent_path() / "include").contains(op);
}

fs::path Installation::library_of(const std::string& op) {
  const Paths files = settings_.library.empty() ? installed_libraries() : Paths{settings_.library};
  if (files.empty()) {
    throw DeviceUnavailable(
        "no aclnn library was found: source CANN's set_env.sh, or name one with --library");
  }
  const std::vector<std::string> phases = {op + std::string(kFirstPhase), op};
  std::vector<std::string> searched;
  for (const fs::path& listed : files) {
    searched.push_back(listed);
    if (!may_define(listed, op)) continue;
    // The loader also answers from a library's dependencies, which may hold a built-in namesake.
    const std::string file = fs::weakly_canonical(fs::absolute(listed));
    const std::map<std::string, std::string> found = engine_.locate(session_with(file), phases);
    const auto own = std::ranges::count_if(found, [&](const auto& entry) { return entry.second == file; });
    if (own == 2) return fs::absolute(listed);
    if (own == 1) throw Error("{} defines only one of {}", file, fmt::join(phases, " and "));
  }
  engine_.refuse_missing(fmt::format("{} is not defined in {}", phases[0], fmt::join(searched, ", ")));
}

const Installation::Index& Installation::index_of(const fs::path& folder) {
  if (const auto known = indexes_.find(folder); known != indexes_.end()) return known->second;
  Paths headers;
  std::error_code absent;
  const auto options = fs::directory_options::skip_permission_denied;
  for (const auto& entry : fs::recursive_directory_iterator(folder, options, absent)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("aclnn") && name.ends_with(".h") && entry.is_regular_file())
      headers.push_back(entry);
  }
  std::ranges::sort(headers);
  Index index;
  for (const fs::path& header : headers) {
    for (Prototype& prototype : parse_header(read_file(header), header))
      index[prototype.op].push_back(std::move(prototype));
  }
  return indexes_[folder] = std::move(index);
}

const Prototype& Installation::prototype_of(const std::string& op, const fs::path& library) {
  std::vector<std::string> folders = settings_.include_dirs;
  for (const std::string& folder : folders) {
    if (!fs::is_directory(folder)) throw Error("--include {}: there is no such folder", folder);
  }
  // A package's own header goes before CANN's, since a namesake may take other parameters.
  const fs::path packaged = library.parent_path().parent_path() / "include";
  folders.push_back(fs::exists(packaged / "aclnnop") ? packaged / "aclnnop" : packaged);
  if (const fs::path home = variable("ASCEND_HOME_PATH"); !home.empty())
    folders.push_back(home / "include/aclnnop");

  for (const std::string& folder : folders) {
    const Index& index = index_of(folder);
    const auto found = index.find(op);
    if (found == index.end()) continue;
    const Prototype& first = found->second.front();
    for (const Prototype& other : found->second) {
      if (!other.problem.empty()) throw Error("{}", other.problem);
      if (same_types(first, other)) continue;
      throw Error("{} and {} declare {} with different types; choose one with --include", first.place,
                  other.place, op);
    }
    return first;
  }
  throw Error("no aclnn*.h under {} declares {}{}; name its folder with --include", fmt::join(folders, ", "),
              op, kFirstPhase);
}

const Operator& Installation::find(const std::string& op) {
  if (const auto known = operators_.find(op); known != operators_.end()) return known->second;
  const fs::path library = library_of(op);
  Operator found{session_with(fs::weakly_canonical(library)), prototype_of(op, library)};
  return operators_[op] = std::move(found);
}

}  // namespace opvet::aclnn
