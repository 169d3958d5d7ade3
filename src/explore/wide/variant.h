#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cases/case.h"

namespace opvet {

inline constexpr const char* kDeterminismAttribute = "batch_deterministic_level";
inline constexpr const char* kGuessOfCores = "the number of cores";
inline constexpr const char* kGuessOfDeterminism = "that it has a deterministic mode";
inline constexpr const char* kGuessOfShapes = "how the shapes are related";

// A bound case that the wide search may change in any way.
struct Variant {
  Case c;
  // What was changed on the way from its row without knowing that it is valid: "the attribute 'axis'".
  std::set<std::string> guesses;
  std::set<std::string>
      kept_attributes;         // Notes that the operator does not read, and what follows from the tensors.
  bool infers_outputs = true;  // Otherwise its outputs' dims move with the inputs' that they equal.
};

// An integer in an attribute, which may lie in nested lists.
struct AttributeInteger {
  std::string attribute;
  std::vector<std::size_t> path;
  std::int64_t value = 0;
};

std::vector<AttributeInteger> attribute_integers(const Variant& variant);
void set_integer(Case& c, const AttributeInteger& place, std::int64_t value);

// The tensors whose shapes are the variant's to choose.
std::vector<std::size_t> shaped_tensors(const Variant& variant);
// Replaces a slot's tensors. Outputs go on lying in the memory of the same inputs.
void set_members(Case& c, std::size_t slot, const std::vector<TensorSpec>& members);

// Which dims move with one, beside those of its axis in the other members of its list.
enum class Tie : std::uint8_t { equal, equal_and_attributes, multiples, from_end, from_start, none };
void move_dim(Variant& variant, std::size_t tensor, std::size_t axis, std::int64_t to, Tie tie);
// The variant with the dims of another case's inputs. Nothing if that takes a guess, or changes no dim.
std::optional<Variant> at_sizes_of(Variant variant, const Case& model);

}  // namespace opvet
