#include <limits>

#include "reading.h"

namespace opvet {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(TtkSlots, ListsAbsentAndRankZero) {
  EXPECT_EQ(slots_text(kernel_row({{"input_shapes", "(((2,5),(7,5)),None,(),((0,),))"},
                                   {"input_dtypes", "(('s8','u8'),None,'bf16','double')"},
                                   {"output_shapes", "(6,7)"}})),
            "(int8[2, 5] uint8[7, 5]) None bfloat16[] (float64[0]) out:float32[6, 7]");
}

TEST(TtkSlots, ShortColumnsArePaddedWithTheDefault) {
  const Case c = kernel_row({{"input_shapes", "((1,),)*3"},
                             {"input_formats", "('NCHW','nz')"},
                             {"input_data_ranges", "((5,None),(-0,inf,nan))"}});
  EXPECT_EQ(c.tensors.at(1).format, "FRACTAL_NZ");
  EXPECT_EQ(c.tensors.at(2).format, "ND");
  EXPECT_EQ(data_text(c.tensors[0].data), "range 5..2");
  EXPECT_EQ(data_text(c.tensors[1].data), "range -0..inf +nan");
  EXPECT_FALSE(c.tensors[2].data.stated);
}

TEST(TtkSlots, ListsOfNamesAreNotTakenForOneName) {
  EXPECT_EQ(kernel_row({{"input_formats", "【“ND”，“NCHW”】"}}).tensors.at(1).format, "NCHW");
  EXPECT_THAT(kernel_row({{"input_formats", "ND,NCHW"}}).problem, HasSubstr("is not a format"));
}

TEST(TtkSlots, OneRangeServesAllAndKeepsSixtyFourBits) {
  const Case c = kernel_row({{"input_data_ranges", "(0, 2**63-1)"}});
  EXPECT_EQ(static_cast<std::int64_t>(c.tensors.at(1).data.high), std::numeric_limits<std::int64_t>::max());
}

TEST(TtkSlots, ColumnsThatDoNotFitAreAmbiguous) {
  for (const Cells& cells :
       std::vector<Cells>{{{"input_dtypes", "('f32',)*3"}},
                          {{"input_dtypes", "(('f32','f16'),)"}},
                          {{"input_shapes", "((1,),)*3"}, {"input_dtypes", "('f32','f32')"}},
                          {{"precision_tolerances", "((0,0),(0.1,0))"}},
                          {{"batch_axis", "0"}}}) {
    EXPECT_EQ(kernel_row(cells).problem_word, "CASE_FIELD_AMBIGUOUS") << cells.begin()->second;
  }
}

TEST(TtkSlots, SurplusEntriesAreTakenWhereTheyCanMeanOneThing) {
  EXPECT_EQ(kernel_row({{"output_formats", "('NCHW','NCHW')"}}).tensors.at(2).format, "NCHW");
  EXPECT_EQ(kernel_row({{"output_formats", "('NCHW','ND')"}}).problem_word, "CASE_FIELD_AMBIGUOUS");
  const Case c = kernel_row({{"input_shapes", "(None,((2,),(3,)),(4,))"},
                             {"input_dtypes", "(None,'s8','u8','f16')"},
                             {"input_data_ranges", "(None,(0,1),(0,2),(0,3))"}});
  EXPECT_EQ(slots_text(c), "None (int8[2] uint8[3]) float16[4] out:float32[2, 3]");
  EXPECT_EQ(data_text(c.tensors.at(1).data) + data_text(c.tensors.at(2).data), "range 0..2range 0..3");
}

TEST(TtkSlots, UnknownOriginalDimsMatterOnlyWhenTheFormatChanges) {
  Cells cells = {{"input_ori_shapes", "((-1,-1),(-1,))"}};
  EXPECT_FALSE(kernel_row(cells).tensors.at(0).original_shape);
  cells.insert({{"input_formats", "NZ"}, {"input_ori_formats", "ND"}});
  EXPECT_THAT(kernel_row(cells).problem, HasSubstr("cannot have a dim of -1"));
}

TEST(TtkKeywords, GiveOutputShapes) {
  const auto output = [](Cells cells) {
    cells.insert({"input_shapes", "((4,1,3),(2,1))"});
    const std::string text = slots_text(kernel_row(cells));
    return text.substr(std::min(text.find("out:"), text.size()));
  };
  EXPECT_EQ(output({{"output_shapes", "ELEWISE"}}), "out:float32[4, 2, 3]");
  EXPECT_EQ(output({{"output_shapes", "ELEWISE(2, (None, (1,)))"}}),
            "out:float32[4, 2, 3] out:float32[2, 1]");
  EXPECT_EQ(output({{"output_shapes", "REDUCE((0,))"}}), "out:float32[1, 2, 3]");
  EXPECT_EQ(output({{"output_shapes", "REDUCE((0,))"}, {"attributes", "{'axes': [-1]}"}}),
            "out:float32[4, 2, 1]");
  EXPECT_THAT(kernel_row({{"output_shapes", "ELEMWISE"}}).problem, HasSubstr("did you mean 'ELEWISE'"));
}

TEST(TtkColumns, AttributesMergeInOrder) {
  EXPECT_EQ(
      kernel_row({{"attributes", "{'a': 1, 'b': [2]}"}, {"attributes9", "{'a': -0}"}}).attributes.repr(),
      "{'a': -0.0, 'b': [2]}");
}

TEST(TtkColumns, Selection) {
  const Case c = kernel_row({{"is_enabled", "FALSE"}, {"priority", "2.0"}, {"soc_series", "('A','-B')"}});
  EXPECT_FALSE(c.enabled);
  EXPECT_EQ(c.priority, 2);
  EXPECT_THAT(c.soc_series, ElementsAre("A", "-B"));
  EXPECT_THAT(kernel_row({{"is_enabled", "yes"}}).problem, HasSubstr("write True or False"));
}

TEST(TtkColumns, TolerancesAreStatedOnlyWhenWritten) {
  EXPECT_TRUE(kernel_row({}).tolerances.empty());
  const Case c =
      kernel_row({{"precision_tolerances", "((0.01,0.001),)"}, {"absolute_precision", "1.00E-08"}});
  const std::map<std::string, double> wanted = {{"rtol", 0.01}, {"ptol", 0.001}, {"atol", 1e-8}};
  EXPECT_EQ(c.tolerances.at(0).parameters, wanted);
  EXPECT_THAT(kernel_row({{"absolute_precision", "inf"}}).problem, HasSubstr("finite"));
}

TEST(TtkColumns, InPlaceIndexesCountAbsentInputs) {
  const Case c = kernel_row({{"input_shapes", "(None,(2,3))"}, {"output_inplace_indexes", "(1,)"}});
  EXPECT_EQ(c.tensors.at(1).reuses, 0);
  EXPECT_THAT(kernel_row({{"output_inplace_indexes", "(2,)"}}).problem, HasSubstr("there is no input 2"));
}

TEST(TtkColumns, InPlaceIndexesBeyondTheOutputsAreUpdatedInputs) {
  const Case c = kernel_row({{"input_shapes", "((2,3),)*3"}, {"output_inplace_indexes", "(0,2)"}});
  EXPECT_EQ(c.tensors.at(3).reuses, 0);
  EXPECT_THAT(c.updated_inputs(), ElementsAre(false, false, true, false));
}

TEST(TtkColumns, AMisspeltOneSpoilsTheRowsThatFillIt) {
  for (const std::string column :
       {"atributes", "input_data_range", "precison_tolerance", "isenabled", "contrcat"})
    EXPECT_THAT(kernel_row({{column, "1"}}).problem, HasSubstr(column + " looks like a misspelling"));
  EXPECT_EQ(kernel_row({{"atributes", ""}}).problem, "");
  for (const std::string column : {"remarks", "input_ori_dtypes", "op_type", "precision", "one_core"})
    EXPECT_EQ(kernel_row({{column, "1"}}).problem, "") << column;
  EXPECT_EQ(read_row({{"api_name", "f"}, {"probs", "4"}}, {}).problem, "");
}

TEST(TtkColumns, AdjacentStringsAreJoined) {
  EXPECT_EQ(kernel_row({{"attributes", "{'a': 'relu''', 'b': 'x' \"y\"}"}}).attributes.repr(),
            "{'a': 'relu', 'b': 'xy'}");
}

TEST(TtkColumns, LegacyNamesAndListCounts) {
  const Case c = read_row({{"op_name", "concat"},
                           {"stc_inputs", "((1,),(2,),(3,))"},
                           {"stc_input_dtypes", "('int8','int8','int32')"},
                           {"stc_input_as_list_distribution", "(2,0)"},
                           {"stc_outputs", "((3,),)"},
                           {"output_dtypes", "int8"},
                           {"other_runtime_params", "{'axis': 0}"}},
                          {});
  EXPECT_EQ(slots_text(c), "(int8[1] int8[2]) int32[3] out:int8[3]");
  EXPECT_EQ(c.attributes.repr(), "{'axis': 0}");
}

TEST(TtkCalls, AViewMustLieInItsStorage) {
  Cells cells = {{"tensor_view_strides", "((5,2),None)"},
                 {"tensor_view_offsets", "(1,0)"},
                 {"tensor_storage_shapes", "((14,),None)"}};
  const Case c = call_row(cells);
  EXPECT_EQ(c.tensors.at(0).layout, (Layout{{5, 2}, 1, 14}));
  EXPECT_FALSE(c.tensors.at(1).layout);
  cells["tensor_storage_shapes"] = "((13,),None)";
  EXPECT_THAT(call_row(cells).problem, HasSubstr("needs a storage of 14 elements, not 13"));
}

TEST(TtkCalls, RolesAndScalars) {
  const Case c = call_row(
      {{"api_name", "aclnnAdd"}, {"output_tensor_indexes", "-1"}, {"scalar_dtypes", "('f32',('s8','s8'))"}});
  EXPECT_EQ(c.kind, CaseKind::aclnn);
  EXPECT_EQ(slots_text(c), "float16[3, 2] out:float16[2]");
  EXPECT_EQ(c.scalar_slots.at(1).count, 2);
  EXPECT_EQ(call_row({{"output_tensor_indexes", "-1"}}).problem_word, "OUTPUT_INDEX_INVALID");
  EXPECT_EQ(slots_text(call_row({{"inplace_input_indexes", "0.0"}})), "inout:float16[3, 2] float16[2]");
}

TEST(TtkProblems, NameThePlaceTheTextAndTheNearestName) {
  const auto cases = read_cases(
      "api_name,tensor_view_shapes,tensor_dtypes\n"
      "\n"
      "torch.abs,\"((2,),)\",flaot16\n"
      "torch.abs,((2,3),),float16\n"
      "torch.abs,\"((2,),)\",float16\n");
  EXPECT_THAT(cases.at(0).problem, AllOf(HasSubstr("cases.csv:3: column tensor_dtypes, \"flaot16\""),
                                         HasSubstr("did you mean 'float16'")));
  EXPECT_THAT(cases.at(1).problem, HasSubstr("needs double quotes"));
  EXPECT_EQ(slots_text(cases.at(2)), "float16[2]");
}

TEST(TtkProblems, Limits) {
  const auto problem = [](const std::string& shapes) {
    return call_row({{"tensor_view_shapes", shapes}}).problem;
  };
  EXPECT_EQ(problem("((1,)*32,)"), "");
  EXPECT_THAT(problem("((1,)*33,)"), HasSubstr("limit of 32"));
  EXPECT_THAT(problem("((2**32,2**32),)"), HasSubstr("2^63"));
  EXPECT_EQ(problem("((1,),)*4096"), "");
  EXPECT_THAT(problem("((1,),)*4097"), HasSubstr("limit of 4096 tensors"));
}

}  // namespace
}  // namespace opvet
