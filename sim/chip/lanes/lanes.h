#pragma once

// What vector calls share: which lanes are on, where an operand keeps them, and moving them to and from dense
// arrays. Lanes are numbered through the whole call, repeat after repeat.

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <vector>

#include "chip/core.h"
#include "chip/lanes/numbers.h"

namespace opvet::sim {

struct Lanes {
  std::int64_t per_repeat = 0;
  std::vector<Range> runs;
  std::int64_t count = 0;

  void add(Range run);
  std::int64_t repeats() const {
    return runs.empty() ? 0 : round_up(runs.back().end, per_repeat) / per_repeat;
  }
  Lanes in_repeat(std::int64_t repeat) const;

  // Calls visit(place in the dense array, lane).
  template <typename Visit>
  void each(Visit visit) const {
    std::int64_t place = 0;
    for (const Range run : runs) {
      for (std::int64_t lane = run.begin; lane < run.end; ++lane) visit(place++, lane);
    }
  }
};

inline constexpr std::int64_t kMostRepeats = 255;

// Starts a vector instruction whose widest element has `width` bytes.
Lanes issue_vector(Core& core, const Extent& extent, std::int64_t width,
                   std::int64_t most_repeats = kMostRepeats);
// The same for `Copy`. Its mask, as a counter, gives the lanes of each repeat and not of the whole call.
Lanes issue_copy(Core& core, const Extent& extent, std::int64_t width);

// Warns if Ascend910B's documents do not list the type for this call.
void require_on_910b(Core& core, Type type, std::initializer_list<Type> listed);
// Stops the core if the simulator cannot compute on the type.
void require_number(Core& core, Type type);

// What the control register asks for. `own` is a register cast's own choice, which it may let count.
Saturation saturation_of_arithmetic(const Core& core);
Saturation saturation_of_casts(const Core& core, std::optional<bool> own = std::nullopt);

Values load(Core& core, const Operand& operand, const Lanes& lanes);
void store(Core& core, const Operand& operand, const Lanes& lanes, const Values& values);
// The call uses the start of `scratch` for its own ends.
void clobber(Core& core, const Local& scratch, std::int64_t bytes);

// Stores compute(lanes, sources' values) in `to`, having checked how the operands overlap. The source at
// `accumulator` may carry a result from one repeat to the next.
using Computation = std::function<Values(const Lanes&, const std::vector<Values>&)>;
void transform(Core& core, const Lanes& lanes, const Operand& to, const std::vector<const Operand*>& sources,
               const Computation& computation, const Operand* accumulator = nullptr);

}  // namespace opvet::sim
