#include "reading.h"

namespace opvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> summaries(const std::string& text, const ReadOptions& options = {}) {
  std::vector<std::string> lines;
  for (const Case& c : read_cases(text, "cases.csv", options)) {
    lines.push_back(c.name + " " +
                    (c.kind == CaseKind::c_api ? c.problem + c.attributes.repr() : slots_text(c)));
  }
  return lines;
}

TEST(Tables, GiveTheSameCasesHoweverTheyWereSaved) {
  for (const std::string text : {
           "testcase_name,api_name,tensor_view_shapes,tensor_dtypes\n加,f,\"((2,3),)\",int8",
           "\ufefftestcase_name,api_name,tensor_view_shapes,tensor_dtypes\r\n加,f,\"((2,3),)\",int8\r\n,,,"
           "\r\n",
           "sep=;\rtestcase_name;api_name;tensor_view_shapes;tensor_dtypes\r加;f;((2,3),);int8\r",
           "Cases, v2\n\n\tTestcase Name\tAPI_NAME "
           "\ttensor-view-shapes\ttensor_dtypes\n\t加\tf\t((2,3),)\tint8\n",
           "testcase_name,api_name\u00a0,tensor_view_shapes,tensor_dtypes\n加\u3000, f, "
           "\"((2,\n3),)\",\u00a0int8\n",
       }) {
    EXPECT_THAT(summaries(text), ElementsAre("加 int8[2, 3]")) << text;
  }
}

TEST(Tables, OtherEncodingsAreNamed) {
  const std::string text = "testcase_name,api_name\n\xbc\xd3,f\n";
  EXPECT_THAT([&] { read_cases(text); },
              FailsWith("cases.csv:2: this is not UTF-8 text; name its encoding with --encoding"));
  EXPECT_THAT(summaries(text, {.encoding = "gb18030"}), ElementsAre("加 "));
}

TEST(Tables, AnUnusableFileSaysWhy) {
  for (const auto& example : std::map<std::string, std::string>{
           {"\n", "the table is empty"},
           {"api_nmae,tensor_dtypes\nf,int8\n", "did you mean 'api_name'"},
           {"api_name,remark,Remark\nf,a,b\n", "column remark is there twice"},
           {"function,n,N\nf,1,2\n", "column n is there twice"},
           {"api_name,remark\nf,\"open\ng,\"x\"\n", "cases.csv:2: a quote"},
           {"api_name" + std::string(kMaxColumns, ',') + "x\n", "limit of 1024 columns"},
           {"function,m,n\nf,1..1000,1..1001\n", "more than 1000000 cases"}}) {
    EXPECT_THAT([&] { read_cases(example.first); }, FailsWith(example.second));
  }
}

TEST(Tables, ARepeatedNameRunsUnlessTtkIsImitated) {
  const std::string text = "testcase_name,api_name,tensor_dtype\na,f\na,g\n";
  EXPECT_THAT(summaries(text), ElementsAre("a ", "a@3 "));
  EXPECT_FALSE(read_cases(text, "cases.csv", {.kind = CaseKind::framework}).at(1).enabled);
  const Scratch scratch;
  EXPECT_THAT(open_case_file(scratch.write("cases.csv", text), {})->warnings,
              ElementsAre(HasSubstr("did you mean 'tensor_dtypes'"), HasSubstr("also named a")));
}

TEST(Tables, AHeadingIsSelectedAsItsWholeCaseIs) {
  const Scratch scratch;
  const auto file = open_case_file(
      scratch.write("cases.csv",
                    "testcase_name,api_name,is_enabled,priority,soc_series,device_ids,attributes,details\n"
                    "a,f,False,2,Ascend950,1\n"
                    "a,aclnnAbs,,1,,0,{'dim':\n"
                    ",g,maybe,3\n"
                    "b,h,,,,,,\"{'version': 1, 'kind': 'aclnn'}\"\n"),
      {});
  const auto selection = [](const Case& c) {
    return std::tuple(c.kind, c.id(), c.op, c.source.index, c.enabled, c.priority, c.soc_series,
                      c.device_ids);
  };
  ASSERT_EQ(file->size(), 4U);
  for (std::size_t row = 0; row < file->size(); ++row)
    EXPECT_EQ(selection(file->heading(row)), selection(file->load(row))) << row;
  EXPECT_EQ(file->heading(3).kind, CaseKind::aclnn);
  // The broken attributes are met only by reading the whole row.
  EXPECT_EQ(file->heading(1).problem, "");
  EXPECT_THAT(file->load(1).problem, HasSubstr("column attributes"));
}

