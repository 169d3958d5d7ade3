#pragma once

// Calls that the threads of a warp make together.

#include "atomics.h"
#include "chip_threads.h"

inline constexpr int32_t warpSize = 32;

OPVET_BEGIN_UNCHECKED
namespace opvet::sim {

// What the threads at one call have brought. The value of an absent one is garbage.
template <typename T>
struct Warp {
  Warp(const char* name, const void* place, T value)
      : lane(static_cast<int>(lane_in_warp({name}))),
        active(exchange_in_warp({name}, place, bits_of(value), values)) {}

  T operator[](int of) const { return *reinterpret_cast<const T*>(&values[of & (warpSize - 1)]); }
  bool is_active(int of) const { return (active >> of & 1) != 0; }
  int group(int width) const { return lane & -width; }

  T shuffled(int source, int width) const { return (*this)[group(width) + (source & (width - 1))]; }
  T shuffled_within(std::int64_t source, std::int64_t least, int width) const {
    return (*this)[source >= least && source < group(width) + width ? static_cast<int>(source) : lane];
  }
  T shuffled_by(std::int64_t distance, int width) const {
    return shuffled_within(lane + distance, group(width), width);
  }

  std::uint32_t ballot() const {
    std::uint32_t votes = 0;
    for (int of = 0; of < warpSize; ++of) votes |= std::uint32_t{values[of] != 0} << of;
    return votes & active;
  }

  // By a binary tree.
  template <typename Combine>
  T reduced(Combine combine, int first = 0, int count = warpSize) const {
    if (count == 1) return (*this)[first];
    const int half = count / 2;
    const auto has_any = [&](int start) { return (active >> start & ((1U << half) - 1)) != 0; };
    if (!has_any(first) || !has_any(first + half))
      return reduced(combine, has_any(first) ? first : first + half, half);
    return combine(reduced(combine, first, half), reduced(combine, first + half, half));
  }

  int lane;
  std::uint32_t active;
  std::uint64_t values[warpSize];
};

}  // namespace opvet::sim

// The return address tells one call from another, so each name must be a function of its own.
#define OPVET_WARP(T, name, value) opvet::sim::Warp<T>(#name, __builtin_return_address(0), value)
#define OPVET_WARP_CALLS(Active, Ballot, All, Any, Shuffle, Up, Down, Xor, Sum, Most, Least)     \
  inline uint32_t Active() { return OPVET_WARP(int32_t, Active, 0).active; }                     \
  inline uint32_t Ballot(int32_t vote) { return OPVET_WARP(int32_t, Ballot, vote).ballot(); }    \
  inline int32_t All(int32_t vote) { return OPVET_WARP(int32_t, All, vote == 0).ballot() == 0; } \
  inline int32_t Any(int32_t vote) { return OPVET_WARP(int32_t, Any, vote).ballot() != 0; }      \
  template <typename T>                                                                          \
  T Shuffle(T value, int32_t source, int32_t width = warpSize) {                                 \
    return OPVET_WARP(T, Shuffle, value).shuffled(source, width);                                \
  }                                                                                              \
  template <typename T>                                                                          \
  T Up(T value, uint32_t distance, int32_t width = warpSize) {                                   \
    return OPVET_WARP(T, Up, value).shuffled_by(-int64_t{distance}, width);                      \
  }                                                                                              \
  template <typename T>                                                                          \
  T Down(T value, uint32_t distance, int32_t width = warpSize) {                                 \
    return OPVET_WARP(T, Down, value).shuffled_by(distance, width);                              \
  }                                                                                              \
  template <typename T>                                                                          \
  T Xor(T value, int32_t bits, int32_t width = warpSize) {                                       \
    const auto warp = OPVET_WARP(T, Xor, value);                                                 \
    return warp.shuffled_within(warp.lane ^ bits, 0, width);                                     \
  }                                                                                              \
  template <typename T>                                                                          \
  T Sum(T value) {                                                                               \
    return OPVET_WARP(T, Sum, value).reduced([](T left, T right) {                               \
      return opvet::sim::wrapping_sum(left, right);                                              \
    });                                                                                          \
  }                                                                                              \
  template <typename T>                                                                          \
  T Most(T value) {                                                                              \
    return OPVET_WARP(T, Most, value).reduced(opvet::sim::larger<T>);                            \
  }                                                                                              \
  template <typename T>                                                                          \
  T Least(T value) {                                                                             \
    return OPVET_WARP(T, Least, value).reduced(opvet::sim::smaller<T>);                          \
  }

OPVET_WARP_CALLS(asc_activemask, asc_ballot, asc_all, asc_any, asc_shfl, asc_shfl_up, asc_shfl_down,
                 asc_shfl_xor, asc_reduce_add, asc_reduce_max, asc_reduce_min)

template <typename T>
T __shfl(T value, int32_t source, int32_t width = warpSize) {
  return OPVET_WARP(T, __shfl, value).shuffled(source, width);
}

namespace AscendC::Simt {
inline int32_t GetWarpSize() { return warpSize; }
OPVET_WARP_CALLS(WarpActiveMask, WarpBallotSync, WarpAllSync, WarpAnySync, WarpShflSync, WarpShflUpSync,
                 WarpShflDownSync, WarpShflXorSync, WarpReduceAddSync, WarpReduceMaxSync, WarpReduceMinSync)
}  // namespace AscendC::Simt
OPVET_END_UNCHECKED

#undef OPVET_WARP_CALLS
#undef OPVET_WARP

// Templates, so that a kernel's own function of the same name wins.
template <typename = void>
int32_t laneid() {
  return static_cast<int32_t>(opvet::sim::lane_in_warp({"laneid"}));
}
inline uint32_t lanemask_eq() { return 1U << laneid(); }
inline uint32_t lanemask_lt() { return lanemask_eq() - 1; }
inline uint32_t lanemask_le() { return lanemask_lt() | lanemask_eq(); }
inline uint32_t lanemask_gt() { return ~lanemask_le(); }
inline uint32_t lanemask_ge() { return ~lanemask_lt(); }
