#pragma once

// Host code that launches directly is built like its kernels, so the same hooks see what it does.

#include <span>
#include <string>
#include <string_view>

#include "chip/interval_map.h"

#pragma GCC visibility push(default)
namespace opvet::sim {

// A `memcpy` of these values, or a `memset` of one.
struct BulkWrite {
  Range to;
  std::span<const std::uint8_t> values;
  bool is_in_own_frame;  // Of the function that makes it.
};

// The runtime fills this in.
struct HostWatch {
  void (*fault)(const char* kind, const std::string& text) = nullptr;
  // These come before each access. The first checks it, and the others follow what is unwritten.
  void (*access)(Range bytes, bool writes) = nullptr;
  void (*load)(Range bytes) = nullptr;
  void (*store)(Range bytes) = nullptr;
  void (*fill)(Range bytes) = nullptr;
  void (*copy)(Range to, std::int64_t from) = nullptr;
  bool (*preset)(const BulkWrite& write) = nullptr;  // If true, it stands for a fill or a copy.
};
extern HostWatch host_watch;

// The files that are built from such code end so.
inline constexpr std::string_view kProgramSuffix = ".sim";

// "main.asc:42": the user's line that has led to this call. Empty if there is none.
std::string calling_line();

}  // namespace opvet::sim
#pragma GCC visibility pop
