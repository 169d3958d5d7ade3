#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "explore/wide/changes.h"

namespace opvet {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

Value integers(std::initializer_list<int> numbers) {
  std::vector<Value> items;
  for (const int number : numbers) items.push_back(Value::integer(number));
  return Value::sequence(Value::Kind::list, std::move(items));
}

Variant with_inputs(const std::vector<Shape>& shapes) {
  Variant variant{{.kind = CaseKind::kernel}};
  for (const Shape& shape : shapes)
    variant.c.add_slot("x" + std::to_string(variant.c.slots.size()), Slot::Form::single, Role::input,
                       {{.shape = shape}});
  return variant;
}

bool apply_change(Change change, Variant& variant, const Vocabulary& vocabulary = {},
                  std::uint64_t seed = 0) {
  Random random(seed);
  return change(variant, {random, vocabulary, Case()});
}

TEST(MoveDim, EqualDimsAndTheirIndicesMoveWithoutAGuess) {
  Variant variant = with_inputs({{10, 4}, {4}, {10}});
  variant.c.tensors[1].dtype = DType::int32;
  variant.c.tensors[1].data = {.stated = true, .low = 0, .high = 9};
  move_dim(variant, 0, 0, 6, Tie::equal);
  EXPECT_THAT(variant.c.tensors[2].shape, ElementsAre(6));
  EXPECT_EQ(variant.c.tensors[1].data.high, 5);
  EXPECT_THAT(variant.guesses, IsEmpty());
}

TEST(MoveDim, AnyOtherTieIsAGuess) {
  Variant gate = with_inputs({{3, 5}, {3, 10}});
  move_dim(gate, 0, 1, 8, Tie::multiples);
  EXPECT_THAT(gate.c.tensors[1].shape, ElementsAre(3, 16));
  EXPECT_THAT(gate.guesses, ElementsAre(kGuessOfShapes));

  Variant counted = with_inputs({{7}});
  counted.c.attributes.set("count", Value::integer(7));
  move_dim(counted, 0, 0, 9, Tie::equal);
  EXPECT_THAT(counted.guesses, ElementsAre("the attribute 'count'"));
}

TEST(SetMembers, AnOutputStaysInItsInputsMemory) {
  Variant variant = with_inputs({{2}, {3}});
  variant.c.add_slot("y", Slot::Form::single, Role::output, {{.shape = {3}, .reuses = 1}});
  set_members(variant.c, 0, {});
  EXPECT_EQ(variant.c.slots[0].form, Slot::Form::absent);
  EXPECT_EQ(variant.c.tensors[1].reuses, 0);
}

TEST(WideChanges, ListsOfOneLengthKeepOneLength) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    Variant variant;
    variant.c.add_slot("x", Slot::Form::list, Role::input, {{.shape = {4}}, {.shape = {5}}});
    variant.c.add_slot("scalars", Slot::Form::single, Role::input, {{.shape = {2}}});
    variant.c.add_slot("y", Slot::Form::list, Role::output, {{.reuses = 0}, {.reuses = 1}});
    ASSERT_TRUE(apply_change(change_list_length, variant, {}, seed));
    const Case& c = variant.c;
    const std::size_t length = c.slots[0].count;
    EXPECT_EQ(c.slots[2].count, length);
    EXPECT_THAT(c.tensors[length].shape, ElementsAre(length));
    EXPECT_EQ(c.tensors.back().reuses, length - 1);
  }
}

TEST(WideChanges, AnotherFormatTakesDimsAndListsAlong) {
  Variant variant = with_inputs({{2, 3, 5, 7}});
  EXPECT_FALSE(apply_change(reorder_axes, variant));
  variant.c.tensors[0].format = variant.c.tensors[0].original_format = "NCHW";
  variant.c.attributes.set("data_format", Value::text("NCHW"));
  variant.c.attributes.set("ksize", integers({1, 1, 4, 6}));
  ASSERT_TRUE(apply_change(reorder_axes, variant));
  EXPECT_THAT(variant.c.tensors[0].shape, ElementsAre(2, 5, 7, 3));
  EXPECT_EQ(variant.c.tensors[0].original_format, "NHWC");
  EXPECT_EQ(variant.c.attributes.repr(), "{'data_format': 'NHWC', 'ksize': [1, 4, 6, 1]}");
}

TEST(WideChanges, AnAttributeThatNamesTheOutputsDtypeFollowsIt) {
  Variant variant = with_inputs({{4}});
  variant.c.add_slot("y", Slot::Form::single, Role::output, {{.dtype = DType::int8}});
  const std::vector other = {DType::float16, DType::uint8};
  const Vocabulary vocabulary{.attributes = {{"dst_type", Value::integer(info(DType::int8).acl_id), true}},
                              .dtype_sets = {other, other}};
  ASSERT_TRUE(apply_change(change_dtypes, variant, vocabulary));
  EXPECT_EQ(variant.c.attributes.get("dst_type"), Value::integer(info(DType::uint8).acl_id));
}

TEST(WideChanges, NotesAmongTheAttributesAreLeftAlone) {
  Variant variant = with_inputs({{4}});
  variant.c.attributes.set("remark", integers({1, 2}));
  variant.c.attributes.set("x0", integers({3}));
  variant.c.attributes.set("step", Value::integer(5));
  keep_idle_attributes(variant, {.attributes = {{"step", Value::integer(1)}}});
  std::vector<std::int64_t> values;
  for (const AttributeInteger& place : attribute_integers(variant)) values.push_back(place.value);
  EXPECT_THAT(values, ElementsAre(3, 5));
}

}  // namespace
}  // namespace opvet
