#pragma once

// The tensor API's tensors: a place in some memory, and a matrix or a batch of them that is laid out there.

#include "../kernel_operator.h"

OPVET_BEGIN_UNCHECKED
namespace opvet::sim {

// A matrix is made of lines, which are its rows or its columns. Fractals cut the lines into pieces.
template <bool AreLinesRows, bool HasFractals>
struct LayoutPattern {
  static constexpr bool kAreLinesRows = AreLinesRows;
  static constexpr bool kHasFractals = HasFractals;
};

// Every figure counts numbers.
struct Frame {
  int64_t batches;
  int64_t lines;
  int64_t length;
  int64_t piece;   // 0 without fractals.
  int64_t stride;  // From one line to the next or, in fractals, from one piece of a line to the next.
  int64_t batch_stride;

  static Frame of(int64_t batches, int64_t lines, int64_t length, int64_t piece) {
    Frame frame = Frame{batches, lines, length, piece, 0, 0}.padded();
    frame.stride = piece != 0 ? frame.lines * piece : length;
    frame.batch_stride = frame.lines * frame.length;
    return frame;
  }

  Frame padded() const {
    if (piece == 0) return *this;
    return {batches,     (lines + 15) / 16 * 16, (length + piece - 1) / piece * piece, piece, stride,
            batch_stride};
  }
  int64_t offset_of(int64_t batch, int64_t line, int64_t along) const {
    return batch * batch_stride +
           (piece != 0 ? along / piece * stride + line * piece + along % piece : line * stride + along);
  }
};

// A batch, a line, and a place along that.
template <typename Pattern, typename First, typename Second>
auto frame_place(const std::tuple<First, Second>& given, int64_t batch) {
  if constexpr (AscendC::Std::is_tuple_v<Second>) {
    return frame_place<Pattern>(std::get<1>(given), std::get<0>(given));
  } else {
    const int64_t row = std::get<0>(given);
    const int64_t column = std::get<1>(given);
    return std::tuple(batch, Pattern::kAreLinesRows ? row : column, Pattern::kAreLinesRows ? column : row);
  }
}

template <typename Pattern>
struct FrameLayout : Frame {};

template <typename T>
struct TypedPlace : Place {};

template <typename T, typename Pattern>
struct FramedTensor {
  using elementType = T;

  Place matrix(int64_t batch) const { return moved(frame.offset_of(batch, 0, 0)); }

  // As much of `shape` as lies inside.
  template <typename Coord, typename Shape>
  FramedTensor Slice(const Coord& coord, const Shape& shape) const {
    const auto [batch, line, along] = frame_place<Pattern>(coord, 0);
    const auto [batches, lines, length] = frame_place<Pattern>(shape, 1);
    const Frame part = {::min(batches, frame.batches - batch),
                        ::min(lines, frame.lines - line),
                        ::min(length, frame.length - along),
                        frame.piece,
                        frame.stride,
                        frame.batch_stride};
    return {moved(frame.offset_of(batch, line, along)), part.padded()};
  }

  Place moved(int64_t numbers) const {
    return advanced(place, numbers * static_cast<int64_t>(sizeof(T)) / kNumbersInElement<T>);
  }

  Place place;
  Frame frame;
};

// How many numbers a piece has, by a layout's trait: a type of element, or that count.
template <typename Trait>
inline constexpr int64_t kPieceOf = elements_in<Trait>(AscendC::ONE_BLK_SIZE);
template <typename Number, Number Count>
inline constexpr int64_t kPieceOf<std::integral_constant<Number, Count>> = Count;

}  // namespace opvet::sim

namespace AscendC::Te {

using AscendC::Coord, AscendC::MakeCoord, AscendC::MakeShape, AscendC::Shape;

struct NDLayoutPtn : opvet::sim::LayoutPattern<true, false> {};
struct NDExtLayoutPtn : opvet::sim::LayoutPattern<true, false> {};
struct DNLayoutPtn : opvet::sim::LayoutPattern<false, false> {};
struct DNExtLayoutPtn : opvet::sim::LayoutPattern<false, false> {};
struct NZLayoutPtn : opvet::sim::LayoutPattern<true, true> {};
struct ZNLayoutPtn : opvet::sim::LayoutPattern<false, true> {};

namespace Location {
struct GM {};
using UB = std::integral_constant<opvet::sim::Space, opvet::sim::Space::ub>;
using L1 = std::integral_constant<opvet::sim::Space, opvet::sim::Space::l1>;
using L0A = std::integral_constant<opvet::sim::Space, opvet::sim::Space::l0a>;
using L0B = std::integral_constant<opvet::sim::Space, opvet::sim::Space::l0b>;
using L0C = std::integral_constant<opvet::sim::Space, opvet::sim::Space::l0c>;
using BIAS = std::integral_constant<opvet::sim::Space, opvet::sim::Space::bias>;
using FIXBUF = std::integral_constant<opvet::sim::Space, opvet::sim::Space::fixpipe>;
}  // namespace Location

template <typename Pattern, typename Trait = uint16_t>
opvet::sim::FrameLayout<Pattern> MakeFrameLayout(int64_t batches, int64_t rows, int64_t columns) {
  return {opvet::sim::Frame::of(batches, Pattern::kAreLinesRows ? rows : columns,
                                Pattern::kAreLinesRows ? columns : rows,
                                Pattern::kHasFractals ? opvet::sim::kPieceOf<Trait> : 0)};
}
template <typename Pattern, typename Trait = uint16_t>
opvet::sim::FrameLayout<Pattern> MakeFrameLayout(int64_t rows, int64_t columns) {
  return MakeFrameLayout<Pattern, Trait>(1, rows, columns);
}
template <typename Pattern, size_t Piece, typename... Sizes>
opvet::sim::FrameLayout<Pattern> MakeFrameLayout(Sizes... sizes) {
  return MakeFrameLayout<Pattern, Std::Int<Piece>>(sizes...);
}

// A pointer tells its memory by where it points.
template <typename Where = void, typename T>
opvet::sim::TypedPlace<std::remove_cv_t<T>> MakeMemPtr(T* pointer) {
  return {opvet::sim::place_at(pointer)};
}
template <typename Where, typename T, typename Address,
          std::enable_if_t<!std::is_pointer_v<Address>, int> = 0>
opvet::sim::TypedPlace<T> MakeMemPtr(Address address) {
  if constexpr (std::is_same_v<Where, Location::GM>) {
    return MakeMemPtr(reinterpret_cast<T*>(address));
  } else {
    return {
        {false,
         {},
         {opvet::sim::kElement<T>, opvet::sim::kAnyBuffer, static_cast<int64_t>(address), 0, Where::value}}};
  }
}

template <typename T, typename Pattern>
opvet::sim::FramedTensor<T, Pattern> MakeTensor(const opvet::sim::TypedPlace<T>& place,
                                                const opvet::sim::FrameLayout<Pattern>& layout) {
  return {place, layout};
}

}  // namespace AscendC::Te
OPVET_END_UNCHECKED
