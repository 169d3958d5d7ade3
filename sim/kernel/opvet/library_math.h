#pragma once

// The vendor's library of element-wise functions. Each may be lent a scratch tensor, and without a count
// works on the whole of its source.

#include "chip_calls.h"
#include "tensors.h"

#define OPVET_LIBRARY_CALL(Name, operation, ...) \
  opvet::sim::library_call({#Name, site}, opvet::sim::Operation::operation, __VA_ARGS__)

#define OPVET_LIBRARY_FUNCTION(Name, operation)                                                        \
  template <typename T, bool ReusesSource = false>                                                     \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, uint32_t count, OPVET_SITE) {        \
    OPVET_LIBRARY_CALL(Name, operation, count, nullptr, to.view, from.view);                           \
  }                                                                                                    \
  template <typename T, bool ReusesSource = false>                                                     \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, OPVET_SITE) {                        \
    OPVET_LIBRARY_CALL(Name, operation, from.GetSize(), nullptr, to.view, from.view);                  \
  }                                                                                                    \
  template <typename T, bool ReusesSource = false>                                                     \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint8_t>& scratch, \
            uint32_t count, OPVET_SITE) {                                                              \
    OPVET_LIBRARY_CALL(Name, operation, count, &scratch.view, to.view, from.view);                     \
  }                                                                                                    \
  template <typename T, bool ReusesSource = false>                                                     \
  void Name(const LocalTensor<T>& to, const LocalTensor<T>& from, const LocalTensor<uint8_t>& scratch, \
            OPVET_SITE) {                                                                              \
    OPVET_LIBRARY_CALL(Name, operation, from.GetSize(), &scratch.view, to.view, from.view);            \
  }

namespace AscendC {

OPVET_LIBRARY_FUNCTION(Floor, floor)
OPVET_LIBRARY_FUNCTION(Ceil, ceil)
OPVET_LIBRARY_FUNCTION(Trunc, trunc)
OPVET_LIBRARY_FUNCTION(Round, round)
OPVET_LIBRARY_FUNCTION(Sign, sign)
OPVET_LIBRARY_FUNCTION(Sin, sin)
OPVET_LIBRARY_FUNCTION(Cos, cos)
OPVET_LIBRARY_FUNCTION(Tan, tan)
OPVET_LIBRARY_FUNCTION(Asin, asin)
OPVET_LIBRARY_FUNCTION(Acos, acos)
OPVET_LIBRARY_FUNCTION(Atan, atan)
OPVET_LIBRARY_FUNCTION(Sinh, sinh)
OPVET_LIBRARY_FUNCTION(Cosh, cosh)
OPVET_LIBRARY_FUNCTION(Tanh, tanh)
OPVET_LIBRARY_FUNCTION(Asinh, asinh)
OPVET_LIBRARY_FUNCTION(Acosh, acosh)
OPVET_LIBRARY_FUNCTION(Atanh, atanh)
OPVET_LIBRARY_FUNCTION(Erf, erf)
OPVET_LIBRARY_FUNCTION(Log, log)
OPVET_LIBRARY_FUNCTION(Log2, log2)
OPVET_LIBRARY_FUNCTION(Log10, log10)

template <typename T, bool ReusesSource = false>
void Fma(const LocalTensor<T>& to, const LocalTensor<T>& left, const LocalTensor<T>& right,
         const LocalTensor<T>& addend, uint32_t count, OPVET_SITE) {
  OPVET_LIBRARY_CALL(Fma, multiply_add, count, nullptr, to.view, left.view, right.view, addend.view);
}
template <typename T, bool ReusesSource = false>
void Fma(const LocalTensor<T>& to, const LocalTensor<T>& left, const LocalTensor<T>& right,
         const LocalTensor<T>& addend, const LocalTensor<uint8_t>& scratch, uint32_t count, OPVET_SITE) {
  OPVET_LIBRARY_CALL(Fma, multiply_add, count, &scratch.view, to.view, left.view, right.view, addend.view);
}

}  // namespace AscendC

#undef OPVET_LIBRARY_FUNCTION
#undef OPVET_LIBRARY_CALL
