#pragma once

// A is 30 by 60 and B 60 by 64, unless a case says otherwise. The golden has what each case must give.

#include "kernel_operator.h"

using namespace AscendC;

inline constexpr uint16_t kM = 30, kN = 64, kK = 60, kPaddedM = 32, kPaddedK = 64, kDeepK = 128;
inline constexpr bool kIs950 = __NPU_ARCH__ == 3510;

struct BasicCalls {
  BasicCalls(GM_ADDR first, GM_ADDR second, GM_ADDR third, GM_ADDR output, const CubeCallsTilingData& given)
      : a(first), b(second), extra(third), y(output), data(given) {}

  bool is(const char* name) const {
    int at = 0;
    while (name[at] != 0 && name[at] == static_cast<char>(data.name[at])) ++at;
    return name[at] == static_cast<char>(data.name[at]);
  }
  template <typename T>
  static GlobalTensor<T> global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<T*>(address));
    return tensor;
  }
  template <typename T, TPosition Position>
  LocalTensor<T> buffer(uint32_t bytes = 16384) {
    TBuf<Position> made;
    pipe.InitBuffer(made, bytes);
    return made.template Get<T>();
  }
  static void sync() { PipeBarrier<PIPE_ALL>(); }

  template <typename T>
  LocalTensor<T> strips(GM_ADDR from, uint16_t rows, uint16_t columns) {
    const auto l1 = buffer<T, TPosition::A1>();
    DataCopy(l1, global<T>(from), Nd2NzParams(1, rows, columns, 0, columns, AlignUp(rows, 32), 1, 0));
    sync();
    return l1;
  }
  template <typename T>
  LocalTensor<T> left(const LocalTensor<T>& l1, uint8_t blocks = kPaddedK * sizeof(T) / 32) {
    const auto l0 = buffer<T, TPosition::A2>();
    if (kIs950) LoadData(l0, l1, LoadData2DParamsV2(0, 0, 2, blocks, 2, 2, false, 0));
    for (uint16_t band = 0; band < 2 && !kIs950; ++band)
      LoadData(l0[band * blocks * 512 / sizeof(T)], l1, LoadData2DParams(band, blocks, 2, 0, 0, false, 0));
    return l0;
  }
  template <typename T>
  LocalTensor<T> left() {
    return left(strips<T>(a, kM, kK));
  }
  // From B's transpose.
  template <typename T>
  LocalTensor<T> right(uint16_t depth = kK) {
    const auto l0 = buffer<T, TPosition::B2>();
    LoadData(l0, strips<T>(b, kN, depth),
             LoadData2DParams(0, 4 * Ceil(depth * sizeof(T), 32), 1, 0, 0, false, 0));
    return l0;
  }
  template <typename Sum = float, typename T>
  LocalTensor<Sum> product(const LocalTensor<T>& first, const LocalTensor<T>& second, uint16_t m = kM,
                           uint16_t k = kK) {
    const auto sums = buffer<Sum, TPosition::CO1>();
    sync();
    Mmad(sums, first, second, MmadParams(m, kN, k, 0, false, true));
    sync();
    return sums;
  }
  template <typename T = half, typename Sum = float>
  LocalTensor<Sum> product() {
    return product<Sum>(left<T>(), right<T>());
  }
  static FixpipeParamsV220 rows(QuantMode_t mode = NoQuant, int64_t word = 0) {
    return {kN, kM, kPaddedM, kN, false, mode, word, 1, 0, 0, 0};
  }
  template <typename T>
  void store(const LocalTensor<T>& sums) {
    Fixpipe(global<T>(y), sums, rows());
  }
  template <typename T>
  LocalTensor<T> extra_in_l1() {
    const auto l1 = buffer<T, TPosition::C1>();
    DataCopy(l1, global<T>(extra), kN);
    sync();
    return l1;
  }

  template <typename T, typename Sum>
  void transpose_right_by_squares() {
    constexpr uint16_t kSide = sizeof(T) == 1 ? 32 : 16;
    constexpr uint16_t kAcross = kN / kSide;
    const auto l1 = buffer<T, TPosition::B1>();
    const auto l0 = buffer<T, TPosition::B2>();
    // A band at a time, so that the fractals of each square lie together.
    for (uint16_t row = 0; row < kK; row += kSide) {
      DataCopy(l1[row * kN], global<T>(b)[row * kN],
               Nd2NzParams(1, min(kSide, kK - row), kN, 0, kN, kSide, 1, 0));
      sync();
      LoadDataWithTranspose(
          l0[row * kN], l1,
          LoadData2dTransposeParams(row / kSide * kAcross, kAcross, 1, sizeof(T) == 1 ? 1 : 0,
                                    sizeof(T) == 4 ? kAcross - 1 : 0));
    }
    store(product<Sum>(left<T>(), l0));
  }
  template <typename T, typename Sum>
  void transpose_right_whole() {
    const auto l0 = buffer<T, TPosition::B2>();
    LoadData(l0, strips<T>(b, kK, kN), LoadData2DParamsV2(0, 0, 4, kN * sizeof(T) / 32, 4, 4, true, 0));
    store(product<Sum>(left<T>(), l0));
  }
  template <TPosition Position, typename T>
  LocalTensor<T> transposed_as_picture(GM_ADDR from, uint16_t columns) {
    const auto l0 = buffer<T, Position>();
    LoadData3DParamsV2<T> picture;
    picture.l1H = 1;
    picture.l1W = picture.mExtension = kPaddedK;
    picture.channelSize = picture.kExtension = AlignUp(columns, 16);
    picture.enTranspose = Position == TPosition::A2;
    LoadData(l0, strips<T>(from, kK, columns), picture);
    return l0;
  }

  void run_loads() {
    if (is("squares_of_bytes")) transpose_right_by_squares<int8_t, int32_t>();
    if (is("squares_of_halves")) transpose_right_by_squares<half, float>();
    if (is("squares_of_floats")) transpose_right_by_squares<float, float>();
    if (is("whole_bytes")) transpose_right_whole<int8_t, int32_t>();
    if (is("whole_floats")) transpose_right_whole<float, float>();
    if (is("pictures_of_floats")) {
      store(product(transposed_as_picture<TPosition::A2, float>(a, kM),
                    transposed_as_picture<TPosition::B2, float>(b, kN)));
    }
    if (is("packed_convolution")) {
      const auto picture = buffer<half, TPosition::A2>(), filter = buffer<half, TPosition::B2>();
      const uint8_t border[] = {1, 0, 1, 0};
      SetFmatrix(11, 6, border, FmatrixMode::FMATRIX_LEFT);
      SetLoadDataPaddingValue(half(3));
      SetLoadDataRepeatWithStride({0, 1, 0, 2});
      Load3DBitModeParam windows;
      windows.SetConfig0(64 | kM << 16);
      windows.SetConfig1(1 | 2 << 6 | 2 << 12 | 2 << 20 | 1 << 28 | 2ULL << 36 | 16ULL << 48);
      LoadData<TPosition::A2, TPosition::A1>(picture, strips<half>(a, 66, 16), windows);
      LoadData<TPosition::B2, TPosition::B1>(
          filter, strips<half>(b, 64, kN), Load2DBitModeParam(LoadData2DParamsV2(0, 0, 4, 4, 4, 4, true, 0)));
      store(product(picture, filter, kM, 64));
    }
    if (is("convolution")) {
      // A picture of 11 by 6 with 16 channels, a filter of 2 by 2, and a border of 3 at the left and the top.
      const auto l0 = buffer<half, TPosition::A2>();
      const uint8_t border[] = {1, 0, 1, 0};
      LoadData(l0, strips<half>(a, 66, 16),
               LoadData3DParamsV2<half>(border, 11, 6, 16, 64, kM, 0, 0, 1, 2, 2, 2, 1, 2, false, false, 3));
      store(product(l0, right<half>(64), kM, 64));
    }
    if (is("by_columns")) {
      const auto l1 = buffer<half, TPosition::A1>();
      DataCopy(l1, global<half>(a), Dn2NzParams(1, kM, kK, 0, kM, kPaddedM, 1, 0));
      sync();
      store(product(left(l1), right<half>()));
    }
    if (is("fractals_from_global")) {
      const auto l1 = buffer<half, TPosition::A1>();
      LoadData(l1, global<half>(a), LoadData2DParams(7, 8, 1, 0, 0, false, 1));
      sync();
      store(product(left(l1), right<half>()));
    }
    if (is("filled")) {
      const auto l1 = strips<half>(a, kM, kK);
      Fill(l1, InitConstValueParams<half>(4, 3, kPaddedM - 3, 2));
      sync();
      store(product(left(l1), right<half>()));
    }
    if (is("from_vector_cores")) {
      const auto l1 = buffer<half, TPosition::A1>();
      const auto ub = buffer<half, TPosition::VECCALC>();
      if ASCEND_IS_AIV {
        const int64_t first = GetSubBlockIdx() * kM / 2;
        DataCopy(ub, global<half>(a)[first * kPaddedK], kM / 2 * kPaddedK);
        sync();
        DataCopy(l1[first * 16], ub, Nd2NzParams(1, kM / 2, kPaddedK, 0, kPaddedK, kPaddedM, 1, 0));
        CrossCoreSetFlag<4, PIPE_MTE3>(1);
      } else {
        for (const int id : {1, 17}) CrossCoreWaitFlag<4, PIPE_MTE1>(id);
        store(product(left(l1), right<half>()));
      }
    }
  }

  template <typename Bias>
  void add_bias() {
    const auto table = buffer<float, TPosition::C2>(kN * 4);
    const auto sums = buffer<float, TPosition::CO1>();
    DataCopy(table, extra_in_l1<Bias>(), DataCopyParams(1, kN * sizeof(Bias) / (kIs950 ? 32 : 64), 0, 0));
    const auto first = left<half>(), second = right<half>();
    sync();
    Mmad(sums, first, second, table, MmadParams(kM, kN, kK, 0, true, false));
    sync();
    store(sums);
  }

  // Of kDeepK. The 4-bit B is not stored as its transpose, and its Mmad implies the scales.
  template <typename T>
  void with_scales() {
    constexpr bool kIsPacked = std::is_same_v<T, fp4x2_e2m1_t>;
    constexpr uint16_t kBlocks = kIsPacked ? 2 : 4;
    const auto scales = buffer<fp8_e8m0_t, TPosition::A1>();
    DataCopy(scales, global<fp8_e8m0_t>(extra), 384);
    const auto first = buffer<T, TPosition::A2>(), second = buffer<T, TPosition::B2>();
    const auto sums = buffer<float, TPosition::CO1>();
    LoadData(first, strips<T>(a, kM, 32 * kBlocks), scales,
             LoadData2DParamsV2(0, 0, 2, kBlocks, 2, 2, false, 0), LoadData2DMxParams(0, 0, 2, 2, 2, 2));
    LoadData(second, kIsPacked ? strips<T>(b, kDeepK, kN / 2) : strips<T>(b, kN, kDeepK), scales,
             kIsPacked ? LoadData2DParamsV2(0, 0, 8, 1, 8, 4, true, 0)
                       : LoadData2DParamsV2(0, 0, 4, 4, 4, 4, false, 0),
             LoadData2DMxParams(2, 0, 4, 2, 2, 2));
    sync();
    const MmadParams shape(kM, kN, kDeepK, 0, false, true);
    kIsPacked ? Mmad(sums, first, second, shape) : MmadMx(sums, first, second, shape);
    sync();
    store(sums);
  }

  void run_products() {
    if (is("halves")) store(product());
    if (is("bfloats")) store(product<bfloat16_t>());
    if (is("floats")) store(product<float>());
    if (is("bytes")) store(product<int8_t, int32_t>());
    if (is("small_floats")) store(product<fp8_e4m3fn_t>());
    if (is("scaled")) with_scales<fp8_e4m3fn_t>();
    if (is("scaled_nibbles")) with_scales<fp4x2_e2m1_t>();
    if (is("nibbles")) {
      store(product<int32_t>(left(strips<int8_t>(a, kM, kK / 2), 1).ReinterpretCast<int4b_t>(),
                             right<int8_t>(kK / 2).ReinterpretCast<int4b_t>()));
    }
    if (is("hf32")) {
      SetHF32Mode(HF32Mode::ENABLE);
      store(product<float>());
    }
    if (is("float_bias")) add_bias<float>();
    if (is("half_bias")) add_bias<half>();
    if (is("vector")) {
      const auto l0 = buffer<half, TPosition::A2>();
      LoadData(l0, strips<half>(a, 4, 16), LoadData2DParams(0, 1, 1, 0, 0, false, 0));
      Fixpipe(global<float>(y), product(l0, right<half>(), 1), FixpipeParamsV220(kN, 1, 16, kN, false));
    }
    if (is("twice_with_unit_flags")) {
      const auto sums = buffer<float, TPosition::CO1>();
      const auto first = left<half>(), second = right<half>();
      sync();
      Mmad(sums, first, second, MmadParams(kM, kN, kK, 2, false, true));
      PipeBarrier<PIPE_M>();
      Mmad(sums, first, second, MmadParams(kM, kN, kK, 3, false, false));
      FixpipeParamsV220 how = rows();
      how.unitFlag = 3;
      Fixpipe(global<float>(y), sums, how);
    }
  }

  void run_results() {
    // A scale of 0.75, an offset of -5, and signed bytes.
    constexpr int64_t kWord = 0x3f400000 | int64_t{512 - 5} << 37 | int64_t{1} << 46;
    if (is("to_halves_with_relu"))
      Fixpipe(global<half>(y), product(),
              FixpipeParamsV220(kN, kM, kPaddedM, kN, true, F322F16, 0, 1, 0, 0, 0));
    if (is("to_bfloats")) Fixpipe(global<bfloat16_t>(y), product(), rows(F322BF16));
    if (is("dequantized")) Fixpipe(global<half>(y), product<int8_t, int32_t>(), rows(DEQF16, kWord));
    if (is("quantized")) Fixpipe(global<int8_t>(y), product(), rows(QF322B8_PRE, kWord));
    if (is("requantized_by_column"))
      Fixpipe(global<int8_t>(y), product<int8_t, int32_t>(), extra_in_l1<uint64_t>(), rows(VREQ8));
    if (is("to_fractals"))
      Fixpipe<float, float, CFG_NZ>(global<float>(y), product(), {kN, kM, kPaddedM, kM * 2, false});
    if (is("to_merged_fractals")) {
      Fixpipe<int8_t, float, CFG_NZ>(global<int8_t>(y), product(),
                                     {48, kM, kPaddedM, kM, false, QF322B8_PRE, kWord, 1, 0, 0, 0});
    }
    if (is("to_split_fractals")) {
      Fixpipe<float, float, CFG_NZ>(global<float>(y), product(),
                                    {kN, kM, kPaddedM, kM, false, NoQuant, 0, 1, 0, 0, 0, true});
    }
    if (is("two_matrices"))
      Fixpipe(global<float>(y), product(), {32, kM, kPaddedM, 32, false, NoQuant, 0, 2, 4, 32 * kM, 0});
    if (is("to_columns")) {
      FixpipeParamsArch3510<CO2Layout::COLUMN_MAJOR> how(kN, kM, kPaddedM, kM);
      how.params = {1, 0, 0, 1};
      Fixpipe<float, float, CFG_COLUMN_MAJOR>(global<float>(y), product(), how);
    }
    if (is("added_atomically")) {
      const auto sums = product();
      store(sums);
      sync();
      SetAtomicAdd<float>();
      store(sums);
      SetAtomicNone();
    }
    if (is("by_registers") || is("scales_by_register")) {
      const auto scales = buffer<uint64_t, TPosition::C2PIPE2GM>(kN * 8);
      DataCopy(scales, extra_in_l1<uint64_t>(), kN);
      SetFixPipeConfig(scales);
      SetFixpipeNz2ndFlag(1, 0, 0);
      const auto sums = product<int8_t, int32_t>();
      if (is("by_registers"))
        DataCopy(global<int8_t>(y), sums, DataCopyCO12DstParams(kN, kM, kN, kPaddedM, VREQ8, 0, false, true));
      else
        Fixpipe(global<int8_t>(y), sums, rows(VREQ8));
    }
    if (is("back_to_l1")) {
      const auto l1 = buffer<half, TPosition::A1>();
      Fixpipe<half, float, CFG_NZ>(l1, product(),
                                   {kN, kM, kPaddedM, kPaddedM, false, F322F16, 0, 1, 0, 0, 0});
      sync();
      store(product(left(l1), right<half>()));
    }
    if (is("to_vector_cores")) {
      const auto ub = buffer<float, TPosition::VECCALC>();
      if ASCEND_IS_AIC {
        FixpipeParamsArch3510<> how(kN, kM, kPaddedM, kN);
        how.dualDstCtl = 1;
        Fixpipe(ub, product(), how);
        CrossCoreSetFlag<2, PIPE_FIX>(0);
      } else {
        CrossCoreWaitFlag<2, PIPE_MTE3>(0);
        DataCopy(global<float>(y)[GetSubBlockIdx() * kM / 2 * kN], ub, kM / 2 * kN);
      }
    }
  }

  GM_ADDR a;
  GM_ADDR b;
  GM_ADDR extra;
  GM_ADDR y;
  const CubeCallsTilingData& data;
  TPipe pipe;
};
