#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace opvet::dumps {

// One dump.json, and where it lies among steps and ranks.
struct DumpFile {
  std::filesystem::path file;
  int step = -1;        // -1: its folders do not say.
  int rank = -1;        // Likewise; also for a process that is not distributed.
  std::string process;  // "rank1" or "proc2000"

  // "step1/rank0/", as far as they are known.
  std::string prefix() const;
};

// The dumps at a dump.json, a rank, a step or a root, by step and rank. Empty when there is none.
// Throws Error when a step holds the dumps of several runs.
std::vector<DumpFile> find_dumps(const std::filesystem::path& path);

// The same step and rank of two runs. A side that lacks it has an empty `file`.
struct DumpFilePair {
  DumpFile target;
  DumpFile bench;
};

// One list per step. Steps and ranks pair by number; a lone one pairs with a lone one of any number.
std::vector<std::vector<DumpFilePair>> pair_dumps(const std::vector<DumpFile>& target,
                                                  const std::vector<DumpFile>& bench);

}  // namespace opvet::dumps
