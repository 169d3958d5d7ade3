#include "targets/ascendc/binding.h"

#include "cases/literal/literal.h"
#include "support/scratch.h"

namespace opvet::ascendc {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr DType kFloat = DType::float32;
constexpr DType kHalf = DType::float16;

// Fold(x, axes, optional bias) -> y
Definition fold() {
  return {
      .type = "Fold",
      .inputs = {{.name = "x"}, {.name = "axes", .value_needed = true}, {.name = "bias", .optional = true}},
      .outputs = {{.name = "y"}},
      .attributes = {{.name = "keep_dims", .kind = "bool", .required = true}},
      .columns = {{kFloat, DType::int32, kFloat, kFloat}, {kHalf, DType::int64, kHalf, kHalf}}};
}

Case row_of(const std::vector<DType>& inputs, const std::string& attributes) {
  Case c{.kind = CaseKind::kernel, .attributes = parse_literal(attributes)};
  for (const DType dtype : inputs)
    c.add_slot("", Slot::Form::single, Role::input, {{.dtype = dtype, .shape = {6}}});
  return c;
}

Node node_of(const Definition& definition, Case c) {
  match_slots(definition, c);
  return make_node(definition, c);
}

TEST(Binding, AnAttributeSuppliesAConstantInputInTheDtypeOfItsColumn) {
  const Node node = node_of(fold(), row_of({kHalf}, "{'axes': [0, -1], 'keep_dims': True}"));
  const Tensor& axes = node.inputs[1].at(0).memory;
  ASSERT_EQ(axes.dtype, DType::int64);
  EXPECT_THAT(std::vector(axes.as<std::int64_t>(), axes.as<std::int64_t>() + axes.elements()),
              ElementsAre(0, -1));
  EXPECT_TRUE(node.inputs[2].empty());
  EXPECT_EQ(node.outputs[0].at(0).spec.dtype, kHalf);
  EXPECT_EQ(node.outputs[0].at(0).spec.shape, kUnknownRank);
  EXPECT_NO_THROW(check_against_definition(fold(), node));
}

TEST(Binding, ARowThatCannotMatchSaysWhy) {
  EXPECT_THAT([] { node_of(fold(), row_of({kHalf, kHalf, kHalf, kHalf}, "{}")); },
              FailsWith("the row has 4 inputs, and Fold has 3: x, axes, bias"));
  EXPECT_THAT([] { node_of(fold(), row_of({kHalf}, "{'keep_dimz': True}")); },
              FailsWith("did you mean 'keep_dims'?"));
}

TEST(Binding, TensorsSideBySideFillTheOnlyList) {
  const Definition join = {.inputs = {{.name = "x", .is_list = true}, {.name = "weights"}},
                           .outputs = {{.name = "y"}},
                           .columns = {{kFloat, kHalf, kFloat}}};
  const Node node = node_of(join, row_of({kFloat, kFloat, kFloat, kHalf}, "{}"));
  EXPECT_EQ(node.inputs[0].size(), 3U);
  EXPECT_EQ(node.inputs[1].at(0).spec.dtype, kHalf);
}

TEST(Binding, OnlyAnOutputNamedLikeAnInputMayUpdateIt) {
  Definition step = {.inputs = {{.name = "gradient"}, {.name = "weight"}},
                     .outputs = {{.name = "weight"}},
                     .columns = {{kFloat, kFloat, kFloat}}};
  const Node in_place = node_of(step, row_of({kFloat, kFloat}, "{}"));
  EXPECT_FALSE(in_place.inputs[0][0].updated);
  EXPECT_TRUE(in_place.inputs[1][0].updated);
  step.outputs[0].name = "y";
  EXPECT_FALSE(node_of(step, row_of({kFloat, kFloat}, "{}")).inputs[1][0].updated);
}

TEST(Definition, RefusesWhatTheVendorsFrameworkWould) {
  const auto checking = [](const Case& c, Combinations allowed = Combinations::registered) {
    return [=] { check_against_definition(fold(), node_of(fold(), c), allowed); };
  };
  EXPECT_THAT(checking(row_of({kHalf}, "{'keep_dims': True}")),
              ThrowsMessage<Refusal>(HasSubstr("input 'axes'")));
  EXPECT_THAT(checking(row_of({kHalf}, "{'axes': [0]}")), ThrowsMessage<Refusal>(HasSubstr("'keep_dims'")));

  const Case mixed = row_of({kHalf, DType::int32}, "{'keep_dims': True}");
  EXPECT_THAT(checking(mixed), ThrowsMessage<Refusal>(HasSubstr("has no (float16, int32)")));
  EXPECT_NO_THROW(checking(mixed, Combinations::any)());
  EXPECT_THROW(checking(row_of({DType::int8, DType::int32}, "{'keep_dims': True}"), Combinations::any)(),
               Refusal);
}

}  // namespace
}  // namespace opvet::ascendc
