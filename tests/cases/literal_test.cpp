#include "cases/literal/literal.h"

#include <rapidcheck.h>

#include <cmath>

#include "support/scratch.h"

namespace opvet {
namespace {

using Examples = std::vector<std::pair<std::string, std::string>>;

void expect_values(const Examples& examples) {
  for (const auto& [text, value] : examples) EXPECT_EQ(parse_literal(text).repr(), value) << text;
}

void expect_refusals(const Examples& examples) {
  for (const auto& example : examples)
    EXPECT_THAT([&] { parse_literal(example.first); }, FailsWith(example.second)) << excerpt(example.first);
}

TEST(Literal, FollowsPython) {
  expect_values({{"((8,),)*2", "((8,), (8,))"},
                 {"('int8')", "'int8'"},
                 {"1, 2,", "(1, 2)"},
                 {"[1]+[2]", "[1, 2]"},
                 {"-2**2", "-4"},
                 {"2**3**2", "512"},
                 {"2**-1", "0.5"},
                 {"1+2*3-4", "3"},
                 {"7/2", "3.5"},
                 {"-7//2", "-4"},
                 {"-7%3", "2"},
                 {"7.5%-2", "-0.5"},
                 {"1<<70", "1180591620717411303424"},
                 {"~5&6|8^1", "11"},
                 {"True+1", "2"},
                 {"0x1f+0b11+0o7+1_000", "1041"},
                 {"1.00E-08", "1e-08"},
                 {"340282350000000000000000000000000000000", "3.4028235e+38"},
                 {"2**126-1+2**126", "170141183460469231731687303715884105727"},
                 {"1+2j", "complex(1.0, 2.0)"},
                 {"int('-12')+int(2.9)", "-10"},
                 {"float('-inf')", "float('-inf')"},
                 {"{'b': 1, 'a': (), 'b': [None]}", "{'b': [None], 'a': ()}"},
                 {"{1, 2, 1}", "{1, 2}"},
                 {R"('a\x41\u4e2d\'' + r'\n')", R"('aA中\'\\n')"}});
}

TEST(Literal, TakesWhatSpreadsheetsAndKeyboardsWrite) {
  expect_values({{"（‘fp16’，【1，−2】）", "('fp16', [1, -2])"},
                 {"0.10%", "0.001"},
                 {"(0.7 %, -5%, 7%2, 7 % -2)", "(0.007, -0.05, 1, -1)"},
                 {"128/4/2", "16.0"},
                 {"(TRUE, false, null)", "(True, False, None)"},
                 {"'中，‘文’'", "'中，‘文’'"}});
}

TEST(Literal, MinusZeroIsAFloatOnlyWhereAsked) {
  EXPECT_EQ(parse_literal("(-0, -0.0, 1-0, 'v-0', -inf)", MinusZero::real).repr(),
            "(-0.0, -0.0, 1, 'v-0', float('-inf'))");
  EXPECT_EQ(parse_literal("-0").repr(), "0");
}

TEST(Literal, SaysWhatIsWrong) {
  expect_refusals({{"(int8,)", "text needs quotes, as in 'int8'"},
                   {"('中',,)", "character 6"},
                   {"(1, 2", "ends too early"},
                   {"'open", "not closed"},
                   {"1/0", "division by zero"},
                   {"(1,2)[0]", "unexpected text"},
                   {"open('x')", "unknown name"},
                   {"0,05", "05 is not a number"},
                   {"2026-10-10", "it is a date"},
                   {"1/10/26", "it is a date"},
                   {"{1: 2, 3}", "needs a key"},
                   {R"('\ud800')", "not a character"}});
}

TEST(Literal, RefusesWhatIsPastALimit) {
  std::string entries;
  for (std::size_t key = 0; key <= kMaxDictEntries; ++key) entries += std::to_string(key) + ",";
  expect_refusals({{"((8,),)*10**9", "limit of 1000000 values"},
                   {"(((8,)*999,)*999,)*999", "limit of 1000000 values"},
                   {"'ab'*10**12", "limit of 1000000 values"},
                   {"9**9**9", "128 bits"},
                   {"1<<10**30", "128 bits"},
                   {"{" + entries + "}", "limit of 1024 entries"},
                   {std::string(100'000, '('), "nested deeper"},
                   {std::string(100'000, '-'), "nested deeper"},
                   {std::string(kMaxCellBytes + 1, ' '), "longer than the limit"}});
  EXPECT_EQ(parse_literal("((8,),)*4096").items().size(), 4096);
}

TEST(Literal, ReadsJsonAsPythonWritesIt) {
  EXPECT_EQ(parse_json(R"({"a\/b": [NaN, -Infinity, 18446744073709551616, "\ud83d\ude00"]})", 1).repr(),
            "{'a/b': [float('nan'), float('-inf'), 18446744073709551616, '😀']}");
  EXPECT_THAT([] { parse_json("{\"a\": 1\n \"b\": 2}", 7); }, FailsWith("line 8"));
}

TEST(Literal, ReadsBackWhatItWrites) {
  EXPECT_TRUE(rc::check([](std::int64_t whole, double real, const std::string& text) {
    Value value = Value::dict();
    value.set(text, Value::sequence(Value::Kind::tuple,
                                    {Value::integer(whole), Value::real(real), Value::complex(real, -real)}));
    RC_ASSERT(parse_literal(value.repr()) == value);
  }));
}

}  // namespace
}  // namespace opvet
