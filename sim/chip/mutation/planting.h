#pragma once

// Plants faults in a kernel's calls as they arrive, so that no mutant needs a build of its own.

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>

#include "chip/launch.h"
#include "opvet/chip_site.h"

namespace opvet::sim {

// Each has a row in the table of planting.cpp.
enum class Change : std::uint8_t {
  dropped,
  event_dropped,
  longer,
  shorter,
  rounded_up,
  rounded_down,
  source_moved,
  destination_moved,
  swapped,
  rounding,
  negated,
  boundary,
  constant,
  count,  // Of the changes above.
};

// The mutants of one launch.
class Mutator {
 public:
  explicit Mutator(const Launch& request);
  ~Mutator();
  Mutator(const Mutator&) = delete;
  Mutator& operator=(const Mutator&) = delete;

  // Those that would have altered a call.
  std::vector<Mutant> reached() const;

  // Null unless the launch lists or plants mutants, and while a call is being altered.
  static inline Mutator* current = nullptr;

 private:
  friend class Planting;
  struct Tally {
    Mutant mutant;
    bool is_planted = false;
    std::int64_t core = -1;
    std::int64_t on_that_core = 0;
  };
  using Tallies = std::array<Tally, static_cast<std::size_t>(Change::count)>;

  Tallies& tallies_of(const char* call);

  const Launch& request_;
  std::map<std::string, Tallies> by_place_;  // By file, line and call.
  std::unordered_map<std::uint64_t, Tallies*> by_site_;
};

// One call on its way to the chip. The chip's own functions can be called while this lives.
class Planting {
 public:
  explicit Planting(const char* call);
  ~Planting();
  Planting(const Planting&) = delete;
  Planting& operator=(const Planting&) = delete;

  // Notes that this change would alter the call, and returns whether to make it.
  bool makes(Change change);

 private:
  Mutator* mutator_;
  Mutator::Tallies& tallies_;
};

inline bool is_planted(const char* call, Change change) {
  return Mutator::current != nullptr && Planting(call).makes(change);
}

}  // namespace opvet::sim
