#include "dumps/read/dump_tree.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "base/error.h"
#include "dumps/read/dump.h"

namespace opvet::dumps {
namespace {

namespace fs = std::filesystem;

// 3 for "step3", and -1 for a bare "rank".
std::optional<int> number_after(std::string_view word, const fs::path& folder) {
  const std::string name = folder.filename();
  if (!name.starts_with(word)) return std::nullopt;
  return name == word ? -1 : parse_number<int>(name.substr(word.size()));
}

bool is_process(const fs::path& folder) {
  return number_after("rank", folder) || number_after("proc", folder);
}

DumpFile locate(const fs::path& file) {
  const fs::path folder = fs::absolute(file).lexically_normal().parent_path();
  return {file, number_after("step", is_process(folder) ? folder.parent_path() : folder).value_or(-1),
          number_after("rank", folder).value_or(-1), is_process(folder) ? folder.filename().string() : ""};
}

void collect(const fs::path& folder, int levels, std::vector<DumpFile>& found) {
  for (const char* name : {"dump.json", "debug.json"}) {
    if (fs::exists(folder / name)) return found.push_back(locate(folder / name));
  }
  if (levels == 0) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (!entry.is_directory()) continue;
    // A process that died before it wrote dump.json must not go unnoticed.
    if (is_process(entry) && fs::exists(entry.path() / "dump_tensor_data") &&
        !fs::exists(entry.path() / "debug.json")) {
      found.push_back(locate(entry.path() / "dump.json"));
    } else if (is_process(entry) || number_after("step", entry)) {
      collect(entry, levels - 1, found);
    }
  }
}

template <class Item>
using Numbered = std::map<int, Item>;

template <class Item>
std::vector<std::pair<Item, Item>> pair_by_number(Numbered<Item> target, Numbered<Item> bench) {
  if (target.size() == 1 && bench.size() == 1) return {{target.begin()->second, bench.begin()->second}};
  for (const auto& [number, item] : bench) target.try_emplace(number);
  std::vector<std::pair<Item, Item>> pairs;
  pairs.reserve(target.size());
  for (const auto& [number, item] : target) pairs.emplace_back(item, bench[number]);
  return pairs;
}

Numbered<Numbered<DumpFile>> by_step_and_rank(const std::vector<DumpFile>& files) {
  Numbered<Numbered<DumpFile>> steps;
  for (const DumpFile& file : files) steps[file.step][file.rank] = file;
  return steps;
}

}  // namespace

std::string DumpFile::prefix() const {
  return (step < 0 ? "" : fmt::format("step{}/", step)) + (rank < 0 ? "" : fmt::format("rank{}/", rank));
}

std::vector<DumpFile> find_dumps(const fs::path& path) {
  if (!fs::exists(path)) throw Error("{} does not exist", path.string());
  std::vector<DumpFile> found;
  if (fs::is_directory(path)) {
    collect(path, 2, found);
  } else if (path.extension() == ".json") {
    found.push_back(locate(path));
  }
  const auto place = [](const DumpFile& file) { return std::tie(file.step, file.rank); };
  std::sort(found.begin(), found.end(),
            [&](const DumpFile& left, const DumpFile& right) { return place(left) < place(right); });
  // Beside ranks, a `proc` folder is a launcher's or what ran before the process group was made.
  const std::vector<DumpFile> all = found;
  std::erase_if(found, [&](const DumpFile& file) {
    return file.rank < 0 &&
           std::any_of(
               all.begin(), all.end(),
               [&](const DumpFile& other) { return other.step == file.step && other.rank >= 0; });
  });
  const auto twin = std::adjacent_find(
      found.begin(), found.end(),
      [&](const DumpFile& left, const DumpFile& right) { return place(left) == place(right); });
  if (twin != found.end()) {
    throw Error("{} and {} are dumps of the same step by two runs; name one of them",
                twin->file.parent_path().string(), (twin + 1)->file.parent_path().string());
  }
  return found;
}

std::vector<std::vector<DumpFilePair>> pair_dumps(const std::vector<DumpFile>& target,
                                                  const std::vector<DumpFile>& bench) {
  std::vector<std::vector<DumpFilePair>> steps;
  for (const auto& [target_ranks, bench_ranks] :
       pair_by_number(by_step_and_rank(target), by_step_and_rank(bench))) {
    std::vector<DumpFilePair>& step = steps.emplace_back();
    for (const auto& [left, right] : pair_by_number(target_ranks, bench_ranks)) step.push_back({left, right});
  }
  return steps;
}

}  // namespace opvet::dumps
