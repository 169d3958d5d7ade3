#pragma once

#include <span>

namespace opvet {

// The vector loops that prepare a reference's inputs for measuring noise.

// Moves each finite value but zero by `step` times its share of itself, or of `least` if that is larger.
void nudge_values(std::span<double> values, const double* shares, double step, double least);

// The largest finite magnitude; 0 when there is none.
double largest_finite(std::span<const double> values);

// The sum of the distances between neighbours.
double sum_of_steps(std::span<const double> values);
void add_sizes(std::span<const double> values, double* sums);

}  // namespace opvet
