#include "run/schedule/slurm.h"

#include <fmt/ranges.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <set>

#include "base/error.h"
#include "base/files.h"
#include "base/progress.h"
#include "base/text.h"
#include "host/process.h"
#include "record/merge.h"

namespace opvet {
namespace {

namespace fs = std::filesystem;

// A shard is given up when this many of its jobs in a row have recorded nothing.
constexpr int kMostFruitlessJobs = 3;
constexpr int kMostSilentQueries = 60;

struct Shard {
  fs::path folder;
  std::string job;      // Empty when none is queued or running.
  std::string cluster;  // Empty for the local one.
  std::size_t lines = 0;
  std::streamoff bytes_counted = 0;
  std::size_t lines_at_submission = 0;
  int fruitless_jobs = 0;

  void count_new_lines() {
    std::ifstream journal(folder / kJournalName, std::ios::binary);
    journal.seekg(bytes_counted);
    for (std::string line; std::getline(journal, line) && !journal.eof(); ++lines)
      bytes_counted += std::ssize(line) + 1;
  }
};

// squeue or scancel. The user's own filters, such as SQUEUE_PARTITION, would hide live ones.
Command job_command(const std::string& program, const std::string& cluster) {
  Command command{{"env"}};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_"))
      command.arguments.push_back(fmt::format("--unset={}", variable.substr(0, variable.find('='))));
  }
  command.arguments.push_back(program);
  if (!cluster.empty()) command.arguments.push_back("--clusters=" + cluster);
  return command;
}

class Cluster {
 public:
  Cluster(const SlurmRequest& slurm, const fs::path& out)
      : slurm_(slurm), out_(fs::absolute(out)), shards_(slurm.tasks) {
    for (std::size_t i = 0; i < shards_.size(); ++i) shards_[i].folder = out / fmt::format("shard-{}", i);
  }
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  // However the run ends, no job outlives it.
  ~Cluster() {
    for (const auto& [cluster, jobs] : active_jobs()) {
      Command cancel = job_command("scancel", cluster);
      cancel.arguments.insert(cancel.arguments.end(), jobs.begin(), jobs.end());
      cancel.ignores_interrupts = true;
      try {
        const CommandResult result = run_command(cancel);
        if (result.exit_code != 0) throw Error("{}", trim(result.output));
      } catch (const Error& error) {
        fmt::print(stderr, "opvet: the jobs were not cancelled: {}\n", error.what());
      }
    }
  }

  std::vector<fs::path> folders() const {
    std::vector<fs::path> all;
    all.reserve(shards_.size());
    for (const Shard& shard : shards_) all.push_back(shard.folder);
    return all;
  }

  void run(std::size_t cases) {
    write_script();
    std::vector<std::size_t> waiting(shards_.size());
    for (std::size_t i = 0; i < waiting.size(); ++i) waiting[i] = i;
    ProgressBar bar(cases);
    // Quick at first, then kind to a busy controller.
    for (int pause_ms = 200; !waiting.empty() || !active_jobs().empty();
         pause_ms = std::min(pause_ms + 50, 10000)) {
      if (!waiting.empty()) submit(waiting);
      pollfd interrupt{interrupt_descriptor(), POLLIN, 0};
      poll(&interrupt, 1, pause_ms);
      if (interrupted()) throw Interrupted();
      waiting = shards_to_submit_again();
      std::size_t done = 0;
      for (const Shard& shard : shards_) done += std::max<std::size_t>(shard.lines, 1) - 1;
      std::string jobs;
      for (const auto& on_cluster : active_jobs())
        jobs += fmt::format(" {}", fmt::join(on_cluster.second, ","));
      bar.show(done, "job" + jobs);
    }
  }

 private:
  // By cluster, since `--clusters=a,b` may send each to another.
  std::map<std::string, std::set<std::string>> active_jobs() const {
    std::map<std::string, std::set<std::string>> jobs;
    for (const Shard& shard : shards_) {
      if (!shard.job.empty()) jobs[shard.cluster].insert(shard.job);
    }
    return jobs;
  }

  void write_script() const {
    std::string command = shell_word(fs::read_symlink("/proc/self/exe").string());
    for (const std::string& argument : slurm_.task_arguments) command += ' ' + shell_word(argument);
    require_own_file(out_ / "job.sh", " || exit\nexec ", "--out");
    // A task always resumes, so one that Slurm requeues loses nothing.
    write_file(out_ / "job.sh", fmt::format("#!/bin/sh\ncd {} || exit\nexec {} --resume --shard "
                                            "\"$SLURM_ARRAY_TASK_ID\"/{} --out {}\"$SLURM_ARRAY_TASK_ID\"\n",
                                            shell_word(fs::current_path().string()), command, shards_.size(),
                                            shell_word((out_ / "shard-").string())));
  }

