#include "cli/ttk_flags.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "cli/argparse.h"
#include "targets/devices.h"

namespace opvet {
namespace {

constexpr double kGibibyte = 1 << 30;

bool is_true(const std::string& text) {
  const std::string lower = to_lower(text);
  return lower != "false" && lower != "0" && lower != "no" && lower != "off";
}

Flags::Setter boolean(bool& target) {
  return [&target](const std::string& text) { target = is_true(text); };
}

constexpr std::string_view kAddedFlags =
    "--out --encoding --expand-ranges --target --reference --python --library --include --allow-missing "
    "--allow-unchecked "
    "--sim-ub --probe --third-party-device --reference-device --algorithms --require --timeout "
    "--memory-limit --jobs --standard "
    "--soc --op-dir --resume --rerun-failed --shard --slurm --sbatch";

// Flags that tune the vendor's compiler, profiler or memory, and change no verdict of ours.
constexpr std::array kValuesWithoutEffect = {
    "--config",  "--clear-ub", "--clear-l1",        "--clear-l0",     "--simt-stack-dcu", "--simt-stack-dvg",
    "--simt-ub", "--sim-obj",  "--tr,--tiling-run", "--clear-atomic", "--npu-timeout",    "--reserve-hbm"};

}  // namespace

TtkFlags::TtkFlags(std::string mode) {
  builds_ = {{"dyn", mode == "kernel"}, {"cst", mode == "geir"}, {"bin", false}, {"eager", true}};
  RunSettings& settings = shared.settings;
  shared.reading.kind = mode == "kernel"  ? CaseKind::kernel
                        : mode == "geir"  ? CaseKind::graph
                        : mode == "aclnn" ? CaseKind::aclnn
                                          : CaseKind::framework;
  settings.command = mode;
  settings.targets.rules = {.ttk_flags = true,
                            .namesake_reference = true,
                            .needs_reference = true,
                            .drops_unknown_attributes = true,
                            .trusts_row_outputs = true};
  settings.judge.ttk_rules = settings.bench.enabled = true;
  settings.targets.timeout_seconds = 3600;
  settings.tensor_limit_bytes = 30 * kGibibyte;
  settings.bench.repeats = 3;
  csv.mode = std::move(mode);
}

void TtkFlags::declare(Flags& flags) {
  flags.value("-i,--input", "FILE", input, "A table: csv, xlsx or zip");
  const auto set_file = [this](bool append) {
    return [this, append](const std::string& file) {
      if (!csv.file.empty() && csv.append != append) throw Error("-o and -a exclude each other");
      csv.file = file.ends_with(".csv") ? file : file + ".csv";
      csv.append = append;
    };
  };
  flags.value("-o,--output", "FILE", set_file(false), "TTK's result CSV (the input's name, with _result)");
  flags.value("-a,--append", "FILE", set_file(true), "The same, appended to");
  flags.value("--title", "LIST", list_into(csv.titles), "Only these columns in it");
  flags.toggle("--validate", csv.validate_only, "Only check the rows");
  flags.value("--po,--progress-output", "FILE", shared.request.progress_file, "Rewritten every 10 s");
  flags.value("--print", "BOOL", boolean(shared.request.show_progress), "Show progress (true)");
  shared.declare_reading(flags);
  declare_selection(flags);
  declare_execution(flags);
  declare_devices(flags);
  declare_chip(flags);
  shared.declare_additions(flags);
  shared.declare_data(flags);
  shared.declare_scale(flags);
  declare_without_effect(flags);
}

void TtkFlags::declare_selection(Flags& flags) {
  Selection& selection = shared.selection;
  flags.heading("Which cases");
  flags.value("-t,--testcase", "LIST", list_into(selection.names), "By name");
  flags.value(
      "--ti,--testcase-index", "LIST", [&](const std::string& list) { selection.rows = NumberList(list); },
      "By row, from 0: 4,10-12");
  flags.value("--tc,--testcase-count", "N", selection.sample, "So many of them, drawn by --seed");
  flags.value("--op,--operator", "LIST", list_into(selection.ops), "By operator");
  flags.value("--no-op,--exclude-operator", "LIST", list_into(selection.excluded_ops),
              "All but these operators");
  flags.value(
      "--priority", "LIST", [&](const std::string& list) { selection.priorities = NumberList(list); },
      "By priority: 0,2-");
  flags.value(
      "--rerun", "COLUMNS",
      [&](const std::string& text) {
        if (text.find_first_of(":0123456789") != std::string::npos)
          throw Error("opvet has no rounds; name only the columns, and use --probe repeat");
        selection.rerun_columns = split(text, ',');
      },
      "With a result file as input: the rows that failed there");
}

void TtkFlags::declare_execution(Flags& flags) {
  RunSettings& settings = shared.settings;
  flags.heading(kVerdictFlags);
  flags.value("--compare,--standard", "NAME", settings.judge.standard,
              "mixed, stat_rel_err, close, cosine, binary, requant, cross_check or auto");
  flags.value(
      "--golden-mode", "NAME",
      one_of({"Enable", "Promote", "Disable", "XPU", "NPU"},
             [&](const std::string& mode) {
               if (mode == "NPU")
                 throw Error("opvet does not run goldens on an NPU; use XPU with --third-party-device npu");
               settings.targets.golden_mode = mode == "Promote"   ? GoldenMode::promote
                                              : mode == "Disable" ? GoldenMode::disable
                                              : mode == "XPU"     ? GoldenMode::third_party
                                                                  : GoldenMode::enable;
             }),
      "Enable (the default), Promote, Disable or XPU");
  flags.value(
      "-l,--limit", "GIB",
      [&](const std::string& text) {
        settings.tensor_limit_bytes = std::atof(text.c_str()) * kGibibyte;
        if (!(settings.tensor_limit_bytes > 0)) throw Error("'{}' is not a number above 0", text);
      },
      "Refuse a case whose tensors take more (30)");
  if (csv.mode != "aclnn") {
    flags.value("-d,--dynamic", "[BOOL]", boolean(builds_["dyn"]), "Dynamic shapes");
    flags.value("-c,--const", "[BOOL]", boolean(builds_["cst"]), "Static shapes");
    flags.value("-b,--binary", "[BOOL]", boolean(builds_["bin"]),
                "Prebuilt kernels, which need the vendor's toolkit");
  }
  if (csv.mode == "e2e") {
    flags.value("--eager", "[BOOL]", boolean(builds_["eager"]), "The plain call (true)");
    flags.value("--fullgraph", "[BOOL]", boolean(settings.targets.fullgraph), "A graph break is a failure");
    for (const char* name : {"--aclgraph", "--super-kernel"})
      flags.toggle(name, needs_npu_[name], "Not supported: needs an NPU's graph engine");
  }
  flags.heading("Timing");
  flags.value("--run", "N", settings.bench.repeats, "Timed calls of each case (3)");
  flags.value("--warmup", "BOOL", boolean(settings.bench.warmup), "Call it untimed first (true)");
  flags.value("--task-prof", "BOOL", boolean(settings.bench.enabled), "Time at all (true)");
  flags.toggle("--xpu-perf", settings.bench.third_party, "Time the plugin's third_party too");
}

void TtkFlags::declare_devices(Flags& flags) {
  flags.heading(kVerdictFlags);
  flags.value("--backend", "NAME",
              one_of({"npu", "npusim", "cpu", "cuda"}, [this](const std::string& name) { backend_ = name; }),
              runs_kernels() ? "npu, or npusim: opvet's simulator (an NPU if there is one, and no --op-dir)"
                             : "npu; for e2e also cpu or cuda (the NPU if there is one)");
  flags.toggle("--cpu", cpu_, "--backend cpu");
  flags.heading("Devices");
  flags.value("--dev,--device", "N", device_count_, "How many devices (all)");
  flags.value(
      "--devices,--device-whitelist", "LIST", [this](const std::string& list) { device_list_ += ',' + list; },
      "Which ones: 0-3,^2");
  flags.value(
      "--device-blacklist", "LIST",
      [this](const std::string& list) {
        for (const std::string& item : split(list, ',')) device_list_ += ",^" + item;
      },
      "Which ones not");
}

void TtkFlags::declare_chip(Flags& flags) {
  TargetSettings& targets = shared.settings.targets;
  flags.heading(kVerdictFlags);
  flags.value("--plat,--platform,--sim-soc,--soc", "NAME", targets.soc, "The chip, such as Ascend910B");
  flags.value("--op-dir", "DIR", targets.op_dirs, "An Ascend C operator's source folder, or a tree of them");
  flags.value("--core-limit", "A[,V]", core_limit_, "Cube and vector cores; V is the same as --sim-cores");
  flags.value("--force-block-dim", "N", targets.force_block_dim, "In place of the one that tiling gives");
  flags.value("--compile-opts", "K=V", targets.compile_options, "For the kernel's compiler; repeatable");
  flags.heading("Options");
  flags.toggle("--sim-report", sim_report_, "Write a Perfetto trace of each simulated case");
  flags.value("--sim-output", "DIR", sim_output_, "For those traces (traces/ in --out)");
}

void TtkFlags::declare_without_effect(Flags& flags) {
  flags.heading("Accepted for TTK's scripts");
  for (const std::string names : kValuesWithoutEffect) {
    flags.value(
        names, "VALUE",
        [names](const std::string&) {
          fmt::print(stderr,
                     "opvet: warning: {} has no effect here: it sets up TTK, or the vendor's hardware or "
                     "simulator\n",
                     split(names, ',').back());
        },
        "No effect");
  }
  for (const char* name : {"--single-log", "--csv-preserve", "--no-memory-check", "--reuse-hbm"})
    flags.toggle(name, accepted_, "No effect");
  flags.toggle("--co,--compile-only", needs_npu_["--compile-only"],
               "Not supported: needs the vendor's compiler");
}

std::vector<std::string> TtkFlags::translate(const Flags& flags,
                                             const std::vector<std::string>& arguments) const {
  ArgparseRules rules{.names = flags.names(), .lists = {"--manual-data-dirs"}};
  for (const std::string& name : split(kAddedFlags, ' ')) rules.added.insert(name);
  for (const char* name : {"-d", "--dynamic", "-c", "--const", "-b", "--binary", "--eager", "--fullgraph"})
    rules.optional_values[name] = "true";
  rules.optional_values.insert({{"--dump", "full"}, {"--clear-atomic", "d,c,b"}});
  return from_argparse(arguments, rules);
}

void TtkFlags::choose_devices() {
  if (cpu_) backend_ = "cpu";
  if (runs_kernels()) {
    if (backend_.empty() && shared.settings.targets.op_dirs.empty() && !sim_report_ &&
        !find_devices("npu").empty())
      backend_ = "npu";
    if (backend_.empty() || backend_ == "npusim") return;
  }
  if (backend_ == "npusim") {
    throw Error(
        "--backend npusim needs the vendor's simulator, which opvet does not drive; `opvet kernel --op-dir "
        "DIR` runs Ascend C source on opvet's own");
  }
  if (csv.mode != "e2e" && !backend_.empty() && backend_ != "npu")
    throw Error("--backend {} is for `opvet e2e` only", backend_);

  const std::string family = backend_.empty() ? "npu" : backend_;
  std::vector<std::string> found = family == "cpu" ? std::vector<std::string>() : find_devices(family);
  // The ACL runtime may reach a device that has no node in /dev, so it gets the last word.
  if (found.empty() && csv.mode != "e2e") {
    for (int number = 0; number < (device_list_.empty() ? std::max(device_count_, 1) : 16); ++number)
      found.push_back(fmt::format("npu:{}", number));
  }
  if (found.empty()) {
    if (family == "cpu" || csv.validate_only || shared.settings.saved.prepare_only) return;
    if (!backend_.empty())
      throw Error("--backend {} needs hardware that this machine does not have; use --backend cpu", backend_);
    fmt::print(stderr,
               "opvet: warning: this machine has no NPU, so the cases run on the CPU (--backend cpu)\n");
    return;
  }
  const NumberList allowed(device_list_);
  std::vector<std::string>& devices = shared.settings.devices;
  for (std::size_t number = 0; number < found.size(); ++number) {
    if (allowed.contains(number) && (device_count_ == 0 || std::ssize(devices) < device_count_))
      devices.push_back(found[number]);
  }
  if (devices.empty()) throw Error("--devices leaves none of this machine's {} devices", found.size());
}

// As in TTK, a lone number limits the cube cores, and either side of "A,V" may be left out.
void TtkFlags::limit_cores() {
  if (core_limit_.empty()) return;
  const std::size_t comma = core_limit_.find(',');
  const std::vector<std::string> counts = split(core_limit_, ',');
  const auto is_count = [](const std::string& text) {
    return text.size() < 5 && text.find_first_not_of("0123456789") == std::string::npos &&
           std::stoi(text) > 0;
  };
  if (counts.empty() || comma != core_limit_.rfind(',') || !std::ranges::all_of(counts, is_count))
    throw Error("--core-limit: '{}' is not A, A,V or ,V with numbers of cube and vector cores", core_limit_);
  const bool limits_vector = comma != std::string::npos && !trim(core_limit_.substr(comma + 1)).empty();
  if (limits_vector && simulated()) {
    shared.settings.targets.sim_cores = std::stoi(counts.back());
  } else {
    fmt::print(stderr,
               "opvet: warning: --core-limit {} has no effect here: opvet limits only the simulator's vector "
               "cores, as in --core-limit ,8\n",
               core_limit_);
  }
}

void TtkFlags::choose_variants() {
  std::vector<std::string> variants;
  if (csv.mode == "kernel") {
    csv.builds.clear();
    for (const char* build : {"dyn", "cst", "bin"}) {
      if (builds_[build]) csv.builds.emplace_back(build);
    }
    if (!csv.builds.empty()) variants.emplace_back();
    shared.settings.targets.static_kernels = !builds_["dyn"] && builds_["cst"];
  } else {
    if (csv.mode == "geir" ? builds_["cst"] : builds_["eager"]) variants.emplace_back();
    if (csv.mode == "e2e" && builds_["cst"]) variants.emplace_back("graph_cst");
    if (builds_["dyn"]) variants.emplace_back("graph_dyn");
  }
  if (variants.empty()) throw Error("every way of running is switched off; switch on -c or -d");
  if (csv.validate_only) variants = {""};
  csv.variants = variants.size();
  shared.selection.variants = std::move(variants);
}

void TtkFlags::finish(const Flags& flags) {
  if (input.empty()) throw Error("name a table with -i FILE");
  for (const auto& [name, given] : needs_npu_) {
    if (given)
      throw Error("{} needs Ascend hardware and the vendor's toolkit, and opvet does not support it", name);
  }
  shared.only_checks = csv.validate_only;
  shared.finish(flags);
  csv.allow_unchecked = shared.settings.allow_unchecked;
  choose_devices();
  limit_cores();
  choose_variants();
  RunSettings& settings = shared.settings;
  if (sim_report_ && !simulated())
    throw Error("--sim-report needs the simulator, which `opvet kernel` and `opvet geir` run");
  if (sim_report_)
    settings.targets.sim_report_dir = sim_output_.empty() ? (settings.out / "traces").string() : sim_output_;
  // The simulator's times say nothing about a chip's.
  if (simulated()) settings.bench.enabled = false;
  csv.soc = settings.targets.soc;
}

}  // namespace opvet
