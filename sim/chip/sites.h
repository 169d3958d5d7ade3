#pragma once

// A site is the chain of return addresses in the kernel at some call. That is cheap to take and to keep. It
// is turned into a file and a line, from the kernel's line tables, only when a message needs one.

#include <string>

#include "chip/interval_map.h"
#include "opvet/chip_site.h"

namespace opvet::sim {

inline constexpr Site kNowhere = {1};

// The images hold the kernel's code for each kind of core, which is never unloaded. The sites of any other
// kernel are forgotten.
void begin_sites(Range image, Range cube_image, const std::string& operator_folder);

// What x86-64 and AArch64 both keep at the frame pointer.
struct Frame {
  bool is_in_caller(const void* address) const { return this < address && address < caller; }

  const Frame* caller;
  std::int64_t return_address;
};

Site current_site();
// Of the code at `address`, which runs in `frame`.
Site site_of(std::int64_t address, const Frame* frame);
// Cheaper, for a call that is known to come straight from the kernel's own source.
inline Site site_at(const void* return_address) { return {reinterpret_cast<unsigned long>(return_address)}; }
inline Site settled(Site site) { return site.id == 0 ? current_site() : site; }

// The innermost line that is neither in the simulator's headers nor in the system's.
struct SourceLine {
  std::string path;
  int number = 0;
  // "add.h:42", or "dag.h:12, from add.cpp:30" outside the operator's folder. Empty if nothing is known.
  std::string text;
  std::string callers;          // The users' lines that led to it, as Finding has them.
  int column = 0;               // It is 0 where a function takes in its parameters.
  bool is_in_our_call = false;  // The code is in one of the simulator's headers, which this line has called.
};

const SourceLine& source_line(Site site);

}  // namespace opvet::sim
