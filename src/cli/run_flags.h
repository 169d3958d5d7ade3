#pragma once

#include "cli/flags.h"
#include "report/report.h"
#include "run/schedule/plan.h"
#include "run/schedule/run_files.h"
#include "run/schedule/slurm.h"
#include "run/settings.h"

namespace opvet {

// The heading of the flags that a replay command repeats.
inline const std::string kVerdictFlags = "What is tested, and how it is judged";

// The flags that the commands which run cases share. Call the `declare` members that apply, then finish().
class RunFlags {
 public:
  // How files are read and which cases are taken, and `--out`.
  void declare_reading(Flags& flags);
  // All of RunSettings that `run`, `bench`, `explore` and `replay` have in common.
  void declare_running(Flags& flags);
  // Shards, resuming and Slurm.
  void declare_scale(Flags& flags);
  // TTK's dump flags and prepared data.
  void declare_data(Flags& flags);
  // Those of declare_running that TTK's commands have no word for.
  void declare_additions(Flags& flags);
  // After parsing. Unless rows are only to be checked, the reports of an earlier run go at once.
  void finish(const Flags& flags);

  // The selected rows of the files or, with none, of the tables that the operators of `--op` keep.
  Plan plan(const std::vector<std::string>& files) const;
  std::vector<Case> load_rows(const std::vector<std::string>& files) const;

  // Runs the plan here or on Slurm, writes the reports, and returns the exit status.
  int run(const Plan& plan, const std::vector<std::string>& arguments,
          const std::vector<Report*>& extra = {});
  // The same for a plan whose rows are only validated.
  int check(const Plan& plan, const std::vector<std::string>& arguments,
            const std::vector<Report*>& extra = {});

  RunSettings settings;
  ReadOptions reading;
  Selection selection;
  RunRequest request;
  SlurmRequest slurm;
  bool only_checks = false;
};

// Prints the failures and totals of the journal in `out`, writes its reports, and returns the exit status.
int report_run(const std::filesystem::path& out, bool allow_unchecked, const std::vector<Report*>& extra = {},
               bool show_times = false);

// A setter that takes one of `choices`, in any letter case.
Flags::Setter one_of(std::vector<std::string> choices, Flags::Setter set);
// A setter for `--out`, which refuses the empty text of an unset variable.
Flags::Setter folder_into(std::filesystem::path& folder);
// A setter that adds the items of a comma-separated list.
Flags::Setter list_into(std::vector<std::string>& items);

}  // namespace opvet
