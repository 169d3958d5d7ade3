#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "targets/source_tokens.h"

// Just enough reading of C++ and CMake to find what is declared in them.
namespace opvet::ascendc {

// What stands between the bracket at `open` and its partner.
Tokens bracketed(Tokens tokens, std::size_t open);
// Split at the commas outside brackets; a trailing comma adds nothing.
std::vector<Tokens> split_arguments(Tokens tokens);
// The arguments of each call of `name`.
std::vector<std::vector<Tokens>> calls_of(Tokens tokens, std::string_view name);
std::string_view unquoted(std::string_view token);
// The directive that includes this file, with its line end.
std::string include_line(const std::filesystem::path& file);

// The files of a folder with one of these extensions, in order; none when there is no such folder.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder,
                                            std::initializer_list<std::string_view> extensions,
                                            bool recursive = false);

}  // namespace opvet::ascendc
