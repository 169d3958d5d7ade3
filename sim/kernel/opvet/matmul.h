#pragma once

// Matmul, which comes only with the vendor's headers for it, since ASCENDC_CUBE_ONLY may be defined before
// them.

#include "../kernel_operator.h"
#include "matmul_config.h"

namespace opvet::sim {

constexpr MatmulRequest::Format matmul_format(CubeFormat format) {
  switch (format) {
    case CubeFormat::NZ: return MatmulRequest::Format::fractals;
    case CubeFormat::ND_ALIGN: return MatmulRequest::Format::padded_rows;
    case CubeFormat::COLUMN_MAJOR: return MatmulRequest::Format::columns;
    default: return MatmulRequest::Format::rows;
  }
}

// The axes B, S, N, G and D of an operand of IterateBatch.
struct BatchSpread {
  // The length of a row that holds a row of several matrices, or 0 if each matrix lies by itself.
  int64_t row_in(LayoutMode layout) const {
    const int64_t times = layout == LayoutMode::BSNGD ? 1 : layout == LayoutMode::SBNGD ? batches : 0;
    return times * heads * groups * width;
  }

  // Of the matrix of that number.
  int64_t start_in(LayoutMode layout, int64_t matrix) const {
    if (layout == LayoutMode::SBNGD) return matrix * width;
    const int64_t together = layout == LayoutMode::BSNGD ? heads * groups : 1;
    return matrix / together * together * height * width + matrix % together * width;
  }

  int64_t batches, height, heads, groups, width;
};

// Libraries have operand types of their own.
template <typename Type, typename = void>
inline constexpr bool kIsSparseType = false;
template <typename Type>
inline constexpr bool kIsSparseType<Type, std::void_t<decltype(Type::indexPosition)>> = true;

// It works on the cores of one kind, `Caller`, and does nothing on the others.
template <int32_t Caller, typename A, typename B, typename C, typename Bias, const auto& Config,
          typename Callbacks, MatmulPolicy Policy>
class MatmulObject {
 public:
  using AType = A;
  using BType = B;
  using CType = C;
  using BiasType = Bias;
  using CallBack = Callbacks;

  static constexpr bool kIsClient = Caller == AscendC::AIV;

  void Init(const TCubeTiling* given, AscendC::TPipe* /*pipe*/ = nullptr) {
    if constexpr (g_coreType == Caller) {
      if (const char* lacking = what_is_lacking()) unsupported(lacking);
      request_.policy = Policy;
      request_.object = cube_work::begin_matmul({"Init"});
      if (given != nullptr || kHasStaticTiling) take_tiling(given != nullptr ? *given : TCubeTiling());
    }
  }

  void serve(const TCubeTiling* given) {
    if (given != nullptr || kHasStaticTiling) take_tiling(given != nullptr ? *given : TCubeTiling());
    request_.a.place = place_of(AscendC::GlobalTensor<typename A::T>());
    request_.b.place = place_of(AscendC::GlobalTensor<typename B::T>());
    // A factor that its clients keep in L1 has no tiles.
    if (AscendC::PhyPosIsL1(A::pos)) request_.tiling.depth_a = 0;
    if (AscendC::PhyPosIsL1(B::pos)) request_.tiling.depth_b = 0;
    cube_work::serve_matmul({"REGIST_MATMUL_OBJ"}, request_);
  }

  void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
  void SetOrgShape(int m, int n, int ka, int kb, int result_n = 0) {
    request_.whole_m = m;
    request_.whole_n = n;
    request_.whole_ka = ka;
    request_.whole_kb = kb;
    request_.whole_result_n = result_n;
  }
  void SetTail(int m = -1, int n = -1, int k = -1) {
    if (m != -1) request_.m = m;
    if (n != -1) request_.n = n;
    if (k != -1) request_.k = k;
    next_tile_ = 0;
  }
  void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }

