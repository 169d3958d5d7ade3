#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "tensor/convert.h"
#include "tensor/tensor.h"

namespace opvet {

// Reads single elements of a real tensor as doubles, in row-major order. The tensor must outlive it.
class RealView {
 public:
  RealView() = default;
  explicit RealView(const Tensor& tensor)
      : tensor_(&tensor), size_(tensor.elements()), dense_(tensor.contiguous()) {}
  // A Python number, as a tensor of rank 0.
  explicit RealView(double number) : number_(number), size_(1) {}

  explicit operator bool() const { return size_ > 0; }
  bool is_number() const { return tensor_ == nullptr; }
  bool is_boolean() const { return !is_number() && tensor_->dtype == DType::boolean; }
  std::int64_t size() const { return size_; }
  const Shape& shape() const { return is_number() ? no_axes_ : tensor_->shape; }
  std::int64_t rank() const { return std::ssize(shape()); }
  // Counts from the end when negative.
  std::int64_t dim(std::int64_t axis) const { return shape()[axis < 0 ? axis + rank() : axis]; }

  double operator[](std::int64_t flat) const {
    if (is_number()) return number_;
    if (!dense_) return static_cast<double>(load_element(tensor_->dtype, tensor_->at(flat)));
    switch (tensor_->dtype) {
      case DType::float32: return tensor_->as<float>()[flat];
      case DType::float64: return tensor_->as<double>()[flat];
      case DType::bfloat16:
        return std::bit_cast<float>(std::uint32_t{tensor_->as<std::uint16_t>()[flat]} << 16);
      case DType::float16: return from_float16(tensor_->as<std::uint16_t>()[flat]);
      default:
        return static_cast<double>(
            load_element(tensor_->dtype, tensor_->data + flat * size_of(tensor_->dtype)));
    }
  }

 private:
  static double from_float16(std::uint64_t bits) {
    const std::uint64_t rest = bits & 0x7FFF;
    const double size = rest > 0x7C00    ? NAN
                        : rest == 0x7C00 ? INFINITY
                        : rest < 0x400
                            ? static_cast<double>(rest) * 0x1p-24
                            : std::bit_cast<double>((rest << 42) + (std::uint64_t{1023 - 15} << 52));
    return bits == rest ? size : -size;
  }

  const Tensor* tensor_ = nullptr;
  double number_ = 0;
  std::int64_t size_ = 0;
  bool dense_ = true;
  Shape no_axes_;
};

// Equal, or both NaN.
inline bool same_value(double left, double right) {
  return left == right || (std::isnan(left) && std::isnan(right));
}

inline constexpr std::int64_t kSampleRun = 8;

// About `count` positions in short runs spread over [0, size), the first and the last included, in order.
std::vector<std::int64_t> sample_positions(std::int64_t size, std::int64_t count);

}  // namespace opvet
