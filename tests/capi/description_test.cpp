#include "targets/capi/description/description.h"

#include "support/scratch.h"

namespace opvet::capi {
namespace {

constexpr std::string_view kScale = R"(format: 1
library: libscale.so
enums:
  Mode: {MODE_PLAIN: 1, MODE_NEGATED: 2}
functions:
  scale:
    signature: void (Mode mode, int n, float alpha, float* x, int incx)
    requires: mode == 'PLAIN'
    operands:
      x: inout vector(n, inc=incx)
    reference: alpha * x
)";

Description load_with(std::string_view written, std::string_view instead) {
  const Scratch scratch;
  std::string text(kScale);
  text.replace(text.find(written), written.size(), instead);
  return load_description(scratch.write("scale.yaml", text));
}

TEST(Description, TakesParametersFromTheSignature) {
  const Description api = load_with("", "");
  const Function& scale = api.function("scale");
  EXPECT_EQ(scale.parameter("mode")->kind, Parameter::Kind::choice);
  EXPECT_EQ(scale.parameter("n")->kind, Parameter::Kind::size);
  EXPECT_EQ(scale.parameter("alpha")->kind, Parameter::Kind::scalar);
  EXPECT_EQ(scale.parameter("incx")->kind, Parameter::Kind::increment);
}

TEST(Description, MistakesGetALineAndASuggestion) {
  const std::vector<std::array<std::string, 4>> mistakes = {
      {"format: 1", "format: 2", ":1:", "format: 1"},
      {"library", "libary", ":2:", "'library'"},
      {"float alpha", "flaot alpha", ":7:", "'float'"},
      {"'PLAIN'", "'PLAN'", ":8:", "'PLAIN'"},
      {"== 'PLAIN'", "in ('NEGATED', 'PLAN')", ":8:", "'PLAIN'"},
      {"requires: mode == 'PLAIN'", "parameters: {side: \"choice('UP')\"}\n    requires: side == 'up'",
       ":9:", "'UP'"},
      {"'PLAIN'", "\u2018PLAIN\u2019", ":8:", "not ASCII"},
      {"inout ", "", ":6:", "no `out` or `inout` operand"},
      {"      x:", "\tx:", ":10:", "not tabs"},
      {"operands", "operand", ":9:", "'operands'"},
      {"vector(", "vectr(", ":10:", "'vector'"},
      {"inc=", "incr=", ":10:", "'inc'"},
      {"vector(n,", "vector(alpa,", ":10:", "'alpha'"},
      {"inc=incx)", "inc=incx", ":10:", ")"},
      {"      x:", "      y:", ":7:", "say what 'x' points to"},
      {"    reference", "   reference", ":11:", "not valid YAML"},
      {"reference: alpha * x", "like: axpy", ":11:", "no fragment is called 'axpy'"},
      {"reference: alpha * x", "steps: cal()", ":11:", "`call`"},
      {"reference: alpha * x", "requires: n > 0", ":11:", "given twice"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT([&] { load_with(mistake[0], mistake[1]); },
                testing::AllOf(FailsWith("scale.yaml" + mistake[2]), FailsWith(mistake[3])))
        << mistake[1];
  }
}

TEST(Description, TakesEveryLineEnd) {
  EXPECT_THAT(load_with("1\nlibrary: libscale.so\n", "1\rlibrary: libscale.so\r\n").function("scale").place,
              testing::EndsWith(":6"));
}

TEST(Description, LeavesOutALibraryWhoseVariableIsNotSet) {
  EXPECT_THAT(load_with("libscale.so", "['${OPVET_TEST_NOT_SET}', libscale.so]").libraries,
              testing::ElementsAre("libscale.so"));
}

TEST(Description, FindsAFunctionByTheEndOfItsName) {
  const Description api = load_description("cblas");
  EXPECT_EQ(api.function("SDOT").name, "cblas_sdot");
  EXPECT_EQ(load_description("aclblas").function("sspmv").name, "aclblasSspmv");
  EXPECT_THAT([&] { api.function("gemm"); }, FailsWith("could be"));
  EXPECT_THAT([&] { api.function("clbas_sgemm"); }, FailsWith("cblas_sgemm"));
}

TEST(Expression, FollowsPython) {
  const auto text_of = [](std::string_view text) {
    return evaluate(parse_expression(text), [](const std::string&) { return Value::integer(7); }).repr();
  };
  EXPECT_EQ(text_of("1 + 2 * n - 3"), "12");
  EXPECT_EQ(text_of("-n // 2"), "-4");
  EXPECT_EQ(text_of("-n % 3"), "2");
  EXPECT_EQ(text_of("n / 2"), "3.5");
  EXPECT_EQ(text_of("'a' if n < 3 else 'b' if n in (7, 8) else 'c'"), "'b'");
  EXPECT_EQ(text_of("not n > 9 and max(1, n) == 7 or 1 / 0"), "True");
  EXPECT_THAT([&] { text_of("n // 0"); }, FailsWith("division by zero"));
  EXPECT_THROW(text_of(std::string(100'000, '(')), Error);
}

}  // namespace
}  // namespace opvet::capi
