#pragma once

// The descriptor of a DYNAMIC argument, in 64-bit words: the byte offset of the data pointers; for each
// tensor its rank (in the low half) and its dims, or one filler for a scalar; then the pointers.

#include "tensors.h"

namespace AscendC {

template <typename T>
class TensorDesc {
 public:
  void SetShapeAddr(uint64_t* shape) { shape_ = shape; }
  uint64_t GetDim() const { return rank_; }
  uint64_t GetIndex() const { return index_; }
  uint64_t GetShape(uint32_t axis) const { return shape_[axis]; }
  T* GetDataPtr() const { return data_; }
  GlobalTensor<T> GetDataObj() const {
    uint64_t elements = 1;
    for (uint32_t axis = 0; axis < rank_; ++axis) elements *= shape_[axis];
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(data_, elements);
    return tensor;
  }

 private:
  friend class ListTensorDesc;
  uint64_t* shape_ = nullptr;
  uint32_t rank_ = 0;
  uint32_t index_ = 0;
  T* data_ = nullptr;
};

class ListTensorDesc {
 public:
  ListTensorDesc() = default;
  ListTensorDesc(void* descriptor, uint32_t /*length*/ = 0, uint32_t /*shape_size*/ = 0) { Init(descriptor); }
  void Init(void* descriptor, uint32_t /*length*/ = 0, uint32_t /*shape_size*/ = 0) {
    words_.SetGlobalBuffer(static_cast<uint64_t*>(descriptor));
  }

  uint32_t GetSize() const {
    uint32_t size = 0;
    for (uint64_t record = 1; record < pointers(); record = after(record)) ++size;
    return size;
  }
  template <typename T>
  T* GetDataPtr(uint32_t index) const {
    return reinterpret_cast<T*>(words_.GetValue(pointers() + index));
  }
  template <typename T>
  void GetDesc(TensorDesc<T>& description, uint32_t index) const {
    uint64_t record = 1;
    for (uint32_t skipped = 0; skipped < index; ++skipped) record = after(record);
    description.index_ = index;
    description.data_ = GetDataPtr<T>(index);
    description.rank_ = static_cast<uint32_t>(words_.GetValue(record));
    for (uint32_t axis = 0; axis < description.rank_; ++axis) {
      description.shape_[axis] = words_.GetValue(record + 1 + axis);
    }
  }

 private:
  uint64_t pointers() const { return words_.GetValue(0) / sizeof(uint64_t); }
  uint64_t after(uint64_t record) const {
    return record + 1 + ::max(static_cast<uint32_t>(words_.GetValue(record)), 1U);
  }

  GlobalTensor<uint64_t> words_;
};

}  // namespace AscendC
