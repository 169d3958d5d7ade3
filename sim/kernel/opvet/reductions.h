#pragma once

#include "lanes.h"
#include "scalar_math.h"

namespace AscendC {

enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };

}  // namespace AscendC

namespace opvet::sim {

inline Reduction of_everything(Combine how, const Local& scratch, bool with_index) {
  return {how, Reduction::Scope::all, with_index ? Reduction::Result::value_index : Reduction::Result::value,
          1, &scratch};
}

constexpr Combine combination_of(AscendC::ReduceType type) {
  using AscendC::ReduceType;
  return type == ReduceType::SUM   ? Combine::sum
         : type == ReduceType::MAX ? Combine::maximum
                                   : Combine::minimum;
}

}  // namespace opvet::sim

#define OPVET_REDUCE_ALL(Name, how)                                                                         \
  template <typename T, bool SetsMask = true>                                                               \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<T>& scratch,            \
            int32_t count, bool with_index = false) {                                                       \
    opvet::sim::reduce({#Name}, of_everything(opvet::sim::Combine::how, scratch.view, with_index),          \
                       opvet::sim::counted(count, SetsMask || __NPU_ARCH__ == 3510), to.view, {from.view}); \
  }                                                                                                         \
  template <typename T>                                                                                     \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<T>& scratch,            \
            OPVET_REPEATS, int32_t repeat_stride, bool with_index = false) {                                \
    opvet::sim::reduce({#Name}, of_everything(opvet::sim::Combine::how, scratch.view, with_index),          \
                       mask.repeated(repeats, true), to.view, {from.view, 1, repeat_stride});               \
  }

#define OPVET_REDUCE_PARTS(Name, how, scope, result)                                  \
  opvet::sim::reduce({#Name},                                                         \
                     {how, opvet::sim::Reduction::Scope::scope,                       \
                      static_cast<opvet::sim::Reduction::Result>(result), to_stride}, \
                     mask.repeated(repeats, SetsMask), to.view, {from.view, block_stride, repeat_stride})

#define OPVET_REDUCE_REPEATS(Name, how, default_order)                                                     \
  template <typename T, bool SetsMask = true>                                                              \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, OPVET_REPEATS, int32_t to_stride,        \
            int32_t block_stride, int32_t repeat_stride, ReduceOrder order = ReduceOrder::default_order) { \
    OPVET_REDUCE_PARTS(Name, opvet::sim::Combine::how, repeat, order);                                     \
  }

// These take the repeats before the mask.
#define OPVET_REDUCE_WITHIN_REPEATS(Name, how, scope)                                                     \
  template <typename T, bool SetsMask = true>                                                             \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, int64_t repeats, opvet::sim::Mask mask, \
            int32_t to_stride, int32_t block_stride, int32_t repeat_stride) {                             \
    OPVET_REDUCE_PARTS(Name, opvet::sim::Combine::how, scope, ReduceOrder::ORDER_ONLY_VALUE);             \
  }

namespace AscendC {

OPVET_REDUCE_ALL(ReduceSum, sum)
OPVET_REDUCE_ALL(ReduceMax, maximum)
OPVET_REDUCE_ALL(ReduceMin, minimum)
OPVET_REDUCE_REPEATS(WholeReduceSum, sum, ORDER_ONLY_VALUE)
OPVET_REDUCE_REPEATS(WholeReduceMax, maximum, ORDER_VALUE_INDEX)
OPVET_REDUCE_REPEATS(WholeReduceMin, minimum, ORDER_VALUE_INDEX)
OPVET_REDUCE_WITHIN_REPEATS(BlockReduceSum, sum, block)
OPVET_REDUCE_WITHIN_REPEATS(BlockReduceMax, maximum, block)
OPVET_REDUCE_WITHIN_REPEATS(BlockReduceMin, minimum, block)
OPVET_REDUCE_WITHIN_REPEATS(PairReduceSum, sum, pair)

template <typename T, bool SetsMask = true>
void RepeatReduceSum(const LocalTensor<T>& to, const LocalTensor<T>& from, int64_t repeats,
                     opvet::sim::Mask mask, int32_t /*unused*/, int32_t block_stride, int32_t to_stride,
                     int32_t repeat_stride) {
  OPVET_REDUCE_PARTS(RepeatReduceSum, opvet::sim::Combine::sum, repeat, ReduceOrder::ORDER_ONLY_VALUE);
}

template <ReduceType How, typename T, typename U, bool SetsMask = true>
void ReduceRepeat(const LocalTensor<T>& to, const LocalTensor<U>& from, OPVET_REPEATS, int32_t to_stride,
                  int32_t block_stride, int32_t repeat_stride,
                  ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX) {
  OPVET_REDUCE_PARTS(ReduceRepeat, opvet::sim::combination_of(How), repeat,
                     How == ReduceType::SUM ? ReduceOrder::ORDER_ONLY_VALUE : order);
}
template <ReduceType How, typename T, typename U, bool SetsMask = true>
void ReduceDataBlock(const LocalTensor<T>& to, const LocalTensor<U>& from, OPVET_REPEATS, int32_t to_stride,
                     int32_t block_stride, int32_t repeat_stride) {
  OPVET_REDUCE_PARTS(ReduceDataBlock, opvet::sim::combination_of(How), block, ReduceOrder::ORDER_ONLY_VALUE);
}
template <ReduceType How, typename T, typename U, bool SetsMask = true>
void ReducePairElem(const LocalTensor<T>& to, const LocalTensor<U>& from, OPVET_REPEATS, int32_t to_stride,
                    int32_t block_stride, int32_t repeat_stride) {
  static_assert(How == ReduceType::SUM, "pairs can only be summed");
  OPVET_REDUCE_PARTS(ReducePairElem, opvet::sim::Combine::sum, pair, ReduceOrder::ORDER_ONLY_VALUE);
}

// Without a type, GetAccVal gives the sum's bits.
template <typename T = int64_t>
T GetAccVal() {
  return opvet::sim::from_bits<T>(opvet::sim::last_sum({"GetAccVal"}));
}
template <typename T>
T GetReduceRepeatSumSpr() {
  return opvet::sim::from_bits<T>(opvet::sim::last_sum({"GetReduceRepeatSumSpr"}));
}

#if __NPU_ARCH__ == 2201
template <typename T>
void GetReduceRepeatMaxMinSpr(T& value, T& index) {
  value = opvet::sim::from_bits<T>(opvet::sim::last_extreme({"GetReduceRepeatMaxMinSpr"}, false));
  index = opvet::sim::from_bits<T>(opvet::sim::last_extreme({"GetReduceRepeatMaxMinSpr"}, true));
}
template <typename T>
void GetReduceMaxMinCount(T& value, T& index) {
  GetReduceRepeatMaxMinSpr(value, index);
}
#endif

}  // namespace AscendC

#undef OPVET_REDUCE_WITHIN_REPEATS
#undef OPVET_REDUCE_REPEATS
#undef OPVET_REDUCE_PARTS
#undef OPVET_REDUCE_ALL
