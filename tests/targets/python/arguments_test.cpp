#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "cases/literal/literal.h"
#include "operators/facts.h"
#include "targets/python/signature.h"
#include "targets/python/value_json.h"

namespace opvet::python {
namespace {

Value literal(std::string_view text) { return parse_literal(text); }

TEST(ValueJson, EveryKindSurvivesTheText) {
  for (const char* text : {"None", "True", "-3", "2**64", "-(2**100)", "1.0", "-0.0", "float('-inf')", "1+2j",
                           "'$'", "[1, (2,), []]", "{1, 2}", "{'$': 1, 2: {'v': None}}"}) {
    const Value value = literal(text);
    EXPECT_EQ(value_from_json(nlohmann::json::parse(value_to_json(value).dump())).repr(), value.repr())
        << text;
  }
}

TEST(Coerce, FollowsTheParameterType) {
  using Type = Parameter::Type;
  struct Row {
    Type type;
    const char* given;
    const char* wanted;
  };
  for (const Row& row : std::initializer_list<Row>{{Type::real, "'3/8'", "0.375"},
                                                   {Type::real, "2", "2.0"},
                                                   {Type::scalar, "'7'", "7"},
                                                   {Type::scalar, "'seven'", "'seven'"},
                                                   {Type::integer, "'mean'", "1"},
                                                   {Type::integer, "[4]", "4"},
                                                   {Type::integer, "2.5", "2.5"},
                                                   {Type::integers, "3", "[3]"},
                                                   {Type::boolean, "'true'", "True"},
                                                   {Type::boolean, "0", "False"},
                                                   {Type::dtype, "27", "'bfloat16'"},
                                                   {Type::dtype, "'torch.int32'", "'int32'"},
                                                   {Type::text, "'mean'", "'mean'"},
                                                   {Type::any, "'None'", "None"}}) {
    EXPECT_EQ(coerce(literal(row.given), {.name = "p", .type = row.type}).repr(), row.wanted) << row.given;
  }
}

TEST(OperatorFacts, AreFoundUnderEverySpelling) {
  for (const char* name :
       {"torch.Tensor.relu_", "torch.ops.aten.relu.default", "onnx.13.Relu", "aclnnInplaceRelu"}) {
    EXPECT_TRUE(operator_facts(name).exact) << name;
  }
  for (const char* name : {"torch.nn.functional.leaky_relu", "torch.softmax", "torch.re", ""}) {
    EXPECT_FALSE(operator_facts(name).exact) << name;
  }
}

}  // namespace
}  // namespace opvet::python
