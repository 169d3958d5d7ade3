#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <tuple>
#include <utility>

#include "chip/pipes.h"

namespace opvet::sim {

// Who must set a flag, and whose counter then rises. Each is a range of cores.
struct Channel {
  Range setters;
  Range receivers;
  std::int32_t id;

  auto key() const { return std::tie(id, receivers.begin, receivers.end, setters.begin, setters.end); }
  bool operator<(const Channel& other) const { return key() < other.key(); }
};

// How often a core has set each flag.
using Rounds = std::map<Channel, std::int64_t>;

// What cores have told each other, and the others have not yet heard.
struct Signals {
  struct Flag {
    Clock clock;
    Call set_by = kNoCall;  // The last of its setters.
    std::int64_t setter = 0;
    std::int64_t arrived = 0;
  };

  std::map<std::pair<Channel, std::int64_t>, Flag> gathering;                  // By round.
  std::map<std::pair<std::int64_t, std::int32_t>, std::deque<Flag>> counters;  // By core and id.
  std::map<std::uint64_t, std::deque<Clock>> notices;                          // For one core, by address.
  std::int32_t matmul_ids =
      0;  // The ids below this are those by which a cube core answers Matmul's requests.
};

struct Machine;
void report_signals_left(Machine& machine);

}  // namespace opvet::sim
