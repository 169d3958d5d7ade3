#include "targets/ascendc/compile/kernel_type.h"

#include <algorithm>

#include "base/files.h"
#include "opvet/kernel_types.h"

namespace opvet::ascendc {
namespace {

struct NamedKernelType {
  std::string_view ending;
  std::uint64_t code;
  KernelType type;
};

constexpr NamedKernelType kKernelTypes[] = {
    {"_AIV_ONLY", ASCENDC_TPL_AIV_ONLY, {false, 1}},
    {"_AIC_ONLY", ASCENDC_TPL_AIC_ONLY, {true, 0}},
    {"_MIX_AIV_1_0", ASCENDC_TPL_MIX_AIV_1_0, {false, 1}},
    {"_MIX_AIC_1_0", ASCENDC_TPL_MIX_AIC_1_0, {true, 0}},
    {"_MIX_AIC_1_1", ASCENDC_TPL_MIX_AIC_1_1, {true, 1}},
    {"_MIX_AIC_1_2", ASCENDC_TPL_MIX_AIC_1_2, {true, 2}},
};

}  // namespace

std::optional<KernelType> kernel_type_named(std::string_view name) {
  for (const NamedKernelType& known : kKernelTypes) {
    if (name.ends_with(known.ending)) return known.type;
  }
  return std::nullopt;
}

std::optional<KernelType> kernel_type_of_code(std::uint64_t code) {
  const auto* const known = std::ranges::find(kKernelTypes, code, &NamedKernelType::code);
  return known != std::end(kKernelTypes) ? std::optional(known->type) : std::nullopt;
}

std::optional<KernelType> kernel_type_stated(Tokens source, std::size_t index, Tokens body) {
  if (const auto calls = calls_of(body, "KERNEL_TASK_TYPE_DEFAULT"); !calls.empty() && !calls[0].empty())
    return kernel_type_named(calls[0][0].back());
  while (index > 0 && source[index - 1] != ";" && source[index - 1] != "}") --index;
  const Tokens rest = source.subspan(index);
  const Tokens declaration = {rest.begin(), std::ranges::find_first_of(rest, std::array{"{", ";"})};
  if (std::ranges::count(declaration, "__cube__") != 0) return KernelType{true, 0};
  if (std::ranges::count(declaration, "__vector__") != 0) return KernelType{};
  const auto mixes = calls_of(declaration, "__mix__");
  if (mixes.empty() || mixes[0].size() != 2) return std::nullopt;
  if (mixes[0][0][0] == "0") return KernelType{};
  return KernelType{true, mixes[0][1][0] == "0" ? 0 : mixes[0][1][0] == "1" ? 1 : 2};
}

bool may_use_cube_cores(const Includes& includes) {
  return std::ranges::any_of(includes.files(), [](const std::filesystem::path& file) {
    const std::string text = read_file(file);
    return std::ranges::any_of(
        std::array{"Mmad", "asc_mmad", "Matmul", "Fixpipe", "__cube__", "__mix__", "_AIC_"},
        [&](const char* name) { return text.find(name) != std::string::npos; });
  });
}

bool does_cube_work(const std::filesystem::path& cube_library) {
  return read_file(cube_library).find(kCubeWorkNamespace) != std::string::npos;
}

}  // namespace opvet::ascendc
