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

// The checks that are left out cost most of the compile time, and a null pointer still faults. The compilers
// define a left shift of any signed value, which is how tiling widens a bfloat16.
constexpr const char* kHostFlags =
    "-std=gnu++17 -O0 -g1 -pipe -fPIC -w -fpermissive -Wno-narrowing -fno-gnu-unique "
    "-fsanitize=address,undefined -fno-sanitize=vptr,null,alignment,pointer-overflow,nonnull-attribute "
    "-fno-sanitize=shift-base -fno-sanitize-recover=all --param=asan-instrumentation-with-call-threshold=0";

// The counters stay in memory, where kCounterWriter finds them.
constexpr const char* kHostCoverageFlags =
    "-fprofile-arcs -ftest-coverage -fprofile-info-section=opvet_counters "
    "-fprofile-exclude-files=^/usr/include/;/include/opvet/";
// Also for the code that an operator borrows, which is not counted and often chooses its kernel.
constexpr const char* kHostComparisonFlags = "-fsanitize-coverage=trace-cmp";

constexpr const char* kCounterWriter = R"(
#include <stdlib.h>
extern "C" {
#include <gcov.h>
extern const gcov_info* const __start_opvet_counters[] __attribute__((weak));
extern const gcov_info* const __stop_opvet_counters[] __attribute__((weak));
void opvet_write_counters(void (*write)(const void*, unsigned, void*), void* to) {
  for (auto* object = __start_opvet_counters; object != __stop_opvet_counters; ++object)
    __gcov_info_to_gcda(*object, [](const char*, void*) {}, write, [](unsigned bytes, void*) { return malloc(bytes); }, to);
}
}
)";

// Given to clang's front end itself, since the driver would link runtimes that write files.
constexpr const char* kKernelCoverageFlags =
    "-Xclang -fprofile-instrument=clang -Xclang -fcoverage-mapping -mllvm -enable-name-compression=false "
    "-fsanitize-coverage=func,trace-pc,trace-cmp";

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

// Turns on the levels of the host code's log that the vendor's variable asks for.
std::string log_macros() {
  const char* asked = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
  const std::string_view least = trim(asked != nullptr ? asked : "");
  std::string macros;
  for (const std::string_view level : {"0 D DEBUG", "1 I INFO", "2 W WARNING"}) {
    if (least.size() != 1 || least[0] > level[0]) continue;
    macros +=
        fmt::format("#undef OP_LOG{0}\n#define OP_LOG{0}(source, ...) OPVET_LOG(\"{1}\", __VA_ARGS__)\n",
                    level[2], level.substr(4));
  }
  return macros;
}

// The device's compiler never sees these assertions, so nothing has shown that they compile.
constexpr const char* kNoDebugAssertions = "#undef OPVET_DEBUG_ASSERT\n#define OPVET_DEBUG_ASSERT(...)\n";

}  // namespace

