#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "run/trial.h"

namespace opvet {

// The detail that names the first step that failed.
inline constexpr const char* kFailedProbeDetail = "probe";
// The detail that says why a step was cut short by the memory limit.
inline constexpr const char* kOverMemoryDetail = "probe_over_memory";

// "layout" for "layout:stepped".
std::string probe_of(const std::string& step);
// The probes ("layout") and single steps ("layout:stepped") of a `--probe` list, with `all` and `none`
// expanded. Throws Error with the nearest valid name.
std::vector<std::string> parse_probes(const std::string& list);
// The names of their steps, in the order that they run.
std::vector<std::string> probe_steps(const std::vector<std::string>& probes);

// Does this case get extra runs, by `--probe`, its `probe` column, a deterministic level or a doubtful sum?
bool wants_probes(const Trial& trial);

// The extra runs of a case whose plain run was clean. Adds findings, warnings and details to `record`; the
// caller sets the status. `keep_failure` saves the tensors of the first step that fails.
void run_probes(Trial& trial, const Tensors& inputs, const Execution& plain,
                const std::optional<Expected>& expected, bool keep_failure, Record& record);

// The records that carry this detail take part in the check across cases below.
inline constexpr const char* kBatchHashesDetail = "batch_hashes";

// Deterministic level 3: slices that were drawn from the same seed must give the same bits in every case.
// Returns the records that break this, now failed with a `batch_variant` finding, to be appended again.
std::vector<Record> batch_inconsistent_records(std::span<const Record> records);

}  // namespace opvet
