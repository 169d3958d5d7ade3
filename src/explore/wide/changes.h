#pragma once

#include "explore/wide/variant.h"
#include "inputs/random.h"
#include "targets/vocabulary.h"
#include "targets/white_box.h"

// Random changes to a case. Each returns false, and leaves the case alone, if it does not apply. Most of what
// they make is invalid, which is for the operator's tiling and its reference to say.
namespace opvet {

struct ChangeSources {
  Random& random;
  const Vocabulary& vocabulary;
  const Case& other;  // Another case of the operator, to borrow from.
  // In the case's own run: comparisons that have not had every outcome yet.
  std::vector<ComparedValues> open_comparisons;
};

using Change = bool (*)(Variant&, const ChangeSources&);

bool change_dim(Variant& variant, const ChangeSources& sources);
// Moves a dim or an integer attribute towards the other outcome of a comparison.
bool aim_at_comparison(Variant& variant, const ChangeSources& sources);
bool add_or_drop_axis(Variant& variant, const ChangeSources& sources);
// Gives one input a shape that is part of another's.
bool derive_shape(Variant& variant, const ChangeSources& sources);
bool change_list_length(Variant& variant, const ChangeSources& sources);
// From NCHW to NHWC and the like, with the dims and the attributes' lists in the new order.
bool reorder_axes(Variant& variant, const ChangeSources& sources);

bool change_attribute(Variant& variant, const ChangeSources& sources);
bool change_integer(Variant& variant, const ChangeSources& sources);
bool change_dtypes(Variant& variant, const ChangeSources& sources);
// Adds or drops optional tensors.
bool change_optionals(Variant& variant, const ChangeSources& sources);
bool change_cores(Variant& variant, const ChangeSources& sources);
bool switch_determinism(Variant& variant, const ChangeSources& sources);

// Changes inputs' ranges, which only the kernel sees.
bool change_values(Variant& variant, const ChangeSources& sources);

// Tells the changes which of a row's attributes to leave alone.
void keep_idle_attributes(Variant& variant, const Vocabulary& vocabulary);

// One to a few of the changes that tiling can see.
bool change_at_random(Variant& variant, const ChangeSources& sources);
// One change that may make a refused case valid.
bool repair_at_random(Variant& variant, const ChangeSources& sources);

// For those above. A shape that an input beside one of shape `whole` might have.
Shape part_of_shape(const Shape& whole, Random& random);
// A little or a lot more or less than `size`, or a size at which code often changes its path.
std::int64_t other_size(std::int64_t size, Random& random);
// One of the source's numbers or of the usual ones, with either sign.
double drawn_real(const ChangeSources& sources);

}  // namespace opvet
