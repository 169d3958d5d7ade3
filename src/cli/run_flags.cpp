#include "cli/run_flags.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "base/text.h"
#include "cases/literal/literal.h"
#include "cases/tasks/task_files.h"
#include "cli/command.h"
#include "host/process.h"
#include "run/probes/probes.h"
#include "targets/capi/capi_target.h"

namespace opvet {
namespace {

constexpr std::size_t kMostShards = 100000;

double parse_size(const std::string& text) {
  char* unit = nullptr;
  const double number = std::strtod(text.c_str(), &unit);
  const std::string suffix = to_lower(trim(unit));
  const std::size_t power = suffix.empty() ? 3 : std::string_view("bkmgt").find(suffix[0]);
  if (!(number > 0) || power == std::string_view::npos)
    throw Error("'{}' is not a size such as 512M or 16G", text);
  return number * static_cast<double>(std::uint64_t{1} << (10 * power));
}

void add_task_size(const std::string& item, Value& attributes) {
  if (to_lower(item) == "full") return attributes.set(tasks::kFullSizeAttribute, Value::boolean(true));
  const std::vector<std::string> halves = split(item, '=');
  const Value size = halves.size() == 2 ? parse_literal(halves[1]) : Value();
  if (size.kind() != Value::Kind::integer || size.as_int64() < 0)
    throw Error("'{}' is neither full nor a size such as batch_size=8", item);
  attributes.set(halves[0], size);
}

// The arguments less the flags that each Slurm task sets for itself.
std::vector<std::string> task_arguments(const std::string& command,
                                        const std::vector<std::string>& arguments) {
  std::vector<std::string> kept = {command};
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string flag = arguments[i].substr(0, arguments[i].find('='));
    if (flag != "--slurm" && flag != "--sbatch" && flag != "--out") {
      kept.push_back(arguments[i]);
    } else if (flag == arguments[i]) {
      ++i;
    }
  }
  return kept;
}

// Whether the folder has a journal that `check` did not write.
bool holds_other_results(const std::filesystem::path& out) {
  try {
    return JournalReader(out).header().command != "check";
  } catch (const Error&) {
    return std::filesystem::exists(out / kJournalName);
  }
}

}  // namespace

Flags::Setter one_of(std::vector<std::string> choices, Flags::Setter set) {
  return [choices = std::move(choices), set = std::move(set)](const std::string& text) {
    for (const std::string& choice : choices) {
      if (to_lower(choice) == to_lower(text)) return set(choice);
    }
    throw Error("'{}' is not one of {}", text, fmt::join(choices, ", "));
  };
}

Flags::Setter folder_into(std::filesystem::path& folder) {
  return [&folder](const std::string& text) {
    if (text.empty()) throw Error("it is empty; name a folder");
    folder = text;
  };
}

Flags::Setter list_into(std::vector<std::string>& items) {
  return [&items](const std::string& list) {
    for (std::string& item : split(list, ',')) items.push_back(std::move(item));
  };
}

void RunFlags::declare_reading(Flags& flags) {
  flags.heading("Options");
  flags.value("-k", "GLOB", selection.patterns,
              "Only cases whose name or operator matches; an exact name wins");
  flags.value("--out", "DIR", folder_into(settings.out), "For the journal and reports (opvet-out)");
  flags.heading(kVerdictFlags);
  flags.value("--api", "NAME_OR_FILE", settings.targets.api,
              "A C API description: cblas, cublas, ..., or a YAML file");
  flags.value("--sheet", "NAME", reading.sheet, "The workbook's sheet (the first)");
  flags.value("--encoding", "NAME", reading.encoding, "Of text files that are not UTF-8, such as GB18030");
  flags.toggle("--expand-ranges", reading.expand_ranges, "White-box files: make the high set from the low");
  flags.value(
      "--task-sizes", "LIST",
      [this](const std::string& list) {
        for (const std::string& item : split(list, ',')) add_task_size(item, reading.task_attributes);
      },
      "KernelBench tasks: full, or sizes such as batch_size=8 (lowered to fit)");
  const auto set_task_dtype = [this](const std::string& name) {
    const DType dtype = parse_dtype(name);
    if (dtype != DType::float32 && dtype != DType::float16 && dtype != DType::bfloat16)
      throw Error("'{}' is not one of float32, float16, bfloat16", name);
    reading.task_attributes.set(tasks::kDtypeAttribute, Value::text(name));
  };
  flags.value("--task-dtype", "NAME", set_task_dtype,
              "KernelBench tasks: float32 (the default), float16 or bfloat16");
}

