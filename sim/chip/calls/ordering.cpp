#include "chip/calls/ordering.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace opvet::sim {

std::vector<std::int32_t> sorted_places(const Values& keys, Range range, bool descending,
                                        bool nan_comes_first) {
  std::vector<std::int32_t> places(range.size());
  std::iota(places.begin(), places.end(), 0);
  with_number_type(keys.element().type, [&](auto zero) {
    std::vector<decltype(zero)> numbers(range.size());
    keys.get(range.begin, range.size(), numbers.data());
    const bool nan_leads = descending || nan_comes_first;
    std::ranges::stable_sort(places, [&](std::int32_t first, std::int32_t second) {
      const auto left = numbers[first];
      const auto right = numbers[second];
      if (std::isnan(left) != std::isnan(right)) return std::isnan(left) == nan_leads;
      return descending ? left > right : left < right;
    });
  });
  return places;
}

}  // namespace opvet::sim
