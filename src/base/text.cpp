#include "base/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/spelling.h"

namespace opvet {
namespace {

bool is_plain(char letter, std::string_view punctuation) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
         punctuation.find(letter) != std::string_view::npos;
}

std::string_view strip(std::string_view text, std::string_view letters) {
  const auto first = text.find_first_not_of(letters);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(letters) - first + 1);
}

}  // namespace

std::string_view trim(std::string_view text) { return strip(text, " \t\r\n\f\v"); }

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string loose_name(std::string_view name) {
  std::string loose = to_lower(name);
  std::erase(loose, '_');
  return loose;
}

bool in_identifier(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    if (const auto piece = trim(text.substr(start, end - start)); !piece.empty()) pieces.emplace_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::string suggestion(std::string_view wrong, std::span<const std::string> names) {
  const std::string lower = to_lower(wrong);
  const std::string* nearest = nullptr;
  std::size_t limit = std::max<std::size_t>(wrong.size() > 3 ? 2 : 1, wrong.size() / 3) + 1;
  for (const std::string& name : names) {
    if (std::max(name.size(), wrong.size()) - std::min(name.size(), wrong.size()) >= limit) continue;
    if (const std::size_t distance = edit_distance(lower, to_lower(name)); distance < limit) {
      limit = distance;
      nearest = &name;
    }
  }
  return nearest == nullptr ? "" : fmt::format("; did you mean '{}'?", *nearest);
}

std::string shell_word(std::string_view text) {
  const auto plain = [](char letter) { return is_plain(letter, "_-./,:=+@%"); };
  if (!text.empty() && text[0] != '=' && std::all_of(text.begin(), text.end(), plain))
    return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::string safe_file_name(std::string_view text) {
  std::string cleaned;
  bool in_run = false;
  for (const char letter : text) {
    const bool plain = is_plain(letter, "_.-");
    if (plain || !in_run) cleaned += plain ? letter : '_';
    in_run = !plain;
  }
  const std::string_view kept = strip(cleaned, "._");
  if (kept == text && !text.empty() && text.size() <= 120) return cleaned;
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest.data());
  return fmt::format("{}-{:02x}", kept.empty() ? "case" : kept.substr(0, 96),
                     fmt::join(digest.begin(), digest.begin() + 6, ""));
}

std::string byte_size_text(double bytes) {
  constexpr std::array kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.4g} {}", bytes, kUnits[unit]);
}

}  // namespace opvet
