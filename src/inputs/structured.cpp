#include "inputs/structured.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <unordered_map>

#include "base/error.h"
#include "tensor/convert.h"

namespace opvet {
namespace {

using Kind = Structure::Kind;
using Edge = Structure::Edge;
using Numbers = std::span<double>;

constexpr double kUsualIgnoredShare = 0.2;
constexpr double kMostIgnoredShare = 0.9;
// How far positions may start, where no table ends them.
constexpr std::int64_t kLatestStart = 1000;

class Builder {
 public:
  Builder(const Structure& structure, std::optional<std::int64_t> extent, Random random)
      : structure_(structure), edge_(structure.edge), extent_(extent), random_(random) {}

  void build(Numbers all, const Shape& shape) {
    const Kind kind = structure_.kind;
    const bool whole =
        shape.empty() || kind == Kind::indices || kind == Kind::distinct || kind == Kind::lengths;
    const std::int64_t columns = whole ? std::ssize(all) : shape.back();
    const std::int64_t rows = shape.size() < 2 ? 1 : shape[shape.size() - 2];
    for (std::int64_t row = 0; row * columns < std::ssize(all); ++row) {
      const Numbers values = all.subspan(row * columns, columns);
      if (structure_.is_mask()) {
        mask(values, row, rows);
      } else {
        build_row(values);
      }
    }
    if (structure_.sentinel) plant_sentinels(all);
  }

 private:
  std::int64_t extent() const {
    if (!extent_) throw Error("{} need 'of' in input_structures", structure_text(structure_));
    return *extent_;
  }

  void build_row(Numbers row) {
    switch (structure_.kind) {
      case Kind::indices: return between(row, 0, extent() - 1);
      case Kind::distinct:
      case Kind::distinct_in_rows: return distinct(row, extent());
      case Kind::sorted:
        if (extent_) between(row, 0, extent() - 1);
        return std::sort(row.begin(), row.end());
      case Kind::positions: return positions(row);
      case Kind::lengths: return lengths(row);
      case Kind::offsets: return offsets(row);
      case Kind::counts: return counts(row);
      case Kind::probabilities:
      case Kind::log_probabilities: return normalize(row);
      default: return repeat_halves(row);
    }
  }

  // The greatest value is always there, since a bound that is off by one shows only on it.
  void between(Numbers row, std::int64_t least, std::int64_t most) {
    const auto any = [&] { return least + random_.below(most - least + 1); };
    const std::int64_t repeated = any();
    for (double& value : row) {
      const std::int64_t end = random_.chance(0.5) ? least : most;
      value = static_cast<double>(edge_ == Edge::repeats ? repeated : edge_ == Edge::ends ? end : any());
    }
    if (edge_ != Edge::repeats && row.size() > 1)
      row[random_.below(std::ssize(row))] = static_cast<double>(most);
  }

  // The start of a shuffle of [0, bound), of which only the places that moved are kept.
  void distinct(Numbers row, std::int64_t bound) {
    const std::int64_t count = std::ssize(row);
    const std::int64_t pool = edge_ == Edge::ends ? count : bound;
    std::unordered_map<std::int64_t, std::int64_t> moved;
    const auto at = [&](std::int64_t place) { return moved.try_emplace(place, place).first->second; };
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t place = i + random_.below(pool - i);
      const std::int64_t value = at(place);
      moved[place] = at(i);
      row[i] = static_cast<double>(value < pool / 2 ? value : value + bound - pool);
    }
  }

  void positions(Numbers row) {
    const std::int64_t latest = extent_ ? extent() - std::ssize(row) : kLatestStart;
    const std::int64_t start = edge_ == Edge::ends   ? latest
                               : edge_ == Edge::late ? random_.below(latest + 1)
                                                     : 0;
    std::iota(row.begin(), row.end(), static_cast<double>(start));
  }

