#include "dumps/pair/mapping.h"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>

#include "base/error.h"
#include "base/files.h"

namespace opvet::dumps {
namespace {

constexpr std::string_view kTopLayer = "TopLayer";

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kPyTorchKinds = {
    {{"Cell", "Module"},
     {"Mint", "Torch"},
     {"MintFunctional", "Functional"},
     {"MintDistributed", "Distributed"}}};

void with_yaml(const std::optional<std::string>& file, const std::function<void(const YAML::Node&)>& use) {
  if (!file || file->empty()) return;
  try {
    use(YAML::Load(read_file(*file)));
  } catch (const YAML::Exception& error) {
    throw Error("{}:{}: {}", *file, std::max(error.mark.line, 0) + 1, error.msg);
  }
}

void require(bool holds, const YAML::Node& node, const std::string& expected) {
  if (!holds) throw YAML::Exception(node.Mark(), "expected " + expected);
}

std::vector<std::pair<std::string, std::string>> read_renames(const YAML::Node& node) {
  require(node.IsMap() || node.IsNull(), node, "lines of `target name: bench name`");
  std::vector<std::pair<std::string, std::string>> renames;
  for (const auto& entry : node) {
    require(entry.second.IsScalar(), entry.first, "`target name: bench name`");
    renames.emplace_back(entry.first.as<std::string>(), entry.second.as<std::string>());
  }
  return renames;
}

void pair_positions(const YAML::Node& api, const std::string& key, const std::string& section,
                    std::map<std::string, std::string>& paths) {
  const YAML::Node ours = api["ms_" + key];
  const YAML::Node theirs = api["pt_" + key];
  if (!ours && !theirs) return;
  require(ours && theirs && ours.size() == theirs.size(), api,
          fmt::format("ms_{0} and pt_{0} of one length", key));
  for (std::size_t index = 0; index < ours.size(); ++index) {
    paths[section + ours[index].as<std::string>()] = section + theirs[index].as<std::string>();
  }
}

}  // namespace

Mapping::Mapping(const MappingFiles& files) : given_(files.data || files.cell || files.api || files.layer) {
  with_yaml(files.data, [&](const YAML::Node& root) {
    for (auto& rename : read_renames(root)) rows_.insert(std::move(rename));
  });
  with_yaml(files.cell, [&](const YAML::Node& root) { cells_ = read_renames(root); });
  with_yaml(files.layer, [&](const YAML::Node& root) {
    require(root.IsMap() || root.IsNull(), root, "a module class, with its layers' names under it");
    for (const auto& entry : root) {
      const auto holder = entry.first.as<std::string>();
      layers_[holder == "Cell" ? std::string(kTopLayer) : holder] = read_renames(entry.second);
    }
  });
  with_yaml(files.api, [&](const YAML::Node& root) {
    require(root.IsSequence() || root.IsNull(), root, "a list of entries with ms_api and pt_api");
    for (const YAML::Node& entry : root) {
      require(entry.IsMap() && entry["ms_api"] && entry["pt_api"], entry, "ms_api and pt_api");
      Api& api = apis_[entry["ms_api"].as<std::string>()];
      api.name = entry["pt_api"].as<std::string>();
      pair_positions(entry, "args", "input.", api.paths);
      pair_positions(entry, "outputs", "output.", api.paths);
      pair_positions(entry, "output", "output.", api.paths);
    }
  });
}

std::string Mapping::rename_cell(std::string api) const {
  for (const auto& [from, to] : cells_) {
    if (from == api) return to;
  }
  for (const auto& [from, to] : cells_) {
    if (const std::size_t at = api.find(from); at != std::string::npos) api.replace(at, from.size(), to);
  }
  return api;
}

std::string Mapping::rename_layers(const DumpedCall& call,
                                   const std::map<std::string_view, std::string_view>& classes) const {
  const std::string path = std::string(call.module_path()) + ".";
  std::string renamed;
  for (std::size_t at = 0; at < path.size();) {
    std::string_view holder = kTopLayer;
    if (at > 0) {
      const auto known = classes.find(std::string_view(path).substr(0, at - 1));
      holder = known == classes.end() ? "" : known->second;
    }
    std::string from = path.substr(at, path.find('.', at) - at);
    std::string to = from;
    if (const auto renames = layers_.find(holder); renames != layers_.end()) {
      for (const auto& [name, other] : renames->second) {
        if (name.size() < from.size() || path.compare(at, name.size() + 1, name + ".") != 0) continue;
        from = name;
        to = other.substr(0, other.find('('));
      }
    }
    renamed += to + ".";
    at += from.size() + 1;
  }
  return renamed.append(call.operation());
}

std::string Mapping::rename_operator(const DumpedCall& call, std::string_view holder) const {
  const auto renames = layers_.find(holder);
  if (renames == layers_.end()) return call.api;
  for (const auto& [name, other] : renames->second) {
    if (name == call.api || name == call.operation()) return other.substr(0, other.find('('));
  }
  return call.api;
}

std::vector<std::string> Mapping::rename_calls(const Dump& target) const {
  std::map<std::string_view, std::string_view> classes;
  for (const DumpedCall& call : target.calls) {
    if (!layers_.empty() && call.is_module()) classes[call.module_path()] = call.operation();
  }
  std::vector<std::string> names;
  names.reserve(target.calls.size());
  for (const DumpedCall& call : target.calls) {
    std::string_view kind = call.kind;
    for (const auto& [mindspore, pytorch] : kPyTorchKinds) kind = kind == mindspore ? pytorch : kind;
    std::string api = call.api;
    if (call.is_module()) api = rename_cell(layers_.empty() ? api : rename_layers(call, classes));
    if (!call.is_module() && !layers_.empty()) {
      const auto holder = classes.find(target.module_of(call));
      api = rename_operator(call, holder != classes.end() ? holder->second : kTopLayer);
    }
    const auto listed = apis_.empty() ? apis_.end() : apis_.find(call.kind + "." + call.api);
    names.push_back(listed != apis_.end() ? listed->second.name : fmt::format("{}.{}", kind, api));
  }
  return names;
}

std::string Mapping::rename_leaf(const DumpedCall& call, const Leaf& leaf) const {
  if (apis_.empty() || call.direction != Direction::forward) return leaf.path;
  const auto api = apis_.find(call.kind + "." + call.api);
  if (api == apis_.end()) return leaf.path;
  const auto path = api->second.paths.find(leaf.path);
  if (path != api->second.paths.end()) return path->second;
  // A position that the entry gives to another leaf is not this one's.
  const bool taken = std::any_of(api->second.paths.begin(), api->second.paths.end(),
                                 [&](const auto& entry) { return entry.second == leaf.path; });
  return taken ? "(unmapped)" : leaf.path;
}

const std::string* Mapping::mapped_row(const std::string& row) const {
  const auto found = rows_.find(row);
  return found == rows_.end() ? nullptr : &found->second;
}

}  // namespace opvet::dumps
