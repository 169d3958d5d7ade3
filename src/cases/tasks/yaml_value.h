#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cases/literal/value.h"

namespace opvet::tasks {

struct YamlItem {
  Value value;
  std::size_t line = 0;
};

// What a YAML file has under its top-level `key`: a list's items, or else the one value. Throws Error.
std::vector<YamlItem> read_yaml_items(const std::filesystem::path& file, const std::string& key,
                                      const std::string& encoding);
std::vector<YamlItem> parse_yaml_items(const std::string& text, const std::filesystem::path& file,
                                       const std::string& key);

// "3", "1e-6", "inf" or YAML's "-.inf" as a number; nothing for other text.
std::optional<Value> number_in(std::string_view text);

}  // namespace opvet::tasks
