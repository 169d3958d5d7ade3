#include "explore/results.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/text.h"
#include "cases/case_file.h"
#include "host/process.h"
#include "run/case_parts.h"
#include "run/schedule/run_files.h"

namespace opvet {
namespace {

RunHeader explore_header(const RunSettings& settings, const std::vector<std::string>& arguments) {
  RunHeader header = make_header("explore", arguments);
  header.inputs = {{"seed", std::to_string(settings.targets.seed)}};
  header.allow_unchecked = settings.allow_unchecked;
  return header;
}

std::vector<std::string> data_files_of(const std::vector<Case>& rows) {
  std::vector<std::string> files;
  for (const Case& row : rows) std::ranges::copy(data_files(row), std::back_inserter(files));
  return files;
}

// A new table lies elsewhere than its row's, so it has to name the code that was found by lying near that.
void name_code_folder(const TargetSettings& settings, Case& c) {
  namespace fs = std::filesystem;
  const std::string api = settings.api.empty() ? c.options.api : settings.api;
  if (c.traits().described) c.options.api = fs::is_regular_file(api) ? fs::proximate(api).string() : api;
  if (c.source.file.empty() || c.traits().described || !c.options.op_dir.empty()) return;
  const auto name_it = [&](const fs::path& folder) { c.options.op_dir = fs::proximate(folder); };
  fs::path folder = fs::weakly_canonical(fs::absolute(c.source.file)).parent_path();
  if (c.traits().names_python) {
    const auto is_beside = [&](const std::string& module) {
      return fs::is_directory(folder / module) || fs::exists(folder / (module + ".py"));
    };
    const std::string names =
        fmt::format("{}.{}.{}.{}", c.op, c.reference, settings.target, settings.reference);
    if (folder != fs::current_path() &&
        (!c.arguments.empty() || std::ranges::any_of(split(names, '.'), is_beside)))
      name_it(folder);
    return;
  }
  while (folder.has_relative_path() && !fs::is_directory(folder / "op_kernel")) folder = folder.parent_path();
  if (folder.has_relative_path() && settings.op_dirs.empty()) name_it(folder);
}

}  // namespace

ExploreResults::ExploreResults(const RunSettings& settings, const std::vector<Case>& rows,
                               const std::vector<std::string>& arguments)
    : settings_(settings),
      journal_(settings.out, explore_header(settings, arguments), Journal::Mode::fresh, data_files_of(rows)),
      files_(settings.out, CommandInputs(arguments)) {
  settings_.command = "run";
  std::set<std::string> taken;
  for (const Case& row : rows) {
    std::string& name = names_.emplace_back(row.variant.empty() ? row.name : row.name + "_" + row.variant);
    while (!taken.insert(name).second) name += fmt::format("_row{}", names_.size());
    if (shrunk_files_.contains(row.kind)) continue;
    shrunk_files_[row.kind] = files_.reserve("shrunk");
    explored_files_[row.kind] = files_.reserve("explored");
    if (settings.targets.coverage) doubtful_files_[row.kind] = files_.reserve("doubtful");
  }
}

void ExploreResults::write_table(const std::string& file, const Tables& tables) {
  std::vector<Case> cases;
  for (const auto& entry : tables.at(file)) cases.push_back(entry.second);
  files_.write(file, case_table_text(cases));
}

std::string ExploreResults::rerun(Case c, const std::string& table) const {
  c.source.file = table;
  return rerun_command(c, settings_);
}

void ExploreResults::add(std::size_t row, Attempt attempt) {
  const std::lock_guard lock(mutex_);
  const std::string& table = (attempt.is_doubtful ? doubtful_files_ : explored_files_).at(attempt.c.kind);
  const bool as_written = !attempt.is_doubtful && (attempt.rejected() || attempt.failed()) &&
                          (!attempt.c.source.file.empty() || is_blank(attempt.c));
  attempt.record.rerun = rerun(attempt.c, as_written ? attempt.c.source.file : table);
  journal_.append(attempt.record);
  count_key(attempt.record);
  if (as_written) return;
  name_code_folder(settings_.targets, attempt.c);
  explored_[table].emplace(row, std::move(attempt.c));
}

void ExploreResults::add(Worker& worker, std::size_t row, Fault fault) {
  Case& smallest = fault.smallest.c;
  Record& record = fault.found.record;
  Shrunk shrunk{.summary = case_summary(smallest), .table = shrunk_files_.at(smallest.kind)};
  // Binding may call a host, which Ctrl-C has ended.
  const std::optional<BoundCase> bound = interrupted() ? BoundCase{smallest} : bind_case(worker, smallest);
  if (bound) {
    for (const TensorSpec& spec : bound->c.tensors) shrunk.shapes.push_back(spec.shape);
  }
  if (fault.duplicates > 0) record.details["duplicates"] = std::to_string(fault.duplicates);

  const std::lock_guard lock(mutex_);
  const auto [named, is_new] = shrunk_names_.try_emplace(
      fmt::format("{} {} {}", smallest.op, name(fault.smallest.kind()), shrunk.summary), smallest.name);
  shrunk.case_name = smallest.name = named->second;
  record.rerun = rerun(smallest, shrunk.table);
  if (is_new) {
    name_code_folder(settings_.targets, smallest);
    shrunk_[shrunk.table].emplace(row, std::move(smallest));
    write_table(shrunk.table, shrunk_);
  }
  record.shrunk = std::move(shrunk);
  journal_.append(record);
  count_key(record);
}

void ExploreResults::count_key(const Record& record) {
  if (record.details.contains("kernel_name"))
    ++tiling_keys_[record.op][std::stoull(record.details.at("tiling_key"))];
}

void ExploreResults::finish(bool complete) {
  for (const auto& [op, keys] : tiling_keys_) {
    std::vector<std::string> counts;
    counts.reserve(keys.size());
    for (const auto& [key, cases] : keys) counts.push_back(fmt::format("{} in {}", key, cases));
    fmt::print("{}: tiling keys that ran, and in how many cases: {}\n", op, fmt::join(counts, ", "));
  }
  for (const auto& table : explored_) write_table(table.first, explored_);
  if (complete) journal_.finish();
}

}  // namespace opvet
