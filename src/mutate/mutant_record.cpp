#include "mutate/mutant_record.h"

#include <fmt/format.h>

#include <fstream>

#include "base/text.h"
#include "cases/core_count.h"
#include "run/case_parts.h"

namespace opvet {
namespace {

std::string source_line_of(const MutantSite& site) {
  std::ifstream file(site.path);
  std::string line;
  for (int number = 0; number < site.line; ++number) std::getline(file, line);
  return std::string(trim(line));
}

std::string why_it_survives(const Mutant& mutant) {
  if (mutant.rows == 0) return "no row makes a call that this alters";
  return mutant.changes_rows ? "results change, and still pass" : "no row's results change";
}

std::string what_would_catch(const Mutant& mutant, const std::string& catching_table) {
  if (mutant.catcher == nullptr) {
    if (mutant.changes_made_cases) return "Made cases change too, and still pass";
    return fmt::format(
        "It changes none of {} made cases, but they are too few or too small to call it equivalent",
        mutant.made_cases);
  }
  const Case& c = mutant.catcher->c;
  return fmt::format("{} catches it: {}{}",
                     catching_table.empty() ? "A made case" : fmt::format("{} in {}", c.name, catching_table),
                     case_summary(c),
                     stated_cores(c) == 0 ? "" : fmt::format(", {}={}", kCoresColumn, stated_cores(c)));
}

}  // namespace

Record mutant_record(const std::string& name, const Mutant& mutant, const std::string& catching_table) {
  Record record{.case_name = name, .values_checked = true};
  const MutantSite& site = mutant.site;
  record.details = {{"site", site.site},
                    {"file", site.path},
                    {"source", source_line_of(site)},
                    {"change", site.change},
                    {"rows", std::to_string(mutant.rows)},
                    {"made_cases", std::to_string(mutant.made_cases)}};
  if (mutant.catcher != nullptr) {
    if (mutant.has_catching_row()) record.details["caught_by_made_case"] = mutant.catcher->c.name;
    if (!mutant.catcher->is_made) record.details["caught_by"] = mutant.catcher->c.name;
    record.details["caught_as"] =
        fmt::format("{}: {}", opvet::name(mutant.finding.kind), mutant.finding.message);
    if (!mutant.catcher->is_made) return record;
  }
  if (mutant.is_equivalent()) {
    record.status = Status::skip;
    record.reason =
        "equivalent: in no row and no made case does it change a bit of the results, or break a rule";
    return record;
  }
  record.status = Status::fail;
  record.findings.push_back(
      {.message = fmt::format("{}: the table does not notice if {}: {}\n  {}\n{}", site.site, site.change,
                              why_it_survives(mutant), record.details["source"],
                              what_would_catch(mutant, catching_table)),
       .site = site.site});
  return record;
}

}  // namespace opvet
