#pragma once

#include "judge/auto/lean.h"

namespace opvet {

// The ULPs of the output that every element may be off by.
double base_ulps(const Subject& subject, const Contract& contract);

// The most ULPs that are within the budget whatever the noise turns out to be.
double sure_ulps(const Subject& subject, const Contract& contract);

// What `auto` allows a computed floating output under this contract, by what is known of its noise so far.
Allowance error_budget(const Subject& subject, const Contract& contract);

// Whether an output that has a floor under its slopes is so far off that they could not matter.
bool is_beyond_any_budget(const Subject& subject, const Measures& measures);

// The relative error that all of an output's elements may share because their sums lose it together.
double shared_summation_error(const Subject& subject, const Contract& contract);

// The precision of the values kept on the way.
DType intermediates_of(const Subject& subject, const Contract& contract);
// The paths of a gradient may cancel wholly, as in a norm of one value. That leaves the rounding of saved
// results, times an incoming gradient of about 1. This is the most that is put down to that; 0 for other
// outputs.
double most_left_by_cancelling(const Subject& subject, const Contract& contract);

// The terms in each element's sum, as stated or as measured so far.
std::int64_t terms_of(const Subject& subject);

// The absolute error that underflow may cause in a type.
double underflow_error(DType dtype);

// The budget where no reference can be run again, and a formula says how sensitive each element is.
class FormulaBudget {
 public:
  // `rounding` is the unit roundoff of the call's coarsest dtype.
  FormulaBudget(DType output, double rounding, std::int64_t terms);

  double rounding() const { return rounding_; }
  // `sensitivity`: how far it moves per unit of relative error. `magnitude`: the size of terms that cancel.
  double allowed(double value, double sensitivity, double magnitude) const {
    return rounding_ * (2 * std::abs(value) + 3 * sensitivity) + summing_ * (std::abs(value) + magnitude) +
           underflow_;
  }
  // Whether a common factor is more than that many rounded factors, and chance, explain.
  bool leans(const GainFit& fit, double shared_roundings) const;

 private:
  double rounding_;
  double summing_;
  double underflow_;
};

}  // namespace opvet
