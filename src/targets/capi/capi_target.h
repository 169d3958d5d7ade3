#pragma once

#include <memory>
#include <optional>
#include <string>

#include "targets/target.h"

namespace opvet {

// Functions of a C library, called as its description says.
std::unique_ptr<Target> make_capi_target(Workspace& workspace);

// Throws Error when the description that `--api` names cannot be used.
void check_api_setting(const TargetSettings& settings);
// Works a case out against its description, and loads no library. What is wrong goes into `record`.
void check_capi_case(const TargetSettings& settings, Case c, Record& record);

struct CallSize {
  std::string function;  // A library's own table may hold several under one name.
  double bytes = 0;
  bool is_empty = false;  // It must be refused, or a size of 0 leaves an operand no elements.
};
// None for a case that cannot be run.
std::optional<CallSize> size_of_call(const TargetSettings& settings, Case c);

}  // namespace opvet
