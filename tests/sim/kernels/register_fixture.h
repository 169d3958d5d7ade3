#pragma once

#include "fixture.h"

using namespace AscendC::Reg;

// `in` has x = 0, 1, 2, ... and `out`, which becomes y, starts as -1. Each holds four registers.
struct RegisterFixture : Fixture {
  RegisterFixture(GM_ADDR input, GM_ADDR output, GM_ADDR user_workspace)
      : Fixture(input, output, user_workspace) {
    AscendC::Duplicate(b, -1, kCount);
    load(a);
  }

  template <typename T = float>
  static T* pointer(const LocalTensor<float>& tensor) {
    return reinterpret_cast<T*>(tensor.GetPhyAddr());
  }

  float* in = pointer(a);
  float* out = pointer(b);
  MaskReg all = CreateMask<uint8_t>();
};

inline constexpr int kLanes = GetVecLen() / sizeof(float);

template <typename T>
MaskReg first(uint32_t lanes) {
  return UpdateMask<T>(lanes);
}

// `compute` is the vector function.
#define REGISTER_KERNEL(name)                          \
  struct name##_kernel : RegisterFixture {             \
    using RegisterFixture::RegisterFixture;            \
    void compute();                                    \
    void run() {                                       \
      compute();                                       \
      store(b);                                        \
    }                                                  \
  };                                                   \
  OPVET_KERNEL_NAMED(name, run_fixture<name##_kernel>) \
  void name##_kernel::compute()