  template <template <typename> class Tensor>
  void SetTensorA(const Tensor<typename A::T>& tensor, bool is_transposed = false) {
    request_.a = {place_of(tensor), matmul_format(A::format), is_transposed, A::isTrans};
    next_tile_ = 0;
  }
  template <template <typename> class Tensor>
  void SetTensorB(const Tensor<typename B::T>& tensor, bool is_transposed = false) {
    request_.b = {place_of(tensor), matmul_format(B::format), is_transposed, B::isTrans};
    next_tile_ = 0;
  }
  template <template <typename> class Tensor>
  void SetTensorScaleA(const Tensor<fp8_e8m0_t>& tensor, bool is_transposed = false) {
    request_.scales_of_a = {place_of(tensor), matmul_format(A::scaleFormat), is_transposed, A::isScaleTrans};
  }
  template <template <typename> class Tensor>
  void SetTensorScaleB(const Tensor<fp8_e8m0_t>& tensor, bool is_transposed = false) {
    request_.scales_of_b = {place_of(tensor), matmul_format(B::scaleFormat), is_transposed, B::isScaleTrans};
  }
  template <template <typename> class Tensor>
  void SetBias(const Tensor<typename Bias::T>& tensor) {
    request_.bias = place_of(tensor);
    request_.has_bias = kConfig.enableSetBias && tiling_has_bias_;
    if constexpr (g_coreType == Caller) cube_work::state_bias({"SetBias"}, &request_.bias, request_.has_bias);
    next_tile_ = 0;
  }
  void SetSparseIndex(const AscendC::GlobalTensor<uint8_t>& indices) { request_.indices = place_of(indices); }
  void DisableBias() {
    request_.has_bias = false;
    if constexpr (g_coreType == Caller) cube_work::state_bias({"DisableBias"}, nullptr, false);
  }
  void ClearBias() { DisableBias(); }

  void SetQuantScalar(uint64_t word) {
    request_.word = word;
    request_.has_word = true;
    request_.has_words = false;
  }
  template <template <typename> class Tensor>
  void SetQuantVector(const Tensor<uint64_t>& words) {
    request_.words = place_of(words);
    request_.has_words = true;
  }
  void SetHF32(bool is_on = false, int32_t ties_go_away = 0) {
    request_.hf32 = !is_on ? Hf32::off : ties_go_away != 0 ? Hf32::ties_away : Hf32::ties_to_even;
  }
  void SetSubBlockIdx(uint8_t index) { request_.vector_core = index & 1; }
  uint8_t GetSubBlockIdx() const { return request_.vector_core; }

  // Without `Waits`, the first call computes every tile, and GetTensorC takes them in turn.
  template <bool Waits = true>
  bool Iterate(bool adds = false) {
    if constexpr (g_coreType == Caller) {
      if (kIsShared && Policy != MatmulPolicy::split_rows)
        unsupported("Iterate of a Matmul that shares both its factors");
      share("Iterate");
      if (!has_next_tile()) return false;
      are_tiles_queued_ = !Waits && kIsClient;
      if (!are_tiles_queued_) {
        cube_work::compute_tile({"Iterate"}, request_, next_tile_, adds, false);
        cube_work::wait_for_matmul({"Iterate"});
      }
      for (int64_t tile = 0; are_tiles_queued_ && next_tile_ == 0 && tile < tile_count(); ++tile)
        cube_work::compute_tile({"Iterate"}, request_, tile, adds, tile != 0);
      ++next_tile_;
      return true;
    }
    return false;
  }
  template <bool Waits = true, typename T>
  bool Iterate(bool adds, const AscendC::LocalTensor<T>& sums) {
    if (g_coreType != Caller || !has_next_tile()) return false;
    if constexpr (g_coreType == Caller)
      cube_work::compute_tile_in({"Iterate"}, request_, next_tile_++, adds, sums.view);
    return true;
  }

