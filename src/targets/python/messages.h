#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "host/host.h"
#include "targets/python/binding.h"
#include "targets/python/subject.h"

namespace opvet::python {

// A request for `function` about these tensors, one per Case::tensors.
nlohmann::json request_for(const char* function, const Subject& subject, Host& host, const Tensors& tensors);

// A slot's tensors as one argument of a call.
nlohmann::json slot_json(const Slot& slot);
// Adds "args", "kwargs" and the count of "outputs", for a callable that was bound by its own signature.
void add_call(nlohmann::json& request, const Case& c, const Binding& binding);

// What a kind of hook gets of a call, and what it must have a parameter for.
struct HookUse {
  std::string name;
  bool by_name = false;        // A class always goes by name.
  bool names_outputs = false;  // Otherwise outputs go by position only.
  bool context_wins = false;   // Over an argument of the same name.
  bool needs_tensors = true;
  bool needs_values = true;
  std::span<const std::string> needed_attributes;  // Of those that are no argument of the call.
};

// Adds the call's "arguments", with names and defaults, the "extras", and under "places" which of these the
// hook takes, and how. ATK's classes have no `hook`, since they take all in one object.
void add_hook_call(nlohmann::json& request, const Case& c, const Binding& binding, const Value& context,
                   const Hook* hook, const HookUse& use);

// The tensors that the call is given in order to write them.
std::vector<std::size_t> written_tensors(const Case& c, const Binding& binding);

struct Result {
  Tensor tensor;                        // Absent for None.
  std::optional<std::size_t> argument;  // It is this one of the tensors that were passed.
};

std::vector<Result> read_results(const nlohmann::json& reply, const Host& host, const Tensors& passed);

// A call's outputs: `out` tensors that it wrote but did not return, what it returned, then in-place tensors
// that it did not return.
Tensors in_output_order(const Case& c, const std::vector<Result>& results, const Tensors& passed,
                        const std::vector<std::size_t>& written);

// Whether the call returned new tensors that look just like those that it should have written.
bool returned_substitutes(const std::vector<Result>& results, const Tensors& passed,
                          const std::vector<std::size_t>& written);

}  // namespace opvet::python
