#pragma once

// Shapes, tensors and attributes as inference and tiling see them. The accessors are inline so that they are
// compiled with the operator, under the sanitizers.

#include <initializer_list>
#include <limits>

#include "opvet/types.h"

namespace gert {

class Shape {
 public:
  static constexpr size_t kMaxDimNum = 25;
  static constexpr int64_t kInvalidDimValue = std::numeric_limits<int64_t>::min();

  Shape() = default;
  Shape(const std::initializer_list<int64_t>& dims);

  size_t GetDimNum() const { return rank_; }
  void SetDimNum(size_t rank) { rank_ = rank; }
  int64_t GetDim(size_t index) const { return index < kMaxDimNum ? dims_[index] : kInvalidDimValue; }
  // As the vendor's, it raises the rank to `index`, which is one too few to cover it.
  void SetDim(size_t index, int64_t value);
  Shape& AppendDim(int64_t value);
  bool IsScalar() const { return rank_ == 0; }
  void SetScalar() { rank_ = 0; }
  // kInvalidDimValue when the product overflows.
  int64_t GetShapeSize() const;
  const int64_t& operator[](size_t index) const { return dims_[index]; }
  int64_t& operator[](size_t index) { return dims_[index]; }
  bool operator==(const Shape& other) const;
  bool operator!=(const Shape& other) const { return !(*this == other); }

 private:
  size_t rank_ = 0;
  int64_t dims_[kMaxDimNum] = {};
};

class Stride {
 public:
  static constexpr size_t kMaxDimNum = Shape::kMaxDimNum;
  static constexpr int64_t kInvalidStrideValue = Shape::kInvalidDimValue;

  Stride() = default;
  Stride(const std::initializer_list<int64_t>& strides) : strides_(strides) {}

  size_t GetDimNum() const { return strides_.GetDimNum(); }
  void SetDimNum(size_t rank) { strides_.SetDimNum(rank); }
  int64_t GetStride(size_t index) const { return strides_.GetDim(index); }
  void SetStride(size_t index, int64_t value) { strides_.SetDim(index, value); }
  Stride& AppendStride(int64_t value) {
    strides_.AppendDim(value);
    return *this;
  }
  const int64_t& operator[](size_t index) const { return strides_[index]; }
  int64_t& operator[](size_t index) { return strides_[index]; }
  bool operator==(const Stride& other) const { return strides_ == other.strides_; }
  bool operator!=(const Stride& other) const { return !(*this == other); }

 private:
  Shape strides_;
};

class StorageShape {
 public:
  StorageShape() = default;
  StorageShape(const std::initializer_list<int64_t>& origin, const std::initializer_list<int64_t>& storage)
      : origin_(origin), storage_(storage) {}

  const Shape& GetShape() const { return origin_; }
  const Shape& GetOriginShape() const { return origin_; }
  const Shape& GetStorageShape() const { return storage_; }
  Shape& MutableShape() { return origin_; }
  Shape& MutableOriginShape() { return origin_; }
  Shape& MutableStorageShape() { return storage_; }
  bool operator==(const StorageShape& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageShape& other) const { return !(*this == other); }

 private:
  Shape origin_;
  Shape storage_;
};

// How a shape is padded to its format. No case has any.
struct ExpandDimsType {};

class StorageFormat {
 public:
  StorageFormat() = default;
  StorageFormat(ge::Format origin, ge::Format storage, ExpandDimsType /*padding*/ = {})
      : origin_(origin), storage_(storage) {}
  ge::Format GetOriginFormat() const { return origin_; }
  ge::Format GetStorageFormat() const { return storage_; }
  void SetOriginFormat(ge::Format format) { origin_ = format; }
  void SetStorageFormat(ge::Format format) { storage_ = format; }
  bool operator==(const StorageFormat& other) const {
    return origin_ == other.origin_ && storage_ == other.storage_;
  }
  bool operator!=(const StorageFormat& other) const { return !(*this == other); }

 private:
  ge::Format origin_ = ge::FORMAT_ND;
  ge::Format storage_ = ge::FORMAT_ND;
};

class CompileTimeTensorDesc {
 public:
  CompileTimeTensorDesc() = default;
  CompileTimeTensorDesc(ge::DataType type, const StorageFormat& format) : type_(type), format_(format) {}
  ge::DataType GetDataType() const { return type_; }
  void SetDataType(ge::DataType type) { type_ = type; }
  const StorageFormat& GetFormat() const { return format_; }
  ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
  ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
  void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
  void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }
  bool IsExist() const { return true; }

