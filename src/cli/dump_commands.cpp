#include <map>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "cases/literal/literal.h"
#include "cli/argparse.h"
#include "cli/commands.h"
#include "cli/run_flags.h"
#include "dumps/compare.h"
#include "dumps/replay/replay.h"

namespace opvet {
namespace {

// What `compare` and `replay` have in common.
class DumpCommand : public Subcommand {
 protected:
  void declare_session(Flags& flags, dumps::SessionSettings& settings, Contract& contract) {
    flags.value("-k,--match", "GLOB", settings.patterns,
                "Only tensors and calls whose name matches; repeatable");
    flags.value("--out", "DIR", folder_into(out_), "For the journal and reports (opvet-out)");
    flags.value("-j,--jobs", "N", jobs_, "Threads (one per core)");
    flags.heading(kVerdictFlags);
    flags.value("--standard", "NAME", settings.judge.standard, "How values are judged (auto)");
    flags.value(
        "--contract", "WORDS",
        [&contract](const std::string& words) { contract.merge(parse_contract(words)); },
        "What `auto` should allow, such as intermediates=float16");
    flags.toggle("--allow-unchecked", settings.allow_unchecked,
                 "Exit with 0 even when nothing judged some calls' values");
    flags.value("--python", "PATH", settings.python, "The interpreter for whatever needs Python");
    flags.value("--timeout", "SECONDS", settings.timeout_seconds, "For each call into Python (300)");
  }

  void finish_session(const Flags& flags, const std::vector<std::string>& arguments,
                      dumps::SessionSettings& settings) const {
    if (!settings.judge.standard.empty()) check_standard_name(settings.judge.standard);
    if (!(settings.timeout_seconds > 0)) throw Error("--timeout must be above 0");
    if (!out_.empty()) settings.out = out_;
    withdraw_reports(settings.out, arguments);
    settings.arguments = arguments;
    settings.judge.threads = jobs_ > 0 ? jobs_ : core_count();
    settings.judge.weak_case_warnings = false;
    settings.rerun_command = "opvet " + settings.command;
    for (const auto& words : {paths_, flags.given_under(kVerdictFlags)}) {
      for (const std::string& word : words) settings.rerun_command += " " + shell_word(word);
    }
  }

  std::vector<std::string> paths_;

 private:
  std::filesystem::path out_;
  int jobs_ = 0;
};

class CompareCommand : public DumpCommand {
 public:
  void declare(Flags& flags) override {
    flags.value("paths", "ACTUAL [EXPECTED]", paths_,
                "Tensor files, folders or dumps. One dump: find its first overflow");
    declare_session(flags, settings_, settings_.contract);
    flags.value("--algorithms", "PATH", settings_.algorithms,
                "Custom columns: a folder of alg_<name>.py, or a shared library");
    flags.value("--require", "RULE", settings_.requirements,
                "A threshold on a column, such as 'Cosine>=0.999'");
    flags.value(
        "--dtype", "NAME[,NAME]", [this](const std::string& names) { set_dtypes(names); },
        "Of raw files: one for both sides, or one each");
    flags.value(
        "--shape", "DIMS", [this](const std::string& dims) { set_shape(dims); },
        "Of raw files, such as 4,128");
    const auto mapping = [&](const std::string& name, std::optional<std::string>& file,
                             const std::string& help) {
      flags.value(name, "FILE", [&file](const std::string& given) { file = given; }, help);
    };
    mapping("--data_mapping", settings_.mappings.data, "-dm: msprobe's YAML file of row names");
    mapping("--cell_mapping", settings_.mappings.cell, "-cm: of module names");
    mapping("--api_mapping", settings_.mappings.api, "-am: of operators and their arguments");
    mapping("--layer_mapping", settings_.mappings.layer, "-lm: of layer names");
    declare_msprobe(flags);
  }

  std::vector<std::string> translate(const Flags& flags, std::vector<std::string> arguments) override {
    const std::map<std::string, std::string> long_names = {
        {"-tp", "--target_path"},  {"-gp", "--golden_path"},   {"-fm", "--fuzzy_match"},
        {"-da", "--diff_analyze"}, {"-dm", "--data_mapping"},  {"-cm", "--cell_mapping"},
        {"-am", "--api_mapping"},  {"-lm", "--layer_mapping"}, {"-tensor_log", "--is_print_compare_log"}};
    for (std::string& word : arguments) {
      const std::string flag = word.substr(0, word.find('='));
      if (long_names.contains(flag)) word.replace(0, flag.size(), long_names.at(flag));
    }
    return from_argparse(
        arguments,
        {.names = flags.names(),
         .optional_values = {{"--cell_mapping", ""}, {"--api_mapping", ""}, {"--layer_mapping", ""}}});
  }

