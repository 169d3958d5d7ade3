#include "chip/mutation/planting.h"

#include <filesystem>

#include "chip/core.h"

namespace opvet::sim {
namespace {

struct ChangeWords {
  const char* name;
  const char* text;
};

constexpr std::array<ChangeWords, static_cast<std::size_t>(Change::count)> kChangeWords = {{
    {"dropped", "is dropped"},
    {"no_event", "is dropped, with its SetFlag"},
    {"longer", "has a length of one more"},
    {"shorter", "has a length of one less"},
    {"rounded_up", "has its length rounded up to a block"},
    {"rounded_down", "has its length rounded down to a block"},
    {"source_moved", "reads one block further on"},
    {"destination_moved", "writes one block further on"},
    {"swapped", "has its operands swapped"},
    {"rounding", "has another rounding mode"},
    {"negated", "has the opposite comparison"},
    {"boundary", "decides the other way between equal values"},
    {"constant", "has a scalar that is one more"},
}};

}  // namespace

Mutator::Mutator(const Launch& request) : request_(request) {
  if (request.lists_mutants || !request.planted.empty()) current = this;
}

Mutator::~Mutator() { current = nullptr; }

Mutator::Tallies& Mutator::tallies_of(const char* call) {
  const Site site = current_site();
  Tallies*& known = by_site_[site.id ^ reinterpret_cast<std::uint64_t>(call)];
  if (known != nullptr) return *known;
  const SourceLine& line = source_line(site);
  const std::string place =
      fmt::format("{}:{}:{}", std::filesystem::path(line.path).filename().string(), line.number, call);
  const auto [entry, is_new] = by_place_.try_emplace(place);
  for (std::size_t change = 0; is_new && change < kChangeWords.size(); ++change) {
    Tally& tally = entry->second[change];
    tally.mutant = {fmt::format("{}:{}", place, kChangeWords[change].name),
                    fmt::format("{} {}", call, kChangeWords[change].text), line.text, line.path, line.number};
    tally.is_planted = request_.planted.contains(tally.mutant.name);
  }
  return *(known = &entry->second);
}

std::vector<Mutant> Mutator::reached() const {
  std::vector<Mutant> mutants;
  for (const auto& [place, tallies] : by_place_) {
    for (const Tally& tally : tallies) {
      if (tally.mutant.most_on_a_core > 0 && tally.mutant.line != 0) mutants.push_back(tally.mutant);
    }
  }
  return mutants;
}

Planting::Planting(const char* call)
    : mutator_(std::exchange(Mutator::current, nullptr)), tallies_(mutator_->tallies_of(call)) {}

Planting::~Planting() { Mutator::current = mutator_; }

bool Planting::makes(Change change) {
  Mutator::Tally& tally = tallies_[static_cast<std::size_t>(change)];
  const std::int64_t core = running_core->reporter.core();
  if (std::exchange(tally.core, core) != core) tally.on_that_core = 0;
  tally.mutant.most_on_a_core = std::max(tally.mutant.most_on_a_core, ++tally.on_that_core);
  return tally.is_planted;
}

}  // namespace opvet::sim
