#include "targets/capi/binding/sparse.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "base/text.h"
#include "inputs/random.h"
#include "tensor/convert.h"

namespace opvet::capi {
namespace {

using Format = Pattern::Format;

constexpr double kDefaultDensity = 0.3;
constexpr double kMostEntries = 1 << 28;
constexpr std::array<std::string_view, 4> kFormats = {"csr", "csc", "coo", "sliced_ell"};

double share(const Operand& operand, Scope& scope, const char* keyword, double otherwise) {
  const auto value =
      static_cast<double>(scope.option(operand.call(), keyword).value_or(Value::real(otherwise)).as_number());
  if (!(value >= 0 && value <= 1))
    throw Error("{} of {} is {}, not between 0 and 1", keyword, operand.name(), value);
  return value;
}

void read_format(Operand& operand, Scope& scope) {
  Pattern& pattern = operand.pattern;
  const std::string format =
      to_lower(scope.option(operand.call(), "format").value_or(Value::text("CSR")).as_text());
  const auto* known = std::ranges::find(kFormats, format);
  if (known == kFormats.end()) throw Error("the format is CSR, CSC, COO or SLICED_ELL, not '{}'", format);
  pattern.format = static_cast<Format>(known - kFormats.begin());
  const Value base = scope.option(operand.call(), "base").value_or(Value::integer(0));
  pattern.base =
      base.is_number() ? static_cast<int>(base.as_int64()) : static_cast<int>(base.as_text() == "ONE");
  pattern.index = parse_dtype(scope.option(operand.call(), "index").value_or(Value::text("int32")).as_text());
  const std::optional<Value> offset = scope.option(operand.call(), "offsets");
  pattern.offset = offset ? parse_dtype(offset->as_text()) : pattern.index;
  if (operand.is_sized_by_run() && pattern.format != Format::csr)
    throw Error("an `out sparse` operand must be CSR");
}

bool is_compressed(const Operand& operand, Axis axis) {
  return operand.pattern.format == (axis == Axis::rows ? Format::csr : Format::csc);
}

bool has_slice_offsets(const Operand& operand, Axis axis) {
  return operand.pattern.format == Format::sliced_ell && axis == Axis::rows;
}

std::int64_t positive(const Value& value, const char* keyword) {
  if (value.as_integer() < 1 || value.as_integer() > INT32_MAX)
    throw Error("{}= takes positive sizes, not {}", keyword, value.repr());
  return value.as_int64();
}

using Entry = std::pair<std::int64_t, std::int64_t>;

// The gaps between entries are drawn, so the time follows the entries and not the area.
void draw_row(const Operand& operand, std::int64_t row, double density, double bandwidth, Random& random,
              std::vector<Entry>& entries) {
  const bool triangle = operand.symmetry != Operand::Symmetry::general;
  const auto diagonal = static_cast<double>(row);
  const double end = std::min(triangle && !operand.upper ? diagonal : static_cast<double>(operand.columns),
                              diagonal + bandwidth + 1);
  for (double column = std::max(triangle && operand.upper ? diagonal : -1, diagonal - bandwidth - 1);
       density > 0;) {
    column += 1 + std::floor(std::log1p(-random.unit()) / std::log1p(-density));
    if (column >= end) return;
    entries.emplace_back(row, static_cast<std::int64_t>(column));
  }
}

// Slice s has `width` places for each row, and holds the row's entries from number s * width on.
std::vector<Entry> sliced(const std::vector<Entry>& entries, std::int64_t rows, std::int64_t width,
                          std::int64_t& slices) {
  std::vector<Entry> padded(rows * width, {-1, -1});
  std::vector<std::int64_t> taken(rows);
  slices = 1;
  for (const Entry& entry : entries) {
    const std::int64_t number = taken[entry.first]++;
    slices = std::max(slices, number / width + 1);
    padded.resize(slices * rows * width, {-1, -1});
    padded[(number / width * rows + entry.first) * width + number % width] = entry;
  }
  return padded;
}

std::int64_t count_blocks(std::vector<Entry> entries, const Value& block) {
  if (block.items().size() != 2) throw Error("block= takes (rows, columns)");
  const Entry size = {positive(block.items()[0], "block"), positive(block.items()[1], "block")};
  for (Entry& entry : entries) entry = {entry.first / size.first, entry.second / size.second};
  std::ranges::sort(entries);
  return std::ranges::unique(entries).begin() - entries.begin();
}

double bandwidth_of(const Operand& operand, Scope& scope) {
  return static_cast<double>(
      scope.option(operand.call(), "bandwidth").value_or(Value::real(INFINITY)).as_number());
}

// On average, and at least one for each row.
std::int64_t likely_entries(const Operand& operand, Scope& scope) {
  const double width = std::min(static_cast<double>(operand.columns), 2 * bandwidth_of(operand, scope) + 1);
  const double entries = static_cast<double>(operand.rows) *
                         std::max(1.0, share(operand, scope, "density", kDefaultDensity) * width);
  if (entries > kMostEntries) throw Skip("{} would have over 2^28 rows or entries", operand.name());
  return static_cast<std::int64_t>(entries);
}

}  // namespace

void publish_counts(const Operand& operand, Scope& scope) {
  for (const auto& [member, count] : operand.pattern.counts)
    scope.set(operand.name() + "." + member, Value::integer(count));
}

void estimate_pattern(Operand& operand, Scope& scope) {
  read_format(operand, scope);
  if (operand.is_sized_by_run()) return;
  const std::int64_t entries = likely_entries(operand, scope);
  operand.pattern.counts = {{"nnz", entries}, {"size", entries}, {"blocks", entries}, {"slices", 1}};
  operand.shape = {entries};
  publish_counts(operand, scope);
}

void draw_pattern(Operand& operand, Scope& scope, std::uint64_t seed) {
  read_format(operand, scope);
  if (operand.is_sized_by_run()) return;
  const double density = share(operand, scope, "density", kDefaultDensity);
  const double empty_rows = share(operand, scope, "empty_rows", 0);
  const double bandwidth = bandwidth_of(operand, scope);
  Random random(seed);
  std::vector<Entry> entries;
  entries.reserve(likely_entries(operand, scope));
  for (std::int64_t row = 0; row < operand.rows; ++row) {
    if (!random.chance(empty_rows)) draw_row(operand, row, density, bandwidth, random, entries);
    if (operand.symmetry != Operand::Symmetry::general && !operand.unit) entries.emplace_back(row, row);
  }
  Pattern& pattern = operand.pattern;
  const bool by_column = pattern.format == Format::csc;
  std::ranges::sort(entries);
  if (!is_true(scope.option(operand.call(), "sorted").value_or(Value::boolean(true))))
    random.shuffle(entries);
  std::ranges::stable_sort(entries, {}, by_column ? &Entry::second : &Entry::first);
  pattern.counts["nnz"] = std::ssize(entries);
  if (const std::optional<Value> block = scope.option(operand.call(), "block"))
    pattern.counts["blocks"] = count_blocks(entries, *block);
  if (pattern.format == Format::sliced_ell) {
    const Value width = scope.option(operand.call(), "slice_width").value_or(Value::integer(1));
    entries = sliced(entries, operand.rows, positive(width, "slice_width"), pattern.counts["slices"]);
  }
  for (const auto& [row, column] : entries) {
    pattern.rows.push_back(row);
    pattern.columns.push_back(column);
  }
  operand.shape = {pattern.counts["size"] = std::ssize(entries)};
  publish_counts(operand, scope);
}

DType index_array_type(const Operand& operand, Axis axis) {
  const bool has_offsets = is_compressed(operand, axis) || has_slice_offsets(operand, axis);
  return has_offsets ? operand.pattern.offset : operand.pattern.index;
}

std::int64_t index_array_size(const Operand& operand, Axis axis) {
  if (has_slice_offsets(operand, axis)) return operand.pattern.counts.at("slices") + 1;
  if (!is_compressed(operand, axis)) return operand.shape[0];
  return (axis == Axis::rows ? operand.rows : operand.columns) + 1;
}

void write_index_array(const Operand& operand, Axis axis, const Tensor& to) {
  std::vector<std::int64_t> array = axis == Axis::rows ? operand.pattern.rows : operand.pattern.columns;
  if (has_slice_offsets(operand, axis)) {
    array.resize(to.elements());
    for (std::int64_t slice = 0; slice < to.elements(); ++slice)
      array[slice] = slice * operand.shape[0] / (to.elements() - 1);
  } else if (is_compressed(operand, axis)) {
    std::vector<std::int64_t> offsets(to.elements());
    for (const std::int64_t index : array) ++offsets[index + 1];
    for (std::size_t index = 1; index < offsets.size(); ++index) offsets[index] += offsets[index - 1];
    array = std::move(offsets);
  }
  for (std::int64_t& index : array) index += index < 0 ? 0 : operand.pattern.base;
  if (!array.empty()) convert(Tensor::borrow(DType::int64, to.shape, array.data()), to);
}

Tensor assemble(const Operand& operand, const Tensor& offsets, const Tensor& columns, const Tensor& values,
                std::vector<Finding>& findings) {
  Tensor full = Tensor::allocate(operand.dtype, operand.logical_shape());
  std::memset(full.data, 0, full.dense_bytes());
  const auto fault = [&](const std::string& text) {
    findings.push_back({FindingKind::value, fmt::format("{} is not valid CSR: {}", operand.name(), text)});
    return Tensor();
  };
  const Tensor wide_offsets = cast(offsets, DType::int64);
  const Tensor wide_columns = cast(columns, DType::int64);
  const std::int64_t* starts = wide_offsets.as<std::int64_t>();
  const std::int64_t base = operand.pattern.base;
  if (operand.rows == 0 || operand.columns == 0) return full;
  if (starts[0] != base || starts[operand.rows] != values.elements() + base ||
      !std::is_sorted(starts, starts + operand.rows + 1)) {
    return fault(fmt::format("its row offsets must rise from {} to {}, and go from {} to {}", base,
                             values.elements() + base, starts[0], starts[operand.rows]));
  }
  const int size = size_of(operand.dtype);
  std::vector<std::int64_t> last_row(operand.columns, -1);
  for (std::int64_t row = 0; row < operand.rows; ++row) {
    for (std::int64_t entry = starts[row] - base; entry < starts[row + 1] - base; ++entry) {
      const std::int64_t written = wide_columns.as<std::int64_t>()[entry];
      if (written < base || written >= operand.columns + base)
        return fault(fmt::format("row {} has the column index {}", row, written));
      if (std::exchange(last_row[written - base], row) == row)
        return fault(fmt::format("row {} has the column index {} twice", row, written));
      std::memcpy(full.data + (row * operand.columns + written - base) * size, values.data + entry * size,
                  size);
    }
  }
  return full;
}

}  // namespace opvet::capi
