#include "targets/ascendc/source/catalog.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <map>
#include <mutex>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;

bool holds_operators(const fs::path& folder) {
  std::error_code unreadable;
  return fs::is_directory(folder / "op_host", unreadable) &&
         fs::is_directory(folder / "op_kernel", unreadable);
}

// Where a macro writes the definition, the folder gives the type's name.
void read_unnamed_operator(const fs::path& folder, std::vector<OperatorSource>& found) {
  const std::string name = folder.filename();
  const fs::path kernel = folder / "op_kernel" / (name + ".cpp");
  if (!fs::is_regular_file(kernel) || read_file(kernel).find("__global__") == std::string::npos) return;
  std::string type;
  for (const std::string& word : split(name, '_')) {
    if (!word.empty())
      type += static_cast<char>(std::toupper(static_cast<unsigned char>(word[0]))) + word.substr(1);
  }
  found.push_back({folder, type, name, {}});
}

void read_operators(const fs::path& folder, std::vector<OperatorSource>& found) {
  const std::size_t before = found.size();
  for (const fs::path& file : files_in(folder / "op_host", {".cpp", ".cc"})) {
    const std::string text = read_file(file);
    if (text.find("OP_ADD") == std::string::npos) continue;
    const std::vector<std::string_view> tokens = tokenize(text);
    std::vector<std::string> socs;
    for (const auto& call : calls_of(tokens, "AddConfig")) {
      if (call[0][0].starts_with('"')) socs.emplace_back(unquoted(call[0][0]));
    }
    for (const auto& call : calls_of(tokens, "OP_ADD")) {
      const std::string type(call[0][0]);
      // Authors disagree about where the underscores of "KLDivV2" go.
      const bool named_by_folder = loose_name(folder.filename().string()) == loose_name(type);
      found.push_back({folder, type, named_by_folder ? folder.filename().string() : snake_case(type), socs});
    }
  }
  if (found.size() == before) read_unnamed_operator(folder, found);
}

void search(const fs::path& folder, std::vector<OperatorSource>& found) {
  if (holds_operators(folder)) return read_operators(folder, found);
  std::error_code unreadable;
  std::vector<fs::path> children;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    if (entry.path().filename().string().starts_with('.') || !entry.is_directory(unreadable)) continue;
    if (entry.path().filename() == "third_party" || entry.path().filename() == "template") continue;
    // A link is followed only to an operator, so that no loop is.
    if (!entry.is_symlink() || holds_operators(entry)) children.push_back(entry);
  }
  std::sort(children.begin(), children.end());
  for (const fs::path& child : children) search(child, found);
}

// The operator's folder that a table lies in; empty when there is none.
fs::path folder_around(const Case& c) {
  if (c.source.file.empty()) return {};
  fs::path folder = fs::weakly_canonical(fs::absolute(c.source.file));
  while (folder.has_relative_path() && !holds_operators(folder)) folder = folder.parent_path();
  return folder.has_relative_path() ? folder : fs::path();
}

fs::path existing_folder(const fs::path& folder) {
  if (!fs::is_directory(folder)) throw Error("{} is not a folder", folder.string());
  return fs::canonical(folder);
}

bool has_sources_for(const fs::path& folder, const ChipModel& chip) {
  return fs::exists(folder / "op_kernel" / chip.source_folder) ||
         fs::exists(folder / "op_host" / chip.source_folder) ||
         std::ranges::any_of(files_in(folder / "op_host", {".cpp", ".cc"}), [&](const fs::path& file) {
           return to_lower(read_file(file)).find(to_lower(chip.name)) != std::string::npos;
         });
}

const ChipModel* chip_named_by(const Case& c, const std::vector<const ChipModel*>& declared) {
  std::vector<const ChipModel*> named;
  named.reserve(c.soc_series.size() + 1);
  for (const std::string& series : c.soc_series) named.push_back(find_chip(series));
  named.push_back(sim::chip_of_folder(fs::path(c.source.file).parent_path().filename().string()));
  const auto found = std::find_first_of(named.begin(), named.end(), declared.begin(), declared.end());
  return found == named.end() ? nullptr : *found;
}

}  // namespace

sim::Chip configured_chip(const ChipModel& model, const TargetSettings& settings) {
  if (settings.sim_ub_bytes > std::numeric_limits<std::int32_t>::max()) {
    throw Error("a buffer of {} bytes is more than a core can address", settings.sim_ub_bytes);
  }
  sim::Chip chip = sim::find_part(settings.soc).value_or(sim::default_chip(model.soc));
  if (settings.sim_cores > 0) chip.vector_cores = settings.sim_cores;
  if (settings.sim_ub_bytes > 0) chip.ub_bytes = settings.sim_ub_bytes;
  return chip;
}

