#pragma once

// Statuses, element types and formats.

#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "opvet/codes.h"

#define OPVET_C_DATA_TYPE(name, code, bits) C_DT_##name = (code),
#define OPVET_C_FORMAT(name) C_FORMAT_##name,
enum C_DataType { OPVET_DATA_TYPES(OPVET_C_DATA_TYPE) C_DT_MAX };
enum C_Format { OPVET_FORMATS(OPVET_C_FORMAT) C_FORMAT_END };

namespace ge {

using graphStatus = uint32_t;
using Status = uint32_t;
using char_t = char;
using float32_t = float;
using float64_t = double;

constexpr graphStatus GRAPH_SUCCESS = 0;
constexpr graphStatus GRAPH_FAILED = 0xFFFFFFFF;
constexpr graphStatus GRAPH_PARAM_INVALID = 50331649;
constexpr graphStatus GRAPH_NOT_CHANGED = 1343242304;
constexpr graphStatus GRAPH_PARAM_OUT_OF_RANGE = 50331644;
constexpr graphStatus GRAPH_NULL_PTR = 50331538;
constexpr graphStatus GRAPH_MEMCPY_FAILED = 50331537;
constexpr graphStatus GRAPH_MEMSET_FAILED = 50331536;
constexpr graphStatus GRAPH_ADD_OVERFLOW = 50331428;
constexpr graphStatus GRAPH_MUL_OVERFLOW = 50331427;
constexpr Status PARAM_INVALID = 145000;
constexpr Status SUCCESS = GRAPH_SUCCESS;
constexpr Status FAILED = GRAPH_FAILED;

constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
inline const std::vector<int64_t> UNKNOWN_SHAPE = {UNKNOWN_DIM};
inline const std::vector<int64_t> UNKNOWN_RANK = {UNKNOWN_DIM_NUM};
constexpr int64_t SHAPE_RANGE_LOWER_LIMIT = 0;
constexpr int32_t kDataTypeSizeBitOffset = 1000;
constexpr uint32_t kBitNumOfOneByte = 8;

#define OPVET_DATA_TYPE(name, code, bits) DT_##name = (code),
#define OPVET_FORMAT(name) FORMAT_##name,
enum DataType { OPVET_DATA_TYPES(OPVET_DATA_TYPE) DT_MAX };
enum Format { OPVET_FORMATS(OPVET_FORMAT) FORMAT_END, FORMAT_MAX = 0xff };

// Bytes; kDataTypeSizeBitOffset plus the bits for a type narrower than a byte; -1 for one with no size.
int GetSizeByDataType(DataType type);
// -1 for a negative count, an overflow or a type with no size.
int64_t GetSizeInBytes(int64_t count, DataType type);
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) > 0; }
const char* GetFormatName(Format format);

template <class Left, class Right, class Result>
bool MulOverflow(Left left, Right right, Result& result) {
  return __builtin_mul_overflow(left, right, &result);
}
template <class Left, class Right, class Result>
bool AddOverflow(Left left, Right right, Result& result) {
  return __builtin_add_overflow(left, right, &result);
}

class AscendString {
 public:
  AscendString() = default;
  AscendString(const char* text) : text_(text) {}
  const char* GetString() const { return text_.c_str(); }
  size_t GetLength() const { return text_.size(); }
  bool operator==(const AscendString& other) const { return text_ == other.text_; }
  bool operator!=(const AscendString& other) const { return text_ != other.text_; }
  bool operator<(const AscendString& other) const { return text_ < other.text_; }

 private:
  std::string text_;
};

class TypeUtils {
 public:
  static bool GetDataTypeLength(DataType type, uint32_t& length);
  static std::string DataTypeToSerialString(DataType type);
  static std::string FormatToSerialString(Format format);
  static DataType SerialStringToDataType(const std::string& name);
  static Format SerialStringToFormat(const std::string& name);
  static AscendString DataTypeToAscendString(DataType type);
  static AscendString FormatToAscendString(Format format);
};

class Shape {
 public:
  Shape() = default;
  explicit Shape(const std::vector<int64_t>& dims);
  size_t GetDimNum() const;
  int64_t GetDim(size_t index) const;
  graphStatus SetDim(size_t index, int64_t value);
  std::vector<int64_t> GetDims() const;
  int64_t GetShapeSize() const;

 private:
  std::vector<int64_t> dims_;
};

}  // namespace ge
