#include "targets/ascendc/direct/library_source.h"

#include <dlfcn.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <ranges>

#include "base/error.h"
#include "base/files.h"
#include "targets/ascendc/compile/symbols.h"
#include "targets/ascendc/direct/direct_builder.h"
#include "targets/ascendc/load_library.h"
#include "targets/ascendc/source/catalog.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;

// Does each piece of work once in a run, however many workers ask. A failure is kept too.
template <class Value>
class Once {
 public:
  template <class Work>
  const Value& get(const std::string& key, Work work) {
    std::shared_future<Value> result;
    {
      const std::lock_guard lock(mutex_);
      std::shared_future<Value>& known = results_[key];
      if (!known.valid()) known = std::async(std::launch::deferred, std::move(work));
      result = known;
    }
    return result.get();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_future<Value>> results_;
};

Paths source_folders(const TargetSettings& settings) {
  Paths folders;
  for (const std::string& folder : settings.source_dirs) folders.push_back(fs::canonical(folder));
  return folders;
}

// The chip's own come first, since they take the place of a general file.
const Paths& files_for(const TargetSettings& settings, const ChipModel& chip) {
  static Once<Paths> lists;
  return lists.get(fmt::format("{} {}", chip.name, settings.source_dirs), [&] {
    Paths files;
    Paths folders = source_folders(settings);
    std::ranges::copy(Repository(folders, settings.dependencies).dependencies->roots,
                      std::back_inserter(folders));
    for (const fs::path& folder : folders) {
      std::ranges::copy(sources_under(folder, chip), std::back_inserter(files));
    }
    std::ranges::stable_partition(files,
                                  [&](const fs::path& file) { return has_folder(file, chip.source_folder); });
    return files;
  });
}

// By the system's libraries, or by the simulator's.
bool is_provided(const std::string& symbol) {
  static const std::set<std::string> kOurs = [] {
    std::set<std::string> ours = symbols_of(companion_path("libopvet-runtime.so")).defined;
    ours.merge(symbols_of(companion_path("libopvet-sim.so")).defined);
    return ours;
  }();
  return kOurs.contains(symbol) || kOurs.contains("__wrap_" + symbol) || symbol == "opvet_program" ||
         symbol == "__dso_handle" || symbol == "_GLOBAL_OFFSET_TABLE_" ||
         dlsym(RTLD_DEFAULT, symbol.c_str()) != nullptr;
}

// The symbols of files that the simulator cannot build, each with the reason.
struct LeftOut {
  std::mutex mutex;
  std::map<std::string, std::string> reasons;
};

LeftOut& left_out() {
  static LeftOut symbols;
  return symbols;
}

struct CompiledFile {
  Unit unit;
  Symbols symbols;
};

class LibraryClosure {
 public:
  LibraryClosure(const TargetSettings& settings, const ChipModel& chip)
      : settings_(settings), builder_(settings, source_folders(settings), chip) {}

  fs::path build(const std::string& symbol, const std::set<std::string>& others) {
    add_definers({symbol});
    symbols_.needed.insert(others.begin(), others.end());
    for (std::set<std::string> sought;;) {
      std::set<std::string> missing;
      for (const std::string& needed : symbols_.needed) {
        if (!symbols_.defined.contains(needed) && sought.insert(needed).second && !is_provided(needed))
          missing.insert(needed);
      }
      if (missing.empty()) return builder_.link_library(units_);
      add_definers(missing);
    }
  }

  // Only a compiler can tell which names a macro makes.
  bool has_made_by_macro(const std::string& symbol) const {
    return std::ranges::any_of(files_for(settings_, builder_.chip), [&](const fs::path& file) {
      try {
        return may_make_by_macro(read_file(file), symbol) && compile(file).symbols.defined.contains(symbol);
      } catch (const std::runtime_error&) {
        // The build will say what is wrong with the file.
        return read_file(file).find(symbol) != std::string::npos;
      }
    });
  }

 private:
  const CompiledFile& compile(const fs::path& file) const {
    static Once<CompiledFile> files;
    return files.get(fmt::format("{} {}", builder_.chip.name, file.string()), [&] {
      CompiledFile compiled{builder_.compile(file)};
      compiled.symbols = symbols_of(compiled.unit.host);
      if (compiled.unit.vector != compiled.unit.host)
        compiled.symbols.needed.merge(symbols_of(compiled.unit.vector).needed);
      return compiled;
    });
  }

