#include "operators/facts.h"

#include <algorithm>
#include <unordered_map>
#include <vector>

#include "base/spelling.h"
#include "base/text.h"

namespace opvet {
namespace {

struct FactRow {
  bool OperatorFacts::* fact;
  std::string_view names;  // As operator_name gives them.
};

constexpr FactRow kFactRows[] = {
    {&OperatorFacts::exact,
     "abs absolute neg negative positive sign relu relu6 hardtanh threshold hardshrink heaviside copysign"
     " floor ceil trunc fix rint clamp clip clampmin clampmax clipbyvalue maximum minimum fmax fmin"
     " max min amax amin aminmax reducemax reducemin cummax cummin median nanmedian kthvalue mode sort msort"
     " topk where select maskedfill maskedselect maskedscatter indexselect indexfill indexcopy gather take"
     " takealongdim takealongaxis cat concat concatenate stack hstack vstack dstack split chunk unbind narrow"
     " slice clone contiguous copy identity reshape view flatten ravel unflatten squeeze unsqueeze expand"
     " expanddims broadcastto repeat repeatinterleave tile transpose t permute movedim swapaxes flip fliplr"
     " flipud roll rot90 tril triu diag diagonal diagembed pad constantpadnd pixelshuffle pixelunshuffle"
     " channelshuffle unfold"
     " maxpool maxpool1d maxpool2d maxpool3d adaptivemaxpool1d adaptivemaxpool2d adaptivemaxpool3d"
     " zeros ones full eye zeroslike oneslike fulllike zero fill nantonum nextafter"
     " to type typeas tocopy cast half float double bfloat16"
     " eq ne gt ge lt le equal notequal greater greaterequal less lessequal isin"
     " argmax argmin argsort searchsorted bucketize"},
    {&OperatorFacts::takes_decimals, "round"},
    {&OperatorFacts::takes_modulus, "abs absolute sign"},
    {&OperatorFacts::any_tie_order, "sort argsort topk topkv2 kthvalue median nanmedian mode argpartition"},
    {&OperatorFacts::free_vector_signs, "eig eigh eigvals svd linalgeig linalgeigh linalgeigvals linalgsvd"},
    {&OperatorFacts::undefined_values,
     "empty emptylike emptystrided emptypermuted newempty newemptystrided resize resizeas"},
    {&OperatorFacts::own_dtype,
     "to type typeas tocopy cast castlike adacast bitcast half float double bfloat16 nantonum nextafter"
     " spacing matrixrank viewascomplex ampupdatescale ampforeachnonfinitecheckandunscale"},
    {&OperatorFacts::jumps,
     "floor ceil round trunc frac sign sgn fmod remainder mod floordivide floordiv heaviside threshold"
     " hardshrink unique histc bincount nonzero maskedselect"},
    {&OperatorFacts::gradient_jumps,
     "relu relu6 leakyrelu prelu selu hardtanh hardsigmoid hardswish threshold abs clamp clip clampmin"
     " clampmax max min amax amin maximum minimum topk sort median l1loss"},

    {&OperatorFacts::adds_up, "sum mean nansum nanmean"},
    {&OperatorFacts::multiplies_matrices, "mm bmm matmul mv addmm addmv addbmm baddbmm linear"},
    {&OperatorFacts::convolves, "conv1d conv2d conv3d"},
    {&OperatorFacts::attends, "scaleddotproductattention"},

    {&OperatorFacts::random,
     "rand randn randint randperm randlike randnlike randintlike random uniform normal bernoulli poisson"
     " multinomial exponential geometric cauchy lognormal rrelu gumbelsoftmax droppath stochasticdepth"
     " fractionalmaxpool2d fractionalmaxpool3d randomuniform randomnormal randomuniformlike"
     " randomnormallike randomstandardnormal truncatednormal"},
    {&OperatorFacts::dropout,
     "dropout dropout1d dropout2d dropout3d nativedropout featuredropout alphadropout featurealphadropout"
     " npudropout dropoutext"},
    {&OperatorFacts::optional_dropout,
     "scaleddotproductattention scaleddotproductattentionmath scaleddotproductflashattention"
     " scaleddotproductflashattentionforcpu scaleddotproductefficientattention multiheadattentionforward"},
    {&OperatorFacts::nondeterministic,
     "indexadd scatteradd scatterreduce indexreduce indexput bincount histc"},

    // Sums made in place, attention's probabilities, a histogram's positions, an interpolation's weights.
    {&OperatorFacts::rounds_on_the_way,
     "indexadd scatteradd scatterreduce indexreduce scaleddotproductattention scaleddotproductflashattention"
     " scaleddotproductflashattentionforcpu scaleddotproductefficientattention histc interpolate"
     " fold col2im convtranspose1d convtranspose2d convtranspose3d"},
    {&OperatorFacts::recurs, "gru lstm rnntanh rnnrelu"},
    {&OperatorFacts::takes_accumulate, "indexput put scatter"},
    {&OperatorFacts::takes_rounding_mode, "div divide"},
    {&OperatorFacts::narrow_scalars,
     "eq ne gt ge lt le equal notequal greater greaterequal less lessequal isin"
     " fmod remainder mod pow power softshrink hardshrink xlogy"},
    {&OperatorFacts::narrow_scalars_on_cpu, "add sub subtract rsub radd addr"},

    {&OperatorFacts::refuses_layouts, "view viewas viewascomplex"},
    {&OperatorFacts::overwrites, "copy fill zero normal uniform random bernoulli"},
    {&OperatorFacts::assigns, "setitem indexcopy indexput scatter"},
    {&OperatorFacts::takes_max_norm, "embedding embeddingbag"},
    {&OperatorFacts::adds_to_product, "addmm addmv addbmm baddbmm"},
    {&OperatorFacts::collective_reads, "allreduce reduce send isend"},
};

const std::unordered_map<std::string, OperatorFacts>& facts_by_name() {
  static const auto table = [] {
    std::unordered_map<std::string, OperatorFacts> facts;
    for (const FactRow& row : kFactRows) {
      for (const std::string& name : split(row.names, ' ')) facts[name].*row.fact = true;
    }
    return facts;
  }();
  return table;
}

constexpr std::string_view kForEachPrefix = "foreach";

std::string name_with_for_each(std::string_view spelling) {
  // A registered operator's name may be followed by an overload's.
  constexpr std::string_view kRegistered = "torch.ops.";
  if (spelling.starts_with(kRegistered)) {
    spelling.remove_prefix(spelling.find('.', kRegistered.size()) + 1);
    spelling = spelling.substr(0, spelling.find('.'));
  }
  std::string name = loose_name(spelling.substr(spelling.rfind('.') + 1));
  for (const std::string_view prefix : {"aclnn", "inplace"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  return name;
}

}  // namespace

std::string operator_name(std::string_view spelling) {
  const std::string name = name_with_for_each(spelling);
  return name.starts_with(kForEachPrefix) ? name.substr(kForEachPrefix.size()) : name;
}

bool is_for_each(std::string_view spelling) {
  return name_with_for_each(spelling).starts_with(kForEachPrefix);
}

OperatorFacts operator_facts(std::string_view spelling) {
  const std::string name = operator_name(spelling);
  const auto found = facts_by_name().find(name);
  OperatorFacts facts = found == facts_by_name().end() ? OperatorFacts() : found->second;
  // Everywhere but in PyTorch's tensors, this one interpolates or repeats.
  if (name == "resize")
    facts.undefined_values =
        spelling.find("resize_") != std::string::npos || spelling.find("aten.") != std::string::npos;
  facts.takes_only_shape = name.ends_with("like") && !facts.own_dtype;
  facts.gradient_jumps |= name.find("maxpool") != std::string::npos;
  facts.resamples = mentions(name, {"upsample", "interpolate"});
  facts.scatters_gradient = facts.resamples || mentions(name, {"embedding", "pool", "pad", "unfold", "conv"});
  if (facts.dropout) facts.rate_position = 1;
  if (name.starts_with("scaleddotproductflash")) facts.rate_position = 3;
  if (name == "scaleddotproductefficientattention") facts.rate_position = 5;
  if (name == "multiheadattentionforward") facts.rate_position = 10;
  // Fused operators have many names, and those that draw their own mask take a rate.
  facts.optional_dropout |= found == facts_by_name().end() && name.find("dropout") != std::string::npos &&
                            name.find("mask") == std::string::npos && !name.ends_with("grad") &&
                            !name.ends_with("backward");
  return facts;
}

}  // namespace opvet
