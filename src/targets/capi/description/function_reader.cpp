#include "targets/capi/description/function_reader.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace opvet::capi {
namespace {

using Substitutions = std::map<std::string, std::string>;

constexpr int kLongestChain = 16;
constexpr std::size_t kMaxSteps = 1000;
// A contract that starts so drops what `common` and the fragments have granted.
constexpr std::string_view kOnly = "only ";
// Unequal, so that a case that states no sizes still shows two of them being mixed up.
constexpr std::array<int, 5> kDefaultSizes = {13, 11, 7, 5, 3};

std::string substitute(std::string text, const Substitutions& values) {
  if (text.find('<') == std::string::npos) return text;
  for (const auto& [name, value] : values) {
    const std::string mark = "<" + name + ">";
    for (std::size_t at = 0; (at = text.find(mark, at)) != std::string::npos; at += value.size()) {
      text.replace(at, mark.size(), value);
    }
  }
  return text;
}

Node substitute(Node node, const Substitutions& values) {
  node.scalar = substitute(std::move(node.scalar), values);
  for (Node& child : node.children) child = substitute(std::move(child), values);
  return node;
}

void rename(Expression& expression, const std::map<std::string, Expression>& arguments) {
  for (Expression& part : expression.parts) rename(part, arguments);
  if (expression.kind != Expression::Kind::name && expression.kind != Expression::Kind::address) return;
  const std::string stem = expression.text.substr(0, expression.text.find('.'));
  const auto found = arguments.find(stem);
  if (found == arguments.end()) return;
  if (found->second.kind == Expression::Kind::name) {
    expression.text.replace(0, stem.size(), found->second.text);
  } else {
    std::string keyword = expression.keyword;
    expression = found->second;
    expression.keyword = std::move(keyword);
  }
}

// Replaces the item of the same name, so that a function can override part of a fragment.
template <class Item>
void put(std::vector<Item>& items, Item item) {
  const auto found = std::ranges::find(items, item.name, &Item::name);
  (found == items.end() ? items.emplace_back() : *found) = std::move(item);
}

class FunctionReader {
 public:
  FunctionReader(const Definitions& definitions, const Description& description, Substitutions values)
      : definitions_(definitions), description_(description), values_(std::move(values)) {
    function_.variables = description.setup.variables;
    function_.variables.insert("stream");
  }

  Function read(const Node& entry) {
    function_.name = substitute(entry.key, values_);
    function_.place = entry.place;
    for (const auto& [name, value] : values_) {
      function_.parameters.push_back(
          {name, Parameter::Kind::fixed, {{.value = Value::text(value)}, value, entry.place}});
    }
    for (const Node& common : definitions_.common) apply(common, 0);
    apply(entry, 0);
    if (!signature_) throw Error("{}: {} has no `signature`", entry.place, function_.name);
    function_.prototype =
        at_place(signature_.place, [&] { return definitions_.types.parse_prototype(signature_.text()); });
    if (function_.prototype.symbol.empty()) function_.prototype.symbol = function_.name;
    if (steps_.empty())
      steps_.push_back({.form = Node::Form::text, .place = signature_.place, .scalar = "call()"});
    add_steps(before_);
    add_steps(steps_);
    add_implied_parameters();
    check_function(function_, description_);
    return std::move(function_);
  }

  Function read_setup(const std::vector<Node>& steps) {
    add_steps(steps);
    return std::move(function_);
  }

