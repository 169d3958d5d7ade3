#pragma once

#include "language.h"
#include "library_configs.h"
#include "positions.h"

namespace opvet::sim {

template <typename T>
constexpr Type type_code() {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<Type>(2 * __builtin_ctz(sizeof(T)) + std::is_unsigned_v<T>);
  }
  return std::is_same_v<T, Half>       ? Type::float16
         : std::is_same_v<T, Bfloat16> ? Type::bfloat16
         : std::is_same_v<T, float>    ? Type::float32
         : std::is_same_v<T, double>   ? Type::float64
                                       : kNarrowType<T>;
}

template <typename T>
inline constexpr Element kElement = {type_code<std::remove_cv_t<T>>(), sizeof(T)};

// A scalar parameter that takes its type from the tensors, so that any number converts to it.
template <typename T>
using ScalarOf = std::enable_if_t<true, T>;

template <typename T>
std::uint64_t bits_of(T value) {
  union {
    std::uint64_t bits;
    T value;
  } both = {0};
  both.value = value;
  return both.bits;
}

inline Local advanced(Local view, std::uint64_t bytes) {
  view.address = static_cast<std::int64_t>(view.address + bytes);
  view.bytes = static_cast<std::int64_t>(view.bytes - bytes);
  return view;
}

}  // namespace opvet::sim

// These functions touch only their own stack, so checking their accesses would only slow them.
#define OPVET_BEGIN_UNCHECKED \
  _Pragma("clang attribute push(__attribute__((no_sanitize(\"kernel-address\"))), apply_to = function)")
#define OPVET_END_UNCHECKED _Pragma("clang attribute pop")
// For calls that read a struct of parameters. In a direct launch, one of its fields may be unset.
#ifdef OPVET_DIRECT
#define OPVET_BEGIN_CALLS_WITH_FIELDS
#define OPVET_END_CALLS_WITH_FIELDS
#else
#define OPVET_BEGIN_CALLS_WITH_FIELDS OPVET_BEGIN_UNCHECKED
#define OPVET_END_CALLS_WITH_FIELDS OPVET_END_UNCHECKED
#endif

OPVET_BEGIN_UNCHECKED
namespace AscendC {

enum class TPosition : uint8_t { OPVET_POSITIONS };
using QuePosition = TPosition;
enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

}  // namespace AscendC

namespace opvet::sim {

constexpr Space space_of(AscendC::TPosition position) {
  using AscendC::TPosition;
  switch (position) {
    case TPosition::A1:
    case TPosition::B1:
    case TPosition::C1:
    case TPosition::SPM:
    case TPosition::TSCM: return Space::l1;
    case TPosition::A2: return Space::l0a;
    case TPosition::B2: return Space::l0b;
    case TPosition::C2: return Space::bias;
    case TPosition::CO1: return Space::l0c;
    case TPosition::C2PIPE2GM: return Space::fixpipe;
    default: return Space::ub;
  }
}

// For `tensor.address_.logicPos = position`. It takes no room, and so lies where the tensor's view does.
struct PlaceSetter {
  struct Position {
    void operator=(uint8_t position) {  // NOLINT(misc-unconventional-assign-operator)
      Local& view = *reinterpret_cast<Local*>(this);
      const Space space = space_of(static_cast<AscendC::TPosition>(position));
      if (space != view.space && view.buffer != kNoBuffer) view.buffer = kAnyBuffer;
      view.position = position;
      view.space = space;
    }
  };
  [[no_unique_address]] Position logicPos;
};

inline Local at_position(Local view, AscendC::TPosition position) {
  view.position = static_cast<std::uint8_t>(position);
  return view;
}

// It may reach all of its memory.
inline Local bare_view(AscendC::TPosition position, std::int64_t address, std::uint64_t bytes) {
  return at_position({{}, kAnyBuffer, address, static_cast<std::int64_t>(bytes), space_of(position)},
                     position);
}

template <typename T>
constexpr std::uint64_t bytes_of(std::uint64_t elements) {
  return elements * sizeof(T) / kNumbersInElement<std::remove_cv_t<T>>;
}
template <typename T>
constexpr std::uint64_t elements_in(std::uint64_t bytes) {
  return bytes * kNumbersInElement<std::remove_cv_t<T>> / sizeof(T);
}

}  // namespace opvet::sim

namespace AscendC {

enum class CacheMode : uint8_t {
  CACHE_MODE_DISABLE,
  CACHE_MODE_NORMAL,
  CACHE_MODE_LAST,
  CACHE_MODE_PERSISTENT = 4
};
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };
template <typename T>
using PrimT = T;
using TTagType = int32_t;

