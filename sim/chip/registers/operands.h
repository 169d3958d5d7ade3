#pragma once

// What register calls share: an operand's lanes as a dense array, which lanes are on, and writing a result
// back.

#include <array>
#include <cstdint>

#include "chip/core.h"
#include "chip/lanes/numbers.h"
#include "opvet/chip_registers.h"

namespace opvet::sim {

inline constexpr std::int64_t kMostVectorBytes = 2 * kRegisterBytes;

// Widths are powers of two, and a division would be the slowest step of most calls.
constexpr std::int64_t over_width(std::int64_t bytes, std::int64_t width) {
  return bytes >> __builtin_ctzll(width);
}

inline std::int64_t size_of(const Vector& vector) { return std::int64_t{kRegisterBytes} * vector.parts; }
// The mask bits for each lane.
inline int stride_of(const Vector& vector) { return vector.element.bytes >> (vector.parts - 1); }
inline Bytes bytes_of(Register& one) { return {one.data, one.undefined}; }

// Copies `count` elements of `width` bytes. The steps are in elements.
void copy_elements(Bytes to, std::int64_t to_step, Bytes from, std::int64_t from_step, std::int64_t width,
                   std::int64_t count);
void make_zero(Bytes bytes, std::int64_t size);
// Repeats `width` bytes, undefined bits and all.
void repeat_element(Bytes to, Bytes element, std::int64_t width, std::int64_t size);

// Up to two registers' worth of values, on the stack.
class Dense : public Values {
 public:
  // With arbitrary contents.
  Dense(Element element, std::int64_t size)
      : Values(element, over_width(size, element.bytes), {data_, undefined_}) {}
  // It may be the register itself, so it is only to be read.
  explicit Dense(const Vector& vector);
  Dense(const Dense&) = delete;
  Dense& operator=(const Dense&) = delete;

 private:
  alignas(kBlock) std::uint8_t data_[kMostVectorBytes];
  alignas(kBlock) std::uint8_t undefined_[kMostVectorBytes];
};

// The bits of a word that lanes of `stride` bytes look at.
constexpr std::uint64_t lane_bits(int stride) {
  std::uint64_t bits = 1;
  for (; stride < 64; stride *= 2) bits |= bits << stride;
  return bits;
}
inline bool bit_at(const std::uint64_t* words, std::int64_t bit) {
  return ((words[bit / 64] >> (bit % 64)) & 1) != 0;
}
inline void set_bit(std::uint64_t* words, std::int64_t bit, bool on) {
  words[bit / 64] |= std::uint64_t{on} << (bit % 64);
}

// A mask as lanes of one width see it. A lane whose bit is undefined counts as on, and as unsure.
class LaneMask {
 public:
  // `shift` moves each lane's bit up within its stride.
  LaneMask(const Predicate* mask, int stride, int shift = 0);

  bool has(std::int64_t lane) const { return bit_at(on_.data(), lane * stride_); }
  bool is_unsure(std::int64_t lane) const { return bit_at(unsure_.data(), lane * stride_); }
  bool any_unsure() const { return (unsure_[0] | unsure_[1] | unsure_[2] | unsure_[3]) != 0; }
  bool has_all() const { return is_prefix_ && extent_ == kRegisterBytes; }
  std::int64_t lanes() const { return over_width(kRegisterBytes, stride_); }
  // The bytes of a register up to the end of the last lane that is on.
  int extent() const { return extent_; }

  // Calls visit(lanes) for each run of lanes that are on, or that are off.
  template <typename Visit>
  void each_run(bool on, Visit visit) const {
    if (is_prefix_) {
      const std::int64_t enabled = over_width(extent_, stride_);
      const Range run = on ? Range{0, enabled} : Range{enabled, lanes()};
      if (!run.empty()) visit(run);
      return;
    }
    for (std::int64_t lane = 0, end = lanes(); lane < end; ++lane) {
      const std::int64_t first = lane;
      while (lane < end && has(lane) == on) ++lane;
      if (lane != first) visit(Range{first, lane});
    }
  }

  // Gives the lanes that are off the values of `others`, or 0, and makes the unsure ones undefined.
  void apply(const Values& values, const Values* others = nullptr) const;

 private:
  std::array<std::uint64_t, 4> on_;
  std::array<std::uint64_t, 4> unsure_ = {};
  int stride_;
  int extent_ = 0;
  bool is_prefix_ = true;
};

void write_register(const Vector& to, Bytes result, const Origins& origins);
// The same under a mask, which changes `result`.
void write_register(const Vector& to, const Values& result, Origins& origins, const LaneMask& mask,
                    bool merges);

// The running core, at a call that does not end its vector function.
inline Core& enter_within(const char* name) {
  running_core->reporter.enter({name});
  return *running_core;
}

}  // namespace opvet::sim
