#pragma once

#include <string>
#include <vector>

#include "record/journal.h"
#include "run/schedule/plan.h"
#include "run/settings.h"

namespace opvet {

// What a command asks of a plan, beyond how each case is run.
struct RunRequest {
  std::vector<std::string> arguments;  // As typed.
  std::size_t shard = 0;
  std::size_t shards = 1;
  bool resume = false;
  bool rerun_failed = false;
  bool show_progress = true;
  std::string progress_file;  // TTK's `--po`.
};

// The first line for a run of `planned` of these cases.
RunHeader run_header(const Plan& plan, const RunSettings& settings, const RunRequest& request,
                     std::size_t planned);

Journal::Mode journal_mode(const RunRequest& request);

// Runs the request's shard into the journal in settings.out. After an interrupt the journal is valid, and
// unfinished. Throws Error.
void run_plan(const Plan& plan, const RunSettings& settings, const RunRequest& request);

// Fails the journal's cases whose batch slices differ from another case's.
void check_batches_across_cases(const std::filesystem::path& out, Journal& journal);

// A record for each row, `pass` or `error`, with nothing run.
void check_plan(const Plan& plan, const RunSettings& settings, const std::vector<std::string>& arguments);

// The shell command that runs this case alone to the same verdict, without touching this run's results.
std::string rerun_command(const Case& c, const RunSettings& settings);

}  // namespace opvet
