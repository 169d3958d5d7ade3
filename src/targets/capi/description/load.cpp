#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>

#include "base/files.h"
#include "base/text.h"
#include "cases/literal/literal.h"
#include "targets/capi/description/function_reader.h"

namespace opvet::capi {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFormat = "1";

std::vector<std::string> descriptions_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".yaml") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

// A name without an extension is a shipped file in `shipped`.
fs::path locate(const std::string& name, const fs::path& beside, const fs::path& shipped) {
  if (fs::path(name).has_extension() || fs::path(name).has_parent_path()) return beside / name;
  const std::vector<std::string> names = descriptions_in(shipped);
  if (std::ranges::count(names, to_lower(name)) > 0) return shipped / (to_lower(name) + ".yaml");
  throw Error("'{}' is neither a .yaml file nor one of {}{}", name, fmt::join(names, ", "),
              suggestion(name, names));
}

// Replaces ${NAME} by that environment variable, and ${HERE} by the description's folder.
std::string expand(std::string text, const fs::path& folder) {
  for (std::size_t open = 0; (open = text.find("${", open)) != std::string::npos;) {
    const std::size_t close = std::min(text.find('}', open), text.size());
    const std::string name = text.substr(open + 2, close - open - 2);
    const char* set = name == "HERE" ? folder.c_str() : std::getenv(name.c_str());
    const std::string value = set == nullptr ? "" : set;
    text.replace(open, close - open + 1, value);
    open += value.size();
  }
  return text;
}

std::int64_t integer(const Node& node, const std::string& text) {
  return at_place(node.place, [&] { return parse_literal(text).as_int64(); });
}

// Empty when there is none.
std::string place_of_to_do(const Node& node) {
  if (node.scalar.find(kToDo) != std::string::npos) return node.place;
  for (const Node& child : node.children) {
    if (std::string place = place_of_to_do(child); !place.empty()) return place;
  }
  return {};
}

TableRule::Meaning read_meaning(const Node& node) {
  if (!node) return {};
  if (node.text() == "keep") return {.keeps_cell = true};
  if (node.text() == "skip") return {.is_skipped = true};
  TableRule::Meaning meaning;
  for (const std::string& cell : split(node.text(), ' ')) {
    const std::vector<std::string> parts = split(cell, '=');
    if (parts.size() != 2)
      throw Error("{}: write COLUMN=VALUE, `keep` or `skip`, not '{}'", node.place, cell);
    meaning.cells.emplace_back(parts[0], parts[1]);
  }
  return meaning;
}

void read_table_rule(const Node& entry, TableRule& rule) {
  for (const Node& column : entry.entries()) {
    if (column.key == "function") {
      rule.function = column.text();
      continue;
    }
    for (const std::string& name : split(column.key, ' ')) {
      auto& meanings = rule.columns[loose_name(name)];
      if (column.form != Node::Form::map) {
        meanings[std::string(kOtherWords)] = read_meaning(column);
        continue;
      }
      for (const Node& words : column.entries()) {
        for (const std::string& word : split(to_lower(words.key), ' ')) meanings[word] = read_meaning(words);
      }
    }
  }
}

class Loader {
 public:
  Description load(const fs::path& file) {
    description_.file = file;
    read(file);
    if (functions_.empty()) throw Error("{}: it has no `functions`", file.string());
    description_.setup = read_setup(setup_, definitions_, description_);
    std::set<std::string> names;
    for (const Node& entry : functions_) {
      if (std::string place = place_of_to_do(entry); !place.empty()) {
        description_.unfinished[entry.key] = std::move(place);
        continue;
      }
      for (Function& function : read_functions(entry, definitions_, description_)) {
        if (!names.insert(function.name).second)
          throw Error("{}: {} is described twice", entry.place, function.name);
        description_.functions.push_back(std::move(function));
      }
    }
    return std::move(description_);
  }

 private:
  void read(const fs::path& file) {
    if (!seen_.insert(fs::weakly_canonical(file)).second) return;
    const Node root = read_document(file);
    const fs::path folder = fs::absolute(file).parent_path();
    if (root["format"].scalar != kFormat) {
      throw Error("{}: this opvet reads descriptions that start with `format: {}`",
                  root["format"] ? root["format"].place : root.place, kFormat);
    }
    root.allow_keys({"format",    "include",    "library",    "build",      "device", "status",
                     "success",   "error_hook", "helpers",    "types",      "enums",  "constants",
                     "aliases",   "precisions", "prototypes", "procedures", "setup",  "common",
                     "fragments", "functions",  "structs",    "tables"});
    for (const Node& name : root["include"].list()) {
      read(at_place(name.place, [&] {
        return locate(name.scalar, file.parent_path(), resource_path("apis") / "shared");
      }));
    }
    read_types(root);
    read_library(root, folder);
    for (const Node& name : root["helpers"].list()) description_.helpers.push_back(folder / name.text());
    for (const Node& entry : root["aliases"].entries())
      description_.aliases[loose_name(entry.key)] = entry.text();
    for (const Node& entry : root["tables"].entries()) {
      for (const std::string& name : split(entry.key, ' '))
        read_table_rule(entry, description_.tables[loose_name(name)]);
    }
    for (const Node& entry : root["precisions"].entries()) definitions_.precisions[entry.key] = entry;
    for (const Node& entry : root["fragments"].entries()) definitions_.fragments[entry.key] = entry;
    for (const Node& entry : root["procedures"].entries()) read_procedure(entry);
    for (const Node& step : root["setup"].list()) setup_.push_back(step);
    for (const Node& entry : root["functions"].entries()) functions_.push_back(entry);
    if (root["common"]) definitions_.common.push_back(root["common"]);
  }