TEST(Tables, ADecimalCommaNeverLoosensATolerance) {
  const auto row = [](char separator, const std::string& column, const std::string& cell) {
    return read_cases(fmt::format(
                          "api_name{0}tensor_view_shapes{0}tensor_dtypes{0}{1}\nf{0}\"(4,)\"{0}f32{0}\"{2}\"",
                          separator, column, cell))
        .at(0);
  };
  for (const std::string cell : {"1,00E-03", "0,001", "0,10%", "0,10\u00a0%"}) {
    EXPECT_EQ(row(';', "absolute_precision", cell).tolerances.at(0).parameters.at("atol"), 0.001) << cell;
    EXPECT_THAT(row(',', "absolute_precision", cell).problem, HasSubstr("ambiguous")) << cell;
    EXPECT_THAT(row(';', "precision_tolerances", cell).problem, HasSubstr("ambiguous")) << cell;
  }
  EXPECT_THAT(row(';', "precision_tolerances", "(1,0E-4)").problem, HasSubstr("ambiguous"));
  EXPECT_EQ(row(';', "precision_tolerances", "(0.001,0.001)").problem, "");
  EXPECT_EQ(row(';', "precision_tolerances", "(0,0)").problem, "");
  EXPECT_EQ(row(',', "precision_tolerances", "(0,1e-4)").problem, "");
}

TEST(Tables, ACellUnderNoColumnIsNamed) {
  const Scratch scratch;
  const auto warnings = [&](const std::string& row) {
    return open_case_file(scratch.write("cases.csv", "api_name,absolute_precision\n" + row), {})->warnings;
  };
  EXPECT_THAT(warnings("f,1,5E-08"), ElementsAre(HasSubstr("cases.csv:2: '5E-08' is under no column")));
  EXPECT_THAT(warnings("f,1.5E-08,,"), ElementsAre());
}

TEST(Tables, OnlyApiTablesHaveComments) {
  EXPECT_THAT(summaries("testcase_name,tensor_view_shapes,tensor_dtypes\n#1,\"(4,)\",int8"),
              ElementsAre("#1 int8[4]"));
  EXPECT_THAT(summaries("name,function\n#1,f\n#REF!,f"), ElementsAre("#REF! {}"));
}

TEST(ApiTables, MultiplyListsOut) {
  EXPECT_THAT(summaries("# A comment\nname,function,trans,n\n# Another, \"\nt,f,N|T,1..2\n"),
              ElementsAre("t:trans=N,n=1 {'trans': 'N', 'n': 1}", "t:trans=N,n=2 {'trans': 'N', 'n': 2}",
                          "t:trans=T,n=1 {'trans': 'T', 'n': 1}", "t:trans=T,n=2 {'trans': 'T', 'n': 2}"));
}

TEST(ApiTables, ADecimalCommaIsReadOnlyBetweenSemicolons) {
  EXPECT_THAT(summaries("name;function;alpha\na;f;0,5\nb;f;-5,00E-01\nc;f;\"1,5;2\"\nd;f;1,000\n"),
              ElementsAre("a {'alpha': 0.5}", "b {'alpha': -0.5}", HasSubstr("1.5"),
                          HasSubstr("cases.csv:5: column alpha: '1,000' is ambiguous")));
  EXPECT_THAT(summaries("name;function;n\na;f;1.000\nb;f;1.5\n"),
              ElementsAre(HasSubstr("'1.000' is ambiguous"), "b {'n': 1.5}"));
  EXPECT_THAT(summaries("name\tfunction\talpha\na\tf\t0,5\n"), ElementsAre(HasSubstr("'0,5' is ambiguous")));
}

TEST(ApiTables, ASeedMayHaveAZeroFraction) {
  const auto cases = read_cases("function,seed\nf,1.0\nf,1.5\n");
  EXPECT_EQ(cases.at(0).data_seed, 1);
  EXPECT_THAT(cases.at(1).problem, HasSubstr("column seed"));
}

TEST(ApiTables, ANegativeNumberIsNeverReadAsPositive) {
  EXPECT_THAT(summaries("name,function,alpha\na,f,(1.25)\nb,f,\u22121.25\n"),
              ElementsAre(HasSubstr("'(1.25)' is ambiguous"), "b {'alpha': -1.25}"));
}

}  // namespace
}  // namespace opvet
