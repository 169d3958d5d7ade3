#pragma once

#include "explore/example/oracle.h"

namespace opvet {

// What input number `tensor` is to the others: indices, lengths, offsets and so on. Where its values leave
// that open, the reference is shown others. `example` holds the values, and `c` is the case that they fit.
std::optional<Structure> integer_role(const Case& c, std::size_t tensor, const Oracle& example);

// Whether an attribute is one like `ignore_index`, which may also name a valid index.
bool names_ignored_index(const std::string& attribute, const Value& value);
// Whether it gives the index that stands for none: that, or a negative `pad_id`.
bool names_sentinel(const std::string& attribute, const Value& value);

}  // namespace opvet
