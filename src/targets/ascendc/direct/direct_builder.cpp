#include "targets/ascendc/direct/direct_builder.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "chip/host_code.h"
#include "targets/ascendc/compile/diagnostics.h"
#include "targets/ascendc/compile/kernel_rewrites.h"
#include "targets/ascendc/direct/cmake_program.h"
#include "targets/ascendc/source/catalog.h"
#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;

constexpr const char* kHostMacros = R"(
#undef __NPU_ARCH__
#undef __CCE_AICORE__
#undef __DAV_VEC__
#undef __DAV_C220_VEC__
#undef __DAV_C310__
#undef __DAV_C310_VEC__
#define __NPU_HOST__ 1
)";

constexpr const char* kProgramRecord = R"(#include "opvet/chip_launches.h"
extern "C" {{
[[gnu::weak, gnu::visibility("hidden")]] extern const opvet::sim::LaunchPlace __start_opvet_places[], __stop_opvet_places[];
static const opvet::sim::CubeKernel opvet_cube_kernels[] = {{{}{{}}}};
extern const opvet::sim::Program opvet_program = {{{}, {}, {}, {}, {}, {}, {}, __start_opvet_places, __stop_opvet_places, {}, opvet_cube_kernels}};
}}
extern "C" [[gnu::constructor(101)]] void opvet_start_runtime() {{ opvet::sim::start_runtime(opvet_program); }}
)";

// The host's own build has made its global objects already.
constexpr const char* kNoConstructors =
    "SECTIONS { /DISCARD/ : { *(.init_array .init_array.* .fini_array .fini_array.*) } } INSERT BEFORE "
    ".init_array;\n";

// What a file and its headers have in them.
struct Contents {
  explicit Contents(const Includes& includes) {
    for (const fs::path& header : includes.answers()) {
      uses_kernel_names |= lies_in(header, simulator_headers(Side::kernel));
      uses_host_classes |= lies_in(header, simulator_headers(Side::host)) && header.filename() != "acl.h" &&
                           header.filename() != "secure_c.h";
    }
    for (const fs::path& file : includes.files()) {
      const std::string text = read_file(file);
      uses_kernel_names |= file.extension() == ".asc";
      const std::vector<std::string_view> words = tokenize(text);
      for (std::size_t at = 0; at < words.size(); ++at) {
        read(words[at]);
        has_kernels |= at >= 2 && words[at - 2] == "<" && words[at - 1] == "<" && words[at] == "<";
        const bool is_declared = at + 2 < words.size() && words[at + 1] == "=" && words[at + 2] != "=";
        if (is_declared && (words[at].starts_with("DT_") || words[at].starts_with("FORMAT_")))
          own_names += fmt::format("#undef {}\n", words[at]);
      }
    }
    uses_kernel_names |= has_kernels;
  }

  void read(std::string_view word) {
    tests_dtypes |= word.starts_with("ORIG_DTYPE");
    has_kernels |= word == "__global__" || word == "__aicore__" || word.starts_with("__simt_");
    uses_kernel_names |= word == "__gm__" || word == "half" || word == "bfloat16_t";
    // Kernels are built so that nothing runs when they are unwound, and then nothing is caught either.
    tells_sides_apart |= word == "__NPU_ARCH__" || word == "__CCE_AICORE__" || word == "__NPU_HOST__" ||
                         word.starts_with("__DAV_") || word == "catch";
  }

  bool has_kernels = false;
  bool uses_kernel_names = false;
  bool uses_host_classes = false;
  bool tells_sides_apart = false;
  bool tests_dtypes = false;  // In #if, where their codes must be macros.
  std::string own_names;      // Frees those that it declares before the vendor's macros would come.
};

}  // namespace

DirectBuilder::DirectBuilder(const TargetSettings& settings, const Paths& folders, const ChipModel& model)
    : repository(folders, settings.dependencies), chip(model), settings_(settings), compiler_(settings, 1) {}

