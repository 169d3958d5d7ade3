#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opvet {

// What the system says of a live process. All is empty for one that has ended.
struct Footprint {
  std::int64_t own_bytes = 0;      // In memory, and neither shared nor a file's.
  std::int64_t library_bytes = 0;  // Changes when it loads one.
};
Footprint footprint_of(int pid);

// The programs and libraries that it has mapped.
std::vector<std::string> libraries_of(int pid);

}  // namespace opvet
