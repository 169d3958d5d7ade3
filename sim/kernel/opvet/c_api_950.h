#pragma once

// Ascend950's part of the C API: padded copies, mutexes, registers, and the cube's calls.

#include "pointer_copies.h"

enum class asc_load_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_KEEP = 4,
  NOTALLOC_CLEAN,
  NOTALLOC_DROP
};
enum class asc_store_l2_cache_mode : uint8_t {
  NORMAL_FIRST_VICTIM,
  NORMAL_LAST_VICTIM,
  NORMAL_PERSISTENT,
  NOTALLOC_CLEAN = 4
};
enum class QuantMode_post : uint8_t { NoConv };

inline void asc_lock(pipe_t pipe, int32_t id) {
  opvet::sim::lock({"asc_lock"}, opvet::sim::pipe_of(pipe), id);
}
inline void asc_unlock(pipe_t pipe, int32_t id) {
  opvet::sim::unlock({"asc_unlock"}, opvet::sim::pipe_of(pipe), id);
}

// ---- Copies

template <typename T, typename Cache>
void asc_copy_gm2ub_align(T* to, const T* from, uint16_t bursts, uint32_t bytes, uint8_t left, uint8_t right,
                          bool pads_with_the_value, Cache /*cache*/, uint64_t stride, uint32_t to_stride) {
  opvet::sim::Padding padding = {false, left, right};
  padding.ignores_set_value = !pads_with_the_value;
  opvet::sim::copy_lines({"asc_copy_gm2ub_align"}, opvet::sim::place_at(to, opvet::sim::Space::ub),
                         opvet::sim::place_at(from), bursts, bytes, to_stride, static_cast<int64_t>(stride),
                         padding);
}
template <typename T>
void asc_copy_gm2ub_align(T* to, const T* from, uint32_t bytes) {
  asc_copy_gm2ub_align(to, from, 1, bytes, 0, 0, false, 0, 0, 0);
}
template <typename T, typename Cache>
void asc_copy_ub2gm_align(T* to, const T* from, uint16_t bursts, uint32_t bytes, Cache /*cache*/,
                          uint64_t to_stride, uint32_t stride) {
  opvet::sim::copy_lines({"asc_copy_ub2gm_align"}, opvet::sim::place_at(to),
                         opvet::sim::place_at(from, opvet::sim::Space::ub), bursts, bytes,
                         static_cast<int64_t>(to_stride), stride);
}
template <typename T>
void asc_copy_ub2gm_align(T* to, const T* from, uint32_t bytes) {
  asc_copy_ub2gm_align(to, from, 1, bytes, 0, 0, 0);
}
template <typename T>
void asc_set_copy_pad_val(T value) {
  AscendC::SetPadValue(value);
}
OPVET_C_WAITING(asc_copy_gm2ub_align)
OPVET_C_WAITING(asc_copy_ub2gm_align)

// ---- Registers

using vector_int8_t = AscendC::Reg::RegTensor<int8_t>;
using vector_uint8_t = AscendC::Reg::RegTensor<uint8_t>;
using vector_int16_t = AscendC::Reg::RegTensor<int16_t>;
using vector_uint16_t = AscendC::Reg::RegTensor<uint16_t>;
using vector_int32_t = AscendC::Reg::RegTensor<int32_t>;
using vector_uint32_t = AscendC::Reg::RegTensor<uint32_t>;
using vector_half = AscendC::Reg::RegTensor<half>;
using vector_bfloat16_t = AscendC::Reg::RegTensor<bfloat16_t>;
using vector_float = AscendC::Reg::RegTensor<float>;

constexpr int64_t asc_get_vf_len() { return AscendC::VECTOR_REG_WIDTH; }
inline vector_bool asc_update_mask_b8(uint32_t& left) { return plt_b8(left, POST_UPDATE); }
inline vector_bool asc_update_mask_b16(uint32_t& left) { return plt_b16(left, POST_UPDATE); }
inline vector_bool asc_update_mask_b32(uint32_t& left) { return plt_b32(left, POST_UPDATE); }

