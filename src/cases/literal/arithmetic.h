#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "cases/literal/value.h"

namespace opvet {

// Python's operators and conversions on values. All throw Error where Python raises, and for an integer past
// 128 bits.

// `+`, `-`, `~` or `not`.
Value apply_unary(std::string_view symbol, const Value& operand);
// `+ - * / // % ** << >> & | ^` on numbers.
Value apply_binary(std::string_view symbol, const Value& left, const Value& right);

bool is_true(const Value& value);
bool is_conversion(std::string_view function);
Value apply_conversion(std::string_view function, std::vector<Value> arguments);

// An unsigned number as Python writes one: 12, 1_000, 0x1f, 1.5e-3, 2j.
std::optional<Value> parse_number(std::string_view text);

}  // namespace opvet
