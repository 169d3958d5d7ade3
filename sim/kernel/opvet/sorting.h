#pragma once

// Sorts of 8-byte records, each a score and an index. The largest score comes first.

#include <initializer_list>

#include "lanes.h"

namespace AscendC {

inline constexpr int32_t MRG_SORT_ELEMENT_LEN = 4;

template <typename T>
uint32_t GetSortLen(const uint32_t records) {
  return records * (8 / sizeof(T));
}
template <typename T>
uint32_t GetSortOffset(const uint32_t record) {
  return GetSortLen<T>(record);
}

// On these chips a sort takes scores as they are.
template <typename T>
void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& scores, const LocalTensor<T>& /*scratch*/,
            const int32_t /*repeats*/) {
  prepared = scores;
}

template <typename T>
void Sort32(const LocalTensor<T>& to, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            const int32_t repeats) {
  opvet::sim::sort_records({"Sort32"}, repeats, to.view, scores.view, indices.view, nullptr);
}
template <typename T, bool SortsFully>
void Sort(const LocalTensor<T>& to, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& scratch, const int32_t repeats) {
  opvet::sim::sort_records({"Sort"}, repeats, to.view, scores.view, indices.view,
                           SortsFully ? &scratch.view : nullptr);
}
template <typename T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices, const LocalTensor<T>& from,
             const int32_t repeats) {
  opvet::sim::split_records({"Extract"}, repeats, scores.view, indices.view, from.view);
}

template <typename T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& first, const LocalTensor<T>& second, const LocalTensor<T>& third,
                 const LocalTensor<T>& fourth)
      : src1(first), src2(second), src3(third), src4(fourth) {}

  LocalTensor<T> src1, src2, src3, src4;
};

struct MrgSort4Info {
  constexpr MrgSort4Info() = default;
  constexpr MrgSort4Info(const uint16_t lengths[MRG_SORT_ELEMENT_LEN], bool stops, uint16_t valid_bits,
                         uint16_t repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(stops),
        validBit(valid_bits),
        repeatTimes(repeats) {}

  uint16_t elementLengths[MRG_SORT_ELEMENT_LEN] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

template <typename T>
void MrgSort(const LocalTensor<T>& to, const MrgSortSrcList<T>& from, const MrgSort4Info& how) {
  opvet::sim::merge_records({"MrgSort"},
                            {{from.src1.view, from.src2.view, from.src3.view, from.src4.view},
                             how.elementLengths,
                             how.validBit,
                             how.repeatTimes,
                             how.ifExhaustedSuspension},
                            to.view);
}
template <typename T, bool Stops = false>
void MrgSort(const LocalTensor<T>& to, const MrgSortSrcList<T>& from, const uint16_t lengths[4],
             uint32_t taken[4], uint16_t valid_bits, const int32_t repeats) {
  MrgSort(to, from, MrgSort4Info(lengths, Stops, valid_bits, repeats));
  for (int list = 0; Stops && list < MRG_SORT_ELEMENT_LEN; ++list)
    taken[list] = opvet::sim::merged_from(list);
}

inline void GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth) {
  int list = 0;
  for (uint16_t* taken : {&first, &second, &third, &fourth}) *taken = opvet::sim::merged_from(list++);
}

}  // namespace AscendC
