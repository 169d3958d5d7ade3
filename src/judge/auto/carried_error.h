// The budget where two runs gave a call different inputs: how far the errors that it is given may grow.
#pragma once

#include <cstdint>
#include <optional>

#include "judge/measure/distance.h"

namespace opvet {

// Errors of some size, in Distance's terms.
struct ErrorLevels {
  double level = 0;
  double spike = 0;
  double gain = 0;

  void include(const ErrorLevels& other);
  void include(const Distance& distance, std::int64_t elements);
  // What a call that jumps, such as `floor`, makes of them.
  ErrorLevels across_jump() const;
  // Whether they are so large that no output could be blamed for its size.
  bool explain_anything() const;
};

// Of a call's data, as opposed to its weights.
struct DataError {
  double absolute = 0;  // The L2 norm of their errors,
  double norm = 0;      // and their own.
  double elements = 1;
  double width = 1;          // Their last axis.
  double forward_scale = 1;  // For a gradient: the size of the forward call's data.
};

enum class Excess : std::uint8_t { overall, spike, gain, column_gain };

// The relative error that correct arithmetic in this precision leaves in a call's output.
double working_rounding(double unit_roundoff, bool only_statistics);

// How a tensor is further off than the `given` errors and one `rounding` explain. Where it `cancels`, only a
// common factor counts. `column_gain` is ColumnGain::certain.
std::optional<Excess> find_excess(const Distance& distance, std::int64_t elements, const ErrorLevels& given,
                                  double rounding, bool cancels = false, double column_gain = 0);
// The milder test for a tensor that comes after a fault.
bool exceeds_harmless(const Distance& distance, const ErrorLevels& harmless, double rounding);

// Where terms cancel, a small result keeps the absolute errors of the large ones.
bool cancellation_explains(const Distance& distance, double elements, const DataError& data,
                           bool is_gradient);
// Some weights' gradients are zero in theory, such as a key's bias, so all that they hold is rounding error.
// `largest` is of the gradients before it.
bool is_vanishing_gradient(const Distance& distance, double elements, const DataError& largest);

}  // namespace opvet