  void add_definers(const std::set<std::string>& missing) {
    std::vector<SoughtSymbol> sought(missing.begin(), missing.end());
    Paths files = files_for(settings_, builder_.chip);
    if (!first_.empty()) sort_by_nearness(files, first_);
    // A file that does not compile matters only if no other defines what it seemed to.
    std::vector<std::pair<fs::path, std::exception_ptr>> failures;
    // The second round is for names that macros make.
    for (const bool goes_by_text : {true, false}) {
      for (const fs::path& file : files) {
        if (sought.empty()) return;
        if (goes_by_text ? !may_define_any(read_file(file), sought) : !may_make_any(file, sought)) continue;
        try {
          add_if_wanted(file, sought);
        } catch (const std::runtime_error&) {
          failures.emplace_back(file, std::current_exception());
        }
      }
    }
    if (failures.empty()) return;
    for (const SoughtSymbol& one : sought) {
      const auto likely = std::ranges::find_if(
          failures, [&](const auto& failure) { return may_define_any(read_file(failure.first), {&one, 1}); });
      leave_out(one.symbol, (likely == failures.end() ? failures.begin() : likely)->second);
    }
  }

  // Many calls never reach what the simulator lacks. A mistake in the source still stops them all.
  void leave_out(const std::string& symbol, const std::exception_ptr& failure) const {
    try {
      std::rethrow_exception(failure);
    } catch (const Skip& skip) {
      if (first_.empty()) throw;
      const std::lock_guard lock(left_out().mutex);
      left_out().reasons[symbol] = skip.what();
    }
  }

  bool may_make_any(const fs::path& file, const std::vector<SoughtSymbol>& sought) const {
    return first_.empty() ? may_make_by_macro(read_file(file), sought.front().symbol)
                          : lies_in(file, first_.parent_path());
  }

  void add_if_wanted(const fs::path& file, std::vector<SoughtSymbol>& sought) {
    const CompiledFile& compiled = compile(file);
    const auto is_defined = [&](const SoughtSymbol& one) {
      return compiled.symbols.defined.contains(one.symbol);
    };
    if (std::erase_if(sought, is_defined) == 0) return;
    if (first_.empty()) first_ = file;
    units_.push_back(compiled.unit);
    symbols_.defined.insert(compiled.symbols.defined.begin(), compiled.symbols.defined.end());
    symbols_.needed.insert(compiled.symbols.needed.begin(), compiled.symbols.needed.end());
  }

  const TargetSettings& settings_;
  DirectBuilder builder_;
  fs::path first_;
  std::vector<Unit> units_;
  Symbols symbols_;
};

}  // namespace

const ChipModel* chip_with(const TargetSettings& settings, const std::string& symbol, const Case& c) {
  const ChipModel* named =
      settings.soc.empty()
          ? sim::chip_of_folder((fs::current_path() / c.source.file).parent_path().filename().string())
          : &named_chip(settings.soc);
  static Once<bool> answers;
  for (const ChipModel& chip : std::views::reverse(sim::kChipModels)) {
    const auto defines = [&] {
      const SoughtSymbol sought[] = {SoughtSymbol(symbol)};
      return std::ranges::any_of(
                 files_for(settings, chip),
                 [&](const fs::path& file) { return may_define_any(read_file(file), sought); }) ||
             LibraryClosure(settings, chip).has_made_by_macro(symbol);
    };
    if ((named == nullptr || named == &chip) && answers.get(fmt::format("{} {}", chip.name, symbol), defines))
      return &chip;
  }
  return nullptr;
}

std::string library_with(const TargetSettings& settings, const ChipModel& chip, const std::string& symbol,
                         const std::set<std::string>& others) {
  static Once<fs::path> libraries;
  return libraries.get(fmt::format("{} {} {}", chip.name, symbol, others),
                       [&] { return LibraryClosure(settings, chip).build(symbol, others); });
}

void skip_if_left_open(const std::string& failure) {
  const std::string symbol = undefined_symbol(failure);
  const std::lock_guard lock(left_out().mutex);
  if (left_out().reasons.contains(symbol)) throw Skip("{}", left_out().reasons.at(symbol));
  skip_if_undefined(failure);
}

std::string library_of(const TargetSettings& settings, const fs::path& source,
                       const std::vector<std::string>& flags) {
  static Once<fs::path> libraries;
  return libraries.get(fmt::format("{} {}", source.string(), flags), [&] {
    TargetSettings own = settings;
    for (const std::string& flag : flags) {
      if (flag.starts_with("-I")) own.include_dirs.push_back(flag.substr(2));
      if (flag.starts_with("--soc=") && settings.soc.empty()) own.soc = flag.substr(flag.find('=') + 1);
      own.compile_options.push_back(flag);
    }
    if (!fs::is_regular_file(source)) throw Error("there is no file {}", source.string());
    const fs::path file = fs::canonical(source);
    const DirectBuilder builder(own, {file.parent_path()},
                                named_chip(own.soc.empty() ? "Ascend910B" : own.soc));
    return builder.link_library({builder.compile(file)});
  });
}

}  // namespace opvet::ascendc
