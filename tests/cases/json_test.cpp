#include <set>

#include "reading.h"

namespace opvet {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string nested(const std::string& inputs, const std::string& id = "case00007") {
  return R"({"cases": [{"id": ")" + id +
         R"(", "params": {"_group": "tail", "axis": -1}, "tensors": {"inputs": {)" + inputs +
         R"(}, "outputs": {"y": {"shape": [3], "dtype": "float16"}}}}]})";
}

std::string input(const std::string& name, const std::string& more = "",
                  const std::string& dtype = "float32") {
  return fmt::format(R"("{}": {{"shape": [3], "dtype": "{}", {}}})", name, dtype, more);
}

std::vector<std::string> names_of(const std::vector<Case>& cases) {
  std::vector<std::string> names(cases.size());
  std::ranges::transform(cases, names.begin(), &Case::name);
  return names;
}

std::vector<Case> expanded(const std::string& text) {
  return read_cases(text, "low.json", {.expand_ranges = true});
}

constexpr std::string_view kFlat = R"([{"id": "c", "source": "path", "params": {}, "meta": {},
  "inputs": {"xs": {"kind": "tensor_list", "dtype": "int8", "format": "NCHW", "tensor_count": 2,
                    "data_range": "zero", "tensors": [{"shape": [1]}, {"shape": [2], "dtype": "bool"}]},
             "w": {"kind": "tensor", "dtype": "float32", "shape": [], "param_type": "OPTIONAL"}},
  "outputs": {"y": {"kind": "tensor", "dtype": "int8", "shape": [3], "present": false}}}])";

TEST(WhiteBox, NestedForm) {
  const Case c =
      read_cases(nested(input("x") + R"(, "parts": [{"shape": [], "dtype": "int8"}], "bias": null)"),
                 "a.json")
          .at(0);
  EXPECT_EQ(c.name, "case00007");
  EXPECT_EQ(slots_text(c), "float32[3] (int8[]) None out:float16[3]");
  EXPECT_EQ(c.slots.at(1).name, "parts");
  EXPECT_EQ(c.attributes.repr(), "{'axis': -1}");
}

TEST(WhiteBox, FlatForm) {
  const Case c = read_cases(std::string(kFlat), "a.json").at(0);
  EXPECT_EQ(slots_text(c), "(int8[1] bool[2]) float32[] out:None");
  EXPECT_EQ(c.tensors.at(1).format, "NCHW");
  EXPECT_EQ(data_text(c.tensors.at(1).data), "uniform 0..0");
}

TEST(WhiteBox, RangesAndDomains) {
  const std::string within = R"({"type": "range", "min": -1, "max": null})";
  const std::string above = R"({"type": "range", "min": 20})";
  for (const auto& [range, domain, dtype, wanted] : std::vector<std::array<std::string, 4>>{
           {"normal", "null", "float32", "normal 0..0 1..1"},
           {"normal", R"({"type": "positive"})", "float32", "uniform 0.01..10.01"},
           {"normal", R"({"type": "non_negative"})", "float32", "uniform 0..10"},
           {"normal", R"({"type": "non_zero"})", "float32", "normal 0..0 1..1 least 0.1"},
           {"normal", within, "float32", "uniform -1..10"},
           {"normal", above, "float32", "uniform 20..30"},
           {"negative", "null", "float32", "uniform -10..0"},
           {"negative", within, "float32", "uniform -1..0"},
           {"near_zero", within, "float32", "uniform -0.01..0.01"},
           {"near_zero", above, "float32", "uniform 20..30"},
           {"tiny_pos", "null", "float32", "uniform 1e-06..1e-06"},
           {"tiny_pos", within, "float32", "uniform 1e-07..1e-05"},
           {"all_ones", "null", "float32", "uniform 1..1"},
           {"extreme", "null", "float16", "uniform 65504..65504"},
           {"extreme", "null", "float64", "uniform 3.4e+38..3.4e+38"},
           {"with_inf", "null", "float32", "normal 0..0 1..1 first inf"},
           {"with_nan", "null", "float32", "normal 0..0 1..1 first nan"},
           {"normal", "null", "int32", "uniform -10..11"},
           {"normal", R"({"type": "positive"})", "int32", "uniform 1..11"},
           {"normal", R"({"type": "non_zero"})", "uint8", "uniform 1..11"},
           {"extreme", "null", "int8", "uniform 127..127"},
           {"with_nan", "null", "int8", "uniform -10..11"}}) {
    const std::string fields = fmt::format(R"("_data_range": "{}", "_value_domain": {})", range, domain);
    EXPECT_EQ(data_text(read_cases(nested(input("x", fields, dtype)), "a.json").at(0).tensors.at(0).data),
              wanted)
        << fields << dtype;
  }
}

