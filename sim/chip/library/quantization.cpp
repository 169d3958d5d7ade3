#include <algorithm>
#include <cmath>

#include "chip/library/library_call.h"

namespace opvet::sim {
namespace {

// A factor, spread over the elements that it applies to.
class Factors {
 public:
  Factors(LibraryCall& library, const Factor& factor, Rows rows)
      : group_rows_(factor.values.is_scalar ? rows.count : factor.group_rows),
        group_columns_(factor.values.is_scalar ? rows.length : factor.group_columns),
        per_row_(round_up(rows.length, group_columns_) / group_columns_) {
    Operand values = factor.values;
    const std::int64_t count = round_up(rows.count, group_rows_) / group_rows_ * per_row_;
    // A 64-bit factor keeps a float in its low half.
    const bool is_packed = values.tensor.element.type == Type::uint64;
    if (is_packed) values.tensor.element = {Type::float32, 4};
    reals_ = library.read_reals(values, is_packed ? Rows{count, 1, 2} : one_row(count));
  }

  Real at(std::int64_t row, std::int64_t column) const {
    return reals_[row / group_rows_ * per_row_ + column / group_columns_];
  }

 private:
  std::int64_t group_rows_;
  std::int64_t group_columns_;
  std::int64_t per_row_;
  Reals reals_;
};

}  // namespace

void quantize(const Call& call, Scratch scratch, std::int64_t count, const Local& to, const Local& from,
              const Operand& scale, std::int64_t scale_period, const Operand& offset,
              std::int64_t offset_period) {
  if (on_cube_core()) return;
  LibraryCall library(call, scratch, count, from.element.bytes);
  if (library.is_empty()) return;
  library.core().reporter.require("scaleCount", scale_period, 1, library.core().local.size());
  library.core().reporter.require("offsetCount", offset_period, 1, library.core().local.size());
  // Each step is in half, whatever the source's type.
  const auto as_halves = [](const Reals& reals) { return reals_of(values_of({Type::float16, 2}, reals)); };
  const Reals scales = as_halves(library.read_reals(scale, one_row(scale_period)));
  const Reals offsets = as_halves(library.read_reals(offset, one_row(offset_period)));
  Reals values = as_halves(library.read_reals({from}, one_row(count)));
  for (std::int64_t at = 0; at < count; ++at) values[at] = values[at] * scales[at % scale_period];
  values = as_halves(values);
  for (std::int64_t at = 0; at < count; ++at) values[at] += offsets[at % offset_period];
  values = as_halves(values);
  for (Real& value : values) {
    value.value =
        std::isnan(value.value) ? 0 : std::clamp<double>(std::nearbyint(value.value), INT8_MIN, INT8_MAX);
  }
  library.use_scratch_on_910b(2 * kRepeatBytes, kBlock);
  library.write(to, one_row(count), values);
}

void dequantize(const Call& call, Scratch scratch, Rows rows, const Local& to, std::int64_t to_stride,
                const Local& from, const Factor& scale, const Factor* offset) {
  if (on_cube_core()) return;
  LibraryCall library(call, scratch, rows, from);
  if (library.is_empty()) return;
  require_number(library.core(), from.element.type);
  if (rows.count > 1) library.require_whole_blocks("a row of", rows.stride, from.element);
  Reals values = library.read_reals({from}, rows);
  const Factors scales(library, scale, rows);
  const Factors offsets(
      library, offset != nullptr ? *offset : Factor{{{{Type::float32, 4}}, 1, kContiguous, true}}, rows);
  for (std::int64_t row = 0; row < rows.count; ++row) {
    for (std::int64_t column = 0; column < rows.length; ++column) {
      Real& value = values[row * rows.length + column];
      value = as_float(as_float(value + offsets.at(row, column)) * scales.at(row, column));
    }
  }
  if (from.element.type == Type::int32) library.use_scratch_on_910b(kRepeatBytes + 4 * rows.length, kBlock);
  library.write(to, {rows.count, rows.length, to_stride}, values);
}

}  // namespace opvet::sim