 private:
  void apply(const Node& written, int depth) {
    written.allow_keys({"for", "like", "signature", "parameters", "let", "operands", "requires", "before",
                        "steps", "reference", "residual", "terms", "contract", "intermediates", "accumulator",
                        "alignment", "values", "groups", "computes"});
    const Node node = substitute(written, values_);
    for (const Node& name : node["like"].list()) {
      const auto found = definitions_.fragments.find(name.text());
      if (found == definitions_.fragments.end()) {
        throw Error("{}: no fragment is called '{}'{}", name.place, name.text(),
                    suggestion(name.text(), keys_of(definitions_.fragments)));
      }
      if (depth > kLongestChain) throw Error("{}: '{}' is like itself", name.place, name.text());
      apply(found->second, depth + 1);
    }
    for (const Node& entry : node["let"].entries())
      put(function_.parameters, {entry.key, Parameter::Kind::fixed, read_formula(entry)});
    for (const Node& entry : node["parameters"].entries()) put(function_.parameters, read_parameter(entry));
    for (const Node& entry : node["operands"].entries()) put(function_.operands, read_operand(entry));
    for (const Node& entry : node["values"].entries()) read_values(entry);
    for (const Node& item : node["requires"].list()) function_.requirements.push_back(read_formula(item));
    for (const Node& item : node["before"].list()) before_.push_back(item);
    for (const Node& item : node["contract"].list()) {
      const bool replaces = item.text().starts_with(kOnly);
      if (replaces) function_.contract = {};
      const std::string words = item.text().substr(replaces ? kOnly.size() : 0);
      function_.contract.merge(at_place(item.place, [&] { return parse_contract(words); }));
    }
    if (node["signature"]) signature_ = node["signature"];
    if (node["steps"]) steps_ = node["steps"].list();
    if (node["reference"] || node["residual"]) {
      function_.reference = {.text = node["reference"].scalar, .place = node["reference"].place};
      function_.residual = {.place = node["residual"].place};
      for (const Node& equation : node["residual"].list())
        function_.residual.text += (function_.residual.text.empty() ? "" : ", ") + equation.text();
    }
    if (node["terms"]) function_.terms = read_formula(node["terms"]);
    if (node["intermediates"]) function_.intermediates = read_formula(node["intermediates"]);
    if (node["accumulator"]) function_.accumulator = read_formula(node["accumulator"]);
    if (node["alignment"]) function_.alignment = read_formula(node["alignment"]);
    if (node["groups"]) function_.groups = read_formula(node["groups"]);
    if (const Node& computes = node["computes"]) {
      if (computes.text() != "nothing") throw Error("{}: `computes` can only be `nothing`", computes.place);
      function_.computes_nothing = true;
    }
  }

  void read_values(const Node& entry) {
    const auto operand = std::ranges::find(function_.operands, entry.key, &OperandRule::name);
    if (operand == function_.operands.end() || operand->role == Role::output)
      throw Error("{}: '{}' is not an operand that the call reads", entry.place, entry.key);
    operand->values = {.text = entry.text(), .place = entry.place};
  }

  Parameter read_parameter(const Node& entry) const {
    Parameter parameter{entry.key, Parameter::Kind::computed, read_formula(entry)};
    Expression& rule = parameter.rule.expression;
    const CType* type = definitions_.types.find(rule.text);
    if (type != nullptr && type->enumeration) {
      parameter.kind = Parameter::Kind::choice;
      parameter.enumeration = type->enumeration;
    } else if (rule.text == "size") {
      parameter.kind = Parameter::Kind::size;
    } else if (rule.text == "scalar") {
      parameter.kind = Parameter::Kind::scalar;
    } else if (rule.text == "choice") {
      parameter.kind = Parameter::Kind::choice;
    }
    return parameter;
  }

  static OperandRule read_operand(Node entry) {
    OperandRule operand{.name = entry.key, .is_scratch = entry.text().starts_with("ignored ")};
    operand.may_be_destroyed = operand.is_scratch || entry.text().starts_with("destroyed ");
    if (operand.may_be_destroyed) entry.scalar.erase(0, entry.scalar.find(' '));
    for (const auto& [word, role] : {std::pair("in ", Role::input), std::pair("out ", Role::output),
                                     std::pair("inout ", Role::in_out)}) {
      if (!entry.text().starts_with(word)) continue;
      operand.role = role;
      entry.scalar.erase(0, entry.scalar.find(' '));
    }
    operand.rule = read_formula(entry);
    return operand;
  }

