// Benchmark tasks: KernelBench's Python files, and cann-bench's folders.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "cases/tables/table.h"

namespace opvet::tasks {

// Attributes of a KernelBench case. Its others are sizes, by the names of the task's variables.
inline constexpr const char* kDtypeAttribute = "dtype";
inline constexpr const char* kVariedAttribute = "varied";
inline constexpr const char* kFullSizeAttribute = "full_size";

// Whether the case is a KernelBench task's, whose reference is a module.
bool is_model_task(const Case& c);

// A folder, or a Python or YAML file.
bool names_tasks(const std::filesystem::path& path);
// The files from which the cases of that task, or of all tasks under that folder, are read.
std::vector<std::filesystem::path> task_files(const std::filesystem::path& path);
// Throws Error.
std::unique_ptr<CaseFile> open_tasks(const std::filesystem::path& path, const ReadOptions& options);

// cann-bench's cases.csv.
bool is_task_table(const Table& table);
std::unique_ptr<CaseFile> open_task_table(const Table& table, const ReadOptions& options);

}  // namespace opvet::tasks
