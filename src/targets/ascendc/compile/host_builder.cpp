#include "targets/ascendc/compile/host_builder.h"

#include <algorithm>

#include "base/error.h"
#include "base/files.h"
#include "base/parallel.h"
#include "targets/ascendc/compile/symbols.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;

bool is_macro_name(std::string_view token) {
  return token.size() > 1 && token.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789") == token.npos;
}

// What a file does with an operator's type through macros, whose first argument it then is.
struct Registrations {
  Registrations(const fs::path& file, const std::string& type) {
    const std::string text = read_file(file);
    if (text.find(type) == std::string::npos || only_serves_graphs(text)) return;
    const std::vector<std::string_view> tokens = tokenize(text);
    int depth = 0;
    for (std::size_t index = 0; index + 3 < tokens.size(); ++index) {
      depth += tokens[index] == "(" ? 1 : tokens[index] == ")" ? -1 : 0;
      const std::string_view macro = tokens[index];
      if (depth > 0 || !is_macro_name(macro) || tokens[index + 1] != "(") continue;
      if (unquoted(tokens[index + 2]) != type || macro.find("LOG") != macro.npos) continue;
      if (macro == "OP_ADD") defines = true;
      if (macro.find("INFER") != macro.npos) infers = true;
      if (macro.find("TILING") != macro.npos || macro == "IMPL_OP") serves_tiling = true;
      if (macro == "IMPL_OP_OPTILING") tiles = true;
    }
    tiles |= text.find("SetTiling(") != std::string::npos;
    infers |= text.find("SetInferShape(") != std::string::npos;
  }

  bool defines = false;
  bool infers = false;
  bool tiles = false;
  bool serves_tiling = false;  // It registers the function, a struct or one of several tiling classes.
};

class HostBuilder {
 public:
  HostBuilder(Compiler& compiler, const OperatorSource& source, const Project& project, const ChipModel& chip)
      : compiler_(compiler), source_(source), project_(project), chip_(chip) {}

  HostLibrary build(const Unprovided& unprovided) {
    symbols_.defined.insert("__gcov_merge_add");  // The link supplies it.
    add(project_.host_files);
    const std::size_t own = objects_.size();
    add(registering_files());
    for (std::set<std::string> sought;;) {
      std::set<std::string> missing;
      std::ranges::set_difference(symbols_.needed, symbols_.defined, std::inserter(missing, missing.end()));
      std::erase_if(missing, [&](const std::string& symbol) { return !sought.insert(symbol).second; });
      if (!missing.empty()) missing = unprovided(missing);
      if (missing.empty()) break;
      add_definers(missing);
    }
    // Later registrations replace earlier ones, and the operator's own must stand.
    std::rotate(objects_.begin(), objects_.begin() + static_cast<std::ptrdiff_t>(own), objects_.end());
    return {compiler_.link_host(objects_), objects_};
  }

 private:
  struct Compiled {
    fs::path object;
    std::set<fs::path> read;
    Symbols symbols;
  };

  Compiled compile(const fs::path& file) const {
    const Includes includes = compiler_.includes(project_.repository, Side::host, file, chip_);
    fs::path object =
        compiler_.host_object(file, includes, file.native().starts_with((source_.folder / "").native()));
    return {object, includes.files(), symbols_of(object)};
  }

  void keep(Compiled compiled) {
    objects_.push_back(std::move(compiled.object));
    read_.merge(compiled.read);
    symbols_.defined.merge(compiled.symbols.defined);
    symbols_.needed.merge(compiled.symbols.needed);
  }

  // One unit for all files would be a little quicker, but their private names clash.
  void add(const Paths& files) {
    std::vector<Compiled> all(files.size());
    parallel_for(all.size(), compiler_.threads,
                 [&](std::size_t index) { all[index] = compile(files[index]); });
    for (Compiled& compiled : all) keep(std::move(compiled));
  }

  // The host files that are not linked yet, the likeliest first: those beside a header that was included, or
  // in a folder that the build names. `related` counts these.
  Paths candidates(std::size_t& related) const {
    std::set<fs::path> homes = {source_.folder};
    std::set<fs::path> stems;
    for (const fs::path& file : read_) {
      homes.insert(home_of(file));
      stems.insert(file.stem());
    }
    Paths files = project_.repository.dependencies->host_sources();
    std::ranges::copy(project_.repository.own->host_sources(), std::back_inserter(files));
    std::erase_if(files, [&](const fs::path& file) { return read_.contains(file); });
    sort_by_nearness(files, source_.folder / "op_host");
    std::ranges::stable_partition(files,
                                  [&](const fs::path& file) { return !is_for_another_chip(file, chip_); });
    const auto rest = std::ranges::stable_partition(files, [&](const fs::path& file) {
      const fs::path home = home_of(file);
      return homes.contains(home) || std::ranges::count(project_.siblings, home.filename().string()) > 0;
    });
    related = rest.begin() - files.begin();
    std::stable_partition(rest.begin(), rest.end(), [&](const fs::path& file) {
      return project_.repository.dependencies->holds(file) || stems.contains(file.stem());
    });
    return files;
  }

  // Files elsewhere that register tiling or inference for this operator. Nothing refers to those.
  Paths registering_files() const {
    bool tiles = false;
    bool infers = false;
    for (const fs::path& file : project_.host_files) {
      const Registrations own(file, source_.type);
      tiles |= own.tiles;
      infers |= own.infers;
    }
    std::size_t related = 0;
    Paths files = candidates(related);
    Paths found;
    std::set<fs::path> namesakes;
    for (std::size_t index = 0; index < files.size() && (index < related || (!tiles && found.empty()));
         ++index) {
      const fs::path& file = files[index];
      if ((!has_folder(file, "op_host") && !has_folder(file, "common")) || is_for_another_chip(file, chip_))
        continue;
      const Registrations other(file, source_.type);
      if (other.defines) namesakes.insert(home_of(file));
      if ((other.serves_tiling && !(tiles && other.tiles)) || (other.infers && !infers))
        found.push_back(file);
    }
    // Another operator of the same name has code of its own.
    std::erase_if(found, [&](const fs::path& file) { return namesakes.contains(home_of(file)); });
    return found;
  }

  // What nothing defines stays open, and matters only if it is called.
  void add_definers(const std::set<std::string>& missing) {
    std::vector<SoughtSymbol> sought(missing.begin(), missing.end());
    std::size_t related = 0;
    for (const fs::path& file : candidates(related)) {
      if (sought.empty()) return;
      if (!may_define_any(read_file(file), sought)) continue;
      Compiled compiled;
      try {
        compiled = compile(file);
      } catch (const Error&) {
        // Its text only suggested it, and the repository may build it in some other configuration.
        if (file.native().starts_with((source_.folder / "").native())) throw;
        continue;
      }
      const auto is_defined = [&](const SoughtSymbol& one) {
        return compiled.symbols.defined.contains(one.symbol);
      };
      if (std::erase_if(sought, is_defined) > 0) keep(std::move(compiled));
    }
  }

  Compiler& compiler_;
  const OperatorSource& source_;
  const Project& project_;
  const ChipModel& chip_;
  Paths objects_;
  std::set<fs::path> read_;
  Symbols symbols_;
};

}  // namespace

HostLibrary build_host_library(Compiler& compiler, const OperatorSource& source, const Project& project,
                               const ChipModel& chip, const Unprovided& unprovided) {
  return HostBuilder(compiler, source, project, chip).build(unprovided);
}

}  // namespace opvet::ascendc
