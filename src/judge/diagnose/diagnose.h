#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "judge/diagnose/marks.h"
#include "judge/measure/measure.h"
#include "judge/measure/pairs.h"
#include "record/record.h"
#include "tensor/guarded.h"

namespace opvet {

// Where the wrong elements lie, if chance would not explain it.
struct Places {
  // The indices i of an axis with first <= i % period < end.
  struct Band {
    std::int64_t period = 0;
    std::int64_t first = 0;
    std::int64_t end = 0;
    std::int64_t size = 0;            // How many indices that is.
    std::optional<std::size_t> axis;  // None: the tensor seen as flat.
  };
  std::vector<Band> bands;
  std::int64_t border = 0;  // The depth of a border of the last two axes.

  bool found() const { return !bands.empty() || border > 0; }
};

// What their values have in common.
struct Symptom {
  enum class Kind : std::uint8_t {
    none,
    all_unwritten,
    some_unwritten,
    nan,
    infinite,
    lost_nan,
    zero_sign,
    zero,
    constant,
    conjugate,
    negated,
    factor,
    offset,
    transposed,
    shifted,
    toward_zero,
    too_low,
    too_high
  };
  Kind kind = Kind::none;
  double amount = 0;  // The count, constant, factor, offset or shift.
  std::size_t axis = 0;
  std::size_t other_axis = 0;

  bool one_sided() const {
    return kind == Kind::toward_zero || kind == Kind::too_low || kind == Kind::too_high;
  }
};

// Everything that the second pass learns about a failing output.
struct Diagnosis {
  Shape shape;
  std::int64_t wrong = 0;
  std::int64_t nonfinite = 0;  // Wrong ones where a side is NaN or infinite.
  std::int64_t unwritten = 0;  // Wrong ones that hold the fill.
  Places places;
  Symptom symptom;
  Pair worst{};
  ErrorPicture picture;
};

Diagnosis diagnose(const PairReader& pairs, const Allowance& allowed,
                   std::optional<Fill> fill = std::nullopt);
Places find_places(const Shape& shape, const Marks& wrong);
// `sample` holds some of the wrong pairs, and `allowed` their allowances.
Symptom find_symptom(const PairReader& pairs, const std::vector<Pair>& sample,
                     const std::vector<double>& allowed);

// Its places and symptom in words; empty when it has neither.
std::string pattern_text(const Diagnosis& diagnosis);
// How many are wrong, and that pattern.
std::string count_text(const Diagnosis& diagnosis);
// The same, and the worst of them.
std::string summary(const Diagnosis& diagnosis, const PairReader& pairs);

}  // namespace opvet
