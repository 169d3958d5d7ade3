#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "cases/literal/value.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {

// As far as it is made of literals. Braces give a list and the arguments of a call a tuple. A dtype or a
// format is the text "DT_FLOAT" or "FORMAT_ND", also in its ACL spelling. Anything else is None.
Value read_constant(Tokens expression);

// A call, or the construction of an object. A variable that it fills through `&name` then holds a dict, whose
// "call" is this call's place among the calls.
struct ScriptCall {
  std::string name;
  std::vector<Value> arguments;
  std::vector<std::string> words;  // The last name in each argument, if there is one.
};

// The calls that each test of a GoogleTest file makes, or a program's `main`, read without compiling it.
// Variables and the file's own helper functions are followed. Tests that expect a failure are left out.
std::vector<std::vector<ScriptCall>> read_test_script(std::string_view source,
                                                      const std::function<bool(std::string_view)>& is_wanted);

}  // namespace opvet::ascendc
