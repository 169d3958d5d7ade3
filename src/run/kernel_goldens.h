#pragma once

#include "run/trial.h"

// A kernel's golden is written for TTK, which calls it in the case's own dtypes and compares only what it
// returns.
namespace opvet {

// Makes an output absent if the golden gave nothing for it and the kernel wrote none of it, as when an
// attribute switches it off. `answered` tells for which outputs the golden gave values.
void drop_unused_outputs(const Case& c, const std::vector<bool>& answered, Execution& execution);

// Whether a golden computes something else in float64 than in float32, as when it branches on the dtype.
bool depends_on_dtype(const Expected& single, const Expected& widest);

// False where a narrow sum has stalled or overflowed, a fault that the kernel may share.
bool is_precise(const Expected& narrow, const Expected& wide);

// Turns findings about values into warnings when a write past a buffer of UB has already left them undefined.
void demote_effects_of_overruns(Record& record);

}  // namespace opvet
