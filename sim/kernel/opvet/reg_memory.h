#pragma once

// Loads and stores between registers and UB. Each has a present name and an older one.

#include "reg_types.h"

namespace opvet::sim {

inline Address moved(Address address, std::int64_t bytes) {
  return static_cast<const volatile char*>(address) + bytes;
}

// Where a call with a stride works. In the updating mode, the pointer then moves on.
template <typename T>
Address with_stride(T*& pointer, std::int64_t bytes, bool updates) {
  const Address before = pointer;
  if (!updates) return moved(before, bytes);
  pointer = static_cast<T*>(const_cast<void*>(moved(before, bytes)));
  return before;
}

}  // namespace opvet::sim

namespace AscendC::Reg {

enum class PostLiteral : uint8_t { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class DataCopyMode : uint8_t { DATA_BLOCK_COPY };
// The bytes that a mask takes in UB.
enum class MaskDist : uint8_t { DIST_NORM = 32, DIST_US = 16, DIST_DS = 64, DIST_PACK = 16 };

#define OPVET_SPREAD(spread, width) opvet::sim::distribution(opvet::sim::Spread::spread, width)

enum class LoadDist : uint16_t {
  DIST_NORM = OPVET_SPREAD(plain, 0),
  DIST_BRC_B8 = OPVET_SPREAD(one, 1),
  DIST_BRC_B16 = OPVET_SPREAD(one, 2),
  DIST_BRC_B32 = OPVET_SPREAD(one, 4),
  DIST_BLK = OPVET_SPREAD(one, 32),
  DIST_US_B8 = OPVET_SPREAD(twice, 1),
  DIST_US_B16 = OPVET_SPREAD(twice, 2),
  DIST_DS_B8 = OPVET_SPREAD(every_second, 1),
  DIST_DS_B16 = OPVET_SPREAD(every_second, 2),
  DIST_UNPACK_B8 = OPVET_SPREAD(in_double_lanes, 1),
  DIST_UNPACK_B16 = OPVET_SPREAD(in_double_lanes, 2),
  DIST_UNPACK_B32 = OPVET_SPREAD(in_double_lanes, 4),
  DIST_UNPACK4_B8 = OPVET_SPREAD(in_quadruple_lanes, 1),
  DIST_E2B_B16 = OPVET_SPREAD(each_fills_block, 2),
  DIST_E2B_B32 = OPVET_SPREAD(each_fills_block, 4),
  DIST_DINTLV_B8 = OPVET_SPREAD(two_registers, 1),
  DIST_DINTLV_B16 = OPVET_SPREAD(two_registers, 2),
  DIST_DINTLV_B32 = OPVET_SPREAD(two_registers, 4),
};

enum class StoreDist : uint16_t {
  DIST_NORM = OPVET_SPREAD(plain, 0),
  DIST_NORM_B8 = OPVET_SPREAD(plain, 1),
  DIST_NORM_B16 = OPVET_SPREAD(plain, 2),
  DIST_NORM_B32 = OPVET_SPREAD(plain, 4),
  DIST_FIRST_ELEMENT_B8 = OPVET_SPREAD(one, 1),
  DIST_FIRST_ELEMENT_B16 = OPVET_SPREAD(one, 2),
  DIST_FIRST_ELEMENT_B32 = OPVET_SPREAD(one, 4),
  DIST_PACK_B16 = OPVET_SPREAD(in_double_lanes, 1),
  DIST_PACK_B32 = OPVET_SPREAD(in_double_lanes, 2),
  DIST_PACK_B64 = OPVET_SPREAD(in_double_lanes, 4),
  DIST_PACK4_B32 = OPVET_SPREAD(in_quadruple_lanes, 1),
  DIST_INTLV_B8 = OPVET_SPREAD(two_registers, 1),
  DIST_INTLV_B16 = OPVET_SPREAD(two_registers, 2),
  DIST_INTLV_B32 = OPVET_SPREAD(two_registers, 4),
};

// Strides are unsigned, and a negative one wraps round.
template <typename T>
AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1 = 0, uint32_t stride1 = 0,
                      uint16_t index2 = 0, uint32_t stride2 = 0, uint16_t index3 = 0, uint32_t stride3 = 0) {
  return {static_cast<int32_t>((index0 * stride0 + index1 * stride1 + index2 * stride2 + index3 * stride3) *
                               sizeof(T))};
}

enum class MemType : uint8_t { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };

template <MemType Earlier, MemType Later>
void LocalMemBar() {
  opvet::sim::order_accesses({Earlier == MemType::VEC_LOAD || Earlier == MemType::VEC_ALL,
                              Earlier == MemType::VEC_STORE || Earlier == MemType::VEC_ALL},
                             {Later == MemType::VEC_LOAD || Later == MemType::VEC_ALL,
                              Later == MemType::VEC_STORE || Later == MemType::VEC_ALL});
}

#define OPVET_DIST static_cast<unsigned>(Dist)
#define OPVET_AT_OFFSET opvet::sim::moved(pointer, offset.bytes)
#define OPVET_BYTES(elements) (static_cast<int32_t>(elements) * static_cast<int64_t>(sizeof(T)))
#define OPVET_AT_STRIDE(bytes) opvet::sim::with_stride(pointer, bytes, Post == PostLiteral::POST_MODE_UPDATE)
#define OPVET_UPDATING PostLiteral Post = PostLiteral::POST_MODE_UPDATE

// The arguments of these macros are names, which cannot be put in parentheses.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPVET_ALIGNED_LOADS(Name)                                                                        \
  template <typename T = DefaultType, LoadDist Dist = LoadDist::DIST_NORM, typename U>                   \
  void Name(U& to, T* pointer) {                                                                         \
    opvet::sim::load_lanes(#Name, OPVET_DIST, pointer, OPVET_LANES(to));                                 \
  }                                                                                                      \
  template <typename T = DefaultType, PostLiteral Post, LoadDist Dist = LoadDist::DIST_NORM, typename U> \
  void Name(U& to, T*& pointer, int32_t stride) {                                                        \
    opvet::sim::load_lanes(#Name, OPVET_DIST, OPVET_AT_STRIDE(OPVET_BYTES(stride)), OPVET_LANES(to));    \
  }                                                                                                      \
  template <typename T = DefaultType, LoadDist Dist = LoadDist::DIST_NORM, typename U>                   \
  void Name(U& to, T* pointer, AddrReg offset) {                                                         \
    opvet::sim::load_lanes(#Name, OPVET_DIST, OPVET_AT_OFFSET, OPVET_LANES(to));                         \
  }                                                                                                      \
  template <typename T = DefaultType, LoadDist Dist, typename U>                                         \
  void Name(U& even, U& odd, T* pointer, AddrReg offset = {}) {                                          \
    opvet::sim::load_lanes(#Name, OPVET_DIST, OPVET_AT_OFFSET, OPVET_LANES(even), OPVET_LANES(odd));     \
  }                                                                                                      \
  template <typename T = DefaultType, PostLiteral Post, LoadDist Dist, typename U>                       \
  void Name(U& even, U& odd, T*& pointer, int32_t stride) {                                              \
    opvet::sim::load_lanes(#Name, OPVET_DIST, OPVET_AT_STRIDE(OPVET_BYTES(stride)), OPVET_LANES(even),   \
                           OPVET_LANES(odd));                                                            \
  }                                                                                                      \
  template <typename T = DefaultType, DataCopyMode, typename U>                                          \
  void Name(U& to, T* pointer, uint32_t block_stride, MaskReg& mask) {                                   \
    opvet::sim::load_blocks(#Name, pointer, block_stride, opvet::sim::kNoVector, mask, OPVET_LANES(to)); \
  }                                                                                                      \
  template <typename T = DefaultType, DataCopyMode, PostLiteral Post, typename U>                        \
  void Name(U& to, T*& pointer, uint32_t block_stride, uint32_t stride, MaskReg& mask) {                 \
    opvet::sim::load_blocks(#Name, OPVET_AT_STRIDE(32L * static_cast<int32_t>(stride)), block_stride,    \
                            opvet::sim::kNoVector, mask, OPVET_LANES(to));                               \
  }                                                                                                      \
  template <typename T, MaskDist Dist = MaskDist::DIST_NORM>                                             \
  void Name(MaskReg& to, T* pointer) {                                                                   \
    opvet::sim::load_mask(#Name, pointer, OPVET_DIST, to);                                               \
  }                                                                                                      \
  template <typename T, MaskDist Dist = MaskDist::DIST_NORM>                                             \
  void Name(MaskReg& to, T* pointer, AddrReg offset) {                                                   \
    opvet::sim::load_mask(#Name, OPVET_AT_OFFSET, OPVET_DIST, to);                                       \
  }                                                                                                      \
  template <typename T, PostLiteral Post, MaskDist Dist = MaskDist::DIST_NORM>                           \
  void Name(MaskReg& to, T*& pointer, int32_t bytes) {                                                   \
    opvet::sim::load_mask(#Name, OPVET_AT_STRIDE(bytes), OPVET_DIST, to);                                \
  }

#define OPVET_ALIGNED_STORES(Name)                                                                           \
  template <typename T = DefaultType, StoreDist Dist = StoreDist::DIST_NORM, typename U>                     \
  void Name(T* pointer, U& from, MaskReg& mask) {                                                            \
    opvet::sim::store_lanes(#Name, OPVET_DIST, pointer, mask, OPVET_LANES(from));                            \
  }                                                                                                          \
  template <typename T = DefaultType, PostLiteral Post, StoreDist Dist = StoreDist::DIST_NORM, typename U>   \
  void Name(T*& pointer, U& from, int32_t stride, MaskReg& mask) {                                           \
    opvet::sim::store_lanes(#Name, OPVET_DIST, OPVET_AT_STRIDE(OPVET_BYTES(stride)), mask,                   \
                            OPVET_LANES(from));                                                              \
  }                                                                                                          \
  template <typename T = DefaultType, StoreDist Dist = StoreDist::DIST_NORM, typename U>                     \
  void Name(T* pointer, U& from, AddrReg offset, MaskReg& mask) {                                            \
    opvet::sim::store_lanes(#Name, OPVET_DIST, OPVET_AT_OFFSET, mask, OPVET_LANES(from));                    \
  }                                                                                                          \
  template <typename T = DefaultType, StoreDist Dist, typename U>                                            \
  void Name(T* pointer, U& even, U& odd, MaskReg& mask) {                                                    \
    opvet::sim::store_lanes(#Name, OPVET_DIST, pointer, mask, OPVET_LANES(even), OPVET_LANES(odd));          \
  }                                                                                                          \
  template <typename T = DefaultType, StoreDist Dist, typename U>                                            \
  void Name(T* pointer, U& even, U& odd, AddrReg offset, MaskReg& mask) {                                    \
    opvet::sim::store_lanes(#Name, OPVET_DIST, OPVET_AT_OFFSET, mask, OPVET_LANES(even), OPVET_LANES(odd));  \
  }                                                                                                          \
  template <typename T = DefaultType, DataCopyMode, typename U>                                              \
  void Name(T* pointer, U& from, uint32_t block_stride, MaskReg& mask) {                                     \
    opvet::sim::store_blocks(#Name, pointer, block_stride, mask, OPVET_LANES(from));                         \
  }                                                                                                          \
  template <typename T = DefaultType, DataCopyMode, PostLiteral Post, typename U>                            \
  void Name(T*& pointer, U& from, uint32_t block_stride, uint32_t stride, MaskReg& mask) {                   \
    opvet::sim::store_blocks(#Name, OPVET_AT_STRIDE(32L * static_cast<int32_t>(stride)), block_stride, mask, \
                             OPVET_LANES(from));                                                             \
  }                                                                                                          \
  template <typename T, MaskDist Dist = MaskDist::DIST_NORM>                                                 \
  void Name(T* pointer, MaskReg& from, AddrReg offset = {}) {                                                \
    opvet::sim::store_mask(#Name, OPVET_AT_OFFSET, OPVET_DIST, from);                                        \
  }                                                                                                          \
  template <typename T, PostLiteral Post, MaskDist Dist = MaskDist::DIST_NORM>                               \
  void Name(T*& pointer, MaskReg& from, int32_t bytes) {                                                     \
    opvet::sim::store_mask(#Name, OPVET_AT_STRIDE(bytes), OPVET_DIST, from);                                 \
  }

#define OPVET_UNALIGNED_LOADS(Pre, Name)                                                                   \
  template <typename T>                                                                                    \
  void Pre(UnalignReg& straddler, T* pointer, const AddrReg& offset = {}) {                                \
    opvet::sim::prepare_unaligned_load(#Pre, straddler, OPVET_AT_OFFSET);                                  \
  }                                                                                                        \
  template <typename T = DefaultType, typename U>                                                          \
  void Name(U& to, UnalignReg& straddler, T* pointer) {                                                    \
    opvet::sim::load_unaligned(#Name, &straddler, pointer, VECTOR_REG_WIDTH* U::REG_NUM, OPVET_LANES(to)); \
  }                                                                                                        \
  template <typename T = DefaultType, OPVET_UPDATING, typename U>                                          \
  void Name(U& to, UnalignReg& straddler, T*& pointer, uint32_t stride) {                                  \
    opvet::sim::load_unaligned(#Name, &straddler,                                                          \
                               opvet::sim::with_stride(pointer, OPVET_BYTES(stride), true),                \
                               OPVET_BYTES(stride), OPVET_LANES(to));                                      \
  }                                                                                                        \
  template <typename T = DefaultType, typename U>                                                          \
  void Name(U& to, UnalignReg& straddler, T*& pointer, AddrReg& offset, uint32_t /*unused*/) {             \
    opvet::sim::load_unaligned(#Name, &straddler, OPVET_AT_OFFSET, VECTOR_REG_WIDTH, OPVET_LANES(to));     \
  }

#define OPVET_UNALIGNED_STORES(Name, Finish)                                                              \
  template <typename T = DefaultType, OPVET_UPDATING, typename U>                                         \
  void Name(T*& pointer, U& from, UnalignReg& straddler, uint32_t count) {                                \
    opvet::sim::store_unaligned(#Name, &straddler,                                                        \
                                opvet::sim::with_stride(pointer, OPVET_BYTES(count), true),               \
                                OPVET_BYTES(count), OPVET_LANES(from));                                   \
  }                                                                                                       \
  template <typename T = DefaultType, OPVET_UPDATING, typename U>                                         \
  void Name(T*& pointer, U& from, UnalignReg& straddler, AddrReg& offset) {                               \
    opvet::sim::store_unaligned(#Name, &straddler, OPVET_AT_OFFSET, VECTOR_REG_WIDTH, OPVET_LANES(from)); \
  }                                                                                                       \
  template <typename T = DefaultType, OPVET_UPDATING, typename U, typename = typename U::ActualT>         \
  void Name(T* pointer, U& from, UnalignReg& straddler) {                                                 \
    opvet::sim::store_squeezed(#Name, straddler, pointer, Post == PostLiteral::POST_MODE_UPDATE,          \
                               OPVET_LANES(from));                                                        \
  }                                                                                                       \
  template <typename T>                                                                                   \
  void Name(T*& pointer, MaskReg& from, UnalignReg& straddler) {                                          \
    opvet::sim::store_mask_unaligned(                                                                     \
        #Name, straddler, opvet::sim::with_stride(pointer, 32 / sizeof(T), true), 32 / sizeof(T), from);  \
  }                                                                                                       \
  template <typename T, OPVET_UPDATING>                                                                   \
  void Finish(T*& pointer, UnalignReg& straddler, int32_t stride) {                                       \
    OPVET_AT_STRIDE(OPVET_BYTES(stride));                                                                 \
    opvet::sim::finish_unaligned_store(#Finish, straddler);                                               \
  }                                                                                                       \
  template <typename T>                                                                                   \
  void Finish(T* /*pointer*/, UnalignReg& straddler, const AddrReg& /*offset*/ = {}) {                    \
    opvet::sim::finish_unaligned_store(#Finish, straddler);                                               \
  }

#define OPVET_INDEXED(Gather, GatherB, Scatter)                                                         \
  template <typename = DefaultType, typename T, typename = DefaultType, typename U, typename V>         \
  void Gather(U& to, T* pointer, V& indices, MaskReg& mask) {                                           \
    opvet::sim::gather_lanes(#Gather, pointer, sizeof(T), OPVET_LANES(indices), mask, OPVET_LANES(to)); \
  }                                                                                                     \
  template <typename T = DefaultType, typename U, typename V>                                           \
  void GatherB(U& to, T* pointer, V& offsets, MaskReg& mask) {                                          \
    opvet::sim::load_blocks(#GatherB, pointer, 0, OPVET_LANES(offsets), mask, OPVET_LANES(to));         \
  }                                                                                                     \
  template <typename T = DefaultType, typename = DefaultType, typename U, typename V>                   \
  void Scatter(T* pointer, U& from, V& indices, MaskReg& mask) {                                        \
    opvet::sim::scatter_lanes(#Scatter, pointer, OPVET_LANES(indices), mask, OPVET_LANES(from));        \
  }
// NOLINTEND(bugprone-macro-parentheses)

OPVET_ALIGNED_LOADS(LoadAlign)
OPVET_ALIGNED_LOADS(DataCopy)
OPVET_ALIGNED_STORES(StoreAlign)
OPVET_ALIGNED_STORES(DataCopy)
OPVET_UNALIGNED_LOADS(LoadUnAlignPre, LoadUnAlign)
OPVET_UNALIGNED_LOADS(DataCopyUnAlignPre, DataCopyUnAlign)
OPVET_UNALIGNED_STORES(StoreUnAlign, StoreUnAlignPost)
OPVET_UNALIGNED_STORES(DataCopyUnAlign, DataCopyUnAlignPost)
OPVET_INDEXED(Gather, GatherB, Scatter)
OPVET_INDEXED(DataCopyGather, DataCopyGatherB, DataCopyScatter)

template <typename T = DefaultType, typename U>
void Load(U& to, T* pointer) {
  opvet::sim::load_unaligned("Load", nullptr, pointer, 0, OPVET_LANES(to));
}
template <typename T = DefaultType, typename U>
void Store(T* pointer, U& from, uint32_t count = VECTOR_REG_WIDTH * U::REG_NUM / sizeof(T)) {
  opvet::sim::store_unaligned("Store", nullptr, pointer, OPVET_BYTES(count), OPVET_LANES(from));
}

#undef OPVET_INDEXED
#undef OPVET_UNALIGNED_STORES
#undef OPVET_UNALIGNED_LOADS
#undef OPVET_ALIGNED_STORES
#undef OPVET_ALIGNED_LOADS
#undef OPVET_UPDATING
#undef OPVET_AT_STRIDE
#undef OPVET_BYTES
#undef OPVET_AT_OFFSET
#undef OPVET_DIST
#undef OPVET_SPREAD

}  // namespace AscendC::Reg
