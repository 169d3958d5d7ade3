#pragma once

// The tensor API's Copy and Mmad, which work out the basic calls' parameters from their tensors' layouts.

#include "pointer_copies.h"
#include "tensor_layouts.h"

OPVET_BEGIN_CALLS_WITH_FIELDS
namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };
enum class MmadType : uint8_t { NORMAL, MX };

struct FixpipeParams {
  constexpr FixpipeParams(uint8_t unit_flag = 0, bool second_core = false)
      : unitFlag(unit_flag), subBlockId(second_core) {}
  uint8_t unitFlag;
  bool subBlockId;
};

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t unit_flag, bool from_zero)
      : m(rows), n(columns), k(depth), unitFlag(unit_flag), cmatrixInitVal(from_zero) {}
  uint16_t m = 0, n = 0, k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixInitVal = false;
};

struct MmadTrait {
  int32_t fmOffset = 0;
  bool kDirectionAlign = false, cmatrixSource = false, disableGemv = true;
  MmadType mmadType = MmadType::NORMAL;
};

struct CopyL0C2UBTrait {
  RoundMode roundMode = RoundMode::DEFAULT;
  bool enableRelu = false, enableChannelSplit = false;
  DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};
using CopyL0C2GMTrait = CopyL0C2UBTrait;
using CopyL0C2L1Trait = CopyL0C2UBTrait;

}  // namespace AscendC::Te

