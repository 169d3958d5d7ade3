#include "targets/ascendc/comparisons/comparisons.h"

#include <link.h>

#include <array>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

namespace opvet::ascendc {
namespace {

struct Place {
  std::uintptr_t address = 0;
  std::int64_t left = 0;
  std::int64_t right = 0;
  unsigned outcomes = 0;
};

// Kernels compare in their innermost loops, so this is a flat table that never fills beyond a half.
std::array<Place, 1 << 14> places;
std::vector<Place*> used_places;

void note(const void* code, std::int64_t left, std::int64_t right, std::uintptr_t part = 0) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(code) + part;
  std::size_t index = address % places.size();
  while (places[index].address != address && places[index].address != 0) index = (index + 1) % places.size();
  Place& place = places[index];
  if (place.address == 0) {
    if (used_places.size() == places.size() / 2) return;
    place = {address, left, right};
    used_places.push_back(&place);
  }
  place.outcomes |= left < right ? 1 : left == right ? 2 : 4;
}

// Libraries lie elsewhere in each process, and a search must be the same for the same seed.
std::uintptr_t offset_in_library(std::uintptr_t address) {
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* sought) {
        std::uintptr_t& found = *static_cast<std::uintptr_t*>(sought);
        const std::uintptr_t offset = found - library->dlpi_addr;
        for (const auto& segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
          found = offset;
          return 1;
        }
        return 0;
      },
      &address);
  return address;
}

}  // namespace

nlohmann::json take_comparisons() {
  nlohmann::json all = nlohmann::json::array();
  for (Place* place : used_places) {
    all.push_back({offset_in_library(place->address), place->left, place->right, place->outcomes});
    *place = {};
  }
  used_places.clear();
  return all;
}

extern "C" {

#define OPVET_COMPARISON_HOOKS(bytes, Integer)                               \
  void __sanitizer_cov_trace_cmp##bytes(Integer left, Integer right) {       \
    note(__builtin_return_address(0), left, right);                          \
  }                                                                          \
  void __sanitizer_cov_trace_const_cmp##bytes(Integer left, Integer right) { \
    note(__builtin_return_address(0), left, right);                          \
  }
OPVET_COMPARISON_HOOKS(4, std::int32_t)
OPVET_COMPARISON_HOOKS(8, std::int64_t)
OPVET_COMPARISON_HOOKS(2, std::uint16_t)

// `cases` starts with their number and their width.
void __sanitizer_cov_trace_switch(std::int64_t value, const std::int64_t* cases) {
  for (std::int64_t index = 0; index < cases[0]; ++index)
    note(__builtin_return_address(0), cases[2 + index], value, index);
}

// No size is a flag, a letter or a float.
void __sanitizer_cov_trace_cmp1() {}
void __sanitizer_cov_trace_const_cmp1() {}
void __sanitizer_cov_trace_cmpf() {}
void __sanitizer_cov_trace_cmpd() {}
void __sanitizer_cov_trace_pc() {}

}  // extern "C"

}  // namespace opvet::ascendc
