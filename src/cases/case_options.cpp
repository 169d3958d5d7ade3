#include "cases/case_options.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"

namespace opvet {
namespace {

constexpr auto kTextOptions = std::to_array<std::pair<std::string_view, std::string CaseOptions::*>>({
    {"api", &CaseOptions::api},
    {"op_dir", &CaseOptions::op_dir},
    {"probe", &CaseOptions::probe},
    {"task", &CaseOptions::task},
    {"api_type", &CaseOptions::api_type},
    {"aclnn_api_type", &CaseOptions::aclnn_api_type},
});

HostOnly host_only_from(const Value& stated) {
  if (stated.is_number()) return stated.as_number() != 0 ? HostOnly::all : HostOnly::no;
  const std::string word = to_lower(stated.as_text());
  if (word == "inference") return HostOnly::inference;
  if (word == "tiling") return HostOnly::tiling;
  throw Error("host_only is True, False, inference or tiling, not '{}'", stated.as_text());
}

}  // namespace

const Value& CaseOptions::cell(std::string_view column) const {
  const auto is_it = [&](const auto& entry) { return entry.first == column; };
  return this->*kEvaluatedColumns
                    .at(std::ranges::find_if(kEvaluatedColumns, is_it) - kEvaluatedColumns.begin())
                    .second;
}

Value CaseOptions::stored() const {
  std::map<std::string_view, Value> sorted = {{"non_params", non_params}, {"describe", describe}};
  for (const auto& [key, member] : kEvaluatedColumns) sorted[key] = this->*member;
  for (const auto& [key, member] : kTextOptions) {
    if (!(this->*member).empty()) sorted[key] = Value::text(this->*member);
  }
  if (format != CaseFormat::table)
    sorted["format"] = Value::text(format == CaseFormat::atk ? "atk" : "whitebox");
  if (foreign_table) sorted["foreign_table"] = Value::boolean(true);
  if (host_only == HostOnly::all) sorted["host_only"] = Value::boolean(true);
  if (host_only == HostOnly::inference) sorted["host_only"] = Value::text("inference");
  if (host_only == HostOnly::tiling) sorted["host_only"] = Value::text("tiling");
  Value dict = Value::dict();
  for (const auto& [key, value] : sorted) {
    if (!value.is_none()) dict.set(key, value);
  }
  return dict;
}

void CaseOptions::set(std::string_view key, const Value& value) {
  if (value.is_none()) return;
  for (const auto& [name, member] : kEvaluatedColumns) {
    if (name == key) this->*member = value;
  }
  for (const auto& [name, member] : kTextOptions) {
    if (name == key) this->*member = value.as_text();
  }
  if (key == "non_params") non_params = value;
  if (key == "describe") describe = value;
  if (key == "format") format = value.as_text() == "atk" ? CaseFormat::atk : CaseFormat::whitebox;
  if (key == "foreign_table") foreign_table = true;
  if (key == "host_only") host_only = host_only_from(value);
}

}  // namespace opvet