namespace opvet::sim {

template <typename Trait>
struct DefaultTrait {
  using TraitType = Trait;
  static constexpr Trait value = {};
};

enum class CopyPath : uint8_t { into_l1, into_l0, into_table, out_of_l0c, lines };

template <CopyPath Path>
struct CopyOperation {
  static constexpr CopyPath kPath = Path;
};

inline constexpr Call kTensorCopy = {"Copy"};

template <typename T>
int64_t fractals_apart(const Frame& frame) {
  return frame.stride / (16 * kPieceOf<T>);
}

// The piece of every line of a fractal matrix lies in one stretch.
template <typename T, typename To, typename From>
void copy_as_it_lies(const FramedTensor<T, To>& to, const FramedTensor<T, From>& from, int64_t batch) {
  if (To::kHasFractals != From::kHasFractals || To::kAreLinesRows != From::kAreLinesRows)
    unsupported("a Copy of the tensor API between these layouts");
  const Frame& frame = from.frame;
  copy_lines(kTensorCopy, to.matrix(batch), from.matrix(batch),
             From::kHasFractals ? frame.length / frame.piece : frame.lines,
             bytes_of<T>(From::kHasFractals ? frame.lines * frame.piece : frame.length),
             bytes_of<T>(to.frame.stride), bytes_of<T>(frame.stride));
}

template <typename T, typename To, typename From>
void copy_into_l1(const FramedTensor<T, To>& to, const FramedTensor<T, From>& from, int64_t batch) {
  if constexpr (To::kHasFractals && !From::kHasFractals) {
    constexpr bool kTurns = To::kAreLinesRows != From::kAreLinesRows;
    constexpr int64_t kPacked = kNumbersInElement<T>;
    const Frame& frame = from.frame;
    load_matrices(kTensorCopy, to.matrix(batch).local, from.matrix(batch),
                  {1, kTurns ? frame.length : frame.lines, (kTurns ? frame.lines : frame.length) / kPacked, 0,
                   frame.stride / kPacked, 0, 1, to.frame.stride / kPieceOf<T>},
                  kTurns);
  } else {
    copy_as_it_lies(to, from, batch);
  }
}

template <typename T, typename To, typename From>
void copy_into_l0(const FramedTensor<T, To>& to, const FramedTensor<T, From>& from, int64_t batch) {
  constexpr bool kTurns = To::kAreLinesRows != From::kAreLinesRows;
  if (kTurns && sizeof(T) == 1 && (from.frame.lines % kPieceOf<T> != 0 || to.frame.lines % kPieceOf<T> != 0))
    unsupported("a Copy of the tensor API that transposes part of a square of narrow numbers");
  load_fractals(kTensorCopy, to.matrix(batch).local, from.matrix(batch),
                {(kTurns ? from.frame : to.frame).lines / 16,
                 kTurns ? to.frame.lines / kPieceOf<T> : to.frame.length / to.frame.piece, 0,
                 fractals_apart<T>(from.frame), fractals_apart<T>(to.frame), false, kTurns});
}

template <typename To, typename From>
void copy_into_table(const To& to, const From& from, int64_t batch) {
  using T = typename From::elementType;
  // A whole number of the table's 64 bytes.
  const int64_t unit = sizeof(T) == 2 ? 32 : 64;
  const int64_t blocks = (static_cast<int64_t>(bytes_of<T>(from.frame.length)) + unit - 1) / unit * unit / 32;
  for (int64_t line = 0; line < from.frame.lines; ++line) {
    copy(kTensorCopy, to.moved(to.frame.offset_of(batch, line, 0)).local,
         from.moved(from.frame.offset_of(batch, line, 0)).local, {1, blocks, 0, 0, false, false, true});
  }
}

template <typename T, typename To, typename Sum, typename From>
void copy_sums(const FramedTensor<T, To>& to, const FramedTensor<Sum, From>& from,
               const AscendC::Te::CopyL0C2UBTrait& trait, const AscendC::Te::FixpipeParams& params,
               const uint64_t* word = nullptr, const Local* words = nullptr) {
  static_assert(From::kHasFractals && From::kAreLinesRows && (To::kAreLinesRows || !To::kHasFractals),
                "sums are copied from NZ to ND, DN or NZ");
  if (g_coreType != AscendC::AIC) return;
  if (trait.roundMode != AscendC::Te::RoundMode::DEFAULT) unsupported("a Copy with RoundMode::HYBRID");
  using Layout = ResultCopy::Layout;
  ResultCopy how = {To::kHasFractals    ? Layout::fractals
                    : To::kAreLinesRows ? Layout::rows
                                        : Layout::columns,
                    ::min(from.frame.lines, To::kAreLinesRows ? to.frame.lines : to.frame.length),
                    ::min(from.frame.length, To::kAreLinesRows ? to.frame.length : to.frame.lines),
                    from.frame.stride / 16,
                    static_cast<int64_t>(bytes_of<T>(to.frame.stride)),
                    {implied_quant_mode(kTensorCopy, kElement<Sum>.type, kElement<T>.type, word != nullptr,
                                        words != nullptr),
                     trait.enableRelu, word != nullptr ? *word : 0},
                    params.unitFlag,
                    trait.enableChannelSplit,
                    from.frame.batches,
                    from.frame.batch_stride / 16,
                    to.frame.batch_stride};
  how.halving = trait.dualDstCtl;
  how.vector_core = params.subBlockId;
  cube_work::copy_result(kTensorCopy, to.place, from.place.local, words, how);
}

}  // namespace opvet::sim

namespace AscendC::Te {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define OPVET_COPY_OPERATION(Name, path)                                  \
  struct Name : opvet::sim::CopyOperation<opvet::sim::CopyPath::path> {}; \
  using Name##TraitDefault = opvet::sim::DefaultTrait<CopyL0C2UBTrait>;
// NOLINTEND(bugprone-macro-parentheses)
OPVET_COPY_OPERATION(CopyGM2L1, into_l1)
OPVET_COPY_OPERATION(CopyL12L0A, into_l0)
OPVET_COPY_OPERATION(CopyL12L0B, into_l0)
OPVET_COPY_OPERATION(CopyL12BT, into_table)
OPVET_COPY_OPERATION(CopyL0C2GM, out_of_l0c)
OPVET_COPY_OPERATION(CopyL0C2L1, out_of_l0c)
OPVET_COPY_OPERATION(CopyL0C2UB, out_of_l0c)
OPVET_COPY_OPERATION(CopyGM2UB, lines)
OPVET_COPY_OPERATION(CopyUB2GM, lines)
#undef OPVET_COPY_OPERATION

template <typename Operation, typename Trait = CopyL0C2UBTraitDefault>
struct CopyTraits : Operation, Trait {};

template <typename Traits>
struct CopyAtom {
  constexpr CopyAtom with(const FixpipeParams& given) const { return {given}; }