  void lengths(Numbers row) {
    between(row, 1, extent());
    for (std::size_t i = random_.below(std::min<std::int64_t>(2, std::ssize(row)));
         edge_ == Edge::empty && i < row.size(); i += 2) {
      row[i] = 0;
    }
  }

  // Splits the extent into parts of at least 1; at an edge, into parts of 0 as well, or one long part.
  void counts(Numbers row) {
    const std::int64_t parts = std::ssize(row);
    const std::int64_t filled = edge_ == Edge::empty ? std::min((parts + 1) / 2, extent()) : parts;
    if (parts == 0 && extent() > 0) throw Error("no segments cannot span {}", extent());
    std::vector<double> lengths(filled, 1);
    if (filled > 0 && edge_ == Edge::ends) {
      lengths[0] += static_cast<double>(extent() - filled);
    } else if (filled > 0) {
      const Numbers cuts = Numbers(lengths).first(filled - 1);
      distinct(cuts, extent() - 1);
      std::ranges::sort(cuts);
      for (double& cut : cuts) ++cut;
      lengths.back() = static_cast<double>(extent());
      std::adjacent_difference(lengths.begin(), lengths.end(), lengths.begin());
    }
    lengths.resize(parts);
    random_.shuffle(lengths);
    std::ranges::copy(lengths, row.begin());
  }

  void offsets(Numbers row) {
    row[0] = 0;
    counts(row.subspan(1));
    std::partial_sum(row.begin(), row.end(), row.begin());
  }

  void normalize(Numbers row) const {
    const double top = std::ranges::max(row);
    double sum = 0;
    for (const double value : row) sum += std::exp(value - top);
    for (double& value : row)
      value =
          structure_.kind == Kind::probabilities ? std::exp(value - top) / sum : value - top - std::log(sum);
  }

  void repeat_halves(Numbers row) const {
    const std::size_t half = row.size() / 2;
    for (std::size_t i = 0; i < half; ++i) {
      if (structure_.kind == Kind::equal_halves) row[half + i] = row[i];
      if (structure_.kind == Kind::equal_pairs) row[2 * i + 1] = row[2 * i];
    }
  }

  // The one run of a row that is kept. It is empty only at the edge of that name.
  std::pair<std::int64_t, std::int64_t> kept_run(std::int64_t columns, std::int64_t number,
                                                 std::int64_t rows) {
    if (edge_ == Edge::empty && number % 2 == 0) return {0, 0};
    if (edge_ == Edge::runs) {
      const std::int64_t few = 1 + random_.below((columns + 15) / 16);
      // Of a mask that may be either way round, some rows have a long run of each value.
      const std::int64_t length = number % 4 < 2 ? few : columns + 1 - few;
      return number % 2 == 0 ? std::pair(columns - length, columns) : std::pair(std::int64_t{0}, length);
    }
    if (structure_.kind == Kind::causal) {
      const std::int64_t diagonal = number % rows + (structure_.from_end ? columns - rows : 0);
      const std::int64_t end = std::clamp<std::int64_t>(diagonal + 1, 1, columns);
      return {edge_ == Edge::window ? end - 1 - random_.below(std::min<std::int64_t>(end, 4)) : 0, end};
    }
    const std::int64_t length = structure_.kind == Kind::mask ? columns
                                : edge_ == Edge::ends         ? (number % 2 == 0 ? 1 : columns)
                                                              : 1 + random_.below(columns);
    return structure_.from_end ? std::pair(columns - length, columns) : std::pair(std::int64_t{0}, length);
  }

  void mask(Numbers row, std::int64_t number, std::int64_t rows) {
    const bool by_coin = edge_ == Edge::scattered || (structure_.kind == Kind::mask && edge_ == Edge::none);
    const std::int64_t sure = random_.below(std::ssize(row));
    const auto [first, end] = kept_run(std::ssize(row), number, rows);
    for (std::int64_t i = 0; i < std::ssize(row); ++i) {
      const bool kept = by_coin ? i == sure || random_.chance(0.5) : i >= first && i < end;
      row[i] = kept ? structure_.kept.value_or(row[i]) : structure_.masked;
    }
  }

