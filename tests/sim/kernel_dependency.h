#pragma once

// Stands for code that an operator includes from outside its own folder.

#include "kernel_operator.h"

inline void clear(const AscendC::LocalTensor<float>& tensor, int count) {
  AscendC::Duplicate(tensor, 0, count);
}
