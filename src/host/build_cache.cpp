#include "host/build_cache.h"

#include <fcntl.h>
#include <fmt/ranges.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <tuple>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "host/process.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

// File times move in steps of milliseconds, so they alone can miss a change.
using Stamp = std::tuple<ino_t, off_t, std::time_t, long>;

// What this process has learnt, so that each file is hashed, and each failure compiled, once.
struct Memory {
  std::mutex mutex;
  std::map<std::string, std::pair<Stamp, std::string>> hashes;
  std::map<std::string, std::string> failures;
};

Memory& memory() {
  static Memory known;
  return known;
}

std::string remembered_hash(const std::string& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0) return "missing";
  const Stamp stamp = {status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  const std::lock_guard lock(memory().mutex);
  auto& [seen, hash] = memory().hashes[file];
  if (hash.empty() || seen != stamp) hash = file_hash(file);
  seen = stamp;
  return hash;
}

std::string state_of(const std::vector<std::string>& files) {
  std::string hashes;
  for (const std::string& file : files) hashes += remembered_hash(file);
  return content_hash(hashes);
}

bool changed_between(const std::string& file, fs::file_time_type start, fs::file_time_type end) {
  std::error_code missing;
  const fs::file_time_type changed = fs::last_write_time(file, missing);
  return !missing && changed > start && changed <= end;
}

// The files that a make rule depends on. A backslash keeps a space or a hash in a name, or joins lines.
std::set<std::string> prerequisites(std::string_view rule) {
  std::set<std::string> files;
  std::string word;
  for (std::size_t i = 0; i <= rule.size(); ++i) {
    const char letter = i < rule.size() ? rule[i] : '\n';
    const char next = i + 1 < rule.size() ? rule[i + 1] : '\0';
    if ((letter == '\\' && (next == ' ' || next == '#')) || (letter == '$' && next == '$')) {
      word += rule[++i];
    } else if (letter != ' ' && letter != '\n' && (letter != '\\' || next != '\n')) {
      word += letter;
    } else {
      if (!word.empty() && !word.ends_with(':')) files.insert(word);
      word.clear();
    }
  }
  return files;
}

}  // namespace

BuildResult build_cached(const std::vector<std::string>& command, const std::string& product_name) {
  const std::string key = content_hash(fmt::format("{}\n{}", product_name, fmt::join(command, "\n")));
  const fs::path folder = cache_path() / "builds" / key;
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  const Descriptor lock(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) throw Error("cannot write in {}; set OPVET_CACHE to a folder for builds", folder.string());
  flock(lock.get(), LOCK_EX);

  // A product's path depends on its content, so a process that has loaded an older one can load it too.
  const fs::path list = folder / "inputs";
  if (fs::exists(list)) {
    fs::path product = folder / state_of(split(read_file(list), '\n')) / product_name;
    const fs::path checksum = product.parent_path() / "checksum";
    if (fs::exists(checksum) && read_file(checksum) == remembered_hash(product)) return {std::move(product)};
  }
  if (const std::lock_guard guard(memory().mutex); memory().failures.contains(key))
    return {{}, memory().failures[key]};

  const fs::path rule = folder / "rule.d";
  const fs::path fresh = folder / product_name;
  fs::remove(rule, ignored);
  Command compile{command};
  compile.arguments.insert(compile.arguments.end(), {"-MD", "-MF", rule, "-o", fresh});
  const auto started = fs::file_time_type::clock::now();
  const CommandResult result = run_command(compile);
  if (result.exit_code != 0) {
    const std::lock_guard guard(memory().mutex);
    return {{}, memory().failures[key] = result.output, true};
  }

  std::set<std::string> files = fs::exists(rule) ? prerequisites(read_file(rule)) : std::set<std::string>();
  for (const std::string& argument : command) {
    if (fs::is_regular_file(argument, ignored)) files.insert(argument);
  }
  std::string state = state_of({files.begin(), files.end()});
  // A file that was saved while the compiler ran may not be the one that it read, so no later call finds
  // this.
  const auto ended = fs::file_time_type::clock::now();
  if (std::ranges::any_of(files, [&](const auto& file) { return changed_between(file, started, ended); }))
    state = "stale-" + file_hash(fresh);
  const fs::path product = folder / state / product_name;
  fs::create_directories(product.parent_path());
  fs::rename(fresh, product);
  // GCC's notes for coverage, if it wrote any.
  fs::rename(fs::path(fresh).replace_extension(".gcno"), fs::path(product).replace_extension(".gcno"),
             ignored);
  write_file(product.parent_path() / "checksum", remembered_hash(product));
  write_file(list, fmt::format("{}", fmt::join(files, "\n")));
  return {product, result.output, true};
}

fs::path cached_source(const std::string& text, const std::string& file_name) {
  return cached_sources({{file_name, text}}) / file_name;
}

fs::path cached_sources(const std::map<fs::path, std::string>& files) {
  std::string all;
  for (const auto& [name, text] : files) all += fmt::format("{}\n{}\n{}", name.string(), text.size(), text);
  fs::path folder = cache_path() / "sources" / content_hash(all);
  for (const auto& [name, text] : files) {
    if (!fs::exists(folder / name) || read_file(folder / name) != text) write_file(folder / name, text);
  }
  return folder;
}

}  // namespace opvet
