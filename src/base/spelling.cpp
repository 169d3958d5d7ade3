#include "base/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/text.h"

namespace opvet {
namespace {

std::string digits_of(std::string name) {
  std::erase_if(name, [](char letter) { return letter < '0' || letter > '9'; });
  return name;
}

bool is_slip(const std::string& written, const std::string& name) {
  // beta1 and beta2 are two names.
  if (digits_of(written) != digits_of(name)) return false;
  const std::size_t length = std::max(written.size(), name.size());
  if (length < 4) return std::ranges::is_permutation(written, name) && (length == 3 || written == name);
  const std::size_t most = length < 10 ? 1 : 2;
  return length - std::min(written.size(), name.size()) <= most && edit_distance(written, name) <= most;
}

}  // namespace

bool mentions(std::string_view name, std::initializer_list<const char*> words) {
  return std::ranges::any_of(
      words, [lower = to_lower(name)](const char* word) { return lower.find(word) != std::string::npos; });
}

std::size_t edit_distance(std::string_view left, std::string_view right) {
  std::vector<std::size_t> row(right.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  for (std::size_t i = 1; i <= left.size(); ++i) {
    const std::vector<std::size_t> before_last = std::exchange(last, row);
    row[0] = i;
    for (std::size_t j = 1; j <= right.size(); ++j) {
      row[j] = std::min({last[j - 1] + (left[i - 1] == right[j - 1] ? 0 : 1), last[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1])
        row[j] = std::min(row[j], before_last[j - 2] + 1);
    }
  }
  return row.back();
}

const std::string* misspelt_name(std::string_view written, std::span<const std::string> names) {
  const std::string loose = loose_name(written);
  const auto found =
      std::ranges::find_if(names, [&](const std::string& name) { return is_slip(loose, loose_name(name)); });
  return found == names.end() ? nullptr : &*found;
}

}  // namespace opvet
