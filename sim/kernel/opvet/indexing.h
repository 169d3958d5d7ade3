#pragma once

// Vector calls that make indices or move lanes about.

#include "lanes.h"

namespace AscendC {

template <typename T>
void Gather(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint32_t>& offsets,
            uint32_t base, uint32_t count) {
  opvet::sim::gather({"Gather"}, opvet::sim::counted(count), {to.view}, from.view, offsets.view, base);
}
template <typename T>
void Gather(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint32_t>& offsets,
            uint32_t base, OPVET_REPEATS, uint16_t repeat_stride) {
  opvet::sim::gather({"Gather"}, mask.repeated(repeats, true), {to.view, 1, repeat_stride}, from.view,
                     offsets.view, base);
}

struct GatherRepeatParams {
  constexpr GatherRepeatParams() = default;
  constexpr GatherRepeatParams(uint8_t block_stride, uint8_t repeat_stride)
      : dstBlkStride(block_stride), dstRepStride(repeat_stride) {}

  uint8_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

template <typename T>
void Gatherb(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint32_t>& offsets,
             int64_t repeats, const GatherRepeatParams& strides) {
  const int64_t block_stride = strides.dstBlkStride == 0 ? 1 : strides.dstBlkStride;
  opvet::sim::gather_blocks({"Gatherb"}, repeats, {to.view, block_stride, strides.dstRepStride}, from.view,
                            offsets.view);
}

template <typename T>
void Scatter(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint32_t>& offsets,
             uint32_t base, uint32_t count) {
  opvet::sim::scatter({"Scatter"}, opvet::sim::counted(count), to.view, {from.view}, offsets.view, base);
}
template <typename T>
void Scatter(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint32_t>& offsets,
             uint32_t base, OPVET_REPEATS, uint8_t repeat_stride) {
  opvet::sim::scatter({"Scatter"}, mask.repeated(repeats, true), to.view, {from.view, 1, repeat_stride},
                      offsets.view, base);
}

template <typename T>
void CreateVecIndex(const LocalTensor<T>& to, opvet::sim::ScalarOf<T> first, uint32_t count) {
  opvet::sim::progression({"CreateVecIndex"}, opvet::sim::counted(count), {to.view},
                          opvet::sim::scalar(first), opvet::sim::scalar<T>(1));
}
template <typename T>
void CreateVecIndex(const LocalTensor<T>& to, opvet::sim::ScalarOf<T> first, OPVET_REPEATS,
                    uint16_t block_stride, uint8_t repeat_stride) {
  opvet::sim::progression({"CreateVecIndex"}, mask.repeated(repeats, true),
                          {to.view, block_stride, repeat_stride}, opvet::sim::scalar(first),
                          opvet::sim::scalar<T>(1));
}
template <typename T>
void ArithProgression(const LocalTensor<T>& to, opvet::sim::ScalarOf<T> first, opvet::sim::ScalarOf<T> step,
                      int32_t count) {
  opvet::sim::progression({"ArithProgression"}, opvet::sim::counted(count), {to.view},
                          opvet::sim::scalar(first), opvet::sim::scalar(step));
}
template <typename T>
void Arange(const LocalTensor<T>& to, opvet::sim::ScalarOf<T> first, opvet::sim::ScalarOf<T> step,
            int32_t count) {
  opvet::sim::progression({"Arange"}, opvet::sim::counted(count), {to.view}, opvet::sim::scalar(first),
                          opvet::sim::scalar(step));
}

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(uint16_t block_stride, uint16_t repeat_stride)
      : dstBlkStride(block_stride), dstRepStride(repeat_stride) {}

  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

template <typename T>
void Brcb(const LocalTensor<T>& to, const LocalTensor<T>& from, int64_t repeats,
          const BrcbRepeatParams& strides) {
  opvet::sim::spread_over_blocks({"Brcb"}, repeats, {to.view, strides.dstBlkStride, strides.dstRepStride},
                                 from.view);
}

}  // namespace AscendC
