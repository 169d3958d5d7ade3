#pragma once

// DataCopy, DataCopyPad and their modes.

#include "tensors.h"

OPVET_BEGIN_UNCHECKED
namespace opvet::sim {
using ExtendedGap = std::conditional_t<__NPU_ARCH__ == 3510, std::int64_t, std::uint32_t>;

// The device drops what is left over, and says nothing.
template <typename T>
Bursts whole_blocks(std::uint32_t count) {
  return {1, static_cast<std::int64_t>(bytes_of<T>(count) / 32), 0, 0, false, false, true};
}
}  // namespace opvet::sim

namespace AscendC {

struct DataCopyParams {
  constexpr DataCopyParams() : DataCopyParams(1, 0, 0, 0) {}
  constexpr DataCopyParams(uint16_t count, uint16_t length, uint16_t source_gap, uint16_t destination_gap)
      : blockCount(count), blockLen(length), srcStride(source_gap), dstStride(destination_gap) {}

  uint16_t blockCount;
  uint16_t blockLen;
  union {
    uint16_t srcStride;
    uint16_t srcGap;
  };
  union {
    uint16_t dstStride;
    uint16_t dstGap;
  };
};

struct DataCopyExtParams {
  constexpr DataCopyExtParams() = default;
  constexpr DataCopyExtParams(uint16_t count, uint32_t length, opvet::sim::ExtendedGap source_gap,
                              opvet::sim::ExtendedGap destination_gap, uint32_t reserved)
      : blockCount(count),
        blockLen(length),
        srcStride(source_gap),
        dstStride(destination_gap),
        rsv(reserved) {}

  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  opvet::sim::ExtendedGap srcStride = 0;
  opvet::sim::ExtendedGap dstStride = 0;
  uint32_t rsv = 0;
};

template <typename T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool pad, uint8_t left, uint8_t right, T value)
      : isPad(pad), leftPadding(left), rightPadding(right), paddingValue(value) {}

  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue = {};
};
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

enum class PaddingMode : uint8_t { Normal, Compact };

template <typename T>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, uint32_t count) {
  opvet::sim::copy({"DataCopy"}, to.view, from.view, opvet::sim::whole_blocks<T>(count), {});
}
template <typename T>
void DataCopy(const GlobalTensor<T>& to, const LocalTensor<T>& from, uint32_t count) {
  opvet::sim::copy({"DataCopy"}, to.view, from.view, opvet::sim::whole_blocks<T>(count));
}
template <typename T>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<T>& from, uint32_t count) {
  opvet::sim::copy({"DataCopy"}, to.view, from.view, opvet::sim::whole_blocks<T>(count));
}

}  // namespace AscendC
OPVET_END_UNCHECKED

OPVET_BEGIN_CALLS_WITH_FIELDS
namespace opvet::sim {

template <typename Params>
Bursts bursts_of(const Params& params, bool padded,
                 AscendC::PaddingMode mode = AscendC::PaddingMode::Normal) {
  return {params.blockCount, params.blockLen, params.srcStride,
          params.dstStride,  padded,          mode == AscendC::PaddingMode::Compact};
}

template <typename T>
Padding padding_of(const AscendC::DataCopyPadExtParams<T>& params) {
  return {params.isPad, params.leftPadding, params.rightPadding,
          params.isPad ? bits_of(params.paddingValue) : 0};
}

}  // namespace opvet::sim
OPVET_END_CALLS_WITH_FIELDS

OPVET_BEGIN_UNCHECKED
namespace AscendC {

template <typename T>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, const DataCopyParams& params) {
  opvet::sim::copy({"DataCopy"}, to.view, from.view, opvet::sim::bursts_of(params, false), {});
}
template <typename T>
void DataCopy(const GlobalTensor<T>& to, const LocalTensor<T>& from, const DataCopyParams& params) {
  opvet::sim::copy({"DataCopy"}, to.view, from.view, opvet::sim::bursts_of(params, false));
}
template <typename T>
void DataCopy(const LocalTensor<T>& to, const LocalTensor<T>& from, const DataCopyParams& params) {
  opvet::sim::copy({"DataCopy"}, to.view, from.view, opvet::sim::bursts_of(params, false));
}

template <typename T, PaddingMode Mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& to, const GlobalTensor<T>& from, const DataCopyExtParams& params,
                 const DataCopyPadExtParams<T>& padding) {
  opvet::sim::copy({"DataCopyPad"}, to.view, from.view, opvet::sim::bursts_of(params, true, Mode),
                   opvet::sim::padding_of(padding));
}
template <typename T, PaddingMode Mode = PaddingMode::Normal>
void DataCopyPad(const LocalTensor<T>& to, const GlobalTensor<T>& from, const DataCopyParams& params,
                 const DataCopyPadParams& padding) {
  opvet::sim::copy({"DataCopyPad"}, to.view, from.view, opvet::sim::bursts_of(params, true, Mode),
                   opvet::sim::padding_of(padding));
}
template <typename T, PaddingMode Mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& to, const LocalTensor<T>& from, const DataCopyExtParams& params) {
  opvet::sim::copy({"DataCopyPad"}, to.view, from.view, opvet::sim::bursts_of(params, true, Mode));
}
template <typename T, PaddingMode Mode = PaddingMode::Normal>
void DataCopyPad(const GlobalTensor<T>& to, const LocalTensor<T>& from, const DataCopyParams& params) {
  opvet::sim::copy({"DataCopyPad"}, to.view, from.view, opvet::sim::bursts_of(params, true, Mode));
}

