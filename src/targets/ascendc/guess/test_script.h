#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cases/literal/value.h"

namespace opvet::ascendc {

// A call, or the construction of an object, with its arguments as far as they are literals. A braced list is
// a list, a name such as ge::DT_FLOAT is the text of its last word, and anything else is None.
struct ScriptCall {
  std::string name;
  std::vector<Value> arguments;
};

// The calls that each test of a GoogleTest file makes, read without compiling it. Variables and the file's
// own helper functions are followed. Tests that expect a failure are left out.
std::vector<std::vector<ScriptCall>> read_test_script(std::string_view source,
                                                      const std::function<bool(std::string_view)>& is_wanted);

}  // namespace opvet::ascendc
