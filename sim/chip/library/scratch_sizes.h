#pragma once

// How much scratch the vendor's library asks for. Its host functions tell tiling these sizes, and the
// simulated calls hold kernels to them.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "chip/bytes.h"

namespace opvet::sim {

// An elementwise call works in pieces, with so many temporary tensors the size of a piece.
struct Temporaries {
  std::string_view call;
  int of_half = 0;
  int of_float = 0;
  int spared_by_reuse = 0;  // Of those for float, if the call may spoil its source.

  constexpr std::int64_t count(std::int64_t width, bool reuses) const {
    return width == 4 ? of_float - (reuses ? spared_by_reuse : 0) : of_half;
  }
};

inline constexpr auto kTemporaries = std::to_array<Temporaries>({
    {"Acos", 6, 2},       {"Acosh", 2, 1},        {"Asin", 6, 2},       {"Asinh", 3, 3}, {"Atan", 12, 5},
    {"Atanh", 4, 1},      {"Axpy", 4, 1},         {"Ceil", 2, 1},       {"Clamp", 1, 1}, {"Cos", 8, 3, 1},
    {"Cosh", 6, 2},       {"Digamma", 16, 7, 1},  {"Erf", 8, 3},        {"Erfc", 16, 7}, {"Exp", 8, 3, 1},
    {"FasterGelu", 3, 3}, {"FasterGeluV2", 3, 3}, {"Floor", 2, 0},      {"Fmod", 8, 1},  {"Frac", 4, 0},
    {"GeGLU", 4, 0},      {"Gelu", 3, 3},         {"Lgamma", 26, 8, 1}, {"Log2", 2, 0},  {"Power", 7, 4},
    {"ReGlu", 6, 0},      {"Round", 1, 0},        {"Sigmoid", 1, 1},    {"Sign", 3, 3},  {"Sin", 8, 3, 1},
    {"Sinh", 4, 1},       {"SwiGLU", 6, 0},       {"Tan", 10, 4},       {"Tanh", 4, 1},  {"Trunc", 2, 1},
    {"Xor", 1, 1},
});

// A call that is not listed has none.
constexpr Temporaries temporaries_of(std::string_view call) {
  const auto* found = std::ranges::find(kTemporaries, call, &Temporaries::call);
  return found != kTemporaries.end() ? *found : Temporaries{call};
}

// For Ascend950's radix sort. An `index_width` of 0 stands for no indices.
constexpr std::int64_t radix_sort_scratch(std::int64_t count, std::int64_t width, std::int64_t index_width,
                                          bool is_given_indices, bool reuses) {
  const bool makes_indices = index_width > 0 && !is_given_indices;
  std::int64_t per_element = 7;
  if (width == 1) {
    per_element -= makes_indices ? 2 : 0;
  } else {
    per_element += (makes_indices ? 4 : 0) + (reuses ? 0 : width + (is_given_indices ? index_width : 0));
  }
  return round_up(count, 32) * per_element + 512;
}

inline constexpr std::int64_t kLeastPadScratch = 1024;

}  // namespace opvet::sim