Unit DirectBuilder::compile(const fs::path& source) const {
  const Includes includes = compiler_.includes(repository, Side::direct, source, chip);
  const Contents contents(includes);
  std::string preamble = "#include \"opvet/host_variables.h\"\n";
  if (contents.uses_host_classes) preamble += "#include \"opvet/host.h\"\n";
  if (contents.uses_host_classes && !contents.tests_dtypes) preamble += "#define OPVET_HOST_CLASSES\n";
  if (contents.uses_kernel_names)
    preamble += "#include \"kernel_operator.h\"\n#include \"opvet/launches.h\"\n";
  const auto build = [&](bool is_for_host, bool drops_device_bodies = false, const Arguments& for_cube = {}) {
    Arguments own_flags = KernelRewrites(includes, drops_device_bodies).flags();
    own_flags.insert(own_flags.end(), {"-include", cached_source(contents.own_names, "own_names.h")});
    own_flags.push_back(fmt::format("-DOPVET_UNIT={}ULL", hash64(source.native())));
    own_flags.insert(own_flags.end(), for_cube.begin(), for_cube.end());
    Arguments flags = {"-DOPVET_DIRECT", "-fvisibility=default",
                       "-frtti",         "-fthreadsafe-statics",
                       "-fexceptions",   is_for_host ? "-fcxx-exceptions" : "-fignore-exceptions"};
    // Otherwise no hook sees the fields of a struct on the stack.
    flags.insert(flags.end(), {"-mllvm", "-asan-use-stack-safety=0"});
    if (!for_cube.empty()) flags.emplace_back("-D__DAV_CUBE__");
    return compiler_.direct_object(source, preamble + (is_for_host ? kHostMacros : ""), chip, includes, flags,
                                   own_flags);
  };
  const fs::path object = build(!contents.has_kernels);
  Unit unit = {object, object, contents.has_kernels};
  if (contents.has_kernels && may_use_cube_cores(includes)) {
    const fs::path cube = build(false, false, {"-ffunction-sections", "-fdata-sections"});
    const fs::path declarations = cached_source(kernel_declarations_preamble(), "declarations.h");
    unit.cube_kernels =
        find_cube_kernels(read_file(build(false, false, {"-E", "-P", "-include", declarations})), cube);
    if (!unit.cube_kernels.empty()) unit.cube = cube;
  }
  if (!contents.has_kernels || !contents.tells_sides_apart) return unit;
  try {
    unit.host = build(true);
  } catch (const Error&) {
    // Not at first, since only a compiler can tell for sure where a body ends.
    unit.host = build(true, true);
  }
  return unit;
}

fs::path DirectBuilder::link(std::vector<Unit> units, bool has_main) const {
  // Of an inline function, the first copy is kept.
  std::ranges::stable_partition(units, &Unit::has_kernels);
  const sim::Chip part = configured_chip(chip, settings_);
  std::vector<std::string> options = CMakeProgram(repository.root, {}).options;
  options.insert(options.end(), settings_.compile_options.begin(), settings_.compile_options.end());
  std::erase_if(options, [](const std::string& option) { return !option.starts_with("--cce-auto-sync"); });
  const bool auto_sync = options.empty() || !options.back().ends_with("=off");
  // The simulator gives up a little before its process is ended, since it can name the line.
  const double limit = settings_.timeout_seconds - std::min(1.0, settings_.timeout_seconds / 8);
  std::string cube_kernels;
  for (const Unit& unit : units) {
    for (const auto& [name, vectors] : unit.cube_kernels)
      cube_kernels += fmt::format("{{\"{}\", {}}}, ", name, vectors);
  }
  std::string cube_image = "nullptr";
  const auto image = [&](fs::path Unit::* side, const std::string& vector_image, Arguments inputs) {
    // The cube cores' copy of an inline function comes first, and other files give what it lacks.
    for (const Unit& unit : units) {
      if (!(unit.*side).empty()) inputs.push_back(unit.*side);
    }
    for (const Unit& unit : units) {
      if ((unit.*side).empty()) inputs.push_back(unit.vector);
    }
    inputs.push_back(
        cached_source(fmt::format(kProgramRecord, cube_kernels, static_cast<int>(part.soc), part.vector_cores,
                                  part.ub_bytes, auto_sync, has_main, limit, vector_image, cube_image),
                      "program.cpp"));
    const BuildResult linked = compiler_.link_direct(inputs, fmt::format("code{}", sim::kProgramSuffix));
    if (linked.product.empty()) throw Error("the source does not link:\n{}", link_errors(linked.messages));
    return linked.product;
  };
  const Arguments library = {"-shared", "-Wl,-Bsymbolic,-z,lazy"};
  const auto device_image = [&](fs::path Unit::* side) {
    Arguments flags = library;
    flags.insert(flags.end(), {"-T", cached_source(kNoConstructors, "no_constructors.ld")});
    return nlohmann::json(image(side, "nullptr", flags).string()).dump();
  };
  const bool has_two_sides =
      std::ranges::any_of(units, [](const Unit& unit) { return unit.host != unit.vector; });
  const std::string vector_image = has_two_sides ? device_image(&Unit::vector) : "nullptr";
  if (!cube_kernels.empty()) cube_image = device_image(&Unit::cube);
  return image(&Unit::host, vector_image, has_main ? Arguments() : library);
}

const ChipModel& named_chip(const std::string& soc) {
  const ChipModel* chip = find_chip(soc);
  if (chip == nullptr) throw Error("--soc {}: the simulator has Ascend910B and Ascend950", soc);
  return *chip;
}

Paths sources_under(const fs::path& folder, const ChipModel& chip) {
  Paths files = SourceTree::of({folder}).sources();
  std::erase_if(files, [&](const fs::path& file) {
    return is_for_another_chip(file, chip, folder) || file.filename().string().starts_with('.');
  });
  return files;
}

}  // namespace opvet::ascendc