void RunFlags::declare_additions(Flags& flags) {
  TargetSettings& targets = settings.targets;
  flags.heading(kVerdictFlags);
  const auto add_plugins = [&targets](const std::string& paths) {
    for (const std::string& path : std::filesystem::exists(paths) ? std::vector{paths} : split(paths, ',')) {
      if (!std::filesystem::exists(path)) throw Error("there is no file or folder {}", path);
      targets.plugins.push_back(path);
    }
  };
  flags.value("--plugin", "PATH", add_plugins, "Python references and hooks: a file or folder; repeatable");
  flags.value("--target", "NAME", targets.target,
              "A Python callable to test, in place of what the file names; or a task's solution");
  flags.value("--reference", "NAME", targets.reference, "A Python callable that gives the right answer");
  flags.value("--python", "PROGRAM", targets.python, "The interpreter for plugins and frameworks");
  flags.value("--library", "FILE", targets.library, "The shared library to load in place of the default");
  flags.value("--include", "DIR", targets.include_dirs, "Where to look for headers, such as aclnn_*.h");
  flags.value("--dependency", "DIR", targets.dependencies,
              "A source tree that Ascend C operators include and link; repeatable");
  flags.toggle("--allow-missing", targets.allow_missing, "Skip rows whose symbol the library lacks");
  flags.toggle("--allow-unchecked", settings.allow_unchecked, "Exit with 0 even when values went unchecked");
  flags.value("--sim-cores", "N", targets.sim_cores, "The simulated chip's cores");
  flags.value(
      "--sim-ub", "BYTES",
      [&targets](const std::string& size) {
        const bool plain = size.find_first_not_of("0123456789") == std::string::npos;
        targets.sim_ub_bytes = static_cast<std::int64_t>(parse_size(plain ? size + "B" : size));
      },
      "The size of its unified buffer, such as 192K");
  flags.value(
      "--probe", "LIST", [this](const std::string& list) { settings.probes = parse_probes(list); },
      "Extra runs: layout, special, repeat, batch, order, all or none");
  flags.value("--input-dist", "NAME",
              one_of({"uniform", "normal"},
                     [this](const std::string& name) {
                       settings.distribution =
                           name == "normal" ? Distribution::normal : Distribution::uniform;
                     }),
              "uniform (the default) or normal");
  flags.value(
      "--dl,--deterministic-level", "N",
      one_of({"0", "1", "2", "3"},
             [&targets](const std::string& level) { targets.deterministic_level = std::stoi(level); }),
      "1 or 2: the same bits on each run; 3: in any batch too");
  flags.value("--provider", "LIST", list_into(targets.providers),
              "Which of a plugin's third_party entries to use");
  flags.value("--third-party-device", "NAME", targets.third_party_device, "Where third_party runs (cpu)");
  flags.value("--reference-device", "NAME", targets.reference_device, "Where PyTorch references run (cpu)");
  flags.value("--sig,--signature", "FILE", targets.signatures,
              "Signatures for operators that have no schema");
  flags.value("--algorithms", "PATH", settings.algorithms,
              "Custom columns: a folder of alg_*.py, or a library");
  flags.value("--require", "RULE", settings.requirements, "A threshold on a column, such as 'Cosine>=0.999'");
  flags.value("--timeout,--proc-timeout", "SECONDS", targets.timeout_seconds, "For one call (300)");
  flags.value(
      "--memory-limit", "SIZE",
      [this](const std::string& size) { settings.memory_limit_bytes = parse_size(size); },
      "For all cases running at once, such as 16G (80% of what is free)");
  flags.heading("Options");
  flags.value("--seed,--random-seed", "N", targets.seed, "Of the inputs (0)");
  flags.value("-j,--jobs", "N", settings.jobs, "Workers (one per core)");
  flags.value("--pc,--process-count", "N", settings.workers_per_device, "Workers on each device");
  flags.toggle("--proc-no-reuse", settings.fresh_process_per_case, "A fresh process for each case");
}

