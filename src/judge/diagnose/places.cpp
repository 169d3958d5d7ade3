#include <algorithm>
#include <cmath>
#include <optional>

#include "judge/diagnose/diagnose.h"

namespace opvet {
namespace {

// A pattern is named only if scattered errors would fit it less often than this.
constexpr double kChance = 0.01;

using Band = Places::Band;

// The narrowest band of this period that holds every marked index.
Band band_of(const Marks& marked, std::int64_t period) {
  const auto length = marked.size();
  Band band{period, period, 0};
  marked.all_runs([&](std::int64_t first, std::int64_t end) {
    const std::int64_t phase = first < period ? first : first % period;
    const bool wraps = phase + end - first > period;
    band.first = std::min(band.first, wraps ? 0 : phase);
    band.end = std::max(band.end, wraps ? period : phase + end - first);
    return band.end - band.first < period;
  });
  band.size = length / period * (band.end - band.first) + std::clamp(length % period, band.first, band.end) -
              band.first;
  return band;
}

// The commonest distance between the starts of runs; 0 when there are under two runs.
std::int64_t likely_period(const Marks& marked) {
  std::vector<std::int64_t> distances;
  std::int64_t last_start = -1;
  marked.all_runs([&](std::int64_t first, std::int64_t) {
    if (last_start >= 0) distances.push_back(first - last_start);
    last_start = first;
    return distances.size() < 255;
  });
  std::sort(distances.begin(), distances.end());
  return distances.empty() ? 0 : distances[distances.size() / 2];
}

std::optional<Band> find_band(const Marks& marked, std::int64_t wrong) {
  const auto length = marked.size();
  const std::int64_t count = marked.count();
  const auto convincing = [&](const Band& band, double ways_to_place) {
    const double share = static_cast<double>(band.size) / static_cast<double>(length);
    return band.size < length && 2 * count >= band.size && ways_to_place * std::pow(share, wrong) < kChance;
  };
  std::optional<Band> found;
  const Band whole = band_of(marked, length);
  const bool at_an_end = whole.first == 0 || whole.end == length;
  if (convincing(whole, at_an_end ? 1 : static_cast<double>(length))) found = whole;
  if (const std::int64_t period = likely_period(marked); period > 1) {
    const Band band = band_of(marked, period);
    const bool tighter = 4 * band.size <= 3 * whole.size + 3 && band.size < whole.size;
    if (tighter && convincing(band, static_cast<double>(length) * static_cast<double>(period))) found = band;
  }
  return found;
}

// Whether every wrong element lies within `depth` of an edge of the last two axes, and most of those are
// wrong.
bool on_border(const Shape& shape, const Marks& wrong, std::int64_t count, std::int64_t depth) {
  const std::int64_t width = shape.back();
  const std::int64_t height = shape[shape.size() - 2];
  if (std::min(width, height) <= 2 * depth) return false;
  const auto inside = [&](std::int64_t index, std::int64_t length) {
    return index >= depth && index < length - depth;
  };
  for (std::int64_t flat = wrong.next(0); flat < wrong.size(); flat = wrong.next(flat + 1)) {
    if (inside(flat % width, width) && inside(flat / width % height, height)) return false;
  }
  const double share = 1 - static_cast<double>((width - 2 * depth) * (height - 2 * depth)) /
                               static_cast<double>(width * height);
  return 4.0 * static_cast<double>(count) >= share * static_cast<double>(wrong.size()) &&
         std::pow(share, count) < kChance;
}

// For each index of the axis, whether any wrong element has it.
Marks project(const Marks& wrong, std::int64_t length, std::int64_t inner) {
  Marks marked(length);
  std::int64_t left = length;
  for (std::int64_t start = 0; start < wrong.size() && left > 0; start += length * inner) {
    // Whole spans of the axis without a wrong element are passed over.
    start = wrong.next(start) / (length * inner) * (length * inner);
    for (std::int64_t index = marked.next(0, false); index < length; index = marked.next(index + 1, false)) {
      const std::int64_t found = (wrong.next(start + index * inner) - start) / inner;
      if (found >= length || start == wrong.size()) break;
      index = found;
      left -= marked.has(index) ? 0 : 1;
      marked.set(index);
    }
  }
  return marked;
}

}  // namespace

Places find_places(const Shape& shape, const Marks& wrong) {
  const auto total = wrong.size();
  const std::int64_t count = wrong.count();
  if (count == total) return {};
  std::vector<Band> bands;
  std::int64_t covered = total;
  const Shape strides = row_major_strides(shape);
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const std::int64_t length = shape[axis];
    if (length == 1) continue;
    const auto band = find_band(length == total ? wrong : project(wrong, length, strides[axis]), count);
    if (!band) continue;
    covered = covered / length * band->size;
    bands.emplace_back(*band).axis = axis;
  }
  // A kernel that treats the tensor as flat makes patterns that cut across its axes.
  if (shape.size() > 1) {
    const auto flat = find_band(wrong, count);
    if (flat && (flat->size < covered || (flat->size == covered && bands.size() > 1))) return {{*flat}};
    for (std::int64_t depth = 1; depth <= 3 && (bands.empty() || 2 * count < covered); ++depth) {
      if (on_border(shape, wrong, count, depth)) return {.border = depth};
    }
  }
  return {bands};
}

}  // namespace opvet