TEST(WhiteBox, TheHighSet) {
  const auto cases = expanded(nested(input("x") + "," + input("w") + R"(, "bias": null)"));
  ASSERT_EQ(cases.size(), 9 + 8 * 2);
  EXPECT_EQ(cases[0].name, "case00007_all_normal");
  EXPECT_EQ(cases[17].name, "case00007_w_zero");
  EXPECT_EQ(data_text(cases[17].tensors.at(0).data), "normal 0..0 1..1");
  EXPECT_EQ(data_text(cases[17].tensors.at(1).data), "uniform 0..0");
  EXPECT_THAT(
      names_of(
          expanded(nested(input("x", R"("_value_domain": {"type": "range", "min": 0.5, "max": 0.9})"), "c"))),
      ElementsAre("c_all_normal", "c_all_tiny_pos", "c_all_near_zero", "c_x_tiny_pos", "c_x_near_zero"));
  EXPECT_THAT(names_of(expanded(nested(input("x"), "c_empty"))), ElementsAre("c_empty"));
}

TEST(WhiteBox, AFlatFileFollowsThePolicyBesideIt) {
  const Scratch scratch;
  scratch.write("S5_data_range_policy.json", R"({"inputs": {
      "xs": {"participates": true, "supported": ["all_ones"]},
      "w": {"participates": true, "supported": ["zero", "with_nan"]}}})");
  const auto file = open_case_file(scratch.write("low.json", kFlat), {.expand_ranges = true});
  ASSERT_EQ(file->size(), 3);
  const Case last = file->load(2);
  EXPECT_EQ(file->load(0).name + " " + last.name, "c c_range01");
  EXPECT_EQ(data_text(last.tensors.at(0).data), "uniform 1..1");
  EXPECT_EQ(data_text(last.tensors.at(2).data), "normal 0..0 1..1 first nan");
}

std::string entry(const std::string& type, const std::string& dtype, const std::string& range,
                  const std::string& name = "") {
  return fmt::format(R"({{"name": "{}", "type": "{}", "dtype": "{}", "shape": [4], "range_values": {}}})",
                     name, type, dtype, range);
}

Case atk_case(const std::string& inputs, const std::string& more = R"("id": 4)") {
  return read_cases(
             R"([{"name": "torch.amax", "aclnn_name": "Amax", "inputs": [)" + inputs + "], " + more + "}]",
             "a.json")
      .at(0);
}

TEST(Atk, ArgumentsKeepTheirOrder) {
  const Case c = atk_case(
      fmt::format("{}, [{}], {}, [{}, {}], [{}], {}, {}, {}, {}, {}", entry("tensor", "bf16", "[-2, 2]"),
                  entry("tensors", "fp16", "1", "xs"), entry("scalar", "float", "[3]"),
                  entry("attrs", "int", "1", "dim"), entry("attrs", "int", "[-1]"),
                  entry("attr_tuple", "int64_t", "2"), entry("attr", "bool", R"(["-inf"])"),
                  entry("attr", "double", "2"), entry("attr", "torch_dtype", R"(["bfloat16"])"),
                  entry("tensor", "fp32", R"("default")"),
                  entry("attr", "non_param", R"("NCHW_nd")", "format")),
      R"("id": 4, "api_type": "mine", "standard": {"acc": {"single_bm": {"type": "high_precision"}}})");
  EXPECT_EQ(fmt::format("{} {} {}", c.name, c.op, c.reference), "aclnnAmax_4 aclnnAmax torch.amax");
  EXPECT_EQ(slots_text(c), "bfloat16[4] (float16[4]) None");
  EXPECT_EQ(Value::sequence(Value::Kind::list, c.arguments).repr(),
            "[{'name': '', 'slot': 0}, {'name': 'xs', 'slot': 1}, {'name': '', 'scalar': 0}, "
            "{'name': 'dim', 'value': [1, -1]}, {'name': '', 'value': (2,)}, {'name': '', 'value': True}, "
            "{'name': '', 'value': 2.0}, {'name': '', 'value': 'torch.bfloat16'}, {'name': '', 'slot': 2}]");
  EXPECT_EQ(c.tensors.at(0).format + " " + c.tensors.at(1).format, "NCHW ND");
  EXPECT_EQ(c.options.api_type, "mine");
  EXPECT_EQ(c.tolerances.at(0).standard + " " + c.tolerances.at(0).level, "single_bm high_precision");
}