  void add_steps(const std::vector<Node>& steps, const Statement& caller = {},
                 const std::map<std::string, Expression>& arguments = {}, int depth = 0) {
    for (const Node& node : steps) {
      const std::string text = substitute(node.text(), values_);
      Statement step = at_place(node.place, [&] { return parse_statement(text); });
      step.place = node.place;
      step.deferred = step.deferred || caller.deferred;
      rename(step.call, arguments);
      for (Expression& condition : step.conditions) rename(condition, arguments);
      step.conditions.insert(step.conditions.begin(), caller.conditions.begin(), caller.conditions.end());
      if (arguments.contains(step.target)) step.target = arguments.at(step.target).text;
      const auto procedure = definitions_.procedures.find(step.call.text);
      if (procedure == definitions_.procedures.end()) {
        at_place(node.place, [&] { add_step(std::move(step)); });
        continue;
      }
      const std::vector<std::string>& names = procedure->second.parameters;
      if (step.call.parts.size() != names.size())
        throw Error("{}: {} takes {} arguments", node.place, step.call.text, names.size());
      if (depth > kLongestChain) throw Error("{}: {} uses itself", node.place, step.call.text);
      std::map<std::string, Expression> inner;
      for (std::size_t index = 0; index < names.size(); ++index) inner[names[index]] = step.call.parts[index];
      add_steps(procedure->second.steps.list(), step, inner, depth + 1);
    }
  }

  void add_step(Statement step) {
    if (function_.steps.size() == kMaxSteps) throw Error("a function may have at most {} steps", kMaxSteps);
    const std::string& callee = step.call.text;
    const std::map<std::string, std::size_t> own = {
        {"workspace", 1}, {"allocate", 2}, {"synchronize", 0}, {"refill", 0}};
    if (callee == kTestedCall) {
      complete_arguments(step.call, function_.prototype);
    } else if (description_.prototypes.contains(callee)) {
      complete_arguments(step.call, description_.prototypes.at(callee));
    } else if (!own.contains(callee)) {
      std::vector<std::string> names = keys_of(description_.prototypes);
      for (const auto& more : {keys_of(definitions_.procedures), keys_of(own)})
        names.insert(names.end(), more.begin(), more.end());
      throw Error("'{}' is not among the `prototypes` or `procedures` (the function under test is `call`){}",
                  callee, suggestion(callee, names));
    } else if (step.call.parts.size() != own.at(callee)) {
      throw Error("{} takes {} arguments", callee, own.at(callee));
    }
    if (!step.target.empty()) function_.variables.insert(step.target);
    for (const Expression& argument : step.call.parts) {
      if (argument.kind == Expression::Kind::address && function_.parameter(argument.text) == nullptr) {
        function_.variables.insert(argument.text);
      }
    }
    function_.steps.push_back(std::move(step));
  }

  // A parameter that the step leaves out gets whatever has its name.
  static void complete_arguments(Expression& call, const Prototype& prototype) {
    const std::size_t positional = call.positional_count();
    if (positional > prototype.parameters.size())
      throw Error("{} takes {} arguments", prototype.symbol, prototype.parameters.size());
    std::vector<std::string> names;
    std::vector<Expression> ordered;
    for (const Prototype::Parameter& parameter : prototype.parameters) {
      const bool by_position = ordered.size() < positional;
      if (!by_position) names.push_back(parameter.name);
      const Expression* given =
          by_position ? &call.parts[ordered.size()] : call.keyword_argument(parameter.name);
      ordered.push_back(
          given != nullptr ? *given : Expression{.kind = Expression::Kind::name, .text = parameter.name});
    }
    for (const Expression& part : call.parts) {
      if (part.keyword.empty() || std::ranges::count(names, part.keyword) > 0) continue;
      throw Error("{} has no further parameter '{}'{}", prototype.symbol, part.keyword,
                  suggestion(part.keyword, names));
    }
    call.parts = std::move(ordered);
  }

  bool is_defined(const std::string& name) const {
    return function_.parameter(name) != nullptr || function_.operand(name) != nullptr ||
           function_.variables.contains(name);
  }

  void imply(const std::string& name, Parameter::Kind kind, const std::string& rule = "None") {
    if (!is_defined(name))
      function_.parameters.push_back({name, kind, {parse_expression(rule), rule, signature_.place}});
  }

