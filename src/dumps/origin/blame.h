#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dumps/comparison.h"

namespace opvet::dumps {

// Errors of some size, in Distance's terms.
struct Noise {
  double level = 0;
  double spike = 0;
  double gain = 0;

  void include(const Noise& other);
  void include(const Distance& distance, std::int64_t elements);
};

// What went into a call.
struct Sources {
  Noise noise;
  double rounding = 0;        // One rounding in its coarsest dtype.
  double absolute = 0;        // The L2 error of its data, as opposed to its weights.
  double norm = 0;            // The L2 norm of those data.
  double elements = 1;        // How many they are.
  double width = 1;           // Their last axis.
  double forward_scale = 1;   // For a gradient: the size of the forward call's data.
  bool nonfinite = false;     // NaN or infinity already differs in them.
  bool incomparable = false;  // They differ in shape, type or indices, or could not be read.
  bool other_settings = false;

  void include(const Sources& other);
};

// Why one row is further off than it should be.
struct Blame {
  enum class Cause : std::uint8_t {
    nonfinite,
    shape,
    type,
    recomputed,  // It is not what its own inputs give.
    integers,
    magnitude,
    gain,
    column_gain,
    spike,
    checksum,
  };
  Cause cause = Cause::magnitude;
  std::size_t row = kNone;
  double explained = 0;  // The relative error that its inputs and dtype account for.
};

// The relative error that correct arithmetic in this precision leaves in a call's output.
double working_rounding(double unit_roundoff, Dump::Mode mode);

// For an output row.
std::optional<Blame> blame_output(const Comparison& comparison, const CallPair& pair, std::size_t row,
                                  const Sources& sources);
// For an input row, given the most noise that any earlier tensor had.
std::optional<Blame> blame_input(const Comparison& comparison, const CallPair& pair, std::size_t row,
                                 const Noise& earlier, double rounding);
// Whether both tensors hold masks, and no NaN or plus infinity. Other indices put those in other places.
bool both_are_masked(const Comparison& comparison, const CallPair& pair, const Row& row);
// Whether the sources are so far apart that no output could be blamed for its size.
bool explains_anything(const Sources& sources);

}  // namespace opvet::dumps