  void submit(const std::vector<std::size_t>& indexes) {
    std::string log_pattern;
    for (const char letter : out_.string()) log_pattern.append(letter == '%' ? 2 : 1, letter);
    // Not interruptible, since a job whose number was never read could not be cancelled.
    Command sbatch{.arguments = {"sbatch", "--job-name=opvet"}, .ignores_interrupts = true};
    sbatch.arguments.insert(sbatch.arguments.end(), slurm_.sbatch_options.begin(),
                            slurm_.sbatch_options.end());
    sbatch.arguments.insert(
        sbatch.arguments.end(),
        {"--parsable", fmt::format("--array={}", fmt::join(indexes, ",")), "--open-mode=append",
         fmt::format("--output={}/shard-%a/slurm.log", log_pattern), out_ / "job.sh"});
    const CommandResult result = run_command(sbatch);
    std::vector<std::string> lines = split(result.output, '\n');
    // Warnings may stand on either side of "ID" or "ID;CLUSTER".
    std::erase_if(lines, [](const std::string& line) {
      return line[0] == ';' || line.find_first_not_of("0123456789") != line.find(';');
    });
    if (result.exit_code != 0 || lines.empty())
      throw Error("sbatch refused the job: {}", trim(result.output));
    const std::vector<std::string> answer = split(lines.back(), ';');
    const std::string& job = answer[0];
    fmt::print(stderr, "opvet: submitted job {} for shard{} {}\n", job, indexes.size() > 1 ? "s" : "",
               fmt::join(indexes, ","));
    for (const std::size_t index : indexes) {
      shards_[index].job = job;
      shards_[index].cluster = answer.size() > 1 ? answer[1] : "";
      shards_[index].count_new_lines();
      shards_[index].lines_at_submission = shards_[index].lines;
    }
  }

  std::vector<std::size_t> shards_to_submit_again() {
    std::set<std::string> listed;
    for (const auto& [cluster, jobs] : active_jobs()) {
      Command query = job_command("squeue", cluster);
      query.arguments.insert(query.arguments.end(), {"--noheader", "--all", "--array", "--format=%F_%K",
                                                     fmt::format("--jobs={}", fmt::join(jobs, ","))});
      const CommandResult queue = run_command(query);
      // Slurm forgets a job some minutes after it ends, and then calls its number invalid.
      if (queue.exit_code != 0 && queue.output.find("Invalid job id") == std::string::npos) {
        if (++silent_queries_ > kMostSilentQueries)
          throw Error("squeue does not answer: {}", trim(queue.output));
        return {};
      }
      for (const std::string& task : split(queue.output, '\n'))
        listed.insert(fmt::format("{};{}", task, cluster));
    }
    silent_queries_ = 0;
    std::vector<std::size_t> again;
    for (std::size_t i = 0; i < shards_.size(); ++i) {
      Shard& shard = shards_[i];
      shard.count_new_lines();
      if (shard.job.empty() || listed.contains(fmt::format("{}_{};{}", shard.job, i, shard.cluster)))
        continue;
      shard.job.clear();
      if (JournalReader(shard.folder).finished()) continue;
      shard.fruitless_jobs = shard.lines > shard.lines_at_submission ? 0 : shard.fruitless_jobs + 1;
      const bool give_up = shard.fruitless_jobs >= kMostFruitlessJobs;
      fmt::print(stderr, "opvet: shard {} ended unfinished; {} (its output is in {})\n", i,
                 give_up ? "giving it up" : "resuming it", (shard.folder / "slurm.log").string());
      if (!give_up) again.push_back(i);
    }
    return again;
  }

  const SlurmRequest& slurm_;
  fs::path out_;
  std::vector<Shard> shards_;
  int silent_queries_ = 0;
};

}  // namespace

std::vector<std::string> run_on_slurm(const Plan& plan, const RunSettings& settings,
                                      const RunRequest& request, const SlurmRequest& slurm) {
  Journal merged(settings.out, run_header(plan, settings, request, plan.size()));
  std::vector<fs::path> folders;
  try {
    Cluster cluster(slurm, settings.out);
    folders = cluster.folders();
    const auto items = plan.shards(slurm.tasks);
    // Starting each shard's journal here refuses a changed run at once, and lets its tasks only ever resume.
    for (RunRequest part = {.arguments = request.arguments, .shards = slurm.tasks}; part.shard < slurm.tasks;
         ++part.shard) {
      const Journal started(folders[part.shard], run_header(plan, settings, part, items[part.shard].size()),
                            journal_mode(request));
    }
    cluster.run(plan.size());
  } catch (const Interrupted&) {
    fmt::print(stderr, "opvet: the jobs are cancelled\n");
  }
  std::vector<std::string> problems = merge_journals(folders, merged);
  if (!problems.empty()) return problems;
  check_batches_across_cases(settings.out, merged);
  merged.finish();
  return {};
}

}  // namespace opvet
