#include "run/schedule/plan.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <limits>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "cases/tasks/task_files.h"
#include "run/schedule/operator_tables.h"
#include "targets/capi/capi_target.h"

namespace opvet {
namespace {

// What a case costs besides its tensors, as bytes.
constexpr double kOverheadBytes = 256 << 10;

template <class Item, class Wanted>
bool has(const std::vector<Item>& items, const Wanted& wanted) {
  return std::find(items.begin(), items.end(), wanted) != items.end();
}

std::int64_t parse_bound(std::string_view text, std::int64_t open, std::string_view list) {
  if (trim(text).empty()) return open;
  if (const auto bound = parse_number<std::int64_t>(trim(text))) return *bound;
  throw Error("'{}' is not a list of numbers such as 4,10-12", list);
}

// A table names series (Ascend910B, Ascend950); a flag may name one of their chips (Ascend910B2,
// Ascend950PR).
std::string chip_series(std::string_view chip) {
  std::string lower = to_lower(chip);
  for (const char* series : {"ascend910b", "ascend910_93", "ascend950", "ascend310p", "ascend310b"}) {
    if (lower.starts_with(series)) return series;
  }
  return lower;
}

bool runs_on(const Case& c, const std::string& soc) {
  const auto is_ours = [&](std::string_view series) { return to_lower(series) == chip_series(soc); };
  bool any_listed = false;
  bool listed = false;
  for (const std::string& series : c.soc_series) {
    if (series.starts_with('-') && is_ours(series.substr(1))) return false;
    any_listed = any_listed || !series.starts_with('-');
    listed = listed || is_ours(series);
  }
  return listed || !any_listed;
}

bool shows_failure(const Case& c, const std::string& column) {
  if (!has(*c.source.columns, column))
    throw Error("--rerun: {} has no column {}; it takes a result file", c.source.file, column);
  const std::string_view cell = c.source.cell(column);
  return cell != "PASS" && !parse_number<double>(cell);
}

bool selected(const Case& c, const Selection& selection) {
  const auto matches = [&](const std::string& pattern) { return matches_pattern(c, pattern); };
  const auto failed = [&](const std::string& column) { return shows_failure(c, column); };
  const auto any_or_empty = [](const std::vector<std::string>& items, const auto& holds) {
    return items.empty() || std::any_of(items.begin(), items.end(), holds);
  };
  return (c.enabled || selection.disabled_too) && any_or_empty(selection.patterns, matches) &&
         (selection.names.empty() || has(selection.names, c.name)) &&
         selection.rows.contains(c.source.index) && (selection.ops.empty() || has(selection.ops, c.op)) &&
         !has(selection.excluded_ops, c.op) && selection.priorities.contains(c.priority) &&
         (selection.soc.empty() || runs_on(c, selection.soc)) &&
         any_or_empty(selection.rerun_columns, failed);
}

// A C call has no tensors until it is bound, and its whole numbers stand for them.
float weight_of(const Case& c) {
  double product = 1;
  for (const Value& cell : c.attributes.items()) {
    if (cell.kind() == Value::Kind::integer) product *= std::max(1.0, static_cast<double>(cell.as_number()));
  }
  return static_cast<float>(std::min(c.traits().described ? product : c.tensor_bytes(), 1e12));
}

enum class Substance : std::uint8_t { has_data, unusable, empty };

struct Rank {
  std::string op;
  Substance substance = Substance::unusable;
  double bytes = 0;
};

Rank rank_of(const Case& c, const TargetSettings& targets) {
  if (!c.problem.empty()) return {c.op};
  if (c.traits().described) {
    const std::optional<CallSize> call = size_of_call(targets, c);
    if (!call) return {c.op};
    return {call->function, call->is_empty ? Substance::empty : Substance::has_data, call->bytes};
  }
  const auto is_empty = [](const TensorSpec& spec) { return std::ranges::count(spec.shape, 0) > 0; };
  const bool runs_nothing = !c.expect.empty() || c.options.host_only != HostOnly::no;
  // An optional input is often given as an empty one, so only the first input and the outputs count.
  const bool empty = !c.tensors.empty() && (is_empty(c.tensors.front()) || is_empty(c.tensors.back()));
  return {c.op, runs_nothing || empty ? Substance::empty : Substance::has_data, c.tensor_bytes()};
}

}  // namespace

bool matches_pattern(const Case& c, const std::string& pattern) {
  return pattern == c.name || fnmatch(pattern.c_str(), c.name.c_str(), 0) == 0 ||
         fnmatch(pattern.c_str(), c.op.c_str(), 0) == 0;
}

NumberList::NumberList(std::string_view text) {
  for (const std::string& item : split(text, ',')) {
    const bool excludes = item.starts_with('^');
    const std::string_view range = std::string_view(item).substr(excludes ? 1 : 0);
    const std::size_t dash = range.find('-');
    const std::int64_t first =
        parse_bound(range.substr(0, dash), std::numeric_limits<std::int64_t>::min(), text);
    const std::int64_t last =
        dash == std::string_view::npos
            ? first
            : parse_bound(range.substr(dash + 1), std::numeric_limits<std::int64_t>::max(), text);
    (excludes ? excluded_ : included_).emplace_back(first, last);
  }
}

int NumberList::position(std::int64_t number) const {
  const auto holds = [&](const auto& range) { return range.first <= number && number <= range.second; };
  if (std::any_of(excluded_.begin(), excluded_.end(), holds)) return -1;
  const auto found = std::find_if(included_.begin(), included_.end(), holds);
  return found == included_.end() && !included_.empty() ? -1 : static_cast<int>(found - included_.begin());
}

Plan::Plan(const std::vector<std::string>& files, const ReadOptions& options, const Selection& selection)
    : variants_(selection.variants) {
  Selection unused{.patterns = selection.patterns, .names = selection.names};
  for (const std::string& path : files) {
    if (!has(paths_, path)) add_rows(path, open_case_file(path, options), selection, unused);
  }
  narrow(selection, unused);
}

Plan::Plan(const std::vector<ListedOperator>& operators, const ReadOptions& options,
           const Selection& selection)
    : variants_(selection.variants) {
  Selection unused{.patterns = selection.patterns, .names = selection.names};
  for (const ListedOperator& listed : operators) {
    const std::size_t before = entries_.size();
    std::vector<Case> blanks;
    for (const std::string& path : listed.tables) {
      try {
        add_rows(path, operator_table(open_case_file(path, options), listed.blank), selection, unused);
      } catch (const Error& error) {
        Case& unusable = blanks.emplace_back(listed.blank);
        unusable.name += "_" + std::filesystem::path(path).stem().string();
        unusable.problem = error.what();
      }
    }
    if (entries_.size() == before && blanks.empty()) blanks.push_back(listed.blank);
    add_rows({}, listed_cases(std::move(blanks)), selection, unused);
    for (Entry& entry : std::span(entries_).subspan(before)) entry.group = files_.size();
  }
  narrow(selection, unused);
}

void Plan::narrow(const Selection& selection, const Selection& unused) {
  if (entries_.empty()) {
    std::size_t rows = 0;
    for (const std::unique_ptr<CaseFile>& file : files_) rows += file->size();
    throw Error("none of the {} cases in {} is enabled and selected", rows,
                has(paths_, "") ? "those folders" : fmt::format("{}", fmt::join(paths_, ", ")));
  }
  for (const auto& words : {unused.patterns, unused.names}) {
    for (const std::string& word : words) fmt::print(stderr, "opvet: warning: '{}' selects no case\n", word);
  }

  if (selection.patterns.size() == 1 &&
      std::any_of(entries_.begin(), entries_.end(), [](const Entry& entry) { return entry.exact_name; })) {
    std::erase_if(entries_, [](const Entry& entry) { return !entry.exact_name; });
  }
  if (!std::ranges::is_sorted(entries_, {}, &Entry::order))
    std::ranges::stable_sort(entries_, {}, &Entry::order);
  if (selection.smallest > 0) keep_smallest(selection.smallest, selection.targets);
  if (selection.sample > 0) sample(selection.sample, selection.sample_seed);
}

void Plan::add_rows(const std::string& path, std::unique_ptr<CaseFile> opened, const Selection& selection,
                    Selection& unused) {
  for (const std::string& warning : opened->warnings) fmt::print(stderr, "opvet: warning: {}\n", warning);
  const auto file = static_cast<std::uint32_t>(files_.size());
  paths_.push_back(path);
  files_.push_back(std::move(opened));
  std::shared_ptr<const std::vector<std::string>> seen_columns;
  for (std::size_t row = 0; row < files_[file]->size(); ++row) {
    Case c = files_[file]->heading(row);
    if (!selected(c, selection)) continue;
    std::erase_if(unused.patterns, [&](const std::string& pattern) { return matches_pattern(c, pattern); });
    std::erase(unused.names, c.name);
    if (c.source.columns && c.source.columns != seen_columns) {
      seen_columns = c.source.columns;
      for (const std::string& column : *seen_columns) {
        if (!column.empty() && !has(columns_, column)) columns_.push_back(column);
      }
    }
    const auto& names = selection.names;
    Entry entry{.name = c.name,
                .row = row,
                .file = file,
                .order = names.empty() ? selection.rows.position(c.source.index)
                                       : static_cast<int>(std::find(names.begin(), names.end(), c.name) -
                                                          names.begin()),
                .exact_name = has(selection.patterns, c.name),
                .names_device = !c.device_ids.empty()};
    for (std::size_t variant = 0; variant < (c.traits().has_variants ? variants_.size() : 1); ++variant) {
      entry.variant = static_cast<std::uint8_t>(variant);
      if (c.traits().has_variants) c.variant = variants_[variant];
      entry.key = hash64(c.id());
      entries_.push_back(entry);
    }
  }
}

void Plan::keep_smallest(std::size_t count, const TargetSettings& targets) {
  using Row = std::pair<std::uint32_t, std::size_t>;
  std::map<std::string, std::set<std::tuple<Substance, double, Row>>> by_operator;
  std::set<std::string> usable;
  for (const Entry& entry : entries_) {
    const Case c = files_[entry.file]->load(entry.row);
    const auto key = [&](const std::string& op) { return loose_name(op) + '\n' + c.options.op_dir; };
    const Rank rank = rank_of(c, targets);
    by_operator[key(rank.op)].emplace(rank.substance, rank.bytes, Row(entry.file, entry.row));
    if (rank.substance == Substance::has_data) usable.insert(key(c.op));
  }
  std::set<Row> kept;
  for (const auto& [op, rows] : by_operator) {
    // An operator that has no row with data still gets a record.
    const Substance best = std::get<Substance>(*rows.begin());
    // Unusable rows still go by the name that their table gave them.
    if (best != Substance::has_data && usable.contains(op)) continue;
    for (const auto& [substance, bytes, row] : rows | std::views::take(count)) {
      if (substance == best) kept.insert(row);
    }
  }
  std::erase_if(entries_, [&](const Entry& entry) { return !kept.contains({entry.file, entry.row}); });
}

void Plan::sample(std::size_t count, std::uint64_t seed) {
  // The rows with the lowest hashes, each with all of its variants.
  const auto lot = [&](const Entry& entry) {
    return hash64(fmt::format("{} {}", entry.file, entry.row), seed);
  };
  std::set<std::uint64_t> drawn;
  for (const Entry& entry : entries_) {
    drawn.insert(lot(entry));
    if (drawn.size() > count) drawn.erase(std::prev(drawn.end()));
  }
  std::erase_if(entries_, [&](const Entry& entry) { return !drawn.contains(lot(entry)); });
}

Case Plan::load(std::size_t item) const {
  const Entry& entry = entries_[item];
  Case c = files_[entry.file]->load(entry.row);
  if (c.traits().has_variants) c.variant = variants_[entry.variant];
  return c;
}

std::string Plan::fingerprint() const {
  std::string all;
  for (const std::string& path : paths_) {
    for (const std::filesystem::path& file : tasks::task_files(path))
      all += exists(file) ? file_hash(file) : "";
  }
  for (const Entry& entry : entries_) all.append(reinterpret_cast<const char*>(&entry.key), sizeof entry.key);
  return content_hash(all);
}

std::vector<std::vector<std::size_t>> Plan::shards(std::size_t count) const {
  std::vector<std::size_t> largest_first(size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  if (count == 1) return {largest_first};
  std::vector<float> bytes(size());
  for (std::size_t item = 0; item < size(); ++item) bytes[item] = weight_of(load(item));
  std::ranges::stable_sort(largest_first, std::greater(), [&](std::size_t item) { return bytes[item]; });
  std::set<std::pair<double, std::size_t>> loads;
  for (std::size_t shard = 0; shard < count; ++shard) loads.emplace(0, shard);
  std::vector<std::vector<std::size_t>> items(count);
  for (const std::size_t item : largest_first) {
    const auto [load, shard] = loads.extract(loads.begin()).value();
    items[shard].push_back(item);
    loads.emplace(load + bytes[item] + kOverheadBytes, shard);
  }
  for (auto& shard : items) std::sort(shard.begin(), shard.end());
  return items;
}

}  // namespace opvet
