#include "targets/capi/description/c_types.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <functional>

#include "base/error.h"
#include "base/text.h"

namespace opvet::capi {
namespace {

constexpr std::array<std::pair<std::string_view, DType>, 22> kCTypes = {{
    {"char", DType::int8},
    {"signed char", DType::int8},
    {"unsigned char", DType::uint8},
    {"short", DType::int16},
    {"unsigned short", DType::uint16},
    {"int", DType::int32},
    {"unsigned", DType::uint32},
    {"unsigned int", DType::uint32},
    {"long", DType::int64},
    {"long int", DType::int64},
    {"long long", DType::int64},
    {"unsigned long", DType::uint64},
    {"unsigned long long", DType::uint64},
    {"size_t", DType::uint64},
    {"ssize_t", DType::int64},
    {"ptrdiff_t", DType::int64},
    {"intptr_t", DType::int64},
    {"uintptr_t", DType::uint64},
    {"float", DType::float32},
    {"double", DType::float64},
    {"float _Complex", DType::complex64},
    {"double _Complex", DType::complex128},
}};
constexpr std::array<std::string_view, 7> kQualifiers = {"const",        "volatile", "restrict", "__restrict",
                                                         "__restrict__", "enum",     "extern"};

// Splits "const float* A[]" into "const float* []" and "A". The name is empty when only a type is written.
std::pair<std::string, std::string> split_declaration(std::string_view text, const TypeTable& types) {
  const std::size_t bracket = std::min(text.find('['), text.size());
  const std::string_view head = trim(text.substr(0, bracket));
  std::size_t start = head.size();
  while (start > 0 && in_identifier(head[start - 1])) --start;
  const std::string name(head.substr(start));
  if (start == 0 || name == "const" || types.find(name) != nullptr) return {std::string(text), ""};
  return {fmt::format("{}{}", head.substr(0, start), text.substr(bracket)), name};
}

}  // namespace

const Enumeration::Member* Enumeration::find(std::string_view text) const {
  for (const Member& member : members) {
    if (member.name == text || member.words[0] == text) return &member;
  }
  const std::string loose = loose_name(text);
  const std::string ending = "_" + to_lower(text);
  const std::optional<DType> dtype = find_dtype(text);
  const auto spelt = [&](const std::string& word) { return loose_name(word) == loose; };
  const std::array<std::function<bool(const Member&)>, 4> tests = {
      [&](const Member& m) { return spelt(m.name) || std::ranges::any_of(m.words, spelt); },
      [&](const Member& m) { return dtype && m.words[0] == opvet::name(*dtype); },
      [&](const Member& m) { return to_lower(m.name).ends_with(ending); },
      [&](const Member& m) { return loose.size() == 1 && to_lower(m.words[0]).starts_with(loose); }};
  for (const auto& test : tests) {
    if (std::ranges::count_if(members, test) == 1) return &*std::ranges::find_if(members, test);
  }
  return nullptr;
}

const Enumeration::Member* Enumeration::find(std::int64_t number) const {
  const auto found = std::ranges::find(members, number, &Member::number);
  return found == members.end() ? nullptr : &*found;
}

const Enumeration::Member& Enumeration::at(std::string_view text) const {
  if (const Member* member = find(text)) return *member;
  std::vector<std::string> words;
  words.reserve(2 * members.size());
  for (const Member& member : members) words.push_back(member.words[0]);
  const std::string listed = fmt::format("{}", fmt::join(words, ", "));
  for (const Member& member : members) words.push_back(member.name);
  throw Error("'{}' is not a {} ({}){}", text, name, listed, suggestion(text, words));
}

void Enumeration::add_default_words() {
  std::string_view shared = members.at(0).name;
  for (const Member& member : members) {
    shared = shared.substr(0, std::ranges::mismatch(shared, member.name).in1 - shared.begin());
  }
  const std::size_t underscore = shared.rfind('_');
  const std::size_t cut = underscore != std::string_view::npos ? underscore + 1 : shared.size();
  for (Member& member : members) {
    if (!member.words.empty()) continue;
    std::string word = member.name.substr(cut < member.name.size() ? cut : 0);
    std::ranges::transform(word, word.begin(), [](unsigned char c) { return std::toupper(c); });
    member.words.push_back(std::move(word));
  }
}

const Prototype::Parameter* Prototype::find(std::string_view name) const {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

TypeTable::TypeTable() {
  types_["void"] = {};
  for (const auto& [name, dtype] : kCTypes) types_[std::string(name)] = {.base = dtype};
  for (const DTypeInfo& dtype : all_dtypes()) {
    types_[std::string(dtype.name)] = {.base = dtype.dtype};
    if (is_integral(dtype.dtype)) types_[fmt::format("{}_t", dtype.name)] = {.base = dtype.dtype};
  }
}

const CType* TypeTable::find(const std::string& name) const {
  const auto found = types_.find(name);
  return found == types_.end() ? nullptr : &found->second;
}

CType TypeTable::parse_type(std::string_view text) const {
  const int pointers = static_cast<int>(std::ranges::count(text, '*') + std::ranges::count(text, '['));
  std::string bare(text.substr(0, text.find('[')));
  std::ranges::replace_if(bare, [](char c) { return c == '*' || c == '\n' || c == '\t'; }, ' ');
  std::vector<std::string> words = split(bare, ' ');
  std::erase_if(words, [](const std::string& word) { return std::ranges::count(kQualifiers, word) > 0; });
  const bool is_struct = std::erase(words, "struct") > 0;
  const std::string name = fmt::format("{}", fmt::join(words, " "));
  const CType* known = find(name);
  if (known == nullptr && !(is_struct && pointers > 0)) {
    std::vector<std::string> names;
    names.reserve(types_.size());
    for (const auto& entry : types_) names.push_back(entry.first);
    throw Error("unknown type '{}', which `types`, `structs` or `enums` can define{}", name,
                suggestion(name, names));
  }
  CType type = known == nullptr ? CType{} : *known;
  type.pointers += pointers;
  type.name = name;
  return type;
}

Prototype TypeTable::parse_prototype(std::string_view text) const {
  const std::size_t open = text.find('(');
  const std::size_t close = text.rfind(')');
  if (open == std::string_view::npos || close == std::string_view::npos || close < open) {
    throw Error("expected a C prototype such as `int scale(int n, float* x)`, not `{}`", text);
  }
  const auto [returned, symbol] = split_declaration(text.substr(0, open), *this);
  Prototype prototype{.symbol = symbol, .returns = parse_type(returned)};
  for (const std::string& declaration : split(text.substr(open + 1, close - open - 1), ',')) {
    if (declaration == "void") continue;
    const auto [type, name] = split_declaration(declaration, *this);
    if (name.empty()) throw Error("the parameter `{}` needs a name", declaration);
    if (prototype.find(name) != nullptr) throw Error("two parameters are called '{}'", name);
    prototype.parameters.push_back({name, parse_type(type)});
    if (prototype.parameters.back().type.is_void()) throw Error("the parameter '{}' cannot be void", name);
  }
  if (prototype.returns.record && prototype.returns.pointers == 0)
    throw Error("a function that returns a struct by value cannot be described");
  return prototype;
}

Record TypeTable::parse_record(std::string_view text) const {
  constexpr std::int64_t kLongestArray = 1 << 16;
  std::string declarations(text);
  std::ranges::replace(declarations, ',', ';');
  Record record;
  std::size_t strictest = 1;
  for (const std::string& declaration : split(declarations, ';')) {
    const std::size_t bracket = declaration.find('[');
    const auto [type, name] = split_declaration(declaration.substr(0, bracket), *this);
    if (name.empty()) throw Error("the field `{}` needs a type and a name", declaration);
    Record::Field field{name, parse_type(type)};
    if (!field.type.base && field.type.pointers == 0)
      throw Error("the field '{}' must be a number or a pointer; list a nested struct's fields in its place",
                  name);
    if (bracket != std::string::npos) {
      const std::int64_t length = std::strtoll(&declaration[bracket + 1], nullptr, 10);
      if (length < 1 || length > kLongestArray || std::ranges::count(declaration, '[') > 1)
        throw Error("the array '{}' needs one length, from 1 to {}", name, kLongestArray);
      field.length = length;
    }
    const std::size_t alignment =
        field.type.pointers > 0 ? sizeof(void*) : size_of(real_part(*field.type.base));
    strictest = std::max(strictest, alignment);
    field.offset = (record.size + alignment - 1) / alignment * alignment;
    record.size = field.offset + field.element_size() * field.length.value_or(1);
    record.fields.push_back(std::move(field));
  }
  if (record.fields.empty()) throw Error("a struct needs a field");
  record.size = (record.size + strictest - 1) / strictest * strictest;
  return record;
}

}  // namespace opvet::capi