  template <bool Waits = true, bool Pads = false, template <typename> class Tensor>
  void GetTensorC(const Tensor<typename C::T>& to, uint8_t atomic = 0, bool is_packed = false) {
    if (Pads) unsupported("GetTensorC with doPad");
    // What is fetched into UB has been computed, but may still be on its way there.
    const bool waits = Waits || (!place_of(to).is_global && kIsAscend950);
    if constexpr (g_coreType == Caller)
      cube_work::take_tile({"GetTensorC"}, request_, {place_of(to), atomic, is_packed, waits},
                           !are_tiles_queued_);
  }
  template <bool Waits = true>
  void GetTensorC(const AscendC::GlobalTensor<typename C::T>& to,
                  const AscendC::LocalTensor<typename C::T>& also, uint8_t atomic = 0,
                  bool is_packed = false) {
    if constexpr (g_coreType == Caller)
      cube_work::take_tile({"GetTensorC"}, request_, {place_of(to), atomic, is_packed, Waits}, true);
    GetTensorC<Waits>(also, 0, is_packed);
  }
  template <bool Waits = true>
  AscendC::GlobalTensor<typename C::T> GetTensorC(uint8_t /*atomic*/ = 0, bool /*is_packed*/ = false) {
    unsupported("GetTensorC that leaves its tile in the workspace");
  }

  template <bool Waits = true, template <typename> class Tensor>
  void IterateAll(const Tensor<typename C::T>& to, uint8_t atomic = 0, bool is_packed = false,
                  bool /*is_waited_for*/ = false, bool is_fake = false) {
    if constexpr (g_coreType == Caller) {
      if (kIsShared && !place_of(to).is_global)
        unsupported("IterateAll into UB of a Matmul that shares both its factors");
      share("IterateAll");
      // Whatever its documents say, the vendor's passes this on only under one policy.
      is_packed &= Policy == MatmulPolicy::three_by_three;
      if (!is_fake && (!kIsShared || place_in_block() == 0))
        cube_work::compute_all({"IterateAll"}, request_, {place_of(to), atomic, is_packed, Waits});
      if (Waits) share("IterateAll");
    }
    next_tile_ = 0;
  }

  void SetBatchNum(int32_t of_a, int32_t of_b) {
    batches_of_a_ = of_a;
    batches_of_b_ = of_b;
  }
  // A client names the batches here, and the cube core with SetBatchNum.
  template <bool Waits = true, bool IsWaitedFor = false, template <typename> class Tensor>
  void IterateBatch(const Tensor<typename C::T>& to, uint32_t first, uint32_t second, bool /*is_packed*/,
                    uint32_t stride_of_a = 0, uint32_t stride_of_b = 0, uint32_t /*reserved*/ = 0,
                    bool adds = false, uint8_t atomic = 0) {
    if constexpr (g_coreType == Caller) {
      if (A::layout == LayoutMode::NONE || kIsShared || C::format == CubeFormat::NZ ||
          C::format == CubeFormat::COLUMN_MAJOR || (kIsClient ? adds : first != 0)) {
        unsupported(
            "IterateBatch with no LayoutMode, with shared factors or partial sums, or into NZ or columns");
      }
      if (kIsClient) SetBatchNum(first, second);
      if (A::layout != LayoutMode::NORMAL && spreads_.c.groups < ::max(spreads_.a.groups, spreads_.b.groups))
        unsupported("IterateBatch that sums over G");
      const int64_t batches = ::max(batches_of_a_, batches_of_b_);
      const int64_t row = C::format == CubeFormat::ND_ALIGN
                              ? AscendC::AlignUp(request_.n, AscendC::AuxGetC0Size<typename C::T>())
                              : request_.n;
      const int64_t interleaved = place_of(to).is_global ? spreads_.c.row_in(C::layout) : 0;
      for (int64_t batch = 0; batch < batches; ++batch) {
        MatmulRequest one = request_of_batch(batch, batches, stride_of_a, stride_of_b);
        one.whole_result_n = interleaved != 0 ? interleaved : row;
        cube_work::compute_all(
            {"IterateBatch"}, one,
            {place_of(to[batch * (interleaved != 0 ? spreads_.c.width : request_.m * row)]),
             kIsClient ? atomic : second, false, Waits});
      }
    }
  }

