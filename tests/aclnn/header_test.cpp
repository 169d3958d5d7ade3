#include "targets/capi/aclnn/header.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "targets/capi/aclnn/roles.h"

namespace opvet::aclnn {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Kind = Parameter::Kind;

std::string declaration(const std::string& op, const std::string& parameters) {
  return "ACLNN_API aclnnStatus " + op + "GetWorkspaceSize(" + parameters +
         ", uint64_t* workspaceSize, aclOpExecutor** executor);\n";
}

Prototype only(const std::string& text) {
  const std::vector<Prototype> found = parse_header(text, "a.h");
  EXPECT_EQ(found.size(), 1U) << text;
  return found.at(0);
}

// One letter a parameter: input, output or both.
std::string roles(const std::string& op, const std::string& parameters) {
  std::string letters;
  for (const Role role : guess_roles(only(declaration(op, parameters))))
    letters += "iob"[static_cast<int>(role)];
  return letters;
}

TEST(AclnnHeader, ReadsTypesHoweverTheyAreSpaced) {
  const Prototype op = only(declaration(
      "aclnnX",
      "aclTensor const *a, const\naclIntArray * b, const float c, char *d, aclTensorList* const e"));
  EXPECT_EQ(op.text(), "aclnnX(a, b, c, d, e)");
  EXPECT_TRUE(op.parameters[0].is_const);
  EXPECT_EQ(op.parameters[1].kind, Kind::array);
  EXPECT_EQ(op.parameters[2].type, DType::float32);
  EXPECT_EQ(op.parameters[3].kind, Kind::text);
  EXPECT_EQ(op.parameters[4].kind, Kind::tensor_list);
  EXPECT_FALSE(op.parameters[4].is_const);
}

TEST(AclnnHeader, LeavesOutWhatIsNotADeclaration) {
  const std::string ghost = declaration("aclnnGhost", "int a");
  const Prototype op = only("\xEF\xBB\xBF/* " + ghost + " */\r\n// " + ghost + "#define G \\\r\n " + ghost +
                            "__attribute__((deprecated(\"aclnnStatus aclnnOldGetWorkspaceSize(\")))\n" +
                            declaration("aclnnX", "int a /* , int b */") +
                            "inline aclnnStatus f() { return aclnnXGetWorkspaceSize(1, 0, 0); }");
  EXPECT_EQ(op.text(), "aclnnX(a)");
  EXPECT_EQ(op.place, "a.h:7");
}

TEST(AclnnHeader, TakesEveryLineEnd) {
  for (const char* end : {"\n", "\r\n", "\r"}) {
    const std::string lead = fmt::format("// A licence{0}#define A \\{0} 1{0}", end);
    EXPECT_EQ(only(lead + declaration("aclnnX", "int a")).place, "a.h:4");
  }
}

TEST(AclnnHeader, ReadsDefaults) {
  const Prototype op = only(declaration(
      "aclnnX", "float a = 0.5f, bool b = true, int64_t c = -1, char* d = \"mean\", int e = f(1, 2)"));
  std::vector<std::string> defaults;
  defaults.reserve(op.parameters.size());
  for (const Parameter& parameter : op.parameters)
    defaults.push_back(parameter.default_value ? parameter.default_value->repr() : "?");
  EXPECT_THAT(defaults, ElementsAre("0.5", "True", "-1", "'mean'", "?"));
}

TEST(AclnnHeader, AProblemStaysWithItsOperator) {
  const auto found =
      parse_header("aclnnStatus aclnnCutGetWorkspaceSize(int a,\n" + declaration("aclnnOdd", "Comm* group") +
                       "aclnnStatus aclnnShortGetWorkspaceSize(int a);\n" + declaration("aclnnGood", "int a"),
                   "a.h");
  ASSERT_EQ(found.size(), 4U);
  EXPECT_THAT(found[0].problem,
              HasSubstr("a.h:1: aclnnCutGetWorkspaceSize: its parameter list does not end"));
  EXPECT_THAT(found[1].problem,
              HasSubstr("a.h:2: aclnnOddGetWorkspaceSize: opvet cannot pass 'group', of type 'Comm *'"));
  EXPECT_THAT(found[2].problem, HasSubstr("does not end in uint64_t* workspaceSize"));
  EXPECT_EQ(found[3].problem, "");
}

TEST(AclnnHeader, ACutHeaderNeverGivesOtherParameters) {
  const std::string whole =
      "/* c */ #if A\n" + declaration("aclnnX", "const aclTensor* a, char* b = \"x\\\"\", double c");
  for (std::size_t length = 0; length <= whole.size(); ++length) {
    for (const Prototype& op : parse_header(whole.substr(0, length), "a.h"))
      EXPECT_TRUE(!op.problem.empty() || op.text() == "aclnnX(a, b, c)") << length;
  }
}

TEST(AclnnRoles, FollowNamesAndConstness) {
  EXPECT_EQ(roles("aclnnX", "const aclTensor* self, int64_t dim, aclTensor* values, aclTensor* indices"),
            "iioo");
  EXPECT_EQ(roles("aclnnX", "const aclTensor* self, const aclTensor* other, const aclTensor* y"), "iio");
  EXPECT_EQ(roles("aclnnX", "aclTensor* self, aclTensor* other, aclTensor* result"), "iio");
  EXPECT_EQ(roles("aclnnX", "const aclTensor* x, const aclTensor* meanOut, const aclTensor* varOutOptional"),
            "ioo");
  EXPECT_EQ(
      roles("aclnnXBackward", "const aclTensor* gradOut, const aclTensor* output, aclTensor* gradInput"),
      "iio");
  EXPECT_EQ(roles("aclnnX", "const aclTensor* grad, const aclTensor* varRef, float rate"), "ibi");
  EXPECT_EQ(roles("aclnnX", "const aclTensor* x, aclTensor* out, aclTensor* meanOut, int mode"), "iooi");
  EXPECT_EQ(roles("aclnnX", "const aclTensor* x, int a, int b, const aclTensor* y, const aclTensor* scale"),
            "iiioo");
  EXPECT_EQ(roles("aclnnX", "const aclTensor* x, int dim, const aclTensor* index, const aclTensor* y"),
            "iiio");
  EXPECT_EQ(roles("aclnnInplaceX", "const aclTensor* self, aclTensor* other"), "bi");
  EXPECT_EQ(roles("aclnnInplaceX", "const aclScalar* self, const aclTensor* otherRef"), "ib");
}

}  // namespace
}  // namespace opvet::aclnn
