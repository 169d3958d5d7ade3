#pragma once

#include <atomic>
#include <filesystem>
#include <optional>

#include "record/out_folder.h"
#include "targets/reference.h"

namespace opvet {

// Saves the tensors of failing cases as .npy files, and what their kernels printed, within a size budget.
// Thread-safe.
class FailureFiles {
 public:
  explicit FailureFiles(const std::filesystem::path& out) : folder_(out / kFailuresFolder) {}

  // Notes in the record where they went, or why they did not.
  void save(const Tensors& inputs, const Tensors& outputs, const std::optional<Expected>& expected,
            Record& record);

 private:
  std::filesystem::path folder_;
  std::atomic<std::size_t> spent_ = 0;
};

}  // namespace opvet
