#pragma once

#include <string>
#include <vector>

#include "run/schedule/run_files.h"

namespace opvet {

struct SlurmRequest {
  std::size_t tasks = 0;
  std::vector<std::string> sbatch_options;
  // The command and its arguments for each task, less `--shard` and `--out`.
  std::vector<std::string> task_arguments;
};

// Runs the plan as a job array with a shard for each task, submits again any that ends unfinished, and merges
// the shards into the journal in settings.out. An interrupt cancels the jobs. Returns what is missing.
std::vector<std::string> run_on_slurm(const Plan& plan, const RunSettings& settings,
                                      const RunRequest& request, const SlurmRequest& slurm);

}  // namespace opvet
