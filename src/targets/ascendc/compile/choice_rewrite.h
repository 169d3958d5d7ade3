#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <utility>

// The device's 16-bit floats are built in, so `valid ? x[i] : 0` compiles there. Ours are classes, and C++
// finds that choice ambiguous. Only the compiler knows the types, so the places come from its messages.
namespace opvet::ascendc {

using LineAndColumn = std::pair<std::size_t, std::size_t>;

// The question marks in `file` that these messages call ambiguous for that reason.
std::set<LineAndColumn> ambiguous_choices(std::string_view messages, const std::filesystem::path& file);
// Makes both sides of those choices floats, where they are 16-bit ones. Lines keep their numbers.
std::string with_widened_choices(std::string source, const std::set<LineAndColumn>& places);

}  // namespace opvet::ascendc
