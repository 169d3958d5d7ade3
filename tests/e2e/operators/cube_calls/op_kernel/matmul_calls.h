#pragma once

#include "basic_calls.h"
#include "lib/matmul_intf.h"

template <typename T, CubeFormat Format = CubeFormat::ND, LayoutMode Layout = LayoutMode::NONE>
using InGlobal = MatmulType<TPosition::GM, Format, T, true, Layout>;
using Halves = InGlobal<half>;
using Floats = InGlobal<float>;

inline constexpr MatmulApiStaticTiling kStaticTiling = GetMatmulApiTiling<Halves, Halves, Floats, Floats>(
    GetMMConfig<MatmulConfigMode::CONFIG_MDL>(MatmulShapeParams{kM, kN, kK, 16, 32, 32}));

struct MatmulCalls : BasicCalls {
  using BasicCalls::BasicCalls;

  // Runs `use` on the first vector core, with A and B set.
  template <typename A = Halves, typename B = Halves, typename C = Floats,
            template <const auto&, typename...> class Policy = Impl::Detail::MatmulPolicy, typename Use>
  void with_client(Use use) {
    Matmul<A, B, C, Floats, CFG_NORM, MatmulCallBackFunc<>, Policy> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &data.one_core);
    if (GetBlockIdx() != 0) return;
    product.SetTensorA(global<typename A::T>(a));
    product.SetTensorB(global<typename B::T>(b));
    use(product);
    product.End();
  }

  void on_all_cores() {
    const TCubeTiling& tiling = data.all_cores;
    Matmul<Halves, Halves, Floats> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
    if (GetBlockIdx() >= tiling.usedCoreNum) return;
    const int64_t down = Ceil(kM, tiling.singleCoreM);
    const int64_t row = GetBlockIdx() % down * tiling.singleCoreM;
    const int64_t column = GetBlockIdx() / down * tiling.singleCoreN;
    product.SetTensorA(global<half>(a)[row * kK]);
    product.SetTensorB(global<half>(b)[column]);
    product.SetBias(global<float>(extra)[column]);
    product.SetTail(min(tiling.singleCoreM, kM - row), min(tiling.singleCoreN, kN - column));
    product.IterateAll(global<float>(y)[row * kN + column]);
  }

  template <bool Waits>
  void tile_by_tile_into_ub() {
    with_client<Halves, Halves, MatmulType<TPosition::VECIN, CubeFormat::ND, float>>([&](auto& product) {
      const auto ub = buffer<float, TPosition::VECIN>();
      for (int tile = 0, done = 0; product.template Iterate<Waits>(); ++tile) {
        const int size = (tile % 2 == 0 ? 16 : kM - 16) * 32;
        product.template GetTensorC<Waits>(ub, 0, true);
        sync();
        DataCopy(global<float>(y)[done], ub, size);
        done += size;
      }
    });
  }

  template <typename T>
  void scaled(bool turns_scales) {
    using Factor = MatmulTypeWithScale<TPosition::GM, TPosition::GM, CubeFormat::ND, T, true>;
    with_client<Factor, Factor, Floats, Impl::Detail::MatmulWithScalePolicy>([&](auto& product) {
      product.SetOrgShape(kM, kN, kDeepK);
      product.SetSingleShape(kM, kN, kDeepK);
      product.SetTensorScaleA(global<fp8_e8m0_t>(extra), turns_scales);
      product.SetTensorScaleB(global<fp8_e8m0_t>(extra)[128], turns_scales);
      while (product.Iterate()) product.GetTensorC(global<float>(y));
    });
  }

  // Adds a triangle to the whole product.
  template <template <const auto&, typename...> class Policy>
  void triangle() {
    with_client([&](auto& product) { product.IterateAll(global<float>(y)); });
    with_client<Halves, Halves, Floats, Policy>(
        [&](auto& product) { product.IterateAll(global<float>(y), 1); });
  }

  void run_matmuls() {
    const auto result = global<float>(y);
    const auto all = [&](auto& product) { product.IterateAll(result); };
    if (is("matmul")) with_client(all);
    if (is("matmul_reads_its_bias") || is("matmul_forgets_its_bias")) {
      if (is("matmul_reads_its_bias")) global<float>(extra).GetValue(0);
      with_client(all);
    }
    if (is("matmul_on_all_cores")) on_all_cores();
    if (is("matmul_into_ub")) tile_by_tile_into_ub<true>();
    if (is("matmul_ahead_into_ub")) tile_by_tile_into_ub<false>();
    if (is("matmul_of_columns")) {
      with_client<InGlobal<half, CubeFormat::COLUMN_MAJOR>, Halves,
                  InGlobal<float, CubeFormat::COLUMN_MAJOR>>(all);
    }
    if (is("matmul_of_fractals")) {
      with_client<InGlobal<half, CubeFormat::NZ>, InGlobal<half, CubeFormat::NZ>,
                  InGlobal<float, CubeFormat::NZ>>([&](auto& product) {
        while (product.Iterate()) product.GetTensorC(result);
      });
    }
    if (is("matmul_transposed")) {
      with_client([&](auto& product) {
        product.SetTensorA(global<half>(a), true);
        product.SetTensorB(global<half>(b), true);
        product.template IterateAll<false>(result, 0, false, true);
        product.WaitIterateAll();
      });
    }
    if (is("matmul_in_two_steps")) {
      with_client([&](auto& product) {
        product.SetSingleShape(kM, kN, kK / 2);
        product.IterateAll(result);
        product.SetTensorA(global<half>(a)[kK / 2]);
        product.SetTensorB(global<half>(b)[kK / 2 * kN]);
        product.IterateAll(result, 1);
      });
    }
    if (is("matmul_never_in_sequence")) {
      with_client([&](auto& product) {
        product.IterateAll(result);
        product.SetSingleShape(16, 16, kK);
        product.IterateAll(result, 1, true);
      });
    }
    if (is("matmul_partial_sums")) {
      with_client([&](auto& product) {
        product.SetSingleShape(16, 32, kK / 2);
        product.Iterate();
        product.SetTensorA(global<half>(a)[kK / 2]);
        product.SetTensorB(global<half>(b)[kK / 2 * kN]);
        product.Iterate(true);
        product.GetTensorC(result, 0, true);
      });
    }
    if (is("matmul_from_the_chip")) {
      with_client<MatmulType<TPosition::VECOUT, CubeFormat::ND, half>,
                  MatmulType<TPosition::TSCM, CubeFormat::NZ, half>>([&](auto& product) {
        const auto ub = buffer<half, TPosition::VECOUT>();
        DataCopyPad(ub, global<half>(a), DataCopyExtParams(kM, kK * 2, 0, 0, 0),
                    DataCopyPadExtParams<half>());
        product.SetTensorA(ub);
        product.SetTensorB(strips<half>(b, kK, kN));
        product.IterateAll(result);
      });
    }
    if (is("matmul_requantized")) {
      with_client<InGlobal<int8_t>, InGlobal<int8_t>, InGlobal<int8_t>>([&](auto& product) {
        product.SetQuantVector(global<uint64_t>(extra));
        while (product.Iterate()) product.GetTensorC(global<int8_t>(y));
      });
    }
    if (is("matmul_scaled")) scaled<fp8_e4m3fn_t>(false);
    if (is("matmul_scaled_turned")) scaled<fp4x2_e2m1_t>(true);
    if (is("matmul_upper_triangle")) triangle<Impl::Detail::TrianUpperMatmulPolicy>();
    if (is("matmul_lower_triangle")) triangle<Impl::Detail::TrianLowerMatmulPolicy>();
    if (is("matmul_batches")) {
      using Batches = InGlobal<half, CubeFormat::ND, LayoutMode::NORMAL>;
      with_client<Batches, Batches>([&](auto& product) { product.IterateBatch(result, 4, 2, false); });
    }
    if (is("matmul_batches_apart")) {
      using Batches = InGlobal<half, CubeFormat::ND, LayoutMode::NORMAL>;
      with_client<Batches, InGlobal<half, CubeFormat::NZ, LayoutMode::NORMAL>>(
          [&](auto& product) { product.IterateBatch(result, 2, 2, false, 2 * kM * kK); });
    }
    if (is("matmul_batches_by_heads")) {
      using Heads = InGlobal<half, CubeFormat::ND, LayoutMode::BSNGD>;
      with_client<Heads, Heads, InGlobal<float, CubeFormat::ND, LayoutMode::BSNGD>>([&](auto& product) {
        product.SetTensorB(global<half>(b), true);
        product.IterateBatch(result, 4, 2, false);
      });
    }
    if (is("matmul_on_cube_core")) {
      MatmulImpl<Halves, Halves, InGlobal<half>, Floats, kStaticTiling> product;
      product.Init(static_cast<const TCubeTiling*>(nullptr), &pipe);
      product.SetTensorA(global<half>(a));
      product.SetTensorB(global<half>(b));
      product.SetBias(global<float>(extra));
      while (product.Iterate()) product.GetTensorC(global<half>(y));
    }
  }
};
