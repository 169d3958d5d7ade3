#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "targets/capi/engine.h"

// What CANN's environment variables point to.
namespace opvet::aclnn {

// Empty when it is not set.
std::string variable(const char* name);
// None for a folder that is not there.
std::vector<std::filesystem::path> sorted_entries(const std::filesystem::path& folder);

// The folders of custom operator packages, in the order that CANN searches them. Some may not exist.
std::vector<std::filesystem::path> custom_packages();

// The first of these in the installation, if it has any.
capi::Library support_library(std::initializer_list<std::string_view> names);
// The runtime on the worker's device, and then `libraries`.
capi::Session acl_session(const capi::Engine& engine, std::vector<capi::Library> libraries);

}  // namespace opvet::aclnn
