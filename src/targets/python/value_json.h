#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cases/literal/value.h"

namespace opvet {

// None, bool, int, finite float, str and list are plain JSON. Anything else is {"$": kind, "v": content}.
// opvet.host.values has the Python side: `decode` and `encode`.
nlohmann::json value_to_json(const Value& value);
nlohmann::json tagged(const char* kind, nlohmann::json content);
// Throws Error for a kind that Value cannot hold.
Value value_from_json(const nlohmann::json& tagged);

}  // namespace opvet
