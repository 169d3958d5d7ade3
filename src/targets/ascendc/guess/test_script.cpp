#include "targets/ascendc/guess/test_script.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "cases/literal/literal.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

using Scope = std::map<std::string_view, Value>;

constexpr int kDeepestCall = 3;
constexpr int kDeepestExpression = 12;

bool is_name(std::string_view token) {
  return std::isalpha(static_cast<unsigned char>(token[0])) != 0 || token[0] == '_';
}

bool opens(std::string_view token) { return token == "(" || token == "{"; }

Value evaluate(Tokens expression, const Scope& scope, int depth = 0);

std::vector<Value> evaluate_each(Tokens list, const Scope& scope, int depth = 0) {
  std::vector<Value> values;
  for (const Tokens item : split_arguments(list)) values.push_back(evaluate(item, scope, depth + 1));
  return values;
}

Value arithmetic(Tokens expression, const Scope& scope) {
  std::string text;
  for (const std::string_view token : expression) {
    const auto variable = scope.find(token);
    if (variable != scope.end()) {
      text += variable->second.repr();
    } else {
      text += is_name(token) ? token
              : token == "/" ? "//"
                             : token.substr(0, token.find_last_not_of("fFuUlL") + 1);
    }
  }
  try {
    const Value value = parse_literal(text);
    return value.is_number() ? value : Value();
  } catch (const Error&) {
    return {};
  }
}

Value evaluate(Tokens expression, const Scope& scope, int depth) {
  if (!expression.empty() && expression[0] == "&") expression = expression.subspan(1);
  if (expression.empty() || depth > kDeepestExpression) return {};
  if (expression[0].starts_with('"')) return Value::text(std::string(unquoted(expression[0])));
  // As in `values.data()` and `values[0]`.
  if (const auto variable = scope.find(expression[0]);
      variable != scope.end() && (expression.size() == 1 || expression[1] == "." || expression[1] == "[")) {
    const bool is_member = expression.size() == 3 && scope.contains(expression[2]);
    return is_member ? scope.at(expression[2]) : variable->second;
  }
  const auto is_of_a_type = [](std::string_view token) {
    return is_name(token) || token == ":" || token == "<" || token == ">" || token == "*" || token == "." ||
           token == "-";
  };
  const std::size_t end = std::ranges::find_if_not(expression, is_of_a_type) - expression.begin();
  if (end == expression.size() && std::ranges::count(expression, "*") == 0) {
    const std::string_view word = expression.back();
    if (word == "true" || word == "false") return Value::boolean(word == "true");
    if (expression.size() > 1 && scope.contains(word)) return scope.at(word);
    if (word.starts_with("ACL_"))
      return Value::text((word.starts_with("ACL_FORMAT_") ? "" : "DT_") + std::string(word.substr(4)));
    return word.starts_with("DT_") || word.starts_with("FORMAT_") ? Value::text(std::string(word)) : Value();
  }
  if (end == expression.size() || !opens(expression[end]) ||
      end + bracketed(expression, end).size() + 2 != expression.size()) {
    return arithmetic(expression, scope);
  }
  std::vector<Value> items = evaluate_each(bracketed(expression, end), scope, depth);
  // A cast or a wrapper.
  if (expression[end] == "(" && items.size() == 1) return items[0];
  return Value::sequence(expression[end] == "(" ? Value::Kind::tuple : Value::Kind::list, std::move(items));
}

class Script {
 public:
  Script(Tokens tokens, const std::function<bool(std::string_view)>& is_wanted) : is_wanted_(is_wanted) {
    read_top_level(tokens);
  }

  std::vector<std::vector<ScriptCall>> run_tests() const {
    std::vector<std::vector<ScriptCall>> all;
    for (const Function& test : tests_) {
      for (Scope scope : test.takes_rows ? rows_ : std::vector<Scope>(1)) {
        scope.insert(globals_.begin(), globals_.end());
        run(test.body, scope, all.emplace_back(), 0);
      }
    }
    return all;
  }

 private:
  struct Function {
    Tokens parameters;
    Tokens body;
    bool takes_rows = false;
  };

  void read_top_level(Tokens tokens) {
    std::size_t statement = 0;
    for (std::size_t index = 0; index + 2 < tokens.size(); ++index) {
      if (tokens[index] == "struct" && tokens[index + 2] == "{") read_struct(bracketed(tokens, index + 2));
      if (tokens[index] == "=" && tokens[index + 1] == "{") read_rows(bracketed(tokens, index + 1));
      if (tokens[index] == ";") {
        std::vector<ScriptCall> ignored;
        run(tokens.subspan(statement, index + 1 - statement), globals_, ignored, kDeepestCall);
        statement = index + 1;
      }
      if (!is_name(tokens[index]) || tokens[index + 1] != "(") continue;
      const Tokens parameters = bracketed(tokens, index + 1);
      const std::size_t open = index + parameters.size() + 3;
      if (open >= tokens.size() || tokens[open] != "{") continue;
      const Function function{parameters, bracketed(tokens, open), tokens[index] == "TEST_P"};
      if (tokens[index].starts_with("TEST")) {
        if (std::ranges::count(function.body, "GRAPH_FAILED") == 0) tests_.push_back(function);
      } else if (tokens[index] == "main") {
        tests_.push_back(function);
      } else {
        helpers_[tokens[index]] = function;
      }
      index = open + function.body.size() + 1;
      statement = index + 1;
    }
  }

