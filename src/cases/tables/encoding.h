#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace opvet {

// UTF-8 without a byte-order mark. An empty `encoding` means UTF-8. Throws Error, which starts with `name`.
std::string decode_text(std::string bytes, const std::string& encoding, std::string_view name);
// A case file's text. Throws Error.
std::string read_case_text(const std::filesystem::path& file, const std::string& encoding);

}  // namespace opvet
