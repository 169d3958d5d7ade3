#pragma once

#include <optional>

#include "explore/covering/features.h"
#include "explore/wide/variant.h"

// Asks only an operator's inference and tiling, which takes a small part of a run's time and builds no
// kernel.
namespace opvet {

// What the host code did with a case.
struct Sighting {
  bool is_accepted = false;
  bool crashed = false;
  std::optional<ChosenTiling> tiling;  // Nothing also where tiling needs the inputs' values.
  Features code;                       // Its lines and branches.
  std::map<std::uint64_t, ComparedValues> comparisons;
};

// Gives the case its outputs' shapes, if it is accepted. Throws Interrupted.
Sighting scout(Worker& worker, Variant& variant);

// Nothing for a case whose values or verdict come with it, or that is no single operator's.
std::optional<Variant> variant_of(Worker& worker, const Case& row);

// A hash of the tiling key and the dtypes, for each of which a kernel is built.
std::uint64_t build_of(const Case& c, const std::optional<ChosenTiling>& tiling);

// Takes back a guessed number of cores and a guessed deterministic mode, if tiling is the same without them.
void drop_idle_guesses(Worker& worker, Variant& variant, const Sighting& sighting);

// Makes the variant as small as `keeps` allows, down to about `elements`. It gets fewer cores only if it
// would otherwise stay large.
void make_smaller(Worker& worker, Variant& variant, Sighting& sighting, double elements,
                  const std::function<bool(const Sighting&)>& keeps);

}  // namespace opvet
