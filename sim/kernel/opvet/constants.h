#pragma once

// The vendor's constants that kernels use by name.

#include <cstddef>
#include <cstdint>

namespace AscendC {

inline constexpr int32_t MIX = 0, AIC = 1, AIV = 2;

inline constexpr uint16_t ONE_BLK_SIZE = 32, TWO_BLK_SIZE = 64;
inline constexpr int32_t DEFAULT_C0_SIZE = 32;
inline constexpr int32_t DEFAULT_BLK_NUM = 8;
inline constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
inline constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
inline constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
inline constexpr int32_t HALF_FACTOR = 2;
inline constexpr int32_t K_MAX_DIM = 8;

inline constexpr int32_t DEFAULT_BLK_STRIDE = 1;
inline constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
inline constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
inline constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
inline constexpr int32_t MAX_REPEAT_TIMES = 255;
inline constexpr uint64_t FULL_MASK = ~uint64_t{0};
inline constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
inline constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;

inline constexpr uint8_t B8_BYTE_SIZE = 1, B16_BYTE_SIZE = 2, B32_BYTE_SIZE = 4, B64_BYTE_SIZE = 8;
inline constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16, B32_DATA_NUM_PER_BLOCK = 8;
inline constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128, B32_DATA_NUM_PER_REPEAT = 64;
inline constexpr uint32_t B64_DATA_NUM_PER_REPEAT = 32;
inline constexpr uint32_t ONE_BLK_HALF_NUM = 16, ONE_BLK_FLOAT_NUM = 8;
inline constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128, ONE_REPEAT_FLOAT_SIZE = 64;
inline constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;

inline constexpr uint32_t F32_INF = 0x7f800000, F32_NEG_INF = 0xff800000, F32_NAN = 0x7fc00000;

inline constexpr int32_t BLOCK_CUBE = 16;
inline constexpr int32_t CUBE_MAX_SIZE = 256;
inline constexpr int32_t BYTE_PER_FRACTAL = 512;

inline constexpr size_t RESERVED_WORKSPACE = 16 << 20;
inline constexpr uint32_t TMP_UB_SIZE = 8 << 10;
inline constexpr uint32_t TOTAL_L0A_SIZE = 64 << 10, TOTAL_L0B_SIZE = 64 << 10;
#if __NPU_ARCH__ == 3510
inline constexpr uint32_t ONE_BLOCK_SIZE = 32;
inline constexpr uint32_t TOTAL_UB_SIZE = 248 << 10, TMP_UB_OFFSET = 248 << 10;
inline constexpr uint32_t TOTAL_L1_SIZE = 512 << 10, TOTAL_L0C_SIZE = 256 << 10;
#else
inline constexpr uint32_t TOTAL_UB_SIZE = 192 << 10, TMP_UB_OFFSET = 184 << 10;
inline constexpr uint32_t TOTAL_L1_SIZE = (512 << 10) - 256, TOTAL_L0C_SIZE = 128 << 10;
#endif
inline constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

}  // namespace AscendC
