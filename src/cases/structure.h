#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cases/literal/value.h"

namespace opvet {

// What an input's values must satisfy, in terms that still hold when sizes change.
struct Structure {
  enum class Kind : std::uint8_t {
    indices,           // In [0, extent).
    distinct,          // The same, with no value twice.
    distinct_in_rows,  // The same, along the last axis.
    sorted,            // Rising along the last axis; indices, if it has an extent.
    positions,         // Consecutive along the last axis, below the extent if it has one.
    lengths,           // In [1, extent].
    offsets,           // Rising from 0 to the extent.
    counts,            // Their sum is the extent.
    mask,
    causal,
    padding,
    probabilities,
    log_probabilities,
    equal_halves,  // Of the last axis, as in a table of rotary angles.
    equal_pairs,
  };
  // An extreme that is still of the kind. docs/inputs.md says what each means for each kind.
  enum class Edge : std::uint8_t { none, empty, ends, repeats, ignored, late, window, scattered, runs };

  // A dim of a slot's first tensor, or an integer attribute.
  struct Factor {
    std::size_t slot = 0;
    std::size_t axis = 0;
    std::string attribute;

    bool operator==(const Factor&) const = default;
  };

  bool is_mask() const { return kind == Kind::mask || kind == Kind::causal || kind == Kind::padding; }

  Kind kind = Kind::indices;
  Edge edge = Edge::none;
  std::vector<Factor> extent;            // Their product.
  std::optional<std::int64_t> sentinel;  // Stands for "no index".
  std::optional<double> kept = 1;        // A mask's values. None: a kept element is drawn as any other is.
  double masked = 0;
  bool from_end = false;            // A causal diagonal ends in the last corner; padding comes first.
  std::optional<std::size_t> like;  // The slot whose random choices it shares.
};

// An entry of the column `input_structures`: a kind's name, or a dict. Reading throws Error.
Structure structure_from(const Value& entry);
Value structure_value(const Structure& structure);
// "lengths", "offsets, edge empty"
std::string structure_text(const Structure& structure);

}  // namespace opvet
