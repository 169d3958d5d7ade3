#include <filesystem>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "host/python.h"
#include "targets/capi/description/draft.h"

namespace opvet {
namespace {

// That of gsl/gsl_sort.h is libgsl.so, which the linker knows. A library that is not installed is taken to be
// named after its header.
std::string library_of(const std::filesystem::path& header) {
  const std::string stem = header.stem();
  for (const std::string& name :
       {stem, header.parent_path().filename().string(), stem.substr(0, stem.find('_'))}) {
    std::string file = fmt::format("lib{}.so", name);
    if (run_command({.arguments = {"cc", "-print-file-name=" + file}}).output.starts_with('/')) return file;
  }
  return fmt::format("lib{}.so", stem);
}

class DescribeCommand : public Subcommand {
 public:
  void declare(Flags& flags) override {
    flags.value("header", "HEADER", header_, "A C header: its file, or its name as #include takes it");
    flags.value("-k", "GLOB", globs_, "Only functions whose name matches; repeatable");
    flags.value("-I,--include", "DIR", include_dirs_, "Where the headers that it includes are; repeatable");
    flags.value("-D,--define", "NAME[=VALUE]", macros_, "A macro to define; repeatable");
    flags.value("--python", "PROGRAM", python_, "The interpreter that has libclang");
  }

  int run(const Flags& /*flags*/, const std::vector<std::string>& /*arguments*/) override {
    if (header_.empty()) throw Error("name a header");
    // libclang's wheel has no stddef.h and the like, so the C compiler's stand in.
    const CommandResult builtin = run_command({.arguments = {"cc", "-print-file-name=include"}});
    std::vector<std::string> reader = {find_python(python_),
                                       resource_path("python/opvet") / "_header_facts.py",
                                       header_,
                                       nlohmann::json(globs_).dump(),
                                       "-idirafter",
                                       std::string(trim(builtin.output))};
    for (const std::string& folder : include_dirs_) reader.push_back("-I" + folder);
    for (const std::string& macro : macros_) reader.push_back("-D" + macro);
    const CommandResult read = run_command({.arguments = reader});
    const nlohmann::json facts = nlohmann::json::parse(read.output.substr(read.output.rfind('\n') + 1),
                                                       nullptr, /*allow_exceptions=*/false);
    if (read.exit_code != 0 || !facts.is_object())
      throw Error("cannot read {}: {}", header_, trim(read.output));
    fmt::print("{}", capi::draft_description(header_, library_of(header_), facts, globs_));
    return 0;
  }

 private:
  std::string header_;
  std::vector<std::string> globs_;
  std::vector<std::string> include_dirs_;
  std::vector<std::string> macros_;
  std::string python_;
};

}  // namespace

std::unique_ptr<Subcommand> make_describe_command() { return std::make_unique<DescribeCommand>(); }

}  // namespace opvet