 private:
  ge::DataType type_ = ge::DT_UNDEFINED;
  StorageFormat format_;
};

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing };
enum class TilingPlacement { TILING_ON_HOST, TILING_ON_AICPU };

struct TensorPlacementUtils {
  static bool IsOnDevice(TensorPlacement place) { return place == kOnDeviceHbm; }
  static bool IsOnHost(TensorPlacement place) { return !IsOnDevice(place); }
};

// It has data only where the operator declares that it depends on the input's values.
class Tensor : public CompileTimeTensorDesc {
 public:
  Tensor() = default;
  Tensor(const CompileTimeTensorDesc& description, const StorageShape& shape, void* data)
      : CompileTimeTensorDesc(description), shape_(shape), data_(data) {}
  Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement /*place*/, ge::DataType type,
         void* data)
      : Tensor({type, format}, shape, data) {}

  const StorageShape& GetShape() const { return shape_; }
  StorageShape& GetShape() { return shape_; }
  const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
  const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
  Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }
  Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
  int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
  size_t GetSize() const { return ge::GetSizeInBytes(GetShapeSize(), GetDataType()); }
  TensorPlacement GetPlacement() const { return data_ == nullptr ? kOnDeviceHbm : kOnHost; }
  const void* GetAddr() const { return data_; }
  template <class T>
  const T* GetData() const {
    return static_cast<const T*>(data_);
  }
  template <class T>
  T* GetData() {
    return static_cast<T*>(data_);
  }

 private:
  StorageShape shape_;
  void* data_ = nullptr;
};

template <class T>
class Range {
 public:
  Range() = default;
  Range(T* min, T* max) : min_(min), max_(max) {}
  explicit Range(T* only) : min_(only), max_(only) {}
  bool operator==(const Range& other) const { return *min_ == *other.min_ && *max_ == *other.max_; }
  const T* GetMin() const { return min_; }
  const T* GetMax() const { return max_; }
  T* GetMin() { return min_; }
  T* GetMax() { return max_; }
  void SetMin(T* min) { min_ = min; }
  void SetMax(T* max) { max_ = max; }

 private:
  T* min_ = nullptr;
  T* max_ = nullptr;
};

using TensorRange = Range<Tensor>;

class ContinuousVector {
 public:
  ContinuousVector(const void* data, size_t size) : data_(data), size_(size) {}
  size_t GetSize() const { return size_; }
  size_t GetCapacity() const { return size_; }
  const void* GetData() const { return data_; }

 private:
  const void* data_;
  size_t size_;
};

template <class T>
class TypedContinuousVector : public ContinuousVector {
 public:
  const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

class ContinuousVectorVector {
 public:
  ContinuousVectorVector(const ContinuousVector* rows, size_t size) : rows_(rows), size_(size) {}
  size_t GetSize() const { return size_; }
  const ContinuousVector* Get(size_t index) const { return index < size_ ? rows_ + index : nullptr; }

 private:
  const ContinuousVector* rows_;
  size_t size_;
};

// Attributes by their place in the definition. Every getter gives null for one that is not there.
class RuntimeAttrs {
 public:
  RuntimeAttrs() = default;
  RuntimeAttrs(const void* const* values, size_t count) : values_(values), count_(count) {}

  size_t GetAttrNum() const { return count_; }
  template <class T>
  const T* GetAttrPointer(size_t index) const {
    return index < count_ ? static_cast<const T*>(values_[index]) : nullptr;
  }
  const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
  const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
  const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
  const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
  const TypedContinuousVector<int64_t>* GetListInt(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<int64_t>>(index);
  }
  const TypedContinuousVector<float>* GetListFloat(size_t index) const {
    return GetAttrPointer<TypedContinuousVector<float>>(index);
  }
  const ContinuousVectorVector* GetListListInt(size_t index) const {
    return GetAttrPointer<ContinuousVectorVector>(index);
  }
  const ContinuousVectorVector* GetListListFloat(size_t index) const { return GetListListInt(index); }

 private:
  const void* const* values_ = nullptr;
  size_t count_ = 0;
};

}  // namespace gert
