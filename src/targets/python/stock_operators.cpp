#include "targets/python/stock_operators.h"

#include <string>
#include <vector>

#include "base/text.h"

namespace opvet::python {
namespace {

// Names are in lower case, without underscores, and between spaces.
constexpr std::string_view kExact =
    " abs absolute neg negative positive sign relu relu6 hardtanh threshold hardshrink heaviside copysign"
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
    " to type typeas tocopy cast half float double bfloat16 ";
constexpr std::string_view kAnyTieOrder =
    " sort argsort topk topkv2 kthvalue median nanmedian mode argpartition ";
constexpr std::string_view kRandom =
    " rand randn randint randperm randlike randnlike randintlike random uniform normal bernoulli poisson"
    " multinomial exponential geometric cauchy lognormal rrelu gumbelsoftmax dropout dropout1d dropout2d"
    " dropout3d nativedropout alphadropout featurealphadropout fractionalmaxpool2d fractionalmaxpool3d"
    " randomuniform randomnormal randomuniformlike randomnormallike randomstandardnormal truncatednormal ";
// Atomic additions make their order vary on a device.
constexpr std::string_view kNondeterministic =
    " indexadd scatteradd scatterreduce indexreduce indexput bincount histc ";
constexpr std::string_view kAddsInPlace = " indexadd scatteradd scatterreduce indexreduce ";
constexpr std::string_view kRefusesLayouts = " view viewas viewascomplex ";
constexpr std::string_view kOwnDtype =
    " to type typeas tocopy cast castlike adacast bitcast half float double bfloat16 nantonum nextafter"
    " spacing matrixrank viewascomplex ";
constexpr std::string_view kUndefinedValues = " empty emptylike emptystrided newempty ";
constexpr std::string_view kNarrowScalars =
    " eq ne gt ge lt le equal notequal greater greaterequal less lessequal isin"
    " fmod remainder mod pow power softshrink hardshrink xlogy ";
constexpr std::string_view kNarrowScalarsOnCpu = " add sub subtract rsub radd addr ";

std::string base_name(std::string_view name) {
  const std::vector<std::string> parts = split(name, '.');
  if (parts.empty()) return {};
  std::string base = loose_name(name.starts_with("torch.ops.") && parts.size() > 3 ? parts[3] : parts.back());
  for (const std::string_view prefix : {"aclnn", "inplace", "foreach"}) {
    if (base.starts_with(prefix)) base.erase(0, prefix.size());
  }
  return base;
}

}  // namespace

OperatorFacts operator_facts(std::string_view name) {
  const std::string word = " " + base_name(name) + " ";
  const auto among = [&](std::string_view names) { return names.find(word) != std::string_view::npos; };
  OperatorFacts facts;
  facts.contract.exact = among(kExact);
  facts.contract.any_tie_order = among(kAnyTieOrder);
  facts.contract.random = among(kRandom);
  facts.contract.nondeterministic = among(kNondeterministic);
  facts.contract.refuses_layouts = among(kRefusesLayouts);
  facts.own_dtype = among(kOwnDtype);
  facts.undefined_values = among(kUndefinedValues);
  facts.adds_in_place = among(kAddsInPlace);
  facts.takes_accumulate = among(" indexput put ");
  facts.takes_decimals = among(" round ");
  facts.takes_modulus = among(" abs absolute sign ");
  facts.narrow_scalars = among(kNarrowScalars);
  facts.narrow_scalars_on_cpu = among(kNarrowScalarsOnCpu);
  return facts;
}

}  // namespace opvet::python