  template <typename To, typename From>
  void Call(const To& to, const From& from) const {
    using opvet::sim::CopyPath;
    constexpr CopyPath kPath = Traits::kPath;
    constexpr bool kFillsL0 = kPath == CopyPath::into_l0;
    if constexpr (kPath == CopyPath::out_of_l0c) {
      opvet::sim::copy_sums(to, from, Traits::value, params);
    } else {
      for (int64_t batch = 0; batch < (kFillsL0 ? to.frame : from.frame).batches; ++batch) {
        if constexpr (kPath == CopyPath::into_l1) opvet::sim::copy_into_l1(to, from, batch);
        if constexpr (kFillsL0) opvet::sim::copy_into_l0(to, from, batch);
        if constexpr (kPath == CopyPath::into_table) opvet::sim::copy_into_table(to, from, batch);
        if constexpr (kPath == CopyPath::lines) opvet::sim::copy_as_it_lies(to, from, batch);
      }
    }
  }
  template <typename To, typename From>
  void Call(const To& to, const From& from, const FixpipeParams& given) const {
    with(given).Call(to, from);
  }
  template <typename To, typename From>
  void Call(const To& to, const From& from, uint64_t word) const {
    opvet::sim::copy_sums(to, from, Traits::value, params, &word);
  }
  template <typename To, typename From, typename Pattern>
  void Call(const To& to, const From& from, const opvet::sim::FramedTensor<uint64_t, Pattern>& words) const {
    if (from.frame.batches > 1) opvet::sim::unsupported("a Copy of a batch of sums with a tensor of scales");
    opvet::sim::copy_sums(to, from, Traits::value, params, nullptr, &words.place.local);
  }
  template <typename To, typename From, typename Scales>
  void Call(const To& to, const From& from, const Scales& scales, const FixpipeParams& given) const {
    with(given).Call(to, from, scales);
  }

  FixpipeParams params;
};

template <typename Operation, typename Trait = CopyL0C2UBTraitDefault>
constexpr CopyAtom<CopyTraits<Operation, Trait>> MakeCopy(const Operation& /*operation*/,
                                                          const Trait& /*trait*/ = {}) {
  return {};
}
template <typename Traits, typename... Operands>
void Copy(const CopyAtom<Traits>& atom, const Operands&... operands) {
  atom.Call(operands...);
}

struct MmadOperation {};
using MmadTraitDefault = opvet::sim::DefaultTrait<MmadTrait>;

template <typename Operation, typename Trait = MmadTraitDefault>
struct MmadTraits : Trait {};

template <typename Traits>
struct MmadAtom {
  constexpr MmadAtom with(const MmadParams& given) const { return {given}; }

  // With a bias, `cmatrixInitVal` counts for nothing.
  template <typename Sums, typename A, typename B, typename... Bias>
  void Call(const Sums& to, const A& a, const B& b, const Bias&... bias) const {
    constexpr MmadTrait kTrait = Traits::value;
    const opvet::sim::Local* start = nullptr;
    ((start = &bias.place.local), ...);
    opvet::sim::cube_work::multiply(
        {"Mmad"}, to.place.local, a.place.local, b.place.local, start,
        {params.m, params.n, params.k, params.cmatrixInitVal && start == nullptr, kTrait.cmatrixSource,
         kTrait.kDirectionAlign, !kTrait.disableGemv, params.unitFlag, kTrait.mmadType == MmadType::MX});
  }

  MmadParams params;
};

template <typename Trait = MmadTraitDefault>
constexpr MmadAtom<MmadTraits<MmadOperation, Trait>> MakeMmad(const MmadOperation& /*operation*/,
                                                              const Trait& /*trait*/ = {}) {
  return {};
}
template <typename Traits, typename... Operands>
void Mmad(const MmadAtom<Traits>& atom, const Operands&... operands) {
  atom.Call(operands...);
}

}  // namespace AscendC::Te
OPVET_END_CALLS_WITH_FIELDS
