#pragma once

// The registers, and the scope of a vector function.

#include "chip_registers.h"
#include "lanes.h"
#include "precision.h"

namespace opvet::sim {

struct VectorScope {
  VectorScope() { enter_vector_scope(); }
  VectorScope(const VectorScope&) = delete;
  VectorScope& operator=(const VectorScope&) = delete;
  ~VectorScope() { leave_vector_scope(); }
};

template <typename T>
struct RegisterOf : Register {};

struct UnalignedRegister : Straddler {
  UnalignedRegister() = default;
  UnalignedRegister(const UnalignedRegister&) = default;
  UnalignedRegister& operator=(const UnalignedRegister&) = default;
  ~UnalignedRegister() {
    if (held != 0) abandon_unaligned_store(*this);
  }
};

struct AddressRegister {
  std::int32_t bytes = 0;
};

template <typename U>
Vector lanes_of(const U& tensor) {
  return {const_cast<typename U::RegType*>(tensor.reg), kElement<typename U::ActualT>, U::REG_NUM, 0};
}

// A scalar in each lane of a register like U.
template <typename U, typename Scalar>
Vector splat(Scalar value) {
  using T = typename U::ActualT;
  return {nullptr, kElement<T>, U::REG_NUM, bits_of(static_cast<T>(value))};
}

}  // namespace opvet::sim

#define __VEC_SCOPE__                                            \
  if (const opvet::sim::VectorScope opvet_vector_scope; false) { \
  } else

namespace AscendC {

inline constexpr uint32_t VECTOR_REG_WIDTH = opvet::sim::kRegisterBytes;
inline constexpr uint32_t VECTOR_REG_WIDTH_2XVL = 2 * VECTOR_REG_WIDTH;
constexpr uint32_t GetVecLen() { return VECTOR_REG_WIDTH; }

template <auto Function, typename... Arguments,
          typename = std::invoke_result_t<decltype(Function), Arguments&...>>
void VF_CALL(Arguments&&... arguments) {
  const opvet::sim::VectorScope scope;
  Function(arguments...);
}

enum class SpecialPurposeReg : uint8_t { AR = 74 };

template <SpecialPurposeReg>
void ClearSpr() {
  opvet::sim::clear_store_offset();
}
template <SpecialPurposeReg>
int64_t GetSpr() {
  return opvet::sim::store_offset({"GetSpr"});
}

namespace Reg {

using AscendC::ClearSpr, AscendC::GetSpr, AscendC::ReduceType;

struct DefaultType {};

struct RegTrait {
  int REG_NUM = 1;
};
inline constexpr RegTrait RegTraitNumOne = {1};
inline constexpr RegTrait RegTraitNumTwo = {2};

template <typename Element>
struct TypeGet {
  using T = opvet::sim::RegisterOf<Element>;
};

// Kernels cast references between these, and from an element of `reg`, so it must be the only member.
template <typename T, const RegTrait& Trait = RegTraitNumOne>
struct RegTensor {
  using ActualT = T;
  using RegType = opvet::sim::RegisterOf<T>;
  static constexpr RegTrait trait = Trait;
  static constexpr int REG_NUM = Trait.REG_NUM;

  RegTensor() { opvet::sim::create_registers(reg, REG_NUM); }
  RegTensor(const RegTensor& other) : RegTensor() { *this = other; }
  RegTensor& operator=(const RegTensor& other) {  // NOLINT(bugprone-unhandled-self-assignment)
    opvet::sim::copy_registers(reg, other.reg, REG_NUM);
    return *this;
  }
  ~RegTensor() { opvet::sim::destroy_registers(); }

  operator RegType&() { return reg[0]; }

  RegType reg[REG_NUM];
};

using MaskReg = opvet::sim::Predicate;
using AddrReg = opvet::sim::AddressRegister;
using UnalignReg = opvet::sim::UnalignedRegister;
using UnalignRegForLoad = UnalignReg;
using UnalignRegForStore = UnalignReg;

enum class MaskMergeMode : uint8_t { UNKNOWN, MERGING, ZEROING };
enum class HighLowPart : uint8_t { LOWEST, HIGHEST };

}  // namespace Reg

namespace MicroAPI = Reg;

}  // namespace AscendC

template <auto Function, typename... Arguments,
          typename = std::invoke_result_t<decltype(Function), Arguments&...>>
void asc_vf_call(Arguments&&... arguments) {
  AscendC::VF_CALL<Function>(arguments...);
}

// What most register calls have among their template parameters, and pass on.
#define OPVET_MERGE_MODE MaskMergeMode Mode = MaskMergeMode::ZEROING
#define OPVET_MERGES (Mode == MaskMergeMode::MERGING)
#define OPVET_LANES opvet::sim::lanes_of