  // Its results go to the tensor of SetWorkspace.
  template <bool Waits = true, bool IsWaitedFor = false>
  void IterateNBatch(uint32_t rounds, uint32_t of_a, uint32_t of_b, bool is_packed, uint32_t stride_of_a = 0,
                     uint32_t stride_of_b = 0, uint32_t /*reserved*/ = 0) {
    if constexpr (g_coreType == Caller) {
      if (!kIsClient || of_a != of_b || is_packed || stride_of_a != 0 || stride_of_b != 0 ||
          spreads_.a.groups != spreads_.b.groups || A::format != CubeFormat::ND ||
          B::format != CubeFormat::ND) {
        unsupported(
            "IterateNBatch, but from a vector core and for ND batches of one size that lie as their layouts "
            "say");
      }
      const MatmulRequest first = request_;
      for (int64_t batch = 0; batch < int64_t{rounds} * of_a; batch += of_a) {
        request_.a.place =
            advanced(first.a.place, bytes_of<typename A::T>(spreads_.a.start_in(A::layout, batch)));
        request_.b.place =
            advanced(first.b.place, bytes_of<typename B::T>(spreads_.b.start_in(B::layout, batch)));
        if (kConfig.isBiasBatch)
          request_.bias = advanced(first.bias, bytes_of<typename Bias::T>(batch * first.n));
        IterateBatch<Waits>(workspace_[spreads_.c.start_in(C::layout, batch)], of_a, of_b, false);
      }
      request_ = first;
    }
  }

  void WaitIterateAll() { wait("WaitIterateAll"); }
  void WaitIterateBatch() { wait("WaitIterateBatch"); }
  void WaitGetTensorC() { wait("WaitGetTensorC"); }
  void End() {
    if constexpr (g_coreType == Caller) cube_work::end_matmul({"End"});
    next_tile_ = 0;
  }

  template <typename T>
  void SetWorkspace(const T* start, int /*elements*/) {
    workspace_.SetGlobalBuffer(as<typename C::T>(start));
  }
  template <typename T>
  void SetWorkspace(const AscendC::GlobalTensor<T>& space) {
    SetWorkspace(space.GetPhyAddr(), 0);
  }
  // Results are kept by the simulator, so this space stays unused. Only callbacks read the rest.
  void SetLocalWorkspace(const AscendC::LocalTensor<uint8_t>& /*space*/) {}
  template <typename T>
  void SetSelfDefineData(T /*data*/) {}
  void SetUserDefInfo(uint64_t /*address*/) {}

 private:
  static constexpr MatmulConfig kConfig = AscendC::ToMatmulConfig(Config);
  static constexpr bool kHasStaticTiling = !std::is_same_v<std::decay_t<decltype(Config)>, MatmulConfig>;

  // Then the cube core does the first vector core's request, once both have made one.
  static constexpr bool kIsShared = kIsClient && A::ibShare && B::ibShare;

  static constexpr const char* what_is_lacking() {
    if (!Callbacks::kIsEmpty) return "Matmul's callbacks";
    if (Policy == MatmulPolicy::unknown) return "a MatmulPolicy of the kernel's own";
    if (Policy == MatmulPolicy::split_rows && !kIsShared) return "SplitMMatmulPolicy without shared factors";
    if (kIsClient && kConfig.enableMixDualMaster) return "Matmul's enableMixDualMaster";
    if (kConfig.intraBlockPartSum) return "Matmul's intraBlockPartSum";
    if (A::format == CubeFormat::SCALAR || B::format == CubeFormat::SCALAR) return "Matmul of a scalar";
    if (sizeof(typename A::T) != sizeof(typename B::T)) return "a Matmul that widens one of its factors";
    return nullptr;
  }

