#pragma once

#include <filesystem>
#include <set>
#include <string>

#include "targets/ascendc/source/source_text.h"

namespace opvet::ascendc {

// Spells each kernel<<<...>>>(...) as sim/kernel/opvet/launches.h wants it. Lines keep their numbers.
std::string with_launches_as_calls(const std::string& text, const std::filesystem::path& file);

// The words that mark a function as a kernel, or as the device's alone. Libraries have macros of their own
// for both.
struct Qualifiers {
  void learn(const std::string& text);
  // Whether what stands before a function's body keeps the host from running it.
  bool marks_the_devices(Tokens head) const;

  std::set<std::string, std::less<>> of_kernels = {"__global__"};
  std::set<std::string, std::less<>> of_devices;
};

// Starts each __global__ function with what the vendor's compiler does for it: it refuses a plain call, and
// sets the system workspace from a parameter that is marked __kfc_workspace__.
std::string with_kernel_prologues(std::string text, const Qualifiers& qualifiers);

// Whether such text still has a mark that no prologue follows, as in a signature that #if chooses.
bool has_unread_workspace_mark(const std::string& text);

// For the host's build, in which the vendor's compiler does not look into the device's functions.
std::string without_device_bodies(std::string text, const Qualifiers& qualifiers);

}  // namespace opvet::ascendc
