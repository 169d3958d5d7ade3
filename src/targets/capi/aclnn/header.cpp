#include "targets/capi/aclnn/header.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "cases/literal/literal.h"
#include "cases/tables/encoding.h"
#include "targets/source_tokens.h"

namespace opvet::aclnn {
namespace {

struct CType {
  std::string_view spelling;
  Parameter::Kind kind;
  DType type = DType::int64;
};

constexpr std::size_t kMostParameters = 256;
constexpr auto kCTypes = std::to_array<CType>({
    {"aclTensor *", Parameter::Kind::tensor},
    {"aclTensorList *", Parameter::Kind::tensor_list},
    {"aclScalar *", Parameter::Kind::scalar},
    {"aclScalarList *", Parameter::Kind::scalar_list},
    {"aclIntArray *", Parameter::Kind::array, DType::int64},
    {"aclFloatArray *", Parameter::Kind::array, DType::float32},
    {"aclBoolArray *", Parameter::Kind::array, DType::boolean},
    {"char *", Parameter::Kind::text},
    {"bool", Parameter::Kind::number, DType::boolean},
    {"float", Parameter::Kind::number, DType::float32},
    {"double", Parameter::Kind::number, DType::float64},
    {"int8_t", Parameter::Kind::number, DType::int8},
    {"int16_t", Parameter::Kind::number, DType::int16},
    {"int32_t", Parameter::Kind::number, DType::int32},
    {"int", Parameter::Kind::number, DType::int32},
    {"aclDataType", Parameter::Kind::number, DType::int32},
    {"aclFormat", Parameter::Kind::number, DType::int32},
    {"int64_t", Parameter::Kind::number, DType::int64},
    {"long", Parameter::Kind::number, DType::int64},
    {"long long", Parameter::Kind::number, DType::int64},
    {"uint8_t", Parameter::Kind::number, DType::uint8},
    {"uint16_t", Parameter::Kind::number, DType::uint16},
    {"uint32_t", Parameter::Kind::number, DType::uint32},
    {"unsigned int", Parameter::Kind::number, DType::uint32},
    {"uint64_t", Parameter::Kind::number, DType::uint64},
    {"size_t", Parameter::Kind::number, DType::uint64},
});

std::vector<std::string_view> tokens_outside_directives(std::string_view text) {
  std::vector<std::string_view> tokens;
  std::size_t directive_end = 0;
  for (const std::string_view token : tokenize(text)) {
    const auto start = static_cast<std::size_t>(token.data() - text.data());
    if (start < directive_end) continue;
    if (token != "#") {
      tokens.push_back(token);
      continue;
    }
    directive_end = text.find('\n', start);
    while (directive_end != text.npos && text[directive_end - 1] == '\\')
      directive_end = text.find('\n', directive_end + 1);
  }
  return tokens;
}

// None for an expression that only a compiler could evaluate; the case must then give the value.
std::optional<Value> read_default(Tokens tokens) {
  std::string text;
  for (const std::string_view token : tokens) text += token;
  if (text == "nullptr" || text == "NULL") return Value();
  if (text == "true" || text == "false") return Value::boolean(text == "true");
  while (!text.empty() && std::string_view("fFlLuU").find(text.back()) != std::string_view::npos &&
         !text.starts_with("0x"))
    text.pop_back();
  try {
    return parse_literal(text);
  } catch (const Error&) {
    return std::nullopt;
  }
}

struct Declaration {
  std::string type;
  Parameter parameter;
};

Declaration read_declaration(Tokens tokens) {
  Declaration declared;
  std::vector<std::string_view> words;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view word = tokens[i];
    if (word == "=") {
      declared.parameter.default_value = read_default(tokens.subspan(i + 1));
      break;
    }
    // `aclTensor* const out` is still written.
    if (word == "const" && (words.empty() || words.back() != "*")) declared.parameter.is_const = true;
    if (word != "const" && word != "struct" && word != "enum") words.push_back(word);
  }
  if (words.size() > 1 && in_identifier(words.back()[0])) {
    declared.parameter.name = words.back();
    words.pop_back();
  }
  declared.type = fmt::format("{}", fmt::join(words, " "));
  return declared;
}

// `tokens` starts after the opening parenthesis.
std::vector<Parameter> read_parameters(Tokens tokens) {
  std::vector<Declaration> declarations;
  std::size_t start = 0;
  for (std::size_t i = 0, depth = 1; depth > 0; ++i) {
    if (i == tokens.size() || tokens[i] == ";" || tokens[i] == "aclnnStatus")
      throw Error("its parameter list does not end");
    const std::string_view word = tokens[i];
    if (word == "(") ++depth;
    if (word == ")") --depth;
    if (depth > 1 || (depth == 1 && word != ",")) continue;
    if (declarations.size() == kMostParameters) throw Error("it has over {} parameters", kMostParameters);
    declarations.push_back(read_declaration(tokens.subspan(start, i - start)));
    start = i + 1;
  }
  const std::size_t count = declarations.size();
  if (count < 2 || declarations[count - 2].type != "uint64_t *" ||
      declarations.back().type != "aclOpExecutor * *")
    throw Error("it does not end in uint64_t* workspaceSize, aclOpExecutor** executor");
  declarations.resize(count - 2);

  std::vector<Parameter> parameters;
  for (Declaration& declared : declarations) {
    const auto* known = std::ranges::find(kCTypes, declared.type, &CType::spelling);
    if (known == kCTypes.end()) {
      throw Error("opvet cannot pass '{}', of type '{}'", excerpt(declared.parameter.name),
                  excerpt(declared.type));
    }
    Parameter& parameter = parameters.emplace_back(std::move(declared.parameter));
    parameter.kind = known->kind;
    parameter.type = known->type;
    if (parameter.name.empty()) parameter.name = fmt::format("arg{}", parameters.size() - 1);
  }
  return parameters;
}

}  // namespace

std::string Prototype::text() const {
  std::vector<std::string_view> names;
  names.reserve(parameters.size());
  for (const Parameter& parameter : parameters) names.push_back(parameter.name);
  return fmt::format("{}({})", op, fmt::join(names, ", "));
}

std::vector<Prototype> parse_header(std::string_view text, const std::string& file) {
  const std::string plain = with_plain_line_ends(text);
  const std::vector<std::string_view> tokens = tokens_outside_directives(plain);
  const auto* counted = std::string_view(plain).begin();
  std::ptrdiff_t line = 1;
  std::vector<Prototype> prototypes;
  bool declaring = false;  // The statement so far has named the return type.
  for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
    const std::string_view word = tokens[i];
    if (word == "aclnnStatus") declaring = true;
    if (word == ";" || word == "{" || word == "=") declaring = false;
    if (!declaring || !word.starts_with("aclnn") || !word.ends_with(kFirstPhase) || tokens[i + 1] != "(")
      continue;
    declaring = false;
    Prototype& prototype = prototypes.emplace_back();
    prototype.op = word.substr(0, word.size() - kFirstPhase.size());
    line += std::count(std::exchange(counted, word.begin()), word.begin(), '\n');
    prototype.place = fmt::format("{}:{}", file, line);
    try {
      prototype.parameters = read_parameters(Tokens(tokens).subspan(i + 2));
    } catch (const Error& error) {
      prototype.problem = fmt::format("{}: {}: {}", prototype.place, excerpt(word), error.what());
    }
  }
  return prototypes;
}

}  // namespace opvet::aclnn