struct ShapeInfo {
  ShapeInfo() = default;
  ShapeInfo(uint8_t rank, const uint32_t dims[], uint8_t original_rank, const uint32_t original_dims[],
            DataFormat format)
      : shapeDim(rank), originalShapeDim(original_rank), dataFormat(format) {
    for (int axis = 0; axis < rank; ++axis) shape[axis] = dims[axis];
    for (int axis = 0; axis < original_rank; ++axis) originalShape[axis] = original_dims[axis];
  }
  ShapeInfo(uint8_t rank, const uint32_t dims[], DataFormat format = DataFormat::ND)
      : ShapeInfo(rank, dims, rank, dims, format) {}

  uint8_t shapeDim = 0;
  uint8_t originalShapeDim = 0;
  uint32_t shape[K_MAX_DIM];
  uint32_t originalShape[K_MAX_DIM];
  DataFormat dataFormat = DataFormat::ND;
};

inline int GetShapeSize(const ShapeInfo& info) {
  int size = 1;
  for (int axis = 0; axis < info.shapeDim; ++axis) size *= static_cast<int>(info.shape[axis]);
  return size;
}

struct TBuffAddr {
  uint32_t dataLen = 0;
  uint32_t bufferAddr = 0;
  uint8_t* bufferHandle = nullptr;
  uint8_t logicPos = static_cast<uint8_t>(TPosition::VECCALC);
};

template <typename T>
class LocalTensor {
 public:
  using PrimType = T;

  LocalTensor() = default;
  explicit LocalTensor(const opvet::sim::Local& of)
      : view{opvet::sim::kElement<T>, of.buffer, of.address, of.bytes, of.space, of.position} {}
  LocalTensor(TPosition position, uint32_t address, uint32_t elements)
      : LocalTensor(opvet::sim::with_stated_bounds(
            opvet::sim::bare_view(position, address, opvet::sim::bytes_of<T>(elements)))) {}

  // For `a = b + c`.
  template <typename Expression, typename = decltype(&Expression::assign_to)>
  void operator=(const Expression& expression) const {  // NOLINT(misc-unconventional-assign-operator)
    expression.assign_to(view);
  }

  LocalTensor operator[](uint32_t offset) const {
    return LocalTensor(opvet::sim::advanced(view, opvet::sim::bytes_of<T>(offset)));
  }
  template <typename U>
  LocalTensor<U> ReinterpretCast() const {
    return LocalTensor<U>(view);
  }
  template <typename U>
  void SetAddrWithOffset(LocalTensor<U>& source, uint32_t offset) {
    view = source[offset].template ReinterpretCast<T>().view;
  }
  void SetAddr(const TBuffAddr& place) {
    view = LocalTensor(
               opvet::sim::bare_view(static_cast<TPosition>(place.logicPos), place.bufferAddr, place.dataLen))
               .view;
  }
  // For `SetAddr(other.address_)`.
  void SetAddr(const opvet::sim::PlaceSetter& other) {
    view = LocalTensor(*reinterpret_cast<const opvet::sim::Local*>(&other)).view;
  }

  T GetValue(uint32_t index) const {
    T value;
    opvet::sim::get_value({"GetValue"}, view, index, &value);
    return value;
  }
  template <typename U>
  void SetValue(uint32_t index, U value) const {
    const T converted = static_cast<T>(value);
    opvet::sim::set_value({"SetValue"}, view, index, &converted);
  }
  T& operator()(uint32_t index) const {
    return *static_cast<T*>(opvet::sim::element_reference({"operator()"}, view, index));
  }

  uint32_t GetSize() const { return static_cast<uint32_t>(opvet::sim::elements_in<T>(view.bytes)); }
  uint32_t GetLength() const { return static_cast<uint32_t>(view.bytes); }
  void SetSize(uint32_t elements) { SetBufferLen(opvet::sim::bytes_of<T>(elements)); }
  // Its page says elements, but the device takes it as what GetLength gives.
  void SetBufferLen(uint32_t length) { view = opvet::sim::resized(view, length); }
  int32_t GetPosition() const { return view.position; }
  uint64_t GetPhyAddr() const {
    return reinterpret_cast<uint64_t>(opvet::sim::local_pointer({"GetPhyAddr"}, view));
  }
  uint64_t GetPhyAddr(uint32_t offset) const { return GetPhyAddr() + opvet::sim::bytes_of<T>(offset); }

  void SetUserTag(TTagType tag) { opvet::sim::set_user_tag({"SetUserTag"}, view, tag); }
  TTagType GetUserTag() const { return opvet::sim::user_tag({"GetUserTag"}, view); }
  void SetShapeInfo(const ShapeInfo& info) { shape_ = info; }
  ShapeInfo GetShapeInfo() const { return shape_; }

