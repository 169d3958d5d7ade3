#include <algorithm>

#include "base/text.h"
#include "targets/capi/description/function_reader.h"

namespace opvet::capi {
namespace {

using Kind = Expression::Kind;

struct Form {
  std::optional<std::size_t> dimensions;  // None: any number.
  std::string keywords;
};

const std::map<std::string, Form>& operand_forms() {
  static const std::string any = "dtype on read range padded ";
  static const std::string shaped = any + "op kind uplo diag solve fill ";
  static const std::map<std::string, Form> forms = {
      {"number", {0, any + "batch stride pointers_on blames"}},
      {"vector", {1, any + "inc batch stride pointers_on"}},
      {"tensor", {std::nullopt, any + "strides"}},
      {"matrix", {2, shaped + "order ld batch stride pointers_on"}},
      {"packed", {1, shaped + "order"}},
      {"band", {2, shaped + "order ld lower upper"}},
      {"sparse",
       {2, shaped + "format base index offsets density empty_rows sorted bandwidth slice_width block"}}};
  return forms;
}

void check_keywords(const Expression& call, const std::string& known) {
  const std::vector<std::string> keywords = split(known, ' ');
  for (const Expression& part : call.parts) {
    if (part.keyword.empty() || std::ranges::count(keywords, part.keyword) > 0) continue;
    throw Error("{}() has no keyword '{}'{}", call.text, part.keyword, suggestion(part.keyword, keywords));
  }
}

class Checker {
 public:
  Checker(const Function& function, const Description& description)
      : function_(function), description_(description) {}

  void run() const {
    for (const Parameter& parameter : function_.parameters)
      at_place(parameter.rule.place, [&] { check(parameter); });
    for (const OperandRule& operand : function_.operands)
      at_place(operand.rule.place, [&] { check(operand); });
    for (const Statement& step : function_.steps) at_place(step.place, [&] { check(step); });
    for (const Formula& formula : function_.requirements) check(formula);
    for (const Formula* formula : {&function_.terms, &function_.intermediates, &function_.accumulator,
                                   &function_.alignment, &function_.groups})
      check(*formula);
    if (description_.build) {
      for (const auto& macro : description_.build->macros) check(macro.second);
    }
    if (function_.reference && function_.residual)
      throw Error("{}: give `reference` or `residual`, not both", function_.residual.place);
    if (function_.groups && function_.residual)
      throw Error("{}: a function with `groups` needs a `reference`", function_.residual.place);
    if (function_.computes_nothing) {
      if (function_.operands.empty()) return;
      throw Error("{}: {} computes nothing, so it can have no operands", function_.place, function_.name);
    }
    const auto is_written = [](const OperandRule& operand) { return operand.role != Role::input; };
    if (std::ranges::none_of(function_.operands, is_written))
      throw Error("{}: {} has no `out` or `inout` operand to judge", function_.place, function_.name);
  }

 private:
  void check(const Formula& formula) const {
    at_place(formula.place, [&] { check(formula.expression); });
  }

  void check(const Parameter& parameter) const {
    const Expression& rule = parameter.rule.expression;
    if (parameter.kind == Parameter::Kind::computed || parameter.kind == Parameter::Kind::fixed)
      return check(rule);
    check_keywords(rule, parameter.kind == Parameter::Kind::scalar ? "dtype on imaginary" : "");
    if (parameter.kind == Parameter::Kind::choice && rule.parts.empty() && !parameter.enumeration) {
      throw Error("choice() needs the values to choose from");
    }
    for (const Expression& part : rule.parts) {
      check(part);
      if (parameter.enumeration && part.value.kind() == Value::Kind::text)
        parameter.enumeration->at(part.value.as_text());
    }
  }

  void check(const OperandRule& operand) const {
    const Expression& rule = operand.rule.expression;
    const auto form = operand_forms().find(rule.text);
    if (rule.kind != Kind::call || form == operand_forms().end()) {
      throw Error("an operand is number(), vector(), tensor(), matrix(), packed(), band() or sparse(){}",
                  suggestion(rule.text, keys_of(operand_forms())));
    }
    if (form->second.dimensions && rule.positional_count() != form->second.dimensions)
      throw Error("{}() takes {} sizes", rule.text, *form->second.dimensions);
    check_keywords(rule, form->second.keywords);
    if (rule.keyword_argument("padded") != nullptr && !function_.residual)
      throw Error("padded= needs a `residual`, which says what is not padding");
    for (const Expression& part : rule.parts) check(part);
    const auto passes = [&](const Statement& step) {
      return step.call.mentions([&](const std::string& name) { return stem(name) == operand.name; });
    };
    const bool returned = operand.name == kResult && function_.prototype.returns.base;
    if (!returned && std::ranges::none_of(function_.steps, passes)) {
      throw Error("no call of {} takes the operand '{}'", function_.name, operand.name);
    }
  }

