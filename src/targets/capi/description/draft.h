#pragma once

#include <filesystem>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace opvet::capi {

// A description's text, from what python/opvet/_header_facts.py found in `header`. With `globs`, only the
// functions that match one are drafted. Throws Error.
std::string draft_description(const std::filesystem::path& header, const std::string& library,
                              const nlohmann::json& facts, const std::vector<std::string>& globs);

}  // namespace opvet::capi
