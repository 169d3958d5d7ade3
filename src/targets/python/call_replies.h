// What every call of a callable under test has in common, on the side of `calls:run`.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "targets/target.h"

namespace opvet::python {

// The byte with which the host's allocator fills new memory.
int allocator_byte(FillKind fill);

// Throws DeviceUnavailable, or Error when the call that gave this reply fell back to the CPU.
void require_device(const nlohmann::json& reply, const Workspace& workspace, Host& host);

// Throws Skip if the interpreter gave the call up.
void read_steps(const nlohmann::json& reply, InterpretedSteps& steps);
// Puts a fault, a refusal or a broken guard into the outcome. True when the call returned results instead.
bool read_ending(const nlohmann::json& reply, FillKind fill, Outcome& outcome);

// After two calls on the same tensors: a finding for each result of the first that the second changed.
void check_held_results(const nlohmann::json& reply, const Host& host, Outcome& outcome);

}  // namespace opvet::python
