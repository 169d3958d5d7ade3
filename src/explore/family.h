#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cases/case.h"
#include "explore/scope.h"

namespace opvet {

inline constexpr const char* kMakerDtype = "@dtype";

// Somewhere that a size stands: a tensor's axis, or an integer in an attribute.
struct SizePlace {
  std::size_t tensor = 0;
  std::string attribute;  // Empty for an axis.
  int position = -1;      // The axis, or the member of a sequence; -1 for a whole attribute.
  // It holds size * factor / divisor + plus: a count of groups has a divisor, and offsets have one more.
  std::int64_t factor = 1;
  std::int64_t divisor = 1;
  bool rounds_up = false;
  std::int64_t plus = 0;

  std::int64_t at(std::int64_t size) const {
    return size * factor / divisor + (rounds_up && size * factor % divisor != 0 ? 1 : 0) + plus;
  }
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
  bool declared = false;             // The target lists it as supported.
  bool foreign = false;              // Dtypes whose promotion an operator need not follow.
  bool is_zero = false;              // A real attribute set to zero.
  bool is_flat = false;              // Inputs of rank 0 or 1.
  bool adds_axes = false;            // Which multiply the work.
  bool is_broadcast = false;         // It takes from an input a dim that another one keeps.
  bool needs_broadcasting = false;   // It makes two like operands differ in rank.
  bool tentative = false;            // An operator that fails on it does not offer it.
  std::optional<std::size_t> needs;  // An earlier option that has to be usable.
  std::optional<std::size_t> mask;   // The tensor whose pattern it changes.
  // The tensor that it gives a customary sentinel, which the reference has yet to confirm.
  std::optional<std::size_t> guessed_sentinel;
  bool usable = true;
  std::function<void(Case&)> otherwise;  // Another reading of it, for an operator that fails on `apply`.
};

// Options that exclude each other. The first leaves the row as it is.
struct Knob {
  Aspect aspect = Aspect::attributes;
  std::string argument;  // The one that it changes, where `--vary` can name that.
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
  std::vector<std::string> derived;         // Attributes that fit only the row, such as a leading dimension.
  std::vector<std::size_t> plain_integers;  // Inputs whose range is merely the example's span.
  std::vector<FreeSize> sizes;
  std::vector<Knob> knobs;
  bool may_be_empty = true;
};

// Replaces an attribute, or with a `member` of 0 or more, that item of it.
void set_attribute(Case& c, const std::string& attribute, int member, const Value& value);
// Can this input's shape and dtype be changed?
bool is_free_input(const Case& c, std::size_t tensor);
std::vector<std::size_t> free_inputs(const Case& c);
int greatest_rank(const Case& c);
// That of the first floating input, or else of the first input.
DType main_dtype(const Case& c);
bool has_structure(const Case& c);
// An attribute such as `max_seqlen`, beside offsets or lengths. keep_ceilings sets each to what none exceeds.
bool is_ceiling(const Case& c, const std::string& attribute);
void keep_ceilings(Case& c);
// `dim`, `axes`, `start_dim` and the like.
bool is_axis_attribute(std::string_view attribute);

}  // namespace opvet
