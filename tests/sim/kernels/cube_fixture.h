#pragma once

#include "fixture.h"

inline void drain() { PipeBarrier<PIPE_ALL>(); }

// A product of 16 by 8 and 8 by 16 floats, in steps.
struct Steps {
  explicit Steps(Fixture& fixture)
      : x(fixture.x),
        l1(in<TPosition::A1>(fixture, 1024)),
        left(in<TPosition::A2>(fixture, 2048)),
        right(in<TPosition::B2>(fixture, 2048)),
        sums(in<TPosition::CO1>(fixture, 16384)) {}

  template <TPosition Position>
  static LocalTensor<float> in(Fixture& fixture, uint32_t bytes) {
    TBuf<Position> made;
    fixture.pipe.InitBuffer(made, bytes);
    return made.template Get<float>();
  }

  void fetch(uint16_t rows = 16) const { DataCopy(l1, x, Nd2NzParams(1, rows, 8, 0, 8, 16, 1, 0)); }
  void load() const {
    drain();
    LoadData(left, l1, LoadData2DParams(0, 4, 0, 0, 0, false, 0));
    LoadData(right, l1, LoadData2DParams(0, 4, 0, 0, 0, false, 0));
    drain();
  }
  void prepare() const {
    fetch();
    load();
  }
  void compute(uint8_t unit_flag = 0) const {
    prepare();
    Mmad(sums, left, right, product(unit_flag));
    if (unit_flag == 0) drain();
  }
  static MmadParams product(uint8_t unit_flag = 0) { return {16, 16, 8, unit_flag, false, true}; }
  static FixpipeParamsV220 rows(uint8_t unit_flag = 0) {
    return {16, 16, 16, 16, false, NoQuant, 0, 1, 0, 0, unit_flag};
  }

  GlobalTensor<float> x;
  LocalTensor<float> l1, left, right, sums;
};
