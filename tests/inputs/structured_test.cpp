#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "base/error.h"
#include "cases/literal/literal.h"
#include "inputs/generate.h"
#include "tensor/convert.h"

namespace opvet {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::Le;

// The second input of a case whose first has `extent` rows.
std::vector<double> structured(const std::string& entry, const Shape& shape, std::int64_t extent,
                               std::uint64_t seed = 0, DType dtype = DType::int32) {
  Case c{.name = "row"};
  c.add_slot("x", Slot::Form::single, Role::input, {{.shape = {extent, 1}}});
  c.add_slot("y", Slot::Form::single, Role::input,
             {{.dtype = dtype, .shape = shape, .structure = structure_from(parse_literal(entry))}});
  Arena arena;
  const Tensor values = cast(make_inputs(c, {.seed = seed}, arena)[1], DType::float64);
  return {values.as<double>(), values.as<double>() + values.elements()};
}

TEST(Structured, EachKindHoldsAtEverySize) {
  for (std::int64_t count = 1; count < 12; ++count) {
    for (const std::int64_t extent : {count, count + 1, 3 * count + 20}) {
      const auto made = [&](const std::string& kind, std::int64_t length) {
        return structured("{'is': '" + kind + "', 'of': (0, 0)}", {length}, extent, count);
      };
      EXPECT_THAT(made("indices", count), Each(AllOf(Ge(0), Le(extent - 1))));
      EXPECT_THAT(made("lengths", count), Each(AllOf(Ge(1), Le(extent))));
      const std::vector<double> slots = made("distinct", count);
      EXPECT_THAT(slots, Each(AllOf(Ge(0), Le(extent - 1))));
      EXPECT_EQ(std::set(slots.begin(), slots.end()).size(), count);
      const std::vector<double> offsets = made("offsets", count + 1);
      EXPECT_EQ(offsets.front(), 0);
      EXPECT_EQ(offsets.back(), extent);
      EXPECT_EQ(std::ranges::adjacent_find(offsets, std::greater_equal()), offsets.end());
      const std::vector<double> counts = made("counts", count);
      EXPECT_EQ(std::accumulate(counts.begin(), counts.end(), 0.0), extent);
    }
  }
}

TEST(Structured, EdgesReachTheExtremes) {
  EXPECT_THAT(structured("{'is': 'lengths', 'of': (0, 0), 'edge': 'empty'}", {1}, 9), ElementsAre(0));
  EXPECT_THAT(structured("{'is': 'counts', 'of': (0, 0), 'edge': 'empty'}", {2}, 9),
              testing::UnorderedElementsAre(0, 9));
  EXPECT_THAT(structured("{'is': 'positions', 'of': (0, 0), 'edge': 'ends'}", {3}, 9), ElementsAre(6, 7, 8));
  EXPECT_THAT(structured("{'is': 'distinct', 'of': (0, 0), 'edge': 'ends'}", {4}, 99),
              testing::UnorderedElementsAre(0, 1, 97, 98));
  EXPECT_THAT(structured("{'is': 'indices', 'of': (0, 0), 'sentinel': -100}", {99}, 2),
              AllOf(Contains(-100), Contains(1), Each(testing::AnyOf(-100, 0, 1))));
}

TEST(Structured, MasksKeepTheirShapeAndValues) {
  EXPECT_THAT(structured("'causal'", {2, 3}, 1), ElementsAre(1, 0, 0, 1, 1, 0));
  EXPECT_THAT(structured("{'is': 'causal', 'from_end': True, 'kept': 0, 'masked': -1e30}", {2, 3}, 1, 0,
                         DType::float16),
              ElementsAre(0, 0, -65504, 0, 0, 0));
  const std::vector<double> runs = structured("{'is': 'mask', 'edge': 'runs'}", {1, 160}, 1);
  EXPECT_THAT(std::span(runs).first(150), Each(0));
  EXPECT_EQ(runs.back(), 1);
}

TEST(Structured, WhatHasNoRoomIsAnError) {
  EXPECT_THROW(structured("{'is': 'distinct', 'of': (0, 0)}", {5}, 4), Error);
  EXPECT_THROW(structured("{'is': 'indices', 'of': (0, 0)}", {5}, 0), Error);
  EXPECT_THROW(structured("{'is': 'indices', 'of': (0, 2)}", {5}, 4), Error);
  EXPECT_THROW(structured("{'is': 'indices', 'of': (0, 0)}", {5}, 999, 0, DType::int8), Error);
  EXPECT_THROW(structured("'offsets'", {5}, 4), Error);
  EXPECT_THROW(structured("'ofsets'", {5}, 4), Error);
}

TEST(Structured, AnEntryIsWrittenAsItIsRead) {
  for (const char* entry :
       {"'mask'", "{'is': 'lengths', 'of': [(2, 1), 'block'], 'edge': 'empty', 'like': 1}",
        "{'is': 'causal', 'kept': None, 'masked': -2.5, 'from_end': True}"}) {
    EXPECT_EQ(structure_value(structure_from(parse_literal(entry))).repr(), parse_literal(entry).repr());
  }
}

}  // namespace
}  // namespace opvet
