#include "opvet/template_key.h"

#include <algorithm>

namespace opvet::op {
namespace {

constexpr uint64_t kKeyBits = 64;
// A longer range is a slip of the pen, and listing it would exhaust memory.
constexpr uint64_t kMostValues = 1 << 16;

uint64_t mask(uint64_t bits) { return bits >= kKeyBits ? kInvalidKey : (uint64_t{1} << bits) - 1; }

}  // namespace

std::vector<uint64_t> listed_values(const TemplateParameter& parameter) {
  const std::vector<uint64_t>& arguments = parameter.arguments;
  if (parameter.kind != TemplateParameter::Kind::number || arguments.empty()) return arguments;
  std::vector<uint64_t> values;
  size_t next = 1;
  if (arguments[0] != kList && next < arguments.size()) {
    for (uint64_t ranges = arguments[next++]; ranges > 0 && next + 1 < arguments.size();
         --ranges, next += 2) {
      for (uint64_t value = arguments[next]; value <= arguments[next + 1] && values.size() < kMostValues;
           ++value) {
        values.push_back(value);
      }
    }
  }
  values.insert(values.end(), arguments.begin() + next, arguments.end());
  return values;
}

uint64_t encode_key(const TemplateParameters& parameters, std::initializer_list<KeyValue> values) {
  std::vector<uint64_t> numbers;
  for (const KeyValue& given : values) numbers.push_back(given.value);
  return encode_values(parameters, numbers);
}

uint64_t encode_values(const TemplateParameters& parameters, const std::vector<uint64_t>& values) {
  uint64_t key = 0;
  uint64_t shift = 0;
  auto value = values.begin();
  for (const TemplateParameter& parameter : parameters) {
    if (value == values.end()) break;  // The vendor leaves the rest of the key 0.
    uint64_t stored = *value++;
    if (parameter.kind == TemplateParameter::Kind::number) {
      const std::vector<uint64_t> listed = listed_values(parameter);
      stored = std::find(listed.begin(), listed.end(), stored) - listed.begin();
      if (stored == listed.size()) return kInvalidKey;
    }
    if (stored > mask(parameter.bits) || shift >= kKeyBits || parameter.bits > kKeyBits - shift)
      return kInvalidKey;
    key |= stored << shift;
    shift += parameter.bits;
  }
  return key;
}

std::optional<std::vector<uint64_t>> decode_key(const TemplateParameters& parameters, uint64_t key) {
  std::vector<uint64_t> values;
  for (const TemplateParameter& parameter : parameters) {
    uint64_t value = key & mask(parameter.bits);
    key = parameter.bits >= kKeyBits ? 0 : key >> parameter.bits;
    if (parameter.kind == TemplateParameter::Kind::number) {
      const std::vector<uint64_t> listed = listed_values(parameter);
      if (value >= listed.size()) return std::nullopt;
      value = listed[value];
    }
    values.push_back(value);
  }
  if (key != 0) return std::nullopt;
  return values;
}

}  // namespace opvet::op
