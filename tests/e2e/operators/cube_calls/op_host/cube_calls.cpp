// An operator that makes whichever of the kernel's cube calls its attribute names. Its tensors are bytes.

#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(CubeCallsTilingData)
TILING_DATA_FIELD_DEF_ARR(uint8_t, 32, name)
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, one_core)
TILING_DATA_FIELD_DEF_STRUCT(TCubeTiling, all_cores)
END_TILING_DATA_DEF
REGISTER_TILING_DATA_CLASS(CubeCalls, CubeCallsTilingData)

static bool tile_product(matmul_tiling::MatmulApiTilingBase& tiler, const std::string& call,
                         TCubeTiling& tiling) {
  using matmul_tiling::CubeFormat, matmul_tiling::DataType, matmul_tiling::TPosition;
  const bool is_quantized = call == "matmul_requantized";
  const DataType factors = is_quantized                     ? DataType::DT_INT8
                           : call == "matmul_scaled"        ? DataType::DT_FLOAT8_E4M3FN
                           : call == "matmul_scaled_turned" ? DataType::DT_FLOAT4_E2M1
                                                            : DataType::DT_FLOAT16;
  if (call.find("scaled") != std::string::npos) tiler.SetMadType(matmul_tiling::MatrixMadType::MXMODE);
  tiler.SetAType(TPosition::GM, CubeFormat::ND, factors);
  tiler.SetBType(TPosition::GM, CubeFormat::ND, factors);
  tiler.SetCType(TPosition::GM, CubeFormat::ND, is_quantized ? DataType::DT_INT8 : DataType::DT_FLOAT);
  tiler.SetShape(30, 64, 60);
  tiler.SetOrgShape(30, 64, 60);
  tiler.EnableBias(call == "matmul_on_all_cores" || call.find("_its_bias") != call.npos);
  if (call == "matmul_batches_by_heads") {
    tiler.SetALayout(1, 30, 2, 2, 60);
    tiler.SetBLayout(1, 64, 2, 1, 60);
    tiler.SetCLayout(1, 30, 2, 2, 64);
  }
  return tiler.GetTiling(tiling) == 0;
}

static ge::graphStatus tile(gert::TilingContext* context) {
  CubeCallsTilingData data;
  const std::string call = context->GetAttrs()->GetStr(0);
  std::snprintf(reinterpret_cast<char*>(data.get_name()), 32, "%s", call.c_str());
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  matmul_tiling::MatmulApiTiling one_core(platform);
  call == "tile_too_large" ? one_core.SetFixSplit(512, 512) : one_core.SetFixSplit(16, 32);
  matmul_tiling::MultiCoreMatmulTiling all_cores(platform);
  all_cores.SetDim(5);
  if (!tile_product(one_core, call, data.one_core) || !tile_product(all_cores, call, data.all_cores))
    return ge::GRAPH_FAILED;
  data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());
  return context->SetBlockDim(call == "matmul_on_all_cores" ? (data.all_cores.get_usedCoreNum() + 1) / 2 : 1);
}

}  // namespace optiling

namespace ops {

struct CubeCalls : OpDef {
  explicit CubeCalls(const char* name) : OpDef(name) {
    for (const char* input : {"a", "b", "extra"}) Input(input).DataType({ge::DT_UINT8});
    Output("y").DataType({ge::DT_UINT8});
    Attr("call").AttrType(REQUIRED).String();
    AICore().SetTiling(optiling::tile).AddConfig("ascend910b").AddConfig("ascend950");
  }
};
OP_ADD(CubeCalls);

}  // namespace ops
