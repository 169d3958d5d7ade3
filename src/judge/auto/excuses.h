// What `auto` allows beyond the error budget, each where the contract or the reference gives cause.
#pragma once

#include "judge/standard.h"

namespace opvet {

// The elements that `flushes_subnormals` and `finite_only` let differ. Runs the reference once for each of
// the two that is declared and that the inputs give cause for.
class Excuses {
 public:
  Excuses(const Subject& subject, const Contract& contract);

  Allowance added_to(Allowance allowed) const;
  // Whether the inputs give cause for any.
  bool any() const { return on_flushed_inputs_.present() || on_finite_inputs_.present(); }

 private:
  Contract contract_;
  Grid grid_;
  Tensor actual_;
  Tensor expected_;
  Tensor on_flushed_inputs_;
  Tensor on_finite_inputs_;
};

bool has_nonfinite_input(const Evidence& evidence);

// Whether every finite expected value is an integer.
bool gives_whole_numbers(const Subject& subject);

// A value within a rounding of a step, as in a quantiser or a histogram, may fall on either side of it.
// Returns `allowed` with the elements excused that the reference shows to be such. It runs the reference.
Allowance with_steps(const Subject& subject, const Contract& contract, Allowance allowed);

// An interpolation works out its source coordinates in float32. Returns `allowed` with what their rounding
// explains, where the reference shows the operator to be one: on a ramp, it gives those coordinates.
Allowance with_rounded_coordinates(const Subject& subject, Allowance allowed);

enum class Slopes : std::uint8_t { known_so_far, measured };

// A 16-bit kernel is as good as it need be when its errors do not lean, and are no larger than those of the
// user's reference run in that dtype. Returns words that say so; none when it is not so.
// `allowance_under` gives what `auto` allows under a contract.
std::string as_precise_as_its_reference(const Subject& subject,
                                        const std::function<Allowance(const Contract&)>& allowance_under,
                                        Slopes slopes);

// Whether each element beyond `allowed` has lost only what a float32 sum with 1 loses, and is what the user's
// reference gives in the case's own dtypes.
bool cancels_as_its_reference(const Subject& subject, const Allowance& allowed);

}  // namespace opvet