template <typename T>
void asc_load(AscendC::Reg::RegTensor<T>& to, T* from) {
  AscendC::Reg::Load(to, from);
}
template <typename T>
void asc_store(T* to, AscendC::Reg::RegTensor<T>& from, uint32_t count = asc_get_vf_len() / sizeof(T)) {
  AscendC::Reg::Store(to, from, count);
}
template <typename T>
void asc_loadalign(AscendC::Reg::RegTensor<T>& to, T* from) {
  AscendC::Reg::LoadAlign(to, from);
}
template <typename T>
void asc_storealign(T* to, AscendC::Reg::RegTensor<T>& from, vector_bool mask) {
  AscendC::Reg::StoreAlign(to, from, mask);
}
template <typename T, typename... Mask>
void asc_duplicate_scalar(AscendC::Reg::RegTensor<T>& to, opvet::sim::ScalarOf<T> value, Mask... mask) {
  AscendC::Reg::Duplicate(to, value, mask...);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define OPVET_C_REGISTERS(name, Call)                               \
  template <typename T, typename... Operands>                       \
  void name(AscendC::Reg::RegTensor<T>& to, Operands... operands) { \
    AscendC::Reg::Call(to, operands...);                            \
  }
#define OPVET_C_MASKS(name, Call)                                                            \
  OPVET_C_REGISTERS(name, Call)                                                              \
  inline void name(vector_bool& to, vector_bool left, vector_bool right, vector_bool mask) { \
    AscendC::Reg::Call(to, left, right, mask);                                               \
  }
#define OPVET_C_COMPARISON(name, mode)                                                                 \
  template <typename T>                                                                                \
  void name(vector_bool& to, AscendC::Reg::RegTensor<T>& left, AscendC::Reg::RegTensor<T>& right,      \
            vector_bool mask) {                                                                        \
    AscendC::Reg::Compare<T, AscendC::CMPMODE::mode>(to, left, right, mask);                           \
  }                                                                                                    \
  template <typename T>                                                                                \
  void name##_scalar(vector_bool& to, AscendC::Reg::RegTensor<T>& left, opvet::sim::ScalarOf<T> right, \
                     vector_bool mask) {                                                               \
    AscendC::Reg::Compares<T, AscendC::CMPMODE::mode>(to, left, right, mask);                          \
  }
// NOLINTEND(bugprone-macro-parentheses)
OPVET_C_REGISTERS(asc_abs, Abs)
OPVET_C_REGISTERS(asc_exp, Exp)
OPVET_C_REGISTERS(asc_relu, Relu)
OPVET_C_REGISTERS(asc_sqrt, Sqrt)
OPVET_C_REGISTERS(asc_add, Add)
OPVET_C_REGISTERS(asc_sub, Sub)
OPVET_C_REGISTERS(asc_mul, Mul)
OPVET_C_REGISTERS(asc_div, Div)
OPVET_C_REGISTERS(asc_max, Max)
OPVET_C_REGISTERS(asc_min, Min)
OPVET_C_REGISTERS(asc_add_scalar, Adds)
OPVET_C_REGISTERS(asc_mul_scalar, Muls)
OPVET_C_REGISTERS(asc_max_scalar, Maxs)
OPVET_C_REGISTERS(asc_min_scalar, Mins)
OPVET_C_MASKS(asc_and, And)
OPVET_C_MASKS(asc_or, Or)
OPVET_C_MASKS(asc_xor, Xor)
OPVET_C_MASKS(asc_select, Select)
OPVET_C_COMPARISON(asc_eq, EQ)
OPVET_C_COMPARISON(asc_ne, NE)
OPVET_C_COMPARISON(asc_lt, LT)
OPVET_C_COMPARISON(asc_le, LE)
OPVET_C_COMPARISON(asc_gt, GT)
OPVET_C_COMPARISON(asc_ge, GE)

// ---- The cube's calls

namespace opvet::sim {

template <typename T>
Local cube_view(T* pointer, Space space) {
  return place_at(pointer, space).local;
}

template <typename T>
void load_by_register(const char* name, T* to, const T* from, uint64_t line_bytes, uint16_t rows,
                      uint32_t columns, uint64_t matrix_bytes, bool has_small_pieces, bool by_columns) {
  if (has_small_pieces) unsupported("a copy into L1 with smallc0_en");
  const uint64_t word = matrix_load_register();
  const auto field = [&](int at) -> int64_t { return static_cast<uint16_t>(word >> (16 * at)); };
  load_matrices({name}, cube_view(to, Space::l1), place_at(from),
                {field(0), rows, columns, static_cast<int64_t>(matrix_bytes / sizeof(T)),
                 static_cast<int64_t>(line_bytes / sizeof(T)),
                 field(3) * static_cast<int64_t>(32 / sizeof(T)), field(1), field(2)},
                by_columns);
}

}  // namespace opvet::sim

