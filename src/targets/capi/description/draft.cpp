#include "targets/capi/description/draft.h"

#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/spelling.h"
#include "base/text.h"
#include "targets/capi/description/description.h"
#include "targets/capi/description/routines.h"

namespace opvet::capi {
namespace {

using nlohmann::json;

constexpr std::size_t kLineWidth = 110;
// The size of the operands of a function that takes one number at a time.
constexpr std::string_view kCalls = "calls";

// The word that most routines give; empty when none gives one.
template <class Word>
std::string commonest(const std::vector<Routine>& routines, const Word& word_of) {
  std::map<std::string, int> counts;
  for (const Routine& routine : routines) ++counts[word_of(routine)];
  counts[""] = 0;
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

class Drafter {
 public:
  explicit Drafter(const json& facts)
      : enums_(facts.at("enums")), constants_(facts.at("constants")), routines_(read_routines(facts)) {
    status_ = commonest(routines_, [&](const Routine& routine) {
      return enums_.contains(routine.returns.base) ? routine.returns.base : "";
    });
    find_handle();
  }

  std::string text(const std::filesystem::path& header, const std::string& library,
                   const std::vector<std::string>& globs) {
    std::string prototypes;
    std::string functions;
    std::string left_out;
    for (const Routine& routine : routines_) {
      const auto matches = [&](const std::string& glob) {
        return fnmatch(glob.c_str(), routine.name.c_str(), 0) == 0;
      };
      const bool chosen = globs.empty() || std::ranges::any_of(globs, matches);
      if (!routine.is_callable()) {
        if (chosen)
          left_out +=
              fmt::format("# Left out, for `...` or a type that cannot go by value: {}\n", routine.name);
      } else if (routine.is_housekeeping() && (chosen || in_setup_.contains(routine.symbol()))) {
        prototypes += prototype(routine, "  - ");
      } else if (chosen) {
        functions += function(routine);
      }
    }
    if (functions.empty()) {
      throw Error("{} declares no function {}that takes arrays or returns a number{}", header.string(),
                  globs.empty() ? "" : "that matches -k and ",
                  left_out.empty() ? "" : ", and that opvet can call");
    }
    std::string head = fmt::format(
        "# Drafted from {}. A function runs once each {} in it is filled in; check the guesses too.\n"
        "format: 1\nlibrary: {}  # A guess; --library replaces it.\ndevice: host  # Or cuda, or acl.\n",
        json(header.filename().string()).dump(), kToDo, json(library).dump());
    return head + status_lines() + section("enums", enumerations()) + section("constants", constants()) +
           section("structs", structs()) + section("prototypes", prototypes) + section("setup", setup_) +
           section("functions", functions) + left_out;
  }

 private:
  static std::string section(const char* key, const std::string& body) {
    return body.empty() ? "" : fmt::format("\n{}:\n{}", key, body);
  }

  // The handle is what most routines take first, if some routine makes one from nothing.
  void find_handle() {
    const std::string type = commonest(routines_, [](const Routine& routine) {
      return routine.parameters.empty() ? "" : routine.parameters[0].opaque;
    });
    const auto find = [&](std::size_t count, int pointers, std::initializer_list<const char*> words) {
      return std::ranges::find_if(routines_, [&](const Routine& routine) {
        return routine.parameters.size() == count && routine.parameters[0].opaque == type &&
               routine.parameters[0].pointers == pointers && mentions(routine.name, words);
      });
    };
    const auto create = find(1, 2, {"create", "init", "new", "open"});
    if (type.empty() || create == routines_.end()) return;
    const auto add = [&](const auto& routine, const char* before, const char* arguments) {
      if (routine == routines_.end()) return;
      setup_ += fmt::format("  - {}{}({})\n", before, routine->symbol(), arguments);
      in_setup_.insert(routine->symbol());
    };
    add(create, "", "&handle");
    add(find(1, 1, {"destroy", "free", "release", "close"}), "defer ", "handle");
    add(find(2, 1, {"setstream", "set_stream"}), "", "handle, stream");
    for (Routine& routine : routines_) {
      if (!routine.parameters.empty() && routine.parameters[0].opaque == type)
        routine.parameters[0].name = "handle";
    }
  }

  std::string prototype(const Routine& routine, const std::string& lead) {
    std::string text = lead + routine.returns.text() + "(";
    used_types_.insert(routine.returns.base);
    for (const Declared& parameter : routine.parameters) {
      used_types_.insert(parameter.base);
      std::vector<std::string> fields;
      for (const Declared& field : parameter.fields) {
        used_types_.insert(field.base);
        fields.push_back(field.text());
      }
      if (!fields.empty()) used_structs_[parameter.base] = fmt::format("{}", fmt::join(fields, "; "));
      const std::string next = parameter.text();
      if (text.back() != '(')
        text += text.size() - (text.rfind('\n') + 1) + next.size() + 3 > kLineWidth ? ",\n      " : ", ";
      text += next;
    }
    return text + ")\n";
  }

  static std::string operand(const Routine& routine, const Declared& parameter) {
    const std::string ld = routine.companion("ld", parameter.name);
    std::string inc = routine.companion("inc", parameter.name);
    // In a batch, a stride is the distance between items.
    if (inc.empty() && routine.companion("batch", "count").empty())
      inc = routine.companion("stride", parameter.name);
    if (inc.empty() && std::ranges::count_if(routine.parameters, &Declared::points_to_numbers) == 1)
      inc = routine.companion("stride", "");
    std::string rule = !ld.empty()                 ? fmt::format("matrix({0}, {0}, ld={1}", kToDo, ld)
                       : parameter.pointers > 1    ? fmt::format("vector({}", kToDo)
                       : parameter.name == kResult ? "number("
                                                   : fmt::format("vector({}", kToDo);
    const auto add = [&](const char* keyword, std::string_view value) {
      rule += fmt::format("{}{}={}", rule.back() == '(' ? "" : ", ", keyword, value);
    };
    if (ld.empty() && !inc.empty()) add("inc", inc);
    if (!ld.empty() && routine.companion("order", "").empty()) add("order", kToDo);
    if (parameter.pointers > 1) add("batch", kToDo);
    if (parameter.base == "void") add("dtype", kToDo);
    return fmt::format("      {}: {}{})\n", parameter.name,
                       parameter.constant          ? ""
                       : parameter.name == kResult ? "out "
                                                   : "inout ",
                       rule);
  }

  // The elements of a struct's array, or the struct itself where it is a row of numbers.
  static std::string struct_operand(const Declared& parameter, std::string_view count) {
    const std::string& element = (parameter.is_row() ? &parameter.fields.front() : parameter.data())->base;
    const std::string_view dtype = element == "void" ? kToDo : name(*TypeTable().parse_type(element).base);
    return fmt::format("      {}: {}tensor({}{}, dtype='{}')\n", parameter.name,
                       parameter.constant ? ""
                       : count == kToDo   ? "inout "
                                          : "out ",
                       count, parameter.is_row() ? fmt::format(", {}", parameter.fields.size()) : "", dtype);
  }

  static std::string struct_argument(const Declared& parameter) {
    std::vector<std::string> fields;
    fields.reserve(parameter.fields.size());
    for (const Declared& field : parameter.fields) {
      fields.push_back(&field == parameter.data() ? parameter.name
                       : field.pointers > 0       ? "null"
                                                  : fmt::format("{}_{}", kToDo, field.name));
    }
    return fmt::format("{}=({}{})", parameter.name, fmt::join(fields, ", "), fields.size() == 1 ? "," : "");
  }

  struct Sections {
    std::string parameters;
    std::string operands;
    std::vector<std::string> structs;
    std::vector<std::string> descriptors;
  };

  void add_parameter(const Routine& routine, const Declared& parameter, Sections& sections) const {
    if (parameter.name == "stream" || (parameter.name == "handle" && !setup_.empty())) return;
    const bool is_elementwise = routine.is_elementwise();
    if (!parameter.fields.empty()) {
      if (!parameter.is_row()) sections.structs.push_back(struct_argument(parameter));
      if (parameter.is_row() || parameter.data() != nullptr)
        sections.operands += struct_operand(parameter, is_elementwise ? kCalls : kToDo);
    } else if (!parameter.opaque.empty()) {
      sections.descriptors.push_back(parameter.name);
    } else if (is_elementwise && (parameter.is_real() || parameter.pointers > 0)) {
      sections.operands += fmt::format("      {}: {}vector({})\n", parameter.name,
                                       parameter.pointers > 0 ? "out " : "", kCalls);
    } else if (parameter.pointers > 0 && (parameter.name == "alpha" || parameter.name == "beta")) {
      sections.parameters += fmt::format("      {}: scalar{}\n", parameter.name,
                                         parameter.base == "void" ? fmt::format("(dtype={})", kToDo) : "");
    } else if (parameter.pointers > 0) {
      sections.operands += operand(routine, parameter);
    }
  }

  std::string function(const Routine& routine) {
    Sections sections;
    if (routine.is_elementwise()) sections.parameters = fmt::format("      {}: size(1000)\n", kCalls);
    for (const Declared& parameter : routine.parameters) add_parameter(routine, parameter, sections);
    if (routine.returns.base != "void" && routine.returns.base != status_ && routine.returns.pointers == 0) {
      sections.operands += fmt::format(
          "      {}: out {}{}\n", kResult,
          routine.is_elementwise() ? fmt::format("vector({})", kCalls) : "number()",
          routine.returns.base == "int" ? "  # If it is a status, set `status: int` instead." : "");
    }
    std::string text = fmt::format("  {}:\n{}", routine.name, prototype(routine, "    signature: "));
    if (!sections.parameters.empty()) text += "    parameters:\n" + sections.parameters;
    if (!sections.operands.empty()) text += "    operands:\n" + sections.operands;
    if (!sections.descriptors.empty() || !sections.structs.empty()) {
      text += "    steps:\n";
      for (const std::string& descriptor : sections.descriptors)
        text += fmt::format("      - {}  # Make {}.\n", kToDo, descriptor);
      text += fmt::format("      - call({})\n", fmt::join(sections.structs, ", "));
    }
    return text + fmt::format("    reference: {}\n", kToDo);
  }

  std::string structs() const {
    std::string text;
    for (const auto& [type, fields] : used_structs_) text += fmt::format("  {}: {}\n", type, fields);
    return text;
  }

  std::string status_lines() const {
    if (status_.empty()) return {};
    for (const json& member : enums_.at(status_)) {
      const std::string name = to_lower(member.at(0).get<std::string>());
      if (member.at(1) != 0 && (name.ends_with("success") || name.ends_with("_ok")))
        return fmt::format("status: {}\nsuccess: {}\n", status_, member.at(1).dump());
    }
    return fmt::format("status: {}\n", status_);
  }

  std::string enumerations() const {
    std::string text;
    for (const auto& [name, members] : enums_.items()) {
      if (!used_types_.contains(name) && name != status_) continue;
      text += fmt::format("  {}:\n", name);
      for (const json& member : members)
        text += fmt::format("    {}: {}\n", member.at(0).get<std::string>(), member.at(1).dump());
    }
    return text;
  }

  std::string constants() const {
    std::string text;
    for (const json& constant : constants_)
      text += fmt::format("  {}: {}\n", constant.at(0).get<std::string>(), constant.at(1).dump());
    return text;
  }

  const json& enums_;
  const json& constants_;
  std::vector<Routine> routines_;
  std::string status_;
  std::string setup_;
  std::set<std::string> in_setup_;
  std::set<std::string> used_types_;
  std::map<std::string, std::string> used_structs_;  // Their fields, as text.
};

}  // namespace

std::string draft_description(const std::filesystem::path& header, const std::string& library,
                              const json& facts, const std::vector<std::string>& globs) {
  return Drafter(facts).text(header, library, globs);
}

}  // namespace opvet::capi