  void read_types(const Node& root) {
    TypeTable& types = definitions_.types;
    for (const Node& entry : root["enums"].entries()) read_enumeration(entry);
    for (const Node& entry : root["constants"].entries())
      description_.constants[entry.key] = integer(entry, entry.text());
    for (const Node& entry : root["types"].entries()) {
      const std::string& text = entry.text();
      types.define(entry.key, at_place(entry.place, [&] { return types.parse_type(text); }));
    }
    for (const Node& entry : root["structs"].entries()) {
      const std::string& text = entry.text();
      types.define(entry.key, {.record = std::make_shared<Record>(
                                   at_place(entry.place, [&] { return types.parse_record(text); }))});
    }
    for (const Node& item : root["prototypes"].list()) {
      const std::string& text = item.text();
      Prototype prototype = at_place(item.place, [&] { return types.parse_prototype(text); });
      description_.prototypes[prototype.symbol] = prototype;
    }
    if (const Node& status = root["status"])
      description_.status = at_place(status.place, [&] { return types.parse_type(status.scalar); });
    if (const Node& success = root["success"]) description_.success = integer(success, success.text());
  }

  void read_enumeration(const Node& entry) {
    auto enumeration = std::make_shared<Enumeration>(Enumeration{.name = entry.key});
    for (const Node& member : entry.entries()) {
      const std::vector<std::string> words = split(member.text(), ' ');
      if (words.empty()) throw Error("{}: '{}' needs a number", member.place, member.key);
      enumeration->members.push_back(
          {member.key, integer(member, words[0]), {words.begin() + 1, words.end()}});
      description_.members[member.key] = enumeration;
    }
    if (enumeration->members.empty()) throw Error("{}: '{}' has no members", entry.place, entry.key);
    enumeration->add_default_words();
    definitions_.types.define(entry.key, {.base = DType::int32, .enumeration = enumeration});
  }

  void read_library(const Node& root, const fs::path& folder) {
    if (root["library"]) description_.libraries.clear();
    for (const Node& item : root["library"].list()) {
      const fs::path file = expand(item.text(), folder);
      // A variable that is not set. To the loader an empty name is the program itself.
      if (file.empty()) continue;
      const bool is_own = file.has_parent_path() || fs::is_regular_file(folder / file);
      description_.libraries.push_back(is_own ? (folder / file).lexically_normal() : file);
    }
    if (const Node& device = root["device"]) {
      const std::map<std::string, Runtime> runtimes = {
          {"host", Runtime::host}, {"cuda", Runtime::cuda}, {"acl", Runtime::acl}};
      const auto found = runtimes.find(to_lower(device.text()));
      if (found == runtimes.end()) throw Error("{}: the device is host, cuda or acl", device.place);
      description_.runtime = found->second;
    }
    for (const Node& hook : root["error_hook"].list()) {
      if (hook.text() != "xerbla_" && hook.text() != "cblas_xerbla")
        throw Error("{}: the hooks that opvet supplies are xerbla_ and cblas_xerbla", hook.place);
      description_.reads_error_hook = true;
    }
    if (root["build"]) read_build(root["build"], folder);
  }

  void read_build(const Node& node, const fs::path& folder) {
    node.allow_keys({"source", "command", "macros"});
    if (!node["source"] || !node["command"])
      throw Error("{}: `build` needs a `source` and a `command`", node.place);
    Build build{.source = folder / node["source"].text()};
    const Node& command = node["command"];
    build.command = split(command.scalar, ' ');
    for (const Node& word : command.children) build.command.push_back(word.text());
    for (std::string& word : build.command) word = expand(word, folder);
    for (const Node& macro : node["macros"].entries()) build.macros[macro.key] = read_formula(macro);
    description_.build = std::move(build);
  }

  void read_procedure(const Node& entry) {
    const Expression heading = at_place(entry.place, [&] { return parse_expression(entry.key); });
    Definitions::Procedure procedure{.steps = entry};
    for (const Expression& parameter : heading.parts) procedure.parameters.push_back(parameter.text);
    definitions_.procedures[heading.text] = std::move(procedure);
  }

  Description description_;
  Definitions definitions_;
  std::vector<Node> setup_;
  std::vector<Node> functions_;
  std::set<fs::path> seen_;
};

}  // namespace

Description load_description(const std::string& name_or_file) {
  return Loader().load(locate(name_or_file, {}, resource_path("apis")));
}

std::vector<std::string> shipped_descriptions() { return descriptions_in(resource_path("apis")); }

}  // namespace opvet::capi
