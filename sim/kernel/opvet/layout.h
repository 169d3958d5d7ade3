#pragma once

// Vector calls that transpose or interleave.

#include "lanes.h"

namespace AscendC {

inline constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = opvet::sim::kTransposedBlocks;

struct TransDataTo5HDParams {
  constexpr TransDataTo5HDParams() = default;
  constexpr TransDataTo5HDParams(bool to_high_half, bool from_high_half, uint8_t repeats, uint16_t to_stride,
                                 uint16_t from_stride)
      : dstHighHalf(to_high_half),
        srcHighHalf(from_high_half),
        repeatTimes(repeats),
        dstRepStride(to_stride),
        srcRepStride(from_stride) {}

  bool dstHighHalf = false;
  bool srcHighHalf = false;
  uint8_t repeatTimes = 1;
  uint16_t dstRepStride = 0;
  uint16_t srcRepStride = 0;
};

#define OPVET_TRANSPOSE(function, to, from)                                                         \
  opvet::sim::function({"TransDataTo5HD"},                                                          \
                       {opvet::sim::kElement<T>, how.dstHighHalf, how.srcHighHalf, how.repeatTimes, \
                        how.dstRepStride, how.srcRepStride},                                        \
                       to, from)
template <typename T>
void TransDataTo5HD(const uint64_t to[NCHW_CONV_ADDR_LIST_SIZE],
                    const uint64_t from[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& how) {
  OPVET_TRANSPOSE(transpose_blocks, to, from);
}
template <typename T>
void TransDataTo5HD(const LocalTensor<uint64_t>& to, const LocalTensor<uint64_t>& from,
                    const TransDataTo5HDParams& how) {
  OPVET_TRANSPOSE(transpose_listed_blocks, to.view, from.view);
}
template <typename T>
void TransDataTo5HD(const LocalTensor<T> (&to)[NCHW_CONV_ADDR_LIST_SIZE],
                    const LocalTensor<T> (&from)[NCHW_CONV_ADDR_LIST_SIZE], const TransDataTo5HDParams& how) {
  opvet::sim::Local to_views[NCHW_CONV_ADDR_LIST_SIZE];
  opvet::sim::Local from_views[NCHW_CONV_ADDR_LIST_SIZE];
  for (int at = 0; at < NCHW_CONV_ADDR_LIST_SIZE; ++at) {
    to_views[at] = to[at].view;
    from_views[at] = from[at].view;
  }
  OPVET_TRANSPOSE(transpose_blocks, to_views, from_views);
}
#undef OPVET_TRANSPOSE

// The library's other transposes are left out, so that a kernel with one is skipped.
enum class TransposeType : uint8_t {
  TRANSPOSE_TYPE_NONE,
  TRANSPOSE_ND2ND_B16 = 10,
  TRANSPOSE_NCHW2NHWC,
  TRANSPOSE_NHWC2NCHW,
};

struct TransposeParamsExt {
  constexpr TransposeParamsExt() = default;
  constexpr TransposeParamsExt(uint16_t n, uint16_t c, uint16_t h, uint16_t w, TransposeType type)
      : nSize(n), cSize(c), hSize(h), wSize(w), transposeType(type) {}

  uint16_t nSize = 0;
  uint16_t cSize = 0;
  uint16_t hSize = 0;
  uint16_t wSize = 0;
  TransposeType transposeType = TransposeType::TRANSPOSE_ND2ND_B16;
};

template <typename T>
void Transpose(const LocalTensor<T>& to, const LocalTensor<T>& from) {
  opvet::sim::transpose_square({"Transpose"}, to.view, from.view);
}
template <typename T>
void Transpose(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint8_t>& scratch,
               const TransposeParamsExt& how) {
  if (how.transposeType == TransposeType::TRANSPOSE_TYPE_NONE) return;
  if (how.transposeType == TransposeType::TRANSPOSE_ND2ND_B16) return Transpose(to, from);
  opvet::sim::move_channels({"Transpose"}, how.transposeType == TransposeType::TRANSPOSE_NCHW2NHWC, how.nSize,
                            how.cSize, int64_t{how.hSize} * how.wSize, to.view, from.view, scratch.view);
}

#if __NPU_ARCH__ == 3510
template <typename T>
void Interleave(const LocalTensor<T>& low, const LocalTensor<T>& high, const LocalTensor<T>& even,
                const LocalTensor<T>& odd, const int32_t count) {
  opvet::sim::interleave({"Interleave"}, false, count, low.view, high.view, even.view, &odd.view);
}
template <typename T>
void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd, const LocalTensor<T>& low,
                  const LocalTensor<T>& high, const int32_t count) {
  opvet::sim::interleave({"DeInterleave"}, true, count, even.view, odd.view, low.view, &high.view);
}
template <typename T>
void DeInterleave(const LocalTensor<T>& even, const LocalTensor<T>& odd, const LocalTensor<T>& from,
                  const int32_t count) {
  opvet::sim::interleave({"DeInterleave"}, true, count, even.view, odd.view, from.view, nullptr);
}
#endif

}  // namespace AscendC
