#pragma once

#include <span>
#include <string>
#include <string_view>

namespace opvet {

// Whether a name holds one of these, in any letter case.
bool mentions(std::string_view name, std::initializer_list<const char*> words);

// Two letters that changed places count as one edit.
std::size_t edit_distance(std::string_view left, std::string_view right);

// The one of `names` that `written` is almost surely a slip for; null when there is none. This is much
// stricter than suggestion(), since it is a reason to refuse.
const std::string* misspelt_name(std::string_view written, std::span<const std::string> names);

}  // namespace opvet
