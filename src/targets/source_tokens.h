#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace opvet {

using Tokens = std::span<const std::string_view>;

enum class Language : std::uint8_t { cpp, cmake };

// Words, quoted strings and single signs, without comments. They point into `text`.
std::vector<std::string_view> tokenize(std::string_view text, Language language = Language::cpp);

}  // namespace opvet