  // One index always stays, since a mean over none has no agreed value.
  void plant_sentinels(Numbers all) {
    const std::int64_t spared = random_.below(std::ssize(all));
    for (std::int64_t i = 0; i < std::ssize(all); ++i) {
      if (i != spared && random_.chance(edge_ == Edge::ignored ? kMostIgnoredShare : kUsualIgnoredShare))
        all[i] = static_cast<double>(structure_.sentinel.value_or(0));
    }
  }

  const Structure& structure_;
  Edge edge_;
  std::optional<std::int64_t> extent_;
  Random random_;
};

}  // namespace

std::optional<double> extent_in(const Case& c, const std::vector<Structure::Factor>& factors) {
  double product = 1;
  for (const Structure::Factor& factor : factors) {
    if (const Value& value = c.attributes.get(factor.attribute); !factor.attribute.empty()) {
      if (value.kind() != Value::Kind::integer) return std::nullopt;
      product *= static_cast<double>(value.as_number());
      continue;
    }
    if (factor.slot >= c.slots.size() || c.slots[factor.slot].count == 0) return std::nullopt;
    const Shape& shape = c.tensors[c.slots[factor.slot].first].shape;
    if (factor.axis >= shape.size()) return std::nullopt;
    product *= static_cast<double>(shape[factor.axis]);
  }
  return factors.empty() ? std::nullopt : std::optional(product);
}

double least_extent(const Structure& structure, const Shape& shape) {
  const double count = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies());
  const double columns = shape.empty() ? 1 : static_cast<double>(shape.back());
  if (count == 0) return 0;
  switch (structure.kind) {
    case Kind::distinct: return count;
    case Kind::distinct_in_rows:
    case Kind::positions: return columns;
    case Kind::offsets: return structure.edge == Edge::empty ? 0 : columns - 1;
    case Kind::counts: return structure.edge == Edge::empty ? 0 : columns;
    default: return 1;
  }
}

void impose(const Structure& structure, const Case& c, Random random, const Tensor& tensor) {
  const std::optional<double> extent = extent_in(c, structure.extent);
  const std::string what = structure_text(structure);
  if (!extent && !structure.extent.empty())
    throw Error("the case lacks the axis or attribute that its {} are of", what);
  if (const double least = least_extent(structure, tensor.shape); extent && *extent < least)
    throw Error("{} of shape {} need an extent of {}, not {}", what, shape_text(tensor.shape), least,
                *extent);
  if (extent > 0x1p53) throw Error("an extent of {} is past the limit of 2^53", *extent);
  const bool has_halves = structure.kind == Kind::equal_halves || structure.kind == Kind::equal_pairs;
  if (has_halves && (tensor.shape.empty() || tensor.shape.back() % 2 != 0))
    throw Error("{} need an even last axis", what);
  if (tensor.elements() == 0) {
    if (structure.kind == Structure::Kind::counts && extent > 0)
      throw Error("no counts cannot add up to {}", *extent);
    return;
  }
  const Tensor wide = cast(tensor, DType::float64);
  const Numbers all(wide.as<double>(), wide.elements());
  // A mask's "lowest number" follows the dtype.
  Structure fitted = structure;
  if (std::isfinite(fitted.masked))
    fitted.masked = std::max(fitted.masked, static_cast<double>(info(tensor.dtype).lowest));
  Builder(fitted, extent ? std::optional(static_cast<std::int64_t>(*extent)) : std::nullopt, random)
      .build(all, tensor.shape);
  if (is_integral(tensor.dtype) && std::ranges::max(all) > info(tensor.dtype).highest)
    throw Error("its {} do not fit {}", what, name(tensor.dtype));
  convert(wide, tensor);
}

}  // namespace opvet
