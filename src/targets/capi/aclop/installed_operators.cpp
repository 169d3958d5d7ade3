#include "targets/capi/aclop/installed_operators.h"

#include <fnmatch.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "targets/capi/aclnn/packages.h"

namespace opvet::aclop {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// "ascend910b" for aic-ascend910b-ops-info-nn.json.
std::string chip_of(const fs::path& file) { return split(file.filename().string(), '-').at(1); }

// Those for the named chip first, then the newest chip's; a legacy file after its namesakes.
std::vector<fs::path> definition_files(const fs::path& package, const std::string& soc) {
  std::vector<fs::path> files;
  std::error_code absent;
  for (const fs::path& file :
       fs::recursive_directory_iterator(package / "op_impl/ai_core/tbe/config", absent)) {
    if (fnmatch("aic-?*-ops-info*.json", file.filename().c_str(), 0) == 0) files.push_back(file);
  }
  std::ranges::sort(files, std::greater(), [&](const fs::path& file) {
    return std::tuple(to_lower(soc).starts_with(chip_of(file)), chip_of(file),
                      !file.stem().native().ends_with("legacy"), file);
  });
  return files;
}

std::string text_at(const json& entry, const std::string& section, const char* key) {
  return entry.contains(section) ? entry[section].value(key, "") : "";
}

// "listListInt" is "list of list of int".
std::string attribute_kind(const std::string& written) {
  std::string kind;
  std::string rest = loose_name(written);
  for (; rest.starts_with("list"); rest.erase(0, 4)) kind += "list of ";
  return kind + (rest == "str" ? "string" : rest);
}

// Adds each one's dtypes, in the order of the columns, to `dtypes`.
std::vector<ascendc::Parameter> read_parameters(const json& entry, std::string_view side,
                                                std::vector<std::vector<std::string>>& dtypes) {
  std::vector<ascendc::Parameter> parameters;
  for (std::string key; entry.contains(key = fmt::format("{}{}", side, parameters.size()));) {
    ascendc::Parameter& parameter = parameters.emplace_back();
    parameter.name = text_at(entry, key, "name");
    parameter.optional = text_at(entry, key, "paramType") == "optional";
    parameter.is_list = text_at(entry, key, "paramType") == "dynamic";
    const std::string values = text_at(entry, key, "valueDepend");
    parameter.value_needed = values == "required" || values == "optional";
    parameter.shape_from_data = text_at(entry, key, "outputShapeDependOnCompute") == "true";
    dtypes.push_back(split(text_at(entry, key, "dtype"), ','));
  }
  return parameters;
}

// They only give a dtype to a constant that the row leaves to an attribute, so int64 serves where none is
// known.
std::vector<ascendc::Column> columns_of(const std::vector<std::vector<std::string>>& dtypes) {
  std::size_t count = 1;
  for (const auto& listed : dtypes) count = std::max(count, listed.size());
  std::vector<ascendc::Column> columns(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const auto& listed : dtypes)
      columns[i].push_back(find_dtype(i < listed.size() ? listed[i] : "").value_or(DType::int64));
  }
  return columns;
}

ascendc::Definition definition_of(const std::string& type, const json& entry) {
  ascendc::Definition definition;
  definition.type = type;
  std::vector<std::vector<std::string>> dtypes;
  definition.inputs = read_parameters(entry, "input", dtypes);
  definition.outputs = read_parameters(entry, "output", dtypes);
  definition.columns = columns_of(dtypes);
  for (const std::string& name : split(text_at(entry, "attr", "list"), ',')) {
    definition.attributes.push_back(
        {.name = name, .kind = attribute_kind(text_at(entry, "attr_" + name, "type"))});
  }
  return definition;
}

// Several types may share one kernel's name, so a type of that name goes first.
std::optional<std::string> type_named(const json& operators, const std::string& name) {
  std::optional<std::string> by_kernel;
  for (auto entry = operators.begin(); entry != operators.end(); ++entry) {
    if (loose_name(entry.key()) == loose_name(name)) return entry.key();
    if (!by_kernel && text_at(*entry, "opInterface", "value") == name) by_kernel = entry.key();
  }
  return by_kernel;
}

}  // namespace

InstalledOperators::InstalledOperators(const std::string& soc) {
  std::vector<fs::path> packages = aclnn::custom_packages();
  if (const fs::path root = aclnn::variable("ASCEND_OPP_PATH"); !root.empty())
    packages.push_back(root / "built-in");
  for (const fs::path& package : packages)
    std::ranges::copy(definition_files(package, soc), std::back_inserter(files_));
}

const json& InstalledOperators::content(const fs::path& file) {
  if (!contents_.contains(file)) contents_.emplace(file, json::parse(read_file(file)));
  return contents_.at(file);
}

const InstalledOperator* InstalledOperators::find(const std::string& name) {
  if (files_.empty()) {
    throw DeviceUnavailable(
        "no installed operator was found: source CANN's set_env.sh, or run on the simulator");
  }
  for (auto file = files_.begin(); file != files_.end() && !found_.contains(name); ++file) {
    try {
      const json& operators = content(*file);
      if (const auto type = type_named(operators, name))
        found_[name] = {definition_of(*type, operators[*type]), *file};
    } catch (const json::exception& damage) {
      throw Error("{} is damaged: {}", file->string(), damage.what());
    }
  }
  return found_.contains(name) ? &found_.at(name) : nullptr;
}

}  // namespace opvet::aclop