TEST(Atk, RangeForms) {
  for (const auto& [dtype, range, wanted] : std::vector<std::array<std::string, 3>>{
           {"fp32", "[1, -0.5]", "uniform -0.5..1"},
           {"int32", "[0, 9]", "range 0..9"},
           {"bool", "[true, false]", "range 0..1"},
           {"fp32", R"(["-inf", "inf"])", "range -inf..inf"},
           {"bool", R"(["true", "False"])", "range 0..1"},
           {"fp32", R"(["2**-1", "1e1"])", "uniform 0.5..10"},
           {"fp16", "\"(0, 1)\"", "uniform 6.103515625e-05..0.9990234375"},
           {"bf16", R"("( -5, 3 ]")", "uniform -4.96875..3"},
           {"int8", "\"[0, 4)\"", "range 0..3"},
           {"fp16", "\"[1, inf)\"", "uniform 1..65504"},
           {"fp32", "[3, 1, 2]", "range 1..3 +2"},
           {"fp32", R"("nan")", "range nan..nan"},
           {"fp32", R"({"name": "nd", "mean": [-100, 100], "std": [1, 25]})", "normal -100..100 1..25"}}) {
    EXPECT_EQ(data_text(atk_case(entry("tensor", dtype, range)).tensors.at(0).data), wanted);
  }
  EXPECT_EQ(slots_text(atk_case(entry("tensor", "fp32", R"(["null"])"))), "float32[0]");
}

TEST(Atk, NumbersMayBeText) {
  const auto value = [](const std::string& dtype, const std::string& range) {
    const Case c = atk_case(entry("attr", dtype, range));
    return c.problem.empty() ? c.arguments.at(0).at("value").repr() : c.problem;
  };
  EXPECT_EQ(value("bool", R"("false")"), "False");
  EXPECT_EQ(value("int", "\"(1, 3)\""), "2");
  EXPECT_EQ(value("int8", R"(["-inf"])"), "-128");
  EXPECT_THAT(value("int", "\"(1, 2)\""), HasSubstr("no int64 lies in"));
  EXPECT_THAT(value("double", R"("half")"), HasSubstr("'half' is not a number"));
  const Case c = atk_case(
      "", R"("id": 1, "default_seed": 1.0, "standard": {"acc": {"single_bm": {"fp32_error": "2**-12"}}})");
  EXPECT_EQ(c.tolerances.at(0).parameters.at("fp32_error"), 0x1p-12);
  EXPECT_EQ(c.data_seed, 1);
}

TEST(Atk, AnAttributeIsDrawnFromItsWholeInterval) {
  std::set<std::int64_t> drawn;
  for (int id = 0; id < 30; ++id) {
    const Case c = atk_case(entry("attr", "int", "[-1, 1]"), fmt::format(R"("id": {})", id));
    drawn.insert(c.arguments.at(0).at("value").as_int64());
  }
  EXPECT_THAT(drawn, ElementsAre(-1, 0, 1));
}

TEST(Json, ABadCaseNamesItsLineAndField) {
  const auto cases = read_cases(R"([
    {"id": "a", "inputs": {"x": {"shape": [1], "dtype": "flot32"}}},
    {"id": "b", "inputs": {"x": {"shape": [1]
                                 "dtype": "int8"}}},
    {"id": "c", "inputs": {"x": {"shape": [1], "dtype": "int8", "data_range": "zeros"}}},
    {"id": 1, "aclnn_name": "Abs", "backward": true, "inputs": []},
    {"id": "a", "inputs": {}}])",
                                "a.json");
  EXPECT_THAT(cases.at(0).problem, HasSubstr("a.json:2: inputs.x: dtype: "));
  EXPECT_THAT(cases.at(1).problem, HasSubstr("line 4"));
  EXPECT_THAT(cases.at(2).problem, HasSubstr("did you mean 'zero'"));
  EXPECT_THAT(cases.at(3).problem, HasSubstr("a.json:6: backward"));
  EXPECT_EQ(cases.at(4).name + cases.at(4).problem, "a@5");
}

TEST(Json, AnUnusableFileSaysWhy) {
  for (const auto& example :
       std::map<std::string, std::string>{{R"({"version": 1})", "an object with \"cases\""},
                                          {"[1, {}]", "no white-box or ATK case"},
                                          {"[{},\n{\"id\": [1,", "a.json:2: the file ends before"},
                                          {"[{}\n{}]", "a.json:2: a comma is missing"},
                                          {"[{\"a\": [1}]", "} does not close the bracket of line 1"},
                                          {"[{\"a]\n}]", "a.json:1: a quote"},
                                          {"[] []", "more text after"},
                                          {std::string(100'000, '['), "nested deeper"}}) {
    EXPECT_THAT([&] { read_cases(example.first, "a.json"); }, FailsWith(example.second));
  }
}

}  // namespace
}  // namespace opvet
