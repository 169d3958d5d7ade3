#include <gmock/gmock.h>

#include <map>

#include "operators/contract_for.h"
#include "operators/tuning.h"

namespace opvet {
namespace {

using enum DType;
// By name, or by position written as a number.
using Arguments = std::map<std::string, PlainArgument, std::less<>>;

std::string promised(std::string_view name, const Arguments& arguments = {}, DType dtype = float32,
                     bool stock = true) {
  const auto argument = [&](std::string_view wanted, int position) {
    auto found = arguments.find(wanted);
    if (found == arguments.end()) found = arguments.find(std::to_string(position));
    return found == arguments.end() ? PlainArgument() : found->second;
  };
  return contract_text(contract_for({operator_facts(name), argument, dtype, stock}));
}

TEST(Facts, OnlyPyTorchsResizeLeavesValuesUndefined) {
  EXPECT_TRUE(operator_facts("torch.Tensor.resize_").undefined_values);
  for (const char* spelling : {"onnx.Resize", "tf.image.resize", "numpy.resize", "aclnnResize"})
    EXPECT_FALSE(operator_facts(spelling).undefined_values) << spelling;
}

TEST(Operators, HaveOneNameInEverySpelling) {
  for (const char* spelling :
       {"relu", "torch.Tensor.relu_", "torch.ops.aten.relu.default", "torch.ops.aten.relu", "onnx.13.Relu",
        "aclnnInplaceRelu", "torch._foreach_relu", "__relu__"}) {
    EXPECT_EQ(operator_name(spelling), "relu") << spelling;
  }
  EXPECT_TRUE(is_for_each("aclnnForeachAdd"));
  EXPECT_FALSE(is_for_each("torch.add"));
}

TEST(Operators, DropoutIsRandomOnlyWhenItIsOn) {
  EXPECT_EQ(promised("dropout"), "random");
  EXPECT_EQ(promised("dropout", {{"p", {0.1}}, {"training", {1}}}), "random");
  for (const char* off : {"p", "training", "train", "1", "2"})
    EXPECT_EQ(promised("dropout", {{off, {0}}}), "exact");
  EXPECT_EQ(promised("scaled_dot_product_attention"), "");
  EXPECT_EQ(promised("scaled_dot_product_attention", {{"dropout_p", {0}}}), "");
  EXPECT_EQ(promised("scaled_dot_product_attention", {{"4", {0.5}}}), "random");
  EXPECT_EQ(promised("multi_head_attention_forward", {{"4", {8}}, {"10", {0}}}), "");
  EXPECT_EQ(promised("multi_head_attention_forward", {{"4", {8}}, {"10", {0.1}}}), "random");
  EXPECT_EQ(promised("bias_dropout_add", {{"p", {0.5}}}), "random");
  EXPECT_EQ(promised("dropout_do_mask", {{"p", {0.5}}}), "");
}

TEST(Operators, ArgumentsDecideWhatIsExactAndWhatIsFree) {
  EXPECT_EQ(promised("round"), "exact");
  EXPECT_EQ(promised("round", {{"decimals", {2}}}), "");
  EXPECT_EQ(promised("abs", {}, complex64), "");
  EXPECT_EQ(promised("embedding", {{"max_norm", {1}}}), "updates=0 1");
  EXPECT_EQ(promised("embedding"), "");
  EXPECT_EQ(promised("sort"), "exact, any_tie_order");
  EXPECT_EQ(promised("sort", {{"stable", {1}}}), "exact");
}

TEST(Operators, OnlyTheFrameworksOwnCodeIsKnownToRoundOnTheWay) {
  const Arguments truncating = {{"rounding_mode", {.text = "trunc"}}};
  EXPECT_EQ(promised("div", truncating, float16), "intermediates=float16");
  EXPECT_EQ(promised("div", {}, float16), "");
  EXPECT_EQ(promised("div", truncating, float32), "");
  EXPECT_EQ(promised("div", truncating, float16, /*stock=*/false), "");
  EXPECT_EQ(promised("scatter", {{"3", {1, "1"}}}, float16), "");
  EXPECT_EQ(promised("put", {{"3", {1, "True"}}}, float16), "intermediates=float16");
}

TEST(Operators, ASixteenBitDeclarationFollowsTheCase) {
  const auto under = [](const std::vector<DType>& dtypes) {
    return contract_text(following_dtypes(parse_contract("intermediates=bfloat16"), dtypes));
  };
  EXPECT_EQ(under({float16, int64}), "intermediates=float16");
  EXPECT_EQ(under({float32, bfloat16}), "intermediates=bfloat16");
  EXPECT_EQ(under({float32, int64}), "");
  EXPECT_EQ(under({int8, float8_e4m3fn, float32}), "intermediates=bfloat16");
}

TEST(Operators, ATuningWordCountsOnlyAtTheStartOfAWord) {
  for (const char* name : {"BLOCK_M", "num_warps", "numStages", "tile", "CubeMathType", "impl_mode"})
    EXPECT_TRUE(is_tuning_argument(name)) << name;
  for (const char* name : {"quantile", "QUANTILE", "simple", "eps"})
    EXPECT_FALSE(is_tuning_argument(name)) << name;
}

}  // namespace
}  // namespace opvet
