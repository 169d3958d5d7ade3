#include "run/schedule/operator_tables.h"

namespace opvet {
namespace {

class OperatorTable : public CaseFile {
 public:
  OperatorTable(std::unique_ptr<CaseFile> table, std::string folder)
      : table_(std::move(table)), folder_(std::move(folder)) {
    warnings = table_->warnings;
  }

  std::size_t size() const override { return table_->size(); }
  Case load(std::size_t index) const override {
    Case c = table_->load(index);
    if (c.options.op_dir.empty()) c.options.op_dir = folder_;
    return c;
  }

 private:
  std::unique_ptr<CaseFile> table_;
  std::string folder_;
};

class ListedCases : public CaseFile {
 public:
  explicit ListedCases(std::vector<Case> cases) : cases_(std::move(cases)) {}
  std::size_t size() const override { return cases_.size(); }
  Case load(std::size_t index) const override { return cases_[index]; }

 private:
  std::vector<Case> cases_;
};

}  // namespace

std::unique_ptr<CaseFile> operator_table(std::unique_ptr<CaseFile> table, const Case& blank) {
  return std::make_unique<OperatorTable>(std::move(table), blank.options.op_dir);
}

std::unique_ptr<CaseFile> listed_cases(std::vector<Case> cases) {
  return std::make_unique<ListedCases>(std::move(cases));
}

}  // namespace opvet
