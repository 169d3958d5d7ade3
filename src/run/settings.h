#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "inputs/generate.h"
#include "judge/judge.h"
#include "targets/settings.h"

namespace opvet {

// Which tensors of a case are written to files or read from them: TTK's `--dump` flags.
struct SavedDataSettings {
  std::vector<std::string> roles;  // Of "in", "out", "golden" and "xpu".
  std::string format = "bin";
  bool on_failure = false;
  bool prepare_only = false;           // Make inputs and references, and run nothing.
  std::vector<std::string> data_dirs;  // `--manual-data-dirs`.
};

struct BenchSettings {
  bool enabled = false;
  bool exclusive = false;  // One case at a time on each device.
  bool warmup = true;
  int repeats = 0;  // 0: until the median is stable.
  bool cold_cache = false;
  bool third_party = false;  // Time it too, where there is one.
  std::string baseline;
};

// Everything that decides how one case is run and judged.
struct RunSettings {
  TargetSettings targets;
  Distribution distribution = Distribution::uniform;
  JudgeSettings judge;
  std::vector<std::string> probes;
  std::string algorithms;                 // A folder or library of custom columns.
  std::vector<std::string> requirements;  // Such as "Cosine>=0.999".
  bool xfail_precision = false;
  bool allow_unchecked = false;
  double memory_limit_bytes = 0;  // For all cases running at once. 0: most of what the machine has.
  double tensor_limit_bytes = 0;  // TTK's `--limit`, on one case's own tensors. 0: none.
  bool keeps_prints = false;      // In the record, and so on the terminal.
  bool fresh_process_per_case = false;
  SavedDataSettings saved;
  BenchSettings bench;

  std::vector<std::string> devices;  // Empty: each target's own default.
  int jobs = 0;                      // 0: one per core.
  int workers_per_device = 0;
  std::filesystem::path out = "opvet-out";
  std::string command = "run";
  // The flags that a rerun needs to reach the same verdict.
  std::vector<std::string> rerun_flags;
};

}  // namespace opvet
