#pragma once

// Tiling keys that pack the template arguments of a kernel's entry.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

namespace opvet::op {

inline constexpr uint64_t kInvalidKey = ~uint64_t{0};

enum ValueListing : uint64_t { kRanges, kList, kRangesThenList };

struct TemplateParameter {
  enum class Kind {
    number,     // The key holds the argument's place among `arguments`' values.
    code,       // The key holds the argument itself.
    data_type,  // Likewise, and the entry receives the type that it stands for.
  };
  const char* name;
  Kind kind;
  uint64_t bits;
  std::vector<uint64_t> arguments;  // As declared: a number's start with a ValueListing.
};

using TemplateParameters = std::vector<TemplateParameter>;

// The values that `arguments` stand for, in order.
std::vector<uint64_t> listed_values(const TemplateParameter& parameter);

// Any integer, flag or enumerator.
struct KeyValue {
  template <class Number>
  KeyValue(Number number) : value(static_cast<uint64_t>(number)) {}
  uint64_t value;
};

// kInvalidKey for a number that is not listed, or for values that do not fit.
uint64_t encode_key(const TemplateParameters& parameters, std::initializer_list<KeyValue> values);
uint64_t encode_values(const TemplateParameters& parameters, const std::vector<uint64_t>& values);
// Nothing for a key that no values encode to.
std::optional<std::vector<uint64_t>> decode_key(const TemplateParameters& parameters, uint64_t key);

}  // namespace opvet::op