  void check(const Statement& step) const {
    for (const Expression& condition : step.conditions) check(condition);
    for (const Expression& argument : step.call.parts) check_argument(argument);
  }

  // What only the run knows may also stand in an array or a struct.
  void check_argument(const Expression& argument) const {
    const bool run_time = argument.text == "null" || function_.variables.contains(argument.text) ||
                          function_.operand(stem(argument.text)) != nullptr;
    if (argument.kind == Kind::tuple) {
      for (const Expression& part : argument.parts) check_argument(part);
    } else if (argument.kind == Kind::conditional) {
      check_argument(argument.parts[0]);
      check(argument.parts[1]);
      check_argument(argument.parts[2]);
    } else if (argument.kind != Kind::address && !(argument.kind == Kind::name && run_time)) {
      check(argument);
    }
  }

  void check(const Expression& expression) const {
    if (expression.kind == Kind::name) check_name(expression.text);
    if (expression.kind == Kind::call && std::ranges::count(builtin_names(), expression.text) == 0) {
      std::vector<std::string> names = builtin_names();
      names.insert(names.end(), {"size", "scalar", "choice"});
      throw Error("unknown function '{}'{}", expression.text, suggestion(expression.text, names));
    }
    if (expression.text == "==" || expression.text == "!=")
      check_word(expression.parts[0], expression.parts[1]);
    if (expression.kind == Kind::operation && expression.text == "in") {
      for (const Expression& item : expression.parts[1].parts) check_word(expression.parts[0], item);
    }
    for (const Expression& part : expression.parts) check(part);
  }

  // A misspelt word would only make the comparison false.
  void check_word(const Expression& left, const Expression& right) const {
    const Parameter* parameter = left.kind == Kind::name ? function_.parameter(left.text) : nullptr;
    if (parameter == nullptr || right.value.kind() != Value::Kind::text) return;
    const std::string& written = right.value.as_text();
    const std::string word = word_for(*parameter, written);
    if (word != written) throw Error("write '{}' for '{}'", word, written);
  }

  static std::string word_for(const Parameter& parameter, const std::string& written) {
    if (parameter.enumeration) return parameter.enumeration->at(written).words[0];
    // A fragment may test for a word that this function's choice leaves out, so that is no mistake.
    std::string word = written;
    for (const Expression& choice : parameter.rule.expression.parts) {
      if (choice.value.kind() != Value::Kind::text) continue;
      if (choice.value.as_text() == written) return written;
      if (loose_name(choice.value.as_text()) == loose_name(written)) word = choice.value.as_text();
    }
    return word;
  }

  void check_name(const std::string& name) const {
    if (function_.parameter(name) != nullptr || description_.constants.contains(name) ||
        description_.members.contains(name))
      return;
    if (name != stem(name) && function_.operand(stem(name)) != nullptr) return;
    if (function_.variables.contains(name) || function_.operand(name) != nullptr) {
      throw Error("'{}' exists only during the run, so it can only be a whole argument of a step", name);
    }
    std::vector<std::string> names(function_.variables.begin(), function_.variables.end());
    for (const Parameter& parameter : function_.parameters) names.push_back(parameter.name);
    for (const OperandRule& operand : function_.operands) names.push_back(operand.name);
    for (const auto& more : {keys_of(description_.constants), keys_of(description_.members)})
      names.insert(names.end(), more.begin(), more.end());
    throw Error("{} has nothing called '{}'{}", function_.name, name, suggestion(name, names));
  }

  static std::string stem(const std::string& name) { return name.substr(0, name.find('.')); }

  const Function& function_;
  const Description& description_;
};

}  // namespace

void check_function(const Function& function, const Description& description) {
  Checker(function, description).run();
}

}  // namespace opvet::capi