void RunFlags::declare_running(Flags& flags) {
  TargetSettings& targets = settings.targets;
  flags.heading(kVerdictFlags);
  flags.value("--op", "DIR", targets.op_dirs,
              "An Ascend C operator's folder, or a tree of them; with no file, their own tables run");
  const auto add_source = [&targets](const std::string& folder) {
    if (!std::filesystem::is_directory(folder)) throw Error("there is no folder {}", folder);
    targets.source_dirs.push_back(folder);
  };
  flags.value("--source", "DIR", add_source,
              "An Ascend C library's source, to build and call on the simulator");
  flags.value("--soc", "NAME", targets.soc, "The chip: Ascend910B or Ascend950");
  flags.value("--device", "LIST", list_into(settings.devices),
              "cpu, cuda[:N], npu[:N] or sim; several share the cases");
  flags.value("--standard", "NAME", settings.judge.standard,
              "How values are judged (the case's own, else auto)");
  flags.toggle("--xfail-precision", settings.xfail_precision,
               "White-box rule: wrong floating-point values are xfail");
  const auto add_graph = one_of({"static", "dynamic"}, [this](const std::string& kind) {
    selection.variants.emplace_back(kind == "static" ? "graph_cst" : "graph_dyn");
  });
  flags.value(
      "--graph", "LIST",
      [add_graph](const std::string& list) {
        for (const std::string& kind : split(list, ',')) add_graph(kind);
      },
      "Also judge under torch.compile: static, dynamic");
  flags.toggle("--fullgraph", targets.fullgraph, "With --graph: a graph break is a failure");
  flags.toggle("--forbid-framework", targets.forbid_framework,
               "Tasks: a solution that calls PyTorch's compute operators fails");
  flags.toggle("--coverage", targets.coverage, "Ascend C: measure the lines and branches that run");
  declare_additions(flags);
  flags.value("--sim-report", "DIR", targets.sim_report_dir,
              "Write a Perfetto trace of each simulated case there");
}

void RunFlags::declare_scale(Flags& flags) {
  flags.heading("Long runs");
  flags.toggle("--resume", request.resume, "Run the cases that have no record in --out yet");
  flags.toggle("--rerun-failed", request.rerun_failed, "Run the failures and errors in --out again");
  flags.value(
      "--shard", "I/N",
      [this](const std::string& text) {
        int used = 0;
        if (std::sscanf(text.c_str(), "%9zu/%9zu%n", &request.shard, &request.shards, &used) != 2 ||
            used != std::ssize(text) || request.shard >= request.shards || request.shards > kMostShards) {
          throw Error("'{}' is not I/N with I from 0 to N - 1, and N at most {}", text, kMostShards);
        }
      },
      "Only part I (from 0) of N equal parts");
  flags.value("--slurm", "N", slurm.tasks, "Run as a Slurm job array of N shards, and merge them");
  flags.value("--sbatch", "OPTION", slurm.sbatch_options,
              "Passed on, as in --sbatch=--gres=gpu:1; repeatable");
}

void RunFlags::declare_data(Flags& flags) {
  SavedDataSettings& saved = settings.saved;
  flags.heading("Data files");
  const auto add_role = one_of({"in", "out", "golden", "xpu", "full"}, [&saved](const std::string& role) {
    for (const std::string& added : split(role == "full" ? "in,out,golden" : role, ','))
      saved.roles.push_back(added);
  });
  flags.value(
      "--dump", "LIST",
      [add_role](const std::string& list) {
        for (const std::string& role : split(list, ',')) add_role(role);
      },
      "Write each case's in, out, golden, xpu or full under dump/");
  flags.value(
      "--dump-format", "NAME",
      one_of({"bin", "npy", "pt", "print"}, [&saved](const std::string& name) { saved.format = name; }),
      "bin (the default), npy, pt or print");
  flags.toggle("--dump-on-fail", saved.on_failure, "Write all of a failing case's data under dump/");
  flags.toggle("--no-prof", saved.prepare_only, "Only prepare the data that --dump lists");
  flags.heading(kVerdictFlags);
  flags.value("--manual-data-dirs", "DIR", saved.data_dirs, "Prepared data: where it goes, or comes from");
}

