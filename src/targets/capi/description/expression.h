#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cases/literal/arithmetic.h"

namespace opvet::capi {

// A small part of Python's expressions, plus `&name`.
struct Expression {
  enum class Kind : std::uint8_t { literal, name, address, call, tuple, operation, conditional };

  Kind kind = Kind::literal;
  Value value;
  std::string text;               // A name (`A.nnz` is one), a function or an operator.
  std::vector<Expression> parts;  // Of a conditional: the value, the condition, the alternative.
  std::string keyword;            // Set when this is a call's keyword argument.

  const Expression* keyword_argument(std::string_view wanted) const;
  // A call's arguments without a keyword, which come first.
  std::size_t positional_count() const;
  // Whether a name anywhere in it passes the test.
  bool mentions(const std::function<bool(const std::string& name)>& test) const;
};

// `[defer] [target =] function(arguments) [if condition]`
struct Statement {
  bool deferred = false;
  std::string target;
  Expression call;
  std::vector<Expression> conditions;
  std::string place;
};

// Both throw Error.
Expression parse_expression(std::string_view text);
Statement parse_statement(std::string_view text);

using Lookup = std::function<Value(const std::string& name)>;
// Throws Error.
Value evaluate(const Expression& expression, const Lookup& lookup);
// Of the functions that `evaluate` knows.
const std::vector<std::string>& builtin_names();

}  // namespace opvet::capi