template <typename T, TPosition Position = TPosition::MAX>
void SetPadValue(T value) {
  opvet::sim::set_pad_value(opvet::sim::bits_of(value));
}

template <typename T>
void InitOutput(const GlobalTensor<T>& to, uint32_t count, opvet::sim::ScalarOf<T> value = 0) {
  opvet::sim::fill_global({"InitOutput"}, to.view, count, opvet::sim::bits_of(value));
}
template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& to, uint64_t count, opvet::sim::ScalarOf<T> value) {
  opvet::sim::fill_global({"InitGlobalMemory"}, to.view, static_cast<int64_t>(count),
                          opvet::sim::bits_of(value));
  opvet::sim::pipe_barrier({"InitGlobalMemory"}, opvet::sim::Pipe::store);
}
template <typename T>
void Fill(const GlobalTensor<T>& to, uint64_t count, opvet::sim::ScalarOf<T> value) {
  opvet::sim::fill_global({"Fill"}, to.view, static_cast<int64_t>(count), opvet::sim::bits_of(value));
  opvet::sim::pipe_barrier({"Fill"}, opvet::sim::Pipe::store);
}

}  // namespace AscendC
OPVET_END_UNCHECKED

OPVET_BEGIN_CALLS_WITH_FIELDS
namespace AscendC {

enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };

struct LoopModeParams {
  uint32_t loop1Size = 0;
  uint32_t loop2Size = 0;
  uint64_t loop1SrcStride = 0;
  uint64_t loop1DstStride = 0;
  uint64_t loop2SrcStride = 0;
  uint64_t loop2DstStride = 0;
};

inline void SetLoopModePara(const LoopModeParams& loops, DataCopyMVType direction) {
  opvet::sim::set_copy_loops(
      {"SetLoopModePara"},
      direction == DataCopyMVType::OUT_TO_UB ? opvet::sim::Pipe::load : opvet::sim::Pipe::store,
      {loops.loop1Size, static_cast<int64_t>(loops.loop1SrcStride),
       static_cast<int64_t>(loops.loop1DstStride)},
      {loops.loop2Size, static_cast<int64_t>(loops.loop2SrcStride),
       static_cast<int64_t>(loops.loop2DstStride)});
}
inline void ResetLoopModePara(DataCopyMVType direction) { SetLoopModePara({1, 1}, direction); }

template <uint8_t Rank>
struct NdDmaLoopInfo {
  uint64_t loopSrcStride[Rank] = {};
  uint32_t loopDstStride[Rank] = {};
  uint32_t loopSize[Rank] = {};
  uint8_t loopLpSize[Rank] = {};
  uint8_t loopRpSize[Rank] = {};
};

template <typename T, uint8_t Rank>
struct NdDmaParams {
  NdDmaLoopInfo<Rank> loopInfo;
  T constantValue;
};

struct NdDmaConfig {
  static constexpr uint16_t unsetPad = 0xffff;
  bool isNearestValueMode = false;
  uint16_t loopLpSize = unsetPad;
  uint16_t loopRpSize = unsetPad;
  bool ascOptimize = false;
};
inline constexpr NdDmaConfig kDefaultNdDmaConfig = {};
inline constexpr NdDmaConfig kDefaultMultiCopyConfig = {};

template <uint8_t Rank>
using MultiCopyLoopInfo = NdDmaLoopInfo<Rank>;
template <typename T, uint8_t Rank>
using MultiCopyParams = NdDmaParams<T, Rank>;
using MultiCopyConfig = NdDmaConfig;

template <typename T, uint8_t Rank, const NdDmaConfig& Config = kDefaultNdDmaConfig>
void DataCopy(const LocalTensor<T>& to, const GlobalTensor<T>& from, const NdDmaParams<T, Rank>& params) {
  const NdDmaLoopInfo<Rank>& info = params.loopInfo;
  opvet::sim::NdLoop loops[Rank];
  for (int axis = 0; axis < Rank; ++axis) {
    loops[axis] = {info.loopSize[axis], static_cast<int64_t>(info.loopSrcStride[axis]),
                   info.loopDstStride[axis],
                   Config.loopLpSize == NdDmaConfig::unsetPad ? info.loopLpSize[axis] : Config.loopLpSize,
                   Config.loopRpSize == NdDmaConfig::unsetPad ? info.loopRpSize[axis] : Config.loopRpSize};
  }
  opvet::sim::copy_nd({"DataCopy"}, to.view, from.view, loops, Rank, Config.isNearestValueMode,
                      opvet::sim::bits_of(params.constantValue));
}
inline void NdDmaDci() {}

}  // namespace AscendC
OPVET_END_CALLS_WITH_FIELDS