void RunFlags::finish(const Flags& flags) {
  if (!only_checks && settings.command != "check") withdraw_reports(settings.out, flags.arguments());
  if (settings.targets.coverage) require_own_file(settings.out / kCoverageFile, kCoverageFileMark, "--out");
  settings.rerun_flags = flags.given_under(kVerdictFlags);
  selection.soc = settings.targets.soc;
  reading.tasks_are_kernels = !settings.targets.op_dirs.empty() && settings.targets.target.empty();
  selection.targets = settings.targets;
  selection.sample_seed = settings.targets.seed;
  check_api_setting(settings.targets);
  if (!settings.judge.standard.empty()) check_standard_name(settings.judge.standard);
  if (!(settings.targets.timeout_seconds > 0)) throw Error("--timeout must be above 0");
  if (slurm.tasks > kMostShards) throw Error("--slurm takes at most {} shards", kMostShards);
  if (slurm.tasks > 0 && request.shards > 1)
    throw Error("--slurm makes the shards itself; leave out --shard");
  if (slurm.tasks == 0 && !slurm.sbatch_options.empty()) throw Error("--sbatch needs --slurm N");
  const SavedDataSettings& saved = settings.saved;
  if (saved.prepare_only) {
    if (saved.data_dirs.size() > 1)
      throw Error("--no-prof writes to one folder, and --manual-data-dirs names {}", saved.data_dirs.size());
    if (saved.format == "print") throw Error("--no-prof writes files, so it cannot take --dump-format print");
    settings.allow_unchecked = true;
  }
}

Plan RunFlags::plan(const std::vector<std::string>& files) const {
  if (files.empty()) return {list_operators(settings.targets), reading, selection};
  return {files, reading, selection};
}

std::vector<Case> RunFlags::load_rows(const std::vector<std::string>& files) const {
  const Plan planned = plan(files);
  std::vector<Case> loaded;
  loaded.reserve(planned.size());
  for (std::size_t item = 0; item < planned.size(); ++item) loaded.push_back(planned.load(item));
  return loaded;
}

int RunFlags::run(const Plan& plan, const std::vector<std::string>& arguments,
                  const std::vector<Report*>& extra) {
  request.arguments = arguments;
  catch_interrupts();
  std::vector<std::string> problems;
  if (slurm.tasks > 0) {
    slurm.task_arguments = task_arguments(settings.command, arguments);
    problems = run_on_slurm(plan, settings, request, slurm);
  } else {
    run_plan(plan, settings, request);
  }
  const int status = report_run(settings.out, settings.allow_unchecked, extra, settings.bench.exclusive);
  for (const std::string& problem : problems) fmt::print(stderr, "opvet: {}\n", problem);
  if (settings.targets.coverage && !exists(settings.out / kCoverageFile))
    fmt::print(stderr,
               "opvet: --coverage measured nothing, since no Ascend C operator ran on the simulator\n");
  if (interrupted()) fmt::print(stderr, "opvet: add --resume to go on from here\n");
  // A shard with no share of the cases has done all that it had to.
  if (request.shard >= plan.size()) return 0;
  return problems.empty() ? status : std::max(status, 1);
}

int RunFlags::check(const Plan& plan, const std::vector<std::string>& arguments,
                    const std::vector<Report*>& extra) {
  // Valid rows must not take the place of a run's failures.
  if (holds_other_results(settings.out)) settings.out /= "check";
  check_plan(plan, settings, arguments);
  const int status = report_run(settings.out, true, extra);
  fmt::print("Only the rows were checked; nothing was run.\n");
  return status;
}

int report_run(const std::filesystem::path& out, bool allow_unchecked, const std::vector<Report*>& extra,
               bool show_times) {
  const auto terminal = make_terminal_report(out, show_times);
  std::vector<Report*> reports = extra;
  reports.push_back(terminal.get());
  const Totals totals = write_reports(out, reports);
  if (interrupted()) {
    fmt::print(stderr, "opvet: interrupted\n");
    return kInterruptedStatus;
  }
  const int status = exit_status(totals, allow_unchecked);
  if (status != exit_status(totals, true)) {
    fmt::print(stderr,
               "opvet: values went unchecked, so the run fails; give a reference, or --allow-unchecked\n");
  }
  return status;
}

}  // namespace opvet
