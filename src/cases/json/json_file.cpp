#include "cases/json/json_file.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "cases/json/json_case.h"
#include "cases/literal/literal.h"
#include "cases/tables/encoding.h"

namespace opvet {
namespace {

class JsonFile : public CaseFile {
 public:
  JsonFile(const std::filesystem::path& file, const ReadOptions& options)
      : file_(file.string()), text_(read_case_text(file, options.encoding)), expand_(options.expand_ranges) {
    if (const auto policy = file.parent_path() / whitebox::kPolicyFile; expand_ && exists(policy)) {
      const std::string text = read_case_text(policy, options.encoding);
      policy_ = in_field(policy.string(), [&] { return parse_json(text, 1); });
    }
    std::unordered_set<std::string> taken;
    bool any_case = false;
    for (const JsonSpan& span : split_json_cases(text_, file_)) {
      Entry entry{.span = span, .first_case = size_, .name = fmt::format("case_{}", entries_.size() + 1)};
      any_case = survey(entry) || any_case;
      const std::string written = entry.name;
      while (!taken.insert(entry.name).second) entry.name += fmt::format("@{}", entries_.size() + 1);
      if (entry.name != written) {
        warnings.push_back(fmt::format("{}:{}: an earlier case is also named {}; this one runs as {}", file_,
                                       span.line, excerpt(written), excerpt(entry.name)));
      }
      size_ += entry.variants;
      if (size_ > kMaxJsonCases)
        throw Error("{}:{}: the ranges expand past the limit of {} cases", file_, span.line, kMaxJsonCases);
      entries_.push_back(std::move(entry));
    }
    if (!any_case) throw Error("{}: it holds no white-box or ATK case", file_);
  }

  std::size_t size() const override { return size_; }

  Case load(std::size_t index) const override {
    const Entry& entry = *(std::ranges::upper_bound(entries_, index, {}, &Entry::first_case) - 1);
    Case c{.name = entry.name, .source = {file_, "", entry.span.line, index, no_columns_}};
    try {
      const Value object = parse_json(entry.span.text, entry.span.line);
      if (atk::is_case(object)) {
        atk::read_case(object, c);
      } else if (!whitebox::is_case(object)) {
        throw Error("a case needs \"inputs\" or \"tensors\"");
      } else if (!expand_) {
        whitebox::read_case(object, {}, c);
      } else {
        whitebox::read_case(object, whitebox::variants(object, policy_).at(index - entry.first_case), c);
      }
    } catch (const Error& error) {
      c.problem = fmt::format("{}: {}", c.source.place(), error.what());
      c.slots.clear();
      c.tensors.clear();
    }
    return c;
  }

 private:
  struct Entry {
    JsonSpan span;
    std::size_t first_case = 0;
    std::size_t variants = 1;
    std::string name;
  };

  // Finds the name and the number of variants. False for a sound value that is no case of either format.
  bool survey(Entry& entry) const {
    try {
      const Value object = parse_json(entry.span.text, entry.span.line);
      if (!atk::is_case(object) && !whitebox::is_case(object)) return false;
      entry.name = atk::is_case(object) ? atk::case_name(object) : whitebox::case_name(object);
      if (expand_ && whitebox::is_case(object)) entry.variants = whitebox::variants(object, policy_).size();
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): load() meets it again, and reports it.
    }
    return true;
  }

  std::string file_;
  std::string text_;
  bool expand_;
  Value policy_;
  std::vector<Entry> entries_;
  std::size_t size_ = 0;
  std::shared_ptr<const std::vector<std::string>> no_columns_ = std::make_shared<std::vector<std::string>>();
};

}  // namespace

std::unique_ptr<CaseFile> open_json_file(const std::filesystem::path& file, const ReadOptions& options) {
  return std::make_unique<JsonFile>(file, options);
}

}  // namespace opvet
