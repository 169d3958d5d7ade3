// An operator that makes whichever of the kernel's calls its attribute names.

#include "register/op_def_registry.h"
#include "tiling/tiling_api.h"

namespace optiling {

BEGIN_TILING_DATA_DEF(CallsTilingData)
TILING_DATA_FIELD_DEF_ARR(uint8_t, 32, name)
TILING_DATA_FIELD_DEF(uint32_t, scratch_bytes)
TILING_DATA_FIELD_DEF_ARR(uint32_t, 34, sizes)
TILING_DATA_FIELD_DEF_STRUCT(SoftMaxTiling, softmax)
TILING_DATA_FIELD_DEF_STRUCT(LogSoftMaxTiling, log_softmax)
TILING_DATA_FIELD_DEF_STRUCT(TopkTiling, top_k)
TILING_DATA_FIELD_DEF_STRUCT(LayerNormTiling, layer_norm)
TILING_DATA_FIELD_DEF_STRUCT(LayerNormSeparateTiling, separate_layer_norm)
TILING_DATA_FIELD_DEF_STRUCT(RmsNormTiling, rms_norm)
TILING_DATA_FIELD_DEF_STRUCT(PadTiling, ragged)
TILING_DATA_FIELD_DEF_STRUCT(PadTiling, pad)
TILING_DATA_FIELD_DEF_STRUCT(UnPadTiling, unpad)
END_TILING_DATA_DEF
REGISTER_TILING_DATA_CLASS(Calls, CallsTilingData)

// The most and the least scratch for some calls, in pairs.
static void ask_for_sizes(const platform_ascendc::PlatformAscendC& platform, uint32_t* sizes) {
  using namespace AscendC;
  const ge::Shape vector({1000});
  const ge::Shape matrix({8, 100});
  GetSinMaxMinTmpSize(vector, 4, false, sizes[0], sizes[1]);
  GetSinMaxMinTmpSize(vector, 4, true, sizes[2], sizes[3]);
  GetTanhMaxMinTmpSize(ge::Shape({10}), 2, false, sizes[4], sizes[5]);
  GetReduceSumMaxMinTmpSize(matrix, ge::DT_FLOAT, ReducePattern::AR, true, false, sizes[6], sizes[7]);
  GetReduceMinMaxMinTmpSize(matrix, ge::DT_FLOAT, ReducePattern::RA, true, false, sizes[8], sizes[9]);
  const SortConfig with_indices = {SortType::RADIX_SORT, false, false, true};
  GetSortMaxMinTmpSize(ge::Shape({100}), ge::DT_FLOAT, ge::DT_UINT32, false, with_indices, sizes[10],
                       sizes[11]);
  GetSortMaxMinTmpSize(ge::Shape({100}), ge::DT_INT8, ge::DT_UINT32, true, with_indices, sizes[12],
                       sizes[13]);
  GetTopKMaxMinTmpSize(platform, 64, 2, false, false, TopKMode::TOPK_NORMAL, true, 4, sizes[14], sizes[15]);
  sizes[16] = GetGeluMaxTmpSize(vector, 2);
  sizes[17] = GetGeluMinTmpSize(vector, 2);
  GetPowerMaxMinTmpSize(vector, ge::Shape({1}), false, 4, false, sizes[18], sizes[19]);
  sizes[20] = GetSoftMaxMaxTmpSize(ge::Shape({4, 32}), 4, false);
  sizes[21] = GetSoftMaxMinTmpSize(ge::Shape({4, 32}), 4, false);
  GetWelfordFinalizeMaxMinTmpSize(ge::Shape({200}), 4, false, sizes[22], sizes[23]);
  GetBroadCastMaxMinTmpSize(platform, ge::Shape({50, 1}), ge::Shape({50, 7}), 4, false, sizes[24], sizes[25]);
  GetAscendAntiQuantMaxMinTmpSize(matrix, ge::Shape({1}), false, ge::DT_INT8, ge::DT_BF16, sizes[26],
                                  sizes[27]);
  GetAscendAntiQuantMaxMinTmpSize(matrix, ge::Shape({100}), false, ge::DT_INT8, ge::DT_BF16, sizes[28],
                                  sizes[29]);
  GetPadMaxMinTmpSize(ge::Shape({4, 29}), 4, sizes[30], sizes[31]);
  GetTransDataMaxMinTmpSize(platform, ge::Shape({2, 2, 2, 3, 5}), ge::Shape({2, 2, 1, 3, 5, 16}),
                            ge::DT_FLOAT16, {DataFormat::NCDHW, DataFormat::NDC1HWC0}, sizes[32], sizes[33]);
}

static ge::graphStatus tile(gert::TilingContext* context) {
  using namespace AscendC;
  CallsTilingData data;
  std::snprintf(reinterpret_cast<char*>(data.get_name()), 32, "%s", context->GetAttrs()->GetStr(0));
  uint32_t most = 0;
  uint32_t least = 0;
  GetLgammaMaxMinTmpSize(ge::Shape({128}), 2, false, most, least);
  data.set_scratch_bytes(least);

  // Matrices have 4 rows of 32 elements, of which 29 count.
  SoftMaxTilingFunc(ge::Shape({4, 32}), 4, data.get_scratch_bytes(), data.softmax);
  LogSoftMaxTilingFunc(ge::Shape({4, 32}), 4, data.get_scratch_bytes(), data.log_softmax);
  GetLayerNormNDTilingInfo(ge::Shape({2, 2, 32, 29}), data.get_scratch_bytes(), 4, false, data.layer_norm);
  GetLayerNormNDTilingInfo(ge::Shape({4, 29}), data.get_scratch_bytes(), 4, false, true,
                           data.separate_layer_norm);
  PadTilingFunc(ge::Shape({4, 29}), ge::Shape({4, 29}), data.get_scratch_bytes(), 4, data.ragged);
  PadTilingFunc(ge::Shape({4, 32}), ge::Shape({4, 29}), data.get_scratch_bytes(), 4, data.pad);
  UnPadTilingFunc(ge::Shape({4, 32}), 0, 4, data.unpad);
  const platform_ascendc::PlatformAscendC platform(context->GetPlatformInfo());
  ask_for_sizes(platform, data.get_sizes());
  if (!GetRmsNormTilingInfo(ge::Shape({2, 2, 32}), ge::Shape({2, 2, 29}), data.get_scratch_bytes(), 4,
                            data.rms_norm) ||
      !TopKTilingFunc(platform, 32, 4, 5, 4, false, TopKMode::TOPK_NORMAL, true, data.top_k)) {
    return ge::GRAPH_FAILED;
  }
  data.SaveToBuffer(context->GetRawTilingData()->GetData(), context->GetRawTilingData()->GetCapacity());
  context->GetRawTilingData()->SetDataSize(data.GetDataSize());
  return context->SetBlockDim(1);
}

}  // namespace optiling

namespace ops {

struct Calls : OpDef {
  explicit Calls(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_FLOAT});
    Output("y").DataType({ge::DT_FLOAT});
    Attr("call").AttrType(REQUIRED).String();
    AICore().SetTiling(optiling::tile).AddConfig("ascend910b").AddConfig("ascend950");
  }
};
OP_ADD(Calls);

}  // namespace ops