  int run(const Flags& flags, const std::vector<std::string>& arguments) override {
    if (!target_.empty() || !golden_.empty()) {
      if (target_.empty() || golden_.empty() || !paths_.empty())
        throw Error("give both -tp and -gp, and no other path");
      paths_ = {target_, golden_};
    }
    if (paths_.empty() || paths_.size() > 2)
      throw Error("name what to compare: ACTUAL EXPECTED, or one dump");
    if (!target_.empty() || !table_folder_.empty() || table_.xlsx || table_.fuzzy ||
        table_.first_difference) {
      if (paths_.size() < 2) throw Error("msprobe's table needs two dumps");
      if (!table_folder_.empty()) table_.folder = table_folder_;
      settings_.table = table_;
      settings_.out = table_.folder;
    }
    settings_.command = "compare";
    settings_.actual = paths_[0];
    if (paths_.size() > 1) settings_.expected = paths_[1];
    finish_session(flags, arguments, settings_);
    return dumps::compare(settings_);
  }

 private:
  void declare_msprobe(Flags& flags) {
    flags.heading("msprobe's table");
    flags.value("--target_path", "PATH", target_, "-tp: the dump under suspicion");
    flags.value("--golden_path", "PATH", golden_, "-gp: the trusted dump");
    flags.value("-o,--output_path", "DIR", table_folder_,
                "For the table, and unless --out is given the reports (output)");
    flags.toggle("--xlsx", table_.xlsx, "A workbook with failing rows coloured, in place of CSV");
    flags.toggle("--fuzzy_match", table_.fuzzy, "-fm: pair the table's rows without call numbers");
    flags.toggle("--diff_analyze", table_.first_difference,
                 "-da: also write the origin to diff_analyze_<time>.json");
    flags.value("-m,--mode", "auto", one_of({"auto"}, [](const std::string&) {}),
                "The only mode that opvet reads");
    flags.toggle("--is_print_compare_log", ignored_,
                 "-tensor_log: ignored; results.csv has every row's figures");
    for (const char* name : {"--rank", "--step"}) {
      flags.value(name, "N", [](const std::string&) {}, "Ignored, as by msprobe for these dumps");
    }
  }

  void set_dtypes(const std::string& names) {
    settings_.raw_dtypes.clear();
    for (const std::string& name : split(names, ',')) settings_.raw_dtypes.push_back(parse_dtype(name));
    if (settings_.raw_dtypes.size() > 2) throw Error("give one dtype or two");
  }

  void set_shape(const std::string& dims) {
    const Value given = parse_literal(dims);
    Shape& shape = settings_.raw_shape.emplace();
    for (const Value& dim : given.is_sequence() ? given.items() : std::vector{given}) {
      if (shape.emplace_back(dim.as_int64()) < 0) throw Error("a dim cannot be negative");
    }
  }

  dumps::CompareSettings settings_;
  dumps::TableSettings table_;
  std::string target_;
  std::string golden_;
  std::string table_folder_;
  bool ignored_ = false;
};

class ReplayCommand : public DumpCommand {
 public:
  void declare(Flags& flags) override {
    flags.value("dump", "DUMP", paths_, "A dump.json, a rank, a step or the root of a dump with tensors");
    flags.value(
        "--emit", "[PATH]", [this](const std::string& path) { emit_ = path; },
        "Write the operators' calls as cases, to a .csv file or a folder's cases.csv (in --out)");
    declare_session(flags, settings_, settings_.contract);
    flags.value("--plugin", "PATH", settings_.plugins,
                "Python goldens for operators: a file or folder; repeatable");
  }

  std::vector<std::string> translate(const Flags& /*flags*/, std::vector<std::string> arguments) override {
    return from_argparse(arguments, {.optional_values = {{"--emit", ""}}});
  }

  int run(const Flags& flags, const std::vector<std::string>& arguments) override {
    // In `replay --emit DUMP`, the word is the dump.
    if (paths_.empty() && emit_ && !emit_->empty()) paths_.push_back(std::exchange(*emit_, ""));
    if (paths_.size() != 1) throw Error("name one dump");
    for (const std::string& plugin : settings_.plugins) {
      if (!std::filesystem::exists(plugin)) throw Error("the plugin path {} does not exist", plugin);
    }
    settings_.command = "replay";
    settings_.dump = paths_[0];
    finish_session(flags, arguments, settings_);
    if (emit_) {
      const std::filesystem::path given = emit_->empty() ? settings_.out : std::filesystem::path(*emit_);
      settings_.emit = given.extension() == ".csv" ? given : given / "cases.csv";
      require_own_file(settings_.emit, "attributes,input_data_ranges,manual_tensor_binaries,contract\n",
                       "--emit");
    }
    return dumps::replay(settings_);
  }

 private:
  dumps::ReplaySettings settings_;
  std::optional<std::string> emit_;
};

}  // namespace

std::unique_ptr<Subcommand> make_compare_command() { return std::make_unique<CompareCommand>(); }
std::unique_ptr<Subcommand> make_replay_command() { return std::make_unique<ReplayCommand>(); }

}  // namespace opvet