inline void asc_set_gm2l1_nz_para(uint64_t word) { opvet::sim::set_matrix_load_register(word); }

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define OPVET_C_MATRIX_LOAD(name, by_columns)                                                                \
  template <typename T, typename Cache>                                                                      \
  void name(T* to, const T* from, uint64_t line_bytes, Cache /*cache*/, uint16_t rows, uint32_t columns,     \
            uint64_t matrix_bytes, bool has_small_pieces) {                                                  \
    opvet::sim::load_by_register(#name, to, from, line_bytes, rows, columns, matrix_bytes, has_small_pieces, \
                                 by_columns);                                                                \
  }                                                                                                          \
  OPVET_C_WAITING(name)
#define OPVET_C_FRACTAL_LOAD(name, space, transposes)                                                        \
  template <typename T>                                                                                      \
  void name(T* to, T* from, uint16_t first_row, uint16_t first_column, uint8_t rows, uint8_t columns,        \
            int16_t stride, uint16_t to_stride) {                                                            \
    AscendC::LoadData(AscendC::LocalTensor<T>(opvet::sim::cube_view(to, opvet::sim::Space::space)),          \
                      AscendC::LocalTensor<T>(opvet::sim::cube_view(from, opvet::sim::Space::l1)),           \
                      AscendC::LoadData2DParamsV2(first_row, first_column, rows, columns, stride, to_stride, \
                                                  transposes, 0));                                           \
  }                                                                                                          \
  OPVET_C_WAITING(name)
// NOLINTEND(bugprone-macro-parentheses)
OPVET_C_MATRIX_LOAD(asc_copy_gm2l1_nd2nz, false)
OPVET_C_MATRIX_LOAD(asc_copy_gm2l1_dn2nz, true)
OPVET_C_FRACTAL_LOAD(asc_copy_l12l0a, l0a, false)
OPVET_C_FRACTAL_LOAD(asc_copy_l12l0a_transpose, l0a, true)
OPVET_C_FRACTAL_LOAD(asc_copy_l12l0b, l0b, false)
OPVET_C_FRACTAL_LOAD(asc_copy_l12l0b_transpose, l0b, true)

// The documents do not say whether its strides count the burst itself.
inline void asc_copy_gm2l1(void* to, const void* from, uint32_t bursts, uint32_t blocks, uint8_t padding,
                           uint64_t /*stride*/, uint32_t /*to_stride*/) {
  if (bursts > 1 || padding != 0)
    opvet::sim::unsupported("asc_copy_gm2l1 of several bursts, or with padding");
  opvet::sim::copy({"asc_copy_gm2l1"},
                   opvet::sim::cube_view(opvet::sim::as<uint8_t>(to), opvet::sim::Space::l1),
                   opvet::sim::place_at(opvet::sim::as<uint8_t>(from)).global, {bursts, blocks, 0, 0}, {});
}

template <typename T>
void asc_copy_l12l0b_trans(T* to, T* from, uint16_t start, uint8_t repeats, uint16_t stride, uint16_t gap,
                           uint16_t part_gap, uint16_t source_part_gap) {
  AscendC::LoadDataWithTranspose(
      AscendC::LocalTensor<T>(opvet::sim::cube_view(to, opvet::sim::Space::l0b)),
      AscendC::LocalTensor<T>(opvet::sim::cube_view(from, opvet::sim::Space::l1)),
      AscendC::LoadData2dTransposeParamsV2(start, repeats, stride, gap, part_gap, source_part_gap));
}

template <typename T>
void asc_copy_l12bt(uint64_t to, T* from, uint16_t widens, uint16_t bursts, uint16_t blocks, uint16_t gap,
                    uint16_t to_gap) {
  using opvet::sim::cube_view, opvet::sim::Space;
  using Number = std::conditional_t<std::is_void_v<T>, half, T>;
  const opvet::sim::Local source = cube_view(opvet::sim::as<Number>(from), Space::l1);
  opvet::sim::Local table = cube_view(reinterpret_cast<float*>(to), Space::bias);
  if (widens == 0 && !std::is_same_v<T, bfloat16_t>) table.element = source.element;
  opvet::sim::copy({"asc_copy_l12bt"}, table, source, {bursts, blocks, gap, to_gap});
}

