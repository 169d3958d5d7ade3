#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <utility>

#include "chip/pipes.h"

namespace opvet::sim {

// What cores have told each other, and the others have not yet all heard.
struct Signals {
  // One round of a barrier or of a flag that every core sets.
  struct Meeting {
    std::int64_t arrived = 0;
    std::int64_t left = 0;
    Clock clock;
  };

  std::map<std::pair<std::int32_t, std::int64_t>, Meeting> meetings;  // By channel and round.
  std::map<std::uint64_t, std::deque<Clock>> notices;                 // For one core, by their address.
};

// How often a core has arrived at, and has left, the meetings of one channel.
struct Rounds {
  std::int64_t arrived = 0;
  std::int64_t left = 0;
  Call last_arrival = kNoCall;
};

struct Core;
void warn_of_signals_left(Core& core);

}  // namespace opvet::sim
