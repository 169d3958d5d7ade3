#pragma once

#include <cstdint>
#include <map>
#include <nlohmann/json_fwd.hpp>
#include <vector>

namespace opvet::op {

// GCC's coverage counters in one operator's library.
class HostCounters {
 public:
  // [number, checksum, counts] for each function that has run since the last call.
  nlohmann::json take(void* library);

 private:
  std::map<std::size_t, std::vector<std::int64_t>> earlier_;  // By the function's place in the library.
};

}  // namespace opvet::op
