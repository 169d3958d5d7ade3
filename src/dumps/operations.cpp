#include "dumps/operations.h"

#include <algorithm>
#include <cctype>

#include "dumps/values.h"

namespace opvet::dumps {
namespace {

// Each list starts and ends with a space.
constexpr std::string_view kRandom =
    " rand randn randint randperm randlike randnlike randintlike normal uniform bernoulli multinomial poisson"
    " exponential geometric cauchy lognormal random rrelu gumbelsoftmax droppath stochasticdepth ";
constexpr std::string_view kJumps =
    " floor ceil round trunc frac sign sgn fmod remainder mod floordivide floordiv heaviside threshold"
    " hardshrink unique histc bincount nonzero maskedselect ";
constexpr std::string_view kJumpingGradients =
    " relu relu6 leakyrelu prelu selu hardtanh hardsigmoid hardswish threshold abs clamp clip clampmin "
    "clampmax"
    " max min amax amin maximum minimum topk sort median l1loss ";
constexpr std::string_view kOverwriting = " copy fill zero normal uniform random bernoulli ";
constexpr std::string_view kAssigning = " setitem indexcopy indexput scatter ";
constexpr std::string_view kAddingToProduct = " addmm addmv addbmm baddbmm ";
constexpr std::string_view kReadingCollectives = " allreduce reduce send isend ";

bool among(std::string_view names, const std::string& name) {
  for (std::size_t at = names.find(name); !name.empty() && at != std::string_view::npos;
       at = names.find(name, at + 1)) {
    if (at > 0 && names[at - 1] == ' ' && names[at + name.size()] == ' ') return true;
  }
  return false;
}

bool is_zero(const Leaf* leaf) {
  return leaf != nullptr && leaf->kind == Leaf::Kind::number && leaf->statistics[0].value == 0;
}

}  // namespace

std::string plain_name(std::string_view operation) {
  std::string name;
  for (const unsigned char letter : operation) {
    if (std::isalnum(letter) != 0) name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

bool is_random(const DumpedCall& call) {
  const std::string name = operation_name(call);
  if (name == "scaleddotproductattention") {
    const Leaf* rate =
        call.find("input.dropout_p") != nullptr ? call.find("input.dropout_p") : call.find("input.4");
    return rate != nullptr && !is_zero(rate);
  }
  if (name.find("dropout") == std::string::npos) return among(kRandom, name);
  const auto switched_off = [&](std::string_view path) { return is_zero(call.find(path)); };
  constexpr std::array<std::string_view, 5> kSwitches = {"input.1", "input.p", "input.2", "input.training",
                                                         "input.train"};
  return std::none_of(kSwitches.begin(), kSwitches.end(), switched_off);
}

bool is_discontinuous(const DumpedCall& call) {
  const std::string name = operation_name(call);
  if (call.direction == Direction::forward) return among(kJumps, name);
  return among(kJumpingGradients, name) || name.find("maxpool") != std::string::npos;
}

bool asks_to_accumulate(const DumpedCall& call) {
  const auto is_set = [&](std::string_view path) {
    return call.find(path) != nullptr && !is_zero(call.find(path));
  };
  if (operation_name(call) == "scatter") return is_set("input.reduce");
  return among(" indexput put ", operation_name(call)) && (is_set("input.accumulate") || is_set("input.3"));
}

bool is_assignment(const DumpedCall& call) {
  return !call.is_module() && !call.is_collective() && call.direction == Direction::forward &&
         among(kAssigning, operation_name(call)) && !asks_to_accumulate(call);
}

bool is_never_read(const DumpedCall& call, const Leaf& leaf) {
  if (call.is_module() || call.is_collective() || call.direction != Direction::forward || !leaf.is_tensor())
    return false;
  if (leaf.path != "input.0") return leaf.path == "input.out";
  const std::string name = operation_name(call);
  if (among(kAddingToProduct, name)) return is_zero(call.find("input.beta"));
  // Unlike `bernoulli_`, `bernoulli` and `normal` read their first argument.
  return (among(kOverwriting, name) && call.operation().ends_with('_')) || name.ends_with("like");
}

bool may_be_uninitialised(const DumpedCall& call, const Leaf& leaf) {
  if (call.is_module() || call.direction != Direction::forward || !leaf.is_tensor()) return false;
  const std::string name = operation_name(call);
  if (name.starts_with("empty") || name.starts_with("newempty") || name == "resize") return true;
  // An assignment leaves the rest of a fresh buffer as it was.
  if (leaf.is_output()) return is_assignment(call);
  // Other collectives take the buffers that they fill among their arguments.
  if (call.is_collective()) return !among(kReadingCollectives, name);
  return is_never_read(call, leaf) ||
         (leaf.path == "input.0" && (among(kOverwriting, name) || is_assignment(call)));
}

bool is_partly_recorded(const DumpedCall& backward, const DumpedCall& forward) {
  if (backward.is_module()) return false;
  std::vector<Shape> wanted;
  std::vector<Shape> recorded;
  for (const Leaf& leaf : forward.leaves) {
    if (!leaf.is_output() && leaf.requires_grad.value_or(false)) wanted.push_back(leaf.shape);
  }
  for (const Leaf& leaf : backward.leaves) {
    if (leaf.is_output() && leaf.is_tensor()) recorded.push_back(leaf.shape);
  }
  return wanted != recorded;
}

double coarsest_rounding(const DumpedCall& call) {
  double coarsest = 0;
  for (const Leaf& leaf : call.leaves) {
    if (leaf.dtype) coarsest = std::max(coarsest, unit_roundoff(*leaf.dtype));
  }
  return coarsest;
}

}  // namespace opvet::dumps