  void add_implied_parameters() {
    for (const OperandRule& operand : function_.operands) {
      for (const Expression& part : operand.rule.expression.parts) {
        if (part.kind != Expression::Kind::name) continue;
        if (part.keyword == "inc") imply(part.text, Parameter::Kind::increment, "choice(1, 2, -1, -3)");
        if (part.keyword != "ld" && part.keyword != "stride") continue;
        imply(part.text, Parameter::Kind::spacing);
        imply(std::string(kPad), Parameter::Kind::choice, "choice(0, 1, 5)");
      }
    }
    const auto tested = std::ranges::find_if(
        function_.steps, [](const Statement& step) { return step.call.text == kTestedCall; });
    if (tested == function_.steps.end())
      throw Error("{}: the steps of {} have no `call()`", function_.place, function_.name);
    for (std::size_t index = 0; index < function_.prototype.parameters.size(); ++index) {
      const auto& [name, type] = function_.prototype.parameters[index];
      if (tested->call.parts[index].text == name) imply_from_type(name, type);
    }
    std::size_t sizes = 0;
    for (Parameter& parameter : function_.parameters) {
      const Prototype::Parameter* declared = function_.prototype.find(parameter.name);
      if (declared != nullptr && !parameter.enumeration) parameter.enumeration = declared->type.enumeration;
      if (parameter.kind != Parameter::Kind::size || !parameter.rule.expression.parts.empty()) continue;
      parameter.rule.expression.parts.push_back(
          {.value = Value::integer(kDefaultSizes[sizes++ % kDefaultSizes.size()])});
    }
  }

  void imply_from_type(const std::string& name, const CType& type) {
    if (is_defined(name)) return;
    if (type.record) {
      throw Error("{}: give the struct '{}' its fields in `steps`, as in `call({}=(1, 2))`", signature_.place,
                  name, name);
    }
    if (type.pointers > 0) {
      throw Error("{}: say what '{}' points to: an entry of `operands`, or `{}: scalar` in `parameters`",
                  signature_.place, name, name);
    }
    if (type.enumeration) {
      imply(name, Parameter::Kind::choice, "choice()");
    } else if (type.base == DType::boolean) {
      imply(name, Parameter::Kind::choice, "choice(False, True)");
    } else if (is_integral(*type.base)) {
      imply(name, Parameter::Kind::size, "size()");
    } else {
      imply(name, Parameter::Kind::scalar, "scalar()");
    }
  }

  const Definitions& definitions_;
  const Description& description_;
  Substitutions values_;
  Function function_;
  Node signature_;
  std::vector<Node> before_;
  std::vector<Node> steps_;
};

}  // namespace

Formula read_formula(const Node& node) {
  const std::string& text = node.text();
  const bool plain = std::ranges::all_of(text, in_identifier);
  if (node.quoted && plain) return {{.value = Value::text(text)}, text, node.place};
  return {at_place(node.place, [&] { return parse_expression(text); }), text, node.place};
}

std::vector<Function> read_functions(const Node& entry, const Definitions& definitions,
                                     const Description& description) {
  std::vector<Function> functions;
  for (const Node& name : entry["for"].list()) {
    const auto found = definitions.precisions.find(name.text());
    if (found == definitions.precisions.end()) {
      throw Error("{}: `precisions` has no '{}'{}", name.place, name.text(),
                  suggestion(name.text(), keys_of(definitions.precisions)));
    }
    Substitutions values = {{"p", name.text()}};
    for (const Node& value : found->second.entries()) values[value.key] = value.text();
    functions.push_back(FunctionReader(definitions, description, std::move(values)).read(entry));
  }
  if (functions.empty()) functions.push_back(FunctionReader(definitions, description, {}).read(entry));
  return functions;
}

Function read_setup(const std::vector<Node>& steps, const Definitions& definitions,
                    const Description& description) {
  return FunctionReader(definitions, description, {}).read_setup(steps);
}

}  // namespace opvet::capi