  // These two have no documents, but libraries lay a tensor over a whole memory with them.
  void InitBuffer(uint32_t address, uint32_t elements) {
    view = LocalTensor(opvet::sim::bare_view(static_cast<TPosition>(view.position), address,
                                             opvet::sim::bytes_of<T>(elements)))
               .view;
  }
  [[no_unique_address]] opvet::sim::PlaceSetter address_;

  opvet::sim::Local view = {opvet::sim::kElement<T>};

 private:
  ShapeInfo shape_;
};

template <typename T>
class GlobalTensor {
 public:
  using PrimType = T;

  // Bounds are those of the real allocation, since the size is optional and the device ignores it.
  void SetGlobalBuffer(T* data, uint64_t elements = 0) {
    view.buffer = opvet::sim::global_buffer_at(data);
    view.address = reinterpret_cast<uint64_t>(data);
    elements_ = elements;
  }

  GlobalTensor operator[](uint64_t offset) const {
    GlobalTensor rest = *this;
    rest.view.address += opvet::sim::bytes_of<T>(offset);
    rest.elements_ = offset < elements_ ? elements_ - offset : 0;
    return rest;
  }
  template <typename U>
  GlobalTensor<U> ReinterpretCast() const {
    GlobalTensor<U> other;
    other.SetGlobalBuffer(reinterpret_cast<U*>(view.address),
                          opvet::sim::elements_in<U>(opvet::sim::bytes_of<T>(elements_)));
    other.view.buffer = view.buffer;
    return other;
  }

  T GetValue(uint64_t index) const {
    std::remove_cv_t<T> value;
    opvet::sim::get_value({"GetValue"}, view, static_cast<int64_t>(index), &value);
    return value;
  }
  void SetValue(uint64_t index, std::remove_cv_t<T> value) const {
    opvet::sim::set_value({"SetValue"}, view, static_cast<int64_t>(index), &value);
  }
  T& operator()(uint64_t index) const {
    return *static_cast<T*>(opvet::sim::element_reference({"operator()"}, view, static_cast<int64_t>(index)));
  }

  uint64_t GetSize() const { return elements_; }
  T* GetPhyAddr(uint64_t offset = 0) const {
    return reinterpret_cast<T*>(view.address + opvet::sim::bytes_of<T>(offset));
  }
  template <CacheRwMode Mode = CacheRwMode::RW>
  void SetL2CacheHint(CacheMode /*mode*/) {}
  void SetShapeInfo(const ShapeInfo& info) { shape_ = info; }
  ShapeInfo GetShapeInfo() const { return shape_; }

  opvet::sim::Global view = {opvet::sim::kElement<T>};

 private:
  uint64_t elements_ = 0;
  ShapeInfo shape_;
};

template <Hardware Memory = Hardware::UB>
class LocalMemAllocator {
 public:
  uint32_t GetCurAddr() const { return next_; }

  template <TPosition Position, typename T>
  LocalTensor<T> Alloc(uint32_t elements) {
    const auto bytes = static_cast<int64_t>(opvet::sim::bytes_of<T>(elements));
    opvet::sim::Local view =
        opvet::sim::place_tensor({"Alloc"}, opvet::sim::space_of(Position), next_, bytes);
    view.bytes = bytes;
    next_ += bytes;
    return LocalTensor<T>(opvet::sim::at_position(view, Position));
  }
  template <typename T>
  LocalTensor<T> Alloc(uint32_t elements) {
    constexpr TPosition kPositions[] = {TPosition::GM, TPosition::VECCALC,  TPosition::A1,
                                        TPosition::A2, TPosition::B2,       TPosition::CO1,
                                        TPosition::C2, TPosition::C2PIPE2GM};
    return Alloc<kPositions[static_cast<int>(Memory)], T>(elements);
  }
  template <TPosition Position, typename T, uint32_t Elements>
  LocalTensor<T> Alloc() {
    return Alloc<Position, T>(Elements);
  }
  template <typename T, uint32_t Elements>
  LocalTensor<T> Alloc() {
    return Alloc<T>(Elements);
  }

 private:
  uint32_t next_ = 0;
};

template <typename T, TPosition Position>
bool PopStackBuffer(LocalTensor<T>& tensor) {
  tensor =
      LocalTensor<T>(opvet::sim::at_position(opvet::sim::unallocated_buffer({"PopStackBuffer"}), Position));
  return true;
}

}  // namespace AscendC
OPVET_END_UNCHECKED
