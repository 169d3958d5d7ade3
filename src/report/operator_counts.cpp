#include "report/operator_counts.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "report/formats.h"

namespace opvet {

void OperatorCounts::add(const Record& record) {
  const std::string folder = detail(record, kOperatorFolderDetail);
  if (folder.empty()) return;
  Verdict verdict = record.values_checked ? Verdict::checked : Verdict::unchecked;
  if (record.status == Status::skip) verdict = Verdict::skipped;
  if (record.status == Status::error) verdict = Verdict::error;
  if (record.status == Status::fail) verdict = Verdict::failed;
  const std::string op = folder + ' ' + loose_name(record.op);
  verdicts_[op] = std::max(verdicts_[op], verdict);
  for (const std::string& name : split(detail(record, kMissingDetail), ' ')) needing_[name].insert(op);
}

std::string OperatorCounts::text() const {
  constexpr std::size_t kMostNames = 10;
  if (verdicts_.size() < 2) return {};
  std::vector<std::pair<std::string, std::size_t>> names;
  names.reserve(needing_.size());
  for (const auto& [name, operators] : needing_) names.emplace_back(name, operators.size());
  std::ranges::stable_sort(names, std::greater(), [](const auto& entry) { return entry.second; });
  names.resize(std::min(names.size(), kMostNames));
  std::string text;
  for (const auto& [name, count] : names)
    text += fmt::format("{}{} ({})", text.empty() ? "Missing most often: " : ", ", printable(name), count);
  const auto count = [&](Verdict verdict) {
    return std::ranges::count(verdicts_, verdict, [](const auto& entry) { return entry.second; });
  };
  return fmt::format("{}{}{} operators: {} checked, {} unchecked, {} failed, {} in error, {} skipped\n", text,
                     text.empty() ? "" : "\n", verdicts_.size(), count(Verdict::checked),
                     count(Verdict::unchecked), count(Verdict::failed), count(Verdict::error),
                     count(Verdict::skipped));
}

}  // namespace opvet
