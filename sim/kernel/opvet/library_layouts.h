#pragma once

// The library's calls that pad rows or change a tensor's format.

#include "library.h"
#include "library_tiling_structs.h"
#include "shapes.h"

namespace AscendC {

struct PadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;
};

struct UnPadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
};

template <typename From, typename To>
struct TransDataParams {
  From srcLayout;
  To dstLayout;
};

}  // namespace AscendC

namespace opvet::sim {

template <bool ToBlocks, bool HasFractals, typename... Plain, typename... Blocked>
void change_format_of(Scratch scratch, const std::tuple<Plain...>& plain,
                      const std::tuple<Blocked...>& blocked, const Local& to, const Local& from) {
  static_assert(sizeof...(Plain) == 5 && sizeof...(Blocked) == (HasFractals ? 7 : 6),
                "the shapes of TransData must have the dims of their formats");
  std::apply(
      [&](auto... plain_dims) {
        std::apply(
            [&](auto... blocked_dims) {
              const std::int64_t all[] = {static_cast<std::int64_t>(plain_dims)...,
                                          static_cast<std::int64_t>(blocked_dims)...};
              change_format({"TransData"}, scratch, ToBlocks, all, all + sizeof...(Plain), sizeof...(Blocked),
                            to, from);
            },
            blocked);
      },
      plain);
}

}  // namespace opvet::sim

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parameter lists.
#define OPVET_LAYOUT_CALLS(unused, lent, ...)                                                                \
  template <typename T>                                                                                      \
  void Pad(const LocalTensor<T>& to, const LocalTensor<T>& from, const PadParams& pads,                      \
           __VA_ARGS__ const PadTiling& shape) {                                                             \
    opvet::sim::pad_rows({"Pad"}, {lent}, {shape.srcHeight, shape.srcWidth, shape.srcWidth},                 \
                         shape.srcOriWidth, pads.leftPad, pads.rightPad,                                     \
                         opvet::sim::scalar(static_cast<T>(pads.padValue)), to.view, from.view);             \
  }                                                                                                          \
  /* The documents say that leftPad has no effect. */                                                        \
  template <typename T>                                                                                      \
  void UnPad(const LocalTensor<T>& to, const LocalTensor<T>& from, const UnPadParams& pads,                  \
             __VA_ARGS__ const UnPadTiling& shape) {                                                         \
    opvet::sim::unpad_rows({"UnPad"},                                                                        \
                           {shape.srcHeight, int64_t{shape.srcWidth} - pads.rightPad, shape.srcWidth},       \
                           to.view, from.view);                                                              \
  }                                                                                                          \
  template <const TransDataConfig& config, typename T, typename From, typename To>                           \
  void TransData(const LocalTensor<T>& to, const LocalTensor<T>& from,                                       \
                 __VA_ARGS__ const TransDataParams<From, To>& layouts) {                                     \
    constexpr bool kToBlocks = config.srcFormat == DataFormat::NCDHW;                                        \
    constexpr DataFormat kBlocked = kToBlocks ? config.dstFormat : config.srcFormat;                         \
    constexpr bool kHasFractals = kBlocked == DataFormat::FRACTAL_Z_3D;                                      \
    static_assert(sizeof(T) == 2 && (kToBlocks || config.dstFormat == DataFormat::NCDHW) &&                  \
                      (kHasFractals || kBlocked == DataFormat::NDC1HWC0),                                    \
                  "TransData takes 16-bit types, between NCDHW and NDC1HWC0 or FRACTAL_Z_3D");               \
    const auto shapes = std::tie(layouts.dstLayout.GetShape(), layouts.srcLayout.GetShape());                \
    opvet::sim::change_format_of<kToBlocks, kHasFractals>({lent}, std::get<kToBlocks>(shapes),               \
                                                          std::get<!kToBlocks>(shapes), to.view, from.view); \
  }
// NOLINTEND(bugprone-macro-parentheses)
OPVET_BOTH_FORMS(OPVET_LAYOUT_CALLS, )
#undef OPVET_LAYOUT_CALLS

}  // namespace AscendC
