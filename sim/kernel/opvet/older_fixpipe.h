#pragma once

// The ways out of L0C on older chips. Libraries name them in code that their kernels never reach, so they
// compile, and a kernel that does reach one is skipped.

#include "cube_products.h"

enum pad_t : uint8_t { PAD_NONE };

namespace AscendC {

enum class BlockMode : uint8_t { BLOCK_MODE_NORMAL, BLOCK_MODE_MATRIX, BLOCK_MODE_VECTOR };
enum class DeqScale : uint8_t { DEQ_NONE, DEQ, VDEQ, DEQ8, VDEQ8, DEQ16, VDEQ16 };

struct DataCopyEnhancedParams {
  DataCopyEnhancedParams() = default;
  DataCopyEnhancedParams(BlockMode /*mode*/, DeqScale /*scaling*/, uint64_t /*word*/, uint8_t /*half*/,
                         bool /*relu*/, pad_t /*padding*/, uint64_t /*pad_value*/) {}

  BlockMode blockMode = {};
  DeqScale deqScale = {};
  uint64_t deqValue = 0, deqTensorAddr = 0;
  uint8_t sidStoreMode = 0;
  bool isRelu = false;
};

template <typename To, typename From, typename Params,
          std::enable_if_t<std::is_same_v<Params, DataCopyEnhancedParams>, int> = 0>
void DataCopy(const To& /*to*/, const From& /*from*/, const DataCopyParams& /*bursts*/,
              const Params& /*how*/) {
  opvet::sim::unsupported("DataCopy with DataCopyEnhancedParams");
}

template <typename T>
struct FixpipeParams {
  FixpipeParams() = default;
  FixpipeParams(uint16_t /*bursts*/, uint16_t /*length*/, uint16_t /*source_gap*/,
                uint32_t /*destination_gap*/) {}

  struct {
    bool nz2ndEn;
    uint16_t ndNum;
    uint16_t srcNdStride;
    uint16_t dstNdStride;
    uint16_t originalNSize;
  } nz2ndParams = {};
  struct {
    QuantMode_t quantPre;
    uint64_t deqScalar;
  } quantParams = {};
};

template <typename Tensor, typename T>
void Fixpipe(const Tensor& /*to*/, const LocalTensor<T>& /*from*/, const FixpipeParams<T>& /*params*/) {
  opvet::sim::unsupported("Fixpipe with the older FixpipeParams");
}
template <typename Tensor, typename T>
void Fixpipe(const Tensor& to, const LocalTensor<T>& from, const LocalTensor<uint64_t>& /*scales*/,
             const FixpipeParams<T>& params) {
  Fixpipe(to, from, params);
}

}  // namespace AscendC
