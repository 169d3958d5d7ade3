#include "targets/ascendc/operator_tree.h"

#include <fstream>
#include <set>

#include "base/text.h"
#include "targets/ascendc/source/catalog.h"
#include "targets/ascendc/source/source_text.h"
#include "targets/target.h"

namespace opvet {
namespace {

// Tests also keep aclnn and framework tables, tables of their own making, and the results of earlier runs.
bool is_kernel_table(const std::filesystem::path& file) {
  constexpr int kLinesSearched = 5;
  std::ifstream stream(file);
  std::string line;
  for (int number = 0; number < kLinesSearched && std::getline(stream, line); ++number) {
    const std::string header = loose_name(line);
    const auto has = [&](const char* column) { return header.find(column) != std::string::npos; };
    if (has("opname")) return has("input") && !has("apiname") && !has("precisionstatus");
  }
  return false;
}

}  // namespace

std::vector<ListedOperator> list_operators(const TargetSettings& settings) {
  std::vector<ListedOperator> operators;
  std::set<std::string> names;
  std::set<std::filesystem::path> folders;
  for (const ascendc::OperatorSource* source : ascendc::Catalog(settings).all()) {
    ListedOperator& listed = operators.emplace_back();
    listed.blank = {.kind = CaseKind::kernel, .name = source->name, .op = source->name};
    for (int number = 2; !names.insert(listed.blank.name).second; ++number)
      listed.blank.name = fmt::format("{}_{}", source->name, number);
    listed.blank.options.op_dir = std::filesystem::proximate(source->folder);
    if (!folders.insert(source->folder).second) continue;
    for (const std::filesystem::path& file : ascendc::files_in(source->folder / "tests", {".csv"}, true)) {
      if (is_kernel_table(file)) listed.tables.push_back(std::filesystem::proximate(file));
    }
  }
  return operators;
}

}  // namespace opvet