std::string snake_case(std::string_view type) {
  const auto upper = [&](std::size_t index) {
    return std::isupper(static_cast<unsigned char>(type[index])) != 0;
  };
  std::string name;
  for (std::size_t index = 0; index < type.size(); ++index) {
    const bool ends_capitals =
        index + 1 < type.size() && std::islower(static_cast<unsigned char>(type[index + 1])) != 0;
    if (index > 0 && upper(index) && type[index - 1] != '_' && (!upper(index - 1) || ends_capitals))
      name += '_';
    name += type[index];
  }
  return to_lower(name);
}

// All workers share what was found, since a large tree takes a second to read.
const std::vector<OperatorSource>& Catalog::under(const fs::path& root) {
  static std::mutex mutex;
  static std::map<fs::path, std::vector<OperatorSource>> by_root;
  const std::lock_guard lock(mutex);
  if (const auto known = by_root.find(root); known != by_root.end()) return known->second;
  std::vector<OperatorSource> found;
  search(root, found);
  if (found.empty()) {
    throw Error("{} has no Ascend C operator: a folder with op_kernel/, and with OP_ADD in op_host/",
                root.string());
  }
  return by_root[root] = std::move(found);
}

std::vector<const OperatorSource*> Catalog::all() const {
  std::vector<const OperatorSource*> sources;
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const std::string& root : settings_.op_dirs) {
    for (const OperatorSource& source : under(existing_folder(root))) {
      if (seen.emplace(source.folder.native(), source.type).second) sources.push_back(&source);
    }
  }
  return sources;
}

const OperatorSource& Catalog::find(const std::string& name, const Case& c) {
  const fs::path near = c.options.op_dir.empty() ? folder_around(c) : existing_folder(c.options.op_dir);
  std::vector<const OperatorSource*> sources = all();
  if (sources.empty() && near.empty()) {
    throw Error("name the folder that holds the sources of {} with {}", name,
                settings_.rules.ttk_flags ? "--op-dir" : "--op");
  }
  if (sources.empty()) {
    for (const OperatorSource& source : under(near)) sources.push_back(&source);
  }

  std::vector<const OperatorSource*> matches;
  std::vector<std::string> names;
  for (const OperatorSource* source : sources) {
    names.push_back(source->name);
    const bool by_folder = source->folder.filename() == name && under(source->folder).size() == 1;
    if (loose_name(source->type) != loose_name(name) && !by_folder) continue;
    if (source->folder == near) return *source;
    matches.push_back(source);
  }
  if (matches.size() == 1) return *matches.front();
  if (matches.empty())
    throw Error("there is no operator '{}' in those sources{}", name, suggestion(name, names));
  throw Error("both {} and {} define {}; name one of them, or add an op_dir column",
              matches[0]->folder.string(), matches[1]->folder.string(), name);
}

bool OperatorSource::is_for_other_chips() const {
  return !socs.empty() &&
         std::ranges::none_of(socs, [](const std::string& soc) { return find_chip(soc) != nullptr; });
}

// In a tree that has operators for the simulator's chips, `--soc` only chooses among them.
bool Catalog::may_change_chip(const OperatorSource& source) const {
  return settings_.op_dirs.empty() || std::ranges::any_of(settings_.op_dirs, [&](const std::string& root) {
           const std::vector<OperatorSource>& tree = under(existing_folder(root));
           return std::ranges::count(tree, source.folder, &OperatorSource::folder) > 0 &&
                  std::ranges::all_of(tree, &OperatorSource::is_for_other_chips);
         });
}

const ChipModel& Catalog::chip_for(const OperatorSource& source, const Case& c) const {
  std::vector<const ChipModel*> declared;
  for (const std::string& soc : source.socs) {
    if (const ChipModel* model = find_chip(soc)) declared.push_back(model);
  }
  // Chips that are not named by literals are checked once the definition has been compiled.
  if (source.socs.empty()) declared = {find_chip("910b"), find_chip("950")};
  if (!settings_.soc.empty()) {
    const ChipModel* asked = find_chip(settings_.soc);
    if (asked == nullptr) throw Error("the simulator has Ascend910B and Ascend950, not '{}'", settings_.soc);
    if (std::find(declared.begin(), declared.end(), asked) != declared.end()) return *asked;
    if (!declared.empty())
      throw Skip("{} is for {}, not {}", source.type, fmt::join(source.socs, ", "), asked->name);
    if (may_change_chip(source)) return *asked;
  }
  if (declared.empty()) {
    throw Skip(
        "{} is for {}, and the simulator has Ascend910B and Ascend950. To try it on one of those, give --soc "
        "Ascend910B{}",
        source.type, fmt::join(source.socs, ", "),
        may_change_chip(source) ? "" : ", and its own folder as --op");
  }
  if (const ChipModel* named = chip_named_by(c, declared)) return *named;
  if (source.socs.empty() && !has_sources_for(source.folder, *declared.back())) return *declared.front();
  return **std::max_element(
      declared.begin(), declared.end(),
      [](const ChipModel* left, const ChipModel* right) { return left->architecture < right->architecture; });
}

}  // namespace opvet::ascendc