  void take_tiling(TCubeTiling tiling) {
    // A static tiling only allows a bias.
    const bool asks_for_bias = tiling.isBias != 0;
    if constexpr (kHasStaticTiling) {
#define OPVET_TAKE_STATIC_FIELD(type, name) \
  if (Config.name != -1) tiling.name = Config.name;
      OPVET_FIELDS_OF_TCubeTiling(OPVET_TAKE_STATIC_FIELD)
#undef OPVET_TAKE_STATIC_FIELD
    }
    SetOrgShape(tiling.M, tiling.N, tiling.Ka, tiling.Kb);
    SetTail(tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK);
    request_.tiling = {tiling.baseM, tiling.baseN, tiling.baseK, tiling.depthA1,          tiling.depthB1,
                       tiling.dbL0A, tiling.dbL0B, tiling.dbL0C, tiling.iterateOrder == 1};
    request_.tiling.asks_for_bias = asks_for_bias;
    request_.tiling.stamp = TilingStamp(tiling.depthBL1CacheUB);
    // Steps other than those of opvet's tiling are the operator's own choice, and so is its use of L1.
    if (request_.tiling.stamp.is_set() && tiling.stepKa == 1 && tiling.stepKb == 1 && !kHasStaticTiling)
      request_.tiling.most_l1_bytes = tiling.shareL1Size;
    request_.result_format = matmul_format(C::format);
    request_.has_outer_schedule = kConfig.scheduleType == ScheduleType::OUTER_PRODUCT;
    request_.has_unit_flag = kConfig.enUnitFlag;
    request_.has_own_sums = AscendC::PhyPosIsL0C(C::pos);
    request_.keeps_k_apart = kConfig.isPartialOutput;
    request_.is_sparse = kIsSparseType<B>;
    request_.has_relu = kConfig.enableRelu;
    request_.splits_channels = kConfig.isEnableChannelSplit;
    request_.l1_has_whole_shape = kIsAscend950 && kConfig.doMultiDataLoad;
    tiling_has_bias_ = tiling.isBias != 0;
    spreads_ = {{tiling.ALayoutInfoB, tiling.ALayoutInfoS, tiling.ALayoutInfoN, tiling.ALayoutInfoG,
                 tiling.ALayoutInfoD},
                {tiling.BLayoutInfoB, tiling.BLayoutInfoS, tiling.BLayoutInfoN, tiling.BLayoutInfoG,
                 tiling.BLayoutInfoD},
                {tiling.CLayoutInfoB, tiling.CLayoutInfoS1, tiling.CLayoutInfoN, tiling.CLayoutInfoG,
                 tiling.CLayoutInfoS2}};
  }

  // A tiling that is not valid has one, which reports it.
  int64_t tile_count() const {
    const MatmulRequest::Tiling& tiling = request_.tiling;
    if (::min(tiling.base_m, tiling.base_n) <= 0 || (request_.keeps_k_apart && tiling.base_k <= 0) ||
        request_.m < 0 || request_.n < 0)
      return 1;
    return (request_.m + tiling.base_m - 1) / tiling.base_m *
           ((request_.n + tiling.base_n - 1) / tiling.base_n) *
           (request_.keeps_k_apart ? (request_.k + tiling.base_k - 1) / tiling.base_k : 1);
  }

  // After the last one, it starts again.
  bool has_next_tile() {
    if (next_tile_ < tile_count()) return true;
    next_tile_ = 0;
    return false;
  }

  void share(const char* name) {
    if constexpr (kIsShared) cube_work::share_request({name}, request_);
  }

  // Moves a factor to its matrix of that number, and gives the length of that matrix's rows as it is stored.
  template <typename Type>
  static int64_t go_to_matrix(MatmulRequest::Factor& factor, int64_t matrix, int64_t rows, int64_t columns,
                              const BatchSpread& spread, int64_t stated_stride) {
    if (factor.is_transposed) std::swap(rows, columns);
    const int64_t interleaved = spread.row_in(Type::layout);
    const int64_t stride = stated_stride != 0 ? stated_stride
                           : interleaved != 0 ? spread.width
                           : Type::format == CubeFormat::NZ
                               ? int64_t{AscendC::AlignUp(rows, AscendC::BLOCK_CUBE)} *
                                     AscendC::AlignUp(columns, AscendC::AuxGetC0Size<typename Type::T>())
                               : rows * columns;
    factor.place = advanced(factor.place, bytes_of<typename Type::T>(matrix * stride));
    return interleaved != 0 ? interleaved : columns;
  }

