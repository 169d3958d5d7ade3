#pragma once

// The layer under the vendor's calls, which takes pointers. It has no documents, but kernels use these parts.

#include "copies.h"
#include "elementwise.h"
#include "layout.h"

namespace opvet::sim {

template <typename T>
T* as(const void* pointer) {
  return static_cast<T*>(const_cast<void*>(pointer));
}

template <typename T>
AscendC::LocalTensor<T> local_tensor_at(T* pointer) {
  return AscendC::LocalTensor<T>(local_at(pointer));
}

template <typename T>
AscendC::GlobalTensor<T> global_tensor_at(T* pointer) {
  AscendC::GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(pointer);
  return tensor;
}

}  // namespace opvet::sim

namespace AscendC {

template <typename T>
void DataCopyGM2UBImpl(T* to, T* from, const DataCopyParams& params) {
  DataCopy(opvet::sim::local_tensor_at(to), opvet::sim::global_tensor_at(from), params);
}
template <typename T>
void DataCopyUB2GMImpl(T* to, T* from, const DataCopyParams& params) {
  DataCopy(opvet::sim::global_tensor_at(to), opvet::sim::local_tensor_at(from), params);
}
template <typename T, typename Params, typename Padding>
void DataCopyPadGm2UBImpl(T* to, T* from, const Params& params, const Padding& padding) {
  DataCopyPad(opvet::sim::local_tensor_at(to), opvet::sim::global_tensor_at(from), params, padding);
}
template <typename T, typename Params>
void DataCopyPadUB2GMImpl(T* to, T* from, const Params& params) {
  DataCopyPad(opvet::sim::global_tensor_at(to), opvet::sim::local_tensor_at(from), params);
}

template <typename T>
void DuplicateImpl(T* to, const T& value, const int32_t& count) {
  Duplicate(opvet::sim::local_tensor_at(to), value, count);
}

template <typename T>
void TransDataTo5HDImpl(T* const* to, T* const* from, const TransDataTo5HDParams& params) {
  uint64_t addresses[2][NCHW_CONV_ADDR_LIST_SIZE];
  for (int block = 0; block < NCHW_CONV_ADDR_LIST_SIZE; ++block) {
    addresses[0][block] = reinterpret_cast<uint64_t>(to[block]);
    addresses[1][block] = reinterpret_cast<uint64_t>(from[block]);
  }
  TransDataTo5HD<T>(addresses[0], addresses[1], params);
}

template <typename T>
uint64_t GetScalarBitcodeValue(T value) {
  return opvet::sim::bits_of(value);
}

}  // namespace AscendC

template <typename T>
void set_mov_pad_val(T value) {
  AscendC::SetPadValue(value);
}

inline uint64_t get_para_base() { return reinterpret_cast<uint64_t>(opvet::sim::launch_arguments()); }