inline void asc_copy_l12fb(void* to, void* from, uint16_t bursts, uint16_t length, uint16_t gap,
                           uint16_t to_gap) {
  using opvet::sim::as, opvet::sim::cube_view, opvet::sim::Space;
  opvet::sim::copy({"asc_copy_l12fb"}, cube_view(as<uint64_t>(to), Space::fixpipe),
                   cube_view(as<uint64_t>(from), Space::l1), {bursts, length, gap, to_gap});
}

template <typename Sum, typename A, typename B>
void asc_mmad(Sum* to, A* a, B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unit_flag,
              bool is_never_a_vector, bool starts_at_bias, bool starts_at_zero) {
  using opvet::sim::cube_view, opvet::sim::Space;
  opvet::sim::cube_work::multiply(
      {"asc_mmad"}, cube_view(to, Space::l0c), cube_view(a, Space::l0a), cube_view(b, Space::l0b), nullptr,
      {m, n, k, starts_at_zero, starts_at_bias, false, !is_never_a_vector, unit_flag, false});
}

inline void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t source_matrix, uint64_t destination_matrix) {
  AscendC::SetFixpipeNz2ndFlag(matrices, source_matrix, destination_matrix);
}
inline void asc_set_l0c_copy_prequant(uint64_t word) { AscendC::SetFixpipePreQuantFlag(word); }

// `scales` is their address over 128. Here a pointer has lost its low bits by that.
inline void asc_set_l0c2gm_config(uint64_t /*slopes*/, uint64_t scales, bool clears_unit_flags) {
  constexpr uint64_t kUnit = 128;
  const auto view_at = [](uint64_t address) {
    return opvet::sim::cube_view(reinterpret_cast<uint64_t*>(address), opvet::sim::Space::fixpipe);
  };
  const uint64_t near = scales * kUnit + kUnit - 1;
  AscendC::SetFixPipeConfig(AscendC::LocalTensor<uint64_t>(view_at(near - view_at(near).address % kUnit)),
                            clears_unit_flags);
}

template <typename T, typename Sum, typename Cache>
void asc_copy_l0c2gm(T* to, Sum* from, uint16_t columns, uint16_t rows, uint32_t to_stride, uint16_t stride,
                     Cache /*cache*/, uint8_t clips, uint8_t unit_flag, uint64_t mode, uint8_t relu,
                     bool splits, bool by_rows, uint64_t later_mode, uint8_t later_relu, bool later_clips,
                     uint8_t operation, bool dequantizes, bool pads, bool broadcasts, bool by_columns) {
  if (clips != 0 || relu > 1 || later_mode != 0 || later_relu != 0 || later_clips || operation != 0 ||
      dequantizes || pads || broadcasts || by_columns) {
    opvet::sim::unsupported("asc_copy_l0c2gm with more than quant_pre and a plain ReLU, or by columns");
  }
  const opvet::sim::ResultRegisters registers = opvet::sim::result_registers();
  using Layout = opvet::sim::ResultCopy::Layout;
  opvet::sim::cube_work::copy_result({"asc_copy_l0c2gm"}, opvet::sim::place_at(to),
                                     opvet::sim::cube_view(from, opvet::sim::Space::l0c), &registers.words,
                                     {by_rows ? Layout::rows : Layout::fractals,
                                      rows,
                                      columns,
                                      stride,
                                      static_cast<int64_t>(opvet::sim::bytes_of<T>(to_stride)),
                                      {static_cast<QuantMode_t>(mode), relu != 0, registers.word},
                                      unit_flag,
                                      splits,
                                      by_rows ? registers.matrices : 1,
                                      registers.source_matrix_stride,
                                      registers.destination_matrix_stride});
}
OPVET_C_WAITING(asc_copy_gm2l1)
OPVET_C_WAITING(asc_copy_l12l0b_trans)
OPVET_C_WAITING(asc_copy_l12bt)
OPVET_C_WAITING(asc_copy_l12fb)
OPVET_C_WAITING(asc_mmad)
OPVET_C_WAITING(asc_copy_l0c2gm)