  MatmulRequest request_of_batch(int64_t batch, int64_t batches, int64_t stride_of_a,
                                 int64_t stride_of_b) const {
    MatmulRequest one = request_;
    one.whole_m = one.m;
    one.whole_n = one.n;
    one.whole_ka = one.whole_kb = one.k;
    (one.a.is_transposed ? one.whole_m : one.whole_ka) =
        go_to_matrix<A>(one.a, batch * batches_of_a_ / batches, one.m, one.k, spreads_.a, stride_of_a);
    (one.b.is_transposed ? one.whole_kb : one.whole_n) =
        go_to_matrix<B>(one.b, batch * batches_of_b_ / batches, one.k, one.n, spreads_.b, stride_of_b);
    if (kConfig.isBiasBatch) one.bias = advanced(one.bias, batch * one.n * sizeof(typename Bias::T));
    return one;
  }

  void wait(const char* name) {
    if constexpr (g_coreType == Caller) {
      cube_work::wait_for_matmul({name});
      share(name);
    }
  }

  MatmulRequest request_;
  AscendC::GlobalTensor<typename C::T> workspace_;
  int64_t next_tile_ = 0;
  int64_t batches_of_a_ = 1;
  int64_t batches_of_b_ = 1;
  struct {
    BatchSpread a, b, c;
  } spreads_ = {};
  bool tiling_has_bias_ = false;
  bool are_tiles_queued_ = false;
};

template <typename Object, typename... Rest>
void init_matmuls(Object& object, const TCubeTiling* tiling = nullptr, Rest&&... rest) {
  object.Init(tiling);
  if constexpr (Object::kIsClient && g_coreType == AscendC::AIC) object.serve(tiling);
  if constexpr (sizeof...(Rest) != 0) init_matmuls(rest...);
}

// Each object may be followed by its tiling. Returns whether they are clients.
template <typename Object, typename... Rest>
bool register_matmuls(Object& object, Rest&&... rest) {
  if (Object::kIsClient) cube_work::reserve_flags(sizeof...(Rest) / 2 + 1);
  init_matmuls(object, rest...);
  return Object::kIsClient;
}

}  // namespace opvet::sim

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OPVET_MATMUL_CLASS(Name, caller)                                                          \
  template <typename A, typename B, typename C, typename Bias = C, const auto& Config = CFG_NORM, \
            typename Callbacks = MatmulCallBackFunc<>,                                            \
            template <const auto&, typename...> class Policy = Impl::Detail::MatmulPolicy>        \
  class Name : public opvet::sim::MatmulObject<caller, A, B, C, Bias, Config, Callbacks,          \
                                               opvet::sim::kMatmulPolicy<Policy>> {};
// NOLINTEND(bugprone-macro-parentheses)
OPVET_MATMUL_CLASS(MatmulImpl, AIC)
#ifdef ASCENDC_CUBE_ONLY
OPVET_MATMUL_CLASS(Matmul, AIC)
#else
OPVET_MATMUL_CLASS(Matmul, AIV)
#endif
#undef OPVET_MATMUL_CLASS

}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}

#if defined(HAVE_WORKSPACE) || defined(OPVET_HAS_WORKSPACE)
#define OPVET_TRUST_WORKSPACE opvet::sim::trust_system_workspace()
#else
#define OPVET_TRUST_WORKSPACE void()
#endif

// The cube core serves its clients until they end, and then leaves the function that it is in.
#ifdef ASCENDC_CUBE_ONLY
#define REGIST_MATMUL_OBJ(pipe, workspace, ...) opvet::sim::register_matmuls(__VA_ARGS__)
#else
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                                  \
  if (OPVET_TRUST_WORKSPACE, opvet::sim::use_system_workspace({"REGIST_MATMUL_OBJ"}, workspace); \
      opvet::sim::register_matmuls(__VA_ARGS__) && g_coreType == AscendC::AIC)                   \
  return
#endif
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
