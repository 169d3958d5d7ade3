#include <algorithm>
#include <iterator>

#include "opvet/tensor.h"

namespace ge {
namespace {

int bits_of(DataType type) {
#define OPVET_BITS(name, code, bits) {DT_##name, bits},
  constexpr std::pair<DataType, int> kBits[] = {OPVET_DATA_TYPES(OPVET_BITS)};
  for (const auto& [known, bits] : kBits) {
    if (known == type) return bits;
  }
  return 0;
}

}  // namespace

int GetSizeByDataType(DataType type) {
  const int bits = bits_of(type);
  if (bits == 0) return -1;
  return bits < 8 ? kDataTypeSizeBitOffset + bits : bits / 8;
}

int64_t GetSizeInBytes(int64_t count, DataType type) {
  const int bits = bits_of(type);
  const auto bytes = (static_cast<__int128_t>(count) * bits + 7) / 8;
  return count < 0 || bits == 0 || bytes > INT64_MAX ? -1 : static_cast<int64_t>(bytes);
}

bool TypeUtils::GetDataTypeLength(DataType type, uint32_t& length) {
  if (bits_of(type) == 0) return false;
  length = GetSizeByDataType(type);
  return true;
}

std::string TypeUtils::DataTypeToSerialString(DataType type) {
#define OPVET_TYPE_NAME(name, code, bits) \
  if (type == DT_##name) return "DT_" #name;
  OPVET_DATA_TYPES(OPVET_TYPE_NAME)
  return "UNDEFINED";
}

const char* GetFormatName(Format format) {
#define OPVET_FORMAT_NAME(name) #name,
  constexpr const char* kNames[] = {OPVET_FORMATS(OPVET_FORMAT_NAME)};
  return static_cast<size_t>(format) < std::size(kNames) ? kNames[format] : "RESERVED";
}

std::string TypeUtils::FormatToSerialString(Format format) { return GetFormatName(format); }

DataType TypeUtils::SerialStringToDataType(const std::string& name) {
  for (int code = 0; code < DT_MAX; ++code) {
    if (DataTypeToSerialString(static_cast<DataType>(code)) == name) return static_cast<DataType>(code);
  }
  return DT_UNDEFINED;
}

Format TypeUtils::SerialStringToFormat(const std::string& name) {
  for (int code = 0; code < FORMAT_END; ++code) {
    if (GetFormatName(static_cast<Format>(code)) == name) return static_cast<Format>(code);
  }
  return FORMAT_RESERVED;
}

AscendString TypeUtils::DataTypeToAscendString(DataType type) { return DataTypeToSerialString(type).c_str(); }
AscendString TypeUtils::FormatToAscendString(Format format) { return FormatToSerialString(format).c_str(); }

Shape::Shape(const std::vector<int64_t>& dims) : dims_(dims) {}
size_t Shape::GetDimNum() const { return dims_.size(); }
int64_t Shape::GetDim(size_t index) const { return index < dims_.size() ? dims_[index] : 0; }
std::vector<int64_t> Shape::GetDims() const { return dims_; }

graphStatus Shape::SetDim(size_t index, int64_t value) {
  if (index >= dims_.size()) return GRAPH_FAILED;
  dims_[index] = value;
  return GRAPH_SUCCESS;
}

int64_t Shape::GetShapeSize() const {
  int64_t size = dims_.empty() ? 0 : 1;
  for (const int64_t dim : dims_) {
    if (dim < 0) return UNKNOWN_DIM;
    if (__builtin_mul_overflow(size, dim, &size)) return 0;
  }
  return size;
}

}  // namespace ge

namespace gert {

Shape::Shape(const std::initializer_list<int64_t>& dims) {
  if (dims.size() > kMaxDimNum) return;
  for (const int64_t dim : dims) AppendDim(dim);
}

void Shape::SetDim(size_t index, int64_t value) {
  if (index >= kMaxDimNum) return;
  dims_[index] = value;
  rank_ = std::max(rank_, index);
}

Shape& Shape::AppendDim(int64_t value) {
  if (rank_ < kMaxDimNum) dims_[rank_++] = value;
  return *this;
}

int64_t Shape::GetShapeSize() const {
  int64_t size = 1;
  for (size_t index = 0; index < std::min(rank_, kMaxDimNum); ++index) {
    if (__builtin_mul_overflow(size, dims_[index], &size)) return kInvalidDimValue;
  }
  return size;
}

bool Shape::operator==(const Shape& other) const {
  return rank_ == other.rank_ && std::equal(dims_, dims_ + std::min(rank_, kMaxDimNum), other.dims_);
}

}  // namespace gert
