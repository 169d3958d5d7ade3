#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace opvet {

// UTF-8 without a byte-order mark. An empty `encoding` means UTF-8. Throws Error, which starts with `name`.
std::string decode_text(std::string bytes, const std::string& encoding, std::string_view name);
// A case file's text. Throws Error.
std::string read_case_text(const std::filesystem::path& file, const std::string& encoding);

// CR and CR LF become LF. C and YAML allow all three.
std::string with_plain_line_ends(std::string_view text);

}  // namespace opvet