Compiler::Compiler(const TargetSettings& settings, int thread_count)
    : threads(thread_count),
      counts(settings.coverage),
      host_compiler_(find_compiler("OPVET_CXX", "g++", "operators' host code is built with GCC")),
      kernel_compiler_(
          find_compiler("OPVET_KERNEL_CXX", "clang++-19", "kernels are built with clang 19 or later")) {
  for (const std::string& folder : settings.include_dirs) named_folders_.push_back(fs::absolute(folder));
  for (const std::string& option : settings.compile_options) {
    if (option.starts_with("-D")) macros_.push_back(option);
    if (option == "-g") debug_flags_ = {"-g", "-fstandalone-debug"};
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

fs::path Compiler::host_object(const fs::path& source, const Includes& includes, bool is_own) const {
  const fs::path headers = simulator_headers(Side::host);
  const Arguments command = host_compiler_ + macros_ + words_of(kHostFlags) + Arguments{include(headers)};
  const Arguments start = with_precompiled(command, headers / "opvet/host.h");
  const Arguments rest = words_of(counts && is_own ? kHostCoverageFlags : "") +
                         words_of(counts ? kHostComparisonFlags : "") + includes.flags() +
                         Arguments{"-c", source};
  BuildResult result;
  // Few have ever compiled the arguments of a debug message against our headers.
  if (const std::string logs = log_macros(); !logs.empty())
    result = build_cached(start + Arguments{"-include", cached_source(logs, "logs.h")} + rest, "host.o");
  if (result.product.empty()) result = build_cached(start + rest, "host.o");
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
  const Arguments writer =
      counts ? Arguments{"-fPIC", cached_source(kCounterWriter, "counters.cpp"), "-lgcov"} : Arguments();
  // The process already has every library. -Bsymbolic keeps the operator's checked copies of inline
  // functions.
  return build(Arguments{host_compiler_[0], "-shared", "-nodefaultlibs", "-Wl,-Bsymbolic,-z,lazy"} +
                   Arguments(objects.begin(), objects.end()) + writer + Arguments{"-lgcc"},
               "host.so");
}

Arguments Compiler::kernel_command(const ChipModel& chip) const {
  const fs::path headers = simulator_headers(Side::kernel);
  return kernel_compiler_ + macros_ + words_of(read_file(headers / "clang.flags")) + debug_flags_ +
         Arguments{"-fno-spell-checking", include(headers),
                   fmt::format("-D__NPU_ARCH__={}", chip.architecture)};
}

fs::path Compiler::kernel_library(const std::string& unit, const ChipModel& chip, const Includes& includes,
                                  const Arguments& flags, CoreKind kind) const {
  const fs::path headers = simulator_headers(Side::kernel);
  const Arguments command =
      with_precompiled(kernel_command(chip) + words_of(kind == CoreKind::cube ? "-D__DAV_CUBE__" : ""),
                       headers / "kernel_operator.h", {"-Xclang", "-fno-pch-timestamp"});
  const Arguments counting =
      words_of(kKernelCoverageFlags) +
      Arguments{"-Xclang", "-fprofile-list=" + (headers / "coverage.list").string(),
                "-fsanitize-coverage-ignorelist=" + (headers / "comparisons.list").string()};
  const auto whole = [&](const std::string& text) {
    return command + (counts ? counting : Arguments()) + includes.flags() + flags +
           Arguments{cached_source(text, "kernel.cpp")} + words_of(read_file(headers / "link.flags"));
  };
  const auto asserts = [](const fs::path& file) {
    return read_file(file).find("ASSERT") != std::string::npos;
  };
  const BuildResult first = build_cached(whole(unit), "kernel.so");
  if (!first.product.empty()) return first.product;
  const Arguments plain =
      whole(std::ranges::any_of(includes.files(), asserts) ? kNoDebugAssertions + unit : unit);
  try {
    return build(plain, "kernel.so", &includes);
  } catch (const Skip&) {
    // What the simulator lacks may be named only by templates that this kernel does not use. With this flag
    // those are not even parsed. It is not the rule, since it lets a template see later declarations.
    return build(plain + Arguments{"-fdelayed-template-parsing"}, "kernel.so", &includes);
  }
}

std::string Compiler::preprocess_kernel(const std::string& unit, const ChipModel& chip,
                                        const Includes& includes) const {
  return read_file(build(kernel_command(chip) + includes.flags() + words_of(counts ? "-E" : "-E -P") +
                             Arguments{cached_source(unit, "kernel.cpp")},
                         "kernel.ii", &includes));
}

fs::path Compiler::direct_object(const fs::path& source, const std::string& preamble, const ChipModel& chip,
                                 const Includes& includes, const Arguments& shared_flags,
                                 const Arguments& own_flags) const {
  // Both sides have an opvet/template_argument.h, and only the host's is included by that name. The user's
  // macros come after our headers, as they do after the vendor's built-in names.
  Arguments start = kernel_command(chip) + shared_flags;
  start.insert(start.begin() + 1, include(simulator_headers(Side::host)));
  std::erase_if(start, [&](const std::string& word) { return std::ranges::count(macros_, word) > 0; });
  const Arguments command =
      with_precompiled(start, cached_source(preamble, "preamble.h"), {"-Xclang", "-fno-pch-timestamp"}) +
      macros_ + includes.flags() + own_flags + Arguments{"-x", "c++", "-c", source};
  const BuildResult first = build_cached(command, "unit.o");
  if (!first.product.empty()) return first.product;
  // As in kernel_library().
  const Arguments lenient = {"-fdelayed-template-parsing", "-include",
                             cached_source(kNoDebugAssertions, "no_assertions.h")};
  const BuildResult second = build_cached(command + lenient, "unit.o");
  if (!second.product.empty()) return second.product;
  try {
    throw_build_failure(first.messages, &includes);
  } catch (const Skip&) {
    throw_build_failure(second.messages, &includes);
  }
}

BuildResult Compiler::link_direct(const Arguments& inputs, const std::string& product) const {
  const fs::path headers = simulator_headers(Side::kernel);
  const fs::path runtime = companion_path("libopvet-runtime.so");
  Arguments hooks = words_of(read_file(headers / "link.flags"));
  std::erase(hooks, "-shared");
  return build_cached(
      kernel_compiler_ + Arguments{"-fPIC", include(headers)} + inputs + hooks +
          Arguments{
              "-Wl,--wrap=write,--wrap=fwrite,--wrap=memcmp,--wrap=_ZNSo5writeEPKcl",
              "-Wl,--wrap=read,--wrap=pread,--wrap=fread,--wrap=_ZNSi4readEPcl,--wrap=_ZNSi8readsomeEPcl",
              "-Wl,--wrap=_ZNSt15basic_streambufIcSt11char_traitsIcEE5sgetnEPcl",
              "-Wl,--wrap=memcpy_s,--wrap=memmove_s,--wrap=memset_s",
              "-Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=posix_memalign",
              "-Wl,--wrap=_Znwm,--wrap=_Znam,--wrap=_ZnwmRKSt9nothrow_t,--wrap=_ZnamRKSt9nothrow_t",
              "-Wl,--wrap=_ZnwmSt11align_val_t,--wrap=_ZdlPvSt11align_val_t,--wrap=_ZdlPvmSt11align_val_t",
              "-Wl,--wrap=_ZnamSt11align_val_t,--wrap=_ZdaPvSt11align_val_t,--wrap=_ZdaPvmSt11align_val_t",
              "-Wl,--wrap=free,--wrap=_ZdlPv,--wrap=_ZdaPv,--wrap=_ZdlPvm,--wrap=_ZdaPvm", runtime,
              companion_path("libopvet-sim.so"), "-Xlinker", "-rpath", "-Xlinker", runtime.parent_path()},
      product);
}

}  // namespace opvet::ascendc
