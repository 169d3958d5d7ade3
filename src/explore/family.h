#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cases/case.h"

namespace opvet {

// Somewhere that a size stands: a tensor's axis, or an integer in an attribute.
struct SizePlace {
  std::size_t tensor = 0;
  std::string attribute;  // Empty for an axis.
  int position = -1;      // The axis, or the member of a sequence; -1 for a whole attribute.
  std::int64_t factor = 1;

  bool operator==(const SizePlace&) const = default;
};

// Dims that move together.
struct FreeSize {
  std::vector<SizePlace> places;
  std::int64_t stated = 0;          // In the row.
  std::int64_t usual = 0;           // The same, or less where the row is large.
  int degree = 1;                   // The tensors grow with this power of it.
  std::vector<std::int64_t> edges;  // Where the target changes its code path.
};

// One departure from the row that is not a size.
struct Option {
  std::string text;
  std::function<void(Case&)> apply;
  bool declared = false;   // The target lists it as supported.
  bool foreign = false;    // Dtypes whose promotion an operator need not follow.
  bool is_zero = false;    // A real attribute set to zero.
  bool is_flat = false;    // Inputs of rank 0 or 1.
  bool adds_axes = false;  // Which multiply the work.
  // For rank 0, the option with a shape of [1] in its place. Taking that one promises this one.
  std::optional<std::size_t> promised_by;
  bool usable = true;
};

// Options that exclude each other. The first leaves the row as it is.
struct Knob {
  std::vector<Option> options = {Option{}};
  double chance = 0;  // That a new case takes another than the first.
};

// One member of a family.
struct Point {
  std::vector<std::int64_t> sizes;
  std::vector<std::size_t> options;  // One for each knob.
  std::vector<std::string> steps;    // Of probes.
  std::uint64_t data_seed = 0;
};

// A row, and the ways in which it can vary.
struct Family {
  Point stated_point() const;
  Point usual_point() const;
  // The shapes of its pure outputs are left for the target to infer.
  Case make_case(const Point& point) const;
  // The product of the sizes: about the number of terms that the operator computes.
  double work(const Point& point) const;

  Case row;
  std::vector<std::string> derived;  // Attributes that fit only the row, such as a leading dimension.
  std::vector<FreeSize> sizes;
  std::vector<Knob> knobs;
};

// Replaces an attribute, or with a `member` of 0 or more, that item of it.
void set_attribute(Case& c, const std::string& attribute, int member, const Value& value);
// Can this input's shape and dtype be changed?
bool is_free_input(const Case& c, std::size_t tensor);
// `dim`, `axes`, `start_dim` and the like.
bool is_axis_attribute(std::string_view attribute);

}  // namespace opvet