  static std::string_view declared_name(Tokens declaration) {
    const auto end = std::ranges::find_if(
        declaration, [](std::string_view token) { return token == "=" || token == "[" || token == "{"; });
    return end == declaration.begin() ? std::string_view() : end[-1];
  }

  // A parameterised test has a struct, and then a table of its rows.
  void read_struct(Tokens body) {
    std::vector<std::string_view> fields;
    for (auto start = body.begin(), end = start; (end = std::find(start, body.end(), ";")) != body.end();
         start = end + 1) {
      fields.push_back(declared_name({start, end}));
    }
    if (fields.size() > fields_.size()) fields_ = std::move(fields);
  }

  void read_rows(Tokens table) {
    for (const Value& row : evaluate_each(table, globals_)) {
      if (row.items().size() < 4 || row.items().size() > fields_.size()) continue;
      Scope& scope = rows_.emplace_back();
      for (std::size_t index = 0; index < row.items().size(); ++index)
        scope[fields_[index]] = row.items()[index];
    }
  }

  void run(Tokens body, Scope& scope, std::vector<ScriptCall>& calls, int depth) const {
    for (std::size_t index = 0; index + 2 < body.size(); ++index) {
      const std::string_view name = body[index];
      if (!is_name(name)) continue;
      const std::size_t next =
          index + 1 + (body[index + 1] == "[" ? bracketed(body, index + 1).size() + 2 : 0);
      if (next + 1 >= body.size()) continue;
      const bool declares = index > 0 && (is_name(body[index - 1]) || body[index - 1] == ">");
      if (body[next] == "=" && body[next + 1] != "=" &&
          (declares || next == index + 1 || (index > 0 && body[index - 1] == "*"))) {
        const auto first = body.begin() + static_cast<std::ptrdiff_t>(next) + 1;
        scope[name] = evaluate({first, std::find(first, body.end(), ";")}, scope);
      }
      if (!opens(body[next])) continue;
      const std::string_view called = declares && is_wanted_(body[index - 1]) ? body[index - 1] : name;
      if (is_wanted_(called)) {
        record(called, bracketed(body, next), scope, calls);
      } else if (const auto helper = helpers_.find(name); helper != helpers_.end() && depth < kDeepestCall) {
        Scope inner = with_arguments(helper->second, evaluate_each(bracketed(body, next), scope), scope);
        run(helper->second.body, inner, calls, depth + 1);
      } else if (declares) {
        scope[name] = evaluate(
            body.subspan(next, std::min(bracketed(body, next).size() + 2, body.size() - next)), scope);
      }
    }
  }

  static void record(std::string_view name, Tokens arguments, Scope& scope, std::vector<ScriptCall>& calls) {
    Value filled = Value::dict();
    filled.set("call", Value::integer(calls.size()));
    ScriptCall& call = calls.emplace_back(ScriptCall{std::string(name), evaluate_each(arguments, scope)});
    for (const Tokens argument : split_arguments(arguments)) {
      const auto word = std::find_if(argument.rbegin(), argument.rend(), is_name);
      call.words.emplace_back(word == argument.rend() ? "" : *word);
      const bool is_address = argument.size() > 1 && argument[0] == "&" && word != argument.rend();
      if (is_address && !scope[*word].is_number() && !scope[*word].is_sequence()) scope[*word] = filled;
    }
  }

  // The caller's variables stay in sight, since a struct's fields are known by their own names.
  static Scope with_arguments(const Function& function, const std::vector<Value>& arguments, Scope scope) {
    std::size_t index = 0;
    int angles = 0;
    for (const Tokens parameter : split_arguments(function.parameters)) {
      angles += static_cast<int>(std::ranges::count(parameter, "<") - std::ranges::count(parameter, ">"));
      if (angles > 0) continue;
      const auto mark = std::ranges::find(parameter, "=");
      const Value fallback = mark == parameter.end() ? Value() : evaluate({mark + 1, parameter.end()}, scope);
      scope[declared_name(parameter)] = index < arguments.size() ? arguments[index] : fallback;
      ++index;
    }
    return scope;
  }

  const std::function<bool(std::string_view)>& is_wanted_;
  std::vector<Function> tests_;
  std::map<std::string_view, Function> helpers_;
  Scope globals_;
  std::vector<std::string_view> fields_;
  std::vector<Scope> rows_;
};

}  // namespace

Value read_constant(Tokens expression) { return evaluate(expression, {}); }

std::vector<std::vector<ScriptCall>> read_test_script(
    std::string_view source, const std::function<bool(std::string_view)>& is_wanted) {
  const std::vector<std::string_view> tokens = tokenize(source);
  return Script(tokens, is_wanted).run_tests();
}

}  // namespace opvet::ascendc
