#include "targets/capi/description/routines.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/spelling.h"
#include "base/text.h"
#include "targets/capi/description/description.h"

namespace opvet::capi {
namespace {

using nlohmann::json;

Routine read_routine(const json& facts, const json& types) {
  Routine routine{facts.at("name"),
                  Declared(facts.at("symbol"), types.at(facts.at("returns").get<std::size_t>())),
                  facts.at("variadic")};
  // An expression or a reference could not use these as names.
  static const std::set<std::string> reserved = {"and", "from",   "in", "is",   "lambda",
                                                 "not", "status", "or", "null", "defer"};
  const bool returns_number = routine.returns.is_real() || routine.returns.base == "int";
  for (const json& parameter : facts.at("parameters")) {
    std::string written = parameter.at(0);
    // The C library's own headers write __x.
    written.erase(0, written.find_first_not_of('_'));
    if (written.empty()) written = fmt::format("argument{}", routine.parameters.size() + 1);
    if (reserved.contains(written) || (written == kResult && returns_number)) written += "_";
    routine.parameters.emplace_back(written, types.at(parameter.at(1).get<std::size_t>()));
  }
  return routine;
}

// Those that the library makes are handles, even where the header shows their fields.
std::set<std::string> made_structs(const std::vector<Routine>& routines) {
  std::set<std::string> made;
  for (const Routine& routine : routines) {
    if (routine.returns.pointers > 0) made.insert(routine.returns.opaque);
    for (const Declared& parameter : routine.parameters) {
      if (parameter.pointers > 1) made.insert(parameter.opaque);
    }
  }
  return made;
}

}  // namespace

Declared::Declared(std::string own_name, const json& facts)
    : name(std::move(own_name)),
      base(facts.at("name")),
      opaque(facts.at("opaque")),
      pointers(facts.at("pointers")),
      constant(facts.at("constant")),
      length(facts.value("length", 0)) {}

std::string Declared::text() const {
  return fmt::format("{}{}{} {}{}", constant ? "const " : "", base, std::string(pointers, '*'), name,
                     length > 0 ? fmt::format("[{}]", length) : "");
}

const Declared* Declared::data() const {
  const auto found = std::ranges::find_if(fields, &Declared::points_to_numbers);
  return found == fields.end() ? nullptr : &*found;
}

bool Declared::is_row() const {
  return !fields.empty() && pointers == 1 && std::ranges::all_of(fields, [&](const Declared& field) {
    return field.is_real() && field.base == fields[0].base && field.pointers + field.length == 0;
  });
}

bool Routine::is_callable() const {
  const auto is_beyond_us = [](const Declared& one) {
    return !one.opaque.empty() && one.pointers == 0 && one.fields.empty();
  };
  return !variadic && !is_beyond_us(returns) && std::ranges::none_of(parameters, is_beyond_us);
}

bool Routine::is_housekeeping() const {
  const auto makes = [](const Declared& one) { return !one.opaque.empty() && one.pointers > 1; };
  const auto has_numbers = [](const Declared& one) {
    return (one.points_to_numbers() || one.data() != nullptr || one.is_row()) &&
           !mentions(one.name, {"stream", "handle"});
  };
  return !returns.opaque.empty() || std::ranges::any_of(parameters, makes) ||
         mentions(name,
                  {"create", "destroy", "buffersize", "buffer_size", "workspacesize", "workspace_size"}) ||
         (!returns.is_real() && !returns.base.starts_with("complex") &&
          std::ranges::none_of(parameters, has_numbers));
}

bool Routine::is_elementwise() const {
  const auto has = [&](const auto& test) { return std::ranges::any_of(parameters, test); };
  const bool may_have_size = has([](const Declared& one) { return one.pointers == 0 && !one.is_real(); });
  return has([](const Declared& one) { return one.pointers == 0 && one.is_real(); }) &&
         !has([&](const Declared& one) {
           return one.constant || (one.opaque.empty() ? one.pointers > 0 && may_have_size : !one.is_row());
         });
}

std::string Routine::companion(const std::string& prefix, const std::string& operand) const {
  for (const std::string& wanted : {prefix + operand, prefix + operand.substr(0, 1), operand + prefix}) {
    for (const Declared& parameter : parameters) {
      if (loose_name(parameter.name) == loose_name(wanted)) return parameter.name;
    }
  }
  return {};
}

std::vector<Routine> read_routines(const json& facts) {
  std::vector<Routine> routines;
  for (const json& function : facts.at("functions"))
    routines.push_back(read_routine(function, facts.at("types")));
  const std::set<std::string> made = made_structs(routines);
  const json& structs = facts.at("structs");
  for (Routine& routine : routines) {
    for (Declared& parameter : routine.parameters) {
      if (!structs.contains(parameter.opaque) || (parameter.pointers > 0 && made.contains(parameter.opaque)))
        continue;
      parameter.base = parameter.opaque;
      for (const json& field : structs.at(parameter.opaque))
        parameter.fields.emplace_back(field.at("field"), field);
    }
  }
  return routines;
}

}  // namespace opvet::capi
