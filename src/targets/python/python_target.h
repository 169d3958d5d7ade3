#pragma once

#include <memory>

#include "targets/target.h"

namespace opvet {

// The detail of a call in which a user's operator raised an exception, and its value where an `assert` or
// `raise` of the operator's own declined the arguments.
inline constexpr const char* kExceptionDetail = "exception";
inline constexpr const char* kDeliberateException = "deliberate";

// Framework operators, and any callable named by `--target`.
std::unique_ptr<Target> make_python_target(Workspace& workspace);

// Fills the shapes and dtypes of a row that leaves them to its plugin's `describe`, and completes a task's
// case; else does nothing.
void describe_with_plugin(Workspace& workspace, Case& c);

// The reference of a kernel, graph or aclnn case: `--reference`, a plugin's golden under TTK's or ATK's
// conventions, or a built-in fallback. Names the slots that have no name yet and adds the plugin's contract.
// `extra_plugins` are searched after `--plugin`. For aclnn, Case::arguments lists the C parameters in order.
// Hooks are told of `chip` unless `--soc` names one. A golden that cannot take one of `needed_attributes` is
// an error. `c` must outlive the result.
std::unique_ptr<Reference> make_plugin_reference(Workspace& workspace, Case& c,
                                                 const std::vector<std::string>& extra_plugins = {},
                                                 std::string_view chip = {},
                                                 std::vector<std::string> needed_attributes = {});

}  // namespace opvet
