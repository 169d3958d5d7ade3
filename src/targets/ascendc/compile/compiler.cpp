#include "targets/ascendc/compile/compiler.h"

#include <fmt/ranges.h>

#include <cstdlib>
#include <sstream>

#include "base/error.h"
#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "host/build_cache.h"
#include "targets/ascendc/compile/diagnostics.h"
#include "targets/ascendc/source/source_text.h"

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

fs::path build(const Arguments& command, const std::string& product, const Includes* includes = nullptr) {
  BuildResult result = build_cached(command, product);
  if (result.product.empty()) throw_build_failure(result.messages, includes);
  return std::move(result.product);
}

// `command`, made to start from a header that is parsed once for all operators.
Arguments with_precompiled(const Arguments& command, const fs::path& header, const Arguments& flags = {}) {
  const fs::path compiled =
      build(command + flags + Arguments{"-x", "c++-header", header}, "precompiled.h.gch");
  return command + Arguments{"-include", compiled.parent_path() / compiled.stem()};
}

std::string ask(const std::string& compiler, const std::string& question) {
  return std::string(trim(run_command({{compiler, question}}).output));
}

// The cache knows a compiler only by its command line, so that has its version.
Arguments find_compiler(const char* variable, const char* usual, const char* purpose) {
  const char* chosen = std::getenv(variable);
  const std::string compiler = chosen != nullptr ? chosen : usual;
  try {
    return {compiler, "-DOPVET_COMPILER=" + content_hash(ask(compiler, "--version"))};
  } catch (const Error& error) {
    throw Error("{}; install {}, or name another in {} ({})", purpose, usual, variable, error.what());
  }
}

std::string runtime_library(const std::string& compiler, const std::string& name) {
  std::string file = ask(compiler, "-print-file-name=" + name);
  if (!fs::path(file).is_absolute() || !fs::exists(file)) {
    throw Error("{} has no {}, which checks operators' host code; install it", compiler, name);
  }
  return file;
}

// Our headers always bring in <climits>. The vendor's do not, so a source may declare an INT_MAX of its own.
std::string undefine_own_limits(const fs::path& source) {
  const std::string text = read_file(source);
  const std::vector<std::string_view> tokens = tokenize(text);
  std::string lines;
  for (std::size_t index = 0; index + 2 < tokens.size(); ++index) {
    const bool is_limit = tokens[index].ends_with("_MAX") || tokens[index].ends_with("_MIN");
    if (is_limit && tokens[index + 1] == "=" && tokens[index + 2] != "=")
      lines += fmt::format("#undef {}\n", tokens[index]);
  }
  return lines;
}

}  // namespace

Compiler::Compiler(const TargetSettings& settings, int thread_count)
    : threads(thread_count),
      host_compiler_(find_compiler("OPVET_CXX", "g++", "operators' host code is built with GCC")),
      kernel_compiler_(
          find_compiler("OPVET_KERNEL_CXX", "clang++-19", "kernels are built with clang 19 or later")) {
  for (const std::string& folder : settings.include_dirs) named_folders_.push_back(fs::absolute(folder));
  for (const std::string& option : settings.compile_options) {
    if (option.starts_with("-D")) macros_.push_back(option);
  }
  const std::string preloaded = runtime_library(host_compiler_[0], "libasan.so") + ":" +
                                runtime_library(host_compiler_[0], "libubsan.so");
  host_process_ = {{companion_path("opvet-op-host")},
                   {{"LD_PRELOAD", preloaded},
                    {"ASAN_OPTIONS", kSanitizerOptions},
                    {"UBSAN_OPTIONS", "print_stacktrace=1"}}};
}

Includes Compiler::includes(const Repository& repository, Side side, const fs::path& source,
                            const ChipModel& chip) const {
  return {repository, side, source, named_folders_, chip.source_folder};
}

fs::path Compiler::host_object(const fs::path& source, const Includes& includes) const {
  const fs::path headers = simulator_headers(Side::host);
  const Arguments command = host_compiler_ + macros_ + words_of(kHostFlags) + Arguments{include(headers)};
  const Arguments start = with_precompiled(command, headers / "opvet/host.h");
  const Arguments rest = includes.flags() + Arguments{"-c", source};
  BuildResult result = build_cached(start + rest, "host.o");
  // The vendor's builds search in either order, so a source may mean the header that its repository's hides.
  if (const Arguments flags = includes.vendor_first_flags(); result.product.empty() && !flags.empty())
    result.product = build_cached(start + flags + rest, "host.o").product;
  if (const std::string freed = result.product.empty() ? undefine_own_limits(source) : ""; !freed.empty()) {
    const Arguments flags = {"-include", cached_source(freed, "own_limits.h")};
    result.product = build_cached(start + flags + rest, "host.o").product;
  }
  if (result.product.empty()) throw_build_failure(result.messages, &includes);
  return result.product;
}

fs::path Compiler::link_host(const Paths& objects) const {
  // The process already has every library. -Bsymbolic keeps the operator's checked copies of inline
  // functions.
  return build(Arguments{host_compiler_[0], "-shared", "-nodefaultlibs", "-Wl,-Bsymbolic,-z,lazy"} +
                   Arguments(objects.begin(), objects.end()) + Arguments{"-lgcc"},
               "host.so");
}

Arguments Compiler::kernel_command(const ChipModel& chip) const {
  const fs::path headers = simulator_headers(Side::kernel);
  return kernel_compiler_ + macros_ + words_of(read_file(headers / "clang.flags")) +
         Arguments{"-fno-spell-checking", include(headers),
                   fmt::format("-D__NPU_ARCH__={}", chip.architecture)};
}

fs::path Compiler::kernel_library(const std::string& unit, const ChipModel& chip, const Includes& includes,
                                  const Arguments& flags) const {
  const fs::path headers = simulator_headers(Side::kernel);
  const Arguments command = with_precompiled(kernel_command(chip), headers / "kernel_operator.h",
                                             {"-Xclang", "-fno-pch-timestamp"});
  const Arguments whole = command + includes.flags() + flags + Arguments{cached_source(unit, "kernel.cpp")} +
                          words_of(read_file(headers / "link.flags"));
  try {
    return build(whole, "kernel.so", &includes);
  } catch (const Skip&) {
    // What the simulator lacks may be named only by templates that this kernel does not use. With this flag
    // those are not even parsed. It is not the rule, since it lets a template see later declarations.
    return build(whole + Arguments{"-fdelayed-template-parsing"}, "kernel.so", &includes);
  }
}

std::string Compiler::preprocess_kernel(const std::string& unit, const ChipModel& chip,
                                        const Includes& includes) const {
  return read_file(build(
      kernel_command(chip) + includes.flags() + Arguments{"-E", "-P", cached_source(unit, "kernel.cpp")},
      "kernel.ii", &includes));
}

}  // namespace opvet::ascendc
