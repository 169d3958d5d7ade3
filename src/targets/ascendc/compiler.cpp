#include "targets/ascendc/compiler.h"

#include <fmt/ranges.h>

#include <cstdlib>
#include <sstream>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/text.h"
#include "host/build_cache.h"
#include "targets/ascendc/diagnostics.h"

namespace opvet::ascendc {
namespace {

namespace fs = std::filesystem;

// The checks that are left out cost most of the compile time, and a null pointer still faults.
constexpr const char* kHostFlags =
    "-std=gnu++17 -O0 -g1 -pipe -fPIC -w -fpermissive -Wno-narrowing -fno-gnu-unique "
    "-fsanitize=address,undefined -fno-sanitize=vptr,null,alignment,pointer-overflow,nonnull-attribute "
    "-fno-sanitize-recover=all --param=asan-instrumentation-with-call-threshold=0";

constexpr const char* kSanitizerOptions =
    "detect_leaks=0:detect_odr_violation=0:malloc_context_size=0:quarantine_size_mb=8:print_legend=0:"
    "handle_abort=1:max_allocation_size_mb=2048:hard_rss_limit_mb=4096";

Arguments words_of(const std::string& text) {
  Arguments words;
  std::istringstream stream(text);
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

Arguments operator+(Arguments left, const Arguments& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string include(const fs::path& folder) { return "-I" + folder.string(); }

fs::path build(const Arguments& command, const std::string& product) {
  BuildResult result = build_cached(command, product);
  if (result.product.empty()) throw_build_failure(result.messages);
  return std::move(result.product);
}

// `command`, made to start from a header that is parsed once for all operators.
Arguments with_precompiled(const Arguments& command, const fs::path& header) {
  const fs::path compiled = build(command + Arguments{"-x", "c++-header", header}, "precompiled.h.gch");
  return command + Arguments{"-include", compiled.parent_path() / compiled.stem()};
}

std::string ask(const std::string& compiler, const std::string& question) {
  try {
    return std::string(trim(run_command({{compiler, question}}).output));
  } catch (const Error& error) {
    throw Error("Ascend C operators are built with GCC; install g++, or name it in OPVET_CXX ({})",
                error.what());
  }
}

std::string runtime_library(const std::string& compiler, const std::string& name) {
  std::string file = ask(compiler, "-print-file-name=" + name);
  if (!fs::path(file).is_absolute() || !fs::exists(file)) {
    throw Error("{} has no {}, which checks operators' host code; install it", compiler, name);
  }
  return file;
}

}  // namespace

Compiler::Compiler(const TargetSettings& settings, int threads) : threads_(threads) {
  const char* chosen = std::getenv("OPVET_CXX");
  const std::string compiler = chosen != nullptr ? chosen : "g++";
  // The cache knows a compiler only by its command line.
  command_ = {compiler, "-DOPVET_COMPILER=" + content_hash(ask(compiler, "--version"))};
  for (const std::string& folder : settings.include_dirs) command_.push_back(include(fs::absolute(folder)));
  for (const std::string& option : settings.compile_options) {
    if (option.starts_with("-D")) command_.push_back(option);
  }
  const std::string preloaded =
      runtime_library(compiler, "libasan.so") + ":" + runtime_library(compiler, "libubsan.so");
  host_process_ = {{companion_path("opvet-op-host")},
                   {{"LD_PRELOAD", preloaded},
                    {"ASAN_OPTIONS", kSanitizerOptions},
                    {"UBSAN_OPTIONS", "print_stacktrace=1"}}};
}

fs::path Compiler::host_library(const OperatorSource& source, const Project& project) {
  const fs::path headers = resource_path("sim") / "host/include";
  Arguments compile = with_precompiled(command_ + words_of(kHostFlags) + Arguments{include(headers)},
                                       headers / "opvet/host.h");
  for (const fs::path& folder : {source.folder / "op_host", source.folder / "op_kernel", source.folder,
                                 project.repository, project.repository / "common/inc"}) {
    compile.push_back(include(folder));
  }
  // One unit for all files would be a little quicker, but their private names clash.
  Arguments objects(project.host_files.size());
  parallel_for(objects.size(), threads_, [&](std::size_t index) {
    objects[index] = build(compile + Arguments{"-c", project.host_files[index]}, "host.o");
  });
  // The process already has every library. -Bsymbolic keeps the operator's checked copies of inline
  // functions.
  return build(
      Arguments{command_[0], "-shared", "-nodefaultlibs", "-Wl,-Bsymbolic"} + objects + Arguments{"-lgcc"},
      "host.so");
}

Arguments Compiler::kernel_command(const ChipModel& chip) const {
  const fs::path headers = resource_path("sim") / "kernel";
  return Arguments{"clang++-19"} + Arguments(command_.begin() + 1, command_.end()) +
         words_of(read_file(headers / "clang.flags")) +
         Arguments{include(headers), fmt::format("-D__NPU_ARCH__={}", chip.architecture)};
}

fs::path Compiler::kernel_library(const std::string& unit, const ChipModel& chip, const Arguments& includes) {
  const fs::path headers = resource_path("sim") / "kernel";
  return build(with_precompiled(kernel_command(chip), headers / "kernel_operator.h") + includes +
                   Arguments{cached_source(unit, "kernel.cpp")} + words_of(read_file(headers / "link.flags")),
               "kernel.so");
}

std::string Compiler::preprocess_kernel(const std::string& unit, const ChipModel& chip,
                                        const Arguments& includes) {
  return read_file(
      build(kernel_command(chip) + includes + Arguments{"-E", "-P", cached_source(unit, "kernel.cpp")},
            "kernel.ii"));
}

}  // namespace opvet::ascendc
